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

	// compiled keeps the parts of an assignment to a shared variable, for its splitter. It is nil outside one.
	compiled map[*node]expr
}

// A site is where a script stands, or a port that reads a field, whose source is "". Closures keep this, and not the compiler, so
// that a tree does not keep the syntax and the Env alive.
type site struct{ place, source string }

func (k compiler) site() *site { return &site{k.place, k.script.source} }

// fail does not return. c is nil at the end of the frame: see update.go.
func (s *site) fail(c *tree.Context, cause error) {
	err := fmt.Errorf("%s: %w", s.place, cause)
	if s.source != "" {
		err = fmt.Errorf("%w, in script `%s`", err, s.source)
	}
	if c == nil {
		panic(lateFault{err})
	}
	c.Fail(err)
}

func (k compiler) effects(statements []*node) (func(*tree.Context), error) {
	compiled, err := k.compileAll(statements)
	if err != nil {
		return nil, err
	}
	return runAll(compiled), nil
}

func runAll(statements []expr) func(*tree.Context) {
	effects := make([]func(*tree.Context), len(statements))
	for i, statement := range statements {
		effects[i] = statement.run()
	}
	return inOrder(effects...)
}

func (k compiler) condition() (func(*tree.Context) bool, error) {
	last := len(k.script.statements) - 1
	assignments := decidingAssignments(k.script.statements[last])
	compiled, err := k.compileAll(k.script.statements)
	if err != nil {
		return nil, preferComparison(err, assignments)
	}
	test, err := truth(k.script.statements[last].tokens[0], compiled[last])
	if err != nil {
		return nil, preferComparison(err, assignments)
	}
	for _, n := range assignments {
		k.env.Warn(suggestComparison(n))
	}
	if last > 0 {
		test = test.after(runAll(compiled[:last]))
	}
	if k.onlyReadsVariables(k.script.statements) {
		return tree.VariableTest(evalOf[bool](test)), nil
	}
	return evalOf[bool](test), nil
}

func (k compiler) warnf(at token, format string, args ...any) {
	k.env.Warn(&Error{at.offset, fmt.Sprintf(format, args...)})
}

