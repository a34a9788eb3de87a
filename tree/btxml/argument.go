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

// A portArgument, or arg, is the parsed attribute that an element gives one port: a variable, a script
// or a literal.
type portArgument struct {
	document.Attr
	port    port
	key     string // the name of the variable, if it is one
	script  *script.Script
	literal any // nil unless the port has a type

	demands *script.Demands  // of the script, computed when first needed
	names   *scriptNames     // in the script, computed when first needed
	check   *blackboardCheck // set if the script is a BlackboardCheck's

	isDefault     bool   // whether the element leaves the port out, so that this is its default
	isIgnored     bool   // whether it is dropped with a warning, as a literal on an output is
	isPiece       bool   // whether it is only a part of an attribute: see addPiece
	filteredEvent string // the event whose payloads the script filters, if any
}

func (a *portArgument) writes() bool {
	return a.port.direction != document.Input || a.port.form == nameForm
}

func (a *portArgument) isTextInput() bool {
	return !a.writes() && a.port.typ != nil && a.port.typ.Type == stringType.Type
}

func (l *loader) resolvePort(elem *resolvedElement, attr document.Attr) {
	p := port{name: attr.Name}
	if elem.def != nil {
		if known, ok := l.portOf(elem.def, attr.Name); ok {
			p = known
		} else if !l.unknown.hasAnyPort(elem.def) {
			l.reportUnknownAttr(elem, attr, elem.Name+" has no port", l.adviseOnPort(elem, attr))
		}
	}
	// Editors save a port that was left alone as "".
	isText := p.direction == document.Input && p.form == valueForm && p.typeFor == nil &&
		(p.typ == nil || p.typ.Type == stringType.Type && !p.required)
	if isText && !l.isUnparsedInDiff(p) || !isBlank(attr.Value) {
		l.addArg(elem, &portArgument{Attr: attr, port: p})
	}
}

// reportUnknownAttr reports an attribute that the node does not have. If the attribute holds a :=, the
// variables that it would create are not reported as unknown too.
func (l *loader) reportUnknownAttr(elem *resolvedElement, attr document.Attr, what, advice string) {
	l.reportFault(elem, attr.Pos, "%s %q%s", what, attr.Name, advice)
	l.incomplete = l.incomplete || strings.Contains(attr.Value, ":=")
}

func namesOf(ports []port) (names []string) {
	for _, p := range ports {
		names = append(names, p.name)
	}
	return names
}

// applyDefaults adds an arg for each port that an element leaves out and that has a default. It reports
// a required port that is missing, unless an unknown attribute looks like a misspelling of it.
func (l *loader) applyDefaults(elem *resolvedElement, ports []port) {
	given := map[string]bool{}
	for _, a := range elem.args {
		given[a.Name] = true
	}
	misspelt := func(p port) bool {
		return elem.faulty && l.spend(len(elem.args)*len(ports)) && slices.ContainsFunc(elem.args, func(a *portArgument) bool {
			isUnknown := !slices.ContainsFunc(ports, func(p port) bool { return p.name == a.Name })
			return isUnknown && (p.isDuration() || document.Nearest(a.Name, l.speller.Candidates(slices.Values([]string{p.name}))) != "")
		})
	}
	for _, p := range ports {
		switch {
		case !l.spend(1) || l.shouldStop():
			return
		case given[p.name]:
		case p.defaultText != "":
			l.addArg(elem, &portArgument{Attr: document.Attr{Name: p.name, Value: p.defaultText, Pos: elem.Pos, ValuePos: elem.Pos}, port: p, isDefault: true})
		case p.required && p.isDuration() && !misspelt(p):
			l.reportFault(elem, elem.Pos, "%s needs the port %q; add milliseconds, or a time with its unit, as in %[2]s=\"1.5s\"", elem.Name, p.name)
		case p.required && !misspelt(p):
			l.reportFault(elem, elem.Pos, "%s needs the port %q; add %[2]s=\"...\"", elem.Name, p.name)
		case p.isExpected && !elem.IsVersion3 && l.registry.variables[p.name] == nil:
			l.warn(elem.Pos, "the model gives tree %q the port %q, with no default; add %[2]s=\"...\"", elem.callee.ID, p.name)
		}
	}
}

