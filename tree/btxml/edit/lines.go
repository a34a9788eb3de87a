package edit

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// lines says where the lines of a text begin. One may end in LF, CR or both.
type lines struct {
	text   string
	starts []int
}

func linesOf(text string) lines {
	l := lines{text, []int{len(text) - len(strings.TrimLeft(text, "\uFEFF"))}}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			l.starts = append(l.starts, i+1)
		}
	}
	return l
}

// indexOf returns the line of an offset, from 0.
func (l lines) indexOf(offset int) int {
	after, _ := slices.BinarySearch(l.starts, offset+1)
	return max(after-1, 0)
}

func (l lines) startOf(offset int) int { return l.starts[l.indexOf(offset)] }

// endOf returns where the line of an offset ends, before its line end.
func (l lines) endOf(offset int) int {
	if i := strings.IndexAny(l.text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(l.text)
}

// indentOf returns the indentation of the line of an offset.
func (l lines) indentOf(offset int) string {
	line := l.text[l.startOf(offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// beginsLine reports whether only indentation comes before an offset.
func (l lines) beginsLine(offset int) bool {
	return l.startOf(offset)+len(l.indentOf(offset)) == offset
}

// lineEndNear returns the line end that is in use at an offset.
func (l lines) lineEndNear(offset int) string {
	switch before := l.text[:l.starts[min(l.indexOf(offset)+1, len(l.starts)-1)]]; {
	case strings.HasSuffix(before, "\r\n"):
		return "\r\n"
	case strings.HasSuffix(before, "\r"):
		return "\r"
	}
	return "\n"
}

// offsetOf takes a line and a column that count from 1.
func (l lines) offsetOf(line, column int) int {
	offset := l.starts[min(max(line, 1), len(l.starts))-1]
	for ; column > 1 && offset < len(l.text); column-- {
		_, size := utf8.DecodeRuneInString(l.text[offset:])
		offset += size
	}
	return offset
}

// A columnCounter counts on from the offset before, so that a file of one line takes no longer than another.
type columnCounter struct {
	lines
	offset, column int
}

func (l lines) counter() *columnCounter { return &columnCounter{l, l.starts[0], 1} }

func (c *columnCounter) placeOf(offset int) (line, column int) {
	if line = c.indexOf(offset); c.indexOf(c.offset) != line {
		c.offset, c.column = c.starts[line], 1
	}
	if offset >= c.offset {
		c.column += utf8.RuneCountInString(c.text[c.offset:offset])
	} else {
		c.column -= utf8.RuneCountInString(c.text[offset:c.offset])
	}
	c.offset = offset
	return line + 1, c.column
}
