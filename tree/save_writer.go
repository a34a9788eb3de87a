package tree

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

var errMidFrame = errors.New("tree: saving and restoring are for between frames, not for inside one or inside a hook")

func (r *Runner) checkBetweenFrames() error {
	switch {
	case r == nil || r.closed:
		return fmt.Errorf("tree: the system is closed: %w", ErrNoAgent)
	case r.frame.running || r.worker.inHook():
		return errMidFrame
	}
	return nil
}

// AppendSave appends all of the agent's state to buf: its running nodes and their
// data, its own variables, what its nodes remember, its waiting events, grafts,
// pace and random stream. After an error it returns buf as it was.
func (h Agent) AppendSave(buf []byte) ([]byte, error) {
	if err := h.runner.checkBetweenFrames(); err != nil {
		return buf, err
	}
	a, err := h.join()
	if err != nil {
		return buf, err
	}
	s := newSaveWriter(h.runner)
	defer s.close()
	s.Int(int64(s.runner.clock.now))
	if s.agent(a); s.Err != nil {
		return buf, s.Err
	}
	return s.appendTo(buf, savefile.OfAgent), nil
}

// SaveAll writes every agent, the order of their ticks, the shared variables and
// the clock. It writes nothing unless it can save all of that.
func (r *Runner) SaveAll(w io.Writer) error {
	if err := r.checkBetweenFrames(); err != nil {
		return err
	}
	r.catchUp(r.walk())
	s := newSaveWriter(r)
	defer s.close()
	s.Int(int64(r.clock.now))
	s.Uint(uint64(r.clock.step))
	s.Uint(r.clock.frame)
	s.Word(r.members.seeds)
	s.Count(r.agents.live())
	if r.hasBudget() {
		s.goesFirst = r.firstOverdue()
	}
	for a := range r.agents.all() {
		s.agent(a)
	}
	s.despawns()
	s.sharedVariables()
	if s.pools(); s.Err != nil {
		return s.Err
	}
	s.file = s.appendTo(s.file[:0], savefile.OfSystem)
	if _, err := w.Write(s.file); err != nil {
		return fmt.Errorf("tree: writing the save: %w", err)
	}
	return nil
}

// A saveWriter writes the body of one save, and notes the trees that it refers to.
type saveWriter struct {
	codec.Writer
	runner    *Runner
	version   savefile.Version
	current   *store.Agent
	goesFirst *store.Agent // of those that a budget has put off
	trees     []*layout.Tree
	grafts    []savedGraft // for each of trees
	shared    []layout.Signature
	hasGrafts bool
	numbers   map[*layout.Tree]int
	table     codec.Writer
	file      []byte
	waiting   []store.WaitingEvent
	derived   uint64 // room for the derived data of a control
}

var saveWriters = sync.Pool{New: func() any { return &saveWriter{numbers: map[*layout.Tree]int{}} }}

func newSaveWriter(r *Runner) *saveWriter {
	s := saveWriters.Get().(*saveWriter)
	s.runner, s.version = r, 1
	return s
}

func (s *saveWriter) close() {
	clear(s.trees)
	clear(s.grafts)
	clear(s.numbers)
	s.grafts, s.hasGrafts, s.shared = s.grafts[:0], false, nil
	s.Buf, s.table.Buf, s.trees = s.Buf[:0], s.table.Buf[:0], s.trees[:0]
	s.Err, s.runner, s.current, s.goesFirst = nil, nil, nil, nil
	saveWriters.Put(s)
}

func (s *saveWriter) appendTo(buf []byte, kind savefile.Kind) []byte {
	s.table.Count(len(s.trees))
	for _, t := range s.trees {
		schema := schemaOf(t)
		if s.table.Bytes(schema.encoded); len(schema.encoded) != len(schema.withoutIDs) {
			s.version = max(s.version, 2)
		}
	}
	buf = savefile.Append(buf, kind, s.version, s.table.Buf, s.Buf)
	if s.hasGrafts || len(s.shared) > 0 {
		s.runner.saves.addSave(ownSave{savefile.Checksum(buf), s.grafts, s.shared})
	}
	return buf
}

