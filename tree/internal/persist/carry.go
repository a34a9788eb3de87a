package persist

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A Carry is a live migration: it moves a world's agents from one tree to another.
//
// Stage makes sure that the heap has room. If some runs cannot go on, it lists them as cuts. The caller then aborts
// them in the old tree, and stages again, since their hooks may have changed anything.
type Carry struct {
	*migration

	Cuts []Cut

	// If there are no cuts, the heap has taken the new blocks, and the caller must install these at once.
	Moves   []Move
	Places  []Places
	NewHeap bool // whether every block has moved

	world              *World
	outgoing, incoming *layout.Tree
	patch              *patch
	unpatched          map[*layout.Tree]*patch // from each other tree to itself
	payloads           map[*layout.Event]*codec.Form

	toEmptyHeap bool // so that no block is dropped or reused

	blocks  alloc.Locator
	shard   uint32                     // of the latest agent
	record  store.Agent                // the new record of the present agent
	aborted map[*store.Branch][]anchor // see oldRun

	shared   []sharedMove
	replaced map[alloc.Key]bool // the blocks that those moves fill or free

	staying       []*layout.Tree // the other trees in use, as far as isUsedElsewhere has looked
	hasAllStaying bool
}

// A Move is what changes in the record of an agent.
type Move struct {
	Agent   *store.Agent
	Tree    *layout.Tree
	Events  []store.WaitingEvent
	Root    store.Branch
	Marks   uint16
	Changed bool // whether it has anything new to do
}

// A Cut is the highest of some runs that cannot go on, in a branch of the old tree.
type Cut struct {
	Agent  *store.Agent
	Entity donburi.Entity
	store.Instance
	Node    layout.NodeID
	Branch  *store.Branch
	anchors []anchor
}

// NewCarry returns a migration between two trees, at a time.
func (w *World) NewCarry(outgoing, incoming *layout.Tree, now layout.Time) *Carry {
	m := &Carry{
		migration: newMigration(w.Store, w.NewConverter(), batches.Get().(*alloc.Batch), now),
		world:     w, outgoing: outgoing, incoming: incoming, patch: livePatch(outgoing, incoming),
		unpatched: map[*layout.Tree]*patch{}, payloads: map[*layout.Event]*codec.Form{}, aborted: map[*store.Branch][]anchor{},
	}
	m.hasShared = m.hasSharedValue
	return m
}

var batches = sync.Pool{New: func() any { return new(alloc.Batch) }}

// Close keeps some of the migration's memory for the next.
func (m *Carry) Close() {
	m.batch.Reset()
	batches.Put(m.batch)
}

// IsBetween reports whether the migration is from one tree to another.
func (m *Carry) IsBetween(outgoing, incoming *layout.Tree) bool {
	return m.outgoing == outgoing && m.incoming == incoming
}

// NoteAborted is called once a cut has been aborted. It leaves the branch to start the cut's node again.
func (m *Carry) NoteAborted(cut *Cut) {
	*cut.Branch = store.Branch{At: cut.Node, Last: layout.Running, Flags: store.NotStarted}
	m.aborted[cut.Branch] = cut.anchors
}

// Stage stages the agents that are to move, and reports whether there is room. They are in the order of ticks, and
// may include some that no longer have the outgoing tree.
func (m *Carry) Stage(moving []*store.Agent) (fits bool) {
	m.beginStaging(false, len(moving))
	for _, a := range moving {
		if !m.staysInPlace(a) && m.isMoving(a) {
			m.stageAgent(a, true)
		}
	}
	if len(m.Cuts) == 0 { // or else the other agents can wait until the cuts are aborted
		for _, a := range moving {
			switch {
			case !m.staysInPlace(a):
			case m.patch.keepsEveryBlock:
				m.Moves = append(m.Moves, Move{Agent: a, Tree: m.incoming, Root: store.Branch{At: a.Root.At, Last: a.Root.Last}, Marks: a.Marks, Changed: !m.patch.unchanged})
			default:
				m.stageAgent(a, true)
			}
		}
	}
	if m.tryHeap(m.store.Heap) {
		return true
	}
	// The heap may have room, but in blocks of the wrong sizes. So try every agent in an empty one.
	m.beginStaging(true, m.world.Crowd())
	for a := range m.world.Agents() {
		if a.Tree != nil && a.Tree.Len() > 0 {
			m.stageAgent(a, len(moving) > 0 && moving[0] == a && m.isMoving(a))
		}
		if len(moving) > 0 && moving[0] == a {
			moving = moving[1:]
		}
	}
	return m.tryHeap(m.world.NewHeap())
}

