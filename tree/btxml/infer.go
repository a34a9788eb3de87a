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

// An evidenceRank says how good a piece of evidence for a variable's type is. Lower is better.
type evidenceRank uint8

const (
	byOverriding      evidenceRank = iota // a SubTree's key has the name of a registered variable, which Go code finds by name and type
	byOutput                              // an output port writes it
	byInput                               // an input port reads it
	byConvertingInput                     // a float or duration input reads it, which would take other numbers too
	byLiteral                             // a SubTree element or a ForEach gives it a literal
	byOverridingLate                      // byOverriding, where no literal or script gives it a value
	byCreation                            // a script's :=, or a SetBlackboard's copy
	byAssigningFloat                      // a script's = with a float
	byAssigning                           // a script's = with any other value
	byReadingFloat                        // a script uses it as a float
	byReading                             // a script uses it as any other kind
	byTestingField                        // a script uses a field as a bool, though it may yet prove a number
	byStoredText                          // a SetBlackboard stores a literal in it
	byGuess                               // nothing better is known
	byElimination                         // the evidence was turned down: see alternatives
	byForce                               // added to the rank of a proposal that was turned down, as a last resort
)

// A proposal is one piece of evidence for a variable's type. Of two with the same rank, the earlier in
// the tree wins.
type proposal struct {
	variable *fileVariable
	typ      *valueType
	rank     evidenceRank
	order    int
	pos      document.Position
}

func (p proposal) overrides() bool { return p.rank == byOverriding || p.rank == byOverridingLate }

// getsValue reports whether a literal or a script gives a variable a value.
func (fv *fileVariable) getsValue() bool {
	return len(fv.literals) > 0 || fv.getsNumber || fv.writeIn != nil && fv.write.arg.script != nil
}

// A typeInferrer settles the types of one tree's variables. gather collects proposals and constraints.
// settle then accepts the best proposal, lets the watchers of that variable make new proposals, and so
// on until none is left.
type typeInferrer struct {
	*loader
	proposals    proposals
	mentions     int          // how many have been numbered: see nextOrder
	uses         []script.Use // a buffer
	lateEvidence []func()     // runs after gather, since it needs all of a variable's literals

	fieldTypes map[reflect.Type]*valueType // made when first needed
}

// proposals is a heap with the best proposal first.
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

// nextOrder numbers one more mention of a variable, for the order of its proposals.
func (t *typeInferrer) nextOrder() int {
	t.mentions++
	return t.mentions
}

func (t *typeInferrer) propose(fv *fileVariable, typ *valueType, rank evidenceRank, order int, pos document.Position) {
	if fv.typ == nil && typ != nil && typ.newVar != nil && t.spend(4) {
		heap.Push(&t.proposals, proposal{fv, typ, rank, order, pos})
	}
}

// watch calls examine now, and again whenever one of the variables gets its type.
func (t *typeInferrer) watch(examine func(), variables ...*fileVariable) {
	for _, fv := range variables {
		fv.watchers = append(fv.watchers, examine)
	}
	examine()
}

// settle gives a type to each variable for which gather has found any evidence.
func (t *typeInferrer) settle() {
	t.watchDotted()
	for _, gather := range t.lateEvidence {
		gather()
	}
	spreadFlag(t.variables, func(fv *fileVariable) *bool { return &fv.getsFraction })
	spreadFlag(t.variables, func(fv *fileVariable) *bool { return &fv.getsNumber })
	spreadFlag(t.variables, func(fv *fileVariable) *bool { return &fv.getsWideInt })
	t.settleUpTo(byConvertingInput)
	for _, fv := range t.variables {
		t.limitByLiterals(fv)
	}
	t.settleUpTo(2 * byForce)
	t.exemptHiddenFields()
}

// settleUpTo accepts or turns down proposals, best first, until only those that rank below worst are
// left.
func (t *typeInferrer) settleUpTo(worst evidenceRank) {
	for len(t.proposals) > 0 && t.proposals[0].rank <= worst && t.spend(0) {
		p := heap.Pop(&t.proposals).(proposal)
		if p.variable.typ != nil {
			continue
		}
		if p.rank == byOverriding && !p.variable.getsValue() {
			t.propose(p.variable, p.typ, byOverridingLate, p.order, p.pos)
		} else if typ := t.weigh(p); typ != nil {
			t.accept(p, typ)
		} else if !p.overrides() && p.rank != byElimination {
			t.turnDown(p)
		}
	}
}

