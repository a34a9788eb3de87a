package btxml

import (
	"errors"
	"fmt"
	"regexp"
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

	demands    *script.Demands // of the script, once they are needed
	names      *scriptNames    // likewise
	comparison *comparison     // of a BlackboardCheck

	isDefault bool   // whether the element left it out
	isIgnored bool   // whether it is a literal on an output
	isPiece   bool   // whether it is a piece of an attribute that has an arg of its own
	event     string // whose payloads its script filters, if any
}

func (a *arg) writes() bool { return a.port.direction != document.Input || a.port.form == nameForm }

func (a *arg) isTextInput() bool {
	return !a.writes() && a.port.typ != nil && a.port.typ.Type == stringType.Type
}

func (l *loader) resolvePort(st *step, attr document.Attr) {
	p := port{name: attr.Name}
	if st.kind != nil {
		if known, ok := l.portOf(st.kind, attr.Name); ok {
			p = known
		} else if !l.unknown.hasAnyPort(st.kind) {
			l.misnamed(st, attr, st.Name+" has no port", l.adviseOnPort(st, attr))
		}
	}
	// Editors save a port that was left alone as "".
	isText := p.direction == document.Input && p.form == valueForm && p.typeIn == nil &&
		(p.typ == nil || p.typ.Type == stringType.Type && !p.required)
	if isText && !l.isForeign(p) || !isBlank(attr.Value) {
		l.addArg(st, &arg{Attr: attr, port: p})
	}
}

// misnamed reports an unknown attribute, which may hold a script that creates variables.
func (l *loader) misnamed(st *step, attr document.Attr, what, advice string) {
	l.fault(st, attr.Pos, "%s %q%s", what, attr.Name, advice)
	l.incomplete = l.incomplete || strings.Contains(attr.Value, ":=")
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
	misspelt := func(p port) bool {
		return st.faulty && l.spend(len(st.args)*len(ports)) && slices.ContainsFunc(st.args, func(a *arg) bool {
			isForeign := !slices.ContainsFunc(ports, func(p port) bool { return p.name == a.Name })
			return isForeign && (p.isDuration() || document.Nearest(a.Name, l.speller.Candidates(slices.Values([]string{p.name}))) != "")
		})
	}
	for _, p := range ports {
		switch {
		case !l.spend(1) || l.hasEnough():
			return
		case given[p.name]:
		case p.fallback != "":
			l.addArg(st, &arg{Attr: document.Attr{Name: p.name, Value: p.fallback, Pos: st.Pos, ValuePos: st.Pos}, port: p, isDefault: true})
		case p.required && p.isDuration() && !misspelt(p):
			l.fault(st, st.Pos, "%s needs the port %q; add milliseconds, or a time with its unit, as in %[2]s=\"1.5s\"", st.Name, p.name)
		case p.required && !misspelt(p):
			l.fault(st, st.Pos, "%s needs the port %q; add %[2]s=\"...\"", st.Name, p.name)
		case p.isExpected && !st.IsVersion3 && l.registry.variables[p.name] == nil:
			l.warn(st.Pos, "the model gives tree %q the port %q, with no default; add %[2]s=\"...\"", st.callee.ID, p.name)
		}
	}
}

// addArg adds an arg even if it has a mistake, so that it does not count as missing.
func (l *loader) addArg(st *step, a *arg) {
	if a.port.typeIn != nil {
		a.port.typ = a.port.typeIn(l.registry, st.Element)
	}
	switch {
	case !l.readArg(st, a):
		st.args = append(st.args, &arg{Attr: a.Attr})
	case !a.isIgnored:
		st.args = append(st.args, a)
	}
}

// addPiece adds an arg for a piece of an attribute, such as one transition's test.
func (l *loader) addPiece(st *step, p port, piece document.Attr) *arg {
	a := &arg{Attr: piece, port: p, isPiece: true}
	if !l.readArg(st, a) {
		a = &arg{Attr: piece}
	}
	a.Name, a.isPiece = fmt.Sprint(piece.Name, " ", len(st.args)), true
	st.args = append(st.args, a)
	return a
}

// title returns the name of the attribute, for messages.
func (a *arg) title() string {
	name, _, _ := strings.Cut(a.Name, " ")
	return name
}

// readArg reads an arg's attribute, and returns false after reporting a mistake.
func (l *loader) readArg(st *step, a *arg) bool {
	if !l.spend(argWork + len(a.Value)/32) {
		st.faulty = true
		return false
	}
	err := l.read(st.Element, a)
	if err != nil {
		l.fault(st, a.placeOf(err), "%s: %w", a.Name, err)
	}
	return err == nil
}

