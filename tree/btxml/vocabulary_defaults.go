package btxml

import (
	"bytes"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// How a model gives the default of a variable: whole in an attribute, or field by field in Default elements.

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

// maxDefaultDepth ends a ring of pointers.
const maxDefaultDepth = 4

// writeFieldDefaults writes the fields of a struct that have a literal, and those of the structs in it.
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

// literalOf writes a bool, a number, a string or a list of those. It returns "" for a zero and for any other value.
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
		return strings.Join(items, ";")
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

// defaultIn returns the default in the entry of a variable, or nil for zero. What cannot be read stays zero.
func (l *loader) defaultIn(e document.Entry, typ *valueType) (initial any) {
	if value, err := l.registry.parse(typ, e.Value("default")); err == nil && e.Value("default") != "" {
		initial = value
	}
	for _, child := range e.Children {
		path := child.Value("field")
		fieldType, err := script.FieldType(typ.Type, "variable."+path)
		if child.Name != "Default" || err != nil || !l.spend(entryWork+len(e.Children)) {
			continue
		}
		if value, err := l.registry.parse(&valueType{Type: fieldType}, child.Value("value")); err == nil {
			initial = withField(initial, typ.Type, strings.Split(path, "."), value)
		}
	}
	return initial
}
