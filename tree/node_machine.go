package tree

import "slices"

// A MachineState is one state of a [StateMachine]: see [State].
type MachineState struct {
	name        string
	child       Node
	transitions []Transition
}

// State is a state in which the machine runs child, until one of the transitions
// leads out of it.
func State(name string, child Node, transitions ...Transition) MachineState {
	return MachineState{name, child, slices.Clone(transitions)}
}

// A Transition is a way out of a [State]: see [On].
type Transition struct {
	event *event
	to    string
}

// On is a transition to the named state, taken when e arrives.
func On[T any](e Event[T], state string) Transition { return Transition{e.e, state} }

type machineRun struct {
	state   int32
	waiting bool
}

// StateMachine runs the child of its current state, which is at first the first,
// and passes on its status: so it ends when that child does.
//
// Before the child's tick, each event that has arrived takes the current state's
// transition for it, if there is one. That aborts the child, even if it leads to
// the same state. Only the state that the last event leads to is started.
func StateMachine(states ...MachineState) Node {
	exits := make([]map[identity]int32, len(states))
	s := selector("StateMachine", Hooks[machineRun]{Update: func(c *Context, m *machineRun) Status {
		for place := c.firstUnconsumed(&m.waiting); place < c.arrivedEvents(); place++ {
			if next, ok := exits[m.state][c.eventAt(place).id]; ok {
				c.AbortChild(int(m.state))
				c.consume(place)
				m.state = next
			}
		}
		return c.relay(int(m.state))
	}})

	index := map[string]int32{}
	for i, state := range states {
		_, taken := index[state.name]
		s.require(!taken, "has two states named %q", state.name)
		index[state.name] = int32(i)
	}
	children := make([]Node, len(states))
	for i, state := range states {
		children[i], exits[i] = state.describe(index)
	}
	s.adopt(children)
	return s.node()
}

// describe returns the state's node, and where each event leads from it.
func (state MachineState) describe(index map[string]int32) (Node, map[identity]int32) {
	s, exits := passing("State", state.child), map[identity]int32{}
	s.label = state.name
	for _, t := range state.transitions {
		s.uses = append(s.uses, declaration{event: t.event, isEvent: true})
		if t.event == nil {
			continue
		}
		to, known := index[t.to]
		_, taken := exits[t.event.id]
		s.require(known, "event %q leads to the state %q, which the machine does not have", t.event.name, t.to)
		s.require(!taken, "has two transitions on event %q", t.event.name)
		exits[t.event.id] = to
		s.params = append(s.params, t.event.name+" -> "+t.to)
	}
	return s.node(), exits
}
