package tree

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

// A live migration stages every agent, and makes sure that the heap has room. If some runs cannot
// go on, it then aborts those in the old tree, and stages all again, since their hooks may have
// changed anything. The last step, which moves the agents, runs no hook.

type liveMigration struct {
	*migration
	outgoing, incoming *Tree
	patches            map[*Tree]*patch
	payloads           map[*event]*codec.Form

	moves   []agentMove
	cuts    []cut
	aborted map[*branch][]anchor // see oldRun
	shared  []sharedMove
}

// An agentMove is what changes in the record of an agent.
type agentMove struct {
	agent   *agent
	tree    *Tree
	root    branch
	marks   uint16
	queued  uint8
	changed bool
}

// A cut is the highest of some runs that cannot go on, in a branch of the old tree.
type cut struct {
	agent  *agent
	entity donburi.Entity
	instance
	node    nodeID
	branch  *branch
	anchors []anchor
}

// Migrate is [Runner.Replace], but runs go on wherever they can. Inside a frame or a hook it waits
// until that is over, and any error then goes to OnError.
func (r *Runner) Migrate(old, t *Tree) error {
	r.requireIdle("Migrate")
	if r.frame.running || r.worker.inHook() {
		r.frame.waiting = append(r.frame.waiting, func() error { return r.Migrate(old, t) })
		return nil
	}
	m := &liveMigration{migration: newMigration(r, new(alloc.Batch))}
	for !r.closed {
		outgoing, incoming := r.resolveReplacement(old, t)
		if outgoing == incoming {
			break
		}
		if outgoing != m.outgoing || incoming != m.incoming { // at first, or if a hook has called Replace
			m.outgoing, m.incoming, m.patches, m.aborted = outgoing, incoming, map[*Tree]*patch{}, map[*branch][]anchor{}
		}
		heap, earlier := r.store.heap, len(m.losses)
		if m.stage(false); !m.tryHeap(heap) {
			// The old blocks may only be of the wrong sizes, so try all the agents in an empty heap.
			heap, _ = r.config.newHeap() // the size is known to be good
			m.losses = m.losses[:earlier]
			if m.stage(true); !m.tryHeap(heap) {
				m.losses, m.newParents = m.losses[:earlier], nil
				m.finish()
				return fmt.Errorf("tree: migrating to %q needs more room, but %w at %d bytes; raise Config.HeapBytes, as systems.HeapFor says",
					incoming.name, alloc.ErrHeapFull, r.config.HeapBytes)
			}
		}
		if len(m.cuts) == 0 {
			m.install(heap)
			r.Replace(old, t)
			break
		}
		// All but the runs are lost only when the agents move, and so are noted again.
		m.losses, m.newParents = append(m.losses[:earlier], slices.DeleteFunc(m.losses[earlier:], func(l Loss) bool { return l.Kind != LostRun })...), nil
		m.abortCuts()
	}
	m.finish()
	return nil
}

// tryHeap reports whether a heap has room for the batch, and commits that unless there are cuts.
func (m *liveMigration) tryHeap(heap *alloc.Heap) bool {
	if len(m.cuts) > 0 {
		return heap.HasRoomFor(m.batch)
	}
	return heap.Commit(m.batch) == nil
}

// stage stages the agents that run the outgoing tree in place of their blocks or, for an empty
// heap, all that the present one holds.
func (m *liveMigration) stage(all bool) {
	r := m.runner
	r.freePending()
	m.batch.Reset()
	m.moves, m.cuts, m.newParents = slices.Grow(m.moves[:0], r.agents.live()), m.cuts[:0], m.newParents[:0]
	var next agent
	for a := range r.agents.all() {
		moves := m.isMoving(a)
		if a.tree == nil || a.tree.Len() == 0 || !moves && !all {
			continue
		}
		if !all {
			r.store.visitBlocks(a, func(b ownedBlock) { m.batch.Drop(b.handle) })
		}
		next = agent{entity: a.entity, tree: m.successor(a.tree, moves), instance: a.instance}
		m.beginAgent(&next)
		old := m.describe(a, a.own(), &a.root, moves)
		root := m.stageInstance(old)
		m.stageEvents(a)
		m.findCuts(a, old, a.own())
		m.moves = append(m.moves, agentMove{a, next.tree, root, next.marks, next.queued, m.changed})
	}
	m.beginAgent(nil)
	m.stageShared(all)
}

