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

// An inferredExpr is what inference knows of an expression's type.
type inferredExpr struct {
	kind, guess      Kind   // kind may be Unknown, and guess is then the kind to fall back on
	name             string // of the variable that holds the expression's value, if there is one
	use              int    // the index in inference.uses of this mention of name
	takesSuggestions bool   // whether the surrounding expression may suggest a kind for that use
}

func inferredAs(kind Kind) inferredExpr { return inferredExpr{kind: kind, guess: kind} }

// mention records a use of a name, and returns what is known of the name.
func (in *inference) mention(name token, access Access) inferredExpr {
	in.uses = append(in.uses, Use{Name: name.text, Offset: name.offset, Access: access, Guess: Int})
	kind := cmp.Or(in.known(name.text), in.created[name.text])
	return inferredExpr{kind: kind, guess: kind, name: name.text, use: len(in.uses) - 1, takesSuggestions: access == Read || access == Update}
}

// suggest records the kind that the surrounding expression wants of t, if t is a name that is being
// read.
func (in *inference) suggest(t inferredExpr, kind, guess Kind) {
	if t.takesSuggestions {
		in.uses[t.use].addSuggestion(kind, guess)
	}
}

// addSuggestion records a kind and a guess for the use. An earlier kind wins over a later one.
func (u *Use) addSuggestion(kind, guess Kind) {
	u.Kind = cmp.Or(u.Kind, kind)
	if guess = cmp.Or(u.Kind, guess); guess != Unknown && guess != Other {
		u.Guess = guess
	}
}

// suggestAlike records that a and b are probably of one type.
func (in *inference) suggestAlike(a, b inferredExpr, guess Kind) {
	in.suggest(a, b.kind, cmp.Or(b.guess, guess))
	in.suggest(b, a.kind, cmp.Or(a.guess, guess))
	if a.name != "" && b.name != "" {
		in.uses[a.use].Like = cmp.Or(in.uses[a.use].Like, b.name)
		in.uses[b.use].Like = cmp.Or(in.uses[b.use].Like, a.name)
	}
}

func (in *inference) walk(n *node) inferredExpr {
	switch first := n.tokens[0]; n.form {
	case literalForm:
		return inferredAs(first.value.kind)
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
	case ternaryForm:
		return in.ternary(n)
	case readyForm:
		return inferredAs(Bool)
	case callForm:
		return in.call(n)
	case gameCallForm:
		return in.gameCall(n)
	default:
		return in.assignment(n.operands[0].tokens[0], first, in.walk(n.operands[1]))
	}
}

// suggestAll suggests one kind for all the operands, and returns a result of that kind.
func (in *inference) suggestAll(kind Kind, operands ...inferredExpr) inferredExpr {
	for _, t := range operands {
		in.suggest(t, kind, kind)
	}
	return inferredAs(kind)
}

func (in *inference) prefix(op token, t inferredExpr) inferredExpr {
	switch op.text {
	case "!":
		return in.suggestAll(Bool, t)
	case "~":
		return in.suggestAll(Int, t)
	}
	in.suggest(t, Unknown, Float)
	return inferredExpr{kind: t.kind, guess: cmp.Or(t.guess, Float)}
}

func (in *inference) binary(op string, left, right inferredExpr) inferredExpr {
	switch op {
	case "&&", "||":
		return in.suggestAll(Bool, left, right)
	case "&", "|", "^":
		return in.suggestAll(Int, left, right)
	case "..":
		in.suggest(left, Unknown, String)
		in.suggest(right, Unknown, String)
		return inferredAs(String)
	case "/":
		in.suggest(left, Unknown, Float)
		in.suggest(right, Unknown, Float)
		return inferredAs(Float)
	}
	in.suggest(left, right.kind, cmp.Or(right.guess, Float))
	in.suggest(right, left.kind, cmp.Or(left.guess, Float))
	return combinedType(left, right)
}

// combinedType returns what is known of the result of + - * or ?: on a and b. An int and an unknown give
// an unknown, since the second may yet prove to be a float.
func combinedType(a, b inferredExpr) inferredExpr {
	for _, kind := range []Kind{String, Float, Bool} {
		if a.kind == kind || b.kind == kind {
			return inferredAs(kind)
		}
	}
	if a.kind == Int && b.kind == Int {
		return inferredAs(Int)
	}
	return inferredExpr{guess: cmp.Or(a.guess, b.guess, Float)}
}

func (in *inference) comparison(n *node) inferredExpr {
	left := in.walk(n.operands[0])
	for i, op := range n.tokens {
		right, guess := in.walk(n.operands[i+1]), Float
		if op.is("==", "!=") {
			guess = Int
		}
		in.suggestAlike(left, right, guess)
		left = right
	}
	return inferredAs(Bool)
}

func (in *inference) ternary(n *node) inferredExpr {
	in.suggestAll(Bool, in.walk(n.operands[0]))
	yes, no := in.walk(n.operands[1]), in.walk(n.operands[2])
	in.suggest(yes, no.kind, no.guess)
	in.suggest(no, yes.kind, yes.guess)
	return combinedType(yes, no)
}

// call suggests that the arguments of a built-in function are numbers of one kind.
func (in *inference) call(n *node) inferredExpr {
	args, kind := make([]inferredExpr, len(n.operands)), Unknown
	for i, operand := range n.operands {
		if args[i] = in.walk(operand); args[i].kind.isNumber() && kind != Float {
			kind = args[i].kind
		}
	}
	result := args[0]
	for _, arg := range args {
		in.suggest(arg, kind, Float)
		result = combinedType(result, arg)
	}
	return result
}

// gameCall suggests that each argument has the type of its parameter. It records the result as a use of
// [ResultName].
func (in *inference) gameCall(n *node) inferredExpr {
	function := n.tokens[0]
	for i, operand := range n.operands {
		if arg, parameter := in.walk(operand), parameterName(function.text, i); arg.takesSuggestions {
			in.suggestAll(in.known(parameter), arg)
			in.uses[arg.use].Like = parameter
		}
	}
	function.text = ResultName(function.text)
	return in.mention(function, Read)
}

func (in *inference) assignment(name, op token, value inferredExpr) inferredExpr {
	if !op.is(":=", "=") {
		target := in.mention(name, Update)
		in.binary(strings.TrimSuffix(op.text, "="), target, value)
		target.takesSuggestions = false
		return target
	}
	access := Assign
	if op.is(":=") {
		access = Create
	}
	target := in.mention(name, access)
	in.uses[target.use].addSuggestion(value.kind, value.guess)
	in.suggestAlike(target, value, Unknown)
	if access == Create && target.kind == Unknown {
		in.created[name.text] = value.kind
		target.kind, target.guess = value.kind, value.guess
	}
	return target
}
