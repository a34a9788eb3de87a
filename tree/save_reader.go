package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

// A loader reads one save. It mirrors the saver, and trusts nothing it reads.
type loader struct {
	codec.Reader
	restoreOptions
	runner *Runner
	shift  time.Duration
	self   struct{ was, is donburi.Entity }
	trees  []savedTree
	file   bytes.Buffer

	batch     alloc.Batch
	agents    []loadedAgent
	claimed   []bool   // by entity id
	issued    []uint32 // instance ids that are free again if the restore fails
	obsolete  []uint32 // and those that are if it succeeds
	work      []asyncRun
	committed bool
}

type loadedAgent struct {
	agent
	clock agentClock
}

// A savedTree is an outline in a save.
type savedTree struct {
	encoded []byte
	same    *Tree    // the latest tree found to match
	graft   *Tree    // the tree that it means as a graft
	decoded *outline // only if it has been needed
}

var loaders = sync.Pool{New: func() any {
	l := new(loader)
	l.Time = func(t int64) int64 { return int64(Time(t).shift(l.shift)) }
	l.Entity = func(e donburi.Entity) donburi.Entity {
		switch {
		case e == donburi.Null:
		case e == l.self.was:
			return l.self.is
		case l.mapEntity != nil:
			return l.mapEntity(e)
		}
		return e
	}
	return l
}}

func newLoader(r *Runner, options []RestoreOption) *loader {
	l := loaders.Get().(*loader)
	l.runner = r
	for _, option := range options {
		if option != nil {
			option(&l.restoreOptions)
		}
	}
	return l
}

func (l *loader) close() {
	unused := l.issued
	if l.committed {
		unused = l.obsolete
	}
	l.runner.freeInstances = append(l.runner.freeInstances, unused...)

	clear(l.trees)
	clear(l.agents)
	l.batch.Reset()
	l.trees, l.agents, l.claimed, l.issued, l.obsolete = l.trees[:0], l.agents[:0], l.claimed[:0], l.issued[:0], l.obsolete[:0]
	l.Reader = codec.Reader{Time: l.Time, Entity: l.Entity}
	l.restoreOptions, l.runner, l.work, l.committed = restoreOptions{}, nil, nil, false
	l.shift, l.self.was = 0, donburi.Null
	loaders.Put(l)
}

// open starts on a payload, and reads its outlines.
func (l *loader) open(payload []byte, err error) {
	if l.Buf = payload; err != nil {
		l.Fail(err)
	}
	for n := l.Count(); n > 0 && l.Err == nil; n-- {
		l.trees = append(l.trees, savedTree{encoded: l.Bytes()})
	}
}

func (l *loader) clockTime() Time {
	now := Time(l.Int())
	l.Check(now >= 0 && now < Never, "its clock is out of range")
	return now
}

func (l *loader) newInstance(t *Tree) instance {
	id := l.runner.newInstance()
	l.issued = append(l.issued, id)
	return instance{t, id}
}

// stage returns memory for a new block. It refuses more than the heap could hold.
func (l *loader) stage(class alloc.Class, key alloc.Key) unsafe.Pointer {
	p := l.batch.Add(class, key)
	if l.batch.Bytes() > l.runner.config.HeapBytes {
		l.Fail(l.tooSmall())
	}
	return p
}

// tree reads the number of a tree, and returns nil for none.
func (l *loader) tree() *savedTree {
	if n := l.Below(len(l.trees)+1, "the number of a tree"); n > 0 {
		return &l.trees[n-1]
	}
	return nil
}

func (s *savedTree) is(t *Tree) bool {
	if s.same != t && bytes.Equal(s.encoded, t.schema().encoded) {
		s.same = t
	}
	return s.same == t
}

func (l *loader) outline(s *savedTree) *outline {
	if s.decoded == nil {
		var err error
		if s.decoded, err = decodeOutline(s.encoded); err != nil {
			l.Fail(err)
		}
	}
	return s.decoded
}

// graft returns the tree that an outline means as a graft, or nil after failing.
func (l *loader) graft(s *savedTree) *Tree {
	if !l.Check(s != nil, "a graft has no tree") {
		return nil
	}
	if s.graft != nil {
		return s.graft
	}
	var namesake *Tree
	for _, known := range [][]*Tree{l.grafts, l.runner.savedGrafts} {
		for _, t := range known {
			switch t = l.runner.Current(t); {
			case t == nil || t.Len() == 0 || t == s.graft:
			case !s.is(t):
				if t.name == l.outline(s).name {
					namesake = cmp.Or(namesake, t)
				}
			case s.graft != nil:
				l.Fail(fmt.Errorf("two grafts named %q look alike; compile each with a Name of its own", t.name))
				return nil
			default:
				s.graft = t
			}
		}
		if s.graft != nil {
			return s.graft
		}
	}
	if namesake != nil {
		l.Fail(l.outline(s).changeTo(namesake))
	}
	l.Fail(fmt.Errorf("%w: it had the graft %q; pass that tree with WithGrafts", ErrTreeChanged, l.outline(s).name))
	return nil
}

