package document

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A tag is an XML element as written.
type tag struct {
	name     string
	pos      Position
	attrs    []Attr
	text     string
	children []*tag
	markup   *Markup // nil except in ReadMarkup
}

// value returns an attribute's value without padding, or "" if it is absent.
func (t *tag) value(name string) string {
	a, _ := findAttr(t.attrs, name)
	return strings.TrimSpace(a.Value)
}

// A parser reads the XML of one file, and stops at the first mistake.
//
// It stands in for encoding/xml, which gives no positions for attributes and
// refuses the raw "&" and "<" that BehaviorTree.CPP lets people write in them.
type parser struct {
	rest             string          // what is left to read
	pos              Position        // of rest
	parts            *int            // elements and attributes, counted over all files
	declaredEntities map[string]bool // the names that the DOCTYPE declares
	hasRoot          bool            // whether the outermost element has been read
	openTrees        int             // how many BehaviorTree elements are open
	warnf            func(pos Position, format string, args ...any)
	end              int // the length of the text if the parser keeps markup, and otherwise zero
}

// parse returns the outermost element of a file, or an [*Error].
func parse(file string, data []byte, parts *int, warnf func(Position, string, ...any)) (*tag, error) {
	p := parser{pos: Position{file, 1, 1}, parts: parts, declaredEntities: map[string]bool{}, warnf: warnf}
	var err error
	if p.rest, err = Decode(data); err != nil {
		return nil, errorAt(p.pos, "%v", err)
	}
	return p.file()
}

func (p *parser) file() (*tag, error) {
	if err := p.skipOutside(); err != nil {
		return nil, err
	}
	switch {
	case p.rest == "":
		return nil, errorAt(p.pos, "the file is empty; it needs a <root> element")
	case !p.at("<"):
		return nil, p.expected("<root>")
	}
	root, err := p.element(1)
	if err != nil {
		return nil, err
	}
	p.hasRoot = true
	if err := p.skipOutside(); err != nil {
		return nil, err
	}
	if p.rest != "" {
		return nil, p.expected("nothing more after </" + root.name + ">")
	}
	return root, nil
}

func errorAt(pos Position, format string, args ...any) error {
	return &Error{Pos: pos, Msg: fmt.Sprintf(format, args...)}
}

func (p *parser) expected(what string) error {
	if p.rest == "" {
		return errorAt(p.pos, "expected %s, but the file ends; is it cut short?", what)
	}
	_, size := utf8.DecodeRuneInString(p.rest)
	if err := p.checkText(p.rest[:size], p.pos); err != nil {
		return err
	}
	line, _, _ := strings.Cut(p.rest[1:], "\n")
	if err := checkMergeMarkers(p.rest[:1]+line, p.pos, true); err != nil {
		return err
	}
	return errorAt(p.pos, "expected %s, found %.20q", what, p.rest[:1]+line)
}

func (p *parser) at(prefix string) bool { return strings.HasPrefix(p.rest, prefix) }

// take consumes n bytes.
func (p *parser) take(n int) string {
	s := p.rest[:n]
	p.rest, p.pos = p.rest[n:], p.pos.after(s)
	return s
}

// accept consumes prefix if it comes next.
func (p *parser) accept(prefix string) bool {
	ok := p.at(prefix)
	if ok {
		p.take(len(prefix))
	}
	return ok
}

func (p *parser) takeWhile(ok func(rune) bool) string {
	return p.take(len(p.rest) - len(strings.TrimLeftFunc(p.rest, ok)))
}

func (p *parser) skipSpace() { p.takeWhile(unicode.IsSpace) }

func (p *parser) name() string {
	return p.takeWhile(func(r rune) bool {
		return 'a' <= r && r <= 'z' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || strings.ContainsRune("_-.:·・", r)
	})
}

// enclosed consumes start, which comes next, and all up to and including end.
// It returns what lies between them.
func (p *parser) enclosed(start, end, what string) (string, error) {
	inner, _, ok := strings.Cut(p.rest[len(start):], end)
	if !ok {
		return "", errorAt(p.pos, "this %s never ends; close it with %s", what, end)
	}
	p.take(len(start) + len(inner) + len(end))
	return inner, nil
}

