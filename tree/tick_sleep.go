package tree

import "github.com/kaiware-bt/kaiware/tree/internal/store"

// An agent sleeps while all its running nodes only wait, and all the tests above them only read
// variables. A write from the game wakes it. Other writes merely mark it for a recheck: its own
// in the tick that put it to sleep, and anyone's to a shared variable. A recheck repeats those
// tests, and the agent is ticked only if an answer has changed.

// noteWake works out how long the running node s lets the agent sleep.
func (c *Context) noteWake(s *site) {
	if !c.wakeSet || s.keepsAwake {
		c.wake = 0
	} else if s.hasTimer {
		c.wakeForTimers(s)
	}
}

// wakeForTimers keeps the agent from sleeping past any deadline above s in its branch.
func (c *Context) wakeForTimers(s *site) {
	for s.hasTimer && c.wake > c.now {
		s = c.program[s.control]
		switch steps := s.behavior.control; {
		case !s.isTimer:
		case steps.deadline == nil:
			_, due := c.blocks.Lookup(c.instanceID, &s.data)
			c.wake = min(c.wake, *(*Time)(due)) // invariant: see pollWhenDue
		default:
			leaf := c.node
			c.node = s.id
			c.wake, c.node = min(c.wake, steps.deadline(c)), leaf
		}
	}
}

// recheck repeats the tests under which the agent fell asleep, and wakes it if one no longer
// gives the same answer.
func (c *Context) recheck() {
	a, same := c.agent, true
	a.Set(store.NeedsRecheck, false)
	c.mode |= rechecking
	c.store.VisitRunning(a.Own(), &a.Root, func(running store.RunningNode) {
		if same && running.Child < 0 {
			c.enterInstance(running.Instance)
			same = c.testsAreUnchanged(treeOf(running.Tree).usual[running.ID])
		}
	})
	c.enterInstance(a.Own())
	if c.mode &^= rechecking; !same {
		a.WakeNow()
	}
}

// testsAreUnchanged reports whether the tests above the running node s, and any that s waits for, still let the
// agent sleep. s must be a site of the usual program, whose plan has the tests and nothing else.
func (c *Context) testsAreUnchanged(s *site) bool {
	if s.keepsAwake {
		return true // a user's composite has left it out of its last tick, or the agent would be awake
	}
	if c.position = (position{}); c.runRetests(s.plan, 0) != nil {
		return false
	}
	c.position = position{node: s.id}
	return s.behavior.waitsFor == nil || !c.askAbout(question{child: ownTest}, s.behavior.waitsFor)
}
