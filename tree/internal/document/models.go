package document

import (
	"cmp"
	"strings"
)

var directions = map[string]Direction{
	"input_port":         Input,
	"output_port":        Output,
	"inout_port":         InOut,
	"bidirectional_port": InOut,
}

type modelKey struct {
	id      string
	subtree bool
}

type portKey struct {
	model *Model
	name  string
}

// readModels adds the declarations of a TreeNodesModel element.
func (r *reader) readModels(t *tag, isVersion3 bool) {
	for _, decl := range t.children {
		r.readDeclaration(decl, isVersion3)
	}
}

// readDeclaration adds the model of one node or subtree, or merges it into an earlier model with the
// same ID.
func (r *reader) readDeclaration(decl *tag, isVersion3 bool) {
	kind := kindOf(decl.name)
	if kind == Unstated {
		r.skipUnknownElement(decl, kindTags[Action:]...)
	} else if id := r.requireID(decl); id != "" {
		m := r.findOrAddModel(kind, id, decl.pos)
		m.Description = cmp.Or(m.Description, descriptionOf(decl))
		for _, port := range decl.children {
			r.readPort(m, port, isVersion3)
		}
	}
}

// descriptionOf returns the description in a declaration's MetadataFields, where Groot2 keeps it, or "".
func descriptionOf(decl *tag) string {
	for _, fields := range decl.children {
		for _, field := range fields.children {
			if text := field.value("description"); fields.name == "MetadataFields" && text != "" {
				return text
			}
		}
	}
	return ""
}

func entriesOf(t *tag) (entries []Entry) {
	for _, child := range t.children {
		entries = append(entries, Entry{child.name, child.pos, child.attrs, entriesOf(child)})
	}
	return entries
}

// findOrAddModel returns the model with the given ID, adding it if it is new.
func (r *reader) findOrAddModel(kind Kind, id string, pos Position) *Model {
	key := modelKey{id, kind == SubTree}
	if r.models[key] == nil {
		r.models[key] = &Model{Kind: kind, ID: id, Pos: pos}
		r.doc.Models = append(r.doc.Models, r.models[key])
	}
	return r.models[key]
}

// readPort adds the port that t declares to m, unless m has a port of that name.
func (r *reader) readPort(m *Model, t *tag, isVersion3 bool) {
	direction, ok := directions[t.name]
	if !ok {
		r.skipUnknownElement(t, Input.String(), Output.String(), InOut.String())
		return
	}
	name := t.value("name")
	if name == "" {
		r.errorf(t.pos, `a port of %q has no name; add name="..."`, m.ID)
		return
	}
	if r.ports[portKey{m, name}] || name == sharedBlackboard || name == oldAutoremap {
		return
	}
	r.ports[portKey{m, name}] = true
	typeName := t.value("type")
	if isVersion3 {
		typeName = "" // Groot 1 never checks a port's type, so it may be wrong
	}
	fallback, hasDefault := findAttr(t.attrs, "default")
	m.Ports = append(m.Ports, Port{
		Name:        name,
		Direction:   direction,
		Type:        typeName,
		Default:     fallback.Value,
		HasDefault:  hasDefault,
		Required:    isTrue(t.value("required")),
		Description: cmp.Or(t.text, t.value("description")),
		Pos:         t.pos,
	})
}

func isTrue(s string) bool {
	s = strings.TrimSpace(s)
	return s == "1" || strings.EqualFold(s, "true")
}
