package tree

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A MachineState is one state of a [StateMachine]: see [State].
type MachineState struct {
	name, id    string
	child       Node
	transitions []Transition
	params      []string // nil unless they replace the text of the transitions
	source      func() Source
}

// State is a state in which the machine runs child, until one of the transitions
// leads out of it.
func State(name string, child Node, transitions ...Transition) MachineState {
	return MachineState{name: name, child: child, transitions: slices.Clone(transitions), source: callerSource()}
}

// WithID returns the state with a stable id: see [Node.WithID].
func (state MachineState) WithID(id string) MachineState {
	state.id = id
	return state
}

// WithParams returns the state with the text that listings show for its transitions: see [Node.WithParams].
func (state MachineState) WithParams(params ...string) MachineState {
	state.params = slices.Clone(params)
	return state
}

// A Transition is a way out of a [State]: see [On], [OnIf], [When], [OnSuccess] and [OnFailure].
type Transition struct {
	to    string
	event *layout.Event // of On
	rest  *cause        // nil for On
}

// A cause is what any other transition has.
type cause struct {
	spec    *spec                               // has its parameter, with what that uses
	accepts func(*Context, unsafe.Pointer) bool // the filter of a payload
	test    func(*Context) bool
	result  Status
}

// On is a transition to the named state, taken when e arrives.
func On[T any](e Event[T], state string) Transition { return Transition{to: state, event: e.e} }

// OnIf is like [On], for the arrivals whose payload passes a filter.
func OnIf[T any](e Event[T], filter func(c *Context, payload T) bool, state string) Transition {
	s := newSpec(layout.FlowKind, "", e.Name()+" if func")
	noteFunction(s, filter)
	s.require(filter != nil, "the filter of event %q is nil", e.Name())
	return Transition{state, e.e, &cause{spec: s, accepts: eraseFilter(filter)}}
}

// When is a transition that is taken when test is true. That is read on every tick, unless it is a
// [VariableTest], and before the state's child first starts.
func When[B BoolParam](test B, state string) Transition {
	s := newSpec(layout.FlowKind, "")
	holds := testOf(boolParam(s, test))
	s.Params[0] = "when " + s.Params[0]
	return Transition{to: state, rest: &cause{spec: s, test: holds}}
}

// OnSuccess is a transition that is taken when the state's child succeeds, which would otherwise
// end the machine. If the child did so in the tick it began, the next state starts in the next tick.
func OnSuccess(state string) Transition { return onResult(Success, state) }

// OnFailure is like [OnSuccess], for Failure.
func OnFailure(state string) Transition { return onResult(Failure, state) }

func onResult(result Status, state string) Transition {
	return Transition{to: state, rest: &cause{spec: newSpec(layout.FlowKind, "", result.String()), result: result}}
}

// StateMachine runs the child of its current state, which is at first the first,
// and passes on its status: so it ends when that child does, unless a transition says otherwise.
//
// Before the child's tick, each event that has arrived takes the current state's first
// transition for it, if there is one. Then the first [When] that is true is taken. A
// transition aborts the child, even if it leads to the same state. Of several in one tick,
// only the last one's state is started.
//
// If a state ends in a tick in which the agent has sent itself an event that it has a transition for, the machine
// runs on until that event arrives, and takes it.
func StateMachine(states ...MachineState) Node { return StateMachineWith(MachineOptions{}, states...) }

// MachineOptions are the settings of [StateMachineWith].
type MachineOptions struct {
	// FromAny are transitions that every state has, and tries before its own. They do not restart the
	// state that they lead to. While a When among them is true, no later When leads out of its state.
	FromAny []Transition

	// Resume makes a run begin in the state in which the last one was aborted.
	Resume bool

	// Into, unless it is the zero Var, gets the name of each state as that starts. It is emptied
	// when the machine ends, unless Resume keeps the state.
	Into Var[string]
}