// agent reads an agent, after its entity. The clock has so many frames behind it.
func (l *loader) agent(e donburi.Entity, role Role, frame uint64) {
	l.agents = append(l.agents, loadedAgent{agent: agent{entity: e, tree: role.Tree, group: role.Group, rand: l.Word()}})
	a := &l.agents[len(l.agents)-1]
	a.set(runsOnce, role.Once)
	a.instance = l.newInstance(role.Tree).id
	l.pace(a, frame)

	saved, hasTree := l.tree(), role.Tree != nil && role.Tree.Len() > 0
	switch {
	case l.Err != nil || saved == nil && !hasTree:
	case saved != nil && hasTree && saved.is(role.Tree):
		l.variables(a.own())
		l.runOrRestart(&a.agent)
	case l.keepVariables:
		if saved != nil {
			l.someVariables(l.outline(saved), a.own())
			l.Bytes()
		}
	case saved == nil:
		l.Fail(fmt.Errorf("%w: the agent had no tree", ErrTreeChanged))
	case !hasTree:
		l.Fail(fmt.Errorf("%w: the entity has no tree; set its BTAgent first", ErrTreeChanged))
	default:
		l.Fail(l.outline(saved).changeTo(role.Tree))
	}
}

func (l *loader) skipAgent() {
	l.Word()
	l.pace(&loadedAgent{}, 0)
	if saved := l.tree(); saved != nil {
		l.someVariables(l.outline(saved), instance{})
		l.Bytes()
	}
}

func (l *loader) pace(a *loadedAgent, frame uint64) {
	if l.Bool() {
		interval := 1 + l.Below(MaxInterval, "an interval")
		wait := l.Below(interval, "a wait")
		a.interval, a.phase = uint16(interval), uint16((frame+1+uint64(wait))%uint64(interval))
		a.clock.lastTurn = Time(l.Int()).Add(l.shift)
		a.set(paced, true)
		a.set(newPace, l.Bool())
		a.set(overdue, l.Bool())
	}
	if l.Bool() {
		a.clock.pausedAt = Time(l.Int()).Add(l.shift)
		a.set(paused, true)
	}
}

// stageVariables stages an instance's variables, with their defaults.
func (l *loader) stageVariables(in instance) unsafe.Pointer {
	block := l.stage(in.tree.variablesClass, in.key(variablesKey))
	for _, s := range in.tree.own {
		s.reset(unsafe.Add(block, s.offset))
	}
	return block
}

func (l *loader) variable(s *slot, c *codec.Codec, block unsafe.Pointer) {
	p, rest := unsafe.Add(block, s.offset), l.Begin()
	s.valueAt(p).SetZero()
	if l.value(c, p) {
		l.Err = fmt.Errorf("variable %q: %w", s.fullName, l.Err)
	}
	l.End(rest)
}

// value reads a value, and reports whether that is what first went wrong.
func (l *loader) value(c *codec.Codec, p unsafe.Pointer) (failed bool) {
	if l.Err != nil {
		return false
	}
	c.Read(&l.Reader, p)
	return l.Err != nil
}

func (l *loader) variables(in instance) {
	if !l.Bool() || !l.Check(len(in.tree.own) > 0, "a tree without variables has some") {
		return
	}
	schema, block := in.tree.schema(), l.stageVariables(in)
	for i, s := range schema.slots {
		if l.Bool() {
			l.variable(s, schema.slotCodecs[i], block)
		}
	}
}

// someVariables reads the variables of another tree, and keeps those that the
// instance, if it has a tree, has too.
func (l *loader) someVariables(was *outline, in instance) {
	if !l.Bool() {
		return
	}
	var schema schema
	if in.tree != nil && in.tree.Len() > 0 {
		schema = *in.tree.schema()
	}
	var block unsafe.Pointer
	for _, item := range was.variables {
		if !l.Bool() {
			continue
		}
		i := slices.Index(schema.variables, item)
		if i < 0 {
			l.Bytes()
			continue
		}
		if block == nil {
			block = l.stageVariables(in)
		}
		l.variable(schema.slots[i], schema.slotCodecs[i], block)
	}
}

