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
	cases = slices.Clone(cases)
	s := selector("Priority", Hooks[uint16]{Update: func(c *Context, current *uint16) Status {
		var pick int
		if c.isRunning(int(*current)) {
			pick = reconsider(c, cases, int(*current))
		} else {
			pick = firstTrue(c, cases, func(int) bool { return true })
		}
		if pick < 0 {
			return Failure
		}
		*current = uint16(pick)
		if !watches(cases, pick) {
			c.WakeAt(Never)
		}
		return c.TickChild(pick)
	}})
	children := make([]Node, len(cases))
	for i, pc := range cases {
		children[i] = pc.node
		s.require(!pc.last || i == len(cases)-1, "has cases after its Otherwise, which would never run; put that last")
	}
	s.adopt(children)
	return s.node()
}

// reconsider returns the case to run in place of a running one, or -1. It tests
// no condition twice.
func reconsider(c *Context, cases []PriorityCase, running int) int {
	interrupts := func(i int) bool { return i < running && cases[i].mode.includes(AbortLower) }
	if pick := firstTrue(c, cases[:running], interrupts); pick >= 0 {
		return pick
	}
	if pc := &cases[running]; !pc.mode.includes(AbortSelf) || pc.test.get(c) {
		return running
	}
	return firstTrue(c, cases, func(i int) bool { return i != running && !interrupts(i) })
}

func firstTrue(c *Context, cases []PriorityCase, eligible func(int) bool) int {
	for i := range cases {
		if eligible(i) && cases[i].test.get(c) {
			return i
		}
	}
	return -1
}

// watches reports whether there is a condition to test while a case is running.
func watches(cases []PriorityCase, running int) bool {
	for i := range cases[:running] {
		if cases[i].mode.includes(AbortLower) {
			return true
		}
	}
	return cases[running].mode.includes(AbortSelf) && !cases[running].test.isConstant()
}
