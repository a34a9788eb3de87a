package codec

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

func (b *builder) structure(t reflect.Type, field string) Codec {
	type part struct {
		*Codec
		offset uintptr
	}
	var c Codec
	var parts []part
	var signatures []string
	for i := range t.NumField() {
		f := t.Field(i)
		if !isSaved(f) {
			continue
		}
		codec := b.build(f.Type, field+"."+f.Name)
		parts, signatures = append(parts, part{codec, f.Offset}), append(signatures, f.Name+" "+codec.Signature)
		c.Err = cmp.Or(c.Err, codec.Err)
	}
	c.Signature = "{" + strings.Join(signatures, "; ") + "}"
	if len(parts) == 1 && parts[0].offset == 0 && parts[0].write != nil {
		c.write, c.read = parts[0].write, parts[0].read
		return c
	}
	c.write = func(w *Writer, p unsafe.Pointer) {
		for _, part := range parts {
			part.write(w, unsafe.Add(p, part.offset))
		}
	}
	c.read = func(r *Reader, p unsafe.Pointer) {
		for _, part := range parts {
			part.read(r, unsafe.Add(p, part.offset))
		}
	}
	return c
}

func isSaved(f reflect.StructField) bool { return f.Name != "_" && f.Tag.Get("bt") != "-" }

func (b *builder) array(t reflect.Type, field string) Codec {
	element, n, size := b.build(t.Elem(), field+"[]"), t.Len(), int(t.Elem().Size())
	return Codec{
		Signature: fmt.Sprintf("[%d]%s", n, element.Signature),
		Err:       element.Err,
		write: func(w *Writer, p unsafe.Pointer) {
			for i := range n {
				element.write(w, unsafe.Add(p, i*size))
			}
		},
		read: func(r *Reader, p unsafe.Pointer) {
			for i := range n {
				element.read(r, unsafe.Add(p, i*size))
			}
		},
	}
}

func (b *builder) slice(t reflect.Type, field string) Codec {
	element := b.build(t.Elem(), field+"[]")
	return collection(t, field, Codec{Signature: "[]" + element.Signature, Err: element.Err},
		func(w *Writer, s reflect.Value) {
			for i := 0; i < s.Len() && w.Err == nil; i++ {
				writeElement(w, element, s.Index(i))
			}
		},
		func(r *Reader, s reflect.Value, n int) {
			// It grows as elements really come, whatever the length has promised.
			s.Set(reflect.MakeSlice(t, 0, 0))
			for i := 0; i < n && r.Err == nil; i++ {
				s.Grow(1)
				s.SetLen(i + 1)
				readElement(r, element, s.Index(i))
			}
		})
}

func (b *builder) mapping(t reflect.Type, field string) Codec {
	key, element := b.build(t.Key(), field+"[key]"), b.build(t.Elem(), field+"[]")
	return collection(t, field, Codec{Signature: "map[" + key.Signature + "]" + element.Signature, Err: cmp.Or(key.Err, element.Err)},
		func(w *Writer, m reflect.Value) {
			// In the order of their bytes, so that equal maps make equal saves.
			k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			start, pairs := len(w.Buf), make([][]byte, 0, m.Len())
			for it := m.MapRange(); w.Err == nil && it.Next(); w.Buf = w.Buf[:start] {
				k.SetIterKey(it)
				v.SetIterValue(it)
				writeElement(w, key, k)
				writeElement(w, element, v)
				pairs = append(pairs, bytes.Clone(w.Buf[start:]))
			}
			slices.SortFunc(pairs, bytes.Compare)
			w.Buf = append(w.Buf, bytes.Join(pairs, nil)...)
		},
		func(r *Reader, m reflect.Value, n int) {
			m.Set(reflect.MakeMap(t))
			for i := 0; i < n && r.Err == nil; i++ {
				k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
				readElement(r, key, k)
				readElement(r, element, v)
				if r.Err == nil {
					m.SetMapIndex(k, v)
				}
			}
		})
}

// maxDepth is how deeply slices and maps can nest.
const maxDepth = 1000

// collection completes c as the codec of a slice or map. It writes whether the value is non-nil, then its
// length, then its elements.
func collection(t reflect.Type, field string, c Codec, write func(*Writer, reflect.Value), read func(*Reader, reflect.Value, int)) Codec {
	c.write = func(w *Writer, p unsafe.Pointer) {
		v := reflect.NewAt(t, p).Elem()
		if w.Bool(!v.IsNil()); v.IsNil() {
			return
		}
		w.Count(v.Len())
		if w.depth++; w.depth > maxDepth {
			w.Fail(fmt.Errorf("%s contains itself, or nests more than %d deep", fieldPhrase(field), maxDepth))
		}
		write(w, v)
		w.depth--
	}
	c.read = func(r *Reader, p unsafe.Pointer) {
		r.depth++
		if r.Bool() && r.Check(r.depth <= maxDepth, "a value nests too deeply") {
			read(r, reflect.NewAt(t, p).Elem(), r.Count())
		}
		r.depth--
	}
	return c
}

// writeElement writes an addressable value as at least one byte, so that a
// reader can check a length against the bytes that are left.
func writeElement(w *Writer, c *Codec, v reflect.Value) {
	before := len(w.Buf)
	if c.write(w, v.Addr().UnsafePointer()); len(w.Buf) == before {
		w.Uint(0)
	}
}

func readElement(r *Reader, c *Codec, v reflect.Value) {
	before := len(r.Buf)
	if c.read(r, v.Addr().UnsafePointer()); len(r.Buf) == before {
		r.Below(1, "padding")
	}
}
