package value

import (
	"bytes"
	"reflect"
	"unsafe"
)

// Same reports whether the addressable value a is still as it was when it was copied
// from b and unshared. It looks into the slices and maps that [Unshare] copies. All else
// is compared bit for bit, so a pointer or a function equals only itself, and NaN does too.
func Same(a, b reflect.Value) bool { return new(comparer).same(a, b, 0) }

// A comparer notes the pairs of slices and maps that it has met, so that it ends on a value that contains itself.
type comparer struct{ met map[[2]container]bool }

// hasMet reports whether two slices or maps have been compared, or are being.
func (c *comparer) hasMet(a, b reflect.Value) bool {
	pair := [2]container{containerOf(a), containerOf(b)}
	if c.met == nil {
		c.met = map[[2]container]bool{}
	}
	met := c.met[pair]
	c.met[pair] = true
	return met
}

func (c *comparer) same(a, b reflect.Value, depth int) bool {
	a, b = writable(a), writable(b)
	switch kind := a.Kind(); {
	case kind == reflect.String:
		return a.String() == b.String()
	case kind == reflect.Interface && a.Comparable() && b.Comparable() && a.Equal(b):
		return true
	case kind == reflect.Interface && !a.IsNil() && !b.IsNil() && a.Elem().Type() == b.Elem().Type():
		return c.same(Clone(a.Elem()), Clone(b.Elem()), depth+1)
	case kind == reflect.Struct:
		for i := range a.NumField() {
			if !c.same(a.Field(i), b.Field(i), depth+1) {
				return false
			}
		}
		return true
	case (kind == reflect.Slice || kind == reflect.Map) && (a.Len() != b.Len() || a.IsNil() != b.IsNil()):
		return false
	case (kind == reflect.Slice || kind == reflect.Map) && depth > usualDepth && c.hasMet(a, b):
		return true
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range a.Len() {
			if !c.same(a.Index(i), b.Index(i), depth+1) {
				return false
			}
		}
		return true
	case kind == reflect.Map:
		for key, element := range a.Seq2() {
			if other := b.MapIndex(key); !other.IsValid() || !c.same(Clone(element), Clone(other), depth+1) {
				return false
			}
		}
		return true
	}
	return bytes.Equal(bytesOf(a), bytesOf(b))
}

func bytesOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()) // invariant: they are only read
}
