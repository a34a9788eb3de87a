package document

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Error is one mistake in a file.
type Error struct {
	Pos Position
	Msg string // what is wrong and how to mend it

	cause error
}

// Error returns "file:line:column: message".
func (e *Error) Error() string {
	if e.Pos == (Position{}) {
		return e.Msg
	}
	return e.Pos.String() + ": " + e.Msg
}

// Unwrap returns the error that the message was made from with %w, or nil.
func (e *Error) Unwrap() error { return e.cause }

// Errors is a list of mistakes. The zero value is empty and ready to use.
type Errors []*Error

// Addf adds a mistake, formatted as by [fmt.Errorf]. It truncates very long arguments and messages.
func (l *Errors) Addf(pos Position, format string, args ...any) {
	args = slices.Clone(args)
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = shorten(text, longestArgument)
		}
	}
	err := fmt.Errorf(format, args...)
	*l = append(*l, &Error{Pos: pos, Msg: shorten(err.Error(), 4*longestArgument), cause: errors.Unwrap(err)})
}

// longestArgument is the most bytes of one string in a message. It keeps [MaxErrors] messages small,
// however long the names in them.
const longestArgument = 1200

func shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "..."
}

// Merge adds the mistakes of an [Errors] or an [*Error], and any other error as
// a mistake without a position. It ignores nil.
func (l *Errors) Merge(err error) {
	var list Errors
	var one *Error
	switch {
	case errors.As(err, &list):
		*l = append(*l, list...)
	case errors.As(err, &one):
		*l = append(*l, one)
	case err != nil:
		l.Addf(Position{}, "%w", err)
	}
}

// Err returns nil for an empty list, and otherwise an [Errors] sorted by file,
// line and column, without repeats.
func (l Errors) Err() error {
	if len(l) == 0 {
		return nil
	}
	sorted := slices.SortedFunc(slices.Values(l), compare)
	return Errors(slices.CompactFunc(sorted, func(a, b *Error) bool { return compare(a, b) == 0 }))
}

// Sort puts the list in the order of [Errors.Err], but keeps any repeats.
func (l Errors) Sort() { slices.SortFunc(l, compare) }

func compare(a, b *Error) int { return cmp.Or(comparePlaces(a.Pos, b.Pos), cmp.Compare(a.Msg, b.Msg)) }

func comparePlaces(a, b Position) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// Error returns the mistakes, one a line.
func (l Errors) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the mistakes, for [errors.Is] and [errors.As].
func (l Errors) Unwrap() []error {
	errs := make([]error, len(l))
	for i, e := range l {
		errs[i] = e
	}
	return errs
}
