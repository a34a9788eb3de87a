package codec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Shape is a parsed Signature. It is all that is known of a type that the program no longer has.
type Shape struct {
	text string
	kind shapeKind

	key, element *Shape
	length       int // of an array
	fields       []shapeField
	empty        bool // whether its values take no bytes
}

type shapeKind uint8

const (
	wordShape shapeKind = iota // such as int8, time or "binary Name": the text says all
	structShape
	arrayShape
	sliceShape
	mapShape
)

type shapeField struct {
	name string
	*Shape
}

// String returns the signature.
func (s *Shape) String() string { return s.text }

// IsZero reports whether each part of a saved value is zero, or a slice or map without elements.
func (s *Shape) IsZero(value []byte) bool { return (&Reader{Buf: value}).takeZero(s) }

// zeroTime is a saved time.Time{}, which has bytes that are not zero.
const zeroTime = "\x0f\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff"

// takeZero reads on for as long as a value is zero, and reports whether all of it is.
func (r *Reader) takeZero(s *Shape) bool {
	switch {
	case s.empty:
		return true
	case s.kind == structShape:
		return !slices.ContainsFunc(s.fields, func(f shapeField) bool { return !r.takeZero(f.Shape) })
	case s.kind == arrayShape:
		for range s.length {
			if !r.takeZero(s.element) {
				return false
			}
		}
		return true
	}
	value := string(r.Take(s))
	return r.Err == nil && strings.Trim(value, "\x00") == "" || s.kind >= sliceShape && value == "\x01\x00" || s.text == "binary Time" && value == zeroTime
}

// maxShapeDepth is deeper than any type that a person writes.
const maxShapeDepth = 256

// ParseShape parses a signature, which it does not trust.
func ParseShape(signature string) (*Shape, error) {
	p := shapeParser{rest: signature}
	if s := p.shape(); !p.failed && p.rest == "" {
		return s, nil
	}
	return nil, fmt.Errorf("%w: the signature %.80q makes no sense", ErrDamaged, signature)
}

type shapeParser struct {
	rest   string
	outer  []*Shape // those being parsed, outermost first
	failed bool
}

func (p *shapeParser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *shapeParser) require(ok bool) bool {
	if !ok {
		p.failed, p.rest = true, ""
	}
	return !p.failed
}

// word takes text up to the end of the field, key or struct that it is in. The name of a generic
// type may have brackets and braces of its own.
func (p *shapeParser) word() (word string) {
	end, depth := 0, 0
	for ; end < len(p.rest); end++ {
		switch c := p.rest[end]; {
		case depth == 0 && (c == ';' || c == ']' || c == '}'):
			word, p.rest = p.rest[:end], p.rest[end:]
			return word
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	word, p.rest = p.rest, ""
	return word
}

func (p *shapeParser) number() int {
	n, err := strconv.Atoi(p.word())
	p.require(err == nil && n >= 0)
	return n
}

func (p *shapeParser) shape() *Shape {
	s, text := new(Shape), p.rest
	if !p.require(len(p.outer) < maxShapeDepth) {
		return s
	}
	if p.accept("^") {
		return p.reference()
	}
	p.outer = append(p.outer, s)
	switch {
	case p.accept("{"):
		p.structure(s)
	case p.accept("[]"):
		s.kind = sliceShape
		s.element = p.shape()
	case p.accept("map["):
		s.kind = mapShape
		s.key = p.shape()
		p.require(p.accept("]"))
		s.element = p.shape()
	case p.accept("["):
		s.kind, s.length = arrayShape, p.number()
		p.require(p.accept("]"))
		s.element = p.shape()
		s.empty = s.length == 0 || s.element.empty
	default:
		p.require(p.word() != "")
	}
	p.outer = p.outer[:len(p.outer)-1]
	s.text = text[:len(text)-len(p.rest)]
	return s
}

func (p *shapeParser) structure(s *Shape) {
	s.kind = structShape
	for !p.failed && !p.accept("}") {
		p.require(len(s.fields) == 0 || p.accept("; "))
		name, rest, _ := strings.Cut(p.rest, " ")
		p.rest = rest
		s.fields = append(s.fields, shapeField{name, p.shape()})
	}
	s.empty = !slices.ContainsFunc(s.fields, func(f shapeField) bool { return !f.empty })
}

// reference parses the rest of "^2". A type can contain itself only by way of a slice or map.
func (p *shapeParser) reference() *Shape {
	at := len(p.outer) - p.number()
	if !p.require(at >= 0 && slices.ContainsFunc(p.outer[at:], func(s *Shape) bool { return s.kind >= sliceShape })) {
		return new(Shape)
	}
	return p.outer[at]
}

// Take reads past a value of a shape, and returns its bytes.
func (r *Reader) Take(s *Shape) []byte {
	start := r.Buf
	if r.skip(s); r.Err != nil {
		return nil
	}
	return start[:len(start)-len(r.Buf)]
}

func (r *Reader) skip(s *Shape) {
	switch {
	case s.empty:
	case s.kind == wordShape:
		r.skipWord(s.text)
	case s.kind == structShape:
		for _, f := range s.fields {
			r.skip(f.Shape)
		}
	case s.kind == arrayShape:
		for i := 0; i < s.length && r.Err == nil; i++ {
			r.skip(s.element)
		}
	default:
		r.depth++
		if r.Bool() && r.Check(r.depth <= maxDepth, "a value nests too deeply") {
			for n := r.Count(); n > 0 && r.Err == nil; n-- {
				if s.kind == mapShape {
					r.skipElement(s.key)
				}
				r.skipElement(s.element)
			}
		}
		r.depth--
	}
}

func (r *Reader) skipElement(s *Shape) {
	if r.skip(s); s.empty {
		r.Below(1, "padding")
	}
}

func (r *Reader) skipWord(word string) {
	switch word {
	case "time", "entity", "int", "int8", "int16", "int32", "int64", "uint", "uint16", "uint32", "uint64", "uintptr":
		r.Uint()
	case "bool":
		r.Bool()
	case "uint8":
		r.take(1)
	case "float32":
		r.take(4)
	case "float64", "complex64":
		r.take(8)
	case "complex128":
		r.take(16)
	case "string":
		r.Bytes()
	default:
		name, isPointer := strings.CutPrefix(word, "*")
		if r.Check(strings.HasPrefix(name, "binary "), "it has a value of a type that cannot be saved") && (!isPointer || r.Bool()) {
			r.Bytes()
		}
	}
}
