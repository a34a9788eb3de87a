package script

import (
	"math"
	"strings"
)

// Kinds is a set of kinds.
type Kinds uint8

// The families of kinds. An assignment converts only within a family.
const (
	Bools   Kinds = 1 << Bool
	Numbers Kinds = 1<<Int | 1<<Float
	Strings Kinds = 1 << String
	Others  Kinds = 1 << Other
	AnyKind       = Bools | Numbers | Strings | Others
)

// Set returns the set that holds only k.
func (k Kind) Set() Kinds { return 1 << k }

// Copyable returns the kinds that can be assigned to or from a value whose kind is in ks.
func (ks Kinds) Copyable() Kinds {
	if ks&Numbers != 0 {
		return ks | Numbers
	}
	return ks
}

// Comparable returns the kinds that can be compared with a value whose kind is in ks.
func (ks Kinds) Comparable() Kinds {
	if ks&(Numbers|Bools) != 0 {
		return ks | Numbers | Bools
	}
	return ks
}

// Demands are the conditions that the types of a script's names must meet for the script to compile.
// Unlike the suggestions of a [Use], they do not depend on which types are known already.
type Demands struct {
	Limits []Limit
	Ties   []Tie
	Stores []Store
}

// A Limit says which kinds a name can have.
type Limit struct {
	Name  string
	Kinds Kinds
}

// A Tie says that two names must have copyable kinds if IsCopy is set, and otherwise comparable kinds.
type Tie struct {
	A, B   string
	IsCopy bool
}

// A Store says that the variable To gets a value that is computed from the name From, or from a literal.
type Store struct {
	From, To string // From is "" for a literal

	IsFraction bool // whether the literal has a fractional part
	IsWide     bool // whether the literal is an int that Go's int cannot hold, as on a 32-bit machine
}

// Demands returns what the script demands of its names. condition says whether the script will be
// compiled with [Script.Condition].
func (s *Script) Demands(condition bool) Demands {
	var d demandCollector
	var last operand
	for _, statement := range s.statements {
		last = d.walk(statement, "")
	}
	if condition {
		d.limit(last, Bools|Numbers)
	}
	return d.Demands
}

// A demandCollector gathers the Demands of one script.
type demandCollector struct{ Demands }

// An operand is what a demandCollector knows of an expression: the kinds that it may have, and the name,
// if any, whose family of kinds it shares.
type operand struct {
	kinds Kinds
	name  string
}

// limit demands that the name behind o, if any, has one of some kinds.
func (d *demandCollector) limit(o operand, kinds Kinds) {
	if l := (Limit{o.name, kinds}); o.name != "" && (len(d.Limits) == 0 || d.Limits[len(d.Limits)-1] != l) {
		d.Limits = append(d.Limits, l)
	}
}

// tie demands that a and b are copyable, or else comparable. It returns an operand for the family that
// they share.
func (d *demandCollector) tie(a, b operand, isCopy bool) operand {
	related := Kinds.Comparable
	if isCopy {
		related = Kinds.Copyable
	}
	switch {
	case a.name == "":
		d.limit(b, related(a.kinds))
		return operand{related(a.kinds) & related(b.kinds), b.name}
	case b.name == "":
		d.limit(a, related(b.kinds))
	case a.name != b.name:
		d.Ties = append(d.Ties, Tie{a.name, b.name, isCopy})
	}
	return a
}

// walk collects the demands of n. into names the variable that the value of n is stored in, or is "".
func (d *demandCollector) walk(n *node, into string) operand {
	all := func(kinds, result Kinds, into string) operand {
		for _, o := range n.operands {
			d.limit(d.walk(o, into), kinds)
		}
		return operand{kinds: result}
	}
	switch first := n.tokens[0]; {
	case n.form == literalForm:
		if s := (Store{To: into, IsFraction: first.value.isFraction(), IsWide: first.value.isWide()}); into != "" && (s.IsFraction || s.IsWide) {
			d.Stores = append(d.Stores, s)
		}
		return operand{kinds: first.value.kind.Set()}
	case n.form == nameForm:
		if into != "" && into != first.text {
			d.Stores = append(d.Stores, Store{From: first.text, To: into})
		}
		return operand{AnyKind, first.text}
	case n.form == readyForm:
		return operand{kinds: Bools}
	case n.form == gameCallForm:
		for i, arg := range n.operands {
			d.tie(d.walk(arg, ""), operand{AnyKind, parameterName(first.text, i)}, true)
		}
		return operand{AnyKind, ResultName(first.text)}
	case n.form == assignmentForm:
		return d.assignment(n)
	case n.form == ternaryForm:
		return d.ternary(n, into)
	case n.form == comparisonForm:
		return d.comparison(n)
	case first.is("!", "&&", "||"):
		return all(Bools|Numbers, Bools, "")
	case first.is("~", "&", "|", "^"):
		return all(Int.Set(), Numbers, "")
	case n.form == chainForm && !first.is("*", "/"):
		return d.sum(n, into)
	}
	return all(Numbers, Numbers, into)
}

func (d *demandCollector) sum(n *node, into string) operand {
	left := d.walk(n.operands[0], into)
	for i, op := range n.tokens {
		left = d.arithmetic(op.text, left, d.walk(n.operands[i+1], into))
	}
	return left
}

func (d *demandCollector) arithmetic(op string, left, right operand) operand {
	kinds := Numbers
	if op == "+" || op == ".." {
		kinds |= Strings
	}
	d.limit(left, kinds)
	d.limit(right, kinds)
	switch op {
	case "+":
		return d.tie(left, right, true)
	case "..":
		return operand{kinds: Strings}
	}
	return operand{kinds: Numbers}
}

func (d *demandCollector) comparison(n *node) operand {
	left := d.walk(n.operands[0], "")
	for _, o := range n.operands[1:] {
		right := d.walk(o, "")
		d.tie(left, right, false)
		left = right
	}
	return operand{kinds: Bools}
}

// ternary ties the two branches of a ?: only if their value is stored. In a statement they may have any
// two types.
func (d *demandCollector) ternary(n *node, into string) operand {
	d.limit(d.walk(n.operands[0], ""), Bools|Numbers)
	yes, no := d.walk(n.operands[1], into), d.walk(n.operands[2], into)
	if into == "" {
		return operand{kinds: AnyKind}
	}
	return d.tie(yes, no, true)
}

func (d *demandCollector) assignment(n *node) operand {
	op, target := n.tokens[0], operand{AnyKind, n.operands[0].tokens[0].text}
	if value := d.walk(n.operands[1], target.name); op.is(":=", "=") {
		d.tie(target, value, true)
	} else {
		d.arithmetic(strings.TrimSuffix(op.text, "="), target, value)
	}
	return target
}

// isFraction reports whether e is a constant with a fractional part.
func (e expr) isFraction() bool {
	if !e.constant || e.kind != Float {
		return false
	}
	f := evalOf[float64](e)(nil)
	return f != math.Trunc(f)
}

// isWide reports whether e is a constant int that Go's int cannot hold.
func (e expr) isWide() bool { return e.constant && e.kind == Int && IsWide(evalOf[int64](e)(nil)) }

// IsWide reports whether Go's int is too small for n on this machine.
func IsWide(n int64) bool { return int64(int(n)) != n }
