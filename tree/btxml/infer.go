package btxml

import (
	"cmp"
	"container/heap"
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A rank says how good the evidence for a variable's type is, best first.
type rank uint8

const (
	byOverriding rank = iota // a variable of the game's, which the game's nodes know by name and type
	byOutput
	byInput
	byConvertingInput
	byLiteral        // of a SubTree element
	byOverridingLate // where the file gives the variable no value
	byCreation
	byAssigningFloat
	byAssigning
	byReadingFloat
	byReading
	byTestingField // which may yet prove a number
	byStoredText   // a SetBlackboard's literal
	byGuess
	byElimination // see alternatives
	byForce       // plus the rank of a proposal that was turned down, for a variable that no type suits
)

// A proposal is one piece of evidence. Among equals, the earliest in the tree wins.
type proposal struct {
	cell  *cell
	typ   *valueType
	rank  rank
	order int
	pos   document.Position
}

func (p proposal) overrides() bool { return p.rank == byOverriding || p.rank == byOverridingLate }

// getsValue reports whether a literal or a script gives a variable a value.
func (c *cell) getsValue() bool {
	return len(c.literals) > 0 || c.getsNumber || c.writeIn != nil && c.write.arg.script != nil
}

// A typer settles the types of variables. It takes the best proposal, lets those
// who watch that variable propose again, and so on until none is left.
type typer struct {
	*loader
	proposals proposals
	mentions  int
	uses      []script.Use // a buffer
	lateHints []func()     // those that need all of a variable's literals

	fieldTypes map[reflect.Type]*valueType // made when first needed
}

type proposals []proposal

func (p proposals) Len() int      { return len(p) }
func (p proposals) Swap(i, j int) { p[i], p[j] = p[j], p[i] }
func (p *proposals) Push(x any)   { *p = append(*p, x.(proposal)) }

func (p proposals) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(p[i].rank, p[j].rank), cmp.Compare(p[i].order, p[j].order)) < 0
}

func (p *proposals) Pop() any {
	last := (*p)[len(*p)-1]
	*p = (*p)[:len(*p)-1]
	return last
}

// next returns the order of one more mention.
func (t *typer) next() int {
	t.mentions++
	return t.mentions
}

func (t *typer) propose(c *cell, typ *valueType, rank rank, order int, pos document.Position) {
	if c.typ == nil && typ != nil && typ.newVar != nil && t.spend(4) {
		heap.Push(&t.proposals, proposal{c, typ, rank, order, pos})
	}
}

// watch calls examine now, and again as each of the cells gets its type.
func (t *typer) watch(examine func(), cells ...*cell) {
	for _, c := range cells {
		c.watchers = append(c.watchers, examine)
	}
	examine()
}

func (t *typer) settle() {
	t.watchDotted()
	for _, hint := range t.lateHints {
		hint()
	}
	spread(t.cells, func(c *cell) *bool { return &c.getsFraction })
	spread(t.cells, func(c *cell) *bool { return &c.getsNumber })
	spread(t.cells, func(c *cell) *bool { return &c.getsWideInt })
	t.settleUpTo(byConvertingInput)
	for _, c := range t.cells {
		t.limitByLiterals(c)
	}
	t.settleUpTo(2 * byForce)
	t.exemptHiddenFields()
}

func (t *typer) settleUpTo(worst rank) {
	for len(t.proposals) > 0 && t.proposals[0].rank <= worst && t.spend(0) {
		p := heap.Pop(&t.proposals).(proposal)
		if p.cell.typ != nil {
			continue
		}
		if p.rank == byOverriding && !p.cell.getsValue() {
			t.propose(p.cell, p.typ, byOverridingLate, p.order, p.pos)
		} else if typ := t.weigh(p); typ != nil {
			t.accept(p, typ)
		} else if !p.overrides() && p.rank != byElimination {
			t.turnDown(p)
		}
	}
}

// weigh returns the type that a proposal leads to, or nil if the variable cannot have it.
func (t *typer) weigh(p proposal) *valueType {
	c := p.cell
	if p.rank >= byForce {
		return p.typ
	}
	// A script can store only whole milliseconds in a duration.
	needsFloat := p.rank == byConvertingInput && p.typ.Type == durationType.Type && c.isFloat && c.initial == nil
	if p.typ.Type == intType.Type && p.rank >= byLiteral {
		needsFloat = p.rank == byLiteral && c.getsFraction ||
			slices.ContainsFunc(c.literals, func(text string) bool { return !t.spend(1) || naturalType(text) == floatType })
	}
	switch {
	case needsFloat && t.admits(c, floatType):
		return floatType
	case p.typ.Type == intType.Type && c.getsWideInt && !p.overrides() && t.admits(c, int64Type):
		return int64Type
	case t.admits(c, p.typ):
		return p.typ
	}
	return nil
}

