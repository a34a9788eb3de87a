package value_test

import (
	"reflect"
	"testing"

	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

type nest struct {
	inner  []nest
	byName map[string][]int
	boxed  any
}

func TestCopiesShareNothingAtAnyDepth(t *testing.T) {
	original := nest{byName: map[string][]int{"a": {1}}, boxed: []int{2}}
	for range 100 {
		original = nest{inner: []nest{original}}
	}
	innermost := func(n nest) nest {
		for len(n.inner) > 0 {
			n = n.inner[0]
		}
		return n
	}
	clone := value.Copier[nest]()(original)
	if !value.Same(reflect.ValueOf(&clone).Elem(), reflect.ValueOf(&original).Elem()) {
		t.Error("a fresh copy differs from its original")
	}
	innermost(clone).byName["a"][0], innermost(clone).boxed.([]int)[0] = 7, 8
	if got := innermost(original); got.byName["a"][0] != 1 || got.boxed.([]int)[0] != 2 {
		t.Errorf("changing the copy has changed the original to %v", got)
	}
	if value.Same(reflect.ValueOf(&clone).Elem(), reflect.ValueOf(&original).Elem()) {
		t.Error("a changed copy counts as the same")
	}
}

func TestValuesThatContainThemselves(t *testing.T) {
	ring := make([]nest, 3)
	for i := range ring {
		ring[i].inner = ring
	}
	clone := value.Copier[[]nest]()(ring)
	for at, depth := clone, 0; depth < 50; at, depth = at[0].inner, depth+1 {
		if &at[0] == &ring[0] {
			t.Fatalf("at depth %d the copy leads back to the original", depth)
		}
	}
	if !value.Same(reflect.ValueOf(&clone).Elem(), reflect.ValueOf(&ring).Elem()) {
		t.Error("the copy differs from its original")
	}
}

func TestChangeLeavesSharedMemoryAlone(t *testing.T) {
	type moment int
	type buffs struct {
		one        moment
		list, same []moment
		byMoment   map[moment][1]moment
		boxed      any
		pointed    *moment
		others     []int
	}
	list, far, others := []moment{2}, moment(6), []int{7}
	got := buffs{1, list, list, map[moment][1]moment{3: {4}}, moment(5), &far, others}
	value.NewChanger[moment]().Change(reflect.ValueOf(&got).Elem(), func(m *moment) { *m += 10 })
	want := buffs{11, []moment{12}, []moment{12}, map[moment][1]moment{13: {14}}, moment(15), &far, []int{7}}
	if !reflect.DeepEqual(got, want) || list[0] != 2 || far != 6 || &got.others[0] != &others[0] {
		t.Errorf("got %+v, with %v and %v outside it; want %+v, with [2] and 6", got, list, far, want)
	}
}