// addArg parses an arg and adds it to the element. It adds even one that has a mistake, so that the port
// is not reported as missing too.
func (l *loader) addArg(elem *resolvedElement, a *portArgument) {
	if a.port.typeFor != nil {
		a.port.typ = a.port.typeFor(l.registry, elem.Element)
	}
	switch {
	case !l.readArg(elem, a):
		elem.args = append(elem.args, &portArgument{Attr: a.Attr})
	case !a.isIgnored:
		elem.args = append(elem.args, a)
	}
}

// addPiece adds an arg for a part of an attribute, such as the test of one transition. To keep names
// distinct, the arg's Name is the attribute's, a space and a number.
func (l *loader) addPiece(elem *resolvedElement, p port, piece document.Attr) *portArgument {
	a := &portArgument{Attr: piece, port: p, isPiece: true}
	if !l.readArg(elem, a) {
		a = &portArgument{Attr: piece}
	}
	a.Name, a.isPiece = fmt.Sprint(piece.Name, " ", len(elem.args)), true
	elem.args = append(elem.args, a)
	return a
}

// attrName returns the name of the attribute, for messages. It leaves out the number of a piece.
func (a *portArgument) attrName() string {
	name, _, _ := strings.Cut(a.Name, " ")
	return name
}

// readArg parses an arg's text. If that has a mistake, it reports the mistake and returns false.
func (l *loader) readArg(elem *resolvedElement, a *portArgument) bool {
	if !l.spend(argWork + len(a.Value)/32) {
		elem.faulty = true
		return false
	}
	err := l.parseArg(elem.Element, a)
	if err != nil {
		l.reportFault(elem, a.placeOf(err), "%s: %w", a.Name, err)
	}
	return err == nil
}

// parseArg sets the script, the key or the literal of an arg from its text.
func (l *loader) parseArg(el *document.Element, a *portArgument) (err error) {
	_, inBraces := keyIn(a.Value)
	if _, isNumber := script.Decimal(withoutFloatSuffix(a.Value)); a.port.form == numberForm && (inBraces || isNumber) {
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

func (l *loader) readScript(el *document.Element, a *portArgument) (err error) {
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

func (l *loader) readLiteral(el *document.Element, a *portArgument) (err error) {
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
	case l.isUnparsedInDiff(a.port):
		a.literal = unparsedLiteral{}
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

// warnOfLostBraces warns of a literal that was probably meant to be a {variable}.
func (l *loader) warnOfLostBraces(el *document.Element, a *portArgument) {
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

func (l *loader) warnOfLiteral(a *portArgument, effect string) {
	name := "name"
	if looksLikeName(a.Value) {
		name = a.Value
	}
	if !a.isDefault {
		l.warn(a.ValuePos, "%s: %.40q is no variable, %s; write {%s}", a.Name, a.Value, effect, name)
	}
}

// placeOf returns where in the attribute a mistake lies.
func (a *portArgument) placeOf(err error) document.Position {
	var mistake *script.Error
	if !errors.As(err, &mistake) || a.check != nil {
		return a.ValuePos
	}
	return a.At(mistake.Offset)
}

// listingParams returns args as the name=value texts that a tree's listing shows.
func (r *Registry) listingParams(args []*portArgument) (texts []string) {
	for _, a := range args {
		switch {
		case a.isPiece:
		case a.key != "":
			texts = append(texts, a.Name+"={"+oneLine(a.key)+"}")
		case a.script != nil:
			texts = append(texts, a.Name+`="`+oneLine(a.Value)+`"`)
		case a.port.form == literalForm && a.port.typ.Type == stringType.Type:
			texts = append(texts, a.Name+"="+oneLine(a.Value))
		default:
			texts = append(texts, a.Name+"="+r.listingText(a.Value, a.literal))
		}
	}
	return texts
}