// tree writes the number of a tree in the save, from 1, or 0 for none.
func (s *saveWriter) tree(t *layout.Tree) {
	if t == nil || t.Len() == 0 {
		s.Count(0)
		return
	}
	s.Count(s.numberOf(t))
}

func (s *saveWriter) numberOf(t *layout.Tree) int {
	if len(s.trees) > 0 && s.trees[0] == t {
		return 1
	}
	if s.numbers[t] == 0 {
		s.trees, s.grafts = append(s.trees, t), append(s.grafts, savedGraft{})
		s.numbers[t] = len(s.trees)
	}
	return s.numbers[t]
}

// graftedTree is tree for a graft, which this runner will then know again.
func (s *saveWriter) graftedTree(t *layout.Tree) {
	s.tree(t)
	s.grafts[s.numberOf(t)-1], s.hasGrafts = savedGraft{t, s.runner.current(t) != t}, true
	s.runner.saves.addGraft(t)
}

// value writes a value, and reports whether that is what first went wrong.
func (s *saveWriter) value(c *codec.Codec, p unsafe.Pointer) (failed bool) {
	if s.Err != nil {
		return false
	}
	c.Write(&s.Writer, p)
	return s.Err != nil
}

func (s *saveWriter) blame(path, what string) {
	s.Err = &AgentError{Entity: s.current.Entity, Path: path, Err: fmt.Errorf("saving %s: %w", what, s.Err)}
}

func (s *saveWriter) agent(a *store.Agent) {
	s.current = a
	s.Uint(uint64(a.Entity))
	s.Word(a.Rand)
	s.pace(a)
	if s.tree(a.Tree); a.Tree == nil || a.Tree.Len() == 0 {
		return
	}
	s.variables(a.Own())
	run := s.Begin()
	s.wake(a)
	s.run(a.Own(), &a.Root, 0)
	if a.HasEvents {
		s.events(a)
	}
	s.Count(0)
	s.End(run)
}

// wake writes the time before which the agent needs no tick.
func (s *saveWriter) wake(a *store.Agent) {
	if a.Is(store.Asleep) {
		s.Int(int64(a.Due))
	} else {
		s.Int(0)
	}
}

// overdueAndFirst stands in place of the flag that an agent is overdue.
const overdueAndFirst = 2

func (s *saveWriter) pace(a *store.Agent) {
	r := s.runner
	if s.Bool(a.Is(store.Paced)); a.Is(store.Paced) {
		clock := r.pacing.clockOf(a)
		s.Count(int(clock.interval) - 1)
		s.Count(waitFor(int(clock.phase), int(clock.interval), r.clock.frame+1))
		s.Int(int64(clock.lastTurn))
		s.Bool(clock.newPace)
		if a == s.goesFirst {
			s.version = max(s.version, 2)
			s.Count(overdueAndFirst)
		} else {
			s.Bool(clock.overdue)
		}
	}
	if s.Bool(a.Is(store.Paused)); a.Is(store.Paused) {
		s.Int(int64(r.pacing.clockOf(a).pausedAt))
	}
}

