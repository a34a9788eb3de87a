package btxml

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// A notation is how files write a type and its literals.
type notation struct {
	name    string
	parse   func(string) (any, error) // nil if parseByGoKind reads the literals
	members []string                  // of an enum
}

func builtInNotations() map[reflect.Type]notation {
	return map[reflect.Type]notation{
		boolType.Type:                     {name: "bool"},
		intType.Type:                      {name: "int"},
		floatType.Type:                    {name: "float64"},
		stringType.Type:                   {name: "string"},
		durationType.Type:                 {name: "duration", parse: parseDuration},
		reflect.TypeFor[donburi.Entity](): {name: "Entity", parse: func(string) (any, error) { return nil, errNoLiterals }},
		reflect.TypeFor[tree.Status](): enumNotation("NodeStatus", map[string]tree.Status{
			"SUCCESS": tree.Success, "FAILURE": tree.Failure, "RUNNING": tree.Running, "SKIPPED": tree.Skipped,
		}),
		reflect.TypeFor[tree.AbortMode](): enumNotation("AbortMode", map[string]tree.AbortMode{
			"both": tree.AbortBoth, "self": tree.AbortSelf, "lower": tree.AbortLower, "none": tree.AbortNone,
		}),
		reflect.TypeFor[logLevel](): enumNotation("LogLevel", logLevels),
		reflect.TypeFor[tree.Audience](): enumNotation("Audience", map[string]tree.Audience{
			"self": tree.ToSelf, "group": tree.ToGroup, "everyone": tree.ToEveryone,
		}),
	}
}

func enumNotation[T any](name string, values map[string]T) notation {
	members := sortedKeys(values)
	return notation{name: name, members: members, parse: func(text string) (any, error) {
		if value, ok := values[text]; ok {
			return value, nil
		}
		number := strings.TrimSpace(withoutZeroFraction(text))
		if n, ok := wholeNumber(number); ok {
			number = strconv.FormatInt(n, 10) // as for +07
		}
		for _, value := range values {
			if textOf(reflect.ValueOf(value)) == number {
				return value, nil
			}
		}
		return nil, fmt.Errorf("write one of %s", strings.Join(members, ", "))
	}}
}

var errNoLiterals = errors.New("the type has no literals; give a {variable}")

func (r *Registry) nameOf(t *valueType) string { return cmp.Or(r.types[t.Type].name, t.String()) }

// parse reads a literal. Spaces around it count only in a string.
func (r *Registry) parse(t *valueType, text string) (value any, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
		if err != nil {
			err = fmt.Errorf("%.60q is not a valid %s: %w", text, r.nameOf(t), err)
		}
	}()
	if parse := r.types[t.Type].parse; parse != nil {
		return parse(strings.TrimSpace(text))
	}
	return r.parseByGoKind(t, text)
}

// parse is like [Registry.parse], and counts the work.
func (l *loader) parse(t *valueType, text string) (any, error) {
	if !l.spend(2 + len(text)/32 + strings.Count(text, ";")*2) {
		return nil, errors.New("there is too much to check")
	}
	return l.registry.parse(t, text)
}

// parseByGoKind reads a literal of a type that has no registered parser: by UnmarshalText, as a list, or
// as a bool, a number or a string.
func (r *Registry) parseByGoKind(t *valueType, text string) (any, error) {
	if described, ok := t.Type.(*describedType); ok && t.Kind() == reflect.Slice && t.Elem().Kind() != reflect.Slice {
		items, err := r.parseItems(&valueType{Type: described.element}, text)
		return newDescribedValue(text, items), err
	}
	var err error
	to := reflect.New(storedType(t.Type))
	if u, ok := to.Interface().(encoding.TextUnmarshaler); ok {
		err = u.UnmarshalText([]byte(strings.TrimSpace(text)))
	} else if to.Elem().Kind() == reflect.Slice && t.Elem().Kind() != reflect.Slice {
		err = r.parseList(to.Elem(), text)
	} else {
		err = parseBasic(to.Elem(), text)
	}
	return to.Elem().Interface(), err
}

// itemsOf returns the items of a list such as "a; b", which may end with a semicolon.
func itemsOf(list string) []string {
	items := strings.Split(list, ";")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	if items[len(items)-1] == "" {
		return items[:len(items)-1]
	}
	return items
}