// skipCommentOrInstruction consumes a comment or a processing instruction, if one comes next.
func (p *parser) skipCommentOrInstruction() (skipped bool, err error) {
	switch {
	case p.at("<!--"):
		_, err = p.enclosed("<!--", "-->", "comment")
	case p.at("<?"):
		_, err = p.enclosed("<?", "?>", "declaration")
	default:
		return false, nil
	}
	return true, err
}

// skipOutside consumes what may stand before and after the outermost element.
func (p *parser) skipOutside() error {
	for {
		if err := p.skipStrayText(); err != nil {
			return err
		}
		skipped, err := p.skipCommentOrInstruction()
		if !skipped && (p.at("<!DOCTYPE") || p.at("<!doctype")) {
			skipped, err = true, p.skipDoctype()
		}
		if !skipped || err != nil {
			return err
		}
	}
}

// skipDoctype consumes a DOCTYPE, and notes only the names of its entities.
func (p *parser) skipDoctype() error {
	start := p.pos
	for depth := 0; p.rest != ""; {
		skipped, err := p.skipCommentOrInstruction()
		switch {
		case skipped:
		case p.at(`"`), p.at("'"):
			_, err = p.enclosed(p.rest[:1], p.rest[:1], "string")
		case p.accept("<!ENTITY"):
			depth++
			p.skipSpace()
			p.declaredEntities[p.name()] = true
		case p.accept("<"):
			depth++
		case p.accept(">"):
			if depth--; depth == 0 {
				return nil
			}
		default:
			_, size := utf8.DecodeRuneInString(p.rest)
			p.take(size)
		}
		if err != nil {
			return err
		}
	}
	return errorAt(start, "this DOCTYPE never ends; close it with >")
}

// countPart counts one more element or attribute, and returns an error past MaxParts.
func (p *parser) countPart() error {
	if *p.parts++; *p.parts > MaxParts {
		return errorAt(p.pos, "more than %d elements and attributes in a file and its includes; load fewer trees at once", MaxParts)
	}
	return nil
}

// element consumes an element, whose "<" comes next.
func (p *parser) element(depth int) (*tag, error) {
	t := &tag{pos: p.pos}
	if p.end > 0 {
		t.markup = &Markup{Start: p.offset()}
		defer func() { t.markup.End = p.offset() }()
	}
	if depth > MaxDepth {
		return nil, errorAt(t.pos, "elements nest more than %d deep; flatten the tree", MaxDepth)
	}
	if err := p.countPart(); err != nil {
		return nil, err
	}
	if err := checkMergeMarkers(p.rest[:min(len(p.rest), len("<<<<<<<"))], p.pos, true); err != nil {
		return nil, err
	}
	p.take(len("<"))
	p.skipSpace()
	if t.name = p.name(); t.name == "" {
		return nil, p.expected("an element's name after <")
	}
	if t.markup != nil {
		t.markup.Name, t.markup.NameEnd = t.name, p.offset()
	}
	for {
		p.skipSpace()
		switch {
		case p.accept("/>"):
			return t, nil
		case p.accept(">"):
			return t, p.content(t, depth)
		}
		if err := p.attribute(t); err != nil {
			return nil, err
		}
	}
}

// attribute consumes one attribute and adds it to t.
func (p *parser) attribute(t *tag) error {
	if err := p.countPart(); err != nil {
		return err
	}
	a, start := Attr{Pos: p.pos}, p.offset()
	if a.Name = p.name(); a.Name == "" {
		return p.brokenTag(t, "an attribute, > or /> in <"+t.name+">")
	}
	if p.skipSpace(); !p.accept("=") {
		return p.brokenTag(t, `="value" after `+a.Name)
	}
	if p.skipSpace(); !p.at(`"`) && !p.at("'") {
		return p.brokenTag(t, "the value of "+a.Name+" in straight quotes")
	}
	quote := p.rest[:1]
	a.ValuePos = p.pos.after(quote)
	written, err := p.enclosed(quote, quote, "value")
	if err != nil {
		return err
	}
	if err := p.checkText(written, a.ValuePos); err != nil {
		return err
	}
	if _, laterLines, ok := strings.Cut(written, "\n"); ok {
		if err := checkMergeMarkers(laterLines, a.ValuePos.after(written[:len(written)-len(laterLines)]), false); err != nil {
			return err
		}
	}
	if a.Value = unescape(written); a.Value != written {
		a.written = written
	}
	if _, repeated := findAttr(t.attrs, a.Name); repeated {
		return errorAt(a.Pos, "<%s> has the attribute %s twice; remove one", t.name, a.Name)
	}
	if len(t.attrs) == MaxAttrs {
		return errorAt(a.Pos, "<%s> has more than %d attributes; remove some", t.name, MaxAttrs)
	}
	if t.attrs = append(t.attrs, a); t.markup != nil {
		t.markup.Attrs = append(t.markup.Attrs, MarkupAttr{a.Name, unescape(lineEnds.Replace(written)), start, p.offset() - len(written) - 1, p.offset()})
	}
	return nil
}

