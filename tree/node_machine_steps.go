package tree

import (
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A machine is the steps of a StateMachine.
type machine struct {
	names       []string
	transitions []stateTransitions // by state
	resumes     bool
	into        Var[string]

	// hasData says whether the machine needs runtime data. Without it, the running child is the whole state.
	hasData bool
}

// A machineRun is the runtime data of a StateMachine, or what saves and snapshots hold in its place.
type machineRun struct {
	state int32

	// waiting says that the child of state has started. It is false while a transition to state is pending:
	// until the next tick, or until an Uninterruptible in the old state ends. The name is part of the save
	// format.
	waiting bool
}

// stateTransitions are the transitions out of one state, by what triggers them.
type stateTransitions struct {
	onEvent  layout.IdentityMap[[]resolvedTransition]
	tests    []func(*Context) bool
	tested   []*resolvedTransition // the transition of each test
	onResult [Failure + 1]*resolvedTransition
}

func newStateTransitions(state int, fromAny, own []resolvedTransition) (x stateTransitions) {
	var holders []func(*Context) bool // the tests that keep the machine in this state
	for i := range len(fromAny) + len(own) {
		var e *resolvedTransition
		if i < len(fromAny) {
			e = &fromAny[i]
		} else {
			e = &own[i-len(fromAny)]
		}
		switch {
		case i < len(fromAny) && e.to == state:
			if e.test != nil {
				holders = append(holders, e.test)
			}
		case e.test != nil:
			x.tests, x.tested = append(x.tests, unlessAny(e.test, holders)), append(x.tested, e)
		case e.event == nil:
			if x.onResult[e.result] == nil {
				x.onResult[e.result] = e
			}
		case x.onEvent.Get(e.event.ID) == nil:
			x.onEvent.Add(e.event.ID, &[]resolvedTransition{*e})
		default:
			list := x.onEvent.Get(e.event.ID)
			*list = append(*list, *e)
		}
	}
	return x
}

// unlessAny returns a test that is true when test is true and all the others are false.
func unlessAny(test func(*Context) bool, others []func(*Context) bool) func(*Context) bool {
	if len(others) == 0 {
		return test
	}
	both := func(c *Context) bool { return c.ask(test) && !slices.ContainsFunc(others, c.ask) }
	if isVariableTest(test) && !slices.ContainsFunc(others, func(other func(*Context) bool) bool { return !isVariableTest(other) }) {
		return VariableTest(both)
	}
	return both
}

// install gives a node the machine's steps.
func (m *machine) install(s *spec) {
	steps := s.behavior.control
	if !m.hasData {
		steps.start = func(c *Context) move { return m.followEvents(c, 0, c.consumed) }
		steps.polling, steps.poll = pollOnEvents, func(c *Context, state int) move { return m.followEvents(c, state, 0) }
		if slices.ContainsFunc(m.transitions, func(x stateTransitions) bool { return len(x.onEvent.Values) > 0 }) {
			steps.childEnded = func(c *Context, ended int, result Status, _ bool) move {
				if m.hasSentTransitionEvent(c, ended) {
					return returning(endNextTick)
				}
				return returning(result)
			}
		}
		deriveData(s, func(child int) machineRun { return machineRun{state: int32(child), waiting: true} })
		return
	}
	*steps = control{
		start: m.start, resume: m.resume, childEnded: m.childEnded, polling: pollWhenWoken, poll: m.poll,
		tests: func(state int) childTests { return childTests{whileFalse: m.transitions[state].tests} }, testChanged: m.testChanged,
		question: m.question,
		writeAgain: func(c *Context) {
			if run := dataOf[machineRun](c); run.waiting {
				m.writeStateName(c, m.names[run.state])
			}
		},
	}
	s.behavior.RunsWithoutChild = true
	keepData(s, m.terminate)
	migrateData(s, migrateMachine)
	if m.resumes {
		s.behavior.Memory = memoryOf[uint16]()
		s.behavior.Memory.Migrate = func(memory unsafe.Pointer, change layout.ChildChange) {
			state := (*uint16)(memory) // invariant: this is the node's own memory
			if *state = uint16(max(change.NewIndexOf(int(*state)), 0)); change.Data != nil {
				*state = uint16((*machineRun)(change.Data).state)
			}
		}
	}
}

// migrateMachine fits a machine's data to the patched tree. It keeps a pending transition if the target state
// still exists.
func migrateMachine(run *machineRun, change layout.ChildChange) bool {
	if next := change.NewIndexOf(int(run.state)); !run.waiting && change.HadData && next >= 0 {
		run.state = int32(next)
		return true
	}
	*run = machineRun{int32(change.Running), true}
	return change.Running >= 0
}

// takeEvents follows the transitions for this tick's events, starting at the index from. It returns the state
// reached, and whether any transition was taken.
func (m *machine) takeEvents(c *Context, state int, from int) (next int, taken bool) {
	for place := from; place < len(c.arrived); place++ {
		if x := m.transitionFor(c, state, c.arrived[place]); x != nil {
			c.consume(place)
			state, taken = x.to, true
		}
	}
	return state, taken
}

// hasSentTransitionEvent reports whether the agent has, in this tick, sent itself an event for which a state has a transition.
func (m *machine) hasSentTransitionEvent(c *Context, state int) bool {
	if c.store.QueueLength(c.agent) <= len(c.arrived) {
		return false
	}
	c.sent = c.store.AppendEvents(c.sent[:0], c.agent)
	defer clear(c.sent)
	for _, e := range c.sent[len(c.arrived):] {
		if m.transitionFor(c, state, e) != nil {
			return true
		}
	}
	return false
}

// transitionFor returns a state's transition for an event, or nil.
func (m *machine) transitionFor(c *Context, state int, e store.WaitingEvent) *resolvedTransition {
	if exits := m.transitions[state].onEvent.Get(e.ID); exits != nil {
		for i := range *exits {
			if x := &(*exits)[i]; x.accepts == nil || c.passes(x.accepts, e.Payload) {
				return x
			}
		}
	}
	return nil
}

// followEvents is the start and the poll of a machine without data.
func (m *machine) followEvents(c *Context, state int, from int) move {
	state, taken := m.takeEvents(c, state, from)
	if taken {
		c.abortRunningChild()
	}
	return toChild(state)
}

func (m *machine) start(c *Context) move {
	run := newData[machineRun](c)
	if m.resumes {
		run.state = int32(*remember[uint16](c))
	}
	state, _ := m.takeEvents(c, int(run.state), c.consumed)
	return m.enter(c, state)
}

func (m *machine) resume(c *Context) move {
	state, _ := m.takeEvents(c, int(dataOf[machineRun](c).state), 0)
	return m.enter(c, state)
}

// enter starts a state, or the one that its true tests lead to. Tests that go round in a circle
// are left to the next tick.
func (m *machine) enter(c *Context, state int) move {
	c.abortRunningChild()
	for range len(m.transitions) - 1 {
		i := m.firstTrueTest(c, state)
		if i < 0 || m.transitions[state].tested[i].to == state {
			break
		}
		state = m.transitions[state].tested[i].to
	}
	m.setState(c, state, true)
	m.writeStateName(c, m.names[state])
	return toChild(state)
}

func (m *machine) firstTrueTest(c *Context, state int) int {
	for i, test := range m.transitions[state].tests {
		if c.askAbout(m.question(state, i), test) {
			return i
		}
	}
	return -1
}

func (m *machine) question(state, test int) question {
	return question{state, m.transitions[state].tested[test].question}
}

func (m *machine) setState(c *Context, state int, started bool) {
	*dataOf[machineRun](c) = machineRun{int32(state), started}
	if m.resumes {
		*remember[uint16](c) = uint16(state)
	}
}

// writeStateName sets the Into variable, if there is one.
func (m *machine) writeStateName(c *Context, name string) {
	if m.into.v != nil && m.into.Get(c) != name {
		m.into.Set(c, name)
		c.stopIfEnded()
	}
}

func (m *machine) poll(c *Context, running int) move {
	run := dataOf[machineRun](c)
	state, taken := m.takeEvents(c, int(run.state), 0)
	if taken || !run.waiting {
		if !c.mustWait() {
			return m.enter(c, state)
		}
		m.setState(c, state, false)
	}
	m.writeStateName(c, m.names[running]) // a patch may have renamed it
	return toChild(running)
}

func (m *machine) testChanged(c *Context, running, test int) move {
	if c.mustWait() {
		return toChild(running)
	}
	return m.enter(c, m.transitions[running].tested[test].to)
}

func (m *machine) childEnded(c *Context, ended int, result Status, instant bool) move {
	run := dataOf[machineRun](c)
	state := int(run.state)
	if run.waiting {
		if m.hasSentTransitionEvent(c, ended) { // events go before a When
			return returning(endNextTick)
		}
		switch test := m.testAfterWait(c, ended); {
		case test >= 0:
			state = m.transitions[ended].tested[test].to
		case !result.finished() || m.transitions[ended].onResult[result] == nil:
			return returning(result)
		default:
			state, _ = m.takeEvents(c, m.transitions[ended].onResult[result].to, c.consumed)
		}
	}
	if instant {
		m.setState(c, state, false)
		return returning(Running)
	}
	return m.enter(c, state)
}

// testAfterWait is firstTrueTest for a state that has just ended, if the machine was waiting for an
// Uninterruptible in it. Otherwise it returns -1.
func (m *machine) testAfterWait(c *Context, state int) int {
	if !c.waits.endsWait {
		return -1
	}
	return m.firstTrueTest(c, state)
}

func (m *machine) terminate(c *Context, run *machineRun, how Status) {
	if m.resumes && how == Aborted {
		if state := recall[uint16](c); state != nil && run.state != 0 {
			*state = uint16(run.state)
		} else {
			c.forget()
		}
		return
	}
	if m.resumes {
		c.forget()
	}
	// Under a reactive flow, another machine may have started and put its own name there.
	if m.into.v != nil && !c.isMigrating() && slices.Contains(m.names, m.into.Get(c)) {
		m.into.Set(c, "")
	}
}
