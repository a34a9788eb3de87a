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

// A Form is the type that a value had before a patch: a Type if the value is in memory, or else a saved Shape.
// It must be used with only one Converter.
type Form struct {
	Type  reflect.Type
	Shape *Shape

	// to and conversion cache the latest conversion, which is nearly always the next too.
	to         reflect.Type
	conversion *conversion
}

// An Old is a value from before a patch. The zero Old is none.
type Old struct {
	*Form
	At    unsafe.Pointer // if it is in memory
	Bytes []byte         // if it is saved, as Reader.Take gave them
}

// Clone returns a copy of o that stays valid after the memory at o.At is freed.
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

	// Upgrader is an interface type with one method, Upgrade, by which a type converts its own older form. The
	// field Upgrade calls that method on a target.
	Upgrader reflect.Type
	Upgrade  func(target any, old Old) error

	cache      map[conversionKey]*conversion
	inProgress map[conversionKey]*conversion // the conversions that are being built, for types that contain themselves

	dropped []string // the dropped fields that were not zero, in the present conversion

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

// A conversion converts the values of one Form to one type, into zeroed memory. It leaves a part that does not
// fit zero, goes on, and returns the first such error.
type conversion struct {
	saved    func(r *Reader, to unsafe.Pointer) error // reads the whole value, whatever happens
	inMemory func(from, to unsafe.Pointer) error

	risks
}

// risks are what a conversion may lose, as far as the types alone tell.
type risks struct {
	risk  error    // why it may fail
	drops []string // the fields that it leaves out
}

func (r *risks) add(part risks) {
	r.risk, r.drops = cmp.Or(r.risk, part.risk), slices.Concat(r.drops, part.drops)
}

// ConvertListingDrops is Convert, but also names the dropped fields that were not zero.
func (c *Converter) ConvertListingDrops(old Old, t reflect.Type, p unsafe.Pointer) (dropped []string, err error) {
	c.dropped = nil
	err = c.Convert(old, t, p)
	return c.dropped, err
}

// noteDropped adds a dropped field to c.dropped, unless its saved value is zero.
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

// key returns the form without its cached conversion, for use in a map key.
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

// Signature returns the signature of a form's type or shape.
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
		if k := c.inProgress[known]; k != nil {
			return k
		}
	}
	if k := c.cache[key]; k != nil {
		return k
	}
	if c.cache == nil {
		c.cache, c.inProgress = map[conversionKey]*conversion{}, map[conversionKey]*conversion{}
	}
	k := new(conversion)
	c.cache[key], c.inProgress[known] = k, k
	defer delete(c.inProgress, known)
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

// upgrading returns a conversion that fills in the fields that convert by name, and then calls the type's
// Upgrade.
func (c *Converter) upgrading(key conversionKey) conversion {
	fields, form := c.conversion(conversionKey{key.from, key.to, key.field, false}), &Form{Type: key.from.Type, Shape: key.from.Shape}
	upgrade := func(old Old, p unsafe.Pointer) (err error) {
		callUserMethod(func(failure error) { err = failure }, key.field, "Upgrade", func() error {
			return c.Upgrade(reflect.NewAt(key.to, p).Interface(), old)
		})
		return err
	}
	return conversion{
		inMemory: func(from, to unsafe.Pointer) error {
			defer c.resetDropped(c.dropped)
			_ = fields.inMemory(from, to) // what does not fit is the method's to mend
			return upgrade(Old{Form: form, At: from}, to)
		},
		saved: func(r *Reader, to unsafe.Pointer) error {
			defer c.resetDropped(c.dropped)
			start := r.Buf
			if _ = fields.saved(r, to); r.Err != nil {
				return r.Err
			}
			return upgrade(Old{Form: form, Bytes: start[:len(start)-len(r.Buf)]}, to)
		},
	}
}

// resetDropped restores c.dropped after an Upgrade. The method could read the dropped fields, so they are no
// loss.
func (c *Converter) resetDropped(before []string) { c.dropped = before }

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
		err = fmt.Errorf("%s was a %v, and is a %v", fieldPhrase(field), from, to)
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

// dropping returns the conversion for an in-memory field that the new type lacks. It only notes whether the
// field was empty.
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
