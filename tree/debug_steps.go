package tree

import (
	"fmt"
	"slices"

	"github.com/yohamta/donburi"
)

// A TraceStep is one thing that has happened to a traced agent.
type TraceStep struct {
	Kind StepKind
	Time Time
	Node NodeRef // zero for an event

	// Status and By are those of a NodeEnded, as in a [Record]. If a run is cut short inside a hook, by a
	// fault or by the agent's own doing, By is the node of that hook.
	Status Status
	By     NodeRef

	// Name is that of an event. For a node with several tests it says which has answered: "SkipIf",
	// "While" and so on, or the state that a transition leads to.
	Name string

	// Value is a test's bool, a score's float64, an event's payload, a log's string or a fault's error.
	Value any

	// Reads has what a test has read, or what a node read just before it ended: see [Reading].
	// The values are copies, except for slices and maps with more than 1,000 elements in all.
	Reads []NamedValue
}

// A StepKind says what has happened.
type StepKind uint8

// The kinds of step. In a tick, a condition gives its answer by ending. TestAnswered is for the other
// nodes of which [NodeRef.IsTest] is true, and for the tests of an agent that is asleep.
const (
	NodeStarted StepKind = iota
	NodeEnded
	TestAnswered
	EventArrived
	MessageLogged
	FaultReported
)

// String returns "start", "end", "test", "event", "log" or "fault".
func (k StepKind) String() string {
	if k > FaultReported {
		return fmt.Sprintf("StepKind(%d)", k)
	}
	return [...]string{"start", "end", "test", "event", "log", "fault"}[k]
}

// MaxTraceSteps is the most steps that a [Trace] holds until they are taken. It drops any more.
const MaxTraceSteps = 1 << 14

// A Trace collects every step of one agent, in order, until it is stopped or the entity is removed.
// Unlike a watch it leaves nothing out, and an agent can have any number. It slows no other agent.
// Use it on the system's goroutine.
type Trace struct {
	runner *Runner
	entity donburi.Entity       // Null until match has found it
	match  func(TraceStep) bool // of TraceFirst
	steps  []TraceStep
}

// Trace starts a trace of the agent. Begun in the agent's own hook, it starts with the next tick.
// An agent that sleeps under a [VariableTest] is not woken, but gives those answers at its next turn.
func (h Agent) Trace() (*Trace, error) {
	if h.runner != nil {
		h.runner.requireIdle("Agent.Trace")
	}
	if _, isAgent := h.role(); !isAgent || h.runner.isBeingRemoved(h.entity) {
		return nil, h.fail(ErrNoAgent)
	}
	t := &Trace{runner: h.runner}
	t.follow(h.entity)
	if a := h.record(); a != nil && a.is(asleep) && !a.isDone() {
		a.sleepUntil(a.due) // so that it rechecks
	}
	return t, nil
}

// TraceFirst starts a trace of the first agent to make a step that match accepts, from the beginning
// of that tick. Until there is one, it slows every agent, and workers tick on one goroutine. match
// must only look at the step.
func (p Probe) TraceFirst(match func(TraceStep) bool) *Trace {
	p.runner.requireIdle("Probe.TraceFirst")
	t, o := &Trace{runner: p.runner, match: match}, &p.runner.observers
	if match != nil {
		o.searches = append(o.searches, t)
		o.changed()
	}
	return t
}

// Entity returns the agent's entity, or donburi.Null if [Probe.TraceFirst] has yet to find it.
func (t *Trace) Entity() donburi.Entity { return t.entity }

// Take returns the steps since the last call.
func (t *Trace) Take() []TraceStep {
	t.runner.requireIdle("Trace.Take")
	steps := t.steps
	t.steps = nil
	return steps
}

// Stop ends the trace. The steps so far can still be taken. It may be repeated.
func (t *Trace) Stop() {
	t.runner.requireIdle("Trace.Stop")
	t.stop()
}

func (t *Trace) stop() {
	o := &t.runner.observers
	o.searches = t.removedFrom(o.searches)
	if o.traces[t.entity] = t.removedFrom(o.traces[t.entity]); len(o.traces[t.entity]) == 0 {
		delete(o.traces, t.entity)
	}
	t.runner.updateWatched(t.entity)
	o.changed()
}

// removedFrom makes a copy, since a tick may be going through the list.
func (t *Trace) removedFrom(list []*Trace) []*Trace {
	return slices.DeleteFunc(slices.Clone(list), func(other *Trace) bool { return other == t })
}

func (t *Trace) follow(e donburi.Entity) {
	o := &t.runner.observers
	t.entity, o.traces[e] = e, append(o.traces[e], t)
	t.runner.updateWatched(e)
}

func (r *Runner) updateWatched(e donburi.Entity) {
	if a := r.agents.find(e); a != nil {
		a.set(watched, r.observers.follows(e))
	}
}

func (t *tracedTick) followRunning(step TraceStep) {
	if step.Kind == NodeStarted {
		t.running = append(t.running, step.Node)
	}
	if step.Kind != NodeEnded {
		return
	}
	for i, n := range slices.Backward(t.running) {
		if n == step.Node {
			t.running = slices.Delete(t.running, i, i+1)
			return
		}
	}
}

// addStep gives a step of the current tick to its traces, and to those that are looking for an agent.
func (o *observers) addStep(c *Context, step TraceStep) {
	tick := o.tickOf(c)
	step.Time = c.now
	tick.followRunning(step)
	if tick.isSearched && len(o.searches) > 0 {
		for _, t := range o.searches {
			if t.match(step) {
				t.stop()
				t.follow(c.agent.entity)
				t.steps, tick.traces = slices.Clone(tick.steps), o.traces[t.entity]
			}
		}
		if len(tick.steps) < MaxTraceSteps {
			tick.steps = append(tick.steps, step)
		}
	}
	for _, t := range tick.traces {
		if len(t.steps) < MaxTraceSteps {
			t.steps = append(t.steps, step)
		}
	}
}
