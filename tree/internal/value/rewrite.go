package value

import (
	"reflect"
	"sync"
	"unsafe"
)

// A search looks for some kinds of part within values. It does not follow pointers.
type search struct {
	isSought func(reflect.Type) bool
	answers  sync.Map // caches mayFindIn, by type
}

var containers = search{isSought: func(typ reflect.Type) bool {
	return typ.Kind() == reflect.Slice || typ.Kind() == reflect.Map
}}

// mayFindIn reports whether a value of the type can be or hold a sought part.
func (s *search) mayFindIn(typ reflect.Type) bool {
	answer, isKnown := s.answers.Load(typ)
	if !isKnown {
		answer = s.reaches(typ, map[reflect.Type]bool{})
		s.answers.Store(typ, answer)
	}
	return answer.(bool)
}

func (s *search) reaches(typ reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[typ] {
		return false
	}
	if seen[typ] = true; s.isSought(typ) {
		return true
	}
	switch typ.Kind() {
	case reflect.Interface:
		return true
	case reflect.Array, reflect.Slice:
		return s.reaches(typ.Elem(), seen)
	case reflect.Map:
		return s.reaches(typ.Key(), seen) || s.reaches(typ.Elem(), seen)
	case reflect.Struct:
		for i := range typ.NumField() {
			if s.reaches(typ.Field(i).Type, seen) {
				return true
			}
		}
	}
	return false
}

// A Changer changes every T within values of other types. Make one with [NewChanger].
type Changer[T any] struct{ search search }

// NewChanger returns a Changer, which is safe for concurrent use.
func NewChanger[T any]() *Changer[T] {
	return &Changer[T]{search{isSought: func(typ reflect.Type) bool { return typ == reflect.TypeFor[T]() }}}
}

// Change calls change for each T within the addressable value v, but does not follow pointers. It first
// replaces each slice or map that can hold a T by a copy, since others may share the original.
func (c *Changer[T]) Change(v reflect.Value, change func(*T)) {
	w := rewriter{search: &c.search}
	w.rewrite(v, 0, func(p unsafe.Pointer) { change((*T)(p)) }) // invariant: only a T is sought
}

// A rewriter copies the slices and maps on the way to the sought parts of one value.
type rewriter struct {
	*search
	copied bool
	copies map[container]reflect.Value // the copies made so far of containers deeper than usualDepth, so that a cycle ends
}

// A changeFunc is given the address of each sought part. It may be nil.
type changeFunc func(unsafe.Pointer)

// Only past usualDepth is it worth looking out for a value that contains itself.
const usualDepth = 4

// maxSpareCapacity is how much unused capacity a copied slice keeps, so that copying a short slice of a large
// buffer stays cheap.
const maxSpareCapacity = 1024

// A container identifies one slice or map.
type container struct {
	typ   reflect.Type
	start unsafe.Pointer
	len   int
}

func containerOf(v reflect.Value) container { return container{v.Type(), v.UnsafePointer(), v.Len()} }

func (w *rewriter) rewrite(v reflect.Value, depth int, change changeFunc) {
	if !w.mayFindIn(v.Type()) {
		return
	}
	switch v = writable(v); {
	case change != nil && w.isSought(v.Type()):
		change(v.Addr().UnsafePointer())
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			w.rewrite(v.Field(i), depth, change)
		}
	case v.Kind() == reflect.Array:
		w.rewriteElements(v, depth, change)
	case v.IsNil():
	case v.Kind() == reflect.Interface:
		v.Set(w.rewritten(v.Elem(), depth, change))
	case v.Kind() == reflect.Map || v.Cap() > 0:
		w.copied = true
		v.Set(w.copyOf(v, depth, change))
	}
}

func (w *rewriter) rewriteElements(v reflect.Value, depth int, change changeFunc) {
	if w.mayFindIn(v.Type().Elem()) {
		for i := range v.Len() {
			w.rewrite(v.Index(i), depth, change)
		}
	}
}

// rewritten is rewrite for a value that is not addressable.
func (w *rewriter) rewritten(v reflect.Value, depth int, change changeFunc) reflect.Value {
	if w.mayFindIn(v.Type()) {
		v = Clone(v)
		w.rewrite(v, depth, change)
	}
	return v
}

// copyOf returns a rewritten copy of a slice or a map.
func (w *rewriter) copyOf(v reflect.Value, depth int, change changeFunc) (clone reflect.Value) {
	if clone, isKnown := w.copies[containerOf(v)]; isKnown {
		return clone
	}
	if v.Kind() == reflect.Map {
		clone = reflect.MakeMapWithSize(v.Type(), v.Len())
	} else {
		clone = reflect.MakeSlice(v.Type(), v.Len(), min(v.Cap(), v.Len()+maxSpareCapacity))
	}
	if depth > usualDepth {
		if w.copies == nil {
			w.copies = map[container]reflect.Value{}
		}
		w.copies[containerOf(v)] = clone
	}
	if v.Kind() == reflect.Map {
		for entry := v.MapRange(); entry.Next(); {
			clone.SetMapIndex(w.rewritten(entry.Key(), depth+1, change), w.rewritten(entry.Value(), depth+1, change))
		}
	} else {
		reflect.Copy(clone, v)
		w.rewriteElements(clone, depth+1, change)
	}
	return clone
}