func (t *typer) turnDown(p proposal) {
	if !p.cell.hasAlternatives {
		p.cell.hasAlternatives = true
		for _, typ := range t.alternatives(p.cell) {
			t.propose(p.cell, typ, byElimination, t.next(), p.pos)
		}
	}
	t.propose(p.cell, p.typ, byForce+p.rank, p.order, p.pos)
}

func (t *typer) accept(p proposal, typ *valueType) {
	c := p.cell
	c.reason, c.typedByPort = p.pos, p.rank%byForce <= byConvertingInput
	t.setType(c, typ)
}

func (t *typer) setType(c *cell, typ *valueType) {
	c.typ = typ
	t.limit(c, typ.kind().Set())
	for _, examine := range c.watchers {
		examine()
	}
}

// hint gathers what a branch says of its variables, in the order in which it runs.
func (t *typer) hint(s *site) {
	t.hintGuards(s, conditionForm)
	for _, a := range s.args {
		switch s.scope.noteDotted(a); {
		case s.inner != nil:
			t.hintRemapping(s, a)
		case a.script != nil:
			t.hintScript(s.scopeOf(a), a)
		case a.port.form == readNameForm:
			s.scope.link(a.key).notePlainRead(s.scope, mention{arg: a, name: a.key})
		case a.key != "":
			t.hintPort(s, a)
		}
	}
	if s.kind != nil && s.kind.hint != nil && !s.faulty {
		s.kind.hint(t, s)
	}
	for _, child := range s.children {
		t.hint(child)
	}
	if s.inner != nil {
		s.warnOfMisspeltOverrides()
	}
	t.hintGuards(s, statementForm)
}

// hintRemapping takes an attribute of a SubTree.
func (t *typer) hintRemapping(s *site, a *arg) {
	c, order := s.inner.link(a.Name).cell, t.next()
	if game := t.registry.variables[a.Name]; game != nil && game.declaration() != nil {
		c.isExempt = true
		t.propose(c, game.typ(), byOverriding, order, a.ValuePos)
	}
	if a.key != "" {
		return
	}
	c.isExempt = c.isExempt || a.isDefault || a.Value == ""
	c.noteWrite(s.inner, mention{arg: a, name: a.Name})
	if a.Value != "" {
		t.meetLiteral(c, a.Value)
		t.propose(c, naturalType(a.Value), byLiteral, order, a.ValuePos)
	}
}

func (t *typer) hintGuards(s *site, form form) {
	for _, a := range s.guards {
		if a.port.form == form {
			t.hintScript(s.scope, a)
		}
	}
}

func (t *typer) hintPort(s *site, a *arg) {
	c, typ, rank := s.scope.link(a.key).cell, a.port.typ, byInput
	c.exists = true
	m := mention{arg: a, name: a.key}
	if a.writes() {
		c.noteWrite(s.scope, m)
	} else {
		c.notePlainRead(s.scope, m)
	}
	if a.port.direction == document.InOut {
		c.noteRead(s.scope, m)
	}
	// A model may not know which way a port goes, and a stand-in's outputs have no readers yet.
	c.isExempt = c.isExempt || a.isDefault && a.writes() || s.kind == nil || s.kind.origin == standIn && (a.port.declared == "" || a.writes() && t.purpose == forRunning)
	// ForEach and ClaimAny need an output, even if nothing reads it.
	c.isExempt = c.isExempt || a.port.direction == document.Output && a.port.required && !a.port.isCustom
	if typ != nil {
		t.meetPort(c, a)
	}
	switch {
	case typ == nil && s.kind != nil && s.kind.origin == standardNode:
		typ, rank = stringType, byGuess
	case typ == nil:
		c.hasUntypedPort, c.hasEntityPort = true, c.hasEntityPort || foreignName(a.port) == "Entity"
	case a.writes():
		rank = byOutput
	case typ != nil && typ.converts():
		rank = byConvertingInput
	}
	t.propose(c, typ, rank, t.next(), a.ValuePos)
}

