package tree

import "slices"

// A MachineState is one state of a [StateMachine]: see [State].
type MachineState struct {
	name, id    string
	child       Node
	transitions []Transition
}

// State is a state in which the machine runs child, until one of the transitions
// leads out of it.
func State(name string, child Node, transitions ...Transition) MachineState {
	return MachineState{name, "", child, slices.Clone(transitions)}
}

// WithID returns the state with a stable id: see [Node.WithID].
func (state MachineState) WithID(id string) MachineState {
	state.id = id
	return state
}

// A Transition is a way out of a [State]: see [On].
type Transition struct {
	event *event
	to    string
}

// On is a transition to the named state, taken when e arrives.
func On[T any](e Event[T], state string) Transition { return Transition{e.e, state} }

// A machineRun is what saves and snapshots hold of a running StateMachine.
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
	exits := make([]identityMap[int], len(states))
	takeEvents := func(c *Context, state int, from uint8) move {
		for place := from; place < c.arrivedEvents(); place++ {
			if next := exits[state].get(c.eventAt(place).id); next != nil {
				c.abortRunningChild()
				c.consume(place)
				state = *next
			}
		}
		return toChild(state)
	}
	s := controlSpec("StateMachine", control{
		start:   func(c *Context) move { return takeEvents(c, 0, c.consumedEvents()) },
		polling: pollOnEvents,
		poll:    func(c *Context, state int) move { return takeEvents(c, state, 0) },
	})
	deriveData(s, func(child int) machineRun { return machineRun{state: int32(child), waiting: true} })

	index := map[string]int{}
	for i, state := range states {
		_, taken := index[state.name]
		s.require(!taken, "has two states named %q", state.name)
		index[state.name] = i
	}
	children := make([]Node, len(states))
	for i, state := range states {
		children[i], exits[i] = state.describe(index)
	}
	s.adopt(children)
	return s.node()
}

// describe returns the state's node, and where each event leads from it.
func (state MachineState) describe(index map[string]int) (Node, identityMap[int]) {
	s, exits := passing("State", state.child), identityMap[int]{}
	s.label, s.id = state.name, state.id
	for _, t := range state.transitions {
		s.uses = append(s.uses, declaration{event: t.event, isEvent: true})
		if t.event == nil {
			continue
		}
		to, known := index[t.to]
		taken := exits.get(t.event.id) != nil
		s.require(known, "event %q leads to the state %q, which the machine does not have", t.event.name, t.to)
		s.require(!taken, "has two transitions on event %q", t.event.name)
		if !taken {
			exits.add(t.event.id, &to)
		}
		s.params = append(s.params, t.event.name+" -> "+t.to)
	}
	return s.node(), exits
}
