package script

import "strings"

// A nodeForm is the syntactic form of a node. The comment on each says what the node's tokens and
// operands are.
type nodeForm uint8

const (
	literalForm    nodeForm = iota // the literal
	nameForm                       // the name
	prefixForm                     // an operator and its operand
	chainForm                      // operators of one level, between operands
	comparisonForm                 // comparison operators, between operands
	ternaryForm                    // the ?, and three operands
	assignmentForm                 // an operator, between a name and a value
	callForm                       // a built-in function's name, and its arguments
	gameCallForm                   // the name of a function that the Env provides, and its arguments
	readyForm                      // the string in ready('name')
)

// A node is an expression as written. A run of binary operators is one node, so
// the depth of nodes is bounded by MaxDepth, however long the script.
type node struct {
	form     nodeForm
	tokens   []token
	operands []*node
	assigns  bool // whether it is an assignment, or has one inside
}

// markAssignments sets assigns in n and all its operands, and returns n.assigns.
func (n *node) markAssignments() bool {
	n.assigns = n.form == assignmentForm
	for _, operand := range n.operands {
		n.assigns = operand.markAssignments() || n.assigns
	}
	return n.assigns
}

// start returns the offset of the node's first token.
func (n *node) start() int {
	if len(n.operands) == 0 {
		return n.tokens[0].offset
	}
	return min(n.tokens[0].offset, n.operands[0].start())
}

// precedenceLevels lists the binary operators, loosest first.
var precedenceLevels = [...]struct {
	form      nodeForm
	operators []string
}{
	{chainForm, []string{"||"}},
	{chainForm, []string{"&&"}},
	{comparisonForm, []string{"==", "!=", "<", ">", "<=", ">="}},
	{chainForm, []string{"|", "^"}},
	{chainForm, []string{"&"}},
	{chainForm, []string{"+", "-", ".."}},
	{chainForm, []string{"*", "/"}},
}

// A parser is a recursive-descent parser. It keeps its first error, and from then on sees only the
// endToken.
type parser struct {
	tokens []token // those still to be read
	depth  int
	err    error
}

func parse(tokens []token) ([]*node, error) {
	if len(tokens) == 1 {
		return nil, errorAt(0, "the script is empty; write an expression such as x := 1")
	}
	p := parser{tokens: tokens}
	var statements []*node
	for p.peek().class != endToken {
		statement := p.assignment()
		statement.markAssignments()
		statements = append(statements, statement)
		p.endStatement()
	}
	return statements, p.err
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) take() token {
	t := p.peek()
	if t.class != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) fail(at token, format string, args ...any) {
	if p.err == nil {
		p.err = errorAt(at.offset, format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) expect(operator, purpose string) {
	if t := p.take(); !t.is(operator) {
		p.fail(t, "expected %q %s, but found %v", operator, purpose, t)
	}
}

func (p *parser) endStatement() {
	switch t := p.peek(); {
	case t.is(")"):
		p.fail(t, `this ")" closes nothing; remove it, or add a "("`)
	case t.is(","):
		p.fail(t, `unexpected ","; put ";" between statements, and write a float like 0.5`)
	case t.class != endToken && !t.is(";"):
		p.fail(t, `unexpected %v; put an operator or ";" before it`, t)
	}
	for p.peek().is(";") {
		p.take()
	}
}

// parseNested calls a parsing method one level of nesting deeper, and fails past MaxDepth.
func (p *parser) parseNested(rule func() *node) *node {
	if p.depth == MaxDepth {
		p.fail(p.peek(), "the script nests more than %d deep; keep a part of it in a variable", MaxDepth)
		return &node{}
	}
	p.depth++
	n := rule()
	p.depth--
	return n
}

func (p *parser) assignment() *node {
	left := p.ternary()
	if !p.peek().assigns() {
		return left
	}
	op := p.take()
	if left.form != nameForm {
		p.fail(op, "%v needs a variable's name on its left; to compare, write ==", op)
	}
	return &node{form: assignmentForm, tokens: []token{op}, operands: []*node{left, p.parseNested(p.assignment)}}
}

func (p *parser) ternary() *node {
	test := p.binary(0)
	if !p.peek().is("?") {
		return test
	}
	op := p.take()
	yes := p.parseNested(p.assignment)
	p.expect(":", "and a second branch, as in c ? a : b")
	return &node{form: ternaryForm, tokens: []token{op}, operands: []*node{test, yes, p.parseNested(p.ternary)}}
}

func (p *parser) binary(level int) *node {
	if level == len(precedenceLevels) {
		return p.operand()
	}
	first := p.binary(level + 1)
	if !p.peek().is(precedenceLevels[level].operators...) {
		return first
	}
	n := &node{form: precedenceLevels[level].form, operands: []*node{first}}
	for p.peek().is(precedenceLevels[level].operators...) {
		n.tokens = append(n.tokens, p.take())
		n.operands = append(n.operands, p.binary(level+1))
	}
	return n
}

func (p *parser) operand() *node {
	t := p.take()
	switch {
	case t.class == literalToken:
		return &node{form: literalForm, tokens: []token{t}}
	case t.class == nameToken && p.peek().is("("):
		return p.call(t)
	case t.class == nameToken:
		return &node{form: nameForm, tokens: []token{t}}
	case t.is("-", "~", "!"):
		return &node{form: prefixForm, tokens: []token{t}, operands: []*node{p.parseNested(p.operand)}}
	case t.is("("):
		inner := p.parseNested(p.assignment)
		p.expect(")", `to close the "("`)
		return inner
	}
	p.fail(t, "expected a name, a number or a 'string', but found %v", t)
	return &node{}
}

func (p *parser) call(name token) *node {
	function, isBuiltIn := builtInFunctions[name.text]
	if !isBuiltIn && !IsFunctionName(name.text) {
		p.fail(name, `%v cannot be a function; put an operator before the "("`, name)
	}
	p.take()
	n := &node{form: callForm, tokens: []token{name}}
	if !p.peek().is(")") {
		n.operands = append(n.operands, p.parseNested(p.assignment))
	}
	for p.peek().is(",") {
		p.take()
		n.operands = append(n.operands, p.parseNested(p.assignment))
	}
	p.expect(")", `or "," after an argument`)
	if !isBuiltIn {
		n.form = gameCallForm
		return n
	}
	if count := len(n.operands); count < function.minArgs || count > function.maxArgs {
		p.fail(name, "%v takes %s, but has %d", name, function.usage, count)
	}
	if p.err != nil || name.text != "ready" {
		return n
	}
	if arg := n.operands[0]; arg.form != literalForm || arg.tokens[0].value.kind != String {
		p.fail(token{offset: arg.start()}, "%v takes %s", name, function.usage)
	}
	return &node{form: readyForm, tokens: n.operands[0].tokens}
}

// operatorWords maps the words of other languages to the operators that scripts use instead.
var operatorWords = map[string]string{"and": "&&", "or": "||", "not": "!"}

// misusedWord returns the error for the first of the operatorWords in a script that does not parse, or nil.
func misusedWord(tokens []token) error {
	for i, t := range tokens[:len(tokens)-1] {
		next := tokens[i+1]
		if operator := operatorWords[strings.ToLower(t.text)]; operator != "" && (next.class == nameToken || next.class == literalToken || next.is("(", "!", "-")) {
			return errorAt(t.offset, "%v is no operator; write %s", t, operator)
		}
	}
	return nil
}
