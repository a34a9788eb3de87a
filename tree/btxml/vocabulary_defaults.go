package btxml

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A model gives the default of a variable either whole, in an attribute, or field by field, in Default elements.

// writeVariable writes the entry of a variable.
func writeVariable(out *bytes.Buffer, attributes string, v variable) {
	declared := tree.Internal.VariableOf(v.declaration())
	initial := declared.ValueAt(declared.Initial)
	var fields strings.Builder
	writeFieldDefaults(&fields, "", initial)
	if fields.Len() == 0 {
		fmt.Fprintf(out, "    <Variable%s%s/>\n", attributes, attribute("default", literalOf(initial)))
	} else {
		fmt.Fprintf(out, "    <Variable%s>\n%s    </Variable>\n", attributes, &fields)
	}
}

// maxDefaultDepth is how deep into nested structs a default is written. It stops a cycle of pointers.
const maxDefaultDepth = 4

// writeFieldDefaults writes a Default element for each field of a struct that has a literal, in nested
// structs too.
func writeFieldDefaults(out *strings.Builder, prefix string, v reflect.Value) {
	if v = reflect.Indirect(v); v.Kind() != reflect.Struct || strings.Count(prefix, ".") == maxDefaultDepth {
		return
	}
	for _, f := range reflect.VisibleFields(v.Type()) {
		field, err := v.FieldByIndexErr(f.Index)
		if err != nil || !f.IsExported() || f.Anonymous {
			continue
		}
		if text := literalOf(field); text != "" {
			fmt.Fprintf(out, "      <Default%s%s/>\n", attribute("field", prefix+f.Name), attribute("value", text))
		}
		writeFieldDefaults(out, prefix+f.Name+".", field)
	}
}

// literalOf returns the literal of a bool, a number, a string or a slice of those. It returns "" for a
// zero value, and for any other type.
func literalOf(v reflect.Value) string {
	switch {
	case v.IsZero():
	case script.KindOf(v.Type()) != script.Other:
		return basicLiteral(v)
	case v.Kind() == reflect.Slice && script.KindOf(v.Type().Elem()) != script.Other:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = basicLiteral(v.Index(i))
		}
		list, _ := json.Marshal(items) // since an item may have a ; in it
		return string(list)
	}
	return ""
}

func basicLiteral(v reflect.Value) string {
	switch {
	case v.Type() == durationType.Type:
		return time.Duration(v.Int()).String()
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	}
	return textOf(v)
}

// defaultIn returns the default that a Variable entry gives, or nil for the zero value. A part that
// cannot be parsed stays zero.
func (l *loader) defaultIn(e document.Entry, typ *valueType) (initial any) {
	if value, err := l.registry.parseDefault(typ, e.Value("default")); err == nil && e.Value("default") != "" {
		initial = value
	}
	for _, child := range e.Children {
		path := child.Value("field")
		fieldType, err := script.FieldType(typ.Type, "variable."+path)
		if child.Name != "Default" || err != nil || !l.spend(entryWork+len(e.Children)) {
			continue
		}
		if value, err := l.registry.parseDefault(&valueType{Type: fieldType}, child.Value("value")); err == nil {
			initial = withField(initial, typ.Type, strings.Split(path, "."), value)
		}
	}
	return initial
}

// parseDefault reads what literalOf has written.
func (r *Registry) parseDefault(t *valueType, text string) (any, error) {
	if t.Kind() != reflect.Slice {
		return r.parse(t, text)
	}
	var texts []string
	err := json.Unmarshal([]byte(text), &texts)
	items := make([]any, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		items[i], err = r.parse(&valueType{Type: t.Elem()}, texts[i])
	}
	list := newDescribedValue("", items)
	if _, isDescribed := t.Type.(*describedType); isDescribed || err != nil {
		return list, err
	}
	return itemsIn(list, t.Elem()).Convert(t.Type).Interface(), nil
}
