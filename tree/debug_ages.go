package tree

import (
	"cmp"
	"slices"
	"sync"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// KeepAges makes the system keep since when each node of each agent is running, until stop is called:
// see [RunningNode]. Each agent takes 8 bytes for each level of the deepest tree, and a write whenever it
// moves to another node.
// Calls may overlap.
//
// What is running at the first call counts from then. So does what a restore or a migration has left running.
func (p Probe) KeepAges() (stop func()) {
	r := p.runner
	r.requireIdle("Probe.KeepAges")
	if r.observers.ageKeepers++; !r.store.KeepsStarts() {
		r.store.Starts = &store.StartTimes{Rest: make([]map[store.StartKey]layout.Time, len(r.agents.byID))}
		for a := range r.agents.all() {
			r.store.ResetStarts(a, layout.Time(r.clock.now))
		}
	}
	return sync.OnceFunc(func() {
		r.requireIdle("stopping Probe.KeepAges")
		if r.observers.ageKeepers--; r.observers.ageKeepers == 0 {
			r.worker.writeStarts()
			r.store.Starts = nil
		}
	})
}

// An AgentInNode is an agent that is running a node, and since when: see [Probe.KeepAges].
type AgentInNode struct {
	Entity donburi.Entity
	Since  Time
}

// AgentsIn returns the agents that are running a node, the longest there first, and otherwise in
// the order of their ticks.
func (p Probe) AgentsIn(node NodeRef) (agents []AgentInNode) {
	p.Survey(0, int(p.runner.agents.places), func(e donburi.Entity, _ *Tree, running []RunningNode) {
		if i := slices.IndexFunc(running, func(n RunningNode) bool { return n.Node == node }); i >= 0 {
			agents = append(agents, AgentInNode{e, running[i].Since})
		}
	})
	slices.SortStableFunc(agents, func(a, b AgentInNode) int { return cmp.Compare(a.Since, b.Since) })
	return agents
}

// Survey looks at a crowd in parts, so that the work can be spread over many frames. It calls visit
// for up to count agents, and returns the place to go on from. Zero is the beginning, and comes back
// after the last agent. When many have been removed between two calls, it can miss a few others.
//
// The running nodes have only their Node, Depth and Since, and are valid until visit returns. visit
// must change nothing in the system.
func (p Probe) Survey(from, count int, visit func(agent donburi.Entity, t *Tree, running []RunningNode)) (next int) {
	r := p.runner
	r.requireIdle("Probe.Survey")
	r.worker.writeStarts()
	running := r.observers.surveyed
	r.observers.surveyed = nil // visit may survey too
	for next = max(from, 0); next < int(r.agents.places) && count > 0; next++ {
		if a := r.agents.at(uint32(next)); a.Entity != donburi.Null {
			running, count = r.appendRunningNodes(running[:0], a), count-1
			visit(a.Entity, treeOf(a.Tree), running)
		}
	}
	clear(running[:cap(running)])
	if r.observers.surveyed = running; next >= int(r.agents.places) {
		return 0
	}
	return next
}

// appendRunningNodes is a quick runningNodes, which gives only each node's Node, Depth and Since.
func (r *Runner) appendRunningNodes(to []RunningNode, a *store.Agent) []RunningNode {
	return r.appendRunning(to, a, a.Own(), store.OwnColumns(a), &a.Root, RunningNode{Depth: -1})
}

// appendRunning does that for one branch. It finds only the blocks that hold further branches.
func (r *Runner) appendRunning(to []RunningNode, a *store.Agent, in store.Instance, columns store.StartColumns, b *store.Branch, parent RunningNode) []RunningNode {
	t, lowest, first := in.Tree, b.At, len(to)
	if b.Is(store.NotStarted) {
		lowest = t.Nodes[lowest].ParentInBranch
	}
	if lowest == 0 {
		return to
	}
	height := 1
	for id := t.Nodes[lowest].ParentInBranch; id != 0; id = t.Nodes[id].ParentInBranch {
		height++
	}
	to = slices.Grow(to, height)[:first+height]
	for i, id := len(to)-1, lowest; i >= first; i, id = i-1, t.Nodes[id].ParentInBranch {
		to[i].Node = refTo(t, id)
	}
	for i := first; i < len(to); i++ {
		parent.Depth, parent.Since = parent.Depth+1, max(parent.Since, Time(r.store.StartOf(a, columns, &t.Nodes[to[i].Node.id])))
		to[i].Depth, to[i].Since = parent.Depth, parent.Since
	}
	behavior := t.Nodes[lowest].Data
	if behavior.Branches == 0 && behavior.GraftSlot == "" {
		return to
	}
	data := r.store.Find(in.DataKey(lowest))
	if g := store.GraftIn(t, lowest, data); g != nil {
		return r.appendRunning(to, a, g.Instance, columns.ForGraft(g.Instance, t.Nodes[lowest].StartSlot), &g.Root, parent)
	}
	for i := 0; data != nil && i < behavior.Branches; i++ {
		to = r.appendRunning(to, a, in, columns, &store.BranchesIn(behavior, data)[i], parent)
	}
	return to
}