func (r *Registry) parseItems(item *valueType, list string) (values []any, err error) {
	for _, text := range itemsOf(list) {
		value, err := r.parse(item, text)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func (r *Registry) parseList(to reflect.Value, text string) error {
	values, err := r.parseItems(&valueType{Type: to.Type().Elem()}, text)
	to.Set(reflect.MakeSlice(to.Type(), len(values), len(values)))
	for i, value := range values {
		if value != nil {
			to.Index(i).Set(reflect.ValueOf(value))
		}
	}
	return err
}

func parseBasic(to reflect.Value, text string) error {
	word := strings.ToLower(strings.TrimSpace(text))
	switch {
	case to.Kind() == reflect.String:
		to.SetString(text)
	case to.Kind() == reflect.Bool:
		if word != "true" && word != "false" && word != "1" && word != "0" {
			return errors.New("write true or false")
		}
		to.SetBool(word == "true" || word == "1")
	case to.CanInt():
		n, err := strconv.ParseInt(withoutZeroFraction(word), baseOf(word), to.Type().Bits())
		to.SetInt(n)
		return withAdvice(err, "write a whole number")
	case to.CanUint():
		n, err := strconv.ParseUint(strings.TrimPrefix(withoutZeroFraction(word), "+"), baseOf(word), to.Type().Bits())
		to.SetUint(n)
		return withAdvice(err, "write a whole number that is not negative")
	case to.CanFloat():
		x, err := strconv.ParseFloat(floatText(word), to.Type().Bits())
		if to.SetFloat(x); math.IsNaN(x) {
			err = strconv.ErrSyntax
		}
		return withAdvice(err, "write a number, such as 1.5")
	default:
		return errNoLiterals
	}
	return nil
}

// withoutFloatSuffix drops the f with which C writes a float.
func withoutFloatSuffix(word string) string {
	if number, ok := strings.CutSuffix(strings.ToLower(word), "f"); ok {
		if _, isNumber := script.Decimal(number); isNumber {
			return number
		}
	}
	return word
}

// floatText respells a number for ParseFloat, which lacks 0.5f and 0x10.
func floatText(word string) string {
	if n, err := strconv.ParseInt(word, baseOf(word), 64); err == nil && baseOf(word) == 0 {
		return strconv.FormatInt(n, 10)
	}
	return withoutFloatSuffix(word)
}

// withoutZeroFraction respells a whole number that is written as a float, such as 2.0 or 1e3.
func withoutZeroFraction(word string) string {
	number := withoutFloatSuffix(word)
	if x, ok := script.Decimal(number); ok && strings.ContainsAny(number, ".e") && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return strconv.FormatInt(int64(x), 10)
	}
	return word
}

// baseOf returns the base to pass to ParseInt, such that 0x10 is hexadecimal but 010 is ten.
func baseOf(number string) int {
	if strings.Contains(number, "0x") {
		return 0
	}
	return 10
}

func withAdvice(err error, advice string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return errors.New("it is out of range")
	}
	return errors.New(advice)
}

func parseDuration(text string) (any, error) {
	if ms, ok := script.Decimal(withoutFloatSuffix(text)); ok {
		text = strconv.FormatFloat(ms, 'f', -1, 64) + "ms"
	}
	d, err := time.ParseDuration(text)
	return d, withAdvice(err, "write milliseconds, or a time with its unit, such as 1.5s, up to 292 years")
}

// wholeNumber reads a decimal int of 64 bits, whatever the size of Go's int.
func wholeNumber(text string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n, err == nil
}

// naturalType returns the type that a literal has by its spelling alone: int, float, bool or else
// string.
func naturalType(text string) *valueType {
	word := strings.ToLower(strings.TrimSpace(text))
	if _, ok := wholeNumber(word); ok {
		return intType
	}
	if _, ok := script.Decimal(word); ok {
		return floatType
	}
	if word == "true" || word == "false" {
		return boolType
	}
	return stringType
}

// commonType returns the natural type that all the literals share. Ints and floats together are floats,
// and any other mix is strings.
func commonType(literals []string) (common *valueType) {
	for _, text := range literals {
		switch t := naturalType(text); {
		case common == nil || common == intType && t == floatType:
			common = t
		case t != common && (t != intType || common != floatType):
			return stringType
		}
	}
	return cmp.Or(common, stringType)
}

// listingText returns a literal as listings show it, the same however it was padded or cased. value is
// the parsed literal, or nil if its port has no type.
func (r *Registry) listingText(text string, value any) string {
	if n, ok := wholeNumber(text); ok && value == nil {
		value = n
	} else if value == nil {
		value, _ = r.parse(naturalType(text), text)
	}
	switch t := reflect.TypeOf(value); {
	case t == stringType.Type:
		return strconv.Quote(value.(string))
	case t == durationType.Type || t != nil && t.PkgPath() == "" && script.KindOf(t) != script.Other:
		return fmt.Sprint(value)
	}
	return oneLine(text)
}

// oneLine puts text on one line, with single spaces outside its 'strings'.
func oneLine(text string) string {
	parts := strings.Split(strings.TrimSpace(text), "'")
	for i := 0; i < len(parts); i += 2 {
		padded := strings.Join(strings.Fields("'"+parts[i]+"'"), " ")
		parts[i] = padded[1 : len(padded)-1]
	}
	return strings.ReplaceAll(strings.Join(parts, "'"), "\n", `\n`)
}

// looksLikeName reports whether a literal may be a variable that has lost its braces.
func looksLikeName(text string) bool { return script.IsName(text) && naturalType(text) == stringType }

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