func (l *loader) read(el *document.Element, a *arg) (err error) {
	_, inBraces := keyIn(a.Value)
	if _, isNumber := script.Decimal(withoutSuffix(a.Value)); a.port.form == numberForm && (inBraces || isNumber) {
		a.port.form, a.port.typ = valueForm, floatType
	}
	if a.port.form.isScript() {
		return l.readScript(el, a)
	}
	key, isKey := l.keyOf(el, a)
	switch {
	case isKey && a.port.form == literalForm:
		return errors.New("it cannot be a variable; write the value itself")
	case isKey:
		if a.key = key; strings.TrimPrefix(key, "@") == "" || strings.HasPrefix(key, "@@") {
			return errors.New("it names no variable; write {name} or {@name}")
		}
		return nil
	}
	return l.readLiteral(el, a)
}

func (l *loader) readScript(el *document.Element, a *arg) (err error) {
	if a.port.form == conditionForm && naturalType(a.Value) == boolType {
		a.Value = strings.ToLower(a.Value) // a lone True is a value like any other
	}
	if el.Check != nil && a.Name == "if" {
		err = l.readCheck(el, a)
	} else {
		a.script, err = script.Parse(a.Value)
	}
	if l.incomplete = l.incomplete || err != nil; err == nil {
		l.spend(a.script.Size() * tokenWork)
	} else {
		l.spend(min(len(a.Value), script.MaxLength) * tokenWork)
	}
	return err
}

func (l *loader) readLiteral(el *document.Element, a *arg) (err error) {
	key, inBraces := keyIn(a.Value)
	isEmptyBraces := inBraces && key == ""
	switch {
	case a.writes() && (a.port.required && a.port.direction != document.InOut && !a.port.isCustom || a.port.form == nameForm || a.isPiece):
		return errors.New("an output needs a variable; write its name in braces, as {name}")
	case a.port.direction == document.Output:
		a.isIgnored = !a.port.required
		l.warnOfLiteral(a, "so nothing is stored")
		return nil
	case a.port.typ != nil:
		if a.literal, err = l.parse(a.port.typ, a.Value); err != nil && a.port.form == valueForm {
			err = l.withBracesHint(err, a.Value)
		}
	case l.isForeign(a.port):
		a.literal = foreignLiteral{}
	}
	switch {
	case isEmptyBraces && err != nil && a.port.required:
		return errors.New("it names no variable; write {name} or {@name}")
	case isEmptyBraces && err != nil:
		a.isIgnored, err = true, nil
		l.warn(a.ValuePos, "%s: {} names no variable, and is ignored; write {name}, or remove it", a.Name)
	case err != nil:
	case isEmptyBraces:
		l.warn(a.ValuePos, "%s: {} names no variable, and is taken for text; write {name} if you mean one", a.Name)
	case a.port.direction == document.InOut:
		l.warnOfLiteral(a, "so it can be read but not changed")
	case a.Value == "=" && el.Kind == document.SubTree:
		l.warn(a.ValuePos, "%s: a SubTree takes = for text; write {=} if you mean the variable", a.Name)
	case strings.HasPrefix(a.Value, "${") && strings.HasSuffix(a.Value, "}") && !el.IsVersion3:
		l.warn(a.ValuePos, "%s: version 4 takes this for text; drop the $ if you mean a variable", a.Name)
	case !a.isDefault && a.port.form == valueForm:
		l.warnOfLostBraces(el, a)
	}
	return err
}

var (
	halfBraced   = regexp.MustCompile(`^(\{@?\w+[)\]]?|[(\[]?@?\w+\})$`)
	nameInBraces = regexp.MustCompile(`\{(@?[A-Za-z_]\w*)\}`)
)

// warnOfLostBraces finds text that was probably meant to read a variable.
func (l *loader) warnOfLostBraces(el *document.Element, a *arg) {
	text := strings.TrimSpace(a.Value)
	isBuiltIn := !a.port.isCustom && l.registry.builtIn[el.Name] != nil
	switch {
	case len(text) > 1000:
	case isBuiltIn && slices.Contains([]string{"items", "keys", "queue"}, a.Name) && looksLikeName(text):
		l.warn(a.ValuePos, "%s: %q is a list of one item; write {%[2]s} if you mean a variable, or else end it with ;", a.Name, text)
	case !strings.ContainsAny(text, "{}") || !l.spend(len(text)/4):
	case halfBraced.MatchString(text):
		l.warn(a.ValuePos, "%s: %q is taken for text; write {%s} if you mean a variable", a.Name, text, strings.Trim(text, "{}()[]"))
	case isBuiltIn && el.Name == "Log" && nameInBraces.MatchString(text):
		l.warn(a.ValuePos, "%s: a name inside text is not filled in; write values=%q", a.Name, nameInBraces.FindStringSubmatch(text)[1])
	}
}

func (l *loader) warnOfLiteral(a *arg, effect string) {
	name := "name"
	if looksLikeName(a.Value) {
		name = a.Value
	}
	if !a.isDefault {
		l.warn(a.ValuePos, "%s: %.40q is no variable, %s; write {%s}", a.Name, a.Value, effect, name)
	}
}

// placeOf returns where in the attribute a mistake lies.
func (a *arg) placeOf(err error) document.Position {
	var mistake *script.Error
	if !errors.As(err, &mistake) || a.comparison != nil {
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
