package tree

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A tree file that an earlier release misread now gives a slightly different tree. A plain
// restore must still open that release's saves: see fileonly.Reread.

// fits reports whether a plain restore can read a saved tree's agents into t.
func (rd *saveReader) fits(s *savedTree, t *layout.Tree) bool {
	if s.is(t) || s.reread == t {
		return true
	}
	if treeOf(t).convertSaved == nil || rd.migrate {
		return false
	}
	was, is := rd.outline(s), &schemaOf(t).Outline
	if rd.Err == nil && was.Name == is.Name && slices.Equal(was.Events, is.Events) && slices.EqualFunc(was.Nodes, is.Nodes, sameButForParams) {
		s.reread = t
	}
	return s.reread == t
}

func sameButForParams(was, is savefile.Node) bool {
	was.Params, was.ID = is.Params, is.ID
	return was == is
}

// variablesOf reads the variables of an instance whose tree fits s.
func (rd *saveReader) variablesOf(s *savedTree, in store.Instance) {
	if s.is(in.Tree) {
		rd.variables(in)
	} else {
		rd.someVariables(rd.outline(s), in, treeOf(in.Tree).convertSaved)
	}
}

// guessedTypes are those that a file's variable has if no port gives it one.
var guessedTypes = []reflect.Type{reflect.TypeFor[bool](), reflect.TypeFor[int](), reflect.TypeFor[float64](), reflect.TypeFor[string]()}

// guessedValue reads a section that holds a value of one of the guessedTypes, or else passes over it and returns nil.
func (rd *saveReader) guessedValue(signature string) any {
	i := slices.IndexFunc(guessedTypes, func(t reflect.Type) bool { return codecs.For(t).Signature == signature })
	if i < 0 {
		rd.Bytes()
		return nil
	}
	saved, rest := reflect.New(guessedTypes[i]), rd.Begin()
	rd.value(codecs.For(guessedTypes[i]), saved.UnsafePointer())
	rd.End(rest)
	return saved.Elem().Interface()
}

// setConverted writes a variable in a block that is being staged.
func setConverted(s *layout.Slot, block unsafe.Pointer, value any) {
	s.ValueAt(unsafe.Add(block, s.Offset)).Set(reflect.ValueOf(value))
	s.Written.Set(block)
}
