package btxml

import (
	"reflect"
	"strings"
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
		if t.spend(strings.Count(items.Value, ";") * 2) {
			for _, text := range itemsOf(items.Value) {
				t.meetLiteral(item, text)
			}
			t.propose(item, commonType(itemsOf(items.Value)), byLiteral, order, items.ValuePos)
		}
		return
	}
	list := s.scope.link(items.key).cell
	t.lateHints = append(t.lateHints, func() {
		if list.typ == nil && len(list.literals) > 0 {
			t.propose(list, t.listType(list.literals), byConvertingInput, order, items.ValuePos)
		}
	})
	t.watch(func() {
		if list.typ != nil && list.typ.Kind() == reflect.Slice {
			t.propose(item, t.registry.itemTypes[list.typ.Elem()], byOutput, order, items.ValuePos)
		}
	}, list)
}

var plainListTypes = map[*valueType]*valueType{
	boolType: typeOf[[]bool](), intType: typeOf[[]int](), floatType: typeOf[[]float64](), stringType: typeOf[[]string](),
}

// listType returns the type of a variable that stores lists, such as a subtree's stops="1;2;3".
func (t *typer) listType(lists []string) *valueType {
	var items []string
	for _, list := range lists {
		if !t.spend(1 + len(list)/32 + strings.Count(list, ";")*2) {
			return nil
		}
		items = append(items, itemsOf(list)...)
	}
	return plainListTypes[commonType(items)]
}

// A listVariable is a variable as the slice of a ForEach.
type listVariable interface {
	// elements returns a function that gives a slice's first element and its length.
	elements() func(*tree.Context) (unsafe.Pointer, int)
}

// An itemVariable is a variable as the item of a ForEach.
type itemVariable interface {
	forEach(items listVariable, child tree.Node) tree.Node
	forEachOf(literals []any, child tree.Node) tree.Node
}

func buildForEach(s *site) tree.Node {
	items := s.arg("items")
	item, list := s.values["into"].variable, s.values["items"].variable
	var literal []any
	isUnknown := s.purpose == forComparing || s.unknown.mayBeTheGames() && items.key != "" && (list == nil || list.typ().Kind() != reflect.Slice)
	switch {
	case isUnknown:
	case items.key == "":
		var err error
		if literal, err = s.registry.parseItems(item.typ(), items.Value); err != nil {
			return s.reject(items, "%v", err)
		}
	case list == nil:
		return s.reject(items, "nothing says what {%s} holds; register it with btxml.Var, or write it through an output port", items.key)
	case list.typ().Kind() != reflect.Slice:
		return s.reject(items, "{%s} is no slice: its type is %s", items.key, s.registry.nameOf(list.typ()))
	case item == nil || item.typ().Type != list.typ().Elem():
		return s.rejectItem(list.typ().Elem(), item)
	}
	switch {
	case s.purpose != forRunning || isUnknown:
		return tree.ForEach(In[[]struct{}]{}.Get, hiddenVariable[struct{}](), s.child())
	case list == nil:
		return undescribed(item).(itemVariable).forEachOf(literal, s.child())
	}
	if _, isDescribed := list.typ().Type.(*describedType); isDescribed {
		list = describedList{list}
	}
	return undescribed(item).(itemVariable).forEach(list.(listVariable), s.child())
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

func (t typed[T]) forEachOf(literals []any, child tree.Node) tree.Node {
	items := make([]T, len(literals))
	for i, literal := range literals {
		items[i], _ = literal.(T)
	}
	return tree.ForEach(func(*tree.Context) []T { return items }, t.v, child)
}
