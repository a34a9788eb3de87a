package value

import (
	"bytes"
	"reflect"
	"unsafe"
)

// Same reports whether the addressable value a is still as it was when it was copied
// from b and unshared. It looks into the slices and maps that [Unshare] copies. All else
// is compared bit for bit, so a pointer or a function equals only itself, and NaN does too.
func Same(a, b reflect.Value) bool { return same(a, b, 0) }

func same(a, b reflect.Value, depth int) bool {
	a, b = writable(a), writable(b)
	switch kind := a.Kind(); {
	case depth > maxCopyDepth:
		return true // a shares this part with b
	case kind == reflect.String:
		return a.String() == b.String()
	case kind == reflect.Interface && a.Comparable() && b.Comparable() && a.Equal(b):
		return true
	case kind == reflect.Struct:
		for i := range a.NumField() {
			if !same(a.Field(i), b.Field(i), depth+1) {
				return false
			}
		}
		return true
	case (kind == reflect.Slice || kind == reflect.Map) && (a.Len() != b.Len() || a.IsNil() != b.IsNil()):
		return false
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range a.Len() {
			if !same(a.Index(i), b.Index(i), depth+1) {
				return false
			}
		}
		return true
	case kind == reflect.Map:
		for key, element := range a.Seq2() {
			if other := b.MapIndex(key); !other.IsValid() || !same(Clone(element), Clone(other), depth+1) {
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
