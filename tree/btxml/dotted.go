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
	owner *link // stats
	first *arg  // the first port or remapping to name it

	fieldType reflect.Type // nil unless it has proved to be a field
}

// ownerKey returns the stats of stats.damage, or "" for a key that cannot be a field.
func ownerKey(key string) string {
	if owner, _, isDotted := strings.Cut(key, "."); isDotted && owner != "@" {
		return owner
	}
	return ""
}

// newVariable returns the link of a variable that belongs to s.
func (s *scope) newVariable(key string) *link {
	if owner := ownerKey(key); owner != "" {
		return s.newCell(cell{dotted: &dottedName{key: key, owner: s.link(owner)}})
	}
	return s.newCell(cell{})
}

// remapsOwner reports whether a key may be a field of a variable that the SubTree element gives. An
// _autoremap must not then look for it in the caller, where the owner's name means something else.
func (s *scope) remapsOwner(key string) bool {
	return s.call.arg(ownerKey(key)) != nil && s.registry.variables[key] == nil && !s.keys().written[key]
}

func (c *cell) isField() bool { return c.dotted != nil && c.dotted.fieldType != nil }

// noteDotted keeps the place for the mistakes of the name in an arg, if that is dotted.
func (s *scope) noteDotted(a *arg) {
	if ownerKey(a.key) == "" {
		return
	}
	if d := s.link(a.key).dotted; d != nil && d.first == nil {
		d.first = a
	}
}

// watchDotted decides what each dotted name is, as its owner gets a type. All uses must have been noted.
func (t *typer) watchDotted() {
	for _, c := range t.cells {
		if d := c.dotted; d != nil && (d.first != nil || c.readIn != nil) {
			if d.first == nil { // only a BlackboardCheck has it
				d.first = c.read.arg
			}
			t.watch(func() { t.decideDotted(c) }, d.owner.cell)
		}
	}
}

func (t *typer) decideDotted(c *cell) {
	d, owner, isWritten := c.dotted, c.dotted.owner, c.writeIn != nil
	if owner.typ == nil || len(script.FieldsOf(owner.typ.Type)) == 0 || !t.spend(linkWork+len(d.key)) || t.reported[d.first.ValuePos] {
		return
	}
	c.exists = c.exists || !isWritten // for a subtree's scripts, which may be its only readers
	switch goType, err := script.FieldType(owner.typ.Type, d.key); {
	case err != nil && isWritten: // a variable
	case err != nil && !t.hasEnough():
		t.report(d.first.ValuePos, "%s: %w", d.first.title(), err)
	case err != nil:
	case isWritten && c.hasPlainReader:
		t.warn(c.write.arg.ValuePos, "%s: since the file writes {%s}, that is a variable of its own and not the field; rename it",
			c.write.arg.title(), d.key)
	case isWritten:
		t.report(c.write.arg.ValuePos, "%s: {%s} is a field, which files can only read; write to a variable, or give the node all of {%s}",
			c.write.arg.title(), d.key, ownerKey(d.key))
	default:
		d.fieldType, c.isExempt, c.typedByPort = goType, true, true
		owner.noteReadOfField(c)
		typ := t.typeMadeFrom(goType)
		if typ == nil {
			typ = &valueType{Type: goType}
		}
		t.setType(c, typ)
	}
}

// exemptHiddenFields finds the dotted names that may be fields of a struct that the loader cannot
// see. They stay variables, of which nothing is to be said. The types must be settled.
func (t *typer) exemptHiddenFields() {
	for _, c := range t.cells {
		if d := c.dotted; d != nil && !c.isField() && c.writeIn == nil && t.hidesFields(d.owner.cell) {
			c.isExempt, c.hasUntypedPort, c.exists = true, true, t.purpose != forComparing // or else a Diff would report it
			if d.owner.writeIn != nil {
				d.owner.noteReadOfField(c)
			}
		}
	}
}

// noteReadOfField counts the reading of a field as a use of c, its owner.
func (c *cell) noteReadOfField(field *cell) {
	if field.readIn != nil {
		c.noteRead(field.readIn, mention{arg: field.read.arg, offset: field.read.offset, name: ownerKey(field.dotted.key)})
	}
}
