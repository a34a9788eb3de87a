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
	s := passThroughSpec("Case", child)
	s.isTest = true
	return PriorityCase{test: boolParam(s, test), node: s.node()}
}

// Otherwise is the last case of a [Priority], whose condition is always true.
func Otherwise(child Node) PriorityCase {
	return PriorityCase{test: param[bool]{constant: true}, node: passThroughSpec("Otherwise", child).node(), last: true}
}

// Aborts returns the case with another mode than [AbortBoth].
func (pc PriorityCase) Aborts(mode AbortMode) PriorityCase {
	pc.mode = mode
	pc.node = pc.node.edit(func(s *spec) {
		s.Params = append(s.Params, "aborts "+mode.String())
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

// Priority runs the child of the first case whose condition is true, and passes on its status. It fails if
// there is none. A child's Failure is the Priority's own: it does not go on to the next case.
//
// On every later tick it tests the earlier cases and then the running one, as far as their [AbortMode] asks.
// When the pick changes, it aborts the loser before it starts the winner, so one action's clean-up cannot undo
// the next one's set-up.
func Priority(cases ...PriorityCase) Node {
	cases = slices.Clone(cases)
	s := controlSpec("Priority", control{
		compile:  func(p parentAssembler) *instruction { return compilePriority(p, cases) },
		question: func(child, _ int) question { return question{child: child} },
	})
	deriveData(s, func(child int) uint16 { return uint16(child) })
	children := make([]Node, len(cases))
	for i, pc := range cases {
		children[i] = pc.node
		s.require(!pc.last || i == len(cases)-1, "has cases after its Otherwise, which would never run; put that last")
	}
	s.setChildren(children)
	return s.node()
}

// compilePriority makes a chain of tests, each of which leads to its case or to the next test. A
// running case that is dropped goes on in that chain, after its own test.
func compilePriority(p parentAssembler, cases []PriorityCase) *instruction {
	next, enter := p.end(Failure), make([]*instruction, len(cases))
	firstQuiet := slices.IndexFunc(cases, func(pc PriorityCase) bool { return !pc.mode.includes(AbortLower) })
	for i, pc := range slices.Backward(cases) {
		test, dropped := testOf(pc.test), next
		if enter[i] = p.switchTo(i); pc.last {
			next = enter[i]
			continue
		}
		if firstQuiet >= 0 && firstQuiet < i {
			dropped = testingUnwatchedCases(p, cases[:i], enter, next)
		}
		if pc.mode.includes(AbortSelf) && !pc.test.isConstant() {
			p.whileRunning(i, p.retest(i, test, true, dropped))
		}
		if pc.mode.includes(AbortLower) {
			p.whileLaterRunning(i, p.retest(i, test, false, enter[i]))
		}
		next = p.test(i, test, enter[i], next)
	}
	return next
}

// testingUnwatchedCases returns an instruction for when the running case is dropped. It tests the earlier cases
// that lack AbortLower: nothing has tested them in this tick, and they outrank the cases after the dropped one.
func testingUnwatchedCases(p parentAssembler, cases []PriorityCase, enter []*instruction, otherwise *instruction) *instruction {
	return calling(p.site.id, func(c *Context) *instruction {
		for i := range cases {
			if !cases[i].mode.includes(AbortLower) && c.askAbout(question{child: i}, cases[i].test.get) {
				return enter[i]
			}
		}
		return otherwise
	})
}
