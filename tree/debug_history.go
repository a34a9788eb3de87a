package tree

import (
	"fmt"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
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
	if err := h.checkHistory(records); err != nil {
		return err
	}
	if h.queueIfOnWorker(effect{apply: applyWatch, number: records}) {
		return nil
	}
	if h.runner == nil {
		return h.fail(ErrNoAgent)
	}
	return h.runner.Probe().watch(h, records)
}

// Watch is [Agent.Watch] for a history of this probe's own, which [Probe.Peek] shows.
func (p Probe) Watch(agent Agent, records int) error {
	p.runner.requireIdle("Probe.Watch")
	if err := agent.checkHistory(records); err != nil {
		return err
	}
	return p.watch(agent, records)
}

func (h Agent) checkHistory(records int) error {
	if records < 0 || records > maxHistory {
		return h.fail(fmt.Errorf("cannot keep %d records; give 0 to %d", records, maxHistory))
	}
	return nil
}

func (p Probe) watch(h Agent, records int) error {
	r := p.runner
	if _, isAgent := h.role(); records > 0 && (!isAgent || h.runner != r || r.isBeingRemoved(h.entity)) {
		return h.fail(ErrNoAgent)
	}
	switch w := p.watchOf(h.entity); {
	case w != nil && records == 0:
		r.removeObserver(h.entity, w)
	case w != nil:
		w.records.Limit = records
	case records > 0:
		w = &watch{probe: p, records: timeline.Timeline[Record]{Limit: records}, nodes: map[NodeRef]*nodeTrace{}}
		r.addObserver(h.entity, w)
		if a := h.record(); a != nil { // it must not make the agent join, which would change the order of ticks
			w.follow(a)
		}
	}
	return nil
}

// watchOf returns the probe's watch on an entity, or nil.
func (p Probe) watchOf(e donburi.Entity) *watch {
	for _, o := range p.runner.observers.byEntity[e] {
		if w, isWatch := o.(*watch); isWatch && w.probe == p {
			return w
		}
	}
	return nil
}

// A watch is the history of one agent.
type watch struct {
	probe   Probe
	records timeline.Timeline[Record]
	pending []NodeRef // started in this tick, and not yet known to be worth recording
	running []NodeRef // in the order of their starts; twice if grafted twice
	nodes   map[NodeRef]*nodeTrace
	tick    int
	behind  bool // whether the next tick must first catch up
	isSwept bool // whether this tick's run has been cut short, and all of it recorded as aborted
}

func (w *watch) wantsDetail() bool { return false }

func (w *watch) observe(c *Context, step TraceStep) {
	switch step.Kind {
	case tickBegan:
		if w.tick, w.isSwept = w.tick+1, false; w.behind {
			w.catchUp(c.agent)
		}
	case NodeStarted:
		w.pending = append(w.pending, step.Node)
	case nodeRunning:
		w.flush()
	case NodeEnded:
		w.ended(step)
	case MessageLogged:
		w.flush()
		w.records.Add(Record{Time: step.Time, Node: step.Node, Message: step.Value.(string)})
	case runSwept:
		for w.flush(); len(w.running) > 0; {
			w.add(w.running[len(w.running)-1], Aborted, NodeRef{})
		}
		w.isSwept = true
	}
}

// follow brings the watch in line with an agent that has changed without any step.
func (w *watch) follow(a *store.Agent) {
	w.behind = w.probe.runner.worker.isServing(a) // in the middle of a tick, what is running is not yet settled
	if !w.behind {
		w.catchUp(a)
	}
}

// catchUp forgets all but the records, and takes what is running from the agent.
func (w *watch) catchUp(a *store.Agent) {
	clear(w.nodes)
	w.pending, w.running, w.behind = nil, nil, false
	for _, n := range w.probe.runner.runningNodes(a, value.Clone) {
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
		w.nodes[n] = &nodeTrace{since: w.probe.runner.clock.now}
	}
	return w.nodes[n]
}

func (w *watch) add(n NodeRef, status Status, by NodeRef) {
	w.records.Add(Record{Time: w.probe.runner.clock.now, Node: n, Status: status, By: by})
	t := w.trace(n)
	t.status, t.since = status, w.probe.runner.clock.now
	if status == Running {
		w.running = append(w.running, n)
	} else {
		w.running = withoutLast(w.running, n)
	}
}

func (w *watch) flush() {
	for _, n := range w.pending {
		w.add(n, Running, NodeRef{})
	}
	w.pending = w.pending[:0]
}

func (w *watch) ended(step TraceStep) {
	n, status := step.Node, step.Status
	if w.isSwept {
		return
	}
	if status != Aborted {
		t, last := w.trace(n), len(w.pending)-1
		repeated := t.result == status && t.status == status && t.tick >= w.tick-1
		t.result, t.tick = status, w.tick
		if repeated && last >= 0 && w.pending[last] == n {
			w.pending = w.pending[:last]
			return
		}
	}
	w.flush()
	w.add(n, status, step.By)
}