func (m *Carry) beginStaging(toEmptyHeap bool, agents int) {
	m.batch.Reset()
	m.Moves, m.Cuts, m.Starts, m.Losses = slices.Grow(m.Moves[:0], agents), m.Cuts[:0], m.Starts[:0], m.Losses[:0]
	m.toEmptyHeap, m.blocks = toEmptyHeap, m.store.Heap.Locator()
	m.staying, m.hasAllStaying = m.staying[:0], false
	m.beginAgent(nil)
	m.stageShared()
	m.stagePlaces()
}

// tryHeap reports whether a heap has room for the batch. Unless there are cuts, it then commits the batch.
func (m *Carry) tryHeap(heap *alloc.Heap) bool {
	if len(m.Cuts) > 0 {
		return heap.HasRoomFor(m.batch)
	}
	if heap.Commit(m.batch) != nil {
		return false
	}
	m.store.Heap, m.NewHeap = heap, m.toEmptyHeap
	m.commitShared()
	return true
}

// staysInPlace reports whether an agent is sure to have no cut, and to need no more room than it has.
func (m *Carry) staysInPlace(a *store.Agent) bool {
	return a.Tree == m.outgoing && !a.HasEvents && !a.Root.Is(store.NotStarted) && m.patch.nodes[a.Root.At].staysInPlace
}

// stageAgent stages an agent as it will be: after the patch if it moves, or else as it is.
func (m *Carry) stageAgent(a *store.Agent, moves bool) {
	if shard := m.store.ShardOf(a.Instance); shard != m.shard {
		m.shard = shard
		m.store.Heap.Preload(shard, preloadBytes)
	}
	next := &m.record
	next.Entity, next.Instance, next.Group, next.Marks = a.Entity, a.Instance, a.Group, 0
	if m.beginAgent(next); a.Is(store.Paused) {
		m.agentNow = m.world.PaceOf(a).PausedAt
	}
	m.store.EvictEvents(a) // so that the batch need not know of them
	old := m.describe(a, a.Own(), &a.Root, moves)
	root := m.stageInstance(old)
	m.stageEvents(a)
	m.dropUnused()
	m.findCuts(a, old, a.Own())
	m.Moves = append(m.Moves, Move{a, old.tree, m.events, root, next.Marks, m.changed})
}

// isMoving reports whether an agent has the outgoing tree, also in a slot.
func (m *Carry) isMoving(a *store.Agent) bool {
	return a.Tree == m.outgoing || a.Tree != nil && slices.Contains(m.store.AppendGrafts(nil, a.Own()), m.outgoing)
}

func (m *Carry) successor(t *layout.Tree, moves bool) *layout.Tree {
	if moves && t == m.outgoing {
		return m.incoming
	}
	return t
}

// patchFor returns the patch from a tree to its successor, which may be itself.
func (m *Carry) patchFor(t *layout.Tree, moves bool) *patch {
	if moves && t == m.outgoing {
		return m.patch
	}
	if m.unpatched[t] == nil {
		m.unpatched[t] = livePatch(t, t)
	}
	return m.unpatched[t]
}

// find returns a block of an instance and its address, which is nil if there is none. place must belong to the key
// with that number. The block is zero if it cannot be reused.
func (m *Carry) find(in store.Instance, number uint32, place *alloc.Place) (oldBlock, unsafe.Pointer) {
	block, p := m.blocks.Lookup(in.ID, place)
	if m.toEmptyHeap || p == nil {
		return oldBlock{}, p
	}
	return oldBlock{block, number}, p
}

