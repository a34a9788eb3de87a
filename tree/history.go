package tree

import (
	"fmt"
	"slices"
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
}

// String returns the record as a line for a log.
func (r Record) String() string {
	what := r.Status.String()
	if r.Status == Running {
		what = "Started"
	}
	line := fmt.Sprintf("%8.3fs %-7s %s", r.Time.Sub(0).Seconds(), what, r.Node.Path())
	if !r.By.IsZero() {
		line += ", by " + r.By.Path()
	}
	return line
}

// MaxHistory is the most records that can be kept of one agent.
const MaxHistory = 1 << 16

// Watch starts to keep the agent's latest records, so many of them, for
// [Agent.Inspect]; zero stops. It slows no other agent.
//
// A node that ends in the tick it began, just as it did on the agent's last tick,
// is not recorded again. So conditions that are tested on every tick show only
// their changes.
func (h Agent) Watch(records int) error {
	if records < 0 || records > MaxHistory {
		return h.fail(fmt.Errorf("cannot keep %d records; give 0 to %d", records, MaxHistory))
	}
	if _, isAgent := h.role(); !isAgent {
		return h.fail(ErrNoAgent)
	}
	r := h.runner
	switch w := r.watches[h.entity]; {
	case records == 0:
		delete(r.watches, h.entity)
	case w == nil:
		r.watches[h.entity] = &watch{runner: r, limit: records, nodes: map[NodeRef]*nodeTrace{}}
	default:
		w.limit = records
		return nil
	}
	// It must not make the agent join, which would change the order of ticks.
	if a := h.record(); a != nil {
		r.rewatch(a)
	}
	return nil
}

// rewatch brings any watch in line with an agent that it has not been following.
func (r *Runner) rewatch(a *agent) {
	w := r.watches[a.entity]
	if a.set(watched, w != nil); w == nil {
		return
	}
	clear(w.nodes)
	w.pending = w.pending[:0]
	for _, n := range r.runningNodes(a) {
		w.trace(n.Node).status = Running
	}
}

// A watch is the history of one agent.
type watch struct {
	runner  *Runner
	limit   int
	records []Record
	pending []NodeRef // started in this tick, and not yet known to be worth recording
	nodes   map[NodeRef]*nodeTrace
	tick    int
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
		w.nodes[n] = &nodeTrace{since: w.runner.now}
	}
	return w.nodes[n]
}

func (w *watch) history() []Record { return w.records[max(len(w.records)-w.limit, 0):] }

func (w *watch) add(n NodeRef, status Status, by NodeRef) {
	if len(w.records) >= 2*w.limit {
		w.records = append(w.records[:0], w.history()...)
	}
	w.records = append(w.records, Record{w.runner.now, n, status, by})
	t := w.trace(n)
	t.status, t.since = status, w.runner.now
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
	var running []NodeRef
	for n, t := range w.nodes {
		if t.status == Running {
			running = append(running, n)
		}
	}
	slices.SortFunc(running, func(a, b NodeRef) int { return b.Index() - a.Index() })
	for _, n := range running {
		w.add(n, Aborted, NodeRef{})
	}
}
