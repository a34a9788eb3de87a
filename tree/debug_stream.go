package tree

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// An agent that anyone observes runs the traced program, which has instructions that tell of each step.
// Histories, traces, profiles and OnStart all read that one stream. Other agents never ask about it.

// An observer reads the steps of some agents.
type observer interface {
	observe(c *Context, step TraceStep)

	// wantsDetail reports whether it needs what tests have read, and the end of each node of a swept run.
	wantsDetail() bool
}

// The kinds of step that only observers see.
const (
	tickBegan   StepKind = FaultReported + 1 + iota // or an abort from outside
	nodeTicked                                      // comes before the tick of a node that is no flow
	nodeRunning                                     // follows one that has returned Running
	runSwept                                        // a run has been cut short inside a hook
)

// An observedTick is what the stream knows of the tick that one Context is serving.
type observedTick struct {
	observers []observer // as of its beginning
	aborts    int        // how many are under way, one inside another
	cause     NodeRef    // of the outermost
	faulty    NodeRef    // the node of the latest fault

	hasDetail bool         // whether any observer wants it; only then are these kept:
	reads     []NamedValue // since the current test or node began
	running   []NodeRef    // each before those under it
}

func (c *Context) beginObservedTick() {
	t, o, a := &c.observed, c.worker.observers, c.agent
	*t = observedTick{observers: t.observers[:0], reads: t.reads[:0], running: t.running[:0]}
	if a.Is(store.Watched) {
		t.observers = append(t.observers, o.byEntity[a.Entity]...)
	}
	t.observers = append(t.observers, o.ofAll...)
	if t.hasDetail = slices.ContainsFunc(t.observers, observer.wantsDetail); t.hasDetail {
		for _, n := range c.runner.appendRunningNodes(make([]RunningNode, 0, 16), a) {
			t.running = append(t.running, n.Node)
		}
	}
	c.tell(TraceStep{Kind: tickBegan})
}

// tell gives a step to the observers of the tick.
func (c *Context) tell(step TraceStep) {
	t := &c.observed
	switch {
	case t.hasDetail && step.Kind == NodeStarted:
		t.running = append(t.running, step.Node)
	case t.hasDetail && step.Kind == NodeEnded:
		t.running = withoutLast(t.running, step.Node)
	}
	step.Time = c.now
	for _, o := range t.observers {
		o.observe(c, step)
	}
}

// withoutLast removes the last mention of a node from a list, if it has one.
func withoutLast(list []NodeRef, n NodeRef) []NodeRef {
	for i, other := range slices.Backward(list) {
		if other == n {
			return slices.Delete(list, i, i+1)
		}
	}
	return list
}

// tellingStart returns the entry of a node in the traced program.
func (k *assembler) tellingStart(id layout.NodeID, next *instruction) *instruction {
	isFlow := k.nodes[id].Kind == layout.FlowKind
	return calling(id, func(c *Context) *instruction {
		if c.tell(TraceStep{Kind: NodeStarted, Node: refTo(c.tree, id)}); !isFlow {
			c.tellTick(id)
		}
		return next
	})
}

// tellingResult returns the exits of a node in the traced program.
func (k *assembler) tellingResult(id layout.NodeID, to exits) exits {
	isFlow := k.nodes[id].Kind == layout.FlowKind
	return exitsBy(func(result Status) *instruction {
		return calling(id, func(c *Context) *instruction {
			if !isFlow {
				c.lastEnded = id
			}
			c.tell(TraceStep{Kind: NodeEnded, Node: refTo(c.tree, id), Status: result, Reads: c.takeReads()})
			return to.after(result)
		})
	})
}

// tellingTick returns what a running control does first in a traced tick.
func (k *assembler) tellingTick(id layout.NodeID) retest {
	return retest{test: func(c *Context) bool { c.tellTick(id); return true }, want: true, node: id, owner: id}
}

func (c *Context) tellTick(id layout.NodeID) {
	c.forgetReads()
	c.tell(TraceStep{Kind: nodeTicked, Node: refTo(c.tree, id)})
}

func (c *Context) tellRunning(id layout.NodeID) {
	if c.is(traced) {
		c.forgetReads()
		c.tell(TraceStep{Kind: nodeRunning, Node: refTo(c.tree, id)})
	}
}

// beginAbort finds the cause of aborting the node id, unless this is part of a larger abort. It is the node
// spared, or the outermost control that has started along with that. If none is spared, it is the
// current node.
func (c *Context) beginAbort(id, spared layout.NodeID) {
	t := &c.observed
	if t.aborts++; t.aborts > 1 || c.is(migrating) {
		return
	}
	for above := c.tree.Nodes[spared].Control; above != 0 && !c.tree.Holds(above, id); above = c.tree.Nodes[above].Control {
		spared = above
	}
	t.cause = refTo(c.tree, cmp.Or(spared, c.node))
}

func (c *Context) tellAborted(id layout.NodeID) {
	c.tell(TraceStep{Kind: NodeEnded, Node: refTo(c.tree, id), Status: Aborted, By: c.observed.cause})
	c.forgetReads()
}

func (c *Context) endAbort() { c.observed.aborts-- }

// tellSwept follows the end of a run that was cut short inside a hook of the node at.
func (c *Context) tellSwept(at NodeRef) {
	t := &c.observed
	c.tell(TraceStep{Kind: runSwept})
	if !slices.Contains(t.running, at) { // the position is left over from another run
		at = NodeRef{}
	}
	for len(t.running) > 0 { // each step takes its node off the list
		c.tell(TraceStep{Kind: NodeEnded, Node: t.running[len(t.running)-1], Status: Aborted, By: cmp.Or(t.faulty, at)})
	}
}

func (c *Context) tellFault(err error) {
	c.observed.faulty = refTo(c.tree, c.node)
	c.tell(TraceStep{Kind: FaultReported, Node: c.observed.faulty, Value: err, Reads: c.takeReads()})
}

func (c *Context) tellEvents() {
	for i := 0; i < len(c.arrived) && c.observed.hasDetail; i++ {
		e := c.arrived[i]
		c.tell(TraceStep{Kind: EventArrived, Name: e.Name, Value: copyOf(e.Type, e.Payload)})
	}
}

// maxReads bounds what is kept of a node that reads a great deal.
const maxReads = 32

// noteRead adds a value to those that the current test or node has read.
func (c *Context) noteRead(name string, v any) {
	t := &c.observed
	if len(t.reads) == maxReads || slices.ContainsFunc(t.reads, func(other NamedValue) bool { return other.Name == name }) {
		return
	}
	if kind := reflect.ValueOf(v).Kind(); kind > reflect.Complex128 && kind != reflect.String { // it may have slices or maps
		v = value.CopyIfSmall(reflect.ValueOf(v)).Interface()
	}
	t.reads = append(t.reads, NamedValue{name, v})
}

func (c *Context) forgetReads() { c.observed.reads = c.observed.reads[:0] }

func (c *Context) takeReads() (reads []NamedValue) {
	reads = append(reads, c.observed.reads...)
	c.forgetReads()
	return reads
}
