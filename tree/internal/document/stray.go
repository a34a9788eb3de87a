package document

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// checkMergeMarkers returns an error for the first conflict marker that a merge has left in text. A row
// of = counts only if isStray says that no text belongs here, since in prose it may be an underline.
func checkMergeMarkers(text string, start Position, isStray bool) error {
	offset := 0
	for line := range strings.Lines(text) {
		word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if word == "<<<<<<<" || word == "|||||||" || word == ">>>>>>>" || isStray && word == "=======" {
			return errorAt(start.after(text[:offset+strings.Index(line, word)]), "%s is left over from a merge; keep one version, and remove the markers", word)
		}
		offset += len(line)
	}
	return nil
}

// hasLostElement reports whether text holds what remains of an element that has lost its "<".
func hasLostElement(text string) bool {
	for {
		before, after, found := strings.Cut(text, "/>")
		last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, " \t\n\f\r"))
		if !found || unicode.IsLetter(last) || last == '"' || last == '\'' {
			return found
		}
		text = after
	}
}

// checkStrayText warns of text that means nothing where it stands. in is the enclosing element, or nil
// outside the root. It returns an error for a merge marker or the remains of an element, which show that
// a part of a tree is doubled or missing.
func (p *parser) checkStrayText(text string, start Position, in *tag) error {
	trimmed := strings.TrimLeftFunc(text, unicode.IsSpace)
	if trimmed == "" {
		return nil
	}
	isStray := in == nil || p.openTrees > 0 || in.name == "root" || in.name == "TreeNodesModel"
	if err := checkMergeMarkers(text, start, isStray); err != nil {
		return err
	}
	start = start.after(text[:len(text)-len(trimmed)])
	_, isPort := directions[in.nameOrNone()]
	looksLikeElement := !isPort && strings.Contains(text, "/>")
	switch {
	case looksLikeElement && (p.openTrees > 0 || in.nameOrNone() == "root") && hasLostElement(text):
		return errorAt(start, "this text looks like an element; begin it with <, or remove it")
	case isStray || looksLikeElement:
		line, _, _ := strings.Cut(trimmed, "\n")
		p.warnf(start, "the text %.30q is ignored; remove it, or make it a <!-- comment -->", strings.TrimSpace(line))
	}
	return nil
}

func (t *tag) nameOrNone() string {
	if t == nil {
		return ""
	}
	return t.name
}

// skipStrayText consumes and checks text outside the outermost element. Text at the start of a file is
// left for the caller to refuse, unless a <root> follows.
func (p *parser) skipStrayText() error {
	text, _, beforeTag := strings.Cut(p.rest, "<")
	if !p.hasRoot && (!beforeTag || !strings.Contains(p.rest[:min(len(p.rest), len(text)+lookAhead)], "<root")) {
		p.skipSpace()
		return nil
	}
	start := p.pos
	if err := p.checkText(text, start); err != nil {
		return err
	}
	return p.checkStrayText(p.take(len(text)), start, nil)
}

// lookAhead is how many bytes after stray text are searched for a <root>, which shows that the file is a
// tree file after all.
const lookAhead = 200

// skipEndTagAttributes consumes the rest of an end tag with a warning, if the rest is only attributes.
// It reports whether it did.
func (p *parser) skipEndTagAttributes(t *tag) bool {
	ahead, attributes := *p, &tag{name: t.name}
	for !ahead.accept(">") {
		if ahead.attribute(attributes) != nil {
			return false
		}
		ahead.skipSpace()
	}
	p.warnf(p.pos, "an end tag has no attributes; write </%s>", t.name)
	*p = ahead
	return true
}
