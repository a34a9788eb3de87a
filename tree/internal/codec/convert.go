package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A Form is what a value was before a patch: a Type if it is in memory, or else a saved Shape.
// It is for one Converter.
type Form struct {
	Type  reflect.Type
	Shape *Shape

	// Its latest conversion, which is nearly always the next too.
	to         reflect.Type
	conversion *conversion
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
		o.At = value.Clone(value.At(o.Type, o.At)).Addr().UnsafePointer()
	}
	return o
}

// A Converter turns old values into values of today's types. Fields go by name: a new one is
// zero, and a dropped one is left out. A number converts if it fits.
type Converter struct {
	Set *Set

	// Time and Entity translate the values of a save, as in a Reader.
	Time   func(int64) int64
	Entity func(donburi.Entity) donburi.Entity

	// Upgrader is an interface with one method, Upgrade, by which a type converts its own older
	// form. The function Upgrade calls that.
	Upgrader reflect.Type
	Upgrade  func(target any, old Old) error

	made map[conversionKey]*conversion
	open map[conversionKey]*conversion // those being made

	dropped []string // the fields that were not zero, in the present conversion

	// These are kept, so that a conversion allocates nothing.
	reader *Reader
	writer *Writer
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

	risks
}

// risks are what is known beforehand of a conversion.
type risks struct {
	risk  error    // why it may fail
	drops []string // the fields that it leaves out
}

func (r *risks) add(part risks) {
	r.risk, r.drops = cmp.Or(r.risk, part.risk), slices.Concat(r.drops, part.drops)
}

// ConvertAll is Convert, but also names the dropped fields that were not zero.
func (c *Converter) ConvertAll(old Old, t reflect.Type, p unsafe.Pointer) (dropped []string, err error) {
	c.dropped = nil
	err = c.Convert(old, t, p)
	return c.dropped, err
}

// noteDropped takes the bytes of a dropped field.
func (c *Converter) noteDropped(field string, shape *Shape, value []byte) {
	if !shape.IsZero(value) && !slices.Contains(c.dropped, field) {
		c.dropped = append(c.dropped, field)
	}
}

// Convert fills the zeroed memory at p, which holds a t, from an old value.
func (c *Converter) Convert(old Old, t reflect.Type, p unsafe.Pointer) error {
	if old.to != t {
		old.conversion, old.to = c.conversion(conversionKey{from: old.key(), to: t, upgrade: true}), t
	}
	return c.run(old.conversion, old, p)
}

// key returns the form without what it remembers.
func (f *Form) key() Form { return Form{Type: f.Type, Shape: f.Shape} }

// ConvertFields is Convert without t's own Upgrade, for use inside that.
func (c *Converter) ConvertFields(old Old, t reflect.Type, p unsafe.Pointer) error {
	return c.run(c.conversion(conversionKey{from: old.key(), to: t}), old, p)
}

// Risk names the fields that a conversion drops, and says why values may not convert. Both are nil if the
// type converts them itself.
func (c *Converter) Risk(from Form, to reflect.Type) (drops []string, err error) {
	k := c.conversion(conversionKey{from.key(), to, "", true})
	return k.drops, k.risk
}

func (c *Converter) run(k *conversion, old Old, p unsafe.Pointer) error {
	if old.Type != nil {
		return k.inMemory(old.At, p)
	}
	return c.read(k, old.Bytes, c.Time, c.Entity, p)
}

func (c *Converter) read(k *conversion, data []byte, time func(int64) int64, entity func(donburi.Entity) donburi.Entity, p unsafe.Pointer) error {
	r := c.reader
	c.reader = nil // an Upgrade may come here again
	if r == nil {
		r = new(Reader)
	}
	r.Buf, r.Err, r.Time, r.Entity = data, nil, time, entity
	misfit := k.saved(r, p)
	if c.reader = r; r.Err != nil {
		return r.Err
	}
	return misfit
}