// isMoving reports whether an agent has the outgoing tree, also in a slot, and is not about to get a third one.
func (m *liveMigration) isMoving(a *agent) bool {
	st := &m.runner.store
	for in := range st.instancesOf(a) {
		if in.tree == m.outgoing || slices.ContainsFunc(in.tree.grafts, func(id nodeID) bool { return st.grafted(in, id).tree == m.outgoing }) {
			role, isAgent := m.runner.roleOf(a.entity)
			return isAgent && (role.Tree == a.tree || role.Tree == m.incoming && a.tree == m.outgoing)
		}
	}
	return false
}

func (m *liveMigration) successor(t *Tree, moves bool) *Tree {
	if moves && t == m.outgoing {
		return m.incoming
	}
	return t
}

// patchFor returns the patch from a tree to its successor, which may be itself.
func (m *liveMigration) patchFor(t *Tree, moves bool) *patch {
	key := t
	if moves && t == m.outgoing {
		key = nil
	}
	p := m.patches[key]
	if p == nil {
		p = livePatch(t, m.successor(t, moves))
		m.patches[key] = p
	}
	return p
}

// describe reads an instance from the heap.
func (m *liveMigration) describe(a *agent, in instance, root *branch, moves bool) *oldInstance {
	st, t := &m.runner.store, in.tree
	old := m.newInstance(m.patchFor(t, moves), in.id)
	if len(t.own) > 0 {
		block := st.variablesOf(a, in)
		old.hasVariables = block != nil
		for i, s := range t.ownByName {
			if s.isWritten(block) {
				old.values = append(old.values, oldVariable{i, codec.Old{Form: old.variables[i].form, At: unsafe.Add(block, s.offset)}})
			}
		}
	}
	for _, id := range t.withMemory {
		switch p := st.find(in.memoryKey(id)); {
		case p == nil:
		case t.isGraft(id):
			graft := (*grafting)(p).tree
			old.memories = append(old.memories, oldMemory{node: int(id), graft: m.successor(graft, moves), graftName: graft.name})
		default:
			old.memories = append(old.memories, oldMemory{node: int(id), value: codec.Old{Form: old.nodes[id].memory, At: p}})
		}
	}
	if old.last = root.last; root.at != 0 {
		old.last = Running
		m.describeBranch(a, old, in, root, -1, moves)
	}
	return old
}

func (m *liveMigration) describeBranch(a *agent, old *oldInstance, in instance, b *branch, parent int, moves bool) {
	i := m.describeDownTo(a, old, in, b, b.at, parent)
	n, block := &in.tree.nodes[b.at], old.runs[i].data.At
	if block == nil {
		return
	}
	if g := in.tree.graftIn(n.id, block); g != nil {
		old.runs[i].guest = m.describe(a, g.instance, &g.root, moves)
		old.runs[i].slotUnchanged = g.serial == m.runner.store.grafted(in, in.tree.info[n.id].slotHolder).serial
	}
	branches := n.behavior.branchesIn(block)
	for child := range branches {
		if b := &branches[child]; b.at != 0 {
			m.describeBranch(a, old, in, b, i, moves)
		} else if b.last != Idle && len(branches) == len(n.children) {
			old.results = append(old.results, oldResult{int(n.children[child]), b.last})
		}
	}
}