// weigh returns the type that a proposal gives its variable, or nil if the constraints forbid it. It may
// widen the proposed type, to a float or an int64, to hold the values that the variable gets.
func (t *typeInferrer) weigh(p proposal) *valueType {
	fv := p.variable
	if p.rank >= byForce {
		return p.typ
	}
	// A script can store only whole milliseconds in a duration.
	needsFloat := p.rank == byConvertingInput && p.typ.Type == durationType.Type && fv.isFloat && fv.initial == nil
	if p.typ.Type == intType.Type && p.rank >= byLiteral {
		needsFloat = p.rank == byLiteral && fv.getsFraction ||
			slices.ContainsFunc(fv.literals, func(text string) bool { return !t.spend(1) || naturalType(text) == floatType })
	}
	switch {
	case needsFloat && t.admits(fv, floatType):
		return floatType
	case p.typ.Type == intType.Type && fv.getsWideInt && !p.overrides() && t.admits(fv, int64Type):
		return int64Type
	case t.admits(fv, p.typ):
		return p.typ
	}
	return nil
}

// turnDown proposes other types for a variable that cannot have the proposed one. If none of those suits
// it either, the proposal is forced, and the clash is reported when the tree is built.
func (t *typeInferrer) turnDown(p proposal) {
	if !p.variable.hasAlternatives {
		p.variable.hasAlternatives = true
		for _, typ := range t.alternatives(p.variable) {
			t.propose(p.variable, typ, byElimination, t.nextOrder(), p.pos)
		}
	}
	t.propose(p.variable, p.typ, byForce+p.rank, p.order, p.pos)
}

func (t *typeInferrer) accept(p proposal, typ *valueType) {
	fv := p.variable
	fv.typePos, fv.typedByPort = p.pos, p.rank%byForce <= byConvertingInput
	t.setType(fv, typ)
}

func (t *typeInferrer) setType(fv *fileVariable, typ *valueType) {
	fv.typ = typ
	t.limit(fv, typ.kind().Set())
	for _, examine := range fv.watchers {
		examine()
	}
}

// gather collects the evidence and constraints for the variables of a branch, in the order in which the
// branch runs.
func (t *typeInferrer) gather(x *expandedNode) {
	t.gatherGuards(x, conditionForm)
	for _, a := range x.args {
		switch x.scope.noteDotted(a); {
		case x.inner != nil:
			t.gatherRemapping(x, a)
		case a.script != nil:
			t.gatherScript(x.scopeOf(a), a)
		case a.port.form == readNameForm:
			x.scope.bind(a.key).notePlainRead(x.scope, mention{arg: a, name: a.key})
		case a.key != "":
			t.gatherPort(x, a)
		}
	}
	if x.def != nil && x.def.gatherEvidence != nil && !x.faulty {
		x.def.gatherEvidence(t, x)
	}
	for _, child := range x.children {
		t.gather(child)
	}
	if x.inner != nil {
		x.warnOfMisspeltOverrides()
	}
	t.gatherGuards(x, statementForm)
}

// gatherRemapping collects the evidence in one attribute of a SubTree.
func (t *typeInferrer) gatherRemapping(x *expandedNode, a *portArgument) {
	fv, order := x.inner.bind(a.Name).fileVariable, t.nextOrder()
	if game := t.registry.variables[a.Name]; game != nil && game.declaration() != nil {
		fv.mayLookUnused = true
		t.propose(fv, game.typ(), byOverriding, order, a.ValuePos)
	}
	if a.key != "" {
		return
	}
	fv.mayLookUnused = fv.mayLookUnused || a.isDefault || a.Value == ""
	fv.noteWrite(x.inner, mention{arg: a, name: a.Name})
	if a.Value != "" {
		t.constrainByLiteral(fv, a.Value)
		t.propose(fv, naturalType(a.Value), byLiteral, order, a.ValuePos)
	}
}

func (t *typeInferrer) gatherGuards(x *expandedNode, form portForm) {
	for _, a := range x.guards {
		if a.port.form == form {
			t.gatherScript(x.scope, a)
		}
	}
}

