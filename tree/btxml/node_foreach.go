package btxml

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

func defineForEach() *nodeDefinition {
	item := untyped(valueForm, "into", "A variable that gets each item in turn.")
	item.direction = document.Output
	return decorator("ForEach", buildForEach, untyped(valueForm, "items", "A {variable} that holds a slice, or a list such as 1;2;3."), item).
		withEvidence((*typeInferrer).gatherForEach)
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

// gatherForEach proposes for the item the type of the slice's elements, or the common type of a list's
// literals.
func (t *typeInferrer) gatherForEach(x *expandedNode) {
	items, into, order := x.arg("items"), x.arg("into"), t.nextOrder()
	item := x.scope.bind(into.key).fileVariable
	if items.key == "" {
		if t.spend(strings.Count(items.Value, ";") * 2) {
			for _, text := range itemsOf(items.Value) {
				t.constrainByLiteral(item, text)
			}
			t.propose(item, commonType(itemsOf(items.Value)), byLiteral, order, items.ValuePos)
		}
		return
	}
	list := x.scope.bind(items.key).fileVariable
	t.lateEvidence = append(t.lateEvidence, func() {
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
func (t *typeInferrer) listType(lists []string) *valueType {
	var items []string
	for _, list := range lists {
		if !t.spend(1 + len(list)/32 + strings.Count(list, ";")*2) {
			return nil
		}
		items = append(items, itemsOf(list)...)
	}
	return plainListTypes[commonType(items)]
}

// A listVariable is a variable that can be the slice of a ForEach.
type listVariable interface {
	// elements returns a function that gives a slice's first element and its length.
	elements() func(*tree.Context) (unsafe.Pointer, int)
}

// An itemVariable is a variable that can be the item of a ForEach.
type itemVariable interface {
	forEach(items listVariable, child tree.Node) tree.Node
	forEachOf(literals []any, child tree.Node) tree.Node
}

func buildForEach(x *expandedNode) tree.Node {
	items := x.arg("items")
	item, list := x.values["into"].variable, x.values["items"].variable
	var literal []any
	isUnknown := x.purpose == forComparing || x.unknown.mayBeTheGames() && items.key != "" && (list == nil || list.typ().Kind() != reflect.Slice)
	switch {
	case isUnknown:
	case items.key == "":
		var err error
		if literal, err = x.registry.parseItems(item.typ(), items.Value); err != nil {
			return x.reject(items, "%v", err)
		}
	case list == nil:
		return x.reject(items, "nothing says what {%s} holds; register it with btxml.Var, or write it through an output port", items.key)
	case list.typ().Kind() != reflect.Slice:
		return x.reject(items, "{%s} is no slice: its type is %s", items.key, x.registry.nameOf(list.typ()))
	case item == nil || item.typ().Type != list.typ().Elem():
		return x.rejectItem(list.typ().Elem(), item)
	}
	switch {
	case x.purpose != forRunning || isUnknown:
		return tree.ForEach(In[[]struct{}]{}.Get, hiddenVariable[struct{}](), x.childNode())
	case list == nil:
		return undescribed(item).(itemVariable).forEachOf(literal, x.childNode())
	}
	if _, isDescribed := list.typ().Type.(*describedType); isDescribed {
		list = describedList{list}
	}
	return undescribed(item).(itemVariable).forEach(list.(listVariable), x.childNode())
}

func (x *expandedNode) rejectItem(want reflect.Type, item variable) tree.Node {
	into := x.arg("into")
	if known := x.registry.itemTypes[want]; known != nil && item != nil {
		return x.reject(into, "the items' type is %s, but that of {%s} is %s; use another variable", x.registry.nameOf(known), into.key, x.registry.nameOf(item.typ()))
	}
	return x.reject(into, "the items' type is %v; register that with btxml.Type, or {%s} with btxml.Var", want, into.key)
}

// elements implements listVariable. Invariant: T is a slice type. It takes unsafe because Go cannot name
// the type of T's elements here, nor []T in the callers of forEach.
func (t typedVariable[T]) elements() func(*tree.Context) (unsafe.Pointer, int) {
	return func(c *tree.Context) (unsafe.Pointer, int) {
		list := t.get(c)
		header := *(*[]struct{})(unsafe.Pointer(&list))
		return unsafe.Pointer(unsafe.SliceData(header)), len(header)
	}
}

// forEach implements itemVariable. Invariant: the elements of items are of type T.
func (t typedVariable[T]) forEach(items listVariable, child tree.Node) tree.Node {
	elements := items.elements()
	return tree.ForEach(func(c *tree.Context) []T {
		first, length := elements(c)
		return unsafe.Slice((*T)(first), length)
	}, t.v, child)
}

func (t typedVariable[T]) forEachOf(literals []any, child tree.Node) tree.Node {
	items := make([]T, len(literals))
	for i, literal := range literals {
		items[i], _ = literal.(T)
	}
	return tree.ForEach(func(*tree.Context) []T { return items }, t.v, child)
}
