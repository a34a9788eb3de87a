package btxml

import (
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// The best evidence gives a variable its type, unless one of its ports, literals or scripts cannot
// take that type. This file collects those constraints, and infer.go weighs the evidence.

// constraints are the limits that a variable's uses put on its type.
type constraints struct {
	excluded script.Kinds // the kinds that it cannot have
	ties     []tie
	ports    []*portArgument       // the typed ports that use it: one for each type and direction
	literals []string              // stored in it, so its type must parse them
	admitted map[reflect.Type]bool // caches whether its ports and literals can take each type

	hasAlternatives bool // whether turnDown has proposed its alternatives

	feeds        []*fileVariable // the variables that get values computed from this one
	getsFraction bool            // whether a float literal or a float port's value reaches it
	getsNumber   bool            // whether a literal that is a number reaches it
	getsWideInt  bool            // whether a literal reaches it that Go's int cannot hold, as on a 32-bit machine
}

// A tie links a variable to another that it is copied to or from, if isCopy is set, or else compared
// with.
type tie struct {
	other  *fileVariable
	isCopy bool
}

// limit narrows the kinds that a variable may have, and passes that on to the variables tied to it. It
// ignores a limit that would leave no kind: that mistake is reported where it stands, when the tree is
// built.
func (t *typeInferrer) limit(fv *fileVariable, kinds script.Kinds) {
	type change struct {
		*fileVariable
		kinds script.Kinds
	}
	for todo := []change{{fv, kinds}}; len(todo) > 0; {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		left := next.kinds &^ next.excluded
		if left == 0 || left == script.AnyKind&^next.excluded || !t.spend(len(next.ties)) {
			continue
		}
		next.excluded = script.AnyKind &^ left
		for _, tie := range next.ties {
			todo = append(todo, change{tie.other, tie.passOn(left)})
		}
	}
}

func (t tie) passOn(kinds script.Kinds) script.Kinds {
	if t.isCopy {
		return kinds.Copyable()
	}
	return kinds.Comparable()
}

func (t *typeInferrer) tie(a, b *fileVariable, isCopy bool) {
	for _, pair := range [][2]*fileVariable{{a, b}, {b, a}} {
		from, to := pair[0], tie{pair[1], isCopy}
		if from.typ != nil {
			from.excluded = script.AnyKind &^ from.typ.kind().Set()
		}
		from.ties = append(from.ties, to)
		t.limit(to.other, to.passOn(script.AnyKind&^from.excluded))
	}
}

// constrainByScript adds the demands of a script to the constraints of its variables. variableOf returns
// the variable of a name.
func (t *typeInferrer) constrainByScript(a *portArgument, variableOf func(name string) *fileVariable) {
	if a.demands == nil {
		demands := a.script.Demands(a.port.form != statementForm)
		a.demands = &demands
	}
	for _, l := range a.demands.Limits {
		t.limit(variableOf(l.Name), l.Kinds)
	}
	for _, tie := range a.demands.Ties {
		t.tie(variableOf(tie.A), variableOf(tie.B), tie.IsCopy)
	}
	for _, store := range a.demands.Stores {
		if to := variableOf(store.To); store.From == "" {
			to.getsFraction, to.getsWideInt = to.getsFraction || store.IsFraction, to.getsWideInt || store.IsWide
		} else {
			from := variableOf(store.From)
			from.feeds = append(from.feeds, to)
		}
	}
}

func (t *typeInferrer) constrainByPort(fv *fileVariable, a *portArgument) {
	typ := a.port.typ
	if slices.ContainsFunc(fv.ports, func(b *portArgument) bool { return b.port.typ.Type == typ.Type && b.writes() == a.writes() }) {
		return
	}
	fv.ports = append(fv.ports, a)
	switch {
	case a.isTextInput():
		t.limit(fv, script.AnyKind&^script.Others)
	case !a.writes() && typ.convertsNumbers():
		t.limit(fv, script.Numbers)
	default:
		fv.getsFraction = fv.getsFraction || typ.kind() == script.Float
		t.limit(fv, typ.kind().Set())
	}
}

func (t *typeInferrer) constrainByLiteral(fv *fileVariable, text string) {
	natural := naturalType(text)
	fv.literals = append(fv.literals, text)
	fv.getsFraction = fv.getsFraction || natural == floatType
	fv.getsNumber = fv.getsNumber || natural == floatType || natural == intType
	if n, ok := wholeNumber(text); ok && script.IsWide(n) {
		fv.getsWideInt = true
	}
}

// takes reports whether a typed port can use a variable of some type.
func (a *portArgument) takes(typ *valueType) bool {
	return a.port.typ.Type == typ.Type || !a.writes() && a.port.typ.canRead(typ) || a.isTextInput() && typ.kind() != script.Other
}

// admits reports whether a variable's constraints allow a type.
func (t *typeInferrer) admits(fv *fileVariable, typ *valueType) bool {
	if fv.excluded&typ.kind().Set() != 0 {
		return false
	}
	if len(fv.ports)+len(fv.literals) == 0 {
		return true
	}
	verdict, known := fv.admitted[typ.Type]
	if !known {
		verdict = !slices.ContainsFunc(fv.ports, func(a *portArgument) bool { return !a.takes(typ) }) && t.parsesAll(typ, fv.literals)
		if fv.admitted == nil {
			fv.admitted = map[reflect.Type]bool{}
		}
		fv.admitted[typ.Type] = verdict
	}
	return verdict
}

func (t *typeInferrer) parsesAll(typ *valueType, literals []string) bool {
	return !slices.ContainsFunc(literals, func(text string) bool {
		_, err := t.parse(typ, text)
		return err != nil
	})
}

// alternatives returns the types to try, best first, for a variable whose constraints forbid the
// proposed type.
func (t *typeInferrer) alternatives(fv *fileVariable) []*valueType {
	all := []*valueType{intType, floatType, boolType, stringType}
	if len(fv.literals) == 0 {
		return all
	}
	all = slices.Insert(all, 0, commonType(fv.literals))
	for _, member := range t.registry.constants[strings.TrimSpace(fv.literals[0])] {
		all = append(all, member.typ)
	}
	return append(all, durationType)
}

// limitByLiterals rules out bool, or the numbers, for a variable that may be a string and whose literals
// do not all parse as those. It must run after the ports have given their types, since such a type may
// have literals of its own.
func (t *typeInferrer) limitByLiterals(fv *fileVariable) {
	if fv.typ != nil || len(fv.literals) == 0 || fv.excluded&script.Strings != 0 {
		return
	}
	kinds := script.Strings | script.Others
	for _, typ := range t.alternatives(fv) {
		if kinds&typ.kind().Set() == 0 && t.parsesAll(typ, fv.literals) {
			kinds |= typ.kind().Set().Copyable()
		}
	}
	t.limit(fv, kinds)
}

// spreadFlag copies a flag from each variable that has it to all the variables that it feeds, directly
// or not.
func spreadFlag(variables []*fileVariable, flag func(*fileVariable) *bool) {
	todo := slices.DeleteFunc(slices.Clone(variables), func(fv *fileVariable) bool { return !*flag(fv) })
	for len(todo) > 0 {
		fv := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, fed := range fv.feeds {
			if !*flag(fed) {
				*flag(fed), todo = true, append(todo, fed)
			}
		}
	}
}
