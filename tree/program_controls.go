package tree

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// control compiles a control: instructions that call its steps, and the retests that it makes while a child runs.
func (k *assembler) control(n *layout.Node, s *site) *instruction {
	steps := s.behavior.control
	ends := exitsBy(func(result Status) *instruction { return &instruction{op: opEnd, node: n.ID, site: s, status: result} })
	for i, child := range n.Children {
		k.compile(child, exitsBy(func(result Status) *instruction {
			to := ends.after(result)
			if steps.childEnded != nil {
				to = &instruction{op: opChildEnded, node: n.ID, site: s, status: result, from: layout.NodeID(i)}
			}
			if k.variant >= carefulVariant && n.MayHaveUninterruptible {
				to = stoppingWait(n.ID, to)
			}
			return to
		}))
	}
	if k.variant == tracedVariant {
		k.duties[n.Children[0]].fromHereOn = []retest{k.tellingTick(n.ID)}
	}
	if steps.compile != nil {
		return steps.compile(parentAssembler{k, s, n.Children, ends})
	}
	polled := calling(n.ID, func(c *Context) *instruction { return c.makeMove(s, c.polled) })
	changed := calling(n.ID, func(c *Context) *instruction {
		c.enterControl(s)
		return c.makeMove(s, steps.testChanged(c, int(c.changed.child), int(c.changed.index)))
	})
	for i, child := range n.Children {
		k.duties[child].own = k.retestsOf(s, i, polled, changed)
	}
	if steps.start == nil {
		return k.sites[n.Children[0]].entry
	}
	return &instruction{op: opStart, node: n.ID, site: s}
}

// retestsOf returns what the control s does in each tick in which a child runs: its poll, and then its tests.
func (k *assembler) retestsOf(s *site, child int, polled, changed *instruction) (retests []retest) {
	steps := s.behavior.control
	if steps.polling != noPolling {
		retests = append(retests, retest{
			test: pollOf(s, child), want: true, exit: polled,
			node: s.id, owner: s.id, onlyWhenDue: steps.polling > pollOnWrites, keepsAwake: steps.polling == pollEveryTick,
		})
	}
	if steps.tests == nil {
		return retests
	}
	tests := steps.tests(child)
	retests = slices.Grow(retests, len(tests.whileFalse)+1)
	for i, test := range tests.whileFalse {
		retests = append(retests, k.retestOfControl(s.id, child, i, test, false, changed))
	}
	if tests.whileTrue != nil {
		retests = append(retests, k.retestOfControl(s.id, child, -1, tests.whileTrue, true, changed))
	}
	return retests
}

// pollOf returns a retest's function that polls the control s when its polling says so. The function reports
// whether the control stays with the running child.
func pollOf(s *site, child int) func(*Context) bool {
	switch s.behavior.control.polling {
	case pollOnEvents:
		return func(c *Context) bool { return len(c.arrived) == 0 || c.poll(s, child, 0) }
	case pollWhenDue:
		return func(c *Context) bool {
			block, data := c.blocks.Lookup(c.instanceID, &s.data)
			due := (*layout.Time)(data) // invariant: see pollWhenDue
			if Time(*due) <= c.now && !c.poll(s, child, block) {
				return false
			}
			c.agent.Due = min(c.agent.Due, *due)
			return true
		}
	}
	return func(c *Context) bool { return c.poll(s, child, 0) }
}

// retestOfControl returns the retest of a user's test by a control.
func (k *assembler) retestOfControl(control layout.NodeID, child, index int, test func(*Context) bool, want bool, exit *instruction) retest {
	return retest{
		test: k.unwrapped(test), want: want, exit: exit, node: control, owner: control, child: uint16(child), index: int32(index),
		isAsked: true, keepsAwake: !isVariableTest(test),
	}
}

// A parentAssembler is what a control that compiles itself has to work with. Its children have
// been compiled, and their results end it.
type parentAssembler struct {
	assembler *assembler
	site      *site
	children  []layout.NodeID
	ends      exits
}

// end returns the instruction that ends the node's run, after aborting any running child.
func (p parentAssembler) end(result Status) *instruction { return p.ends.after(result) }

// switchTo returns the instruction that starts a child, after aborting any other.
func (p parentAssembler) switchTo(child int) *instruction {
	id := p.children[child]
	return &instruction{op: opAbort, node: id, from: p.site.id + 1, to: p.site.end, next: p.assembler.sites[id].entry}
}

// test returns the instruction that asks a child's test.
func (p parentAssembler) test(child int, test func(*Context) bool, ifTrue, ifFalse *instruction) *instruction {
	in := &instruction{op: opTest, node: p.site.id, test: p.assembler.unwrapped(test), next: ifTrue, other: ifFalse}
	if p.assembler.variant == tracedVariant {
		in.test = func(c *Context) bool { return askTraced(c, question{child: child}, test) }
	}
	return in
}

// retest returns a retest of a child's test. If the answer is not want, the tick goes to exit, unless the
// running child cannot be interrupted yet.
func (p parentAssembler) retest(child int, test func(*Context) bool, want bool, exit *instruction) retest {
	s, interrupt := p.site, exit
	if p.assembler.nodes[s.id].MayHaveUninterruptible {
		exit = calling(s.id, func(c *Context) *instruction {
			if c.mustWait() {
				return c.resume(s.id + 1)
			}
			return interrupt
		})
	}
	return p.assembler.retestOfControl(s.id, child, 0, test, want, exit)
}

// whileRunning adds a retest to the ticks in which a child is running.
func (p parentAssembler) whileRunning(child int, t retest) {
	d := &p.assembler.duties[p.children[child]]
	d.own = append(d.own, t)
}

// whileLaterRunning adds a retest to the ticks in which any child after the given child is running.
func (p parentAssembler) whileLaterRunning(child int, t retest) {
	if child+1 < len(p.children) {
		d := &p.assembler.duties[p.children[child+1]]
		d.fromHereOn = append(d.fromHereOn, t)
	}
}
