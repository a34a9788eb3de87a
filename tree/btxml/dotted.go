package btxml

import (
	"reflect"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// A port's {stats.damage} reads a field if stats is a struct. But a variable may have a dot in its
// name too, and the type of stats may come from anywhere in the file. So each dotted name begins as
// a variable, and this file makes it a field once its owner has a type.

// A dottedName is a key such as stats.damage, which the game has not registered.
type dottedName struct {
	key   string
	owner *binding      // the binding of stats
	first *portArgument // the first port or remapping to name it

	fieldType reflect.Type // nil unless it has proved to be a field
}

// ownerKey returns the stats of stats.damage, or "" for a key that cannot be a field.
func ownerKey(key string) string {
	if owner, _, isDotted := strings.Cut(key, "."); isDotted && owner != "@" {
		return owner
	}
	return ""
}

// newVariable returns the binding of a new variable that belongs to s.
func (s *scope) newVariable(key string) *binding {
	if owner := ownerKey(key); owner != "" {
		return s.addVariable(fileVariable{dotted: &dottedName{key: key, owner: s.bind(owner)}})
	}
	return s.addVariable(fileVariable{})
}

// remapsOwner reports whether a key may be a field of a variable that the SubTree element gives. An
// _autoremap must not then look for it in the caller, where the owner's name means something else.
func (s *scope) remapsOwner(key string) bool {
	return s.call.arg(ownerKey(key)) != nil && s.registry.variables[key] == nil && !s.keys().written[key]
}

func (fv *fileVariable) isField() bool { return fv.dotted != nil && fv.dotted.fieldType != nil }

// noteDotted remembers the first arg that uses a dotted name, as the place to report the name's
// mistakes.
func (s *scope) noteDotted(a *portArgument) {
	if ownerKey(a.key) == "" {
		return
	}
	if d := s.bind(a.key).dotted; d != nil && d.first == nil {
		d.first = a
	}
}

// watchDotted arranges for decideDotted to run on each dotted name when its owner gets a type. All uses
// must have been gathered.
func (t *typeInferrer) watchDotted() {
	for _, fv := range t.variables {
		if d := fv.dotted; d != nil && (d.first != nil || fv.readIn != nil) {
			if d.first == nil { // only a BlackboardCheck has it
				d.first = fv.read.arg
			}
			t.watch(func() { t.decideDotted(fv) }, d.owner.fileVariable)
		}
	}
}

// decideDotted makes a dotted name a field, if its owner is a struct that has the field and the file
// only reads the name. A name that the file writes stays a variable.
func (t *typeInferrer) decideDotted(fv *fileVariable) {
	d, owner, isWritten := fv.dotted, fv.dotted.owner, fv.writeIn != nil
	if owner.typ == nil || len(script.FieldsOf(owner.typ.Type)) == 0 || !t.spend(bindingWork+len(d.key)) || t.reported[d.first.ValuePos] {
		return
	}
	fv.exists = fv.exists || !isWritten // for a subtree's scripts, which may be its only readers
	switch goType, err := script.FieldType(owner.typ.Type, d.key); {
	case err != nil && isWritten: // a variable
	case err != nil && !t.shouldStop():
		t.report(d.first.ValuePos, "%s: %w", d.first.attrName(), err)
	case err != nil:
	case isWritten && fv.hasPlainReader:
		t.warn(fv.write.arg.ValuePos, "%s: since the file writes {%s}, that is a variable of its own and not the field; rename it",
			fv.write.arg.attrName(), d.key)
	case isWritten:
		t.report(fv.write.arg.ValuePos, "%s: {%s} is a field, which files can only read; write to a variable, or give the node all of {%s}",
			fv.write.arg.attrName(), d.key, ownerKey(d.key))
	default:
		d.fieldType, fv.mayLookUnused, fv.typedByPort = goType, true, true
		owner.noteReadOfField(fv)
		typ := t.typeMadeFrom(goType)
		if typ == nil {
			typ = &valueType{Type: goType}
		}
		t.setType(fv, typ)
	}
}

// exemptHiddenFields finds the dotted names that may be fields of a struct that the loader cannot see.
// They stay variables, but get no warning or error for being unwritten. The types must be settled.
func (t *typeInferrer) exemptHiddenFields() {
	for _, fv := range t.variables {
		if d := fv.dotted; d != nil && !fv.isField() && fv.writeIn == nil && t.hidesFields(d.owner.fileVariable) {
			fv.mayLookUnused, fv.hasUntypedPort, fv.exists = true, true, t.purpose != forComparing // or else a Diff would report it
			if d.owner.writeIn != nil {
				d.owner.noteReadOfField(fv)
			}
		}
	}
}

// noteReadOfField counts a read of a field as a read of fv, its owner.
func (fv *fileVariable) noteReadOfField(field *fileVariable) {
	if field.readIn != nil {
		fv.noteRead(field.readIn, mention{arg: field.read.arg, offset: field.read.offset, name: ownerKey(field.dotted.key)})
	}
}