func (t *typer) hintScript(in *scope, a *arg) {
	kindOf := func(name string) script.Kind {
		kind, _ := t.typeIn(in, name)
		return kind
	}
	uses := func() []script.Use {
		all := a.script.AppendUses(t.uses[:0], kindOf, a.port.form == conditionForm)
		t.uses = all
		if a.port.form == numberForm && len(all) == 1 && all[0].Name == strings.TrimSpace(a.Value) {
			all[0].Kind = script.Float // the name is the whole score
		}
		return all
	}
	if !t.spend(a.script.Size() * compileWork) {
		return
	}
	cells, first := map[string]*cell{}, t.mentions
	var watched []*cell
	for _, use := range uses() {
		order := t.next()
		if _, _, isKnownCall := t.typeInCall(use.Name); isKnownCall || in.isConstant(use.Name) {
			continue
		}
		var c *cell
		if owner := in.ownerOf(use.Name); owner != nil {
			if c = owner.hiddenField(use.Name); cells[use.Name] == nil {
				watched = append(watched, owner.cell)
				owner.notePlainRead(in, mention{arg: a, offset: use.Offset, name: strings.Split(use.Name, ".")[0]})
				t.propose(owner.cell, intType, byGuess, order, a.ValuePos)
			}
		} else if c = in.link(use.Name).cell; use.Access == script.Create {
			c.exists, c.isFloat = true, c.isFloat || use.Kind == script.Float
			c.hasUntypedPort = c.hasUntypedPort || t.purpose == forComparing && a.scriptNames().hasCall
		}
		if _, _, isCall := script.PartOfCall(use.Name); !isCall {
			a.noteUse(in, c, use)
		}
		if cells[use.Name] == nil {
			cells[use.Name], watched = c, append(watched, c)
			t.propose(c, plainTypes[use.Guess], byGuess, order, a.ValuePos)
		}
	}
	mentions := t.mentions - first
	t.meetScript(a, func(name string) *cell {
		if c := cells[name]; c != nil && in.ownerOf(name) == nil {
			return c
		}
		_, typ := t.typeIn(in, name) // of a constant, a field or a part of a call
		return &cell{typ: typ}
	})
	t.watch(func() {
		if !t.spend(max(mentions, a.script.Size()/4)) {
			return
		}
		for i, use := range uses() {
			if c := cells[use.Name]; c != nil && c.typ == nil {
				_, like := t.typeIn(in, use.Like)
				t.propose(c, cmp.Or(like, plainTypes[use.Kind]), rankOf(use), first+i+1, a.ValuePos)
			}
		}
	}, watched...)
}

func (a *arg) noteUse(in *scope, c *cell, use script.Use) {
	m := mention{a, use.Offset, use.Name, use.Access == script.Create}
	if a.comparison != nil && a.comparison.keys[use.Name] != "" {
		m.offset, m.name = 0, a.comparison.keys[use.Name]
	}
	if use.Access == script.Read {
		c.notePlainRead(in, m)
	} else {
		c.noteWrite(in, m)
	}
	if use.Access == script.Update {
		c.noteRead(in, m)
	}
}

// notePlainRead is noteRead for a use that does not also write the variable.
func (c *cell) notePlainRead(in *scope, m mention) {
	c.hasPlainReader = true
	c.noteRead(in, m)
}

// typeIn returns what is settled of the type of a script's name.
func (t *typer) typeIn(in *scope, name string) (script.Kind, *valueType) {
	kind, typ, isCall := t.typeInCall(name)
	if isCall {
		return kind, typ
	}
	switch owner := in.ownerOf(name); {
	case name == "":
	case owner != nil:
		return t.fieldType(owner.cell, name)
	case in.isConstant(name):
		typ = t.registry.constants[name][0].typ
	default:
		typ = in.link(name).typ
	}
	return typ.kind(), typ
}

func rankOf(use script.Use) rank {
	switch isFloat := use.Kind == script.Float; {
	case use.Access == script.Create:
		return byCreation
	case use.Access == script.Assign && isFloat:
		return byAssigningFloat
	case use.Access == script.Assign:
		return byAssigning
	case isFloat:
		return byReadingFloat
	case use.Kind == script.Bool && strings.Contains(use.Name, "."):
		return byTestingField
	}
	return byReading
}
