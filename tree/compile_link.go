package tree

import (
	"cmp"
	"math"
	"slices"
)

// Linking settles all that a tick does between hooks: where each result leads, and
// what must be done above each node while it runs.

// maxRetests bounds each plan, so that the plans of a tree take
// memory in proportion to its size. A tick visits the parents that do not fit.
const maxRetests = 16

// link completes the nodes, once they are all in the array.
func (t *Tree) link() {
	for id := nodeID(t.Len()); id >= rootID; id-- {
		n := &t.nodes[id]
		n.enter = jump{first: n, into: id, end: n.end}
		if n.kind == flowKind {
			n.enter.first = t.nodes[id+1].enter.first
		}
		n.enter.toCondition = n.enter.first.kind == conditionKind
	}
	for id := rootID; int(id) < len(t.nodes); id++ { // parents first, here and below
		t.nodes[id].onSuccess, t.nodes[id].onFailure = t.jumpAfter(id, Success), t.jumpAfter(id, Failure)
	}
	for id := rootID; int(id) < len(t.nodes); id++ {
		t.linkToParent(&t.nodes[id])
	}
	for id := rootID; int(id) < len(t.nodes); id++ {
		n := &t.nodes[id]
		n.keepsAwake = n.keepsAwake || n.plans[usualPlan].continueAt != nil
		t.mayTestVariables = t.mayTestVariables || n.everyTickParent != 0 && !n.keepsAwake || n.behavior.waitsFor != nil
		t.mayClaim, t.mayResist = t.mayClaim || n.behavior.claiming != nil, t.mayResist || n.behavior.isUninterruptible
		t.endPlans(n)
	}
	for _, id := range t.grafts {
		holder := t.graftSlots[t.info[id].behavior.graftSlot]
		t.info[id].slotHolder = holder
		t.info[holder].slotPlaces++
		t.mayTestVariables, t.testedShared, t.mayClaim, t.mayResist = true, math.MaxUint32, true, true
	}
	for _, s := range t.slots {
		if t.mayTestVariables && !s.isOwn {
			t.testedShared |= s.bit()
		}
	}
}

// jumpAfter returns where a node's result leads.
func (t *Tree) jumpAfter(id nodeID, result Status) jump {
	parentID := t.info[id].parent
	parent, flow := &t.nodes[parentID], t.info[parentID].flow
	switch sibling := t.nodes[id].end; {
	case parent.kind == controlKind:
		return jump{into: id, result: result}
	case !t.info[id].inFlow:
		return jump{result: result}
	case result == flow.goOn && sibling < parent.end:
		return t.nodes[sibling].enter
	}
	return *parent.after(flow.result(result))
}

// endPlans makes a tick enter n by its jump, where there is more to do than to call its
// function: into a control, or to pass a visit on to n's branches.
func (t *Tree) endPlans(n *node) {
	for i := range n.plans {
		if n.kind == controlKind || i == duePlan && (n.behavior.branches > 0 || t.isGraft(n.id)) {
			n.plans[i].continueAt = cmp.Or(n.plans[i].continueAt, &n.enter)
		}
	}
}

// linkToParent works out what is above n in its branch.
func (t *Tree) linkToParent(n *node) {
	info := &t.info[n.id]
	parent := &t.nodes[info.parent]
	if !info.inFlow && parent.kind != controlKind {
		return // it is the top of a branch
	}
	n.above, n.parentInBranch = parent.above, parent.id
	switch {
	case parent.kind == controlKind:
		t.linkToControl(n, parent)
	case t.info[parent.id].flow.reactive && info.index > 0:
		n.everyTickParent, n.dueTickParent = parent.id, parent.id
		sibling := &t.nodes[parent.children[info.index-1]]
		n.keepsAwake = sibling.keepsAwake || !t.info[sibling.id].onlyTestsVariables
		if before := sibling.plans; before[usualPlan].continueAt != nil && before[duePlan].continueAt != nil {
			n.plans = before // they end before either sibling
			return
		}
		leaves, continueAt := leavesBefore(n, &parent.enter)
		n.extendPlans(parent, usualPlan, leaves, continueAt)
	}
}

func (t *Tree) linkToControl(n, parent *node) {
	steps, info := parent.behavior.control, &t.info[n.id]
	n.control, n.dueTickParent = parent.id, parent.id
	n.hasTimer = n.hasTimer || steps.polling == pollWhenDue

	if steps.polling != noPolling {
		plans := duePlan
		if steps.polling == pollEveryTick {
			n.everyTickParent, n.keepsAwake, plans = parent.id, true, usualPlan
		}
		info.poll = steps.pollAsTest(int(info.index))
		n.extendPlans(parent, plans, []retest{{test: info.poll, node: parent.id, want: true, index: pollIndex}}, nil)
	}
	if steps.tests == nil {
		return
	}
	tests := steps.tests(int(info.index))
	if len(tests.whileFalse) == 0 && tests.whileTrue == nil {
		return
	}
	info.tests, n.everyTickParent = &tests, parent.id
	if len(tests.whileFalse) >= maxRetests {
		n.extendPlans(parent, usualPlan, nil, &parent.enter)
		return
	}
	var retests []retest
	for i, test := range tests.whileFalse {
		retests = append(retests, retest{test: test, node: parent.id, index: int8(i)})
	}
	if tests.whileTrue != nil {
		retests = append(retests, retest{test: tests.whileTrue, node: parent.id, want: true, index: -1})
	}
	n.extendPlans(parent, usualPlan, retests, nil)
	if slices.ContainsFunc(retests, func(t retest) bool { return !isVariableTest(t.test) }) {
		n.keepsAwake = true
	}
}

// extendPlans adds the retests of n's parent to the plans that n has inherited, from
// one of them on. If continueAt is not nil, the tick cannot be planned past there.
func (n *node) extendPlans(parent *node, from int, retests []retest, continueAt *jump) {
	inherited := n.plans
	for i := from; i < len(n.plans); i++ {
		p := &n.plans[i]
		if i > from && inherited[i] == inherited[from] {
			*p = n.plans[from]
			continue
		}
		if p.continueAt != nil {
			continue
		}
		var list []retest
		for t := p.first; t != nil; t = t.next {
			list = append(list, *t)
		}
		p.continueAt = continueAt
		if len(list)+len(retests) > maxRetests {
			p.continueAt = &parent.enter
			continue
		}
		list = slices.Concat(list, retests)
		p.first = nil
		for j := len(list) - 1; j >= 0; j-- {
			list[j].next, p.first = p.first, &list[j]
		}
	}
}

// leavesBefore returns the retests that lead from the first child of a reactive flow,
// which next enters, to its child n. Where both results of a leaf could lead there, it
// expects the one that gets further. If it meets a node that is no condition or Do, it
// also returns the jump to that.
func leavesBefore(n *node, next *jump) (retests []retest, continueAt *jump) {
	progress := func(j *jump) nodeID {
		if j.first == nil || j.into > n.id {
			return 0
		}
		return j.into
	}
	for next.into != n.id {
		leaf, expected := next.first, Success
		if progress(&leaf.onFailure) > progress(&leaf.onSuccess) {
			expected = Failure
		}
		switch {
		case progress(leaf.after(expected)) == 0 || len(retests) == maxRetests:
			return retests, next
		case leaf.kind == conditionKind:
			retests = append(retests, retest{test: leaf.test, node: leaf.id, want: expected == Success})
		case leaf.kind == doKind:
			retests = append(retests, retest{test: doAsTest(leaf.do, expected), node: leaf.id, want: true})
		default:
			return retests, next
		}
		next = leaf.after(expected)
	}
	return retests, nil
}