var variablesPlace = alloc.PlaceOf(alloc.Class{}, store.VariablesKey)

// drop stages the freeing of a block, unless that is zero.
func (m *Carry) drop(block oldBlock) {
	if block.handle != 0 {
		m.batch.Drop(block.handle)
	}
}

// dropUnused drops the blocks of the present agent that have not been reused.
func (m *Carry) dropUnused() {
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
func (m *Carry) describe(a *store.Agent, in store.Instance, root *store.Branch, moves bool) *oldInstance {
	t := in.Tree
	old := m.newInstance(m.patchFor(t, moves), in.ID)
	if len(t.Own) > 0 {
		m.describeVariables(old, in)
	}
	for _, id := range t.WithMemory {
		switch block, p := m.find(in, in.MemoryKey(id).Node, &old.from.nodes[id].memoryPlace); {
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

func (m *Carry) describeVariables(old *oldInstance, in store.Instance) {
	var p unsafe.Pointer
	old.variablesBlock, p = m.find(in, store.VariablesKey, &variablesPlace)
	old.hasVariables, old.newVariables = p != nil, p
	for i, s := range in.Tree.OwnByName {
		if s.IsWritten(p) {
			old.values = append(old.values, oldVariable{i, codec.Old{Form: old.variables[i].form, At: unsafe.Add(p, s.Offset)}})
		}
	}
}

func (m *Carry) describeBranch(a *store.Agent, old *oldInstance, in store.Instance, b *store.Branch, parent int, moves bool) {
	i := m.describeDownTo(a, old, in, b, b.At, parent)
	n, block := &in.Tree.Nodes[b.At], old.runs[i].data.At
	if block == nil {
		return
	}
	if g := store.GraftIn(in.Tree, n.ID, block); g != nil {
		old.runs[i].guest = m.describe(a, g.Instance, &g.Root, moves)
		old.runs[i].slotUnchanged = g.Serial == m.store.Grafted(in, in.Tree.Nodes[n.ID].SlotHolder).Serial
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
func (m *Carry) describeDownTo(a *store.Agent, old *oldInstance, in store.Instance, b *store.Branch, id layout.NodeID, parent int) int {
	st, n := m.store, &in.Tree.Nodes[id]
	if n.Control != 0 {
		parent = m.describeDownTo(a, old, in, b, n.Control, parent)
	}
	i := old.addRun(int(id), parent)
	run := &old.runs[i]
	if run.branch = b; id == b.At {
		run.notStarted = b.Is(store.NotStarted)
	}
	switch {
	case run.notStarted:
		run.aborted = m.aborted[b]
	case n.Data.HasBlock():
		run.data.Form = old.nodes[id].data
		run.block, run.data.At = m.find(in, uint32(id), &old.from.nodes[id].dataPlace)
	}
	if a.Marks > 0 {
		for flow := range st.MarksAbove(in, id) {
			mark, _ := m.find(in, uint32(flow), &old.from.nodes[flow].dataPlace)
			m.drop(mark)
			old.marks = append(old.marks, int(flow))
		}
	}
	return i
}

func (m *Carry) stageEvents(a *store.Agent) {
	st := m.store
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

// findCuts notes the cuts of an instance that has been staged.
func (m *Carry) findCuts(a *store.Agent, old *oldInstance, in store.Instance) {
	for i := range old.runs {
		switch run := &old.runs[i]; {
		case run.kept && run.guest != nil:
			m.findCuts(a, run.guest, (*store.GraftRun)(run.data.At).Instance)
		case !run.keepsAny && !run.notStarted && (run.parent < 0 || old.runs[run.parent].keepsAny):
			end, _ := old.indexOfRun(old.old.Links[run.node].End)
			m.Cuts = append(withRoom(m.Cuts), Cut{a, a.Entity, in, layout.NodeID(run.node), run.branch, old.appendAnchors(nil, old.runs[i:end])})
		}
	}
}
