package persist

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A Writer writes the body of one save, and notes the trees that it refers to. Close it after use.
type Writer struct {
	codec.Writer

	// Warnings are about a save that has been written, for OnError.
	Warnings []error

	world   *World
	store   *store.Store
	blocks  alloc.Locator
	current *store.Agent
	trees   []*layout.Tree
	numbers map[*layout.Tree]int
	held    heldBySave
	table   codec.Writer
	file    []byte
	waiting []store.WaitingEvent
	derived uint64 // room for the derived data of a control
}

var writers = sync.Pool{New: func() any {
	s := &Writer{numbers: map[*layout.Tree]int{}}
	s.Entity = func(e donburi.Entity) donburi.Entity {
		if e.IsReady() && !s.world.IsAlive(e) {
			return e | deadMark
		}
		return e
	}
	return s
}}

// NewWriter returns a Writer for one save.
func (w *World) NewWriter() *Writer {
	s := writers.Get().(*Writer)
	s.world, s.store, s.blocks = w, w.Store, w.Store.Heap.Locator()
	return s
}

// Close keeps the writer's memory for the next save.
func (s *Writer) Close() {
	clear(s.trees)
	clear(s.held.grafts)
	clear(s.numbers)
	s.held = heldBySave{grafts: s.held.grafts[:0]}
	s.Buf, s.table.Buf, s.trees = s.Buf[:0], s.table.Buf[:0], s.trees[:0]
	s.Err, s.Warnings, s.world, s.store, s.blocks, s.current = nil, nil, nil, nil, alloc.Locator{}, nil
	writers.Put(s)
}

// AppendAgent appends a save of one agent to buf. After an error it returns buf as it was.
func (s *Writer) AppendAgent(buf []byte, a *store.Agent, now layout.Time) ([]byte, error) {
	s.Int(int64(now))
	if s.agent(a); s.Err != nil {
		return buf, s.Err
	}
	return s.appendTo(buf, savefile.OfAgent), nil
}

// All returns a save of the whole world. It is valid until Close.
func (s *Writer) All(progress Progress) ([]byte, error) {
	s.Int(int64(progress.Now))
	s.Uint(uint64(progress.Step))
	s.Uint(progress.Frame)
	s.Word(progress.Seeds)
	s.Count(s.world.Crowd())
	shard := uint32(math.MaxUint32)
	for a := range s.world.Agents() {
		if next := s.store.ShardOf(a.Instance); next != shard {
			shard = next
			s.store.Heap.Preload(shard, preloadBytes)
		}
		s.agent(a)
	}
	for _, e := range progress.Despawns {
		s.Uint(uint64(e))
	}
	s.Uint(uint64(donburi.Null))
	s.sharedVariables()
	if s.pools(); s.Err != nil {
		return nil, s.Err
	}
	s.file = s.appendTo(s.file[:0], savefile.OfSystem)
	return s.file, nil
}

func (s *Writer) appendTo(buf []byte, kind savefile.Kind) []byte {
	s.table.Count(len(s.trees))
	for _, t := range s.trees {
		s.table.Text(schemaOf(t).encoded)
	}
	buf = savefile.Append(buf, kind, s.table.Buf, s.Buf)
	s.Warnings = s.world.noteSave(savefile.Checksum(buf), s.held)
	return buf
}

// tree writes the number of a tree in the save, from 1, or 0 for none.
func (s *Writer) tree(t *layout.Tree) {
	if t == nil || t.Len() == 0 {
		s.Count(0)
		return
	}
	s.Count(s.numberOf(t))
}

func (s *Writer) numberOf(t *layout.Tree) int {
	if len(s.trees) > 0 && s.trees[0] == t {
		return 1
	}
	if s.numbers[t] == 0 {
		s.trees = append(s.trees, t)
		s.numbers[t] = len(s.trees)
	}
	return s.numbers[t]
}

// graftedTree writes the number of a graft, and notes the graft for this world's history.
func (s *Writer) graftedTree(t *layout.Tree) {
	t = s.successorIfAlike(t)
	s.tree(t)
	for len(s.held.grafts) < s.numberOf(t) {
		s.held.grafts = append(s.held.grafts, savedGraft{})
	}
	s.held.grafts[s.numberOf(t)-1] = savedGraft{t, s.world.Current(t) != t}
}

