package tree

import (
	"fmt"
	"slices"
)

// An AbortMode says what a [Case] of a [Priority] watches for once a child is
// running. These are Unreal's observer aborts.
type AbortMode uint8

const (
	// AbortBoth is AbortSelf and AbortLower together, and the default.
	AbortBoth AbortMode = iota
	// AbortSelf drops the case when its condition turns false.
	AbortSelf
	// AbortLower interrupts a later case when this one's condition turns true.
	AbortLower
	// AbortNone tests the condition only when a case is to be picked.
	AbortNone
)

// String returns "both", "self", "lower" or "none".
func (m AbortMode) String() string {
	if m > AbortNone {
		return fmt.Sprintf("AbortMode(%d)", m)
	}
	return [...]string{"both", "self", "lower", "none"}[m]
}

func (m AbortMode) includes(part AbortMode) bool { return m == AbortBoth || m == part }

// A PriorityCase is one case of a [Priority]: see [Case].
type PriorityCase struct {
	node Node
	test param[bool]
	mode AbortMode
	last bool // whether it is an Otherwise
}

// Case is a case of a [Priority], in which child runs while test is true.
func Case[B BoolParam](test B, child Node) PriorityCase {
	s := passing("Case", child)
	s.isTest = true
	return PriorityCase{test: boolParam(s, test), node: s.node()}
}

// Otherwise is the last case of a [Priority], whose condition is always true.
func Otherwise(child Node) PriorityCase {
	return PriorityCase{test: param[bool]{constant: true}, node: passing("Otherwise", child).node(), last: true}
}

// Aborts returns the case with another mode than [AbortBoth].
func (pc PriorityCase) Aborts(mode AbortMode) PriorityCase {
	pc.mode = mode
	pc.node = pc.node.edit(func(s *spec) {
		s.params = append(s.params, "aborts "+mode.String())
		s.require(mode <= AbortNone, "%v is no abort mode", mode)
	})
	return pc
}

// Named returns the case with a label: see [Node.Named].
func (pc PriorityCase) Named(label string) PriorityCase {
	pc.node = pc.node.Named(label)
	return pc
}

// WithID returns the case with a stable id: see [Node.WithID].
func (pc PriorityCase) WithID(id string) PriorityCase {
	pc.node = pc.node.WithID(id)
	return pc
}

// WithParams returns the case with other text in listings: see [Node.WithParams].
func (pc PriorityCase) WithParams(params ...string) PriorityCase {
	pc.node = pc.node.WithParams(params...)
	return pc
}

// Priority runs the child of the first case whose condition is true, and passes
// on its status. It fails if there is none.
//
// On every later tick it tests the earlier cases and then the running one, as far
// as their [AbortMode] asks. When the pick changes, it aborts the loser before it
// starts the winner, so one action's clean-up cannot undo the next one's set-up.
func Priority(cases ...PriorityCase) Node {
	p := newPriority(cases)
	s := controlSpec("Priority", control{start: p.start, tests: p.tests, testChanged: p.testChanged, question: p.question})
	deriveData(s, func(child int) uint16 { return uint16(child) })
	children := make([]Node, len(cases))
	for i, pc := range cases {
		children[i] = pc.node
		s.require(!pc.last || i == len(cases)-1, "has cases after its Otherwise, which would never run; put that last")
	}
	s.adopt(children)
	return s.node()
}

// A priority is the cases of a Priority, sorted by what they watch for.
type priority struct {
	cases      []PriorityCase
	conditions []func(*Context) bool // by case

	interrupts []func(*Context) bool // the tests of those that abort lower ones
	owners     []int                 // the case of each of those tests
	watched    []childTests          // by case
}

func newPriority(cases []PriorityCase) *priority {
	p := &priority{cases: slices.Clone(cases), interrupts: make([]func(*Context) bool, 0, len(cases))}
	for i, pc := range cases {
		p.conditions = append(p.conditions, testOf(pc.test))
		watched := childTests{whileFalse: p.interrupts}
		if pc.mode.includes(AbortSelf) && !pc.test.isConstant() {
			watched.whileTrue = p.conditions[i]
		}
		p.watched = append(p.watched, watched)
		if pc.mode.includes(AbortLower) {
			p.interrupts, p.owners = append(p.interrupts, p.conditions[i]), append(p.owners, i)
		}
	}
	return p
}

func (p *priority) start(c *Context) move { return p.pick(c, -1) }

func (p *priority) tests(child int) childTests { return p.watched[child] }

func (p *priority) question(child, test int) question {
	if test >= 0 {
		child = p.owners[test]
	}
	return question{child: child}
}

func (p *priority) testChanged(c *Context, child, test int) move {
	if c.mustWait() {
		return toChild(child)
	}
	if test >= 0 {
		return toChild(p.owners[test])
	}
	return p.pick(c, child)
}

// pick goes to the first case that is true. It leaves out the case that has just been
// dropped, if any, and those that were tested before it in this tick.
func (p *priority) pick(c *Context, dropped int) move {
	for i := range p.cases {
		pc := &p.cases[i]
		tested := i == dropped || i < dropped && pc.mode.includes(AbortLower)
		if !tested && (pc.last || c.askAbout(question{child: i}, p.conditions[i])) {
			return toChild(i)
		}
	}
	return returning(Failure)
}
