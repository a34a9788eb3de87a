package document

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// longestName bounds the work spent on one comparison.
const longestName = 100

// Nearest returns the candidate that name is most likely a misspelling of, or "" if none is close. It
// ignores case, and the order of the candidates does not matter.
func Nearest(name string, candidates []string) string {
	if len(name) > utf8.UTFMax*longestName || utf8.RuneCountInString(name) > longestName {
		return ""
	}
	want := []rune(strings.ToLower(name))
	best, least := "", max(1, len(want)/3)
	for _, c := range candidates {
		if c == "" || len(c) > 2*utf8.UTFMax*longestName {
			continue
		}
		have := []rune(strings.ToLower(c))
		if max(len(have)-len(want), len(want)-len(have)) > least {
			continue
		}
		if d := editDistance(want, have); d < least || d == least && (best == "" || c < best) {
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

// A Speller bounds the work that one load spends on suggestions. The zero value is ready to use.
type Speller struct{ spent int }

// spellerWork is a Speller's budget, in steps of [editDistance]. Spending it all takes a few hundredths
// of a second.
const spellerWork = 10_000_000

// Candidates collects names to pass to [Nearest] or [Suggest], and counts the work of comparing with
// them. It returns nil once the budget is spent.
func (s *Speller) Candidates(names iter.Seq[string]) (all []string) {
	if s.spent > spellerWork {
		return nil
	}
	for name := range names {
		length := min(len(name), 2*longestName)
		if s.spent += 50 + len(name) + length*length; s.spent > spellerWork {
			return nil
		}
		all = append(all, name)
	}
	return all
}

// IsSlip reports whether two names differ by at most one typo, ignoring case.
func IsSlip(a, b string) bool {
	return len(a) < longestName && len(b) < longestName && editDistance([]rune(strings.ToLower(a)), []rune(strings.ToLower(b))) <= 1
}

// editDistance counts the insertions, deletions, replacements and swaps of
// neighbors that turn a into b.
func editDistance(a, b []rune) int {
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
