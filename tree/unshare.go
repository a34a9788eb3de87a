package tree

import "reflect"

// maxCopyDepth stops the copying of a default that contains itself.
const maxCopyDepth = 32

// unshare replaces the slices and maps within the addressable value v by
// copies, and reports whether there were any. It does not follow pointers.
func unshare(v reflect.Value, depth int) (copied bool) {
	if depth > maxCopyDepth {
		return false
	}
	// Invariant: this is the same memory with the same type, only writable even
	// if it is an unexported field.
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			copied = unshare(v.Field(i), depth+1) || copied
		}
	case kind == reflect.Slice && v.Cap() > 0:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Cap()), v))
		copied = true
		fallthrough
	case kind == reflect.Array:
		for i := range v.Len() {
			copied = unshare(v.Index(i), depth+1) || copied
		}
	case kind == reflect.Map && !v.IsNil():
		clone, element := reflect.MakeMapWithSize(v.Type(), v.Len()), reflect.New(v.Type().Elem()).Elem()
		for key, value := range v.Seq2() {
			element.Set(value)
			unshare(element, depth+1)
			clone.SetMapIndex(key, element)
		}
		v.Set(clone)
		copied = true
	}
	return copied
}
