package document

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestReference bounds the search for the ";" that ends a reference.
const longestReference = 64

var entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

// referenceName returns x if s begins with "&x;", and otherwise "".
func referenceName(s string) string {
	if s[0] != '&' {
		return ""
	}
	if name, _, ok := strings.Cut(s[1:min(len(s), longestReference)], ";"); ok {
		return name
	}
	return ""
}

// firstChar decodes the character or reference that s begins with, and returns its size in s. An "&"
// that starts no known reference stands for itself, because people write "a && b" in scripts.
func firstChar(s string) (r rune, size int) {
	name := referenceName(s)
	if r, ok := entities[name]; ok {
		return r, len(name) + len("&;")
	}
	if digits, ok := strings.CutPrefix(name, "#"); ok {
		base := 10
		if hex, ok := strings.CutPrefix(strings.ToLower(digits), "x"); ok {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseUint(digits, base, 31); err == nil && n > 0 && utf8.ValidRune(rune(n)) {
			return rune(n), len(name) + len("&;")
		}
	}
	return utf8.DecodeRuneInString(s)
}

// unescape resolves the references in s.
func unescape(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := firstChar(s)
		b.WriteRune(r)
		s = s[size:]
	}
	return b.String()
}

// At returns the position of the byte of a.Value at the given offset, or of
// the value's end for an offset beyond it.
func (a Attr) At(offset int) Position { return a.ValuePos.after(a.writtenBefore(offset)) }

// writtenBefore returns a.Value[:offset] as the file spells it, with its references unresolved.
func (a Attr) writtenBefore(offset int) string {
	if a.written == "" {
		return a.Value[:min(max(offset, 0), len(a.Value))]
	}
	end := 0
	for offset > 0 && end < len(a.written) {
		r, size := firstChar(a.written[end:])
		offset -= utf8.RuneLen(r)
		end += size
	}
	return a.written[:end]
}

// Cut returns a.Value[:start] and a.Value[end:], each as an Attr with the right position.
func (a Attr) Cut(start, end int) (before, after Attr) {
	before, after = a, a
	skipped := a.writtenBefore(end)
	before.Value, after.Value, after.ValuePos = a.Value[:start], a.Value[end:], a.ValuePos.after(skipped)
	if a.written != "" {
		before.written, after.written = a.writtenBefore(start), a.written[len(skipped):]
	}
	return before, after
}

// Trimmed returns the attribute without the spaces around its value.
func (a Attr) Trimmed() Attr {
	_, a = a.Cut(0, len(a.Value)-len(strings.TrimLeftFunc(a.Value, unicode.IsSpace)))
	a, _ = a.Cut(len(strings.TrimSpace(a.Value)), len(a.Value))
	return a
}

// after returns the position that follows text, which starts at p.
func (p Position) after(text string) Position {
	if i := strings.LastIndexByte(text, '\n'); i >= 0 {
		p.Line += strings.Count(text, "\n")
		p.Column, text = 1, text[i+1:]
	}
	p.Column += utf8.RuneCountInString(text)
	return p
}