func (t *typeInferrer) gatherPort(x *expandedNode, a *portArgument) {
	fv, typ, rank := x.scope.bind(a.key).fileVariable, a.port.typ, byInput
	fv.exists = true
	m := mention{arg: a, name: a.key}
	if a.writes() {
		fv.noteWrite(x.scope, m)
	} else {
		fv.notePlainRead(x.scope, m)
	}
	if a.port.direction == document.InOut {
		fv.noteRead(x.scope, m)
	}
	// A model may not know which way a port goes, and a stand-in's outputs have no readers yet.
	fv.mayLookUnused = fv.mayLookUnused || a.isDefault && a.writes() || x.def == nil ||
		x.def.origin == standInNode && (a.port.modelTypeName == "" || a.writes() && t.purpose == forRunning)
	// ForEach and ClaimAny need an output, even if nothing reads it.
	fv.mayLookUnused = fv.mayLookUnused || a.port.direction == document.Output && a.port.required && !a.port.isCustom
	if typ != nil {
		t.constrainByPort(fv, a)
	}
	switch {
	case typ == nil && x.def != nil && x.def.origin == standardNode:
		typ, rank = stringType, byGuess
	case typ == nil:
		fv.hasUntypedPort, fv.hasEntityPort = true, fv.hasEntityPort || modelOnlyTypeName(a.port) == "Entity"
	case a.writes():
		rank = byOutput
	case typ.convertsNumbers():
		rank = byConvertingInput
	}
	t.propose(fv, typ, rank, t.nextOrder(), a.ValuePos)
}

// gatherScript collects the evidence in a script, and looks at the script again whenever one of its
// variables gets a type.
func (t *typeInferrer) gatherScript(in *scope, a *portArgument) {
	kindOf := func(name string) script.Kind {
		kind, _ := t.typeOfName(in, name)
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
	variables, first := map[string]*fileVariable{}, t.mentions
	var watched []*fileVariable
	for _, use := range uses() {
		order := t.nextOrder()
		if _, _, isKnownCall := t.typeOfCallPart(use.Name); isKnownCall || in.isConstant(use.Name) {
			continue
		}
		var fv *fileVariable
		if owner := in.ownerOf(use.Name); owner != nil {
			if fv = owner.hiddenField(use.Name); variables[use.Name] == nil {
				watched = append(watched, owner.fileVariable)
				owner.notePlainRead(in, mention{arg: a, offset: use.Offset, name: strings.Split(use.Name, ".")[0]})
				t.propose(owner.fileVariable, intType, byGuess, order, a.ValuePos)
			}
		} else if fv = in.bind(use.Name).fileVariable; use.Access == script.Create {
			fv.exists, fv.isFloat = true, fv.isFloat || use.Kind == script.Float
			fv.hasUntypedPort = fv.hasUntypedPort || t.purpose == forComparing && a.scriptNames().hasCall
		}
		if _, _, isCall := script.PartOfCall(use.Name); !isCall {
			a.noteUse(in, fv, use)
		}
		if variables[use.Name] == nil {
			variables[use.Name], watched = fv, append(watched, fv)
			t.propose(fv, plainTypes[use.Guess], byGuess, order, a.ValuePos)
		}
	}
	mentions := t.mentions - first
	t.constrainByScript(a, func(name string) *fileVariable {
		if fv := variables[name]; fv != nil && in.ownerOf(name) == nil {
			return fv
		}
		_, typ := t.typeOfName(in, name) // of a constant, a field or a part of a call
		return &fileVariable{typ: typ}
	})
	t.watch(func() {
		if !t.spend(max(mentions, a.script.Size()/4)) {
			return
		}
		for i, use := range uses() {
			if fv := variables[use.Name]; fv != nil && fv.typ == nil {
				_, like := t.typeOfName(in, use.Like)
				t.propose(fv, cmp.Or(like, plainTypes[use.Kind]), rankOf(use), first+i+1, a.ValuePos)
			}
		}
	}, watched...)
}

func (a *portArgument) noteUse(in *scope, fv *fileVariable, use script.Use) {
	m := mention{a, use.Offset, use.Name, use.Access == script.Create}
	if a.check != nil && a.check.keys[use.Name] != "" {
		m.offset, m.name = 0, a.check.keys[use.Name]
	}
	if use.Access == script.Read {
		fv.notePlainRead(in, m)
	} else {
		fv.noteWrite(in, m)
	}
	if use.Access == script.Update {
		fv.noteRead(in, m)
	}
}

// notePlainRead is like noteRead, for a use that does not also write the variable.
func (fv *fileVariable) notePlainRead(in *scope, m mention) {
	fv.hasPlainReader = true
	fv.noteRead(in, m)
}

// typeOfName returns the kind and the type of a name in a script, as far as they are settled.
func (t *typeInferrer) typeOfName(in *scope, name string) (script.Kind, *valueType) {
	kind, typ, isCall := t.typeOfCallPart(name)
	if isCall {
		return kind, typ
	}
	switch owner := in.ownerOf(name); {
	case name == "":
	case owner != nil:
		return t.fieldType(owner.fileVariable, name)
	case in.isConstant(name):
		typ = t.registry.constants[name][0].typ
	default:
		typ = in.bind(name).typ
	}
	return typ.kind(), typ
}

func rankOf(use script.Use) evidenceRank {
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