// decidingAssignments finds each = whose value decides a condition.
func decidingAssignments(n *node) (found []*node) {
	switch op := n.tokens[0]; {
	case n.form == assignmentForm && op.is("="):
		return []*node{n}
	case n.form == choiceForm:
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

// preferComparison replaces an error about one of a condition's assignments,
// whose advice on how to store a value would mislead.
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
func (k compiler) onlyReadsVariables(nodes []*node) bool {
	for _, n := range nodes {
		if n.form == nameForm {
			if symbol, _ := k.lookUp(n.tokens[0]); !symbol.isVariable && !symbol.constant {
				return false
			}
		}
		if n.form == assignmentForm || n.form == readyForm || n.form == gameCallForm || !k.onlyReadsVariables(n.operands) {
			return false
		}
	}
	return true
}

func (k compiler) number() (func(*tree.Context) float64, error) {
	statements := k.script.statements
	if len(statements) > 1 {
		return nil, errorAt(statements[1].tokens[0].offset, "it must be one expression; remove the ;")
	}
	e, err := k.compile(statements[0])
	if err != nil {
		return nil, err
	}
	if e.kind != Bool && !e.kind.isNumber() {
		return nil, errorAt(statements[0].tokens[0].offset, "%v is no number; write an expression that gives one", e)
	}
	if k.onlyReadsVariables(statements) {
		return tree.VariableTest(evalOf[float64](e.to(Float))), nil
	}
	return evalOf[float64](e.to(Float)), nil
}

// truth converts e to a bool.
func truth(at token, e expr) (expr, error) {
	if e.kind != Bool && !e.kind.isNumber() {
		return expr{}, errorAt(at.offset, "%v is neither true nor false; use a comparison, such as name != ''", e)
	}
	return e.to(Bool), nil
}

func (k compiler) compileAll(nodes []*node) ([]expr, error) {
	compiled := make([]expr, len(nodes))
	for i, n := range nodes {
		var err error
		if compiled[i], err = k.compile(n); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

func (k compiler) compile(n *node) (e expr, err error) {
	var operands []expr
	if n.form == assignmentForm {
		e, err = k.assignment(n)
	} else if operands, err = k.compileAll(n.operands); err == nil {
		e, err = k.combine(n, operands)
	}
	if k.compiled != nil {
		k.compiled[n] = e
	}
	return e, err
}

// combine compiles any node but an assignment, given its compiled operands.
func (k compiler) combine(n *node, operands []expr) (expr, error) {
	switch first := n.tokens[0]; n.form {
	case literalForm:
		return *first.value, nil
	case nameForm:
		return k.name(first)
	case prefixForm:
		return k.prefix(first, operands[0])
	case chainForm:
		return k.chain(n, operands)
	case comparisonForm:
		return comparison(n.tokens, operands)
	case choiceForm:
		return choice(first, operands[0], operands[1], operands[2])
	case readyForm:
		return k.ready(first)
	case callForm:
		return k.call(n, operands)
	default:
		return k.gameCall(n, operands)
	}
}

// lookUp takes a name with dots for a field, unless the Env knows the whole of it.
func (k compiler) lookUp(name token) (Symbol, error) {
	if symbol, ok := k.env.Lookup(name.text); ok {
		return symbol, nil
	}
	owner := name
	owner.text, _, _ = strings.Cut(name.text, ".")
	root, ok := k.env.Lookup(owner.text)
	if !ok {
		return Symbol{}, k.unknown(owner)
	}
	return fieldOf(root, name, k.site())
}

func (k compiler) name(name token) (expr, error) {
	symbol, err := k.lookUp(name)
	if err != nil {
		return expr{}, err
	}
	return read(k.site(), name.text, symbol), nil
}

func (k compiler) unknown(name token) error {
	if nearest := document.Nearest(name.text, append([]string{"true", "false"}, k.env.Names()...)); nearest != "" {
		return errorAt(name.offset, "unknown variable %v; did you mean %q?", name, nearest)
	}
	return errorAt(name.offset, "unknown variable %v; create it with := or, if it is text, put it in quotes", name)
}

// read returns the value of a symbol, which errors call name.
func read(at *site, name string, symbol Symbol) expr {
	e := symbol.value
	if symbol.wraps {
		e = checked(at, e, func(n int64) (int64, error) {
			if n < 0 {
				return 0, fmt.Errorf("%s is %d, which overflows a 64-bit int", name, uint64(n))
			}
			return n, nil
		})
	}
	e.holder = &symbol
	return e
}

// choice compiles test ? yes : no. If the branches have no kind in common, the
// result can be run but has no value.
func choice(op token, test, yes, no expr) (expr, error) {
	test, err := truth(op, test)
	if err != nil {
		return expr{}, err
	}
	switch {
	case yes.kind == Bool && no.kind == Bool:
		return pick[bool](test, yes, no), nil
	case yes.kind == String && no.kind == String:
		return pick[string](test, yes, no), nil
	case yes.kind == Int && no.kind == Int:
		return pick[int64](test, yes, no), nil
	case yes.kind.isNumber() && no.kind.isNumber():
		return pick[float64](test, yes.to(Float), no.to(Float)), nil
	}
	unused := constant(false)
	either := pick[bool](test, unused.after(yes.run()), unused.after(no.run()))
	return expr{kind: Other, effect: either.run()}, nil
}

func pick[V scalar](test, yes, no expr) expr {
	holds, first, second := evalOf[bool](test), evalOf[V](yes), evalOf[V](no)
	return derived(func(c *tree.Context) V {
		if holds(c) {
			return first(c)
		}
		return second(c)
	}, test, yes, no)
}
