// Package codec writes Go values in the portable form that saves use, and reads
// them back. docs/save-format.md describes the form.
//
// It reaches unexported fields by address. The invariant of all its unsafe code:
// a Codec is given only pointers to values of the type that it was made for.
package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"
)

// A Codec writes and reads the values of one type.
type Codec struct {
	// Signature spells out what is written, in terms that are the same on every
	// platform and leave out the names of Go types.
	Signature string
	// Err, if not nil, says why the type cannot be saved.
	Err error

	write func(*Writer, unsafe.Pointer)
	read  func(*Reader, unsafe.Pointer)
}

// Write writes the value at p.
func (c *Codec) Write(w *Writer, p unsafe.Pointer) {
	c.write(w, p)
}

// Read reads a value into the zeroed memory at p.
func (c *Codec) Read(r *Reader, p unsafe.Pointer) {
	c.read(r, p)
}

// A Set makes codecs and keeps them. It is safe for concurrent use.
type Set struct {
	// Time is the type of game time, an int64. Its values go through Reader.Time.
	Time reflect.Type

	cache sync.Map // from reflect.Type to *Codec
}

// For returns the codec of a type.
func (s *Set) For(t reflect.Type) *Codec {
	c, ok := s.cache.Load(t)
	if !ok {
		c, _ = s.cache.LoadOrStore(t, (&builder{time: s.Time}).build(t, ""))
	}
	return c.(*Codec)
}

// A builder makes the codec of one type and of its parts.
type builder struct {
	time   reflect.Type
	types  []reflect.Type // those being built, outermost first
	codecs []*Codec
}

// build makes the codec of t, which lies at the given field of the whole value.
func (b *builder) build(t reflect.Type, field string) *Codec {
	if i := slices.Index(b.types, t); i >= 0 {
		outer := b.codecs[i] // not finished yet
		return &Codec{Signature: fmt.Sprint("^", len(b.types)-i), write: outer.Write, read: outer.Read}
	}
	c := new(Codec)
	b.types, b.codecs = append(b.types, t), append(b.codecs, c)
	if *c = b.byType(t, field); c.Err != nil {
		c.write = func(w *Writer, _ unsafe.Pointer) { w.Fail(c.Err) }
		c.read = func(r *Reader, _ unsafe.Pointer) { r.Check(false, "it has a value of a type that cannot be saved") }
	}
	b.types, b.codecs = b.types[:len(b.types)-1], b.codecs[:len(b.codecs)-1]
	return c
}

func (b *builder) byType(t reflect.Type, field string) Codec {
	switch {
	case t == b.time:
		return Codec{
			Signature: "time",
			write:     func(w *Writer, p unsafe.Pointer) { w.Int(*(*int64)(p)) },
			read: func(r *Reader, p unsafe.Pointer) {
				if *(*int64)(p) = r.Int(); r.Time != nil {
					*(*int64)(p) = r.Time(*(*int64)(p))
				}
			},
		}
	case t == reflect.TypeFor[donburi.Entity]():
		return Codec{
			Signature: "entity",
			write: func(w *Writer, p unsafe.Pointer) {
				e := *(*donburi.Entity)(p)
				if w.Entity != nil {
					e = w.Entity(e)
				}
				w.Uint(uint64(e))
			},
			read: func(r *Reader, p unsafe.Pointer) { *(*donburi.Entity)(p) = r.Entity(donburi.Entity(r.Uint())) },
		}
	case marshalsItself(t):
		return marshaler(t, field)
	}
	switch t.Kind() {
	case reflect.Struct:
		return b.structure(t, field)
	case reflect.Array:
		return b.array(t, field)
	case reflect.Slice:
		return b.slice(t, field)
	case reflect.Map:
		return b.mapping(t, field)
	case reflect.Pointer:
		if marshalsItself(t.Elem()) {
			return b.pointer(t, field)
		}
	}
	if c, ok := scalars[t.Kind()]; ok {
		c.Signature = t.Kind().String()
		return c
	}
	return unsavable(t, field, "which cannot be saved; tag the field `bt:\"-\"` to leave it out, or give a type around it MarshalBinary and UnmarshalBinary")
}

