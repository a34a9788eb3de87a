package btxml

import (
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// The best evidence gives a variable its type, unless something that the variable meets cannot
// take that type. This file knows what each can take, and infer.go weighs the evidence.

// constraints are what a variable meets.
type constraints struct {
	excluded script.Kinds
	ties     []tie
	ports    []*arg // one for each type and direction
	literals []string
	verdicts map[reflect.Type]bool // of its ports and literals

	hasAlternatives bool // whether they have been proposed

	feeds        []*cell // the variables that get values worked out from this one
	getsFraction bool
	getsNumber   bool // whether a literal that is a number reaches it
	getsWideInt  bool // whether one does that Go's int cannot hold, as on a 32-bit machine
}

// A tie is another variable that one is copied to or from, or else compared with.
type tie struct {
	other  *cell
	isCopy bool
}

// limit narrows the kinds of a variable, and of all that are tied to it. A limit that leaves no
// kind is a mistake, which is reported where it stands, once the variable has a type.
func (t *typer) limit(c *cell, kinds script.Kinds) {
	type change struct {
		*cell
		kinds script.Kinds
	}
	for todo := []change{{c, kinds}}; len(todo) > 0; {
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

func (t *typer) tie(a, b *cell, isCopy bool) {
	for _, pair := range [][2]*cell{{a, b}, {b, a}} {
		from, to := pair[0], tie{pair[1], isCopy}
		if from.typ != nil {
			from.excluded = script.AnyKind &^ from.typ.kind().Set()
		}
		from.ties = append(from.ties, to)
		t.limit(to.other, to.passOn(script.AnyKind&^from.excluded))
	}
}

// meetScript adds the demands of a script. cellOf gives a name's variable.
func (t *typer) meetScript(a *arg, cellOf func(name string) *cell) {
	if a.demands == nil {
		demands := a.script.Demands(a.port.form != statementForm)
		a.demands = &demands
	}
	for _, l := range a.demands.Limits {
		t.limit(cellOf(l.Name), l.Kinds)
	}
	for _, tie := range a.demands.Ties {
		t.tie(cellOf(tie.A), cellOf(tie.B), tie.IsCopy)
	}
	for _, store := range a.demands.Stores {
		if to := cellOf(store.To); store.From == "" {
			to.getsFraction, to.getsWideInt = to.getsFraction || store.IsFraction, to.getsWideInt || store.IsWide
		} else {
			from := cellOf(store.From)
			from.feeds = append(from.feeds, to)
		}
	}
}

func (t *typer) meetPort(c *cell, a *arg) {
	typ := a.port.typ
	if slices.ContainsFunc(c.ports, func(b *arg) bool { return b.port.typ.Type == typ.Type && b.writes() == a.writes() }) {
		return
	}
	c.ports = append(c.ports, a)
	switch {
	case a.isTextInput():
		t.limit(c, script.AnyKind&^script.Others)
	case !a.writes() && typ.converts():
		t.limit(c, script.Numbers)
	default:
		c.getsFraction = c.getsFraction || typ.kind() == script.Float
		t.limit(c, typ.kind().Set())
	}
}

func (t *typer) meetLiteral(c *cell, text string) {
	natural := naturalType(text)
	c.literals = append(c.literals, text)
	c.getsFraction = c.getsFraction || natural == floatType
	c.getsNumber = c.getsNumber || natural == floatType || natural == intType
	if n, ok := wholeNumber(text); ok && script.IsWide(n) {
		c.getsWideInt = true
	}
}

// takes reports whether a typed port can use a variable of some type.
func (a *arg) takes(typ *valueType) bool {
	return a.port.typ.Type == typ.Type || !a.writes() && a.port.typ.reads(typ) || a.isTextInput() && typ.kind() != script.Other
}

// admits reports whether all that a variable meets can take a type.
func (t *typer) admits(c *cell, typ *valueType) bool {
	if c.excluded&typ.kind().Set() != 0 {
		return false
	}
	if len(c.ports)+len(c.literals) == 0 {
		return true
	}
	verdict, known := c.verdicts[typ.Type]
	if !known {
		verdict = !slices.ContainsFunc(c.ports, func(a *arg) bool { return !a.takes(typ) }) && t.readsAll(typ, c.literals)
		if c.verdicts == nil {
			c.verdicts = map[reflect.Type]bool{}
		}
		c.verdicts[typ.Type] = verdict
	}
	return verdict
}

func (t *typer) readsAll(typ *valueType, literals []string) bool {
	return !slices.ContainsFunc(literals, func(text string) bool {
		_, err := t.parse(typ, text)
		return err != nil
	})
}

// alternatives returns the types to try for a variable whose evidence it cannot follow.
func (t *typer) alternatives(c *cell) []*valueType {
	all := []*valueType{intType, floatType, boolType, stringType}
	if len(c.literals) == 0 {
		return all
	}
	all = slices.Insert(all, 0, commonType(c.literals))
	for _, member := range t.registry.constants[strings.TrimSpace(c.literals[0])] {
		all = append(all, member.typ)
	}
	return append(all, durationType)
}

// limitByLiterals rules out bool or the numbers for a variable that may be text, if its
// literals are none. It must wait for the ports, whose types have literals of their own.
func (t *typer) limitByLiterals(c *cell) {
	if c.typ != nil || len(c.literals) == 0 || c.excluded&script.Strings != 0 {
		return
	}
	kinds := script.Strings | script.Others
	for _, typ := range t.alternatives(c) {
		if kinds&typ.kind().Set() == 0 && t.readsAll(typ, c.literals) {
			kinds |= typ.kind().Set().Copyable()
		}
	}
	t.limit(c, kinds)
}

// spread sets a flag of every variable that one with the flag feeds.
func spread(cells []*cell, flag func(*cell) *bool) {
	todo := slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool { return !*flag(c) })
	for len(todo) > 0 {
		c := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, fed := range c.feeds {
			if !*flag(fed) {
				*flag(fed), todo = true, append(todo, fed)
			}
		}
	}
}
