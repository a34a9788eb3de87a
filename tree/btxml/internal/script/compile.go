package script

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A compiler checks the types of a script as it builds the closures.
type compiler struct {
	script *Script
	env    Env
	place  string

	// compiled records the expr of each node inside an assignment to a shared variable, for the splitter to
	// reuse. It is nil outside such an assignment.
	compiled map[*node]expr
}

// A location is what a run-time error says of where it happened: a place in a file, and the script's
// source, which is "" for a port that reads a field. Closures keep a location rather than the compiler,
// so that a tree does not keep the syntax tree and the Env alive.
type location struct{ place, source string }

func (cp compiler) location() *location { return &location{cp.place, cp.script.source} }

// fail raises a run-time error, and does not return. c is nil in the second stage of an assignment to a
// shared variable: see update.go.
func (s *location) fail(c *tree.Context, cause error) {
	err := fmt.Errorf("%s: %w", s.place, cause)
	if s.source != "" {
		err = fmt.Errorf("%w, in script `%s`", err, s.source)
	}
	if c == nil {
		panic(secondStageFault{err})
	}
	c.Fail(err)
}

func (cp compiler) statements(statements []*node) (func(*tree.Context), error) {
	compiled, err := cp.compileAll(statements)
	if err != nil {
		return nil, err
	}
	return runAll(compiled), nil
}

func runAll(statements []expr) func(*tree.Context) {
	effects := make([]func(*tree.Context), len(statements))
	for i, statement := range statements {
		effects[i] = statement.asStatement()
	}
	return inOrder(effects...)
}

func (cp compiler) condition() (func(*tree.Context) bool, error) {
	last := len(cp.script.statements) - 1
	assignments := decidingAssignments(cp.script.statements[last])
	compiled, err := cp.compileAll(cp.script.statements)
	if err != nil {
		return nil, preferComparison(err, assignments)
	}
	test, err := asBool(cp.script.statements[last].tokens[0], compiled[last])
	if err != nil {
		return nil, preferComparison(err, assignments)
	}
	for _, n := range assignments {
		cp.env.Warn(suggestComparison(n))
	}
	if last > 0 {
		test = test.after(runAll(compiled[:last]))
	}
	if cp.onlyReadsVariables(cp.script.statements) {
		return tree.VariableTest(evalOf[bool](test)), nil
	}
	return evalOf[bool](test), nil
}

func (cp compiler) warnf(at token, format string, args ...any) {
	cp.env.Warn(&Error{at.offset, fmt.Sprintf(format, args...)})
}

// decidingAssignments returns each = whose value decides a condition, and so was probably meant as ==.
func decidingAssignments(n *node) (found []*node) {
	switch op := n.tokens[0]; {
	case n.form == assignmentForm && op.is("="):
		return []*node{n}
	case n.form == ternaryForm:
		return decidingAssignments(n.operands[0])
	case op.is("!", "&&", "||"):
		for _, operand := range n.operands {
			found = append(found, decidingAssignments(operand)...)
		}
	}
	return found
}

func suggestComparison(assignment *node) *Error {
	name := assignment.operands[0].tokens[0]
	return &Error{assignment.tokens[0].offset, fmt.Sprintf("= stores a value in %v; to compare, write ==", name)}
}

// preferComparison replaces an error about one of a condition's assignments with the advice to write ==.
// The original advice, on how to store a value, would mislead.
func preferComparison(err error, assignments []*node) error {
	var mistake *Error
	if errors.As(err, &mistake) {
		for _, n := range assignments {
			if mistake.Offset == n.tokens[0].offset || mistake.Offset == n.operands[0].tokens[0].offset {
				return suggestComparison(n)
			}
		}
	}
	return err
}

// onlyReadsVariables reports whether some compiled nodes have no sensor, no field
// behind a pointer, no cooldown, no call of the game and no assignment.
func (cp compiler) onlyReadsVariables(nodes []*node) bool {
	for _, n := range nodes {
		if n.form == nameForm {
			if symbol, _ := cp.lookUp(n.tokens[0]); !symbol.isVariable && !symbol.constant {
				return false
			}
		}
		if n.form == assignmentForm || n.form == readyForm || n.form == gameCallForm || !cp.onlyReadsVariables(n.operands) {
			return false
		}
	}
	return true
}

func (cp compiler) number() (func(*tree.Context) float64, error) {
	statements := cp.script.statements
	if len(statements) > 1 {
		return nil, errorAt(statements[1].tokens[0].offset, "it must be one expression; remove the ;")
	}
	e, err := cp.compile(statements[0])
	if err != nil {
		return nil, err
	}
	if e.kind != Bool && !e.kind.isNumber() {
		return nil, errorAt(statements[0].tokens[0].offset, "%v is no number; write an expression that gives one", e)
	}
	if cp.onlyReadsVariables(statements) {
		return tree.VariableTest(evalOf[float64](e.convertTo(Float))), nil
	}
	return evalOf[float64](e.convertTo(Float)), nil
}

