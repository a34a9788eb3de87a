package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Where text goes in and comes out, so that no other line changes.

// A splice puts text in the place of some bytes.
type splice struct {
	start, end int
	text       string

	// Whether text has the element that the change reports, and at which offset.
	hasResult bool
	resultAt  int
}

// spliced returns the file with splices that do not overlap, and the element that one of them reports, or else -1.
func (f *File) spliced(splices ...splice) (*File, int, error) {
	text, resultAt := textWith(f.Text, splices)
	changed, err := parse(text, true)
	if err != nil || resultAt < 0 {
		return changed, -1, err
	}
	return changed, changed.elementAt(resultAt), nil
}

// textWith returns a text with splices, and the offset of the element that one of them reports, or else -1.
func textWith(text string, splices []splice) (string, int) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	copied, resultAt := 0, -1
	for _, s := range splices {
		out.WriteString(text[copied:max(s.start, copied)])
		if s.hasResult {
			resultAt = out.Len() + s.resultAt
		}
		out.WriteString(s.text)
		copied = max(s.end, copied)
	}
	return out.String() + text[copied:], resultAt
}

// restOfLine returns where the line ends on which something in an element ends, if only comments follow it there.
func (f *File) restOfLine(in *document.Markup, offset int) (end int, ok bool) {
	for _, m := range in.Children[placeAt(in, offset):] {
		if !f.isRemark(m) || strings.Trim(f.Text[offset:m.Start], " \t") != "" {
			break
		}
		offset = m.End
	}
	end = f.lines.endOf(offset)
	return end, strings.Trim(f.Text[offset:end], " \t") == "" && end < len(f.Text)
}

// isRemark reports whether m is a comment, and no branch that is off.
func (f *File) isRemark(m *document.Markup) bool {
	if m.Name != "" {
		return false
	}
	_, off := readOffComment(f.Text[m.Start:m.End])
	return off == nil
}

// insertion puts a block among the children of an element, before the one that has a place now.
func (f *File) insertion(parent, place int, b block) splice {
	in, children := f.markups[parent], f.childrenOf(parent)
	outer, lineEnd := f.lines.indentOf(in.Start), f.lines.lineEndNear(in.Start)
	indent, after := outer+f.indentUnit(), in.InsideStart
	if place = min(max(place, 0), len(children)); place > 0 {
		after = f.markups[children[place-1]].End
	}
	if len(children) > 0 {
		if neighbor := f.markups[children[max(place-1, 0)]]; f.lines.beginsLine(neighbor.Start) {
			indent = f.lines.indentOf(neighbor.Start)
		}
	}
	s := splice{start: after, end: after}
	before, behind := lineEnd+indent, ""
	switch end, endsLine := f.restOfLine(in, after); {
	case in.InsideStart == 0:
		s.start, s.end = len(strings.TrimRight(f.Text[:in.End-len("/>")], " \t")), in.End
		before, behind = ">"+before, lineEnd+outer+"</"+in.Name+">"
	case endsLine:
		s.start, s.end = end, end
	case in.InsideStart == in.InsideEnd && f.lines.beginsLine(in.Start):
		behind = lineEnd + outer
	default: // its siblings share a line
		before = ""
	}
	comments := block{text: b.text[:b.first], indent: b.indent}.at(indent, lineEnd)
	s.text, s.hasResult, s.resultAt = before+b.at(indent, lineEnd)+behind, true, len(before)+len(comments)
	return s
}

// removal takes out the text from start to end, with its lines if nothing else is on them.
func (f *File) removal(start, end int) splice {
	lineEnd := f.lines.endOf(end)
	spaces := len(f.Text[end:lineEnd]) - len(strings.TrimLeft(f.Text[end:lineEnd], " \t"))
	switch {
	case !f.lines.beginsLine(start):
		return splice{start: start, end: end}
	case end+spaces < lineEnd:
		return splice{start: start, end: end + spaces}
	}
	// With the line end before it, since that is what an insertion adds.
	lineStart := f.lines.startOf(start)
	return splice{start: lineStart - len(f.lines.lineEndNear(lineStart-1)), end: lineEnd}
}

// withRemarks returns where an element begins and ends, along with the comments on the lines just above it
// and at the end of its last.
func (f *File) withRemarks(element int) (start, end int) {
	m, in := f.markups[element], f.markups[f.Elements[element].Parent]
	start, end = m.Start, m.End
	for _, above := range slices.Backward(in.Children[:placeAt(in, start)]) {
		isJustAbove := f.lines.indexOf(above.End)+1 == f.lines.indexOf(start) && strings.TrimSpace(f.Text[above.End:start]) == ""
		if !isJustAbove || !f.isRemark(above) || !f.lines.beginsLine(above.Start) {
			break
		}
		start = above.Start
	}
	if !f.lines.beginsLine(start) {
		return start, end
	}
	if lineEnd, endsLine := f.restOfLine(in, end); endsLine {
		end = len(strings.TrimRight(f.Text[:lineEnd], " \t"))
	}
	return start, end
}

// placeAt returns the place of an element's first child that begins at an offset or later.
func placeAt(in *document.Markup, offset int) int {
	place, _ := slices.BinarySearchFunc(in.Children, offset, func(m *document.Markup, offset int) int { return m.Start - offset })
	return place
}