// successorIfAlike returns the tree that has replaced a graft if the two have one outline, and otherwise the graft.
// A restore would take the two for twins.
func (s *Writer) successorIfAlike(t *layout.Tree) *layout.Tree {
	if current := s.world.Current(t); current != t && schemaOf(current).encoded == schemaOf(t).encoded {
		return current
	}
	return t
}

// value writes a value, and reports whether that is what first went wrong.
func (s *Writer) value(c *codec.Codec, p unsafe.Pointer) (failed bool) {
	if s.Err != nil {
		return false
	}
	c.Write(&s.Writer, p)
	return s.Err != nil
}

func (s *Writer) blame(path, what string) {
	s.Err = &Fault{s.current.Entity, path, fmt.Errorf("saving %s: %w", what, s.Err)}
}

func (s *Writer) agent(a *store.Agent) {
	s.current = a
	s.Uint(uint64(a.Entity))
	s.Word(a.Rand)
	s.pace(a)
	if s.tree(a.Tree); a.Tree == nil || a.Tree.Len() == 0 {
		return
	}
	schema := schemaOf(a.Tree)
	s.variables(a.Own(), schema)
	run := s.Begin()
	if a.Is(store.Asleep) {
		s.Int(int64(a.Due))
	} else {
		s.Int(0)
	}
	s.run(a.Own(), schema, &a.Root, 0)
	if a.HasEvents {
		s.events(a)
	}
	s.Count(0)
	s.End(run)
}

// overdueAndFirst stands in place of the flag that an agent is overdue.
const overdueAndFirst = 2

func (s *Writer) pace(a *store.Agent) {
	if !a.Is(store.Paced | store.Paused) {
		s.Buf = append(s.Buf, 0, 0)
		return
	}
	pace := s.world.PaceOf(a)
	if s.Bool(a.Is(store.Paced)); a.Is(store.Paced) {
		s.Count(pace.Interval - 1)
		s.Count(pace.Wait)
		s.Int(int64(pace.LastTurn))
		s.Bool(pace.IsNew)
		if pace.GoesFirst {
			s.Count(overdueAndFirst)
		} else {
			s.Bool(pace.IsOverdue)
		}
	}
	if s.Bool(a.Is(store.Paused)); a.Is(store.Paused) {
		s.Int(int64(pace.PausedAt))
	}
}

func (s *Writer) variables(in store.Instance, schema *schema) {
	var block unsafe.Pointer
	if len(in.Tree.Own) > 0 {
		block = s.store.VariablesOf(s.current, in)
	}
	if s.Bool(block != nil); block == nil {
		return
	}
	for i, slot := range in.Tree.OwnByName {
		c, p := schema.variables[i], unsafe.Add(block, slot.Offset)
		saved := slot.IsWritten(block) && (c.Err == nil || !isUnsavedDefault(slot.Variable, p))
		if s.Bool(saved); saved {
			value := s.Begin()
			if s.value(c, p) {
				s.blame("", fmt.Sprintf("variable %q", slot.FullName))
			}
			s.End(value)
		}
	}
}

// run writes what an instance's nodes remember, and the nodes that are running.
func (s *Writer) run(in store.Instance, schema *schema, root *store.Branch, depth int) {
	for _, id := range in.Tree.WithMemory {
		n := &schema.nodes[id]
		_, p := s.blocks.Lookup(in.ID, &n.memoryPlace)
		if p == nil {
			continue
		}
		if s.Count(int(id)); n.memory == nil {
			s.graftedTree((*store.Grafting)(p).Tree)
		} else {
			s.value(n.memory, p)
		}
	}
	s.Count(0)
	s.branch(in, schema, root, depth)
}

func (s *Writer) branch(in store.Instance, schema *schema, b *store.Branch, depth int) {
	if b.Last != layout.Running {
		s.Buf = append(s.Buf, byte(b.Last))
		return
	}
	n := &schema.nodes[b.At]
	if n.control != 0 {
		s.control(in, schema, n.control, int(n.inControl))
	}
	switch {
	case b.Is(store.NotStarted):
		s.head(in, b.At, savedNotStarted)
	case n.kind == layout.ControlKind:
		s.head(in, b.At, layout.Running)
		s.controlData(in, n, b.At, -1)
		s.Uint(uint64(layout.Idle))
	case n.kind == layout.StatefulKind:
		s.head(in, b.At, layout.Running)
		s.stateful(in, schema, b, depth)
	default:
		s.head(in, b.At, layout.Running)
	}
}

