package scenario

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A text is a part of a line of a scenario file, which knows its place.
type text struct {
	value string
	pos   document.Position
}

// slice returns the bytes from start to end, without the spaces around them.
func (t text) slice(start, end int) text {
	value := strings.TrimLeftFunc(t.value[start:end], unicode.IsSpace)
	t.pos.Column += utf8.RuneCountInString(t.value[:end-len(value)])
	t.value = strings.TrimRightFunc(value, unicode.IsSpace)
	return t
}

func (t text) from(start int) text { return t.slice(start, len(t.value)) }

// find returns the offset of the first character outside quotes that is wanted, or else the length of the text.
// An apostrophe inside a word, or without a partner, opens no quote.
func (t text) find(isWanted func(previous, r rune) bool) int {
	quotedUntil, previous := 0, ' '
	for i, r := range t.value {
		switch {
		case i < quotedUntil:
		case isWanted(previous, r):
			return i
		case (r == '"' || r == '\'') && !unicode.IsLetter(previous) && !unicode.IsDigit(previous):
			quotedUntil = i + 2 + strings.IndexRune(t.value[i+1:], r)
		}
		previous = r
	}
	return len(t.value)
}

func (t text) withoutComment() text {
	return t.slice(0, t.find(func(previous, r rune) bool { return r == '#' && unicode.IsSpace(previous) }))
}

// cutWord returns the first word, in which quoted spaces do not count, and the rest.
func (t text) cutWord() (word, rest text) {
	end := t.find(func(_, r rune) bool { return unicode.IsSpace(r) })
	return t.slice(0, end), t.from(end)
}

// cutAtWord splits the text around the first of its words that is in words. If none is, before is the whole text.
func (t text) cutAtWord(words ...string) (before text, found string, after text) {
	for rest := t; rest.value != ""; {
		start := len(t.value) - len(rest.value)
		var word text
		if word, rest = rest.cutWord(); slices.Contains(words, word.value) {
			return t.slice(0, start), word.value, rest
		}
	}
	return t, "", t.from(len(t.value))
}

// cutEnding takes a word and the one word after it, such as "for 2s", off the end. Without those, all is before.
func (t text) cutEnding(word string) (before, last text, ok bool) {
	for rest := t; ; {
		_, found, after := rest.cutAtWord(word)
		if found == "" {
			return t, after, false
		}
		if next, more := after.cutWord(); next.value != "" && more.value == "" {
			before = t.slice(0, len(t.value)-len(after.value))
			return before.slice(0, len(before.value)-len(word)), after, true
		}
		rest = after
	}
}

// cutAtEquals splits "name = value".
func (t text) cutAtEquals() (name, value text, ok bool) {
	at := t.find(func(_, r rune) bool { return r == '=' })
	if at == 0 || at == len(t.value) {
		return t, t, false
	}
	return t.slice(0, at), t.from(at + 1), true
}

// unquoted returns the value without the quotes around it, if it has any.
func (t text) unquoted() string {
	if v := t.value; len(v) >= 2 && (v[0] == '"' || v[0] == '\'') && v[len(v)-1] == v[0] {
		return v[1 : len(v)-1]
	}
	return t.value
}

// errorf returns a mistake at the start of the text.
func (t text) errorf(format string, args ...any) error {
	var mistake document.Errors
	mistake.Addf(t.pos, format, args...)
	return mistake[0]
}

// explain puts the place of the text on an error, which may be nil.
func (t text) explain(err error) error {
	if err == nil {
		return nil
	}
	return t.errorf("%w", err)
}
