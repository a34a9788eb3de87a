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
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A live migration stages the agents, and makes sure that the heap has room. If some runs cannot
// go on, it then aborts those in the old tree, and stages again, since their hooks may have
// changed anything. The last step, which moves the agents, runs no hook.

type liveMigration struct {
	*migration
	outgoing, incoming *layout.Tree
	patch              *patch
	unpatched          map[*layout.Tree]*patch // of the other trees, each to itself
	payloads           map[*layout.Event]*codec.Form

	toEmptyHeap bool // so that no block is dropped or reused

	record  store.Agent // the next one of the present agent
	moves   []agentMove
	cuts    []cut
	aborted map[*store.Branch][]anchor // see oldRun
	shared  []sharedMove
}

// An agentMove is what changes in the record of an agent.
type agentMove struct {
	agent   *store.Agent
	tree    *layout.Tree
	root    store.Branch
	marks   uint16
	events  []store.WaitingEvent
	changed bool
}

// A cut is the highest of some runs that cannot go on, in a branch of the old tree.
type cut struct {
	agent  *store.Agent
	entity donburi.Entity
	store.Instance
	node    layout.NodeID
	branch  *store.Branch
	anchors []anchor
}

// Migrate is [Runner.Replace], but runs go on wherever they can. Inside a frame or a hook it waits
// for the end of a frame, and any error then goes to OnError.
func (r *Runner) Migrate(old, t *Tree) error {
	r.requireIdle("Migrate")
	return r.migrate(&old.shape, &t.shape)
}

