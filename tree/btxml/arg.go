package btxml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// An arg is what an element gives one port: a variable, a script or a literal.
type arg struct {
	document.Attr
	port    port
	key     string // the variable, if it is one
	script  *script.Script
	literal any // nil unless the port has a type

	isPiece bool   // whether it is a piece of an attribute that has an arg of its own
	event   string // whose payloads its script filters, if any
}

func (a *arg) writes() bool { return a.port.direction != document.Input || a.port.form == nameForm }

func (l *loader) resolvePort(st *step, attr document.Attr) {
	p := port{name: attr.Name}
	if st.kind != nil {
		if known, ok := st.kind.port(attr.Name); ok {
			p = known
		} else if l.unknown == nil || st.kind.origin != standIn {
			l.misnamed(st, attr, st.Name+" has no port", adviseOnPort(attr.Name, st.kind))
		}
	}
	// Editors save a port that was left alone as "".
	isText := p.direction == document.Input && p.form == valueForm && p.typeIn == nil &&
		(p.typ == nil || p.typ.Type == stringType.Type && !p.required)
	if isText && !l.isForeign(p) || !isBlank(attr.Value) {
		l.addArg(st, p, attr)
	}
}

// misnamed reports an unknown attribute, which may hold a script that creates variables.
func (l *loader) misnamed(st *step, attr document.Attr, what, advice string) {
	l.fault(st, attr.Pos, "%s %q%s", what, attr.Name, advice)
	l.incomplete = l.incomplete || strings.Contains(attr.Value, ":=")
}

func adviseOnPort(name string, k *kind) string {
	if guardIndex("_"+name) >= 0 {
		return document.Suggest(name, []string{"_" + name})
	}
	if len(k.ports) == 0 {
		return "; it has none, so remove this"
	}
	return suggestOr(name, namesOf(k.ports), "its ports are "+strings.Join(namesOf(k.ports), ", "))
}

func namesOf(ports []port) (names []string) {
	for _, p := range ports {
		names = append(names, p.name)
	}
	return names
}

// applyDefaults deals with the ports that an element leaves out.
func (l *loader) applyDefaults(st *step, ports []port) {
	given := map[string]bool{}
	for _, a := range st.args {
		given[a.Name] = true
	}
	misspelt := func(name string) bool {
		return slices.ContainsFunc(st.args, func(a *arg) bool {
			return st.faulty && a.Name != name && !slices.Contains(namesOf(ports), a.Name) && document.Nearest(a.Name, []string{name}) != ""
		})
	}
	for _, p := range ports {
		switch {
		case !l.spend(1) || given[p.name]:
		case p.fallback != "":
			l.addArg(st, p, document.Attr{Name: p.name, Value: p.fallback, Pos: st.Pos, ValuePos: st.Pos})
		case p.required && !misspelt(p.name):
			l.fault(st, st.Pos, "%s needs the port %q; add %s=\"...\"", st.Name, p.name, p.name)
		}
	}
}

// addArg adds an arg even if it has a mistake, so that it does not count as missing.
func (l *loader) addArg(st *step, p port, attr document.Attr) {
	if p.typeIn != nil {
		p.typ = p.typeIn(l.registry, st.Element)
	}
	a := l.newArg(st, p, attr)
	if a == nil {
		a = &arg{Attr: attr}
	}
	st.args = append(st.args, a)
}

// addPiece adds an arg for a piece of an attribute, such as one transition's test.
func (l *loader) addPiece(st *step, p port, piece document.Attr) *arg {
	l.spend(1)
	a := cmp.Or(l.newArg(st, p, piece), &arg{Attr: piece})
	a.Name, a.isPiece = fmt.Sprint(piece.Name, " ", len(st.args)), true
	st.args = append(st.args, a)
	return a
}

// title returns the name of the attribute, for messages.
func (a *arg) title() string {
	name, _, _ := strings.Cut(a.Name, " ")
	return name
}

// newArg reads an attribute, and returns nil after reporting a mistake.
func (l *loader) newArg(st *step, p port, attr document.Attr) *arg {
	a := &arg{Attr: attr, port: p}
	if err := l.read(a); err != nil {
		l.fault(st, a.placeOf(err), "%s: %w", attr.Name, err)
		return nil
	}
	return a
}

func (l *loader) read(a *arg) (err error) {
	key, isKey := keyIn(a.Value)
	if _, isNumber := decimal(a.Value); a.port.form == numberForm && (isKey || isNumber) {
		a.port.form, a.port.typ = valueForm, floatType
	}
	if a.port.form == conditionForm && naturalType(a.Value) == boolType {
		a.Value = strings.ToLower(a.Value) // a lone True is a value like any other
	}
	switch form := a.port.form; {
	case form == conditionForm || form == statementForm || form == numberForm:
		a.script, err = script.Parse(a.Value)
		l.incomplete = l.incomplete || err != nil
	case isKey && form == literalForm:
		return errors.New("it cannot be a variable; write the value itself")
	case isKey || form == nameForm || form == readNameForm:
		if a.key = key; key == "=" {
			a.key = a.Name
		}
		if name := strings.TrimPrefix(key, "@"); name == "" || name[0] == '@' {
			return errors.New("it names no variable; write {name} or {@name}")
		}
	case a.writes():
		return errors.New("an output needs a variable; write its name in braces, as {name}")
	case a.port.typ != nil:
		a.literal, err = l.registry.parse(a.port.typ, a.Value)
	case l.isForeign(a.port):
		a.literal = foreignLiteral{}
	}
	return err
}

// placeOf returns where in the attribute a mistake lies.
func (a *arg) placeOf(err error) document.Position {
	var mistake *script.Error
	if !errors.As(err, &mistake) {
		return a.ValuePos
	}
	return a.At(mistake.Offset)
}

// spellAll returns args as listings show them.
func (r *Registry) spellAll(args []*arg) (texts []string) {
	for _, a := range args {
		switch {
		case a.isPiece:
		case a.key != "":
			texts = append(texts, a.Name+"={"+squeeze(a.key)+"}")
		case a.script != nil:
			texts = append(texts, a.Name+`="`+squeeze(a.Value)+`"`)
		case a.port.form == literalForm && a.port.typ.Type == stringType.Type:
			texts = append(texts, a.Name+"="+squeeze(a.Value))
		default:
			texts = append(texts, a.Name+"="+r.spell(a.Value, a.literal))
		}
	}
	return texts
}
