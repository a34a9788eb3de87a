package tree

import (
	"fmt"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/timeline"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A Record is one thing that happened to a node of a watched agent.
type Record struct {
	Time Time
	Node NodeRef

	// Status is Running for the start of a run, and otherwise how the run ended.
	Status Status

	// By is the node that pre-empted an aborted one: the winner that took its
	// place, the condition that turned, or the parent that gave up on it. It is
	// zero if the abort came from outside the tree.
	By NodeRef

	// Message is what a [Log] node has written. Its record has the Status Idle.
	Message string
}

// String returns the record as a line for a log.
func (r Record) String() string {
	what := r.Status.String()
	switch r.Status {
	case Running:
		what = "Started"
	case Idle:
		what = "Log"
	}
	line := fmt.Sprintf("%8.3fs %-7s %s", r.Time.Sub(0).Seconds(), what, r.Node.Path())
	if !r.By.IsZero() {
		line += ", by " + r.By.Path()
	}
	if r.Message != "" {
		line += ": " + r.Message
	}
	return line
}

// maxHistory is the most records that can be kept of one agent.
const maxHistory = 1 << 16

// Watch starts to keep the agent's latest records, so many of them, for
// [Agent.Inspect]; zero stops. It slows no other agent. The watch lasts as long
// as the entity. Begun in the agent's own hook, it records from the next tick.
//
// A node that ends in the tick it began, just as it did on the agent's last tick,
// is not recorded again. So conditions that are tested on every tick show only
// their changes.
func (h Agent) Watch(records int) error {
	if records < 0 || records > maxHistory {
		return h.fail(fmt.Errorf("cannot keep %d records; give 0 to %d", records, maxHistory))
	}
	if h.queueIfOnWorker(effect{apply: applyWatch, number: records}) {
		return nil
	}
	r := h.runner
	_, isAgent := h.role()
	if r == nil || records > 0 && (!isAgent || r.isBeingRemoved(h.entity)) {
		return h.fail(ErrNoAgent)
	}
	switch w := r.observers.watches[h.entity]; {
	case records == 0:
		delete(r.observers.watches, h.entity)
	case w == nil:
		r.observers.watches[h.entity] = &watch{runner: r, records: timeline.Timeline[Record]{Limit: records}, nodes: map[NodeRef]*nodeTrace{}}
	default:
		w.records.Limit = records
		return nil
	}
	// It must not make the agent join, which would change the order of ticks.
	if a := h.record(); a != nil {
		r.observers.updateWatch(a)
	}
	return nil
}

// A watch is the history of one agent.
type watch struct {
	runner  *Runner
	records timeline.Timeline[Record]
	pending []NodeRef // started in this tick, and not yet known to be worth recording
	running []NodeRef // in the order of their starts; twice if grafted twice
	nodes   map[NodeRef]*nodeTrace
	tick    int
	behind  bool // whether the next tick must first catch up
}

// catchUp forgets all but the records, and takes what is running from the agent.
func (w *watch) catchUp(a *agent) {
	clear(w.nodes)
	w.pending, w.running, w.behind = nil, nil, false
	for _, n := range w.runner.runningNodes(a, value.Clone) {
		w.trace(n.Node).status = Running
		w.running = append(w.running, n.Node)
	}
}

// A nodeTrace is the latest that a watch knows of a node.
type nodeTrace struct {
	status Status
	since  Time
	result Status // of its last run,
	tick   int    // and the tick of that
}

func (w *watch) trace(n NodeRef) *nodeTrace {
	if w.nodes[n] == nil {
		w.nodes[n] = &nodeTrace{since: w.runner.clock.now}
	}
	return w.nodes[n]
}

func (w *watch) add(n NodeRef, status Status, by NodeRef) {
	w.records.Add(Record{Time: w.runner.clock.now, Node: n, Status: status, By: by})
	t := w.trace(n)
	t.status, t.since = status, w.runner.clock.now
	if status == Running {
		w.running = append(w.running, n)
		return
	}
	for i, other := range slices.Backward(w.running) {
		if other == n {
			w.running = slices.Delete(w.running, i, i+1)
			return
		}
	}
}

func (w *watch) flush() {
	for _, n := range w.pending {
		w.add(n, Running, NodeRef{})
	}
	w.pending = w.pending[:0]
}

func (w *watch) started(n NodeRef) { w.pending = append(w.pending, n) }

func (w *watch) returned(n NodeRef, status Status) {
	if status == Running {
		w.flush()
		return
	}
	t, last := w.trace(n), len(w.pending)-1
	repeated := t.result == status && t.status == status && t.tick >= w.tick-1
	t.result, t.tick = status, w.tick
	if repeated && last >= 0 && w.pending[last] == n {
		w.pending = w.pending[:last]
		return
	}
	w.flush()
	w.add(n, status, NodeRef{})
}

func (w *watch) aborted(n, by NodeRef) {
	w.flush()
	w.add(n, Aborted, by)
}

// swept records the abort of all that was running, children first.
func (w *watch) swept() {
	w.flush()
	for len(w.running) > 0 {
		w.add(w.running[len(w.running)-1], Aborted, NodeRef{})
	}
}