func (r *Runner) migrate(old, t *layout.Tree) error {
	defer r.updateTrees()
	if r.frame.running || r.worker.inHook() {
		r.frame.waiting = append(r.frame.waiting, func() error { return r.migrate(old, t) })
		return nil
	}
	m := &liveMigration{migration: newMigration(r, new(alloc.Batch)), unpatched: map[*layout.Tree]*patch{}, payloads: map[*layout.Event]*codec.Form{}}
	for !r.closed {
		outgoing, incoming := r.resolveReplacement(old, t)
		if outgoing == incoming {
			break
		}
		if outgoing != m.outgoing || incoming != m.incoming { // at first, or if a hook has called Replace
			m.outgoing, m.incoming, m.patch, m.aborted = outgoing, incoming, livePatch(outgoing, incoming), map[*store.Branch][]anchor{}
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
			r.replace(old, t)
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
	return m.tryHeap(m.runner.store.Heap)
}

// stageInEmptyHeap stages all that the world has. It returns a new heap if that has room.
func (m *liveMigration) stageInEmptyHeap() *alloc.Heap {
	m.beginStaging(true)
	for a := range m.runner.agents.all() {
		if a.Tree != nil && a.Tree.Len() > 0 {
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
func (m *liveMigration) isSimple(a *store.Agent) bool {
	return a.Tree == m.outgoing && !a.HasEvents && !a.Root.Is(store.NotStarted) && m.patch.nodes[a.Root.At].staysInPlace
}

// stageAgent stages an agent as it will be: after the patch if it moves, or else as it is.
func (m *liveMigration) stageAgent(a *store.Agent, moves bool) {
	next := &m.record
	next.Entity, next.Instance, next.Marks = a.Entity, a.Instance, 0
	m.beginAgent(next)
	m.runner.store.EvictEvents(a) // so that the batch need not know of them
	old := m.describe(a, a.Own(), &a.Root, moves)
	root := m.stageInstance(old)
	m.stageEvents(a)
	m.dropUnused()
	m.findCuts(a, old, a.Own())
	m.moves = append(m.moves, agentMove{a, old.tree, root, next.Marks, m.events, m.changed})
}

// isMoving reports whether an agent has the outgoing tree, also in a slot, and is not about to get a third one.
func (m *liveMigration) isMoving(a *store.Agent) bool {
	st := &m.runner.store
	for in := range st.InstancesOf(a) {
		if in.Tree == m.outgoing || slices.ContainsFunc(in.Tree.Grafts, func(id layout.NodeID) bool { return st.Grafted(in, id).Tree == m.outgoing }) {
			role, isAgent := m.runner.roleOf(a.Entity)
			return isAgent && !m.runner.hasNewComponent(a) && (role.Tree == a.Tree || role.Tree == m.incoming && a.Tree == m.outgoing)
		}
	}
	return false
}

func (m *liveMigration) successor(t *layout.Tree, moves bool) *layout.Tree {
	if moves && t == m.outgoing {
		return m.incoming
	}
	return t
}

// patchFor returns the patch from a tree to its successor, which may be itself.
func (m *liveMigration) patchFor(t *layout.Tree, moves bool) *patch {
	if moves && t == m.outgoing {
		return m.patch
	}
	if m.unpatched[t] == nil {
		m.unpatched[t] = livePatch(t, t)
	}
	return m.unpatched[t]
}

// find returns a block of an instance, which may be zero, and its address.
func (m *liveMigration) find(in store.Instance, number uint32, cached alloc.Handle) (oldBlock, unsafe.Pointer) {
	heap := m.runner.store.Heap
	if cached <= store.NoVariables {
		cached = heap.Find(in.Key(number))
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
func (m *liveMigration) describe(a *store.Agent, in store.Instance, root *store.Branch, moves bool) *oldInstance {
	t := in.Tree
	old := m.newInstance(m.patchFor(t, moves), in.ID)
	if len(t.Own) > 0 {
		m.describeVariables(a, old, in)
	}
	for _, id := range t.WithMemory {
		switch block, p := m.find(in, in.MemoryKey(id).Node, 0); {
		case p == nil:
		case t.IsGraft(id):
			graft := (*store.Grafting)(p).Tree
			old.memories = append(old.memories, oldMemory{node: int(id), block: block, graft: m.successor(graft, moves), graftName: graft.Name})
		default:
			old.memories = append(old.memories, oldMemory{node: int(id), block: block, value: codec.Old{Form: old.nodes[id].memory, At: p}})
		}
	}
	if old.last = root.Last; root.At != 0 {
		old.last = layout.Running
		m.describeBranch(a, old, in, root, -1, moves)
	}
	return old
}

func (m *liveMigration) describeVariables(a *store.Agent, old *oldInstance, in store.Instance) {
	var cached alloc.Handle
	if in.ID == a.Instance {
		cached = a.Variables
	}
	var p unsafe.Pointer
	old.variablesBlock, p = m.find(in, store.VariablesKey, cached)
	old.hasVariables = p != nil
	for i, s := range in.Tree.OwnByName {
		if s.IsWritten(p) {
			old.values = append(old.values, oldVariable{i, codec.Old{Form: old.variables[i].form, At: unsafe.Add(p, s.Offset)}})
		}
	}
}

func (m *liveMigration) describeBranch(a *store.Agent, old *oldInstance, in store.Instance, b *store.Branch, parent int, moves bool) {
	i := m.describeDownTo(a, old, in, b, b.At, parent)
	n, block := &in.Tree.Nodes[b.At], old.runs[i].data.At
	if block == nil {
		return
	}
	if g := store.GraftIn(in.Tree, n.ID, block); g != nil {
		old.runs[i].guest = m.describe(a, g.Instance, &g.Root, moves)
		old.runs[i].slotUnchanged = g.Serial == m.runner.store.Grafted(in, in.Tree.Nodes[n.ID].SlotHolder).Serial
	}
	branches := store.BranchesIn(n.Data, block)
	for child := range branches {
		if b := &branches[child]; b.At != 0 {
			m.describeBranch(a, old, in, b, i, moves)
		} else if b.Last != layout.Idle && len(branches) == len(n.Children) {
			old.results = append(old.results, oldResult{int(n.Children[child]), b.Last})
		}
	}
}

// describeDownTo adds the runs of the controls above a node in its branch and then of that node,
// whose index it returns.
func (m *liveMigration) describeDownTo(a *store.Agent, old *oldInstance, in store.Instance, b *store.Branch, id layout.NodeID, parent int) int {
	st, n := &m.runner.store, &in.Tree.Nodes[id]
	if n.Control != 0 {
		parent = m.describeDownTo(a, old, in, b, n.Control, parent)
	}
	i := old.addRun(int(id), parent)
	run, cached := &old.runs[i], alloc.Handle(0)
	if run.branch = b; id == b.At {
		run.notStarted, cached = b.Is(store.NotStarted), b.Block
	}
	switch {
	case run.notStarted:
		run.aborted = m.aborted[b]
	case n.Data.HasBlock():
		run.data.Form = old.nodes[id].data
		run.block, run.data.At = m.find(in, uint32(id), cached)
	}
	if a.Marks > 0 {
		for flow := range st.MarksAbove(in, id) {
			mark, _ := m.find(in, uint32(flow), 0)
			m.drop(mark)
			old.marks = append(old.marks, int(flow))
		}
	}
	return i
}

func (m *liveMigration) stageEvents(a *store.Agent) {
	st := &m.runner.store
	for _, waiting := range st.AppendEvents(nil, a) {
		e := waiting.Event
		if m.payloads[e] == nil {
			m.payloads[e] = &codec.Form{Type: e.Type}
		}
		if payload := (codec.Old{Form: m.payloads[e], At: waiting.Payload}); st.ListenerOf(a, e) == nil {
			m.stageEventAs(e, e.Name, payload, waiting.Urgent) // its graft has left, which is no doing of the patch
		} else {
			m.stageEvent(e.Name, payload, waiting.Urgent)
		}
	}
}

// findCuts notes those of an instance that has been staged.
func (m *liveMigration) findCuts(a *store.Agent, old *oldInstance, in store.Instance) {
	for i := range old.runs {
		switch run := &old.runs[i]; {
		case run.kept && run.guest != nil:
			m.findCuts(a, run.guest, (*store.GraftRun)(run.data.At).Instance)
		case !run.keepsAny && !run.notStarted && (run.parent < 0 || old.runs[run.parent].keepsAny):
			end, _ := old.indexOfRun(old.old.Links[run.node].End)
			m.cuts = append(doubled(m.cuts), cut{a, a.Entity, in, layout.NodeID(run.node), run.branch, old.appendAnchors(nil, old.runs[i:end])})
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
		if a.Entity == cuts[0].entity && !a.Is(store.Leaving) && a.Root.At != 0 {
			m.runner.makeUpPause(a)
			m.abortAgentsCuts(a, cuts[:n])
		}
		cuts = cuts[n:]
	}
}

func (m *liveMigration) abortAgentsCuts(a *store.Agent, cuts []cut) {
	c := m.runner.worker.enter()
	defer c.leave()
	c.serve(a, c.step)
	c.mode |= migrating
	for _, cut := range cuts {
		c.enterInstance(cut.Instance)
		c.position = position{}
		c.abort(cut.branch, c.tree.Nodes[cut.node].Control)
		*cut.branch = store.Branch{At: cut.node, Last: layout.Running, Flags: store.NotStarted}
		m.aborted[cut.branch] = cut.anchors
	}
	a.WakeNow()
}

// install moves the agents, once a heap has taken the batch.
func (m *liveMigration) install(heap *alloc.Heap) {
	r := m.runner
	r.store.Heap = heap
	for _, move := range m.moves {
		a := move.agent
		r.store.DropAllEvents(a)
		a.Tree, a.Root, a.Marks, a.Variables = move.tree, move.root, move.marks, 0
		r.store.PutEvents(a, move.events)
		if move.changed || !a.Is(store.Asleep) || a.IsDone() {
			r.wake(a)
		} else {
			a.SleepUntil(a.Due) // a default may have changed
		}
		if a.Is(store.Watched) || r.store.KeepsStarts() {
			r.agentChanged(a)
		}
	}
	m.installShared()
	if !r.claims.IsEmpty() {
		r.relinkClaims()
	}
}
