package tree

import (
	"fmt"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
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

	isStopped bool
	ticks     [][]TraceStep // until match has found the agent: the steps of the ticks under way, by level of nesting

	further int    // how many agents to look for after this one
	next    *Trace // which looks for the first of them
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
	t := &Trace{runner: h.runner, entity: h.entity}
	h.runner.addObserver(h.entity, t)
	if a := h.record(); a != nil && a.Is(store.Asleep) && !a.IsDone() {
		a.SleepUntil(a.Due) // so that it rechecks
	}
	return t, nil
}

// TraceFirst starts a trace of the first agent to make a step that match accepts, from the beginning
// of that tick. Until there is one, it slows every agent, and workers tick on one goroutine. match
// must only look at the step.
func (p Probe) TraceFirst(match func(TraceStep) bool) *Trace {
	p.runner.requireIdle("Probe.TraceFirst")
	return p.runner.startSearch(match, 0)
}

func (r *Runner) startSearch(match func(TraceStep) bool, further int) *Trace {
	t := &Trace{runner: r, match: match, further: further}
	if match != nil {
		r.addObserver(donburi.Null, t)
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
	t.runner.removeObserver(t.entity, t)
	t.isStopped = true
}

func (t *Trace) wantsDetail() bool { return true }

func (t *Trace) observe(c *Context, step TraceStep) {
	switch {
	case t.isStopped:
	case t.entity == donburi.Null:
		t.search(c, step)
	case t.entity == c.agent.Entity:
		t.steps = withStep(t.steps, step)
	}
}

// search keeps the steps of a tick, in case one of them turns out to match.
func (t *Trace) search(c *Context, step TraceStep) {
	for len(t.ticks) <= c.level {
		t.ticks = append(t.ticks, nil)
	}
	steps := &t.ticks[c.level]
	if *steps = withStep(*steps, step); step.Kind == tickBegan {
		*steps = (*steps)[:0]
	}
	if step.Kind <= FaultReported && t.match(step) {
		if t.further > 0 {
			t.next = t.runner.startSearch(t.match, t.further-1)
		}
		t.runner.removeObserver(donburi.Null, t)
		t.entity, t.steps, t.ticks = c.agent.Entity, *steps, nil
		t.runner.addObserver(t.entity, t)
	}
}

// withStep adds a step to a list, if it is of a kind that traces have and there is room.
func withStep(steps []TraceStep, step TraceStep) []TraceStep {
	if step.Kind > FaultReported || len(steps) == MaxTraceSteps {
		return steps
	}
	return append(steps, step)
}
