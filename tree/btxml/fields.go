package btxml

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// Scripts read fields, as in target.hp. Where the struct's Go type is out of sight,
// as in a Lint, each field that they mention gets a cell of its own. That is typed
// by its uses, as an unknown variable is, and never declared.

// ownerOf returns the variable whose field a script's name is. It is nil for a plain
// name, and for one that the game has registered with its dots.
func (s *scope) ownerOf(name string) *link {
	owner, _, isField := strings.Cut(name, ".")
	if !isField || s.isConstant(name) || s.registry.variables[strings.TrimPrefix(name, "@")] != nil {
		return nil
	}
	return s.link(owner)
}

// hidesFields reports whether c may be a struct of a type that the loader cannot see.
func (l *loader) hidesFields(c *cell) bool {
	isKnown := c.game != nil || c.typedByPort || c.typ.kind() == script.Other
	return !isKnown && (l.unknown.mayBeTheGames() || l.incomplete || c.hasUntypedPort)
}

// hiddenField returns the cell that stands in for a field of c, such as target.hp.
func (c *cell) hiddenField(name string) *cell {
	_, path, _ := strings.Cut(name, ".")
	if c.fields == nil {
		c.fields = map[string]*cell{}
	}
	if c.fields[path] == nil {
		c.fields[path] = &cell{}
	}
	return c.fields[path]
}

// fieldType returns the kind of a field of owner, and the type for a variable that is
// made from it. Either may be unknown.
func (t *typer) fieldType(owner *cell, name string) (script.Kind, *valueType) {
	switch {
	case t.hidesFields(owner):
		typ := owner.hiddenField(name).typ
		return typ.kind(), typ
	case owner.typ == nil:
		return script.Unknown, nil
	}
	goType, _ := script.FieldType(owner.typ.Type, name)
	return script.KindOf(goType), t.typeMadeFrom(goType)
}

// typeMadeFrom returns the type that a field or a parameter passes on to a variable, or nil.
func (t *typer) typeMadeFrom(goType reflect.Type) *valueType {
	if t.fieldTypes == nil {
		t.fieldTypes = t.registry.fieldTypes()
	}
	return cmp.Or(t.fieldTypes[goType], plainTypes[script.KindOf(goType)])
}

// fieldTypes returns the types that a field passes on to a variable. Reflection
// cannot make a tree.Var, so they are those that the registry has met. Other numbers
// and strings are left out, so that registering a node changes no variable's type.
func (r *Registry) fieldTypes() map[reflect.Type]*valueType {
	entityType := typeOf[donburi.Entity]()
	types := map[reflect.Type]*valueType{durationType.Type: durationType, entityType.Type: entityType}
	for _, constants := range r.constants {
		for _, c := range constants {
			types[c.typ.Type] = c.typ
		}
	}
	addOther := func(typ *valueType) {
		if typ.kind() == script.Other {
			types[typ.Type] = typ
		}
	}
	for _, typ := range r.itemTypes {
		addOther(typ)
	}
	for _, v := range r.variables {
		addOther(v.typ())
	}
	for _, k := range r.kinds {
		for _, p := range k.ports {
			addOther(p.typ)
		}
	}
	return types
}

// knownTypes returns all the types that the registry has met.
func (r *Registry) knownTypes() map[reflect.Type]*valueType {
	types := r.fieldTypes()
	add := func(t *valueType) {
		if t != nil && t.newVar != nil {
			types[t.Type] = t
		}
	}
	for _, t := range r.itemTypes {
		add(t)
	}
	for _, v := range r.variables {
		add(v.typ())
	}
	for _, e := range r.events {
		add(e.payload())
	}
	for _, p := range r.pools {
		add(p.key())
		add(p.keys())
	}
	for _, k := range r.kinds {
		for _, p := range k.ports {
			add(p.typ)
		}
	}
	return types
}

// lookUpHiddenField returns a symbol that reads as zero. A field of a known type is
// left for the script's compiler to find.
func (s *scope) lookUpHiddenField(owner *link, name string) (script.Symbol, bool) {
	typ := owner.hiddenField(name).typ
	if typ == nil || !s.hidesFields(owner.cell) {
		return script.Symbol{}, false
	}
	return typ.newVar(name, nil).constant(nil).symbol(), true
}
