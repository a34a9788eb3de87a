package valuetext

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// Read returns what a text makes of the value old, which stays as it is. A field that the text leaves out
// keeps its value. Entities are sought in world, and the files of trees give further literals, such as enums.
func Read(old any, text string, world donburi.World, trees []*tree.Tree) (any, error) {
	if err := checkEditable(old); err != nil {
		return nil, err
	}
	if _, isString := old.(string); isString && !isQuoted(strings.TrimSpace(text)) {
		return text, nil // with its spaces
	}
	value := copyOf(reflect.ValueOf(old))
	if err := (reader{world: world, trees: withLiterals(trees), names: names{}}).read(value, text); err != nil {
		return nil, fmt.Errorf("cannot read %.60q as %T: %w", text, old, err)
	}
	return value.Interface(), nil
}

type reader struct {
	world donburi.World
	trees []*tree.Tree // see withLiterals
	names names
	depth int // of the part that is being read
}

// read changes to, which holds the old value, but no memory that to refers to. The old value's own display
// is always accepted, also where nothing can read it.
func (r reader) read(to reflect.Value, text string) error {
	old, text := copyOf(to), strings.TrimSpace(text)
	err := r.readByType(to, text)
	if err != nil && text == show(old) {
		to.Set(old)
		return nil
	}
	return err
}

func (r reader) readByType(to reflect.Value, text string) error {
	bare := unquoted(text)
	switch typ := to.Type(); {
	case typ == durationType || typ == timeType:
		return r.readDuration(to, bare)
	case typ == entityType:
		return r.readEntity(to, bare)
	case r.names.read(to, text):
		return nil
	case hasOwnText(typ):
		return r.readWithOwnText(to, text)
	}
	return r.readByKind(to, text)
}

// readWithOwnText also takes what UnmarshalText refuses, if it is how the value is shown or a tree's literal.
func (r reader) readWithOwnText(to reflect.Value, text string) error {
	err := unmarshal(to, unquoted(text))
	isShownByKind := !to.Type().Implements(stringerType) && to.Kind() != reflect.String && hiddenPart(to.Type(), map[reflect.Type]bool{}) == ""
	if err == nil || r.readLiteral(to, text) || isShownByKind && r.readByKind(to, text) == nil {
		return nil
	}
	return err
}

func (r reader) readByKind(to reflect.Value, text string) error {
	switch to.Kind() {
	case reflect.Struct, reflect.Map, reflect.Slice, reflect.Array:
		return r.readParts(to, text)
	case reflect.String:
		if isQuoted(text) {
			to.SetString(unquoted(text))
		} else if !r.readLiteral(to, text) {
			return errors.New("write it as a tree file has it, or in quotes")
		}
		return nil
	}
	if bare := unquoted(text); !readNumber(to, bare) && !r.readLiteral(to, bare) && !r.names.read(to, bare) {
		return r.advice(to.Type())
	}
	return nil
}
