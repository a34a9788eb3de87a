package btxml

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
	values "github.com/kaiware-bt/kaiware/tree/internal/value"
)

// An In is an input port: a literal, read once while loading, a {variable} or a {variable.field}.
// A [time.Duration] is written as milliseconds, or with a unit, as in "1.5s".
// To fill ports from Go, see [MustBuild].
type In[T any] struct {
	read    func(*tree.Context) T // nil if Get can return literal as it is
	literal T
	source  *inputSource // nil if it is not set. It is apart so that an In fits in registers.
}

// An inputSource is where the value of an input comes from.
type inputSource struct {
	isComputed bool             // whether it is no literal
	uses       tree.Declaration // the variable, if it reads one
}

var fromLiteral = new(inputSource)

// computedInput returns an input that calls read. uses may be nil.
func computedInput[T any](read func(*tree.Context) T, uses tree.Declaration) In[T] {
	return In[T]{read: read, source: &inputSource{true, uses}}
}

func (p In[T]) isComputed() bool { return p.source != nil && p.source.isComputed }

// literalInput returns an input that gives each caller its own copy of the slices and maps in literal.
func literalInput[T any](literal T) In[T] {
	p := In[T]{literal: literal, source: fromLiteral}
	if values.Unshare(reflect.ValueOf(&p.literal).Elem()) {
		own, clone := p.literal, values.Copier[T]()
		p.read = func(*tree.Context) T { return clone(own) }
	}
	return p
}

// Get returns the port's value, which is zero if it is not set. It copies the slices and maps
// in a literal, so the caller may change or keep them.
func (p In[T]) Get(c *tree.Context) T {
	if p.read == nil {
		return p.literal
	}
	return p.read(c)
}

// IsSet reports whether the file or a default gives the port a value.
func (p In[T]) IsSet() bool { return p.source != nil }

// Literal returns the port's value, and true, unless that comes from a variable. It serves what must be
// known while the node is built. It makes no copy, so a leaf can use it for a list that it only reads.
func (p In[T]) Literal() (T, bool) { return p.literal, !p.isComputed() }

// function returns Get for a built-in node, as a tree.VariableTest if it is one.
func (p In[T]) function() func(*tree.Context) T {
	switch {
	case !p.isComputed():
		return tree.VariableTest(p.Get)
	case p.source.uses != nil:
		return tree.VariableTest(p.read)
	}
	return p.read
}

// peek is Get without the copy, for built-in nodes that only read a value, or copy it themselves.
func (p In[T]) peek(c *tree.Context) T {
	if p.isComputed() {
		return p.read(c)
	}
	return p.literal
}

// An Out is an output port, which a file connects to a {variable}.
type Out[T any] struct {
	write func(*tree.Context, T)
	uses  tree.Declaration
}

// Set writes the port's variable. It does nothing if there is none.
func (p Out[T]) Set(c *tree.Context, value T) {
	if p.write != nil {
		p.write(c, value)
	}
}

// IsSet reports whether the file or a default gives the port a variable.
func (p Out[T]) IsSet() bool { return p.write != nil }

// An InOut is a port whose {variable} is both read and written.
type InOut[T any] struct {
	in     In[T]
	out    Out[T]
	update func(*tree.Context, func(T) T)
}

// Get is like [In.Get].
func (p InOut[T]) Get(c *tree.Context) T { return p.in.Get(c) }

// Set is like [Out.Set].
func (p InOut[T]) Set(c *tree.Context, value T) { p.out.Set(c, value) }

// Update is [tree.Var.Update] for the port's variable, and does nothing if there is none. Use it to
// count or add up: a file may give the port a variable that many agents share.
func (p InOut[T]) Update(c *tree.Context, change func(old T) T) {
	if p.update != nil {
		p.update(c, change)
	}
}

// IsSet is like [Out.IsSet].
func (p InOut[T]) IsSet() bool { return p.out.IsSet() }

// A field is a pointer to an In, an Out or an InOut.
type field interface {
	describe() (document.Direction, *valueType)
	connect(value)
	IsSet() bool
	// declaration is nil unless the port has a variable.
	declaration() tree.Declaration
}

func (p *In[T]) declaration() tree.Declaration    { return cmp.Or(p.source, fromLiteral).uses }
func (p *Out[T]) declaration() tree.Declaration   { return p.uses }
func (p *InOut[T]) declaration() tree.Declaration { return p.out.uses }

func (*In[T]) describe() (document.Direction, *valueType)    { return document.Input, typeOf[T]() }
func (*Out[T]) describe() (document.Direction, *valueType)   { return document.Output, typeOf[T]() }
func (*InOut[T]) describe() (document.Direction, *valueType) { return document.InOut, typeOf[T]() }

func (p *In[T]) connect(v value) {
	switch from := v.variable.(type) {
	case nil:
		literal, _ := v.literal.(T)
		*p = literalInput(literal)
	case fieldVariable:
		*p = computedInput(reader[T](from), from.root.declaration())
	default:
		*p = computedInput(reader[T](from), from.declaration())
	}
	if !v.isSet {
		p.source = nil
	}
}

func (p *Out[T]) connect(v value) {
	if to, ok := undescribed(v.variable).(typed[T]); ok {
		p.write, p.uses = to.set, to.declaration()
	}
}

func (p *InOut[T]) connect(v value) {
	p.in.connect(v)
	p.out.connect(v)
	if to, ok := undescribed(v.variable).(typed[T]); ok && to.set != nil {
		p.update = to.v.Update
	}
}

// fill returns the ports struct of the node at s.
func fill[P any](s *site) (ports P) {
	fields := reflect.ValueOf(&ports).Elem()
	for i, p := range s.kind.ports {
		fields.Field(i).Addr().Interface().(field).connect(s.values[p.name])
	}
	return ports
}

// portsOf returns one port for each field of a struct.
func portsOf(t reflect.Type) (ports []port, err error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("its ports are a %v; use a struct of In, Out and InOut fields", t)
	}
	for i := range t.NumField() {
		p, err := portOf(t.Field(i))
		if err == nil && slices.ContainsFunc(ports, func(other port) bool { return other.name == p.name }) {
			err = fmt.Errorf("is a second port named %q", p.name)
		}
		if err != nil {
			return nil, fmt.Errorf("field %s %w", t.Field(i).Name, err)
		}
		ports = append(ports, p)
	}
	return ports, nil
}

func portOf(f reflect.StructField) (port, error) {
	name, option, _ := strings.Cut(f.Tag.Get("port"), ",")
	p := port{name: cmp.Or(name, script.SnakeCase(f.Name)), required: option != "", fallback: f.Tag.Get("default"), doc: f.Tag.Get("doc"), hasLiteralDefault: true, isCustom: true}
	zero, isPort := reflect.New(f.Type).Interface().(field)
	switch {
	case !isPort:
		return p, fmt.Errorf("is a %v; make it an In, an Out or an InOut", f.Type)
	case !f.IsExported():
		return p, fmt.Errorf("is not exported; begin %s with a capital", f.Name)
	case option != "" && option != "required":
		return p, fmt.Errorf("has the option %q; the only one is \"required\"", option)
	case !portName.MatchString(p.name) || p.name == "name" || p.name == "ID":
		return p, fmt.Errorf("cannot be the port %q; give it a port tag that begins with a letter, and is not name or ID", p.name)
	case p.required && p.fallback != "":
		return p, fmt.Errorf("is required and has the default %q; drop one", p.fallback)
	}
	p.direction, p.typ = zero.describe()
	return p, nil
}
