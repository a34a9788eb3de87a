package tree

import (
	"cmp"
	"sync"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// An Outcome says how the runs of one node have gone, over all agents: see [Probe.CountOutcomes].
type Outcome struct {
	// Starts also includes the runs that were skipped, or are still going on. A condition that
	// is tested in every tick starts in every tick.
	Starts                      int64
	Successes, Failures, Aborts int64

	// Failed is an agent for which the node has lately failed, or donburi.Null. It may have been removed since.
	Failed donburi.Entity
}

// CountOutcomes makes the system count how each node's runs end, until stop is called. Calls may overlap, and
// the counts go back to the first. They are exact, also with workers, and docs/performance.md has their cost.
func (p Probe) CountOutcomes() (stop func()) {
	r := p.runner
	r.requireIdle("Probe.CountOutcomes")
	if r.observers.outcomeCounters++; r.observers.outcomeCounters == 1 {
		r.eachWorker(func(w *worker) { w.counts = &outcomeCounts{byTree: map[*layout.Tree][]nodeCounts{}} })
	}
	return sync.OnceFunc(func() {
		r.requireIdle("stopping Probe.CountOutcomes")
		if r.observers.outcomeCounters--; r.observers.outcomeCounters == 0 {
			r.eachWorker(func(w *worker) { w.counts = nil })
		}
	})
}

func (r *Runner) eachWorker(visit func(*worker)) {
	visit(&r.worker)
	for _, w := range r.pool.workers {
		visit(&w.worker)
	}
}

// Outcomes returns the counts of [Probe.CountOutcomes] for each tree that has run, by the index of the node. It
// is empty while nothing is counted. A tree that is replaced is left out, and its successor starts at zero.
func (p Probe) Outcomes() map[*Tree][]Outcome {
	r := p.runner
	r.requireIdle("Probe.Outcomes")
	sums := outcomeCounts{byTree: map[*layout.Tree][]nodeCounts{}}
	if r.observers.outcomeCounters > 0 {
		r.eachWorker(func(w *worker) { sums.add(w.counts) })
		r.countRunning(&sums)
	}
	all := map[*Tree][]Outcome{}
	for t, counts := range sums.byTree {
		if r.current(t) == t {
			all[treeOf(t)] = outcomesOf(t, counts)
		} else { // the aborts of its last runs have brought it back
			r.eachWorker(func(w *worker) { w.counts.forget(t) })
		}
	}
	return all
}

// outcomeCounts is what one worker has counted. To keep ticks quick, a flow such as a Sequence is not counted when
// its child's result ends it: outcomesOf adds that later.
type outcomeCounts struct {
	byTree map[*layout.Tree][]nodeCounts // by node id

	// The last lookup in byTree.
	latest   *layout.Tree
	ofLatest []nodeCounts
}

// nodeCounts tallies one node's runs, by Status.
type nodeCounts [atCursor + 1]struct {
	runs  int64
	agent donburi.Entity // that had one of the latest runs
}

func (all *outcomeCounts) of(t *layout.Tree) []nodeCounts {
	if t != all.latest {
		if all.byTree[t] == nil {
			all.byTree[t] = make([]nodeCounts, len(t.Nodes))
		}
		all.latest, all.ofLatest = t, all.byTree[t]
	}
	return all.ofLatest
}

func (all *outcomeCounts) add(other *outcomeCounts) {
	for t, counts := range other.byTree {
		sums := all.of(t)
		for id := range counts {
			for status, n := range counts[id] {
				sum := &sums[id][status]
				sum.runs, sum.agent = sum.runs+n.runs, max(sum.agent, n.agent)
			}
		}
	}
}

// forget lets go of a tree. The counts may be nil.
func (all *outcomeCounts) forget(t *layout.Tree) {
	if all != nil {
		delete(all.byTree, t)
		all.latest, all.ofLatest = nil, nil
	}
}

// count notes the end of a run of a node in the current tree. The tick must be counted.
func (c *Context) count(id layout.NodeID, result Status) {
	n := &c.counts[id][result]
	n.runs, n.agent = n.runs+1, c.agent.Entity
}

// countIfOn is count for any tick.
func (c *Context) countIfOn(id layout.NodeID, result Status) {
	if c.is(counted) {
		c.count(id, result)
	}
}

// countAnswer counts the answer of a retest, in any tick.
func (c *Context) countAnswer(t *retest, answer bool) {
	if !c.is(counted) {
		return
	}
	result := t.results[0]
	if answer {
		result = t.results[1]
	}
	if result != Idle {
		c.count(t.node, result)
	}
}

// countAborts counts the aborts of a branch's running nodes, except for spared and the nodes above it.
func (c *Context) countAborts(b store.Branch, spared layout.NodeID) {
	id := b.At
	if b.Is(store.NotStarted) {
		id = c.tree.Nodes[id].ParentInBranch
	}
	for ; id != 0 && !c.tree.Holds(id, spared); id = c.tree.Nodes[id].ParentInBranch {
		c.count(id, Aborted)
	}
}

// countRunning counts each running node under Running.
func (r *Runner) countRunning(sums *outcomeCounts) {
	var running []RunningNode
	for a := range r.agents.all() {
		switch at := a.Root.At; {
		case at == 0:
		case a.Root.Is(store.NotStarted) || !treeOf(a.Tree).usual[at].isLeaf:
			running = r.appendRunningNodes(running[:0], a)
			for _, n := range running {
				sums.of(shapeOf(n.Node.tree))[n.Node.id][Running].runs++
			}
		default:
			sums.of(a.Tree)[at][atCursor].runs++
		}
	}
}

// atCursor is an extra index in nodeCounts, for agents that are running a leaf. outcomesOf counts each of them as
// running in the nodes above the leaf too.
const atCursor = Aborted + 1

// outcomesOf completes the counts of a tree, children first.
func outcomesOf(t *layout.Tree, counts []nodeCounts) []Outcome {
	outcomes := make([]Outcome, t.Len())
	for id := layout.NodeID(t.Len()); id >= layout.RootID; id-- {
		n, own := &t.Nodes[id], &counts[id]
		for status := range own {
			if own[status].runs == 0 { // afterSkip has taken them back
				own[status].agent = donburi.Null
			}
		}
		o := Outcome{Successes: own[Success].runs, Failures: own[Failure].runs, Aborts: own[Aborted].runs, Failed: own[Failure].agent}
		o.Starts = o.Successes + o.Failures + o.Aborts + own[Skipped].runs + own[Running].runs + own[atCursor].runs
		outcomes[id-layout.RootID] = o

		parent := &counts[n.Parent]
		parent[atCursor].runs += own[atCursor].runs
		for result := Success; result <= Skipped && n.Parent != 0; result++ {
			passed := &parent[passedOn(&t.Nodes[n.Parent], n, result)]
			passed.runs, passed.agent = passed.runs+own[result].runs, cmp.Or(passed.agent, own[result].agent)
		}
	}
	return outcomes
}

// passedOn returns the result with which a child's result ends its parent, if that is a flow, and otherwise Idle.
// A flow that has skipped all its children is counted by itself: see afterSkip.
func passedOn(parent, child *layout.Node, result Status) Status {
	flow, isLast := parent.Flow, child.End == parent.End
	switch {
	case parent.Kind != layout.FlowKind || !isLast && (result == Skipped || layout.Status(result) == flow.GoOn):
		return Idle
	case result != Skipped:
		return Status(flow.Result(layout.Status(result)))
	case len(parent.Children) == 1:
		return Skipped
	}
	return Status(flow.Result(flow.GoOn))
}
