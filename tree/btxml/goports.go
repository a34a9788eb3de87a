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

// InValue returns an input that is always value, like a literal in a file. It is for [MustBuild].
func InValue[T any](value T) In[T] { return literalInput(value) }

// InFunc returns an input that calls read at each [In.Get]. If read is nil, the input is not set.
// [MustBuild] cannot declare the variables that read uses: the tree must.
func InFunc[T any](read func(*tree.Context) T) In[T] {
	if read == nil {
		return In[T]{}
	}
	return computedInput(read, nil)
}

// InVar returns an input that reads v. The tree must declare v; [MustBuild] does that.
func InVar[T any](v tree.Var[T]) In[T] {
	return computedInput(v.Get, v)
}

// OutVar is like [InVar], for an output that writes v.
func OutVar[T any](v tree.Var[T]) Out[T] { return Out[T]{write: v.Set, uses: v} }

// InOutVar is like [InVar], for a port that reads and writes v.
func InOutVar[T any](v tree.Var[T]) InOut[T] { return InOut[T]{InVar(v), OutVar(v), v.Update} }

// MustBuild makes a node for a tree that is written in Go, from the function that [Action] takes for
// files. It gives each port that is not set its default, calls build, and declares the ports' variables.
// Fill the ports with [InValue], [InVar], [InFunc], [OutVar] and [InOutVar]. For a decorator or a
// control, pass a closure that supplies the children.
//
// r is needed only by a default that uses an enum's name, a registered type's literal, or one of the
// game's variables or sensors, and may otherwise be nil. Any other {name} in a default is an agent's
// variable of that name.
//
// MustBuild panics if P is not a struct of ports, a required port is not set, or a default that is
// needed does not suit its port.
func MustBuild[P any](r *Registry, build func(ports P) tree.Node, ports P) tree.Node {
	if r == nil {
		r = &Registry{}
	}
	r.prepare()
	declarations, used, err := r.applyGoDefaults(reflect.ValueOf(&ports).Elem())
	if err != nil {
		panic(fmt.Errorf("btxml: the node with the ports %T: %w", ports, err))
	}
	return tree.Internal.WithAccesses(tree.Internal.Declaring(build(ports), declarations...), used, false)
}

// applyGoDefaults gives the unset fields of a struct of ports their defaults. It returns the variables
// of all the ports, and whether each is read or written.
func (r *Registry) applyGoDefaults(fields reflect.Value) (declarations []tree.Declaration, used []layout.Use, err error) {
	ports, err := portsOf(fields.Type())
	if err != nil {
		return nil, nil, err
	}
	for i, p := range ports {
		f, name := fields.Field(i).Addr().Interface().(portField), fields.Type().Field(i).Name
		switch {
		case f.IsSet():
		case p.required:
			return nil, nil, fmt.Errorf("field %s is required; set it", name)
		case p.defaultText != "":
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
func (r *Registry) defaultOf(p port) (portValue, error) {
	a := &portArgument{Attr: document.Attr{Name: p.name, Value: p.defaultText}, port: p, isDefault: true}
	if err := (&loader{registry: r, unknown: refuseUnknown{}, doc: &document.Document{}}).parseArg(&document.Element{}, a); err != nil || a.key == "" {
		return portValue{isSet: true, literal: a.literal}, err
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
		return portValue{}, fmt.Errorf("{%s} is a sensor, which cannot be written", key)
	case v.typ().Type != p.typ.Type && (a.writes() || !p.typ.canRead(v.typ())):
		return portValue{}, fmt.Errorf("the port's type is %s, but that of {%s} is %s", r.nameOf(p.typ), key, r.nameOf(v.typ()))
	}
	return portValue{isSet: true, variable: v}, nil
}

// fieldDefault is defaultOf for a key such as stats.damage, whose owner is a struct.
func (r *Registry) fieldDefault(a *portArgument, owner variable, key string) (portValue, error) {
	goType, err := script.FieldType(owner.typ().Type, key)
	if err != nil {
		return portValue{}, err
	}
	typ := cmp.Or(r.fieldTypes()[goType], plainTypes[script.KindOf(goType)], &valueType{Type: goType})
	switch {
	case a.writes():
		return portValue{}, fmt.Errorf("{%s} is a field, which cannot be written", key)
	case a.port.typ.Type != goType && !a.port.typ.canRead(typ):
		return portValue{}, fmt.Errorf("the port's type is %s, but that of {%s} is %v", r.nameOf(a.port.typ), key, goType)
	}
	return portValue{isSet: true, variable: newFieldVariable(owner, key, "port "+a.Name)}, nil
}
