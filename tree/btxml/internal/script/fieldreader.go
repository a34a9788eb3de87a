package script

import (
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// Reading a field takes two types: the struct's, which only its symbol knows, and
// the field's. A pointer to the struct that passed from the one's code to the
// other's would move the struct to the heap. So the struct's code copies a bool,
// a number or a string out as a rawValue, and lends any other field from a pooled copy.

// A container reads the fields of a symbol's value.
type container interface {
	scalar(*tree.Context, *fieldReader) rawValue
	// borrow returns a pointer to a copy of the value, to be given to release.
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
	path
	from     container
	size     uintptr
	isString bool

	site *site
	name string
}

// locate returns the address of the field. Invariant: p points to the type that
// the path was found in.
func (r *fieldReader) locate(c *tree.Context, p unsafe.Pointer) unsafe.Pointer {
	for _, next := range r.pointers {
		if p = *(*unsafe.Pointer)(unsafe.Add(p, next.offset)); p == nil {
			r.site.fail(c, fmt.Errorf("cannot read %s, because %s is nil", r.name, next.name))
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

// Field returns the symbol of a name such as target.hp, given that of target, for the port at a place.
// [FieldType] must have found the field.
func (s Symbol) Field(name, place string) Symbol {
	field, _ := fieldOf(s, token{text: name}, &site{place: place})
	return field
}

// fieldOf returns the symbol of a name such as target.hp, given that of target, which may itself be a field.
func fieldOf(owner Symbol, name token, at *site) (Symbol, error) {
	start, from := path{goType: owner.goType}, owner.fields
	if owner.field != nil {
		start, from = owner.field.path, owner.field.from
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
	r := &fieldReader{path: p, from: from, size: p.goType.Size(), isString: KindOf(p.goType) == String, site: at, name: name.text}
	s := Symbol{value: expr{kind: Other}, copyTo: r.copyTo}
	if basic := basicTypeOf(p.goType); basic != nil {
		s = basic.field(r)
	}
	s.goType, s.isField, s.field, s.shared = p.goType, true, r, owner.shared
	// What a pointer leads to can change with no write to the variable.
	s.isVariable = owner.isVariable && len(p.pointers) == 0
	return s, nil
}
