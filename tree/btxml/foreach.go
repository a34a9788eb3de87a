package btxml

import (
	"cmp"
	"reflect"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

func forEachKind() *kind {
	item := untyped(valueForm, "into", "A variable that gets each item in turn.")
	item.direction = document.Output
	return decorator("ForEach", buildForEach, untyped(valueForm, "items", "A {variable} that holds a slice, or a list such as 1;2;3."), item).
		hinting((*typer).hintForEach)
}

func builtInItemTypes() map[reflect.Type]*valueType {
	all := map[reflect.Type]*valueType{}
	for _, t := range []*valueType{
		boolType, intType, floatType, stringType, durationType, typeOf[donburi.Entity](), typeOf[float32](),
		typeOf[int8](), typeOf[int16](), typeOf[int32](), typeOf[int64](),
		typeOf[uint](), typeOf[uint8](), typeOf[uint16](), typeOf[uint32](), typeOf[uint64](),
	} {
		all[t.Type] = t
	}
	return all
}

// hintForEach gives the item the type of the slice's elements, or that of a list's literals.
func (t *typer) hintForEach(s *site) {
	items, into, order := s.arg("items"), s.arg("into"), t.next()
	item := s.scope.link(into.key).cell
	if items.key == "" {
		t.propose(item, naturalItemType(items.Value), byLiteral, order, items.ValuePos)
		return
	}
	list := s.scope.link(items.key).cell
	t.watch(func() {
		if list.typ != nil && list.typ.Kind() == reflect.Slice {
			t.propose(item, t.registry.itemTypes[list.typ.Elem()], byOutput, order, items.ValuePos)
		}
	}, list)
}

// naturalItemType is naturalType for all the items of a list.
func naturalItemType(list string) (common *valueType) {
	for _, item := range itemsOf(list) {
		switch t := naturalType(item); {
		case common == nil || common == intType && t == floatType:
			common = t
		case t != common && (t != intType || common != floatType):
			return stringType
		}
	}
	return cmp.Or(common, stringType)
}

// A listVariable is a variable as the slice or the item of a ForEach.
type listVariable interface {
	variable
	// elements returns a function that gives a slice's first element and its length.
	elements() func(*tree.Context) (unsafe.Pointer, int)
	forEach(items listVariable, child tree.Node) tree.Node
	forEachLiteral(s *site, items *arg) tree.Node
}

func buildForEach(s *site) tree.Node {
	items := s.arg("items")
	item, _ := s.values["into"].variable.(listVariable)
	list, _ := s.values["items"].variable.(listVariable)
	switch {
	case s.unknown != nil || s.withoutGame && items.key != "" && (list == nil || list.typ().Kind() != reflect.Slice):
		return tree.ForEach(In[[]struct{}]{}.Get, unknownOutput[struct{}](), s.child())
	case items.key == "":
		return item.forEachLiteral(s, items)
	case list == nil:
		return s.reject(items, "nothing says what {%s} holds; register it with btxml.Var, or write it through an output port", items.key)
	case list.typ().Kind() != reflect.Slice:
		return s.reject(items, "{%s} is no slice: its type is %s", items.key, s.registry.nameOf(list.typ()))
	case item == nil || item.typ().Type != list.typ().Elem():
		return s.rejectItem(list.typ().Elem(), item)
	}
	return item.forEach(list, s.child())
}

func (s *site) rejectItem(want reflect.Type, item variable) tree.Node {
	into := s.arg("into")
	if known := s.registry.itemTypes[want]; known != nil && item != nil {
		return s.reject(into, "the items' type is %s, but that of {%s} is %s; use another variable", s.registry.nameOf(known), into.key, s.registry.nameOf(item.typ()))
	}
	return s.reject(into, "the items' type is %v; register that with btxml.Type, or {%s} with btxml.Var", want, into.key)
}

// Invariant: T is a slice type. Go cannot name its element here, nor []T in forEach's callers.
func (t typed[T]) elements() func(*tree.Context) (unsafe.Pointer, int) {
	return func(c *tree.Context) (unsafe.Pointer, int) {
		list := t.get(c)
		header := *(*[]struct{})(unsafe.Pointer(&list))
		return unsafe.Pointer(unsafe.SliceData(header)), len(header)
	}
}

// Invariant: the elements of items are of type T.
func (t typed[T]) forEach(items listVariable, child tree.Node) tree.Node {
	elements := items.elements()
	return tree.ForEach(func(c *tree.Context) []T {
		first, length := elements(c)
		return unsafe.Slice((*T)(first), length)
	}, t.v, child)
}

func (t typed[T]) forEachLiteral(s *site, items *arg) tree.Node {
	list, err := s.registry.parse(&valueType{Type: reflect.TypeFor[[]T]()}, items.Value)
	if err != nil {
		return s.reject(items, "%v", err)
	}
	fixed := list.([]T)
	return tree.ForEach(func(*tree.Context) []T { return fixed }, t.v, s.child())
}
