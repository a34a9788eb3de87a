// Package valuetext turns a value into text that a person can edit, and reads what they have typed.
//
// The notation is the one in which [tree.Format] shows values. [Read] also takes the literals of tree
// files, fields as a scenario gives them, and JSON.
package valuetext

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// Write is like [tree.Format], but rounds and abridges nothing. It leaves out the quotes of a plain string
// that reads back without them.
func Write(value any) (string, error) {
	if err := checkEditable(value); err != nil {
		return "", err
	}
	if text, isString := value.(string); isString && strconv.Quote(text) == `"`+text+`"` && !isQuoted(strings.TrimSpace(text)) {
		return text, nil
	}
	w := writer{names: names{}}
	text := w.write(reflect.ValueOf(value))
	return text, w.err
}

type writer struct {
	names names
	err   error // of a MarshalText
}

func (w *writer) write(v reflect.Value) string {
	switch typ := v.Type(); {
	case typ == entityType:
		return show(v)
	case typ == durationType || typ == timeType:
		return fmt.Sprint(v)
	case w.names.hasName(v):
		return show(v)
	case hasOwnText(typ):
		text, err := copyOf(v).Addr().Interface().(encoding.TextMarshaler).MarshalText()
		if err != nil {
			w.err = err
		}
		return quoteIfNeeded(string(text))
	case v.Kind() == reflect.String:
		return strconv.Quote(v.String())
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, typ.Bits())
	}
	return w.writeParts(v)
}

func (w *writer) writeParts(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			parts = append(parts, v.Type().Field(i).Name+": "+w.write(v.Field(i)))
		}
	case reflect.Map:
		if v.IsNil() {
			return "nil"
		}
		for key, element := range v.Seq2() {
			parts = append(parts, w.write(key)+": "+w.write(element))
		}
		slices.Sort(parts)
	default:
		for _, element := range v.Seq2() {
			parts = append(parts, w.write(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func show(v reflect.Value) string { return tree.Format(v.Interface()) }