// describeDownTo adds the runs of the controls above a node in its branch and then of that node,
// whose index it returns.
func (m *liveMigration) describeDownTo(a *agent, old *oldInstance, in instance, b *branch, id nodeID, parent int) int {
	st, n := &m.runner.store, &in.tree.nodes[id]
	if n.control != 0 {
		parent = m.describeDownTo(a, old, in, b, n.control, parent)
	}
	run := oldRun{node: int(id), parent: parent, branch: b}
	switch {
	case id == b.at && b.is(notStarted):
		run.notStarted, run.aborted = true, m.aborted[b]
	case n.behavior.hasBlock():
		run.data = codec.Old{Form: old.nodes[id].data, At: st.find(in.dataKey(id))}
	}
	if a.marks > 0 {
		for flow := range st.marksAbove(in, id) {
			old.marks = append(old.marks, int(flow))
		}
	}
	return old.addRun(run)
}

func (m *liveMigration) stageEvents(a *agent) {
	st := &m.runner.store
	for place := range a.queued {
		e, p := st.queuedEvent(a, place)
		if m.payloads == nil {
			m.payloads = map[*event]*codec.Form{}
		}
		if m.payloads[e] == nil {
			m.payloads[e] = &codec.Form{Type: e.typ}
		}
		if payload := (codec.Old{Form: m.payloads[e], At: p}); st.listenerOf(a, e) == nil {
			m.stageEventAs(e, e.name, payload) // its graft has left, which is no doing of the patch
		} else {
			m.stageEvent(e.name, payload)
		}
	}
}

// findCuts notes those of an instance that has been staged.
func (m *liveMigration) findCuts(a *agent, old *oldInstance, in instance) {
	for i := range old.runs {
		switch run := &old.runs[i]; {
		case run.kept && run.guest != nil:
			m.findCuts(a, run.guest, (*graftRun)(run.data.At).instance)
		case !run.alive && !run.notStarted && (run.parent < 0 || old.runs[run.parent].alive):
			end, _ := old.indexOfRun(old.old.Links[run.node].End)
			m.cuts = append(m.cuts, cut{a, a.entity, in, nodeID(run.node), run.branch, old.appendAnchors(nil, old.runs[i:end])})
		}
	}
}

// abortCuts ends the runs that cannot go on. Each branch is left to start the highest of them again.
func (m *liveMigration) abortCuts() {
	for cuts := m.cuts; len(cuts) > 0; {
		a, n := cuts[0].agent, 1
		for n < len(cuts) && cuts[n].agent == a {
			n++
		}
		// Another's hook may have ended its whole run, but cannot have changed that otherwise.
		if a.entity == cuts[0].entity && !a.is(leaving) && a.root.at != 0 {
			m.runner.makeUpPause(a)
			m.abortAgentsCuts(a, cuts[:n])
		}
		cuts = cuts[n:]
	}
}

func (m *liveMigration) abortAgentsCuts(a *agent, cuts []cut) {
	c := m.runner.worker.enter()
	defer c.leave()
	c.serveSlowly(a)
	c.mode |= migrating
	for _, cut := range cuts {
		c.instance, c.position = cut.instance, position{}
		c.abort(cut.branch, c.tree.nodes[cut.node].control)
		*cut.branch = branch{at: cut.node, last: Running, flags: notStarted}
		m.aborted[cut.branch] = cut.anchors
	}
	a.wakeNow()
}

// install moves the agents, once a heap has taken the batch.
func (m *liveMigration) install(heap *alloc.Heap) {
	r := m.runner
	r.store.heap = heap
	for _, move := range m.moves {
		a := move.agent
		a.tree, a.root, a.marks, a.queued, a.variables = move.tree, move.root, move.marks, move.queued, 0
		if move.changed || !a.is(asleep) || a.isDone() {
			r.wake(a)
		} else {
			a.sleepUntil(a.due) // a default may have changed
		}
		if a.is(watched) {
			r.worker.tracer.agentChanged(a)
		}
	}
	m.installShared()
}
