package script

import (
	"cmp"
	"strings"
)

// An inference gathers the uses of one script.
type inference struct {
	known   func(name string) Kind
	created map[string]Kind
	uses    []Use
}

// A term is what is known of an expression.
type term struct {
	kind, guess Kind
	name        string // of the variable that holds its value, if one does
	use         int    // the index of that name's latest use
	open        bool   // that use takes suggestions
}

func termOf(kind Kind) term { return term{kind: kind, guess: kind} }

// mention records a use, and returns the name as a term.
func (in *inference) mention(name token, access Access) term {
	in.uses = append(in.uses, Use{Name: name.text, Offset: name.offset, Access: access, Guess: Int})
	kind := cmp.Or(in.known(name.text), in.created[name.text])
	return term{kind: kind, guess: kind, name: name.text, use: len(in.uses) - 1, open: access == Read || access == Update}
}

// suggest records what the surroundings of t want of it, if it is a name that is
// being read.
func (in *inference) suggest(t term, kind, guess Kind) {
	if t.open {
		in.uses[t.use].hint(kind, guess)
	}
}

// hint keeps an earlier kind over a later one.
func (u *Use) hint(kind, guess Kind) {
	u.Kind = cmp.Or(u.Kind, kind)
	if guess = cmp.Or(u.Kind, guess); guess != Unknown && guess != Other {
		u.Guess = guess
	}
}

// liken records that a and b are probably of one type.
func (in *inference) liken(a, b term, guess Kind) {
	in.suggest(a, b.kind, cmp.Or(b.guess, guess))
	in.suggest(b, a.kind, cmp.Or(a.guess, guess))
	if a.name != "" && b.name != "" {
		in.uses[a.use].Like = cmp.Or(in.uses[a.use].Like, b.name)
		in.uses[b.use].Like = cmp.Or(in.uses[b.use].Like, a.name)
	}
}

func (in *inference) walk(n *node) term {
	switch first := n.tokens[0]; n.form {
	case literalForm:
		return termOf(first.value.kind)
	case nameForm:
		return in.mention(first, Read)
	case prefixForm:
		return in.prefix(first, in.walk(n.operands[0]))
	case chainForm:
		result := in.walk(n.operands[0])
		for i, op := range n.tokens {
			result = in.binary(op.text, result, in.walk(n.operands[i+1]))
		}
		return result
	case comparisonForm:
		return in.comparison(n)
	case choiceForm:
		return in.choice(n)
	case readyForm:
		return termOf(Bool)
	case callForm:
		return in.call(n)
	case gameCallForm:
		return in.gameCall(n)
	default:
		return in.assignment(n.operands[0].tokens[0], first, in.walk(n.operands[1]))
	}
}

// all suggests a kind for operands, and returns it as their result.
func (in *inference) all(kind Kind, operands ...term) term {
	for _, t := range operands {
		in.suggest(t, kind, kind)
	}
	return termOf(kind)
}

func (in *inference) prefix(op token, t term) term {
	switch op.text {
	case "!":
		return in.all(Bool, t)
	case "~":
		return in.all(Int, t)
	}
	in.suggest(t, Unknown, Float)
	return term{kind: t.kind, guess: cmp.Or(t.guess, Float)}
}

func (in *inference) binary(op string, left, right term) term {
	switch op {
	case "&&", "||":
		return in.all(Bool, left, right)
	case "&", "|", "^":
		return in.all(Int, left, right)
	case "..":
		in.suggest(left, Unknown, String)
		in.suggest(right, Unknown, String)
		return termOf(String)
	case "/":
		in.suggest(left, Unknown, Float)
		in.suggest(right, Unknown, Float)
		return termOf(Float)
	}
	in.suggest(left, right.kind, cmp.Or(right.guess, Float))
	in.suggest(right, left.kind, cmp.Or(left.guess, Float))
	return merged(left, right)
}

// merged is the result of + - * or ?: on a and b. An int leaves it open, for the
// other may yet prove a float.
func merged(a, b term) term {
	for _, kind := range []Kind{String, Float, Bool} {
		if a.kind == kind || b.kind == kind {
			return termOf(kind)
		}
	}
	if a.kind == Int && b.kind == Int {
		return termOf(Int)
	}
	return term{guess: cmp.Or(a.guess, b.guess, Float)}
}

func (in *inference) comparison(n *node) term {
	left := in.walk(n.operands[0])
	for i, op := range n.tokens {
		right, guess := in.walk(n.operands[i+1]), Float
		if op.is("==", "!=") {
			guess = Int
		}
		in.liken(left, right, guess)
		left = right
	}
	return termOf(Bool)
}

func (in *inference) choice(n *node) term {
	in.all(Bool, in.walk(n.operands[0]))
	yes, no := in.walk(n.operands[1]), in.walk(n.operands[2])
	in.suggest(yes, no.kind, no.guess)
	in.suggest(no, yes.kind, yes.guess)
	return merged(yes, no)
}

// call suggests that the arguments are numbers of one kind.
func (in *inference) call(n *node) term {
	args, kind := make([]term, len(n.operands)), Unknown
	for i, operand := range n.operands {
		if args[i] = in.walk(operand); args[i].kind.isNumber() && kind != Float {
			kind = args[i].kind
		}
	}
	result := args[0]
	for _, arg := range args {
		in.suggest(arg, kind, Float)
		result = merged(result, arg)
	}
	return result
}

// gameCall suggests that each argument is like its parameter. The result is a name of its own.
func (in *inference) gameCall(n *node) term {
	function := n.tokens[0]
	for i, operand := range n.operands {
		if arg, parameter := in.walk(operand), parameterName(function.text, i); arg.open {
			in.all(in.known(parameter), arg)
			in.uses[arg.use].Like = parameter
		}
	}
	function.text = ResultName(function.text)
	return in.mention(function, Read)
}

func (in *inference) assignment(name, op token, value term) term {
	if !op.is(":=", "=") {
		target := in.mention(name, Update)
		in.binary(strings.TrimSuffix(op.text, "="), target, value)
		target.open = false
		return target
	}
	access := Assign
	if op.is(":=") {
		access = Create
	}
	target := in.mention(name, access)
	in.uses[target.use].hint(value.kind, value.guess)
	in.liken(target, value, Unknown)
	if access == Create && target.kind == Unknown {
		in.created[name.text] = value.kind
		target.kind, target.guess = value.kind, value.guess
	}
	return target
}