func (s *saveWriter) variables(in store.Instance) {
	var block unsafe.Pointer
	if len(in.Tree.Own) > 0 {
		block = s.runner.store.Find(in.Key(store.VariablesKey))
	}
	if s.Bool(block != nil); block == nil {
		return
	}
	schema := schemaOf(in.Tree)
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

// run writes what an instance's nodes remember, and those that are running.
func (s *saveWriter) run(in store.Instance, root *store.Branch, depth int) {
	for _, id := range in.Tree.WithMemory {
		p := s.runner.store.Find(in.MemoryKey(id))
		if p == nil {
			continue
		}
		if s.Count(int(id)); in.Tree.IsGraft(id) {
			s.graftedTree((*store.Grafting)(p).Tree)
		} else {
			s.value(schemaOf(in.Tree).memory[id], p)
		}
		if in.Tree.Nodes[id].Data.Memory.LastsOneRun {
			s.version = max(s.version, 3)
		}
	}
	s.Count(0)
	s.branch(in, root, depth)
}

func (s *saveWriter) branch(in store.Instance, b *store.Branch, depth int) {
	switch {
	case b.Last != layout.Running:
		s.Uint(uint64(b.Last))
		return
	case b.Is(store.NotStarted):
		s.version = max(s.version, 2)
		s.pathTo(in, b.At, savedNotStarted)
		return
	}
	r, t := s.runner, in.Tree
	s.pathTo(in, b.At, layout.Running)
	if t.Nodes[b.At].Kind == layout.ControlKind {
		s.controlData(in, b.At, -1)
		s.Uint(uint64(layout.Idle))
	}
	if t.Nodes[b.At].Kind != layout.StatefulKind {
		return
	}
	block := r.store.Find(in.DataKey(b.At))
	if t.IsGraft(b.At) {
		if depth == maxGraftDepth && s.Err == nil {
			s.Fail(fmt.Errorf("grafts nest more than %d deep", maxGraftDepth))
			s.blame(t.Path(b.At), "its graft")
		}
		g := (*store.GraftRun)(block)
		s.graftedTree(g.Tree)
		s.Bool(g.Serial == r.store.Grafted(in, t.Nodes[b.At].SlotHolder).Serial)
		s.variables(g.Instance)
		s.run(g.Instance, &g.Root, depth+1)
		return
	}
	if s.value(schemaOf(t).data[b.At], block) {
		s.blame(t.Path(b.At), "its runtime data")
	}
	branches := store.BranchesIn(t.Nodes[b.At].Data, block)
	for i := range branches {
		s.branch(in, &branches[i], depth)
	}
}

// pathTo writes that a node is running, after the controls above it in its branch.
// In a save, each control has a branch of its own.
func (s *saveWriter) pathTo(in store.Instance, id layout.NodeID, status layout.Status) {
	if above := in.Tree.Nodes[id].Control; above != 0 {
		s.pathTo(in, above, layout.Running)
		s.controlData(in, above, in.Tree.ChildHolding(above, id))
	}
	s.Uint(uint64(status))
	s.Count(int(id))
	if s.current.Marks > 0 {
		for flow := range s.runner.store.MarksAbove(in, id) {
			s.Count(int(flow))
		}
	}
	s.Count(0)
}

// controlData writes the runtime data of a control, given its running child or -1.
func (s *saveWriter) controlData(in store.Instance, id layout.NodeID, child int) {
	data := unsafe.Pointer(&s.derived)
	if b := in.Tree.Nodes[id].Data; b.HasBlock() {
		data = s.runner.store.Find(in.DataKey(id))
	} else if b.Derive != nil {
		b.Derive(child, data)
	}
	if s.value(schemaOf(in.Tree).data[id], data) {
		s.blame(in.Tree.Path(id), "its runtime data")
	}
}

// events writes each waiting event as a tree that listens to it, and its place in
// that tree's outline. Any that no tree listens to any longer would be ignored.
func (s *saveWriter) events(a *store.Agent) {
	s.waiting = s.runner.store.AppendEvents(s.waiting[:0], a)
	defer clear(s.waiting)
	if len(s.waiting) > math.MaxUint8 {
		s.version = max(s.version, 3)
	}
	for _, e := range s.waiting {
		t := s.runner.store.ListenerOf(a, e.Event)
		if t == nil {
			continue
		}
		s.tree(t)
		listeners, l := schemaOf(t).listeners, t.Events.Get(e.ID)
		place := slices.Index(listeners, l)
		if e.Urgent && !l.Delivery.IsUrgent {
			place, s.version = place+len(listeners), max(s.version, 3)
		}
		if s.Count(place); s.value(codecs.For(e.Type), e.Payload) {
			s.blame("", fmt.Sprintf("event %q", e.Name))
		}
	}
}

// despawns writes the entities that hooks have left for the next frame to remove.
func (s *saveWriter) despawns() {
	for _, change := range s.runner.worker.pending.changes {
		if change.do == nil && s.runner.isAlive(change.entity) {
			s.Uint(uint64(change.entity))
		}
	}
	s.Uint(uint64(donburi.Null))
}