// runOrRestart reads an agent's run, or passes over it if a graft has changed and
// that is allowed.
func (l *loader) runOrRestart(a *agent) {
	rest, staged, issued, fresh := l.Begin(), l.batch.Len(), len(l.issued), *a
	a.wake = Time(l.Time(l.Int()))
	l.run(a, a.own(), &a.root, 0)
	l.mail(a)
	if l.keepVariables && errors.Is(l.Err, ErrTreeChanged) {
		l.batch.Truncate(staged)
		l.obsolete = append(l.obsolete, l.issued[issued:]...)
		*a, l.Err = fresh, nil
	}
	l.End(rest)
}

// node reads the number of a node, and returns 0 for none.
func (l *loader) node(t *Tree) nodeID { return nodeID(l.Below(len(t.nodes), "the number of a node")) }

// restoredSerial is one that no grafting gets otherwise.
const restoredSerial = math.MaxUint64

// maxGraftDepth is how deeply the grafts in a save can nest.
const maxGraftDepth = 64

func (l *loader) run(a *agent, in instance, root *branch, depth int) {
	t, previous := in.tree, nodeID(0)
	for id := l.node(t); id != 0; previous, id = id, l.node(t) {
		memory := t.info[id].behavior.memory
		if !l.Check(id > previous && memory.typ != nil, "a node has a memory that it cannot have") {
			return
		}
		if p := l.stage(memory.class, in.memoryKey(id)); t.isGraft(id) {
			*(*grafting)(p) = grafting{l.graft(l.tree()), restoredSerial}
		} else {
			l.value(t.schema().memory[id], p)
		}
	}
	l.branch(a, in, root, []nodeID{rootID}, depth)
}

// branch reads a branch that begins at one of tops.
func (l *loader) branch(a *agent, in instance, b *branch, tops []nodeID, depth int) {
	if b.last = Status(l.Below(int(Aborted)+1, "a status")); b.last != Running {
		return
	}
	t := in.tree
	b.at = l.node(t)
	if !l.Check(b.at != 0 && t.nodes[b.at].kind >= doKind && slices.Contains(tops, t.topOf(b.at)), "a node is running where it cannot be") {
		return
	}
	l.marks(a, in, b.at)
	info := &t.info[b.at]
	if info.kind != statefulKind || l.Err != nil {
		return
	}
	block := l.stage(info.behavior.class, in.key(uint32(b.at)))
	if t.isGraft(b.at) {
		if guest := l.graft(l.tree()); l.Check(depth < maxGraftDepth, "its grafts nest too deeply") {
			g := (*graftRun)(block)
			g.instance = l.newInstance(guest)
			if g.serial = restoredSerial; !l.Bool() {
				g.serial-- // its slot has changed since its last tick
			}
			l.variables(g.instance)
			l.run(a, g.instance, &g.root, depth+1)
		}
		return
	}
	if l.value(t.schema().data[b.at], block) {
		l.Err = fmt.Errorf("%s: %w", t.path(b.at), l.Err)
	}
	branches := info.behavior.branchesIn(block)
	for i := range branches {
		if tops = info.children; len(branches) > 1 {
			tops = tops[i : i+1]
		}
		l.branch(a, in, &branches[i], tops, depth)
	}
}

// marks reads which flows above a running atom have had every child skipped.
func (l *loader) marks(a *agent, in instance, below nodeID) {
	t := in.tree
	for id := l.node(t); id != 0; below, id = id, l.node(t) {
		if !l.Check(id < below && t.holds(id, below) && t.topOf(id) == t.topOf(below) && t.info[id].marksSkips() && a.marks < math.MaxUint16,
			"a node has skipped children that it cannot have") {
			return
		}
		l.stage(markClass, in.key(uint32(id)))
		a.marks++
	}
}

func (l *loader) mail(a *agent) {
	for saved := l.tree(); saved != nil; saved = l.tree() {
		t := a.tree
		if !saved.is(t) {
			t = l.graft(saved)
		}
		if !l.Check(a.mail < math.MaxUint8, "a queue is too long") {
			return
		}
		listeners := t.schema().listeners
		i := l.Below(len(listeners), "the number of an event")
		if l.Err != nil {
			return
		}
		e := listeners[i].event
		payload := l.runner.address(l.stage(e.class, a.mailKey(a.mail)), e)
		if l.value(codecs.For(e.typ), payload) {
			l.Err = fmt.Errorf("event %q: %w", e.name, l.Err)
		}
		a.mail++
	}
}
