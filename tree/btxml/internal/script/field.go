package script

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A fieldPath leads from a value to one of its fields, as target.pos.X does.
type fieldPath struct {
	pointers []pathPointer // the pointers to follow, in order
	offset   uintptr       // of the field, from where the last pointer leads
	goType   reflect.Type
}

// A pathPointer is a pointer that a fieldPath goes through.
type pathPointer struct {
	offset uintptr // from where the previous pointer leads, or from the start of the value
	name   string  // such as target.pos, for the error if the pointer is nil
}

// FieldType returns the type of a name such as target.pos.X, given the type of
// target. If there is no such field, it returns nil and says why.
func FieldType(root reflect.Type, name string) (reflect.Type, error) {
	p, err := findPath(fieldPath{goType: root}, token{text: name})
	return p.goType, err
}

// findPath extends p by the part of a name that follows its first dot.
func findPath(p fieldPath, name token) (fieldPath, error) {
	p.pointers = slices.Clone(p.pointers)
	words := strings.Split(name.text, ".")
	end := len(words[0])
	for _, word := range words[1:] {
		owner := name.text[:end]
		field, ok := FieldsOf(p.goType)[word]
		if !ok {
			return fieldPath{}, errorAt(name.offset+end+1, "%.60s has no field %.40q; %s", owner, word, adviseOnField(p.goType, word))
		}
		for _, index := range field.Index { // more than one if the field is promoted
			owner += "." + p.enter(index, owner)
		}
		end += 1 + len(word)
	}
	return p, nil
}

// enter extends the path by one field, and returns that field's name.
func (p *fieldPath) enter(index int, owner string) string {
	if p.goType.Kind() == reflect.Pointer {
		p.pointers = append(p.pointers, pathPointer{p.offset, owner})
		p.offset, p.goType = 0, p.goType.Elem()
	}
	field := p.goType.Field(index)
	p.offset, p.goType = p.offset+field.Offset, field.Type
	return field.Name
}

func adviseOnField(t reflect.Type, word string) string {
	fields := FieldsOf(t)
	if nearest := document.Nearest(word, slices.Collect(maps.Keys(fields))); nearest != "" {
		if word == strings.ToLower(word) && fields[SnakeCase(nearest)].Name == nearest {
			nearest = SnakeCase(nearest)
		}
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	var names []string
	for name, field := range fields {
		if name == field.Name {
			names = append(names, name)
		}
	}
	if slices.Sort(names); len(names) > 0 {
		return fmt.Sprintf("the exported fields of %v are %.300s", t, strings.Join(names, ", "))
	}
	return fmt.Sprintf("its type is %v, and only the exported fields of a struct can be read", t)
}

// A describedStruct is a type that only a model describes: see [Symbol.As].
type describedStruct interface {
	FieldsByName() map[string]reflect.StructField
}

// knownFields holds the results of FieldsOf, which inference asks for many times.
var knownFields sync.Map

// FieldsOf returns the exported fields of a struct, or of a pointer to one, each under its Go name and
// its snake_case name. If two fields have the same snake_case, it means the less deeply embedded, or
// else the first. The caller must not change the map.
func FieldsOf(t reflect.Type) map[string]reflect.StructField {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	if described, ok := t.(describedStruct); ok {
		return described.FieldsByName()
	}
	if known, ok := knownFields.Load(t); ok {
		return known.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if !field.IsExported() {
			continue
		}
		for _, name := range []string{field.Name, SnakeCase(field.Name)} {
			if other, taken := fields[name]; !taken || len(field.Index) < len(other.Index) {
				fields[name] = field
			}
		}
	}
	knownFields.Store(t, fields)
	return fields
}

var (
	wordStart  = regexp.MustCompile(`([\p{Ll}\pN])(\p{Lu})`)
	acronymEnd = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
)

// SnakeCase returns the name by which files know a Go field: MaxHP is max_hp.
func SnakeCase(name string) string {
	return strings.ToLower(wordStart.ReplaceAllString(acronymEnd.ReplaceAllString(name, "${1}_$2"), "${1}_$2"))
}