// StateMachineWith is a [StateMachine] with options.
func StateMachineWith(options MachineOptions, states ...MachineState) Node {
	s := controlSpec("StateMachine", control{})
	m := &machine{resumes: options.Resume, into: options.Into}
	index := map[string]int{}
	for i, state := range states {
		_, taken := index[state.name]
		s.require(!taken, "has two states named %q", state.name)
		index[state.name], m.names = i, append(m.names, state.name)
	}
	fromAny, children := describeTransitions(s, options.FromAny, index), make([]Node, len(states))
	nameTests(fromAny, m.names, layout.FromAnyState)
	m.hasData = options.Resume || options.Into.v != nil || len(fromAny) > 0
	for i, state := range states {
		child := passing("State", state.child)
		child.Label, child.StableID, children[i] = state.name, state.id, child.node()
		own := describeTransitions(child, state.transitions, index)
		nameTests(own, m.names, "")
		if state.params != nil {
			child.Params = state.params
		}
		m.exits = append(m.exits, newExits(i, fromAny, own))
		s.behavior.NextStates = append(s.behavior.NextStates, appendTargets(appendTargets(nil, fromAny), own))
		child.source, child.isTest = state.source, len(m.exits[i].tests) > 0
		m.hasData = m.hasData || slices.ContainsFunc(own, func(e exit) bool { return e.test != nil || e.result != Idle })
	}
	s.adopt(children)
	s.resists, s.knowsIfItResists = s.mayResist(map[*spec]bool{}), true
	m.hasData = m.hasData || s.resists
	m.install(s)
	if options.Resume {
		s.Name = "StateMachineWithMemory"
	}
	if options.Into.v != nil {
		s.Params = append(s.Params, "into {"+options.Into.Name()+"}")
		s.useVariable(options.Into.v, layout.Repeats)
	}
	return s.node()
}

// An exit is a transition with the index of its state.
type exit struct {
	cause
	event *layout.Event
	to    int

	question string // the name of its test, in traces
}

// nameTests names each test for the state that it leads to, and numbers those that would share a name.
func nameTests(exits []exit, states []string, suffix string) {
	uses := map[int]int{}
	for i := range exits {
		if e := &exits[i]; e.test != nil {
			e.question = states[e.to] + suffix
			if uses[e.to]++; uses[e.to] > 1 {
				e.question += fmt.Sprintf(" #%d", uses[e.to])
			}
		}
	}
}

func appendTargets(states []int, exits []exit) []int {
	for _, e := range exits {
		states = append(states, e.to)
	}
	return states
}

// describeTransitions checks transitions, and adds their text and what they use to a node.
func describeTransitions(s *spec, transitions []Transition, index map[string]int) (exits []exit) {
	unfiltered := map[layout.Identity]bool{}
	for _, t := range transitions {
		to, known := index[t.to]
		e := exit{event: t.event, to: to}
		if t.rest == nil || t.rest.accepts != nil {
			s.uses = append(s.uses, layout.Declaration{Event: t.event, IsEvent: true})
			if t.event == nil {
				continue
			}
			s.require(known, "event %q leads to the state %q, which the machine does not have", t.event.Name, t.to)
			s.require(!unfiltered[t.event.ID], "has two transitions on event %q", t.event.Name)
			unfiltered[t.event.ID] = t.rest == nil
		}
		if t.rest == nil {
			s.Params, exits = append(s.Params, t.event.Name+" -> "+t.to), append(exits, e)
			continue
		}
		e.cause = *t.rest
		text := e.spec.Params[0]
		s.require(known || e.event != nil, "%s leads to the state %q, which the machine does not have", text, t.to)
		s.require(e.result == Idle || !slices.ContainsFunc(exits, func(other exit) bool { return other.result == e.result }), "has two transitions on %s", text)
		s.functions = s.functions.followedBy(e.spec.functions)
		s.uses, s.mistakes = append(s.uses, e.spec.uses...), append(s.mistakes, e.spec.mistakes...)
		s.accesses = append(s.accesses, e.spec.accesses...)
		s.Params, exits = append(s.Params, text+" -> "+t.to), append(exits, e)
	}
	return exits
}

// mayResist reports whether an Uninterruptible may run under the node. seen spares it the nodes
// that stand in many places.
func (s *spec) mayResist(seen map[*spec]bool) bool {
	if s == nil || seen[s] {
		return false
	}
	if seen[s] = true; s.knowsIfItResists {
		return s.resists
	}
	return s.behavior.IsUninterruptible || s.behavior.GraftSlot != "" ||
		slices.ContainsFunc(s.children, func(child Node) bool { return child.spec.mayResist(seen) })
}
