package tree

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A migration moves agents to patched trees, one at a time. Each is first described as an
// oldInstance, from a save or from the heap. Its new blocks are then staged in a batch, so nothing
// changes until the heap has taken them all. save_place.go stages the run, and this file the rest.

type migration struct {
	runner    *Runner
	converter *codec.Converter
	batch     *alloc.Batch
	now       Time // once it is over

	losses     []Loss // only if the game wants them
	newParents []newParent

	// Of the present agent.
	agent     *store.Agent // its new record
	changed   bool         // whether any of its trees has
	listeners []*layout.Tree
	events    []store.WaitingEvent
	instances []*oldInstance // the first few are in use, and the rest kept for their memory
	inUse     int

	noChild store.Branch // see startParents
}

// An oldInstance is all that an agent had for one tree, in the terms of that tree's outline.
type oldInstance struct {
	*patch
	id uint32 // its instance id from now on

	staged bool

	variablesBlock oldBlock
	hasVariables   bool
	values         []oldVariable
	memories       []oldMemory

	last    layout.Status // of its root
	runs    []oldRun      // parents first
	marks   []int
	results []oldResult
	anchors []anchor
}

// An oldBlock is where a live agent has a value. It is zero in a save, and once it has been reused.
type oldBlock struct {
	handle alloc.Handle
	number uint32 // in its key
}

// reuse lets a block stay in the heap, under another number, and reports whether there is one.
// That is much faster than a copy, and is for a value that needs no change.
func (m *migration) reuse(block *oldBlock, key alloc.Key) bool {
	if block.handle == 0 {
		return false
	}
	if block.number != key.Node {
		m.batch.Move(block.handle, key)
	}
	*block = oldBlock{}
	return true
}

type oldVariable struct {
	index int // in the outline
	value codec.Old
}

type oldMemory struct {
	node   int
	value  codec.Old
	block  oldBlock
	staged bool

	// Of a slot: the tree that is to be in it, or nil if that is not known, and its name.
	graft     *layout.Tree
	graftName string
}

// An oldResult is the last status of a child that is not running, under a node with a branch for each.
type oldResult struct {
	child  int
	status layout.Status
}

// A newParent is a built-in that a patch has put above a running node, and that has yet to read
// its parameters.
type newParent struct {
	entity donburi.Entity
	store.Instance
	node layout.NodeID
}

// doubled returns a list with room for one more. A long one that append grew would be copied many times.
func doubled[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list)+1)
}

func newMigration(r *Runner, batch *alloc.Batch) *migration {
	return &migration{runner: r, converter: newConverter(), batch: batch, now: r.clock.now}
}

// beginAgent takes the record that is to be filled in.
func (m *migration) beginAgent(a *store.Agent) {
	m.agent, m.changed, m.listeners, m.inUse = a, false, m.listeners[:0], 0
	m.events = nil
}

func (m *migration) newInstance(p *patch, id uint32) *oldInstance {
	if m.inUse == len(m.instances) {
		m.instances = append(m.instances, new(oldInstance))
	}
	old := m.instances[m.inUse]
	m.inUse++
	*old = oldInstance{
		patch: p, id: id,
		values: old.values[:0], memories: old.memories[:0], runs: old.runs[:0], marks: old.marks[:0], results: old.results[:0], anchors: old.anchors[:0],
	}
	return old
}

func (old *oldInstance) instance() store.Instance { return store.Instance{Tree: old.tree, ID: old.id} }

// stageInstance stages all of an instance, and returns the branch of its root.
func (m *migration) stageInstance(old *oldInstance) (root store.Branch) {
	old.staged, m.changed = true, m.changed || !old.unchanged
	if old.tree != nil {
		m.listeners, root.Last = append(m.listeners, old.tree), old.last
	}
	if old.tree != nil && old.last == layout.Running {
		root = m.stageBranch(old, layout.RootID, old.findAnchors())
	}
	m.noteLostRuns(old)
	m.stageMemories(old)
	m.stageVariables(old)
	return root
}

