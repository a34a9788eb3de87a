package tree

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

// A live migration stages the agents, and makes sure that the heap has room. If some runs cannot
// go on, it then aborts those in the old tree, and stages again, since their hooks may have
// changed anything. The last step, which moves the agents, runs no hook.

type liveMigration struct {
	*migration
	outgoing, incoming *Tree
	patch              *patch
	unpatched          map[*Tree]*patch // of the other trees, each to itself
	payloads           map[*event]*codec.Form

	toEmptyHeap bool // so that no block is dropped or reused

	record  agent // the next one of the present agent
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
// for the end of a frame, and any error then goes to OnError.
func (r *Runner) Migrate(old, t *Tree) error {
	r.requireIdle("Migrate")
	if r.frame.running || r.worker.inHook() {
		r.frame.waiting = append(r.frame.waiting, func() error { return r.Migrate(old, t) })
		return nil
	}
	m := &liveMigration{migration: newMigration(r, new(alloc.Batch)), unpatched: map[*Tree]*patch{}, payloads: map[*event]*codec.Form{}}
	for !r.closed {
		outgoing, incoming := r.resolveReplacement(old, t)
		if outgoing == incoming {
			break
		}
		if outgoing != m.outgoing || incoming != m.incoming { // at first, or if a hook has called Replace
			m.outgoing, m.incoming, m.patch, m.aborted = outgoing, incoming, livePatch(outgoing, incoming), map[*branch][]anchor{}
		}
		earlier := len(m.losses)
		heap := m.stageInOwnHeap()
		if heap == nil { // the old blocks may only be of the wrong sizes
			m.losses = m.losses[:earlier]
			heap = m.stageInEmptyHeap()
		}
		if heap == nil {
			m.losses, m.newParents = m.losses[:earlier], nil
			m.finish()
			return fmt.Errorf("tree: the agents need more room on the patched tree, but %w at %d bytes; raise Config.HeapBytes, as systems.HeapFor says",
				alloc.ErrHeapFull, r.config.heapBytes())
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

// finish first puts the losses of all passes in the order of agents.
func (m *liveMigration) finish() {
	place := func(e donburi.Entity) uint32 {
		if a := m.runner.agents.find(e); a != nil {
			return m.runner.agents.placeOf(a)
		}
		return math.MaxUint32
	}
	slices.SortStableFunc(m.losses, func(a, b Loss) int { return cmp.Compare(place(a.Entity), place(b.Entity)) })
	m.migration.finish()
}

// stageInOwnHeap stages the moving agents in place of their blocks. It returns the heap if that has room.
func (m *liveMigration) stageInOwnHeap() *alloc.Heap {
	m.beginStaging(false)
	for a := range m.runner.agents.all() {
		if !m.isSimple(a) && m.isMoving(a) {
			m.stageAgent(a, true)
		}
	}
	if len(m.cuts) == 0 { // or else the simple ones can wait until those are aborted
		for a := range m.runner.agents.all() {
			if m.isSimple(a) && m.isMoving(a) {
				m.stageAgent(a, true)
			}
		}
	}
	return m.tryHeap(m.runner.store.heap)
}

// stageInEmptyHeap stages all that the world has. It returns a new heap if that has room.
func (m *liveMigration) stageInEmptyHeap() *alloc.Heap {
	m.beginStaging(true)
	for a := range m.runner.agents.all() {
		if a.tree != nil && a.tree.Len() > 0 {
			m.stageAgent(a, m.isMoving(a))
		}
	}
	heap, _ := m.runner.config.newHeap() // the size is known to be good
	return m.tryHeap(heap)
}

func (m *liveMigration) beginStaging(toEmptyHeap bool) {
	m.runner.freePending()
	m.batch.Reset()
	m.moves, m.cuts, m.newParents = slices.Grow(m.moves[:0], m.runner.agents.live()), m.cuts[:0], m.newParents[:0]
	m.toEmptyHeap = toEmptyHeap
	m.beginAgent(nil)
	m.stageShared()
}

// tryHeap returns a heap if that has room for the batch, which it commits unless there are cuts.
func (m *liveMigration) tryHeap(heap *alloc.Heap) *alloc.Heap {
	if len(m.cuts) > 0 && heap.HasRoomFor(m.batch) || len(m.cuts) == 0 && heap.Commit(m.batch) == nil {
		return heap
	}
	return nil
}

// isSimple reports whether an agent is sure to have no cut, and to need no more room than it has.
func (m *liveMigration) isSimple(a *agent) bool {
	return a.tree == m.outgoing && a.queued == 0 && !a.root.is(notStarted) && m.patch.nodes[a.root.at].staysInPlace
}

// stageAgent stages an agent as it will be: after the patch if it moves, or else as it is.
func (m *liveMigration) stageAgent(a *agent, moves bool) {
	next := &m.record
	next.entity, next.instance, next.marks, next.queued = a.entity, a.instance, 0, 0
	m.beginAgent(next)
	old := m.describe(a, a.own(), &a.root, moves)
	root := m.stageInstance(old)
	m.stageEvents(a)
	m.dropUnused()
	m.findCuts(a, old, a.own())
	m.moves = append(m.moves, agentMove{a, old.tree, root, next.marks, next.queued, m.changed})
}

// isMoving reports whether an agent has the outgoing tree, also in a slot, and is not about to get a third one.
func (m *liveMigration) isMoving(a *agent) bool {
	st := &m.runner.store
	for in := range st.instancesOf(a) {
		if in.tree == m.outgoing || slices.ContainsFunc(in.tree.grafts, func(id nodeID) bool { return st.grafted(in, id).tree == m.outgoing }) {
			role, isAgent := m.runner.roleOf(a.entity)
			return isAgent && !m.runner.hasNewComponent(a) && (role.Tree == a.tree || role.Tree == m.incoming && a.tree == m.outgoing)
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
	if moves && t == m.outgoing {
		return m.patch
	}
	if m.unpatched[t] == nil {
		m.unpatched[t] = livePatch(t, t)
	}
	return m.unpatched[t]
}

// find returns a block of an instance, which may be zero, and its address.
func (m *liveMigration) find(in instance, number uint32, cached alloc.Handle) (oldBlock, unsafe.Pointer) {
	heap := m.runner.store.heap
	if cached <= noVariables {
		cached = heap.Find(in.key(number))
	}
	switch {
	case cached == 0:
		return oldBlock{}, nil
	case m.toEmptyHeap:
		return oldBlock{}, heap.Pointer(cached)
	}
	return oldBlock{cached, number}, heap.Pointer(cached)
}

// drop stages the freeing of a block, unless that is zero.
func (m *liveMigration) drop(block oldBlock) {
	if block.handle != 0 {
		m.batch.Drop(block.handle)
	}
}

// dropUnused drops the blocks of the present agent that have not been reused.
func (m *liveMigration) dropUnused() {
	for _, old := range m.instances[:m.inUse] {
		m.drop(old.variablesBlock)
		for i := range old.memories {
			m.drop(old.memories[i].block)
		}
		for i := range old.runs {
			m.drop(old.runs[i].block)
		}
	}
}

// describe reads an instance from the heap.
func (m *liveMigration) describe(a *agent, in instance, root *branch, moves bool) *oldInstance {
	t := in.tree
	old := m.newInstance(m.patchFor(t, moves), in.id)
	if len(t.own) > 0 {
		m.describeVariables(a, old, in)
	}
	for _, id := range t.withMemory {
		switch block, p := m.find(in, in.memoryKey(id).Node, 0); {
		case p == nil:
		case t.isGraft(id):
			graft := (*grafting)(p).tree
			old.memories = append(old.memories, oldMemory{node: int(id), block: block, graft: m.successor(graft, moves), graftName: graft.name})
		default:
			old.memories = append(old.memories, oldMemory{node: int(id), block: block, value: codec.Old{Form: old.nodes[id].memory, At: p}})
		}
	}
	if old.last = root.last; root.at != 0 {
		old.last = Running
		m.describeBranch(a, old, in, root, -1, moves)
	}
	return old
}

func (m *liveMigration) describeVariables(a *agent, old *oldInstance, in instance) {
	var cached alloc.Handle
	if in.id == a.instance {
		cached = a.variables
	}
	var p unsafe.Pointer
	old.variablesBlock, p = m.find(in, variablesKey, cached)
	old.hasVariables = p != nil
	for i, s := range in.tree.ownByName {
		if s.isWritten(p) {
			old.values = append(old.values, oldVariable{i, codec.Old{Form: old.variables[i].form, At: unsafe.Add(p, s.offset)}})
		}
	}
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
	i := old.addRun(int(id), parent)
	run, cached := &old.runs[i], alloc.Handle(0)
	if run.branch = b; id == b.at {
		run.notStarted, cached = b.is(notStarted), b.block
	}
	switch {
	case run.notStarted:
		run.aborted = m.aborted[b]
	case n.behavior.hasBlock():
		run.data.Form = old.nodes[id].data
		run.block, run.data.At = m.find(in, uint32(id), cached)
	}
	if a.marks > 0 {
		for flow := range st.marksAbove(in, id) {
			mark, _ := m.find(in, uint32(flow), 0)
			m.drop(mark)
			old.marks = append(old.marks, int(flow))
		}
	}
	return i
}

func (m *liveMigration) stageEvents(a *agent) {
	st := &m.runner.store
	for place := range a.queued {
		e, p := st.queuedEvent(a, place)
		block, _ := m.find(a.own(), a.eventKey(place).Node, 0)
		m.drop(block)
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
		case !run.keepsAny && !run.notStarted && (run.parent < 0 || old.runs[run.parent].keepsAny):
			end, _ := old.indexOfRun(old.old.Links[run.node].End)
			m.cuts = append(doubled(m.cuts), cut{a, a.entity, in, nodeID(run.node), run.branch, old.appendAnchors(nil, old.runs[i:end])})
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
		// An earlier agent's hook may have aborted or removed this one. If not, its cuts are still right.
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
		if a.is(watched) || r.store.keepsStarts() {
			r.worker.tracer.agentChanged(a)
		}
	}
	m.installShared()
	if len(r.claims.claims) > 0 || len(r.pool.segments) > 0 { // those of a frame that was cut short may be claims
		r.relinkClaims()
	}
}