// stateful writes the data of the node at a cursor, and all that runs under it.
func (s *Writer) stateful(in store.Instance, schema *schema, b *store.Branch, depth int) {
	n := &schema.nodes[b.At]
	var block unsafe.Pointer
	if b.Block != 0 {
		block = s.store.Heap.Pointer(b.Block)
	} else {
		_, block = s.blocks.Lookup(in.ID, &n.dataPlace)
	}
	if n.data == nil {
		s.guest(in, &in.Tree.Nodes[b.At], (*store.GraftRun)(block), depth)
		return
	}
	if s.value(n.data, block) {
		s.blame(in.Tree.Path(b.At), "its runtime data")
	}
	if n.hasBranches {
		branches := store.BranchesIn(in.Tree.Nodes[b.At].Data, block)
		for i := range branches {
			s.branch(in, schema, &branches[i], depth)
		}
	}
}

// guest writes the tree that a Graft node is running.
func (s *Writer) guest(host store.Instance, n *layout.Node, g *store.GraftRun, depth int) {
	if depth == maxGraftDepth && s.Err == nil {
		s.Fail(fmt.Errorf("grafts nest more than %d deep", maxGraftDepth))
		s.blame(host.Tree.Path(n.ID), "its graft")
	}
	s.graftedTree(g.Tree)
	s.Bool(g.Serial == s.store.Grafted(host, n.SlotHolder).Serial)
	s.variables(g.Instance, schemaOf(g.Tree))
	s.run(g.Instance, schemaOf(g.Tree), &g.Root, depth+1)
}

// control writes a control with a running child, after the controls above it. In a save, each has a branch of its own.
func (s *Writer) control(in store.Instance, schema *schema, id layout.NodeID, child int) {
	n := &schema.nodes[id]
	if n.control != 0 {
		s.control(in, schema, n.control, int(n.inControl))
	}
	s.head(in, id, layout.Running)
	s.controlData(in, n, id, child)
}

// head writes the start of a branch: its status, its node and the marks above that.
func (s *Writer) head(in store.Instance, id layout.NodeID, status layout.Status) {
	if id < 0x80 && s.current.Marks == 0 {
		s.Buf = append(s.Buf, byte(status), byte(id), 0)
	} else {
		s.longHead(in, id, status)
	}
}

func (s *Writer) longHead(in store.Instance, id layout.NodeID, status layout.Status) {
	s.Uint(uint64(status))
	s.Count(int(id))
	for flow := range s.store.MarksAbove(in, id) {
		s.Count(int(flow))
	}
	s.Count(0)
}

// controlData writes the runtime data of a control, given its running child or -1.
func (s *Writer) controlData(in store.Instance, n *nodeSchema, id layout.NodeID, child int) {
	data := unsafe.Pointer(&s.derived)
	if n.class.Size() > 0 {
		_, data = s.blocks.Lookup(in.ID, &n.dataPlace)
	} else if n.derive != nil {
		n.derive(child, data)
	}
	if s.value(n.data, data) {
		s.blame(in.Tree.Path(id), "its runtime data")
	}
}

// events writes each waiting event as a tree that listens to it, and its place in
// that tree's outline. Any that no tree listens to any longer would be ignored.
func (s *Writer) events(a *store.Agent) {
	s.waiting = s.store.AppendEvents(s.waiting[:0], a)
	defer clear(s.waiting)
	for _, e := range s.waiting {
		t := s.store.ListenerOf(a, e.Event)
		if t == nil {
			continue
		}
		s.tree(s.successorIfAlike(t))
		listeners, l := schemaOf(t).listeners, t.Events.Get(e.ID)
		place := slices.Index(listeners, l)
		if e.Urgent && !l.Delivery.IsUrgent {
			place += len(listeners)
		}
		if s.Count(place); s.value(Codecs.For(e.Type), e.Payload) {
			s.blame("", fmt.Sprintf("event %q", e.Name))
		}
	}
}