func (m *migration) wantsLosses() bool {
	config := &m.runner.config
	return config.OnLoss != nil && (config.WantsLosses == nil || config.WantsLosses())
}

// lose notes a loss of the present agent, with its value if that is not zero.
func (m *migration) lose(loss Loss, old codec.Old) {
	m.changed = true
	if !m.wantsLosses() {
		return
	}
	if m.agent != nil {
		loss.Entity = m.agent.Entity
	}
	if old.Form != nil {
		loss.Value = OldValue{value: old.Clone(), converter: m.converter}
	}
	m.losses = append(m.losses, loss)
}

// lossAt returns a loss at an old node.
func (p *patch) lossAt(id int, kind LossKind, reason string) Loss {
	return Loss{Kind: kind, Name: p.old.Node(id).Name, Path: p.old.Path(id), ID: p.old.Node(id).ID, Reason: reason}
}

func (m *migration) stageVariables(old *oldInstance) {
	if old.sameVariables && m.reuse(&old.variablesBlock, old.instance().Key(store.VariablesKey)) {
		return
	}
	var block unsafe.Pointer
	if t := old.tree; old.hasVariables && t != nil && len(t.Own) > 0 {
		block = m.batch.Add(t.VariablesClass, old.instance().Key(store.VariablesKey))
		store.ResetVariables(t, block)
	}
	for _, v := range old.values {
		reason := isGone
		if s := old.variables[v.index].to; s != nil {
			p := unsafe.Add(block, s.Offset)
			if v.value.Type != s.Type {
				s.Assign(p, s.Zero)
			}
			err := m.converter.Convert(v.value, s.Type, p)
			if err == nil {
				s.Written.Set(block)
				continue
			}
			s.Reset(p)
			reason = err.Error()
		}
		if item := old.old.Variables[v.index]; !item.IsStamp {
			m.lose(Loss{Kind: LostVariable, Name: item.Name, Reason: reason}, v.value)
		}
	}
}

// stageMemories stages those of the nodes that are not running, and the slots.
func (m *migration) stageMemories(old *oldInstance) {
	for i := range old.memories {
		memory := &old.memories[i]
		n := &old.nodes[memory.node]
		switch {
		case n.layout.Role == savefile.Graft:
			m.stageSlot(old, memory)
		case n.memoryTo == 0:
			if old.old.Node(memory.node).Name != "Utility" && m.stillMatters(memory.value) {
				m.lose(old.lossAt(memory.node, LostMemory, n.memoryObstacle), codec.Old{})
			}
		case !memory.staged:
			m.stageMemory(old, n.memoryTo, memory, n.change(-1), false)
		}
	}
}

// stillMatters reports whether a memory is a deadline that has yet to pass, or a number but zero.
// The rhythm of a service does not.
func (m *migration) stillMatters(memory codec.Old) bool {
	if deadline, err := ReadOld[Time](OldValue{value: memory, converter: m.converter}); err == nil {
		return deadline > m.now
	}
	number, _ := ReadOld[int](OldValue{value: memory, converter: m.converter})
	return number != 0
}

// stageMemory stages the memory of a new node, from an old one that may be nil. Invariant: every
// memory but a slot begins with a word that is zero if there is nothing to remember.
func (m *migration) stageMemory(old *oldInstance, id layout.NodeID, from *oldMemory, change layout.ChildChange, isRunning bool) {
	memory, key := &old.tree.Nodes[id].Data.Memory, old.instance().MemoryKey(id)
	if from != nil {
		from.staged = true
		if memory.Migrate == nil && from.block.handle != 0 && (isRunning || *(*uint64)(from.value.At) != 0) && m.reuse(&from.block, key) {
			return
		}
	}
	staged := m.batch.Len()
	p := m.batch.Add(memory.Class, key)
	if from != nil {
		_ = m.converter.Convert(from.value, memory.Type, p) // a built-in's always converts
	}
	if memory.Migrate != nil {
		memory.Migrate(p, change)
	}
	if !isRunning && (*(*uint64)(p) == 0 || memory.LastsOneRun) || memory.LastsOneRun && from == nil {
		m.batch.Truncate(staged)
	}
}

