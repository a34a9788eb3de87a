package script

import (
	"fmt"

	"github.com/kaiware-bt/kaiware/tree"
)

// A splitter divides the right side of an assignment into the two stages that update.go describes.
type splitter struct {
	compiler
	variable    string           // the name of the shared variable that is assigned
	latestValue Symbol           // that variable, as the second stage reads it
	captured    *[]capturedValue // where the second stage finds the values that the first has captured
	readers     map[*node]bool   // the nodes that read the variable, or have an operand that does
	obstacle    string           // describes a part that cannot wait for the second stage, if there is one
}

// A capturedValue is a value from the first stage, in the field of its kind.
type capturedValue struct {
	truth  bool
	whole  int64
	number float64
	text   string
}

// A captureFunc is the first stage of one part of an expression. Its verdict lets &&, || and ?: skip the
// operands that they guard.
type captureFunc func(c *tree.Context, into []capturedValue) verdict

// A verdict says whether a part of an expression is true or false whatever the shared variable holds.
type verdict int8

const (
	isFalse verdict = iota - 1
	undecided
	isTrue
)

func verdictOf(truth bool) verdict {
	if truth {
		return isTrue
	}
	return isFalse
}

// findReaders fills s.readers for n and its operands, and reports whether n reads the variable.
func (s *splitter) findReaders(n *node) bool {
	holder := s.compiled[n].symbol
	reads := n.form == nameForm && holder != nil && holder.shared != nil && holder.shared.name == s.variable
	for _, operand := range n.operands {
		reads = s.findReaders(operand) || reads
	}
	s.readers[n] = reads
	return reads
}

// split returns the expr that evaluates n in the second stage, and the function that captures its inputs
// in the first.
func (s *splitter) split(n *node) (expr, captureFunc) {
	whole, first := s.compiled[n], n.tokens[0]
	switch {
	case !s.readers[n]:
		return s.capture(whole)
	case n.assigns:
		s.obstacle = "an assignment inside its value"
	case n.form == gameCallForm:
		s.obstacle = fmt.Sprintf("the call of %v", first)
	case n.form == nameForm && whole.symbol.isField:
		s.obstacle = fmt.Sprintf("the field %v", first)
	case n.form == nameForm:
		latest := s.latestValue
		latest.isStoredNumber = whole.symbol.isStoredNumber
		return readSymbol(s.location(), first.text, latest), captureAll(nil)
	default:
		return s.splitOperands(n)
	}
	return whole, captureAll(nil)
}

func (s *splitter) splitOperands(n *node) (expr, captureFunc) {
	operands, captures := make([]expr, len(n.operands)), make([]captureFunc, len(n.operands))
	for i, operand := range n.operands {
		operands[i], captures[i] = s.split(operand)
	}
	later, _ := s.combine(n, operands) // cannot fail: n has compiled with operands of the same kinds
	switch op := n.tokens[0]; {
	case op.is("&&"):
		return later, captureUntil(isFalse, captures)
	case op.is("||"):
		return later, captureUntil(isTrue, captures)
	case op.is("!"):
		return later, func(c *tree.Context, into []capturedValue) verdict { return -captures[0](c, into) }
	case n.form == ternaryForm:
		return later, captureTernary(captures[0], captures[1], captures[2])
	}
	return later, captureAll(captures)
}

// capture splits a part that does not read the variable: the first stage evaluates all of it, and the
// second reads the captured value.
func (s *splitter) capture(e expr) (later expr, capture captureFunc) {
	switch e.kind {
	case Bool:
		later, capture = captureIn(s, e, func(v *capturedValue) *bool { return &v.truth })
	case Int:
		later, capture = captureIn(s, e, func(v *capturedValue) *int64 { return &v.whole })
	case Float:
		later, capture = captureIn(s, e, func(v *capturedValue) *float64 { return &v.number })
	case String:
		later, capture = captureIn(s, e, func(v *capturedValue) *string { return &v.text })
	default: // only a game's function takes such a value, and its call is never split
		return e, captureAll(nil)
	}
	if e.symbol != nil && e.symbol.isStoredNumber {
		later.symbol = &Symbol{isStoredNumber: true}
	}
	return later, capture
}

func captureIn[V scalar](s *splitter, e expr, field func(*capturedValue) *V) (expr, captureFunc) {
	eval, captured, i := evalOf[V](e), s.captured, len(*s.captured)
	*captured = append(*captured, capturedValue{})
	later := computedExpr(func(*tree.Context) V { return *field(&(*captured)[i]) })
	return later, func(c *tree.Context, into []capturedValue) verdict {
		var zero V
		value := eval(c)
		*field(&into[i]) = value
		return verdictOf(value != zero)
	}
}

func captureAll(captures []captureFunc) captureFunc {
	return func(c *tree.Context, into []capturedValue) verdict {
		for _, capture := range captures {
			capture(c, into)
		}
		return undecided
	}
}

// captureUntil captures the operands of && or ||, and stops after the first that decides the result.
func captureUntil(deciding verdict, captures []captureFunc) captureFunc {
	return func(c *tree.Context, into []capturedValue) verdict {
		result := -deciding
		for _, capture := range captures {
			switch capture(c, into) {
			case deciding:
				return deciding
			case undecided:
				result = undecided
			}
		}
		return result
	}
}

// captureTernary captures each branch of a ?: that the second stage may take.
func captureTernary(test, yes, no captureFunc) captureFunc {
	return func(c *tree.Context, into []capturedValue) verdict {
		switch test(c, into) {
		case isTrue:
			return yes(c, into)
		case isFalse:
			return no(c, into)
		}
		yes(c, into)
		no(c, into)
		return undecided
	}
}
