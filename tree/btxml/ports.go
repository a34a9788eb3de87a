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

// An In is an input port. A file gives it a literal, which is parsed once while loading, a {variable}, a
// {sensor} or a {variable.field}. {=} is the variable that is named like the port.
//
// Bools, numbers, strings and types with an UnmarshalText method have literals. A [time.Duration] is
// written as milliseconds, or with a unit, as in "1.5s". A slice of any of these is a list, as in
// "1;2;3". For other types, see [Type] and [Enum].
//
// A variable must have the type T, with two exceptions: a float or duration input takes other numbers
// too, and a string input takes numbers and bools.
//
// The zero In is not set. To fill ports from Go, see [MustBuild].
type In[T any] struct {
	read    func(*tree.Context) T // nil if Get can return literal as it is
	literal T
	source  *inputSource // nil if the port is not set; a pointer, so that an In fits in registers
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

// Get returns the port's value, or zero if the port is not set. It copies the slices and maps in a
// literal, so the caller may change or keep them. That allocates; to avoid it, see [In.Literal].
func (p In[T]) Get(c *tree.Context) T {
	if p.read == nil {
		return p.literal
	}
	return p.read(c)
}

// IsSet reports whether the file or a default gives the port a value.
func (p In[T]) IsSet() bool { return p.source != nil }

// Literal returns the port's value and true if the value is fixed: a literal, or zero for a port that is
// not set. It returns false for a variable, a sensor or an [InFunc]. Use it for what must be known while
// the node is built. It makes no copy, so the caller must not change the value's slices or maps.
func (p In[T]) Literal() (T, bool) { return p.literal, !p.isComputed() }

// function returns a reader of the port for a built-in node. For a literal or a variable it is a
// tree.VariableTest, which lets an agent sleep.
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

// An Out is an output port, which a file connects to a {variable} of type T. It cannot write a sensor or
// a field. The zero Out is not set.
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

// An InOut is a port whose {variable} is both read and written. If a file gives it a literal, it reads
// that and ignores writes, and the file gets a warning.
type InOut[T any] struct {
	in     In[T]
	out    Out[T]
	update func(*tree.Context, func(T) T)
}

// Get returns the port's value, as [In.Get] does.
func (p InOut[T]) Get(c *tree.Context) T { return p.in.Get(c) }

// Set writes the port's variable. It does nothing if there is none.
func (p InOut[T]) Set(c *tree.Context, value T) { p.out.Set(c, value) }

// Update calls [tree.Var.Update] on the port's variable, and does nothing if there is none. Use it
// rather than Get and Set to count or add up: a file may give the port a variable that many agents
// share.
func (p InOut[T]) Update(c *tree.Context, change func(old T) T) {
	if p.update != nil {
		p.update(c, change)
	}
}

// IsSet reports whether the file or a default gives the port a variable.
func (p InOut[T]) IsSet() bool { return p.out.IsSet() }

// A portField is a pointer to an In, an Out or an InOut.
type portField interface {
	describe() (document.Direction, *valueType)
	connect(portValue)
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

func (p *In[T]) connect(v portValue) {
	switch from := v.variable.(type) {
	case nil:
		literal, _ := v.literal.(T)
		*p = literalInput(literal)
	case fieldVariable:
		*p = computedInput(inputReader[T](from), from.root.declaration())
	default:
		*p = computedInput(inputReader[T](from), from.declaration())
	}
	if !v.isSet {
		p.source = nil
	}
}

func (p *Out[T]) connect(v portValue) {
	if to, ok := undescribed(v.variable).(typedVariable[T]); ok {
		p.write, p.uses = to.set, to.declaration()
	}
}

func (p *InOut[T]) connect(v portValue) {
	p.in.connect(v)
	p.out.connect(v)
	if to, ok := undescribed(v.variable).(typedVariable[T]); ok && to.set != nil {
		p.update = to.v.Update
	}
}

// fillPorts returns the struct of ports for x, connected to its values.
func fillPorts[P any](x *expandedNode) (ports P) {
	fields := reflect.ValueOf(&ports).Elem()
	for i, p := range x.def.ports {
		fields.Field(i).Addr().Interface().(portField).connect(x.values[p.name])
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
	p := port{name: cmp.Or(name, script.SnakeCase(f.Name)), required: option != "", defaultText: f.Tag.Get("default"), doc: f.Tag.Get("doc"), hasLiteralDefault: true, isCustom: true}
	zero, isPort := reflect.New(f.Type).Interface().(portField)
	switch {
	case !isPort:
		return p, fmt.Errorf("is a %v; make it an In, an Out or an InOut", f.Type)
	case !f.IsExported():
		return p, fmt.Errorf("is not exported; begin %s with a capital", f.Name)
	case option != "" && option != "required":
		return p, fmt.Errorf("has the option %q; the only one is \"required\"", option)
	case !portName.MatchString(p.name) || p.name == "name" || p.name == "ID":
		return p, fmt.Errorf("cannot be the port %q; give it a port tag that begins with a letter, and is not name or ID", p.name)
	case p.required && p.defaultText != "":
		return p, fmt.Errorf("is required and has the default %q; drop one", p.defaultText)
	}
	p.direction, p.typ = zero.describe()
	return p, nil
}
