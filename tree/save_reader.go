package tree

import (
	"bytes"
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
	"github.com/kaiware-bt/kaiware/tree/internal/fileonly"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// A saveReader reads one save. It mirrors the saveWriter, and trusts nothing it reads.
type saveReader struct {
	codec.Reader
	restoreOptions
	savedMigration
	runner   *Runner
	shift    time.Duration
	self     struct{ was, is donburi.Entity }
	trees    []savedTree
	file     bytes.Buffer
	checksum uint32
	search   graftSearch

	derived uint64 // room for the derived data of a control, which is not needed

	batch      alloc.Batch
	agents     []savedAgent
	putOffFrom uint32   // see roster
	claimed    []bool   // by entity id
	issued     []uint32 // instance ids that are free again if the restore fails
	obsolete   []uint32 // and those that are if it succeeds
	discards   []func() // to call if it succeeds
	committed  bool
}

type savedAgent struct {
	agent
	clock agentClock
}

// A savedTree is an outline in a save.
type savedTree struct {
	encoded []byte
	index   int               // in the save
	same    *Tree             // the latest tree found to match
	reread  *Tree             // and that found to fit without matching
	graft   *Tree             // the tree that it means as a graft
	decoded *savefile.Outline // only if it has been needed
}

var saveReaders = sync.Pool{New: func() any {
	rd := new(saveReader)
	rd.Time = func(t int64) int64 { return int64(Time(t).shift(rd.shift)) }
	rd.Entity = func(e donburi.Entity) donburi.Entity {
		switch {
		case e == donburi.Null:
		case e == rd.self.was:
			return rd.self.is
		case rd.mapEntity != nil:
			return rd.mapEntity(e)
		}
		return e
	}
	return rd
}}

func newSaveReader(r *Runner, options []RestoreOption) *saveReader {
	rd := saveReaders.Get().(*saveReader)
	rd.runner = r
	for _, option := range options {
		if option != nil {
			option(&rd.restoreOptions)
		}
	}
	return rd
}

func (rd *saveReader) close() {
	unused := rd.issued
	if rd.committed {
		unused = rd.obsolete
	}
	for _, id := range slices.Backward(unused) { // so that they are issued in the same order again
		rd.runner.store.freeInstance(id)
	}

	clear(rd.trees)
	clear(rd.agents)
	rd.batch.Reset()
	rd.trees, rd.agents, rd.claimed, rd.issued, rd.obsolete = rd.trees[:0], rd.agents[:0], rd.claimed[:0], rd.issued[:0], rd.obsolete[:0]
	rd.savedMigration = savedMigration{}
	rd.Reader = codec.Reader{Time: rd.Time, Entity: rd.Entity}
	rd.restoreOptions, rd.runner, rd.discards, rd.committed = restoreOptions{}, nil, nil, false
	rd.shift, rd.self.was, rd.search, rd.putOffFrom = 0, donburi.Null, graftSearch{}, 0
	saveReaders.Put(rd)
}

// open starts on a payload, and reads its outlines.
func (rd *saveReader) open(payload []byte, err error) {
	if rd.Buf = payload; err != nil {
		rd.Fail(err)
	}
	for n := rd.Count(); n > 0 && rd.Err == nil; n-- {
		rd.trees = append(rd.trees, savedTree{encoded: rd.Bytes(), index: len(rd.trees)})
	}
}

func (rd *saveReader) clockTime() Time {
	now := Time(rd.Int())
	rd.Check(now >= 0 && now < Never, "its clock is out of range")
	return now
}

// issue notes a new instance id, and returns it.
func (rd *saveReader) issue(id uint32) uint32 {
	rd.issued = append(rd.issued, id)
	return id
}

// stage returns memory for a new block.
func (rd *saveReader) stage(class alloc.Class, key alloc.Key) unsafe.Pointer {
	p := rd.batch.Add(class, key)
	rd.checkRoom()
	return p
}

// checkRoom refuses more than the heap could hold.
func (rd *saveReader) checkRoom() {
	if rd.batch.Bytes() > rd.runner.config.heapBytes() {
		rd.Fail(rd.tooSmall())
	}
}

// tree reads the number of a tree, and returns nil for none.
func (rd *saveReader) tree() *savedTree {
	if n := rd.Below(len(rd.trees)+1, "the number of a tree"); n > 0 {
		return &rd.trees[n-1]
	}
	return nil
}

func (s *savedTree) is(t *Tree) bool {
	if s.same != t && (bytes.Equal(s.encoded, t.schema().encoded) || bytes.Equal(s.encoded, t.schema().withoutIDs)) {
		s.same = t
	}
	return s.same == t
}

func (rd *saveReader) outline(s *savedTree) *savefile.Outline {
	if s.decoded == nil {
		var err error
		if s.decoded, err = savefile.DecodeOutline(s.encoded); err != nil {
			rd.Fail(err)
		}
	}
	return s.decoded
}

// agent reads an agent, after its entity. The clock has so many frames behind it.
func (rd *saveReader) agent(e donburi.Entity, role Role, frame uint64) {
	rd.agents = append(doubled(rd.agents), savedAgent{agent: agent{entity: e, tree: role.Tree, group: role.Group, rand: rd.Word()}})
	a := &rd.agents[len(rd.agents)-1]
	a.set(runsOnce, role.Once)
	if old := rd.runner.agents.find(e); old != nil {
		a.instance = rd.issue(rd.runner.store.newInstance(old.instance))
	} else {
		a.instance = rd.issue(rd.runner.newAgentInstance())
	}
	rd.pace(a, len(rd.agents)-1, frame)

	saved, hasTree := rd.tree(), role.Tree != nil && role.Tree.Len() > 0
	switch {
	case rd.Err != nil || saved == nil && !hasTree:
	case saved != nil && hasTree && rd.fits(saved, role.Tree) && (!rd.migrate || len(role.Tree.grafts) == 0):
		rd.variablesOf(saved, a.own())
		rd.runOrRestart(&a.agent)
	case rd.migrate && saved == nil:
	case rd.migrate && hasTree:
		rd.migrateAgent(&a.agent, saved, role.Tree)
	case rd.migrate:
		rd.migrateAgent(&a.agent, saved, nil)
	case rd.keepVariables:
		if saved != nil {
			rd.someVariables(rd.outline(saved), a.own(), nil)
			rd.Bytes()
		}
	case saved == nil:
		rd.Fail(fmt.Errorf("%w: the agent had no tree", ErrTreeChanged))
	case !hasTree:
		rd.Fail(fmt.Errorf("%w: the entity has no tree; set its BTAgent first", ErrTreeChanged))
	default:
		rd.Fail(role.Tree.changeSince(rd.outline(saved)))
	}
}

func (rd *saveReader) skipAgent() {
	rd.Word()
	rd.pace(&savedAgent{}, len(rd.agents), 0)
	if saved := rd.tree(); saved != nil {
		rd.someVariables(rd.outline(saved), instance{}, nil)
		rd.Bytes()
	}
}

func (rd *saveReader) pace(a *savedAgent, place int, frame uint64) {
	if rd.Bool() {
		interval := 1 + rd.Below(maxInterval, "an interval")
		wait := rd.Below(interval, "a wait")
		a.clock.interval, a.clock.phase = uint16(interval), uint16((frame+1+uint64(wait))%uint64(interval))
		a.clock.lastTurn = Time(rd.Int()).Add(rd.shift)
		a.set(paced, true)
		a.clock.newPace = rd.Bool()
		overdue := rd.Below(overdueAndFirst+1, "a flag")
		if a.clock.overdue = overdue > 0; overdue == overdueAndFirst {
			rd.putOffFrom = uint32(place)
		}
	}
	if rd.Bool() {
		a.clock.pausedAt = Time(rd.Int()).Add(rd.shift)
		a.set(paused, true)
	}
}

// stageVariables stages an instance's variables, with their defaults.
func (rd *saveReader) stageVariables(in instance) unsafe.Pointer {
	block := rd.stage(in.tree.variablesClass, in.key(variablesKey))
	in.tree.resetVariables(block)
	return block
}

func (rd *saveReader) variable(s *slot, c *codec.Codec, block unsafe.Pointer) {
	p, rest := unsafe.Add(block, s.offset), rd.Begin()
	s.assign(p, s.zero)
	s.written.set(block)
	if rd.value(c, p) {
		rd.Err = fmt.Errorf("variable %q: %w", s.fullName, rd.Err)
	}
	rd.End(rest)
}

// value reads a value, and reports whether that is what first went wrong.
func (rd *saveReader) value(c *codec.Codec, p unsafe.Pointer) (failed bool) {
	if rd.Err != nil {
		return false
	}
	c.Read(&rd.Reader, p)
	return rd.Err != nil
}

func (rd *saveReader) variables(in instance) {
	if !rd.Bool() || !rd.Check(len(in.tree.own) > 0, "a tree without variables has some") {
		return
	}
	schema, block := in.tree.schema(), rd.stageVariables(in)
	for i, s := range in.tree.ownByName {
		if rd.Bool() {
			rd.variable(s, schema.variables[i], block)
		}
	}
}

// someVariables reads the variables of another tree, and keeps those that the
// instance, if it has a tree, has too. Those of another type need convert, which may be nil.
func (rd *saveReader) someVariables(was *savefile.Outline, in instance, convert fileonly.Converter) {
	if !rd.Bool() {
		return
	}
	var block unsafe.Pointer
	for _, item := range was.Variables {
		if !rd.Bool() {
			continue
		}
		var s *slot
		if in.tree != nil {
			s = in.tree.ownSlot(item.Name, item.IsStamp)
		}
		if s == nil || codecs.For(s.typ).Signature != item.Signature && convert == nil {
			rd.Bytes()
			continue
		}
		if block == nil {
			block = rd.stageVariables(in)
		}
		if c := codecs.For(s.typ); c.Signature == item.Signature {
			rd.variable(s, c, block)
		} else if value, ok := convert(rd.guessedValue(item.Signature), s.typ); ok {
			s.setConverted(block, value)
		}
	}
}

// runOrRestart reads an agent's run, or passes over it if a graft has changed and
// that is allowed.
func (rd *saveReader) runOrRestart(a *agent) {
	rest, staged, issued, fresh := rd.Begin(), rd.batch.Len(), len(rd.issued), *a
	if wake := Time(rd.Time(rd.Int())); wake != 0 {
		a.sleepUntil(wake)
	}
	rd.run(a, a.own(), &a.root, 0)
	rd.events(a)
	if rd.keepVariables && errors.Is(rd.Err, ErrTreeChanged) {
		rd.batch.Truncate(staged)
		rd.obsolete = append(rd.obsolete, rd.issued[issued:]...)
		*a, rd.Err = fresh, nil
	}
	rd.End(rest)
}

// node reads the number of a node, and returns 0 for none.
func (rd *saveReader) node(t *Tree) nodeID {
	return nodeID(rd.Below(len(t.nodes), "the number of a node"))
}

// restoredSerial is one that no grafting gets otherwise.
const restoredSerial = math.MaxUint64

// maxGraftDepth is how deeply the grafts in a save can nest.
const maxGraftDepth = 64

func (rd *saveReader) run(a *agent, in instance, root *branch, depth int) {
	t, previous := in.tree, nodeID(0)
	for id := rd.node(t); id != 0; previous, id = id, rd.node(t) {
		memory := t.info[id].behavior.memory
		if !rd.Check(id > previous && memory.typ != nil, "a node has a memory that it cannot have") {
			return
		}
		if p := rd.stage(memory.class, in.memoryKey(id)); t.isGraft(id) {
			*(*grafting)(p) = grafting{rd.graft(rd.tree()), restoredSerial}
		} else {
			rd.value(t.schema().memory[id], p)
		}
	}
	rd.branch(a, in, root, []nodeID{rootID}, depth)
}

// savedNotStarted stands in place of Running before a node that has yet to start.
const savedNotStarted = Aborted + 1

func (rd *saveReader) branchStatus() Status {
	return Status(rd.Below(int(savedNotStarted)+1, "a status"))
}

// branch reads a branch that begins at one of tops.
func (rd *saveReader) branch(a *agent, in instance, b *branch, tops []nodeID, depth int) {
	if b.last = rd.branchStatus(); b.last == savedNotStarted {
		b.last, b.flags = Running, notStarted
	}
	if b.last != Running {
		return
	}
	t := in.tree
	b.at = rd.node(t)
	canRun := t.nodes[b.at].kind >= doKind || b.at != 0 && b.is(notStarted)
	if !rd.Check(canRun && slices.Contains(tops, t.topOf(b.at)), "a node is running where it cannot be") {
		return
	}
	if b.is(notStarted) {
		rd.Below(1, "a node that has not started")
		return
	}
	rd.marks(a, in, b.at)
	info := &t.info[b.at]
	if info.kind == controlKind && rd.Err == nil {
		rd.control(a, in, b, depth)
	}
	if info.kind != statefulKind || rd.Err != nil {
		return
	}
	block := rd.stage(info.behavior.class, in.dataKey(b.at))
	if t.isGraft(b.at) {
		saved := rd.tree()
		if guest := rd.graft(saved); rd.Check(depth < maxGraftDepth, "its grafts nest too deeply") {
			g := (*graftRun)(block)
			g.instance = instance{guest, rd.issue(rd.runner.store.newInstance(in.id))}
			if g.serial = restoredSerial; !rd.Bool() {
				g.serial-- // its slot has changed since its last tick
			}
			rd.variablesOf(saved, g.instance)
			rd.run(a, g.instance, &g.root, depth+1)
		}
		return
	}
	if rd.value(t.schema().data[b.at], block) {
		rd.Err = fmt.Errorf("%s: %w", t.path(b.at), rd.Err)
	}
	branches := info.behavior.branchesIn(block)
	for i := range branches {
		if tops = t.nodes[b.at].children; len(branches) > 1 {
			tops = tops[i : i+1]
		}
		rd.branch(a, in, &branches[i], tops, depth)
	}
}

// control reads the rest of a branch whose cursor has got as far as a control.
func (rd *saveReader) control(a *agent, in instance, b *branch, depth int) {
	id, info := b.at, &in.tree.info[b.at]
	data := unsafe.Pointer(&rd.derived)
	if info.behavior.hasBlock() {
		data = rd.stage(info.behavior.class, in.dataKey(id))
	}
	if rd.value(in.tree.schema().data[id], data) {
		rd.Err = fmt.Errorf("%s: %w", in.tree.path(id), rd.Err)
	}
	rd.branch(a, in, b, in.tree.nodes[id].children, depth)
	if b.last != Running {
		*b = branch{at: id, last: Running}
		rd.Check(info.behavior.control.resume != nil, "a node is running without its child")
	}
}

// marks reads which flows above a running node have had every child skipped.
func (rd *saveReader) marks(a *agent, in instance, below nodeID) {
	t := in.tree
	for id := rd.node(t); id != 0; below, id = id, rd.node(t) {
		if !rd.Check(id < below && t.holds(id, below) && t.topOf(id) == t.topOf(below) && t.info[id].marksSkips() && a.marks < math.MaxUint16,
			"a node has skipped children that it cannot have") {
			return
		}
		rd.stage(markClass, in.dataKey(id))
		a.marks++
	}
}

func (rd *saveReader) events(a *agent) {
	for saved := rd.tree(); saved != nil; saved = rd.tree() {
		t := a.tree
		if !rd.fits(saved, t) {
			t = rd.graft(saved)
		}
		if !rd.Check(a.queued < math.MaxUint8, "a queue is too long") {
			return
		}
		listeners := t.schema().listeners
		i := rd.Below(len(listeners), "the number of an event")
		if rd.Err != nil {
			return
		}
		e := listeners[i].event
		payload := rd.runner.store.initEvent(rd.stage(e.class, a.eventKey(a.queued)), e)
		if rd.value(codecs.For(e.typ), payload) {
			rd.Err = fmt.Errorf("event %q: %w", e.name, rd.Err)
		}
		a.queued++
	}
}
