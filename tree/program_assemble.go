package tree

import (
	"math"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// An assembler makes one program of a tree, in two passes. First each node compiles itself, given
// where its results lead, and says what it must do while each of its children runs. Then those
// duties are gathered into plans.
type assembler struct {
	sites   program
	tree    *Tree
	nodes   []layout.Node
	variant variant
	duties  []duties // by the id of the child

	// builder is set only while the usual program is made, and is told which nodes let an agent sleep. The other
	// programs read that from the layout.
	builder *layout.Builder
}

// duties are what a parent must do in each tick in which one of its children is running.
type duties struct {
	fromHereOn []retest // while this child or any later child runs
	own        []retest // only while this child runs
}

func assemble(t *Tree, v variant, b *layout.Builder) program {
	nodes := t.shape.Nodes
	k := assembler{make(program, len(nodes)), t, nodes, v, make([]duties, len(nodes)), b}
	for id, sites := 0, make([]site, len(nodes)); id < len(sites); id++ {
		k.sites[id] = &sites[id]
	}
	k.compile(layout.RootID, finish)
	k.makePlans(layout.RootID, inherited{plan: noPlan, duePlan: noPlan})
	return k.sites
}

// compile compiles the subtree at id, and returns its first instruction.
func (k *assembler) compile(id layout.NodeID, to exits) *instruction {
	n, code, s := &k.nodes[id], &k.tree.code[id], k.sites[id]
	if k.variant == tracedVariant {
		to = k.tellingResult(id, to)
	}
	*s = k.newSite(n, to)
	switch n.Kind {
	case layout.FlowKind:
		s.entry = k.flow(n, s)
	case layout.ConditionKind:
		s.entry = &instruction{op: opTest, status: Success, node: id, test: k.unwrapped(code.test), next: to.after(Success), other: to.after(Failure)}
	case layout.DoKind:
		s.entry = &instruction{op: opDo, node: id, site: s, do: code.do, next: to.after(Success)}
	case layout.StatefulKind:
		for _, child := range n.Children {
			k.compile(child, finish)
		}
		s.entry = &instruction{op: opAction, node: id, site: s}
	case layout.ControlKind:
		s.entry = k.control(n, s)
	}
	if k.variant == tracedVariant {
		s.entry = k.tellingStart(id, s.entry)
	}
	if k.variant >= carefulVariant && n.Kind != layout.FlowKind && k.tree.shape.MayHaveUninterruptible {
		s.entry = k.givingWayBefore(id, s.entry)
	}
	return s.entry
}

// newSite returns the site of a node. Its entry and its inherited fields are filled in later.
func (k *assembler) newSite(n *layout.Node, to exits) site {
	code := &k.tree.code[n.ID]
	b := code.behavior
	s := site{
		id: n.ID, end: n.End, control: n.Control, exits: to,
		behavior: b, update: b.update, do: code.do, data: store.DataPlace(&b.Data, n.ID),
		isTimer:      b.control != nil && (b.control.polling == pollWhenDue || b.control.deadline != nil),
		isLeaf:       len(n.Children) == 0 && !k.tree.shape.IsGraft(n.ID),
		endOnlyFrees: b.beforeTerminate == nil && b.terminate == nil && b.Branches == 0,
	}
	if b.Memory.Type != nil {
		memory := store.MemoryPlace(&b.Data, n.ID)
		s.memory = &memory
	}
	return s
}

// calling returns an instruction that calls a function, and goes to the instruction that the function returns.
func calling(node layout.NodeID, call func(*Context) *instruction) *instruction {
	return &instruction{op: opCall, node: node, call: call}
}

// inherited is what a node gets from its ancestors in its branch.
type inherited struct {
	plan, duePlan *plan
	outer         *site
	keepsAwake    bool
	hasTimer      bool
}

var noPlan = &plan{}

// makePlans gives the nodes of a subtree what they inherit.
func (k *assembler) makePlans(id layout.NodeID, from inherited) {
	n, s := &k.nodes[id], k.sites[id]
	if k.builder != nil {
		n.KeepsAwake = from.keepsAwake
		if !from.keepsAwake && from.plan != noPlan || n.Data.WaitsForVariable {
			k.builder.NoteVariableTest()
		}
	}
	s.plan, s.duePlan, s.outer, s.keepsAwake, s.hasTimer = from.plan, from.duePlan, from.outer, n.KeepsAwake, from.hasTimer
	s.firstRetest, s.firstDueRetest = s.plan.first, s.duePlan.first

	switch {
	case n.Kind == layout.StatefulKind:
		from = inherited{plan: noPlan, duePlan: noPlan}
	case n.Data.HasBlock() || n.Data.Memory.LastsOneRun || k.variant == tracedVariant || k.variant == carefulVariant && n.MarksSkips():
		from.outer = s
	}
	from.hasTimer = from.hasTimer || s.isTimer
	for _, child := range n.Children {
		from = from.with(k.duties[child].fromHereOn)
		k.makePlans(child, from.with(k.duties[child].own))
	}
}

// with returns a with some of a parent's retests added to its plans.
func (a inherited) with(retests []retest) inherited {
	usual := retests
	if len(usual) > 0 && usual[0].onlyWhenDue { // only a poll is, which comes first
		usual = usual[1:]
	}
	isSame := a.plan == a.duePlan && len(usual) == len(retests)
	if a.plan = a.plan.with(usual); isSame {
		a.duePlan = a.plan
	} else {
		a.duePlan = a.duePlan.with(retests)
	}
	a.keepsAwake = a.keepsAwake || slices.ContainsFunc(retests, func(t retest) bool { return t.keepsAwake })
	return a
}

// with returns the plan with more retests. A long one is linked to and not copied, so that the
// plans of a tree take memory in proportion to its size.
func (p *plan) with(retests []retest) *plan {
	const mostCopied = 16
	switch {
	case len(retests) == 0:
		return p
	case p != noPlan && len(p.retests)+len(retests) > mostCopied:
		return &plan{resumeLongPlan, p, retests}
	case p.outer != nil:
		return &plan{resumeLongPlan, p.outer, slices.Concat(p.retests, retests)}
	}
	if p != noPlan {
		retests = slices.Concat(p.retests, retests)
	}
	for i := range len(retests) - 1 {
		retests[i].next = &retests[i+1]
	}
	return &plan{first: &retests[0], retests: retests}
}

// resumeLongPlan stands first in a linked plan. It always fails, so the tick leaves its fast path for
// Context.resume, which follows the links.
var resumeLongPlan = &retest{test: alwaysFalse, want: true, exit: &instruction{op: opResume, to: math.MaxUint16}}

// unwrapped strips the wrappers of VariableTest and NamedTest from a test. The traced program keeps them.
func (k *assembler) unwrapped(test func(*Context) bool) func(*Context) bool {
	for w := wrapperOf(test); w.test != nil && k.variant != tracedVariant; w = wrapperOf(test) {
		test = w.test
	}
	return test
}
