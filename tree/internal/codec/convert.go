package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"
)

// A Form is what a value was before a patch: a Type if it is in memory, or else a saved Shape.
type Form struct {
	Type  reflect.Type
	Shape *Shape
}

// An Old is a value from before a patch. The zero Old is none.
type Old struct {
	*Form
	At    unsafe.Pointer // if it is in memory
	Bytes []byte         // if it is saved, as Reader.Take gave them
}

// Clone returns a value that outlasts the memory that o lies in.
func (o Old) Clone() Old {
	if o.At != nil {
		clone := reflect.New(o.Type)
		clone.Elem().Set(reflect.NewAt(o.Type, o.At).Elem())
		o.At = clone.UnsafePointer()
	}
	return o
}

// A Converter turns old values into values of today's types. Fields go by name: a new one is
// zero, and a dropped one is ignored. A number converts if it fits.
type Converter struct {
	Set *Set

	// Time and Entity translate saved values, as in a Reader. They may be nil.
	Time   func(int64) int64
	Entity func(donburi.Entity) donburi.Entity

	// Upgrader is an interface with one method, Upgrade, by which a type converts its own older
	// form. The function Upgrade calls that.
	Upgrader reflect.Type
	Upgrade  func(target any, old Old) error

	made   map[conversionKey]*conversion
	open   map[conversionKey]*conversion // those being made
	writer *Writer                       // kept for its buffer
}

type conversionKey struct {
	from    Form
	to      reflect.Type
	field   string
	upgrade bool
}

// A conversion fills the zeroed memory of a type from a value of a Form. Where a part does not
// fit, it leaves that zero, goes on, and returns the first such error.
type conversion struct {
	saved    func(r *Reader, to unsafe.Pointer) error // reads the whole value, whatever happens
	inMemory func(from, to unsafe.Pointer) error

	risk error // why it may fail, if that is known beforehand
}

// Convert fills the zeroed memory at p, which holds a t, from an old value.
func (c *Converter) Convert(old Old, t reflect.Type, p unsafe.Pointer) error {
	if old.Type == t {
		reflect.NewAt(t, p).Elem().Set(reflect.NewAt(t, old.At).Elem())
		return nil
	}
	return c.run(c.conversion(conversionKey{*old.Form, t, "", true}), old, p)
}

// ConvertFields is Convert without t's own Upgrade, for use inside that.
func (c *Converter) ConvertFields(old Old, t reflect.Type, p unsafe.Pointer) error {
	return c.run(c.conversion(conversionKey{from: *old.Form, to: t}), old, p)
}

// Risk says why values of a form do not, or may not, convert to a type. It is nil if all do, or
// if the type converts them itself.
func (c *Converter) Risk(from Form, to reflect.Type) error {
	return c.conversion(conversionKey{from, to, "", true}).risk
}

func (c *Converter) run(k *conversion, old Old, p unsafe.Pointer) error {
	if old.Type != nil {
		return k.inMemory(old.At, p)
	}
	return read(k, Reader{Buf: old.Bytes, Time: c.Time, Entity: c.Entity}, p)
}

func read(k *conversion, from Reader, p unsafe.Pointer) error {
	r := readers.Get().(*Reader)
	*r = from
	if r.Time == nil {
		r.Time, r.Entity = unchanged, unchanged
	}
	misfit := k.saved(r, p)
	err := cmp.Or(r.Err, misfit)
	*r = Reader{}
	readers.Put(r)
	return err
}

// readers spares each conversion an allocation.
var readers = sync.Pool{New: func() any { return new(Reader) }}

func unchanged[T any](value T) T { return value }

// Signature returns that of a form.
func (c *Converter) Signature(f Form) string {
	if f.Type != nil {
		return c.Set.For(f.Type).Signature
	}
	return f.Shape.text
}

