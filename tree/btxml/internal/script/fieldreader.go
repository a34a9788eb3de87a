package script

import (
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// Reading a field takes code for two types: a container is generic in the struct's type, and a
// getter in the field's. Passing a pointer to the struct between them would move the struct to the
// heap. So the container copies a bool, a number or a string out as a rawValue. For any other field
// it lends the getter a pooled copy of the struct.

// A container reads the fields of a symbol's value.
type container interface {
	// scalar copies out a field that is a bool, a number or a string.
	scalar(*tree.Context, *fieldReader) rawValue
	// borrow returns a pointer to a copy of the whole value. The caller must pass it to release.
	borrow(*tree.Context) unsafe.Pointer
	release(unsafe.Pointer)
}

// A rawValue holds a string, or else the bytes of a bool or a number at the start of bits.
type rawValue struct {
	bits uint64
	text string
}

type containerOf[T any] struct {
	get    func(*tree.Context) T
	copies sync.Pool
}

func (s *containerOf[T]) scalar(c *tree.Context, r *fieldReader) (raw rawValue) {
	value := s.get(c)
	field := r.locate(c, unsafe.Pointer(&value))
	switch {
	case r.isString:
		raw.text = *(*string)(field)
	case r.size == 8:
		raw.bits = *(*uint64)(field)
	default:
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&raw.bits)), r.size), unsafe.Slice((*byte)(field), r.size))
	}
	return raw
}

func (s *containerOf[T]) borrow(c *tree.Context) unsafe.Pointer {
	value, ok := s.copies.Get().(*T)
	if !ok {
		value = new(T)
	}
	*value = s.get(c)
	return unsafe.Pointer(value)
}

func (s *containerOf[T]) release(p unsafe.Pointer) {
	var zero T
	*(*T)(p) = zero
	s.copies.Put((*T)(p))
}

// A fieldReader reads one field for one script or port.
type fieldReader struct {
	fieldPath
	from     container
	size     uintptr
	isString bool

	location *location
	name     string
}

// locate returns the address of the field. Invariant: p points to the type that
// the path was found in.
func (r *fieldReader) locate(c *tree.Context, p unsafe.Pointer) unsafe.Pointer {
	for _, next := range r.pointers {
		if p = *(*unsafe.Pointer)(unsafe.Add(p, next.offset)); p == nil {
			r.location.fail(c, fmt.Errorf("cannot read %s, because %s is nil", r.name, next.name))
		}
	}
	return unsafe.Add(p, r.offset)
}

// fieldGetter returns a getter of r's field, whose type or underlying type is V.
func fieldGetter[V any](r *fieldReader) func(*tree.Context) V {
	switch KindOf(r.goType) {
	case String:
		return func(c *tree.Context) V { return recast[V](r.from.scalar(c, r).text) }
	case Other:
		return func(c *tree.Context) V {
			whole := r.from.borrow(c)
			value := *(*V)(r.locate(c, whole))
			r.from.release(whole)
			return value
		}
	}
	return func(c *tree.Context) V { return recast[V](r.from.scalar(c, r).bits) }
}

// copyTo stores r's field at an address. Invariant: the address has the field's type.
func (r *fieldReader) copyTo(c *tree.Context, to unsafe.Pointer) {
	whole := r.from.borrow(c)
	value.At(r.goType, to).Set(value.At(r.goType, r.locate(c, whole)))
	r.from.release(whole)
}

// Field returns the symbol of a name such as target.hp, where s is the symbol of target. place is the
// position of the port that reads the field. [FieldType] must have found the field.
func (s Symbol) Field(name, place string) Symbol {
	field, _ := fieldOf(s, token{text: name}, &location{place: place})
	return field
}

// fieldOf returns the symbol of a name such as target.hp. owner is the symbol of target, and may itself
// be a field.
func fieldOf(owner Symbol, name token, at *location) (Symbol, error) {
	start, from := fieldPath{goType: owner.goType}, owner.container
	if owner.field != nil {
		start, from = owner.field.fieldPath, owner.field.from
	}
	p, err := findPath(start, name)
	if err != nil {
		return Symbol{}, err
	}
	if _, rest, _ := strings.Cut(name.text, "."); owner.describedField != nil {
		s := owner.describedField(rest)
		s.isField = true
		return s, nil
	}
	r := &fieldReader{fieldPath: p, from: from, size: p.goType.Size(), isString: KindOf(p.goType) == String, location: at, name: name.text}
	s := Symbol{value: expr{kind: Other}, copyTo: r.copyTo}
	if basic := basicTypeOf(p.goType); basic != nil {
		s = basic.field(r)
	}
	s.goType, s.isField, s.field, s.shared = p.goType, true, r, owner.shared
	// What a pointer leads to can change with no write to the variable.
	s.isVariable = owner.isVariable && len(p.pointers) == 0
	return s, nil
}
