package tree

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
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
	r.catchUp(r.config.Walk())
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
	current   *agent
	goesFirst *agent // of those that a budget has put off
	trees     []*Tree
	grafts    []savedGraft // for each of trees
	shared    []signature
	hasGrafts bool
	numbers   map[*Tree]int
	table     codec.Writer
	file      []byte
	derived   uint64 // room for the derived data of a control
}

var saveWriters = sync.Pool{New: func() any { return &saveWriter{numbers: map[*Tree]int{}} }}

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
		schema := t.schema()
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
func (s *saveWriter) tree(t *Tree) {
	if t == nil || t.Len() == 0 {
		s.Count(0)
		return
	}
	s.Count(s.numberOf(t))
}

func (s *saveWriter) numberOf(t *Tree) int {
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
func (s *saveWriter) graftedTree(t *Tree) {
	s.tree(t)
	s.grafts[s.numberOf(t)-1], s.hasGrafts = savedGraft{t, s.runner.Current(t) != t}, true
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
	s.Err = &AgentError{Entity: s.current.entity, Path: path, Err: fmt.Errorf("saving %s: %w", what, s.Err)}
}

func (s *saveWriter) agent(a *agent) {
	s.current = a
	s.Uint(uint64(a.entity))
	s.Word(a.rand)
	s.pace(a)
	if s.tree(a.tree); a.tree == nil || a.tree.Len() == 0 {
		return
	}
	s.variables(a.own())
	run := s.Begin()
	s.wake(a)
	s.run(a.own(), &a.root, 0)
	s.events(a)
	s.End(run)
}

// wake writes the time before which the agent needs no tick.
func (s *saveWriter) wake(a *agent) {
	if a.is(asleep) {
		s.Int(int64(a.due))
	} else {
		s.Int(0)
	}
}

// overdueAndFirst stands in place of the flag that an agent is overdue.
const overdueAndFirst = 2

func (s *saveWriter) pace(a *agent) {
	r := s.runner
	if s.Bool(a.is(paced)); a.is(paced) {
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
	if s.Bool(a.is(paused)); a.is(paused) {
		s.Int(int64(r.pacing.clockOf(a).pausedAt))
	}
}

func (s *saveWriter) variables(in instance) {
	var block unsafe.Pointer
	if len(in.tree.own) > 0 {
		block = s.runner.store.find(in.key(variablesKey))
	}
	if s.Bool(block != nil); block == nil {
		return
	}
	schema := in.tree.schema()
	for i, slot := range in.tree.ownByName {
		c, p := schema.variables[i], unsafe.Add(block, slot.offset)
		saved := slot.isWritten(block) && (c.Err == nil || !slot.isUnsavedDefault(p))
		if s.Bool(saved); saved {
			value := s.Begin()
			if s.value(c, p) {
				s.blame("", fmt.Sprintf("variable %q", slot.fullName))
			}
			s.End(value)
		}
	}
}

// run writes what an instance's nodes remember, and those that are running.
func (s *saveWriter) run(in instance, root *branch, depth int) {
	for _, id := range in.tree.withMemory {
		p := s.runner.store.find(in.memoryKey(id))
		if p == nil {
			continue
		}
		if s.Count(int(id)); in.tree.isGraft(id) {
			s.graftedTree((*grafting)(p).tree)
		} else {
			s.value(in.tree.schema().memory[id], p)
		}
	}
	s.Count(0)
	s.branch(in, root, depth)
}

func (s *saveWriter) branch(in instance, b *branch, depth int) {
	switch {
	case b.last != Running:
		s.Uint(uint64(b.last))
		return
	case b.is(notStarted):
		s.version = max(s.version, 2)
		s.pathTo(in, b.at, savedNotStarted)
		return
	}
	r, t := s.runner, in.tree
	s.pathTo(in, b.at, Running)
	if t.nodes[b.at].kind == controlKind {
		s.controlData(in, b.at, -1)
		s.Uint(uint64(Idle))
	}
	if t.nodes[b.at].kind != statefulKind {
		return
	}
	block := r.store.find(in.dataKey(b.at))
	if t.isGraft(b.at) {
		if depth == maxGraftDepth && s.Err == nil {
			s.Fail(fmt.Errorf("grafts nest more than %d deep", maxGraftDepth))
			s.blame(t.path(b.at), "its graft")
		}
		g := (*graftRun)(block)
		s.graftedTree(g.tree)
		s.Bool(g.serial == r.store.grafted(in, t.info[b.at].slotHolder).serial)
		s.variables(g.instance)
		s.run(g.instance, &g.root, depth+1)
		return
	}
	if s.value(t.schema().data[b.at], block) {
		s.blame(t.path(b.at), "its runtime data")
	}
	branches := t.info[b.at].behavior.branchesIn(block)
	for i := range branches {
		s.branch(in, &branches[i], depth)
	}
}

// pathTo writes that a node is running, after the controls above it in its branch.
// In a save, each control has a branch of its own.
func (s *saveWriter) pathTo(in instance, id nodeID, status Status) {
	if above := in.tree.nodes[id].control; above != 0 {
		s.pathTo(in, above, Running)
		s.controlData(in, above, in.tree.childHolding(above, id))
	}
	s.Uint(uint64(status))
	s.Count(int(id))
	if s.current.marks > 0 {
		for flow := range s.runner.store.marksAbove(in, id) {
			s.Count(int(flow))
		}
	}
	s.Count(0)
}

// controlData writes the runtime data of a control, given its running child or -1.
func (s *saveWriter) controlData(in instance, id nodeID, child int) {
	data := unsafe.Pointer(&s.derived)
	if b := in.tree.nodes[id].behavior; b.hasBlock() {
		data = s.runner.store.find(in.dataKey(id))
	} else if b.derive != nil {
		b.derive(child, data)
	}
	if s.value(in.tree.schema().data[id], data) {
		s.blame(in.tree.path(id), "its runtime data")
	}
}

// events writes each waiting event as a tree that listens to it, and its place in
// that tree's outline. Any that no tree listens to any longer would be ignored.
func (s *saveWriter) events(a *agent) {
	for place := range a.queued {
		e, payload := s.runner.store.queuedEvent(a, place)
		t := s.runner.store.listenerOf(a, e)
		if t == nil {
			continue
		}
		s.tree(t)
		s.Count(slices.Index(t.schema().listeners, t.events.get(e.id)))
		if s.value(codecs.For(e.typ), payload) {
			s.blame("", fmt.Sprintf("event %q", e.name))
		}
	}
	s.Count(0)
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
