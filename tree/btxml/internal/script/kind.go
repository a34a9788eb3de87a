package script

import "reflect"

// A Kind is a type as scripts see it.
type Kind uint8

// The kinds. A variable that only scripts mention is best made a bool, int,
// float64 or string.
const (
	Unknown Kind = iota // not inferred yet
	Bool
	Int // every Go integer; a time.Duration counts whole milliseconds
	Float
	String
	Other // can only be copied to a variable of the same Go type
)

// KindOf returns the kind of a Go type, and Unknown for nil.
func KindOf(t reflect.Type) Kind {
	if t == nil {
		return Unknown
	}
	switch k := t.Kind(); {
	case k == reflect.Bool:
		return Bool
	case reflect.Int <= k && k <= reflect.Uintptr:
		return Int
	case k == reflect.Float32 || k == reflect.Float64:
		return Float
	case k == reflect.String:
		return String
	}
	return Other
}

// String returns the kind's name in lower case.
func (k Kind) String() string {
	return [...]string{"unknown", "bool", "int", "float", "string", "other"}[k]
}

func (k Kind) isNumber() bool { return k == Int || k == Float }
