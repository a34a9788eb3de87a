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

// palette adds the declarations of a TreeNodesModel element.
func (r *reader) palette(t *tag, old bool) {
	for _, decl := range t.children {
		r.declare(decl, old)
	}
}

// declare adds one declaration.
func (r *reader) declare(decl *tag, old bool) {
	kind := kindOf(decl.name)
	if kind == Unstated {
		r.foreign(decl, kindTags[Action:]...)
	} else if id := r.id(decl); id != "" {
		m := r.model(kind, id, decl.pos)
		m.Description = cmp.Or(m.Description, descriptionOf(decl))
		for _, port := range decl.children {
			r.port(m, port, old)
		}
	}
}

// descriptionOf returns what a declaration says of its node, in Groot2's way.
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

// model returns the model with the given ID, adding it if it is new.
func (r *reader) model(kind Kind, id string, pos Position) *Model {
	key := modelKey{id, kind == SubTree}
	if r.models[key] == nil {
		r.models[key] = &Model{Kind: kind, ID: id, Pos: pos}
		r.doc.Models = append(r.doc.Models, r.models[key])
	}
	return r.models[key]
}

// port adds a port to m, unless m has one of that name.
func (r *reader) port(m *Model, t *tag, old bool) {
	direction, ok := directions[t.name]
	if !ok {
		r.foreign(t, Input.String(), Output.String(), InOut.String())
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
	if old {
		typeName = "" // a note in Groot 1, which nothing keeps true
	}
	fallback, hasDefault := find(t.attrs, "default")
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
