package valuetext

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Structs, maps, slices and arrays.

// maxDepth bounds the work for a type that holds itself.
const maxDepth = 32

// abridged matches what tree.Format shows in the place of parts.
var abridged = regexp.MustCompile(`^(and \d+ more|\d+ entries|\.\.\.)$`)

func (r reader) readParts(to reflect.Value, text string) error {
	kind := to.Kind()
	isList := kind == reflect.Slice || kind == reflect.Array
	parts, isEnclosed := enclosedParts(text, isList)
	switch r.depth++; {
	case r.depth > maxDepth:
		return errors.New("it is nested too deeply")
	case (text == "nil" || text == "null") && (kind == reflect.Slice || kind == reflect.Map):
		to.SetZero()
		return nil
	case isEnclosed:
	case strings.HasPrefix(text, "[") && isList || strings.HasPrefix(text, "{") && !isList:
		return errors.New("a bracket or a quote is not closed, or there is more after the value")
	case r.readLiteral(to, text):
		return nil
	case text == "" && kind == reflect.Struct && to.NumField() > 0:
		return errors.New("write the fields to change")
	case isList:
		parts = split(text, ";,")
	default:
		parts = splitPairs(text)
	}
	for _, part := range parts {
		if abridged.MatchString(part) {
			return fmt.Errorf("%q stands for parts that are not shown; write them out", part)
		}
	}
	switch kind {
	case reflect.Struct:
		return r.readFields(to, parts)
	case reflect.Map:
		return r.readEntries(to, parts)
	}
	return r.readElements(to, parts)
}

func (r reader) readFields(to reflect.Value, parts []string) error {
	for _, part := range parts {
		name, text, isPair := cutPair(part)
		field, isField := fieldNamed(to.Type(), unquoted(name))
		switch names := fieldNames(to.Type()); {
		case len(names) == 0:
			return errors.New("it has no fields; write {}")
		case !isPair:
			return fmt.Errorf("write each field with its name, as in {%s: %s}", names[0], show(to.FieldByName(names[0])))
		case !isField:
			return fmt.Errorf("it has no field %.40q, only %s", unquoted(name), strings.Join(names, ", "))
		}
		if err := r.read(to.FieldByIndex(field.Index), text); err != nil {
			return fmt.Errorf("in %s, %w", field.Name, err)
		}
	}
	return nil
}

// fieldNamed also takes a name in another case, with underscores, or as the field's json tag has it.
func fieldNamed(typ reflect.Type, name string) (reflect.StructField, bool) {
	fields := editableFields(typ)
	for _, field := range fields {
		if field.Name == name {
			return field, true
		}
	}
	for _, field := range fields {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if tag == name && tag != "" || strings.EqualFold(field.Name, strings.ReplaceAll(name, "_", "")) {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

func fieldNames(typ reflect.Type) (names []string) {
	for _, field := range editableFields(typ) {
		names = append(names, field.Name)
	}
	return names
}

// editableFields includes the fields of embedded structs, unless those have a text of their own.
func editableFields(typ reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(typ), func(field reflect.StructField) bool {
		for depth := 1; depth < len(field.Index); depth++ {
			if hasOwnText(typ.FieldByIndex(field.Index[:depth]).Type) {
				return true
			}
		}
		return false
	})
}

// readEntries gives a map just the keys that are written.
func (r reader) readEntries(to reflect.Value, parts []string) error {
	entries := reflect.MakeMap(to.Type())
	for _, part := range parts {
		keyText, text, isPair := cutPair(part)
		if !isPair {
			return errors.New("write each entry as key: value")
		}
		key, element := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
		if err := r.read(key, keyText); err != nil {
			return fmt.Errorf("for the key %.40s, %w", keyText, err)
		}
		if old := to.MapIndex(key); old.IsValid() {
			element.Set(old)
		}
		if err := r.read(element, text); err != nil {
			return fmt.Errorf("at %.40s, %w", keyText, err)
		}
		entries.SetMapIndex(key, element)
	}
	to.Set(entries)
	return nil
}

// readElements gives a slice just the elements that are written. Each starts from the old one in its place.
func (r reader) readElements(to reflect.Value, parts []string) error {
	if to.Kind() == reflect.Slice {
		elements := reflect.MakeSlice(to.Type(), len(parts), len(parts))
		reflect.Copy(elements, to)
		to.Set(elements)
	}
	if len(parts) != to.Len() {
		return fmt.Errorf("write %d elements, not %d", to.Len(), len(parts))
	}
	for i, part := range parts {
		if err := r.read(to.Index(i), part); err != nil {
			return fmt.Errorf("in element %d, %w", i+1, err)
		}
	}
	return nil
}
