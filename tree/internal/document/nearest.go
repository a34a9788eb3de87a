package document

import (
	"fmt"
	"strings"
)

// longestName bounds the work spent on one comparison.
const longestName = 100

// Nearest returns the candidate that name is most likely a misspelling of, or
// "" if none is close. Case counts for nothing, and the order of the candidates
// does not matter.
func Nearest(name string, candidates []string) string {
	want := []rune(strings.ToLower(name))
	if len(want) > longestName {
		return ""
	}
	best, least := "", max(1, len(want)/3)
	for _, c := range candidates {
		have := []rune(strings.ToLower(c))
		if max(len(have)-len(want), len(want)-len(have)) > least {
			continue
		}
		if d := distance(want, have); d < least || d == least && (best == "" || c < best) {
			best, least = c, d
		}
	}
	return best
}

// Suggest returns `; did you mean "x"?` for the [Nearest] candidate, to end a
// message with, or "" if none is close.
func Suggest(name string, candidates []string) string {
	if near := Nearest(name, candidates); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbors that turn a into b.
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
