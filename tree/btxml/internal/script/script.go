// Package script compiles the scripts of tree files to typed closures.
//
// [Parse] each script of a file. To settle the type of every variable, call
// [Script.AppendUses] on each, and repeat while that teaches something new. Then compile each
// with [Script.Condition], [Script.Number] or [Script.Statement], in an [Env] that
// resolves its names. docs/scripts.md describes the language.
package script

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// The limits on a script.
const (
	MaxLength = 16 << 10 // bytes of source
	MaxDepth  = 100      // parentheses, calls, prefixes, ?: and assignments inside one another
	MaxString = 1 << 20  // bytes of a string that a script joins
)

// A Script is a parsed script. It never changes, and can be compiled any number
// of times, in different environments.
type Script struct {
	source     string
	statements []*node // at least one
	tokens     int     // how many the source has
}

// An Env resolves the names of a script while it is compiled.
type Env interface {
	// Lookup returns what a name stands for. The name is as written, with any @. If Lookup does not know a
	// dotted name such as target.hp, the compiler looks up target and reads its field.
	Lookup(name string) (Symbol, bool)

	// Names lists the names that Lookup knows. It is called only after Lookup has
	// failed, to suggest the nearest.
	Names() []string

	// Ready returns the test that a script writes as ready('name'), or an error if there is no such
	// cooldown.
	Ready(name string) (func(*tree.Context) bool, error)

	// Function returns the game's function of that name, or [Alive], or an error if there is neither.
	Function(name string) (Function, error)

	// Warn is called for code that compiles, but is probably not what its author meant.
	Warn(*Error)
}

// An Error is a mistake in a script. All errors from parsing and compiling have this type.
type Error struct {
	Offset  int    // in bytes from the start of the script, at most its length
	Message string // what is wrong and how to mend it, without the place
}

// Error returns the message alone, for the caller to put the place before it.
func (e *Error) Error() string { return e.Message }

func errorAt(offset int, format string, args ...any) error {
	return &Error{Offset: offset, Message: fmt.Sprintf(format, args...)}
}

// Parse checks the syntax of a script, and reports its first mistake. A blank
// script is a mistake.
func Parse(source string) (*Script, error) {
	if len(source) > MaxLength {
		return nil, errorAt(0, "the script is %d bytes long and the limit is %d; split it among several nodes", len(source), MaxLength)
	}
	tokens, err := lex(source)
	if err != nil {
		return nil, err
	}
	statements, err := parse(tokens)
	if err != nil {
		return nil, cmp.Or(misusedWord(tokens), err)
	}
	return &Script{source, statements, len(tokens)}, nil
}

// Size returns the number of tokens in the script, as a measure of the work of compiling it.
func (s *Script) Size() int { return s.tokens }

// IsName reports whether a script can use text as the name of a variable.
func IsName(text string) bool {
	l := lexer{source: strings.TrimSpace(text)} // only one word is read, since text may be any length
	if !l.accept(letters + "@") {
		return false
	}
	l.word()
	return l.rest() == "" && l.tokens[0].class == nameToken && !strings.Contains(text, ".")
}

// Condition compiles the script to a test of its last expression, which must be
// a bool or a number. It reports the first unknown name or wrong type.
//
// A run-time error goes to [tree.Context.Fail] with the script's text and with
// place, such as "guard.xml:12:7". Any number of goroutines may call the function.
func (s *Script) Condition(env Env, place string) (func(*tree.Context) bool, error) {
	return compiler{script: s, env: env, place: place}.condition()
}

// Number is like [Script.Condition], for a script that gives a number. A bool
// counts as 1 or 0.
func (s *Script) Number(env Env, place string) (func(*tree.Context) float64, error) {
	return compiler{script: s, env: env, place: place}.number()
}

// Statement is like [Script.Condition], for a script whose value is not needed.
func (s *Script) Statement(env Env, place string) (func(*tree.Context), error) {
	return compiler{script: s, env: env, place: place}.statements(s.statements)
}
