package tree

import (
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A machine is the steps of a StateMachine.
type machine struct {
	names   []string
	exits   []stateExits // by state
	resumes bool
	into    Var[string]

	// hasData says whether there can be more to its state than which child is running.
	hasData bool
}

// A machineRun is the runtime data of a StateMachine, or what saves and snapshots hold in its place.
type machineRun struct {
	state int32

	// waiting says that the state's child has started. Until then, the machine is between two
	// ticks, or the last state's child is one that cannot be interrupted.
	waiting bool
}

// stateExits are the transitions out of one state, by their cause.
type stateExits struct {
	onEvent  layout.IdentityMap[[]exit]
	tests    []func(*Context) bool
	tested   []*exit // the transition of each test
	onResult [Failure + 1]*exit
}

func newExits(state int, fromAny, own []exit) (x stateExits) {
	var holders []func(*Context) bool // the tests that keep the machine in this state
	for i := range len(fromAny) + len(own) {
		var e *exit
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
			x.tests, x.tested = append(x.tests, unless(e.test, holders)), append(x.tested, e)
		case e.event == nil:
			if x.onResult[e.result] == nil {
				x.onResult[e.result] = e
			}
		case x.onEvent.Get(e.event.ID) == nil:
			x.onEvent.Add(e.event.ID, &[]exit{*e})
		default:
			list := x.onEvent.Get(e.event.ID)
			*list = append(*list, *e)
		}
	}
	return x
}

// unless returns a test that is true if test is and none of the others.
func unless(test func(*Context) bool, others []func(*Context) bool) func(*Context) bool {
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
		steps.start = func(c *Context) move { return m.onlyEvents(c, 0, c.consumed) }
		steps.polling, steps.poll = pollOnEvents, func(c *Context, state int) move { return m.onlyEvents(c, state, 0) }
		if slices.ContainsFunc(m.exits, func(x stateExits) bool { return len(x.onEvent.Values) > 0 }) {
			steps.childEnded = func(c *Context, ended int, result Status, _ bool) move {
				if m.hasSentExit(c, ended) {
					return returning(putOff)
				}
				return returning(result)
			}
		}
		deriveData(s, func(child int) machineRun { return machineRun{state: int32(child), waiting: true} })
		return
	}
	*steps = control{
		start: m.start, resume: m.resume, childEnded: m.childEnded, polling: pollWhenWoken, poll: m.poll,
		tests: func(state int) childTests { return childTests{whileFalse: m.exits[state].tests} }, testChanged: m.testChanged,
		question: m.question,
		writeAgain: func(c *Context) {
			if run := dataOf[machineRun](c); run.waiting {
				m.tellState(c, m.names[run.state])
			}
		},
	}
	s.behavior.RunsAlone = true
	keepData(s, m.terminate)
	migrateData(s, migrateMachine)
	if m.resumes {
		s.behavior.Memory = memoryOf[uint16]()
		s.behavior.Memory.Migrate = func(memory unsafe.Pointer, change layout.ChildChange) {
			state := (*uint16)(memory) // invariant: this is the node's own memory
			if *state = uint16(max(change.PlaceOf(int(*state)), 0)); change.Data != nil {
				*state = uint16((*machineRun)(change.Data).state)
			}
		}
	}
}

// migrateMachine keeps a transition that is still to be carried out, if its state is still there.
func migrateMachine(run *machineRun, change layout.ChildChange) bool {
	if next := change.PlaceOf(int(run.state)); !run.waiting && change.HadData && next >= 0 {
		run.state = int32(next)
		return true
	}
	*run = machineRun{int32(change.Running), true}
	return change.Running >= 0
}

// takeEvents returns the state that this tick's events lead to, from a place on, and whether any did.
func (m *machine) takeEvents(c *Context, state int, from int) (next int, taken bool) {
	for place := from; place < len(c.arrived); place++ {
		if x := m.exitFor(c, state, c.arrived[place]); x != nil {
			c.consume(place)
			state, taken = x.to, true
		}
	}
	return state, taken
}

// hasSentExit reports whether the agent has, in this tick, sent itself an event for which a state has a transition.
func (m *machine) hasSentExit(c *Context, state int) bool {
	if c.store.QueueLength(c.agent) <= len(c.arrived) {
		return false
	}
	c.sent = c.store.AppendEvents(c.sent[:0], c.agent)
	defer clear(c.sent)
	for _, e := range c.sent[len(c.arrived):] {
		if m.exitFor(c, state, e) != nil {
			return true
		}
	}
	return false
}

// exitFor returns a state's transition for an event, or nil.
func (m *machine) exitFor(c *Context, state int, e store.WaitingEvent) *exit {
	if exits := m.exits[state].onEvent.Get(e.ID); exits != nil {
		for i := range *exits {
			if x := &(*exits)[i]; x.accepts == nil || c.passes(x.accepts, e.Payload) {
				return x
			}
		}
	}
	return nil
}

// onlyEvents is the start and the poll of a machine without data.
func (m *machine) onlyEvents(c *Context, state int, from int) move {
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
	for range len(m.exits) - 1 {
		i := m.firstTrueTest(c, state)
		if i < 0 || m.exits[state].tested[i].to == state {
			break
		}
		state = m.exits[state].tested[i].to
	}
	m.setState(c, state, true)
	m.tellState(c, m.names[state])
	return toChild(state)
}

func (m *machine) firstTrueTest(c *Context, state int) int {
	for i, test := range m.exits[state].tests {
		if c.askAbout(m.question(state, i), test) {
			return i
		}
	}
	return -1
}

func (m *machine) question(state, test int) question {
	return question{state, m.exits[state].tested[test].question}
}

func (m *machine) setState(c *Context, state int, started bool) {
	*dataOf[machineRun](c) = machineRun{int32(state), started}
	if m.resumes {
		*remember[uint16](c) = uint16(state)
	}
}

func (m *machine) tellState(c *Context, name string) {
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
	m.tellState(c, m.names[running]) // a patch may have renamed it
	return toChild(running)
}

func (m *machine) testChanged(c *Context, running, test int) move {
	if c.mustWait() {
		return toChild(running)
	}
	return m.enter(c, m.exits[running].tested[test].to)
}

func (m *machine) childEnded(c *Context, ended int, result Status, instant bool) move {
	run := dataOf[machineRun](c)
	state := int(run.state)
	if run.waiting {
		if m.hasSentExit(c, ended) { // events go before a When
			return returning(putOff)
		}
		switch test := m.retest(c, ended); {
		case test >= 0:
			state = m.exits[ended].tested[test].to
		case !result.finished() || m.exits[ended].onResult[result] == nil:
			return returning(result)
		default:
			state, _ = m.takeEvents(c, m.exits[ended].onResult[result].to, c.consumed)
		}
	}
	if instant {
		m.setState(c, state, false)
		return returning(Running)
	}
	return m.enter(c, state)
}

// retest is firstTrueTest for a state that has ended, if the machine has been waiting to leave it.
func (m *machine) retest(c *Context, state int) int {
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
