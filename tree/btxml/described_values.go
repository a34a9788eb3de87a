package btxml

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// The values, events and pools of types that only a model describes. With them a tree runs without the game's code.

// A describedValue is a struct, a slice or any other value that is no bool, number or string. It never changes.
type describedValue struct {
	text  string // the literal that it was read from; only the game can tell a struct's fields from that
	parts any    // its fields or items: an array of any, so that equal values compare equal; or nil

	structType *describedType // for the names of its fields; nil for a zero value and for a list
}

func newDescribedValue(text string, parts []any) describedValue {
	array := reflect.New(reflect.ArrayOf(len(parts), reflect.TypeFor[any]())).Elem()
	reflect.Copy(array, reflect.ValueOf(parts))
	return describedValue{text: text, parts: array.Interface()}
}

// changed follows the text of a struct once a field has been set.
const changed = " (changed)"

// newDescribedStruct keeps a zero field as nil, so that structs with equal fields are equal.
func newDescribedStruct(t *describedType, fields []any) describedValue {
	isZero := true
	for i, field := range fields {
		if field != nil && reflect.ValueOf(field).IsZero() {
			fields[i] = nil
		}
		isZero = isZero && fields[i] == nil
	}
	if isZero {
		return describedValue{}
	}
	v := newDescribedValue("", fields)
	v.structType = t
	return v
}

// allParts returns a copy of the fields or items. A field that has not been given is nil.
func (v describedValue) allParts() []any {
	if v.parts == nil {
		return nil
	}
	parts := make([]any, reflect.ValueOf(v.parts).Len())
	reflect.Copy(reflect.ValueOf(parts), reflect.ValueOf(v.parts))
	return parts
}

func (v describedValue) part(i int) any {
	if v.parts == nil {
		return nil
	}
	return reflect.ValueOf(v.parts).Index(i).Interface()
}

func (v describedValue) String() string {
	var parts []string
	for i, part := range v.allParts() {
		switch {
		case v.structType == nil:
			parts = append(parts, tree.Format(part))
		case part != nil: // the fields that are left out are zero
			parts = append(parts, v.structType.fields[i].Name+": "+tree.Format(part))
		}
	}
	return cmp.Or(v.text, "{"+strings.Join(parts, ", ")+"}")
}

// storedType returns the Go type that holds the values of a type.
func storedType(t reflect.Type) reflect.Type {
	if described, ok := t.(*describedType); ok {
		return described.Type
	}
	return t
}

// withField returns a copy of old, a value of type t, in which the field at path is set to value. A nil
// old counts as the zero value.
func withField(old any, t reflect.Type, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	field := script.FieldsOf(t)[path[0]]
	if _, isDescribed := t.(*describedType); isDescribed {
		whole, _ := old.(describedValue)
		parts := whole.allParts()
		if parts == nil {
			parts = make([]any, len(structOf(t).fields))
		}
		parts[field.Index[0]] = withField(parts[field.Index[0]], field.Type, path[1:], value)
		if whole.text != "" {
			return newDescribedValue(strings.TrimSuffix(whole.text, changed)+changed, parts)
		}
		return newDescribedStruct(structOf(t), parts)
	}
	whole := reflect.New(t).Elem()
	if old != nil {
		whole.Set(reflect.ValueOf(old))
	}
	at := whole
	for _, index := range field.Index {
		if at.Kind() == reflect.Pointer { // to a copy, since others may have the struct
			copied := reflect.New(at.Type().Elem())
			if !at.IsNil() {
				copied.Elem().Set(at.Elem())
			}
			at.Set(copied)
			at = copied.Elem()
		}
		at = at.Field(index)
	}
	at.Set(reflect.ValueOf(withField(at.Interface(), field.Type, path[1:], value)))
	return whole.Interface()
}

// structOf returns t, or the type that t points to, as a describedType. It returns nil if that is a real
// Go type.
func structOf(t reflect.Type) *describedType {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	described, _ := t.(*describedType)
	return described
}