// asBool converts e to a bool.
func asBool(at token, e expr) (expr, error) {
	if e.kind != Bool && !e.kind.isNumber() {
		return expr{}, errorAt(at.offset, "%v is neither true nor false; use a comparison, such as name != ''", e)
	}
	return e.convertTo(Bool), nil
}

func (cp compiler) compileAll(nodes []*node) ([]expr, error) {
	compiled := make([]expr, len(nodes))
	for i, n := range nodes {
		var err error
		if compiled[i], err = cp.compile(n); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

func (cp compiler) compile(n *node) (e expr, err error) {
	var operands []expr
	if n.form == assignmentForm {
		e, err = cp.assignment(n)
	} else if operands, err = cp.compileAll(n.operands); err == nil {
		e, err = cp.combine(n, operands)
	}
	if cp.compiled != nil {
		cp.compiled[n] = e
	}
	return e, err
}

// combine compiles any node but an assignment, given its compiled operands.
func (cp compiler) combine(n *node, operands []expr) (expr, error) {
	switch first := n.tokens[0]; n.form {
	case literalForm:
		return *first.value, nil
	case nameForm:
		return cp.name(first)
	case prefixForm:
		return cp.prefix(first, operands[0])
	case chainForm:
		return cp.chain(n, operands)
	case comparisonForm:
		return comparison(n.tokens, operands)
	case ternaryForm:
		return ternary(first, operands[0], operands[1], operands[2])
	case readyForm:
		return cp.ready(first)
	case callForm:
		return cp.builtInCall(n, operands)
	default:
		return cp.gameCall(n, operands)
	}
}

// lookUp returns the symbol of a name. A name with dots is a field, unless the Env knows the whole name.
func (cp compiler) lookUp(name token) (Symbol, error) {
	if symbol, ok := cp.env.Lookup(name.text); ok {
		return symbol, nil
	}
	owner := name
	owner.text, _, _ = strings.Cut(name.text, ".")
	root, ok := cp.env.Lookup(owner.text)
	if !ok {
		return Symbol{}, cp.unknownNameError(owner)
	}
	return fieldOf(root, name, cp.location())
}

func (cp compiler) name(name token) (expr, error) {
	symbol, err := cp.lookUp(name)
	if err != nil {
		return expr{}, err
	}
	return readSymbol(cp.location(), name.text, symbol), nil
}

func (cp compiler) unknownNameError(name token) error {
	if nearest := document.Nearest(name.text, append([]string{"true", "false"}, cp.env.Names()...)); nearest != "" {
		return errorAt(name.offset, "unknown variable %v; did you mean %q?", name, nearest)
	}
	return errorAt(name.offset, "unknown variable %v; create it with := or, if it is text, put it in quotes", name)
}

// readSymbol returns an expr that reads a symbol. name is for run-time errors.
func readSymbol(at *location, name string, symbol Symbol) expr {
	e := symbol.value
	if symbol.isUnsigned64 {
		e = applyUnary(at, e, func(n int64) (int64, error) {
			if n < 0 {
				return 0, fmt.Errorf("%s is %d, which overflows a 64-bit int", name, uint64(n))
			}
			return n, nil
		})
	}
	e.symbol = &symbol
	return e
}

// ternary compiles test ? yes : no. If the branches have no kind in common, the
// result can be run but has no value.
func ternary(op token, test, yes, no expr) (expr, error) {
	test, err := asBool(op, test)
	if err != nil {
		return expr{}, err
	}
	switch {
	case yes.kind == Bool && no.kind == Bool:
		return ternaryOf[bool](test, yes, no), nil
	case yes.kind == String && no.kind == String:
		return ternaryOf[string](test, yes, no), nil
	case yes.kind == Int && no.kind == Int:
		return ternaryOf[int64](test, yes, no), nil
	case yes.kind.isNumber() && no.kind.isNumber():
		return ternaryOf[float64](test, yes.convertTo(Float), no.convertTo(Float)), nil
	}
	unused := constantExpr(false)
	either := ternaryOf[bool](test, unused.after(yes.asStatement()), unused.after(no.asStatement()))
	return expr{kind: Other, effect: either.asStatement()}, nil
}

func ternaryOf[V scalar](test, yes, no expr) expr {
	holds, first, second := evalOf[bool](test), evalOf[V](yes), evalOf[V](no)
	return pureExpr(func(c *tree.Context) V {
		if holds(c) {
			return first(c)
		}
		return second(c)
	}, test, yes, no)
}