func (c *Converter) conversion(key conversionKey) *conversion {
	// The field only names the place in errors. Without it, a type that contains itself is found again.
	known := conversionKey{key.from, key.to, "", key.upgrade}
	if key.field != "" {
		if k := c.open[known]; k != nil {
			return k
		}
	}
	if k := c.made[key]; k != nil {
		return k
	}
	if c.made == nil {
		c.made, c.open = map[conversionKey]*conversion{}, map[conversionKey]*conversion{}
	}
	k := new(conversion)
	c.made[key], c.open[known] = k, k
	defer delete(c.open, known)
	switch same := c.Signature(key.from) == c.Set.For(key.to).Signature; {
	case key.upgrade && !same && hasOwnMethod(key.to, c.Upgrader):
		*k = c.upgrading(key)
	case key.from.Type != nil:
		*k = c.fromMemory(key.from.Type, key.to, key.field)
	case same:
		codec := c.Set.For(key.to)
		k.saved = func(r *Reader, p unsafe.Pointer) error {
			codec.Read(r, p)
			return nil
		}
	default:
		*k = c.fromShape(key.from.Shape, key.to, key.field)
	}
	return k
}

// upgrading converts what it can, and leaves the rest to the type's own method.
func (c *Converter) upgrading(key conversionKey) conversion {
	fields, form := c.conversion(conversionKey{key.from, key.to, key.field, false}), &key.from
	upgrade := func(old Old, p unsafe.Pointer) (err error) {
		call(func(failure error) { err = failure }, key.field, "Upgrade", func() error {
			return c.Upgrade(reflect.NewAt(key.to, p).Interface(), old)
		})
		return err
	}
	return conversion{
		inMemory: func(from, to unsafe.Pointer) error {
			_ = fields.inMemory(from, to) // what does not fit is the method's to mend
			return upgrade(Old{Form: form, At: from}, to)
		},
		saved: func(r *Reader, to unsafe.Pointer) error {
			start := r.Buf
			if _ = fields.saved(r, to); r.Err != nil {
				return nil
			}
			return upgrade(Old{Form: form, Bytes: start[:len(start)-len(r.Buf)]}, to)
		},
	}
}

// fromMemory copies whatever has kept its type, even if that cannot be saved. The rest is saved
// and read back, so a value converts the same from memory as from a save.
func (c *Converter) fromMemory(from, to reflect.Type, field string) conversion {
	switch {
	case from == to:
		return conversion{inMemory: func(old, p unsafe.Pointer) error {
			reflect.NewAt(to, p).Elem().Set(reflect.NewAt(to, old).Elem())
			return nil
		}}
	case isPlainStruct(from) && isPlainStruct(to):
		return c.structFromMemory(from, to, field)
	}
	codec := c.Set.For(from)
	shape, err := ParseShape(codec.Signature)
	if codec.Err != nil || err != nil {
		err = fmt.Errorf("%s was a %v, and is a %v", subject(field), from, to)
		return conversion{inMemory: func(_, _ unsafe.Pointer) error { return err }, risk: err}
	}
	saved := c.conversion(conversionKey{Form{Shape: shape}, to, field, false})
	return conversion{risk: saved.risk, inMemory: func(old, p unsafe.Pointer) error {
		w := c.writer
		c.writer = nil // an Upgrade may come here again
		if w == nil {
			w = new(Writer)
		}
		defer func() { *w, c.writer = Writer{Buf: w.Buf[:0]}, w }()
		if codec.Write(w, old); w.Err != nil {
			return w.Err
		}
		return read(saved, Reader{Buf: w.Buf}, p)
	}}
}

func isPlainStruct(t reflect.Type) bool { return t.Kind() == reflect.Struct && !marshalsItself(t) }

// fieldNamed is FieldByName without the fields of embedded structs.
func fieldNamed(t reflect.Type, name string) (reflect.StructField, bool) {
	f, found := t.FieldByName(name)
	return f, found && len(f.Index) == 1 && name != "_"
}

func (c *Converter) structFromMemory(from, to reflect.Type, field string) (k conversion) {
	type part struct {
		*conversion
		from, to uintptr
	}
	var parts []part
	for i := range from.NumField() {
		was := from.Field(i)
		is, found := fieldNamed(to, was.Name)
		if found && (was.Type == is.Type || isSaved(was) && isSaved(is)) {
			part := part{c.conversion(conversionKey{Form{Type: was.Type}, is.Type, field + "." + is.Name, true}), was.Offset, is.Offset}
			parts, k.risk = append(parts, part), cmp.Or(k.risk, part.risk)
		}
	}
	k.inMemory = func(old, p unsafe.Pointer) (err error) {
		for _, part := range parts {
			err = cmp.Or(err, part.inMemory(unsafe.Add(old, part.from), unsafe.Add(p, part.to)))
		}
		return err
	}
	return k
}
