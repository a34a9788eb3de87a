package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenClass uint8

const (
	endToken tokenClass = iota
	nameToken
	literalToken
	operatorToken
)

type token struct {
	class  tokenClass
	text   string // as written: a string keeps its quotes, and so never equals an operator
	offset int
	value  *expr // of a literal
}

func (t token) is(operators ...string) bool { return slices.Contains(operators, t.text) }

func (t token) assigns() bool { return t.is(":=", "=", "+=", "-=", "*=", "/=") }

// String names the token in a message.
func (t token) String() string {
	if t.class == endToken {
		return "the end of the script"
	}
	return fmt.Sprintf("%.40q", t.text)
}

// operators lists the longer operators first, so that the first match is the right one.
var operators = strings.Fields(":= += -= *= /= == != <= >= && || .. = ? : < > | ^ & + - * / ~ ! ( ) , ;")

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdefABCDEF"
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
)

type lexer struct {
	source    string
	start, at int // the bounds of the token that is being read
	tokens    []token
}

// lex splits a script into tokens. The last is always an endToken.
func lex(source string) ([]token, error) {
	l := lexer{source: source, tokens: make([]token, 0, len(source)+1)}
	for {
		l.at = len(source) - len(strings.TrimLeftFunc(source[l.at:], unicode.IsSpace))
		l.start = l.at
		if l.at == len(source) {
			l.emit(endToken, nil)
			return l.tokens, nil
		}
		if err := l.next(); err != nil {
			return nil, err
		}
	}
}

func (l *lexer) text() string { return l.source[l.start:l.at] }
func (l *lexer) rest() string { return l.source[l.at:] }

func (l *lexer) emit(class tokenClass, value *expr) {
	l.tokens = append(l.tokens, token{class, l.text(), l.start, value})
}

func (l *lexer) emitLiteral(value expr) { l.emit(literalToken, &value) }

func (l *lexer) nextIsIn(set string) bool {
	return l.at < len(l.source) && strings.IndexByte(set, l.source[l.at]) >= 0
}

func (l *lexer) accept(set string) bool {
	seen := l.nextIsIn(set)
	if seen {
		l.at++
	}
	return seen
}

func (l *lexer) acceptRun(set string) bool {
	from := l.at
	for l.nextIsIn(set) {
		l.at++
	}
	return l.at > from
}

func (l *lexer) next() error {
	switch {
	case l.nextIsIn(digits):
		return l.number()
	case l.accept(`'"`):
		return l.quoted()
	case l.accept(letters + "@"):
		l.word()
		return nil
	}
	return l.operator()
}

// word reads a name with its fields, such as target.pos.X, as one token.
func (l *lexer) word() {
	l.acceptRun(letters + digits)
	if text := l.text(); text == "true" || text == "false" {
		l.emitLiteral(constantExpr(text == "true"))
		return
	}
	for l.nextIsField() {
		l.accept(".")
		l.acceptRun(letters + digits)
	}
	l.emit(nameToken, nil)
}

func (l *lexer) nextIsField() bool {
	rest := l.rest()
	return len(rest) > 1 && rest[0] == '.' && strings.IndexByte(letters, rest[1]) >= 0
}

func (l *lexer) quoted() error {
	quote := l.text()
	content, _, closed := strings.Cut(l.rest(), quote)
	if !closed {
		return errorAt(l.start, "this string is never closed; end it with %s", quote)
	}
	l.at += len(content) + len(quote)
	l.emitLiteral(constantExpr(content))
	return nil
}

func (l *lexer) number() error {
	read, complete := l.scanNumber()
	if !complete || l.nextIsIn(letters) {
		l.acceptRun(letters + digits)
		return errorAt(l.start, "%.40q is not a number; write one like 12, 0x1F, 1.5 or 1e3", l.text())
	}
	value, err := read(l.text())
	if err != nil {
		return errorAt(l.start, "%.40q does not fit in 64 bits; use a smaller number", l.text())
	}
	l.emitLiteral(value)
	return nil
}

// scanNumber moves past a number. It returns the function that parses that form of number, and whether
// all the digits that the form needs were there.
func (l *lexer) scanNumber() (read func(string) (expr, error), complete bool) {
	l.acceptRun(digits)
	if l.text() == "0" && l.accept("xX") {
		return func(text string) (expr, error) { return readInt(text[2:], 16) }, l.acceptRun(hexDigits)
	}
	read, complete = func(text string) (expr, error) { return readInt(text, 10) }, true
	if !strings.HasPrefix(l.rest(), "..") && l.accept(".") {
		read, complete = readFloat, l.acceptRun(digits)
	}
	if complete && l.accept("eE") {
		l.accept("+-")
		read, complete = readFloat, l.acceptRun(digits)
	}
	return read, complete
}

func readInt(text string, base int) (expr, error) {
	n, err := strconv.ParseInt(text, base, 64)
	return constantExpr(n), err
}

func readFloat(text string) (expr, error) {
	f, err := strconv.ParseFloat(text, 64)
	return constantExpr(f), err
}

func (l *lexer) operator() error {
	for _, op := range operators {
		if strings.HasPrefix(l.rest(), op) {
			l.at += len(op)
			l.emit(operatorToken, nil)
			return nil
		}
	}
	r, _ := utf8.DecodeRuneInString(l.rest())
	mend := "remove it, or put it in a 'string'"
	switch r {
	case '.':
		mend = "write a float like 0.5 or a field like target.hp, or join strings with .."
	case '%':
		mend = "there is no remainder operator"
	case '{', '}':
		mend = "write a variable's name without braces"
	}
	return errorAt(l.at, "unexpected %q; %s", r, mend)
}
