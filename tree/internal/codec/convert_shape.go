package codec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// The conversions from a saved shape to a type whose signature is another.

func (c *Converter) fromShape(from *Shape, to reflect.Type, field string) conversion {
	signature, kind := c.Set.For(to).Signature, to.Kind()
	switch isList := from.kind == arrayShape || from.kind == sliceShape; {
	case from.kind == wordShape && numberKinds[from.text] != 0 && numberKinds[signature] != 0:
		return numberFrom(numberKinds[from.text], to, field)
	case strings.HasPrefix(from.text, "binary ") && to == reflect.TypeFor[[]byte]():
		return conversion{saved: func(r *Reader, p unsafe.Pointer) error {
			*(*[]byte)(p) = append([]byte{}, r.Bytes()...)
			return nil
		}}
	case marshalsItself(to):
	case from.kind == structShape && kind == reflect.Struct:
		return c.structFrom(from, to, field)
	case isList && (kind == reflect.Array || kind == reflect.Slice):
		return c.listFrom(from, to, field)
	case from.kind == mapShape && kind == reflect.Map:
		return c.mapFrom(from, to, field)
	}
	err := fmt.Errorf("%s had the type %s, and has %s", fieldPhrase(field), from, signature)
	return conversion{risks: risks{risk: err}, saved: func(r *Reader, _ unsafe.Pointer) error {
		r.skip(from)
		return err
	}}
}

func (c *Converter) part(from *Shape, to reflect.Type, field string) *conversion {
	return c.conversion(conversionKey{Form{Shape: from}, to, field, true})
}

func (c *Converter) structFrom(from *Shape, to reflect.Type, field string) (k conversion) {
	type part struct {
		shape  *Shape
		kept   *conversion // nil if it is dropped
		field  string      // if it is dropped
		offset uintptr
	}
	var parts []part
	for _, was := range from.fields {
		if is, found := fieldNamed(to, was.name); found && isSaved(is) {
			kept := c.part(was.Shape, is.Type, field+"."+is.Name)
			parts = append(parts, part{shape: was.Shape, kept: kept, offset: is.Offset})
			k.add(kept.risks)
		} else if !was.empty {
			name := strings.TrimPrefix(field+"."+was.name, ".")
			parts, k.drops = append(parts, part{shape: was.Shape, field: name}), append(k.drops, name)
		}
	}
	k.saved = func(r *Reader, p unsafe.Pointer) (err error) {
		for _, part := range parts {
			if part.kept == nil {
				c.noteDropped(part.field, part.shape, r.Take(part.shape))
			} else {
				err = cmp.Or(err, part.kept.saved(r, unsafe.Add(p, part.offset)))
			}
		}
		return err
	}
	return k
}

// maxEmptyElements bounds a slice that is made from an array which takes no bytes of a save.
const maxEmptyElements = 256

// listFrom converts between arrays and slices. An array must have room for every element.
func (c *Converter) listFrom(from *Shape, to reflect.Type, field string) conversion {
	element, room := c.part(from.element, to.Elem(), field+"[]"), math.MaxInt
	if to.Kind() == reflect.Array {
		room = to.Len()
	} else if from.empty {
		room = maxEmptyElements
	}
	var tooLong error
	if from.length > room || from.kind == sliceShape && to.Kind() == reflect.Array {
		tooLong = fmt.Errorf("%s had the type %s, and has room for only %d elements", fieldPhrase(field), from, room)
	}
	return conversion{risks: risks{cmp.Or(tooLong, element.risk), element.drops}, saved: func(r *Reader, p unsafe.Pointer) (err error) {
		start, list, n := r.Buf, reflect.NewAt(to, p).Elem(), from.length
		if from.kind == sliceShape {
			if !r.Bool() {
				return nil
			}
			n = r.Count()
		}
		if n > room {
			r.Buf = start
			r.skip(from)
			return tooLong
		}
		if to.Kind() == reflect.Slice {
			list.Set(reflect.MakeSlice(to, 0, 0))
		}
		for i := 0; i < n && r.Err == nil; i++ {
			if to.Kind() == reflect.Slice {
				list.Grow(1)
				list.SetLen(i + 1)
			}
			err = cmp.Or(err, element.saved(r, list.Index(i).Addr().UnsafePointer()))
			if from.kind == sliceShape && from.element.empty {
				r.Uint()
			}
		}
		return err
	}}
}

