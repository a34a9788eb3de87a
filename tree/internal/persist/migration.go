package persist

import (
	"cmp"
	"fmt"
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
// changes until the heap has taken them all. place.go stages the run, and this file the rest.

type migration struct {
	Outcome
	store     *store.Store
	converter *codec.Converter
	batch     *alloc.Batch
	now       layout.Time // once it is over

	// hasShared reports whether a group's value of a shared variable will have been written, once it is over.
	hasShared func(v *layout.Variable, group uint32) bool

	// Of the present agent.
	agent     *store.Agent // its new record
	agentNow  layout.Time  // now, or when it was paused
	changed   bool         // whether any of its trees has
	listeners []*layout.Tree
	events    []store.WaitingEvent
	instances []*oldInstance // the first few are in use, and the rest kept for their memory
	inUse     int
}

// An Outcome is what is left to do when a migration has moved the agents.
type Outcome struct {
	Starts    []Start
	Losses    []Loss
	Converter *codec.Converter // for the values of the losses
}

// An oldInstance is all that an agent had for one tree, in the terms of that tree's outline.
type oldInstance struct {
	*patch
	id uint32 // its instance id from now on

	staged  bool
	isTrial bool // for Diff, in which any child of a parallel node may have finished

	variablesBlock oldBlock
	hasVariables   bool
	newVariables   unsafe.Pointer // once they are staged; nil for none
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

	obstacle string // why this agent cannot keep it, if so

	// Of a slot: the tree that is to be in it, or nil if there is an obstacle, and its name.
	graft     *layout.Tree
	graftName string
}

// An oldResult is the last status of a child that is not running, under a node with a branch for each.
type oldResult struct {
	child  int
	status layout.Status
}

// A Start is a node with something to do at once. It is either a built-in that a patch has put above a running node,
// and that has yet to read its parameters, or a node that is to write its variables again: see values.go.
type Start struct {
	Entity donburi.Entity
	store.Instance
	Node  layout.NodeID
	IsNew bool
	Keep  []*layout.Slot // the variables that it must leave as they are

	patch *patch
	above int // the old node that goes on under a new parent, or zero
}

// LossWithoutPlace returns what is lost if a new parent claims a place and gets none.
func (s *Start) LossWithoutPlace() (loss Loss, isLoss bool) {
	if s.above == 0 {
		return loss, false
	}
	loss = s.patch.lossAt(s.above, LostRun, "it is now under "+s.Tree.Path(s.Node)+", which may get no place")
	loss.Entity = s.Entity
	return loss, true
}

func newMigration(st *store.Store, converter *codec.Converter, batch *alloc.Batch, now layout.Time) *migration {
	return &migration{Outcome: Outcome{Converter: converter}, store: st, converter: converter, batch: batch, now: now}
}

// beginAgent starts on the next agent, whose new record is a. That is nil for shared variables and pools.
func (m *migration) beginAgent(a *store.Agent) {
	m.agent, m.changed, m.listeners, m.inUse = a, false, m.listeners[:0], 0
	m.events, m.agentNow = nil, m.now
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
	firstLoss, firstStart := len(m.Losses), len(m.Starts)
	m.stageVariables(old)
	variableLosses := len(m.Losses) - firstLoss
	if old.tree != nil && old.last == layout.Running {
		old.findAnchors()
	}
	if len(old.missedWrites) > 0 {
		m.supplyValues(old)
	}
	if old.tree != nil && old.last == layout.Running {
		root = m.stageBranch(old, layout.RootID, old.anchors)
	}
	m.noteLostRuns(old)
	m.stageMemories(old)
	if len(old.missedWrites) > 0 { // a new parent may read what a script supplies, and the other way round
		slices.SortStableFunc(m.Starts[firstStart:], func(a, b Start) int { return cmp.Compare(a.Node, b.Node) })
	}
	if variableLosses > 0 { // runs are told first
		m.Losses = slices.Delete(append(m.Losses, m.Losses[firstLoss:][:variableLosses]...), firstLoss, firstLoss+variableLosses)
	}
	return root
}

// lose notes a loss of the present agent, with its value if that is not zero.
func (m *migration) lose(loss Loss, old codec.Old) {
	m.changed = true
	if m.agent != nil {
		loss.Entity = m.agent.Entity
	}
	if old.Form != nil {
		loss.Value = old.Clone()
	}
	m.Losses = append(withRoom(m.Losses), loss)
}

// convert fills zeroed memory from an old value. Fields that held a value and are gone are a loss,
// whose name and place come from describe.
func (m *migration) convert(old codec.Old, t reflect.Type, p unsafe.Pointer, describe func() Loss) error {
	dropped, err := m.converter.ConvertListingDrops(old, t, p)
	if err == nil && dropped != nil {
		loss := describe()
		loss.Kind, loss.Reason = LostField, areGone(dropped)
		m.lose(loss, old)
	}
	return err
}

func (m *migration) stageVariables(old *oldInstance) {
	if old.sameVariables && m.reuse(&old.variablesBlock, old.instance().Key(store.VariablesKey)) {
		return
	}
	if old.newVariables = nil; old.hasVariables {
		m.stageDefaults(old)
	}
	for _, v := range old.values {
		item, reason := &old.old.Variables[v.index], isGone
		if old.tree == nil {
			reason = hasNoTree
		} else if s := old.variables[v.index].to; s != nil {
			err := m.stageVariable(old, s, v.value, item.Name)
			if err == nil {
				continue
			}
			reason = err.Error()
		}
		// Version 1 has a value for every variable, written or not.
		if !item.IsStamp && (old.version != 1 || !v.value.Shape.IsZero(v.value.Bytes)) {
			m.lose(Loss{Kind: LostVariable, Name: item.Name, Reason: reason, wasMisread: old.variables[v.index].wasMisread}, v.value)
		}
	}
}

// stageDefaults stages a block of variables, unless the instance has one or needs none.
func (m *migration) stageDefaults(old *oldInstance) {
	if t := old.tree; old.newVariables == nil && t != nil && len(t.Own) > 0 {
		old.newVariables = m.batch.Add(t.VariablesClass, old.instance().Key(store.VariablesKey))
		store.ResetVariables(t, old.newVariables)
	}
}

func (m *migration) stageVariable(old *oldInstance, s *layout.Slot, value codec.Old, name string) error {
	p := unsafe.Add(old.newVariables, s.Offset)
	if value.Type != s.Type {
		s.Assign(p, s.Zero)
	}
	err := m.convert(value, s.Type, p, func() Loss { return Loss{Name: name} })
	if err != nil && (old.version == savefile.Latest || !m.parseSaved(old.tree, value, s.ValueAt(p))) {
		s.Reset(p)
		return err
	}
	s.Written.Set(old.newVariables)
	return nil
}

// parseSaved reads a saved number, bool or string as a tree file would, and reports whether it could.
// Earlier releases gave some of a file's variables other types.
func (m *migration) parseSaved(t *layout.Tree, saved codec.Old, into reflect.Value) bool {
	for _, typ := range []reflect.Type{reflect.TypeFor[bool](), reflect.TypeFor[int](), reflect.TypeFor[float64](), reflect.TypeFor[string]()} {
		if was := reflect.New(typ); t.Parse != nil && typ.String() == saved.Shape.String() && m.converter.Convert(saved, typ, was.UnsafePointer()) == nil {
			return t.Parse(fmt.Sprint(was.Elem()), into)
		}
	}
	return false
}

// stageMemories stages the memories of the nodes that are not running, and the graft slots.
func (m *migration) stageMemories(old *oldInstance) {
	for i := range old.memories {
		memory := &old.memories[i]
		n := &old.nodes[memory.node]
		switch {
		case n.layout.Role == savefile.Graft:
			m.stageSlot(old, memory)
		case n.memoryTo == 0 || memory.obstacle != "":
			if old.old.Node(memory.node).Name != "Utility" && m.stillMatters(memory.value) {
				m.lose(old.lossAt(memory.node, LostMemory, cmp.Or(memory.obstacle, n.memoryObstacle)), codec.Old{})
			}
		case !memory.staged:
			m.stageMemory(old, n.memoryTo, memory, n.change(-1), false)
		}
	}
}

// stillMatters reports whether a memory is a deadline that has yet to pass, or a number other than zero.
// The phase of a service is neither.
func (m *migration) stillMatters(memory codec.Old) bool {
	var deadline layout.Time
	if m.converter.Convert(memory, Codecs.Time, unsafe.Pointer(&deadline)) == nil {
		return deadline > m.agentNow
	}
	return m.numberIn(memory) != 0
}

// numberIn returns a memory if that is a number, and otherwise zero.
func (m *migration) numberIn(memory codec.Old) (number int) {
	if memory.Form != nil {
		_ = m.converter.Convert(memory, reflect.TypeFor[int](), unsafe.Pointer(&number))
	}
	return number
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
		reason = slot.obstacle
	case n.memoryTo == 0:
	case slices.ContainsFunc(old.memories, func(other oldMemory) bool { return other.staged && old.nodes[other.node].memoryTo == n.memoryTo }):
		reason = "its slot has become one with another"
	default:
		p := m.batch.Add(old.tree.Nodes[n.memoryTo].Data.Memory.Class, old.instance().MemoryKey(n.memoryTo))
		*(*store.Grafting)(p), slot.staged = m.store.GraftingWith(slot.graft, restoredSerial), true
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
	return payload.Type == e.Type || payload.Type == nil && payload.Shape.String() == Codecs.For(e.Type).Signature
}

// stageEventAs is stageEvent for a known event, which may be nil.
func (m *migration) stageEventAs(e *layout.Event, name string, payload codec.Old, isUrgent bool) {
	reason := "nothing listens to it any more"
	if e != nil {
		converted := reflect.New(e.Type).UnsafePointer()
		err := m.convert(payload, e.Type, converted, func() Loss { return Loss{Name: name} })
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