// brokenTag returns the error for a mistake inside a start tag. If the previous value ends in "=", it
// has most likely run on to the next attribute's quote, so the error blames that value.
func (p *parser) brokenTag(t *tag, expected string) error {
	if n := len(t.attrs); n > 0 && p.rest != "" && strings.HasSuffix(t.attrs[n-1].Value, "=") {
		last := t.attrs[n-1]
		return errorAt(last.Pos, "the value of %s ends at the wrong quote; close it, and write a quote inside it as &quot; or &apos;", last.Name)
	}
	return p.expected(expected)
}

// content consumes what follows t's start tag, up to and including its end tag.
func (p *parser) content(t *tag, depth int) error {
	if t.name == "BehaviorTree" {
		p.openTrees++
		defer func() { p.openTrees-- }()
	}
	var text strings.Builder
	inside := p.offset()
	for !p.at("</") {
		var piece string
		var child *tag
		start, isComment := p.offset(), p.at("<!--")
		skipped, err := p.skipCommentOrInstruction()
		switch {
		case skipped:
			if isComment && t.markup != nil {
				t.markup.Children = append(t.markup.Children, &Markup{Start: start, End: p.offset()})
			}
		case p.rest == "":
			err = errorAt(t.pos, "the file ends before </%s>; is it cut short?", t.name)
		case p.at("<![CDATA["):
			piece, err = p.enclosed("<![CDATA[", "]]>", "CDATA section")
		case p.at("<"):
			child, err = p.element(depth + 1)
			if t.children = append(t.children, child); err == nil && t.markup != nil {
				t.markup.Children = append(t.markup.Children, child.markup)
			}
		default:
			piece, err = p.text(t)
		}
		if err != nil {
			return err
		}
		text.WriteString(piece)
	}
	if t.markup != nil {
		t.markup.InsideStart, t.markup.InsideEnd = inside, p.offset()
	}
	t.text = strings.ToValidUTF8(strings.TrimSpace(text.String()), "\uFFFD")
	return p.endTag(t)
}

// text consumes the characters up to the next "<".
func (p *parser) text(in *tag) (string, error) {
	start := p.pos
	written := p.takeWhile(func(r rune) bool { return r != '<' })
	if err := p.checkStrayText(written, start, in); err != nil {
		return "", err
	}
	return unescape(written), p.checkText(written, start)
}

func (p *parser) endTag(t *tag) error {
	start := p.pos
	p.take(len("</"))
	name := p.name()
	if p.skipSpace(); !p.accept(">") && !p.skipEndTagAttributes(t) {
		return p.expected("> to end </" + name)
	}
	if name != t.name {
		return errorAt(start, "</%s> does not match <%s> on line %d; close that with </%[2]s> or />", name, t.name, t.pos.Line)
	}
	return nil
}

// checkText returns an error for the first character or entity that would be misread in s, a value or a
// text that begins at start.
func (p *parser) checkText(s string, start Position) error {
	for i, r := range s {
		switch {
		case r == 0:
			return errorAt(start.after(s[:i]), "a zero byte; save the file as UTF-8, unless it is damaged or half written")
		case strings.HasPrefix(s[i:], "\x1b$"): // ISO 2022 is valid UTF-8, and would load garbled
			return errorAt(start.after(s[:i]), "an escape into another character set; save the file as UTF-8")
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD"):
			return errorAt(start.after(s[:i]), `bytes that are no character in the file's encoding; save it as UTF-8, or name its encoding in <?xml version="1.0" encoding="..."?>`)
		case r == '&':
			if name := referenceName(s[i:]); name != "" && p.declaredEntities[name] && entities[name] == 0 {
				return errorAt(start.after(s[:i]), "a DOCTYPE's entities are not expanded; write the text of &%s; here", name)
			}
		}
	}
	return nil
}
