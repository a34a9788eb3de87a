package btxml

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// Scripts read fields, as in target.hp. Where the loader cannot see the struct's Go type,
// as in a Lint, each field that they mention gets a fileVariable of its own. Its type
// is inferred from its uses, and it is never declared.

// ownerOf returns the binding of target, for a name in a script such as target.hp. It returns nil for a
// name without dots, or one that the game has registered with its dots.
func (s *scope) ownerOf(name string) *binding {
	owner, _, isField := strings.Cut(name, ".")
	if !isField || s.isConstant(name) || s.registry.variables[strings.TrimPrefix(name, "@")] != nil {
		return nil
	}
	return s.bind(owner)
}

// hidesFields reports whether fv may be a struct of a type that the loader cannot see.
func (l *loader) hidesFields(fv *fileVariable) bool {
	isKnown := fv.registered != nil || fv.typedByPort || fv.typ.kind() == script.Other
	return !isKnown && (l.unknown.mayBeTheGames() || l.incomplete || fv.hasUntypedPort)
}

// hiddenField returns the fileVariable that stands in for a field of fv, such as target.hp.
func (fv *fileVariable) hiddenField(name string) *fileVariable {
	_, path, _ := strings.Cut(name, ".")
	if fv.hiddenFields == nil {
		fv.hiddenFields = map[string]*fileVariable{}
	}
	if fv.hiddenFields[path] == nil {
		fv.hiddenFields[path] = &fileVariable{}
	}
	return fv.hiddenFields[path]
}

// fieldType returns the kind of a field of owner, and the type of a variable that is copied from the
// field. Either may be unknown.
func (t *typeInferrer) fieldType(owner *fileVariable, name string) (script.Kind, *valueType) {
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

// typeMadeFrom returns the type for a variable that is copied from a field, or passed to a parameter, of
// the type goType. It returns nil if there is none.
func (t *typeInferrer) typeMadeFrom(goType reflect.Type) *valueType {
	if t.fieldTypes == nil {
		t.fieldTypes = t.registry.fieldTypes()
	}
	return cmp.Or(t.fieldTypes[goType], plainTypes[script.KindOf(goType)])
}

// fieldTypes returns the types that a variable can take on from a field. Reflection cannot make a
// tree.Var, so these are only types that the registry has met. Named numbers and strings other than
// enums, durations and entities are left out, so that registering a node changes no variable's type.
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
	for _, def := range r.nodes {
		for _, p := range def.ports {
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
	for _, def := range r.nodes {
		for _, p := range def.ports {
			add(p.typ)
		}
	}
	return types
}

// lookUpHiddenField returns a symbol that reads as zero, for a field of a struct that the loader cannot
// see. For a struct of a known type it returns false, and the script's compiler finds the field.
func (s *scope) lookUpHiddenField(owner *binding, name string) (script.Symbol, bool) {
	typ := owner.hiddenField(name).typ
	if typ == nil || !s.hidesFields(owner.fileVariable) {
		return script.Symbol{}, false
	}
	return typ.newVar(name, nil).constant(nil).symbol(), true
}
