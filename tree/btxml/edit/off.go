package edit

import (
	"strings"

	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A branch that is off is a comment, so every loader passes over it, mistakes and all:
//
//	<!--off <Sequence> ... </Sequence> -->
//
// A comment cannot hold two hyphens in a row. So wherever the branch has two with only tildes between
// them, or nothing, they get one tilde more.
const offStart, offEnd = "<!--off ", " -->"

func offComment(element string) string { return offStart + changeTildes(element, +1) + offEnd }

// readOffComment returns the text of the element in a comment, and its markup. That is nil for any other comment.
func readOffComment(comment string) (string, *document.Markup) {
	inner, hasStart := strings.CutPrefix(comment, offStart)
	inner, hasEnd := strings.CutSuffix(inner, offEnd)
	if !hasStart || !hasEnd {
		return "", nil
	}
	inner = changeTildes(inner, -1)
	if m, _, err := document.ReadMarkup(inner); err == nil && m.Start == 0 && m.End == len(inner) {
		return inner, m
	}
	return "", nil
}

func changeTildes(text string, change int) string {
	parts := strings.Split(text, "-")
	for i := 1; i < len(parts)-1; i++ {
		if strings.Trim(parts[i], "~") == "" {
			parts[i] = strings.Repeat("~", max(len(parts[i])+change, 0))
		}
	}
	return strings.Join(parts, "-")
}
