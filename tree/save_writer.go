package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

var errMidFrame = errors.New("tree: saving and restoring are for between frames, not for inside one or inside a hook")

func (r *Runner) checkBetweenFrames() error {
	switch {
	case r == nil || r.closed:
		return fmt.Errorf("tree: the system is closed: %w", ErrNoAgent)
	case r.stepping || r.depth > 0:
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
	s := newSaver(h.runner)
	defer s.close()
	s.Int(int64(s.runner.now))
	if s.agent(a); s.Err != nil {
		return buf, s.Err
	}
	return s.appendTo(buf, agentSave), nil
}

// SaveAll writes every agent, the order of their ticks, the shared variables and
// the clock. It writes nothing unless it can save all of that.
func (r *Runner) SaveAll(w io.Writer) error {
	if err := r.checkBetweenFrames(); err != nil {
		return err
	}
	r.catchUp(r.config.Walk())
	s := newSaver(r)
	defer s.close()
	s.Int(int64(r.now))
	s.Uint(uint64(r.step))
	s.Uint(r.frame)
	s.Word(r.seeds)
	s.Count(r.agents.live())
	for a := range r.agents.all() {
		s.agent(a)
	}
	s.despawns()
	if s.sharedVariables(); s.Err != nil {
		return s.Err
	}
	s.file = s.appendTo(s.file[:0], systemSave)
	if _, err := w.Write(s.file); err != nil {
		return fmt.Errorf("tree: writing the save: %w", err)
	}
	return nil
}

// A saver writes the body of one save, and notes the trees that it refers to.
type saver struct {
	codec.Writer
	runner  *Runner
	current *agent
	trees   []*Tree
	table   codec.Writer
	file    []byte
}

var savers = sync.Pool{New: func() any { return new(saver) }}

func newSaver(r *Runner) *saver {
	s := savers.Get().(*saver)
	s.runner = r
	return s
}

func (s *saver) close() {
	clear(s.trees)
	s.Buf, s.table.Buf, s.trees = s.Buf[:0], s.table.Buf[:0], s.trees[:0]
	s.Err, s.runner, s.current = nil, nil, nil
	savers.Put(s)
}

func (s *saver) appendTo(buf []byte, kind saveKind) []byte {
	s.table.Count(len(s.trees))
	for _, t := range s.trees {
		s.table.Bytes(t.schema().encoded)
	}
	return appendSave(buf, kind, s.table.Buf, s.Buf)
}

// tree writes the number of a tree in the save, from 1, or 0 for none.
func (s *saver) tree(t *Tree) {
	if t == nil || t.Len() == 0 {
		s.Count(0)
		return
	}
	i := slices.Index(s.trees, t)
	if i < 0 {
		i, s.trees = len(s.trees), append(s.trees, t)
	}
	s.Count(i + 1)
}

// graftedTree is tree for a graft, which this runner will then know again.
func (s *saver) graftedTree(t *Tree) {
	if s.tree(t); t != nil && !slices.Contains(s.runner.savedGrafts, t) {
		s.runner.savedGrafts = append(s.runner.savedGrafts, t)
	}
}

// value writes a value, and reports whether that is what first went wrong.
func (s *saver) value(c *codec.Codec, p unsafe.Pointer) (failed bool) {
	if s.Err != nil {
		return false
	}
	c.Write(&s.Writer, p)
	return s.Err != nil
}

func (s *saver) blame(path, what string) {
	s.Err = &AgentError{Entity: s.current.entity, Path: path, Err: fmt.Errorf("saving %s: %w", what, s.Err)}
}

func (s *saver) agent(a *agent) {
	s.current = a
	s.Uint(uint64(a.entity))
	s.Word(a.rand)
	s.pace(a)
	if s.tree(a.tree); a.tree == nil || a.tree.Len() == 0 {
		return
	}
	s.variables(a.own())
	run := s.Begin()
	s.Int(int64(a.wake))
	s.run(a.own(), &a.root, 0)
	s.mail(a)
	s.End(run)
}

func (s *saver) pace(a *agent) {
	r := s.runner
	if s.Bool(a.is(paced)); a.is(paced) {
		interval := uint64(a.interval)
		s.Uint(interval - 1)
		s.Uint((uint64(a.phase) + interval - (r.frame+1)%interval) % interval) // frames before its turn
		s.Int(int64(r.clock(a).lastTurn))
		s.Bool(a.is(newPace))
		s.Bool(a.is(overdue))
	}
	if s.Bool(a.is(paused)); a.is(paused) {
		s.Int(int64(r.clock(a).pausedAt))
	}
}

func (s *saver) variables(in instance) {
	var block unsafe.Pointer
	if len(in.tree.own) > 0 {
		block = s.runner.find(in.key(variablesKey))
	}
	if s.Bool(block != nil); block == nil {
		return
	}
	schema := in.tree.schema()
	for i, slot := range schema.slots {
		// One that cannot be saved need not be, while it has its default.
		c, p := schema.slotCodecs[i], unsafe.Add(block, slot.offset)
		saved := c.Err == nil || !slot.isDefault(slot.valueAt(p))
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
func (s *saver) run(in instance, root *branch, depth int) {
	for _, id := range in.tree.withMemory {
		p := s.runner.find(in.memoryKey(id))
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

func (s *saver) branch(in instance, b *branch, depth int) {
	if s.Uint(uint64(b.last)); b.last != Running {
		return
	}
	r, t := s.runner, in.tree
	s.Count(int(b.at))
	if s.current.marks > 0 {
		for id := range r.marksAbove(in, b.at) {
			s.Count(int(id))
		}
	}
	s.Count(0)
	if t.nodes[b.at].kind != statefulKind {
		return
	}
	block := r.heap.Pointer(r.blockOf(in, b))
	if t.isGraft(b.at) {
		if depth == maxGraftDepth && s.Err == nil {
			s.Fail(fmt.Errorf("grafts nest more than %d deep", maxGraftDepth))
			s.blame(t.path(b.at), "its graft")
		}
		g := (*graftRun)(block)
		s.graftedTree(g.tree)
		s.Bool(g.serial == r.grafted(in, t.slotHolder(b.at)).serial)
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

// mail writes each waiting event as a tree that listens to it, and its place in
// that tree's outline. Any that no tree listens to any longer would be ignored.
func (s *saver) mail(a *agent) {
	for place := range a.mail {
		e, payload := s.runner.letter(a, place)
		t := s.runner.listenerOf(a, e)
		if t == nil {
			continue
		}
		s.tree(t)
		s.Count(slices.Index(t.schema().listeners, t.events[e.id]))
		if s.value(codecs.For(e.typ), payload) {
			s.blame("", fmt.Sprintf("event %q", e.name))
		}
	}
	s.Count(0)
}

// despawns writes the entities that hooks have left for the next frame to remove.
func (s *saver) despawns() {
	for _, e := range s.runner.doomed {
		if s.runner.isAlive(e) {
			s.Uint(uint64(e))
		}
	}
	s.Uint(uint64(donburi.Null))
}

func (s *saver) sharedVariables() {
	all := slices.DeleteFunc(slices.Collect(maps.Values(s.runner.shared)), func(v *sharedVariable) bool { return len(v.groups) == 0 })
	slices.SortFunc(all, func(a, b *sharedVariable) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.sharing, b.sharing), cmp.Compare(a.typ.String(), b.typ.String()))
	})
	s.Count(len(all))
	for _, v := range all {
		c := codecs.For(v.typ)
		s.Text(v.name)
		s.Bool(v.sharing == perWorld)
		s.Text(c.Signature)
		values := s.Begin()
		for _, group := range slices.Sorted(maps.Keys(v.groups)) {
			s.Uint(uint64(group))
			if s.value(c, s.runner.find(v.key(group))) {
				s.Err = fmt.Errorf("tree: saving shared variable %q: %w", v.name, s.Err)
			}
		}
		s.End(values)
	}
}