func (m *migration) stageSlot(old *oldInstance, slot *oldMemory) {
	n := &old.nodes[slot.node]
	reason := n.memoryObstacle
	switch {
	case slot.graft == nil:
		reason = "its tree is not known; pass that with WithGrafts"
	case n.memoryTo == 0:
	case slices.ContainsFunc(old.memories, func(other oldMemory) bool { return other.staged && old.nodes[other.node].memoryTo == n.memoryTo }):
		reason = "its slot has become one with another"
	default:
		p := m.batch.Add(old.tree.Nodes[n.memoryTo].Data.Memory.Class, old.instance().MemoryKey(n.memoryTo))
		*(*store.Grafting)(p), slot.staged = m.runner.store.GraftingWith(slot.graft, restoredSerial), true
		m.listeners = append(m.listeners, slot.graft)
		return
	}
	loss := old.lossAt(slot.node, LostGraft, reason)
	loss.Name = slot.graftName
	m.lose(loss, codec.Old{})
}

// stageEvent adds a waiting event to the agent's queue, if one of its trees listens to that name.
func (m *migration) stageEvent(name string, payload codec.Old, isUrgent bool) {
	var e *layout.Event
	for _, t := range m.listeners {
		if l := listenerNamed(t, name); l != nil && (e == nil || !m.hasTypeOf(payload, e) && m.hasTypeOf(payload, l.Event)) {
			e, isUrgent = l.Event, isUrgent || l.Delivery.IsUrgent
		}
	}
	m.stageEventAs(e, name, payload, isUrgent)
}

func (m *migration) hasTypeOf(payload codec.Old, e *layout.Event) bool {
	return payload.Type == e.Type || payload.Type == nil && payload.Shape.String() == codecs.For(e.Type).Signature
}

// stageEventAs is stageEvent for a known event, which may be nil.
func (m *migration) stageEventAs(e *layout.Event, name string, payload codec.Old, isUrgent bool) {
	reason := "nothing listens to it any more"
	if e != nil {
		converted := reflect.New(e.Type).UnsafePointer()
		err := m.converter.Convert(payload, e.Type, converted)
		if err == nil {
			m.events = append(m.events, store.WaitingEvent{Event: e, Payload: converted, Urgent: isUrgent})
			return
		}
		reason = err.Error()
	}
	m.lose(Loss{Kind: LostEvent, Name: name, Reason: reason}, payload)
}

func listenerNamed(t *layout.Tree, name string) *layout.Listener {
	listeners := schemaOf(t).listeners
	if i, found := slices.BinarySearchFunc(listeners, name, func(l *layout.Listener, name string) int { return cmp.Compare(l.Name, name) }); found {
		return listeners[i]
	}
	return nil
}

// finish follows the installing of all the agents. From here on the game's functions are called.
func (m *migration) finish() {
	r := m.runner
	for len(m.newParents) > 0 {
		m.startParents()
	}
	for _, loss := range m.losses {
		r.callGame(loss.Entity, "OnLoss", func() { r.config.OnLoss(loss) })
	}
	r.flushErrorsIfSafe()
}

// startParents goes through the new parents, until all have started or one has ended its agent's run.
func (m *migration) startParents() {
	r := m.runner
	c := r.worker.enter()
	defer c.leave()
	for len(m.newParents) > 0 && !c.is(ended) {
		parent := m.newParents[0]
		m.newParents = m.newParents[1:]
		a := r.agents.find(parent.entity)
		if a == nil || a.Is(store.Leaving) || behaviorOf(parent.Tree, parent.node).control.startAbove == nil {
			continue
		}
		block := r.store.RunningBlock(a, parent.Instance, parent.node)
		if block == 0 { // an earlier function has ended it
			continue
		}
		r.makeUpPause(a)
		c.serve(a, c.step)
		m.noChild = store.Branch{At: parent.node} // so that a parameter's function cannot reach the running child
		c.enterInstance(parent.Instance)
		c.branch, c.position = &m.noChild, position{node: parent.node, block: block}
		behaviorOf(c.tree, parent.node).control.startAbove(c)
	}
}