// field returns a sensor for a field, given the rest of a name such as target.pos.X.
func (v describedVariable) field(path string) script.Symbol {
	word, _, isDeeper := strings.Cut(path, ".")
	of, index := structOf(v.described.Type), script.FieldsOf(v.described.Type)[word].Index[0]
	if of == nil { // it points to a type of the game's own, and so is never set
		return typedVariable[struct{}]{}.constant(nil).symbol()
	}
	symbol := of.fieldTypes[index].newVar(word, nil).computed(func(c *tree.Context) any {
		whole, _ := v.value(c).(describedValue)
		if whole.text != "" && whole.part(index) == nil {
			c.Fail(fmt.Errorf("only the game can read the field %s from the %s %.60q; without the game, give it field by field", word, of.name, whole.text))
		}
		return whole.part(index)
	}).symbol()
	if isDeeper {
		return symbol.Field(path, "")
	}
	return symbol
}

// itemsIn returns the items of a described list as a slice of their stored type.
func itemsIn(list any, item reflect.Type) reflect.Value {
	described, _ := list.(describedValue)
	items := reflect.MakeSlice(reflect.SliceOf(storedType(item)), 0, 0)
	for _, part := range described.allParts() {
		items = reflect.Append(items, reflect.ValueOf(part))
	}
	return items
}

// A describedList lets a ForEach walk a variable whose type is a described slice.
type describedList struct{ variable }

func (l describedList) elements() func(*tree.Context) (unsafe.Pointer, int) {
	return func(c *tree.Context) (unsafe.Pointer, int) {
		items := itemsIn(l.value(c), l.typ().Elem())
		return items.UnsafePointer(), items.Len()
	}
}

// A describedEvent has the payload that a model gives it.
type describedEvent struct {
	event
	described *valueType
}

func newDescribedEvent(name string, payload *valueType) describedEvent {
	return describedEvent{makersFor(payload).event(name), payload}
}

func (e describedEvent) payload() *valueType { return e.described }

func (e describedEvent) candidate() variable {
	return e.described.newVar("", nil).computed(e.event.candidate().value)
}

func (e describedEvent) send(x *expandedNode) tree.Node {
	if e.event.payload().Type != storedType(e.described.Type) {
		delete(x.values, payloadPort.name)
	}
	return e.event.send(x)
}

// A describedPool has the keys that a model gives it.
type describedPool struct {
	pool
	one, list *valueType
}

func newDescribedPool(name string, places int, key, list *valueType) describedPool {
	if makers := makersFor(key); makers.pool != nil && makers.typ == storedType(key.Type) {
		return describedPool{makers.pool(name, places), key, list}
	}
	return describedPool{newUnknownPool(name), key, list}
}

func (p describedPool) key() *valueType  { return p.one }
func (p describedPool) keys() *valueType { return p.list }

func (p describedPool) claimAny(x *expandedNode) tree.Node {
	if keys := x.values["keys"]; storedType(p.list.Type) != p.pool.keys().Type {
		from := keys.variable
		if from == nil {
			from = p.list.newVar("", nil).constant(keys.literal)
		}
		keys.variable = p.pool.keys().newVar("", nil).computed(func(c *tree.Context) any { return itemsIn(from.value(c), p.one.Type).Interface() })
		x.values["keys"] = keys
	}
	return p.pool.claimAny(x)
}

// makers has the constructors of events and pools for one Go type, since reflection cannot instantiate
// generic functions.
type makers struct {
	typ   reflect.Type
	event func(name string) event
	pool  func(name string, places int) pool // nil unless the type is comparable
}

func eventMakers[T any]() makers {
	return makers{typ: reflect.TypeFor[T](), event: func(name string) event { return typedEvent[T]{tree.NewEvent[T](name)} }}
}

func allMakers[K comparable]() makers {
	m := eventMakers[K]()
	m.pool = func(name string, places int) pool { return typedPool[K]{tree.NewPool[K](name, places)} }
	return m
}

// makersFor returns the makers for the Go type that stores a model's type. If there are none, it returns struct{}'s.
func makersFor(t *valueType) makers {
	all := []makers{
		allMakers[struct{}](), allMakers[describedValue](), allMakers[bool](), allMakers[string](), allMakers[float32](), allMakers[float64](),
		allMakers[int](), allMakers[int8](), allMakers[int16](), allMakers[int32](), allMakers[int64](), allMakers[time.Duration](),
		allMakers[uint](), allMakers[uint8](), allMakers[uint16](), allMakers[uint32](), allMakers[uint64](), allMakers[donburi.Entity](),
		eventMakers[[]int](), eventMakers[[]bool](), eventMakers[[]float64](), eventMakers[[]string](), eventMakers[tree.Status](),
	}
	return all[max(slices.IndexFunc(all, func(m makers) bool { return m.typ == storedType(t.Type) }), 0)]
}
