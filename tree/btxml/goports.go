package btxml

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// InValue returns an input that is always value, as a literal in a file is.
func InValue[T any](value T) In[T] { return literalInput(value) }

// InFunc returns an input that calls read at each Get. With nil, it is not set.
func InFunc[T any](read func(*tree.Context) T) In[T] {
	if read == nil {
		return In[T]{}
	}
	return computedInput(read, nil)
}

// InVar returns an input that reads v. The tree must declare v, which [MustBuild] sees to.
func InVar[T any](v tree.Var[T]) In[T] {
	return computedInput(v.Get, v)
}

// OutVar is like [InVar], for an output that writes v.
func OutVar[T any](v tree.Var[T]) Out[T] { return Out[T]{write: v.Set, uses: v} }

// InOutVar is like [InVar], for a port that reads and writes v.
func InOutVar[T any](v tree.Var[T]) InOut[T] { return InOut[T]{InVar(v), OutVar(v), v.Update} }

// MustBuild makes a node for a tree that is written in Go, from the function that
// [Action] takes for files. It gives each port that is not set its default, calls
// build, and declares the ports' variables.
//
// r says what the defaults mean: it knows the game's types, variables and sensors.
// A nil registry is a new one. Any other {name} is an agent's variable of that name.
//
// MustBuild panics if P is not a struct of ports, a required port is not set, or a
// default that is needed does not suit its port.
func MustBuild[P any](r *Registry, build func(ports P) tree.Node, ports P) tree.Node {
	if r == nil {
		r = &Registry{}
	}
	r.prepare()
	declarations, used, err := r.complete(reflect.ValueOf(&ports).Elem())
	if err != nil {
		panic(fmt.Errorf("btxml: the node with the ports %T: %w", ports, err))
	}
	return tree.Internal.WithAccesses(tree.Internal.Declaring(build(ports), declarations...), used, false)
}

// complete applies the defaults of a struct of ports, and returns the variables that it uses, and how.
func (r *Registry) complete(fields reflect.Value) (declarations []tree.Declaration, used []layout.Use, err error) {
	ports, err := portsOf(fields.Type())
	if err != nil {
		return nil, nil, err
	}
	for i, p := range ports {
		f, name := fields.Field(i).Addr().Interface().(field), fields.Type().Field(i).Name
		switch {
		case f.IsSet():
		case p.required:
			return nil, nil, fmt.Errorf("field %s is required; set it", name)
		case p.fallback != "":
			v, err := r.defaultOf(p)
			if err != nil {
				return nil, nil, fmt.Errorf("the default of field %s: %w", name, err)
			}
			f.connect(v)
		}
		d := f.declaration()
		if d == nil {
			continue
		}
		declarations = append(declarations, d)
		if p.direction != document.Output {
			used = append(used, layout.Use{Variable: tree.Internal.VariableOf(d), Kind: layout.Reads})
		}
		if p.direction != document.Input {
			used = append(used, layout.Use{Variable: tree.Internal.VariableOf(d), Kind: layout.Writes})
		}
	}
	return declarations, used, nil
}

// defaultOf returns the value of a port's default, outside any file.
func (r *Registry) defaultOf(p port) (value, error) {
	a := &arg{Attr: document.Attr{Name: p.name, Value: p.fallback}, port: p, isDefault: true}
	if err := (&loader{registry: r, unknown: refuseUnknown{}, doc: &document.Document{}}).read(&document.Element{}, a); err != nil || a.key == "" {
		return value{isSet: true, literal: a.literal}, err
	}
	key := strings.TrimPrefix(a.key, "@")
	v := r.variables[key]
	if owner := r.variables[ownerKey(key)]; v == nil && owner != nil && len(script.FieldsOf(owner.typ().Type)) > 0 {
		return r.fieldDefault(a, owner, key)
	}
	switch {
	case v == nil:
		v = p.typ.newVar(key, nil)
	case a.writes() && v.declaration() == nil:
		return value{}, fmt.Errorf("{%s} is a sensor, which cannot be written", key)
	case v.typ().Type != p.typ.Type && (a.writes() || !p.typ.reads(v.typ())):
		return value{}, fmt.Errorf("the port's type is %s, but that of {%s} is %s", r.nameOf(p.typ), key, r.nameOf(v.typ()))
	}
	return value{isSet: true, variable: v}, nil
}

// fieldDefault is defaultOf for a key such as stats.damage, whose owner is a struct.
func (r *Registry) fieldDefault(a *arg, owner variable, key string) (value, error) {
	goType, err := script.FieldType(owner.typ().Type, key)
	if err != nil {
		return value{}, err
	}
	typ := cmp.Or(r.fieldTypes()[goType], plainTypes[script.KindOf(goType)], &valueType{Type: goType})
	switch {
	case a.writes():
		return value{}, fmt.Errorf("{%s} is a field, which cannot be written", key)
	case a.port.typ.Type != goType && !a.port.typ.reads(typ):
		return value{}, fmt.Errorf("the port's type is %s, but that of {%s} is %v", r.nameOf(a.port.typ), key, goType)
	}
	return value{isSet: true, variable: newFieldVariable(owner, key, "port "+a.Name)}, nil
}
