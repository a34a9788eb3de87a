package workbench

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// A value is edited as text: a string as it is, a duration or a time as "1.5s", an entity as "#12", a type
// with an UnmarshalText in its own way, and anything else as JSON.

// An editableValue is a value as text that parseLike reads back.
type editableValue struct {
	Type string `json:"type,omitempty"`
	Text string `json:"text"`
}

var textType = reflect.TypeFor[interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}]()

func editable(value any) (editableValue, error) {
	if err := checkEditable(value); err != nil {
		return editableValue{}, err
	}
	typ := reflect.TypeOf(value)
	copied := reflect.New(typ)
	copied.Elem().Set(reflect.ValueOf(value))
	var text []byte
	var err error
	switch value.(type) {
	case time.Duration, tree.Time:
		text = fmt.Append(nil, value)
	case donburi.Entity:
		text = []byte(tree.Format(value))
	default:
		switch {
		case copied.Type().Implements(textType):
			text, err = copied.Interface().(encoding.TextMarshaler).MarshalText()
		case typ.Kind() == reflect.String:
			text = []byte(copied.Elem().String())
		case copied.Elem().CanFloat(): // which JSON refuses if it is infinite
			text = strconv.AppendFloat(nil, copied.Elem().Float(), 'g', -1, typ.Bits())
		default:
			text, err = json.Marshal(value)
		}
	}
	if err == nil && len(text) > maxRequestBytes/2 {
		err = fmt.Errorf("it takes %d bytes as text, which is too long to edit", len(text))
	}
	return editableValue{typ.String(), string(text)}, err
}

// parseLike returns what a text means as a value of the type of old, in the world of an agent.
func parseLike(old any, text string, agent tree.Agent) (any, error) {
	if err := checkEditable(old); err != nil {
		return nil, err
	}
	parsed, word := reflect.New(reflect.TypeOf(old)), strings.TrimSpace(text)
	var err error
	switch to := parsed.Interface().(type) {
	case *time.Duration:
		*to, err = time.ParseDuration(word)
	case *tree.Time:
		*to, err = parseTime(word)
	case *donburi.Entity:
		*to, err = parseEntity(word, agent)
	default:
		switch value := parsed.Elem(); {
		case parsed.Type().Implements(textType):
			err = to.(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		case value.Kind() == reflect.String:
			value.SetString(text)
		case value.CanFloat():
			var number float64
			number, err = strconv.ParseFloat(word, value.Type().Bits())
			value.SetFloat(number)
		case word == "null" && value.Kind() != reflect.Slice && value.Kind() != reflect.Map:
			err = errors.New("it cannot be null")
		default:
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.DisallowUnknownFields()
			if err = decoder.Decode(to); err == nil && decoder.InputOffset() < int64(len(strings.TrimRight(text, " \t\r\n"))) {
				err = errors.New("there is more after the value")
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %.60q as %T: %w", text, old, err)
	}
	return parsed.Elem().Interface(), nil
}

func parseTime(word string) (tree.Time, error) {
	if word == tree.Never.String() {
		return tree.Never, nil
	}
	d, err := time.ParseDuration(word)
	return tree.Time(d), err
}

func parseEntity(word string, agent tree.Agent) (donburi.Entity, error) {
	own, isAlive := agent.Entry()
	if word == tree.Format(donburi.Null) || !isAlive {
		return donburi.Null, nil
	}
	id, err := strconv.ParseUint(strings.TrimPrefix(word, "#"), 10, 32)
	if err != nil {
		return donburi.Null, errors.New("write an entity as #12, or nobody")
	}
	for _, archetype := range own.World.Archetypes() {
		for _, e := range archetype.Entities() {
			if uint64(e.Id()) == id {
				return e, nil
			}
		}
	}
	return donburi.Null, errors.New("the world has no such entity")
}

// checkEditable refuses a value of which its text would lose a part.
func checkEditable(value any) error {
	if value == nil {
		return errors.New("a nil interface has no type to edit it as")
	}
	if part := partWithoutText(reflect.TypeOf(value), map[reflect.Type]bool{}); part != "" {
		return fmt.Errorf("a %T cannot be edited as text, because of %s; give the type a MarshalText and an UnmarshalText", value, part)
	}
	return nil
}

func partWithoutText(typ reflect.Type, seen map[reflect.Type]bool) string {
	if seen[typ] || reflect.PointerTo(typ).Implements(textType) {
		return ""
	}
	switch seen[typ] = true; typ.Kind() {
	case reflect.Array, reflect.Slice, reflect.Map:
		return partWithoutText(typ.Elem(), seen)
	case reflect.Struct:
		for i := range typ.NumField() {
			field := typ.Field(i)
			if !field.IsExported() || field.Tag.Get("json") == "-" {
				return "its hidden field " + field.Name
			}
			if part := partWithoutText(field.Type, seen); part != "" {
				return part
			}
		}
	case reflect.Pointer, reflect.UnsafePointer, reflect.Interface, reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128:
		return "the " + typ.String() + " in it"
	}
	return ""
}