func (c *Converter) mapFrom(from *Shape, to reflect.Type, field string) conversion {
	key, element := c.part(from.key, to.Key(), field+"[key]"), c.part(from.element, to.Elem(), field+"[]")
	return conversion{risks: risks{cmp.Or(key.risk, element.risk), slices.Concat(key.drops, element.drops)}, saved: func(r *Reader, p unsafe.Pointer) (err error) {
		if !r.Bool() {
			return nil
		}
		readPart := func(k *conversion, shape *Shape, t reflect.Type) reflect.Value {
			v := reflect.New(t)
			if err = cmp.Or(err, k.saved(r, v.UnsafePointer())); shape.empty {
				r.Uint()
			}
			return v.Elem()
		}
		m := reflect.MakeMap(to)
		for n := r.Count(); n > 0 && r.Err == nil; n-- {
			m.SetMapIndex(readPart(key, from.key, to.Key()), readPart(element, from.element, to.Elem()))
		}
		if err == nil {
			reflect.NewAt(to, p).Elem().Set(m)
		}
		return err
	}}
}

// numberKinds maps the signature of each integer and float type to its kind.
var numberKinds = func() map[string]reflect.Kind {
	kinds := map[string]reflect.Kind{}
	for kind := reflect.Int; kind <= reflect.Float64; kind++ {
		kinds[kind.String()] = kind
	}
	return kinds
}()

// A number holds any integer or float exactly.
type number struct {
	isWhole, negative bool
	magnitude         uint64  // if it is whole
	float             float64 // the nearest float64
}

func signedNumber(x int64) number {
	if x < 0 {
		return number{true, true, -uint64(x), float64(x)}
	}
	return unsignedNumber(uint64(x))
}

func unsignedNumber(x uint64) number { return number{true, false, x, float64(x)} }

func floatNumber(x float64) number {
	if size := math.Abs(x); size < 0x1p64 && x == math.Trunc(x) {
		return number{true, x < 0, uint64(size), x}
	}
	return number{float: x}
}

func readNumber(r *Reader, kind reflect.Kind) number {
	switch {
	case kind <= reflect.Int64:
		return signedNumber(r.Int())
	case kind == reflect.Uint8:
		return unsignedNumber(uint64(r.take(1)[0]))
	case kind <= reflect.Uintptr:
		return unsignedNumber(r.Uint())
	case kind == reflect.Float32:
		return floatNumber(float64(math.Float32frombits(binary.LittleEndian.Uint32(r.take(4)))))
	}
	return floatNumber(math.Float64frombits(r.Word()))
}

// store sets v to n if that fits. An integer must stay exact; a float may be rounded to a smaller float.
func (n number) store(v reflect.Value, wasFloat bool) bool {
	signed := int64(n.magnitude)
	if n.negative {
		signed = -signed
	}
	switch {
	case v.CanInt() && n.isWhole && (signed < 0) == n.negative && !v.OverflowInt(signed):
		v.SetInt(signed)
	case v.CanUint() && n.isWhole && !n.negative && !v.OverflowUint(n.magnitude):
		v.SetUint(n.magnitude)
	case v.CanFloat() && !v.OverflowFloat(n.float):
		if v.SetFloat(n.float); !wasFloat && floatNumber(v.Float()) != n {
			v.SetZero()
			return false
		}
	default:
		return false
	}
	return true
}

func numberFrom(from reflect.Kind, to reflect.Type, field string) (k conversion) {
	wasFloat := from >= reflect.Float32
	if !alwaysFits(from, to.Kind()) {
		k.risk = fmt.Errorf("%s had the type %v, and may not fit in %v", fieldPhrase(field), from, to.Kind())
	}
	k.saved = func(r *Reader, p unsafe.Pointer) error {
		if n := readNumber(r, from); !n.store(reflect.NewAt(to, p).Elem(), wasFloat) {
			return fmt.Errorf("%s is %v, which does not fit in %v", fieldPhrase(field), n.float, to.Kind())
		}
		return nil
	}
	return k
}

// alwaysFits reports whether every number of one kind fits in another, on a 64-bit machine.
func alwaysFits(from, to reflect.Kind) bool {
	exactBits := [...]int{
		reflect.Int: 63, reflect.Int8: 7, reflect.Int16: 15, reflect.Int32: 31, reflect.Int64: 63,
		reflect.Uint: 64, reflect.Uint8: 8, reflect.Uint16: 16, reflect.Uint32: 32, reflect.Uint64: 64, reflect.Uintptr: 64,
		reflect.Float32: 24, reflect.Float64: 53,
	}
	losesSign := from <= reflect.Int64 && to >= reflect.Uint && to <= reflect.Uintptr
	losesFraction := from >= reflect.Float32 && to < reflect.Float32
	return exactBits[from] <= exactBits[to] && !losesSign && !losesFraction
}