// unsavable returns the codec of a type that cannot be saved.
func unsavable(t reflect.Type, field, why string) Codec {
	return Codec{Signature: "unsaved " + t.Kind().String(), Err: fmt.Errorf("%s is a %v, %s", fieldPhrase(field), t, why)}
}

// fieldPhrase names a field for an error. An empty field is the whole value.
func fieldPhrase(field string) string {
	if field == "" {
		return "the value"
	}
	return "field " + strings.TrimPrefix(field, ".")
}

var scalars = map[reflect.Kind]Codec{
	reflect.Int: signed[int](), reflect.Int8: signed[int8](), reflect.Int16: signed[int16](),
	reflect.Int32: signed[int32](), reflect.Int64: signed[int64](),
	reflect.Uint: unsigned[uint](), reflect.Uint16: unsigned[uint16](), reflect.Uint32: unsigned[uint32](),
	reflect.Uint64: unsigned[uint64](), reflect.Uintptr: unsigned[uintptr](),
	reflect.Float32: float32Codec(1), reflect.Complex64: float32Codec(2),
	reflect.Float64: float64Codec(1), reflect.Complex128: float64Codec(2),
	reflect.Uint8: {
		write: func(w *Writer, p unsafe.Pointer) { w.Buf = append(w.Buf, *(*byte)(p)) },
		read:  func(r *Reader, p unsafe.Pointer) { *(*byte)(p) = r.take(1)[0] },
	},
	reflect.Bool: {
		write: func(w *Writer, p unsafe.Pointer) { w.Bool(*(*bool)(p)) },
		read:  func(r *Reader, p unsafe.Pointer) { *(*bool)(p) = r.Bool() },
	},
	reflect.String: {
		write: func(w *Writer, p unsafe.Pointer) { w.Text(*(*string)(p)) },
		read:  func(r *Reader, p unsafe.Pointer) { *(*string)(p) = r.Text() },
	},
}

const tooLarge = "a number is too large for its type"

func signed[T int | int8 | int16 | int32 | int64]() Codec {
	return Codec{
		write: func(w *Writer, p unsafe.Pointer) { w.Int(int64(*(*T)(p))) },
		read: func(r *Reader, p unsafe.Pointer) {
			x := r.Int()
			*(*T)(p) = T(x)
			r.Check(int64(T(x)) == x, tooLarge)
		},
	}
}

func unsigned[T uint | uint16 | uint32 | uint64 | uintptr]() Codec {
	return Codec{
		write: func(w *Writer, p unsafe.Pointer) { w.Uint(uint64(*(*T)(p))) },
		read: func(r *Reader, p unsafe.Pointer) {
			x := r.Uint()
			*(*T)(p) = T(x)
			r.Check(uint64(T(x)) == x, tooLarge)
		},
	}
}

// float32Codec is the codec of the bits of n float32s.
func float32Codec(n int) Codec {
	return Codec{
		write: func(w *Writer, p unsafe.Pointer) {
			for _, bits := range unsafe.Slice((*uint32)(p), n) {
				w.Buf = binary.LittleEndian.AppendUint32(w.Buf, bits)
			}
		},
		read: func(r *Reader, p unsafe.Pointer) {
			for i := range n {
				unsafe.Slice((*uint32)(p), n)[i] = binary.LittleEndian.Uint32(r.take(4))
			}
		},
	}
}

// float64Codec is the codec of the bits of n float64s.
func float64Codec(n int) Codec {
	return Codec{
		write: func(w *Writer, p unsafe.Pointer) {
			for _, bits := range unsafe.Slice((*uint64)(p), n) {
				w.Word(bits)
			}
		},
		read: func(r *Reader, p unsafe.Pointer) {
			for i := range n {
				unsafe.Slice((*uint64)(p), n)[i] = r.Word()
			}
		},
	}
}
