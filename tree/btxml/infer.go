package btxml

import (
	"cmp"
	"container/heap"
	"reflect"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A rank says how good the evidence for a variable's type is, best first.
type rank uint8

const (
	byOutput rank = iota
	byInput
	byConvertingInput
	byLiteral // of a SubTree element
	byCreation
	byAssigningFloat
	byAssigning
	byReadingFloat
	byReading
	byTestingField // which may yet prove a number
	byStoredText   // a SetBlackboard's literal
	byGuess
)

// A proposal is one piece of evidence. Among equals, the earliest in the tree wins.
type proposal struct {
	cell  *cell
	typ   *valueType
	rank  rank
	order int
	pos   document.Position
}

// A typer settles the types of variables. It takes the best proposal, lets those
// who watch that variable propose again, and so on until none is left.
type typer struct {
	*loader
	proposals proposals
	mentions  int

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
	if c.typ == nil && typ != nil && t.spend(4) {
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
	for len(t.proposals) > 0 && t.spend(0) {
		if p := heap.Pop(&t.proposals).(proposal); p.cell.typ == nil {
			p.cell.typ, p.cell.reason = p.typ, p.pos
			p.cell.typedByPort = p.rank <= byConvertingInput
			if p.rank == byConvertingInput && p.typ.Type == durationType.Type && p.cell.isFloat && p.cell.initial == nil {
				p.cell.typ = floatType // a script can store only whole milliseconds in a duration
			}
			for _, examine := range p.cell.watchers {
				examine()
			}
		}
	}
}

// hint gathers what a branch says of its variables, in the order in which it runs.
func (t *typer) hint(s *site) {
	t.hintGuards(s, conditionForm)
	for _, a := range s.args {
		switch {
		case s.inner != nil:
			if c := s.inner.link(a.Name).cell; a.key == "" && a.Value != "" {
				t.propose(c, naturalType(a.Value), byLiteral, t.next(), a.ValuePos)
			}
		case a.script != nil:
			t.hintScript(s.scopeOf(a), a)
		case a.port.form == readNameForm:
			s.scope.link(a.key)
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
	t.hintGuards(s, statementForm)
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
	switch {
	case typ == nil && s.kind != nil && s.kind.origin == standardNode:
		typ, rank = stringType, byGuess
	case typ == nil:
		c.hasUntypedPort = true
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
		all := a.script.Uses(kindOf, a.port.form == conditionForm)
		if a.port.form == numberForm && len(all) == 1 && all[0].Name == strings.TrimSpace(a.Value) {
			all[0].Kind = script.Float // the name is the whole score
		}
		return all
	}
	if !t.spend(1) {
		return
	}
	cells, first := map[string]*cell{}, t.mentions
	var watched []*cell
	for _, use := range uses() {
		order := t.next()
		if in.isConstant(use.Name) {
			continue
		}
		var c *cell
		if owner := in.ownerOf(use.Name); owner != nil {
			if c = owner.hiddenField(use.Name); cells[use.Name] == nil {
				watched = append(watched, owner.cell)
				t.propose(owner.cell, intType, byGuess, order, a.At(use.Offset))
			}
		} else if c = in.link(use.Name).cell; use.Access == script.Create {
			c.exists, c.isFloat = true, c.isFloat || use.Kind == script.Float
		}
		if cells[use.Name] == nil {
			cells[use.Name], watched = c, append(watched, c)
			t.propose(c, plainTypes[use.Guess], byGuess, order, a.At(use.Offset))
		}
	}
	mentions := t.mentions - first
	t.watch(func() {
		if !t.spend(mentions) {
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

// typeIn returns what is settled of the type of a script's name.
func (t *typer) typeIn(in *scope, name string) (script.Kind, *valueType) {
	var typ *valueType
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