func unchanged[T any](x T) T { return x }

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
	fields, form := c.conversion(conversionKey{key.from, key.to, key.field, false}), &Form{Type: key.from.Type, Shape: key.from.Shape}
	upgrade := func(old Old, p unsafe.Pointer) (err error) {
		call(func(failure error) { err = failure }, key.field, "Upgrade", func() error {
			return c.Upgrade(reflect.NewAt(key.to, p).Interface(), old)
		})
		return err
	}
	return conversion{
		inMemory: func(from, to unsafe.Pointer) error {
			defer c.keepDropped(c.dropped)
			_ = fields.inMemory(from, to) // what does not fit is the method's to mend
			return upgrade(Old{Form: form, At: from}, to)
		},
		saved: func(r *Reader, to unsafe.Pointer) error {
			defer c.keepDropped(c.dropped)
			start := r.Buf
			if _ = fields.saved(r, to); r.Err != nil {
				return r.Err
			}
			return upgrade(Old{Form: form, Bytes: start[:len(start)-len(r.Buf)]}, to)
		},
	}
}

// keepDropped forgets the fields that an Upgrade has had the chance to read.
func (c *Converter) keepDropped(before []string) { c.dropped = before }

// fromMemory copies whatever has kept its type, even if that cannot be saved. The rest is saved
// and read back, so a value converts the same from memory as from a save.
func (c *Converter) fromMemory(from, to reflect.Type, field string) conversion {
	switch {
	case from == to:
		assign := value.Assigner(to)
		return conversion{inMemory: func(old, p unsafe.Pointer) error {
			assign(p, old)
			return nil
		}}
	case isPlainStruct(from) && isPlainStruct(to):
		return c.structFromMemory(from, to, field)
	}
	codec := c.Set.For(from)
	shape, err := ParseShape(codec.Signature)
	if codec.Err != nil || err != nil {
		err = fmt.Errorf("%s was a %v, and is a %v", subject(field), from, to)
		return conversion{inMemory: func(_, _ unsafe.Pointer) error { return err }, risks: risks{risk: err}}
	}
	saved := c.conversion(conversionKey{Form{Shape: shape}, to, field, false})
	return conversion{risks: saved.risks, inMemory: func(old, p unsafe.Pointer) error {
		w := c.writer
		c.writer = nil // an Upgrade may come here again
		if w == nil {
			w = new(Writer)
		}
		defer func() { *w, c.writer = Writer{Buf: w.Buf[:0]}, w }()
		if codec.Write(w, old); w.Err != nil {
			return w.Err
		}
		return c.read(saved, w.Buf, unchanged, unchanged, p)
	}}
}

func isPlainStruct(t reflect.Type) bool { return t.Kind() == reflect.Struct && !marshalsItself(t) }

// fieldNamed is FieldByName without the fields of embedded structs.
func fieldNamed(t reflect.Type, name string) (reflect.StructField, bool) {
	f, found := t.FieldByName(name)
	return f, found && len(f.Index) == 1 && name != "_"
}

// dropping is the conversion of a field in memory that is gone.
func (c *Converter) dropping(t reflect.Type, field string) *conversion {
	return &conversion{risks: risks{drops: []string{field}}, inMemory: func(old, _ unsafe.Pointer) error {
		if v := value.At(t, old); !isEmpty(v) && !slices.Contains(c.dropped, field) {
			c.dropped = append(c.dropped, field)
		}
		return nil
	}}
}

// isEmpty is Shape.IsZero for a value in memory.
func isEmpty(v reflect.Value) bool {
	switch t := v.Type(); {
	case v.IsZero():
	case marshalsItself(t):
		return false
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			if isSaved(t.Field(i)) && !isEmpty(v.Field(i)) {
				return false
			}
		}
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			if !isEmpty(v.Index(i)) {
				return false
			}
		}
	default:
		return (t.Kind() == reflect.Slice || t.Kind() == reflect.Map) && v.Len() == 0
	}
	return true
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
			parts = append(parts, part)
			k.add(part.risks)
		} else if isSaved(was) && was.Type.Size() > 0 {
			part := part{c.dropping(was.Type, strings.TrimPrefix(field+"."+was.Name, ".")), was.Offset, 0}
			parts = append(parts, part)
			k.add(part.risks)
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
