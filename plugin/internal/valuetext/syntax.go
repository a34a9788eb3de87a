package valuetext

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Quotes, brackets and separators.

var needsNoQuotes = regexp.MustCompile(`^[\pL\pN._+/-]+$`)

func quoteIfNeeded(text string) string {
	if needsNoQuotes.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func isQuoted(text string) bool { return unquoted(text) != text }

// unquoted reads a string in double quotes, as Go or JSON writes it, or in a script's single ones. It
// returns any other text as it is.
func unquoted(text string) string {
	if len(text) >= 2 && text[0] == '\'' && strings.IndexByte(text[1:], '\'') == len(text)-2 {
		return text[1 : len(text)-1]
	}
	if !strings.HasPrefix(text, `"`) {
		return text
	}
	inside, err := strconv.Unquote(text)
	if err != nil && json.Unmarshal([]byte(text), &inside) != nil {
		return text
	}
	return inside
}

var quotedPrefix = regexp.MustCompile(`^("(\\.|[^\\"])*"|'[^']*')`)

// outermost yields the offsets of the bytes that are in no quotes or brackets, and of the brackets that
// close the outermost ones. An apostrophe inside a word opens no quote.
func outermost(text string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, depth := 0, 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '"' || c == '\'' && (i == 0 || strings.IndexByte(" ([{,;:=", text[i-1]) >= 0):
				i += max(len(quotedPrefix.FindString(text[i:]))-1, 0)
				continue
			case c == '(' || c == '[' || c == '{':
				depth++
			case c == ')' || c == ']' || c == '}':
				depth = max(depth-1, 0)
			}
			if depth == 0 && !yield(i) {
				return
			}
		}
	}
}

// enclosedParts returns the parts of "[a, b]" for a list, or else of "{a, b}".
func enclosedParts(text string, isList bool) (parts []string, isEnclosed bool) {
	brackets := "{}"
	if isList {
		brackets = "[]"
	}
	for end := range outermost(text) {
		if end == len(text)-1 && text[0] == brackets[0] && text[end] == brackets[1] {
			return split(text[1:end], ",;"), true
		}
		break
	}
	return nil, false
}

// split cuts a text at some separators, and drops empty parts.
func split(text, separators string) (parts []string) {
	start := 0
	cut := func(end int) {
		if part := strings.TrimSpace(text[start:end]); part != "" {
			parts = append(parts, part)
		}
		start = end + 1
	}
	for i := range outermost(text) {
		if strings.IndexByte(separators, text[i]) >= 0 {
			cut(i)
		}
	}
	cut(len(text))
	return parts
}

// splitPairs is split for pairs without brackets around them, which spaces may part too, as in "X=3 Y=4".
func splitPairs(text string) (pairs []string) {
	for _, part := range split(text, ",;") {
		words := split(part, " ")
		if slices.ContainsFunc(words, func(word string) bool { return strings.Index(word, "=") <= 0 }) {
			words = []string{part}
		}
		pairs = append(pairs, words...)
	}
	return pairs
}

// cutPair splits "name: value" or "name=value". A colon with a space after it comes first, since a key may have others.
func cutPair(text string) (name, value string, isPair bool) {
	for _, separator := range []string{": ", "=", ":"} {
		for i := range outermost(text) {
			if strings.HasPrefix(text[i:], separator) {
				return strings.TrimSpace(text[:i]), text[i+1:], true
			}
		}
	}
	return "", "", false
}

func withoutSpaces(text string) string { return strings.Join(strings.Fields(text), "") }
