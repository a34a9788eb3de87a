package tree

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/fileonly"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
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
	store.Agent
	clock  agentClock
	events []store.WaitingEvent
}

// A savedTree is an outline in a save.
type savedTree struct {
	encoded []byte
	index   int               // in the save
	same    *layout.Tree      // the latest tree found to match
	reread  *layout.Tree      // and that found to fit without matching
	graft   *layout.Tree      // the tree that it means as a graft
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
		rd.runner.store.FreeInstance(id)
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

func (s *savedTree) is(t *layout.Tree) bool {
	if s.same != t && (bytes.Equal(s.encoded, schemaOf(t).encoded) || bytes.Equal(s.encoded, schemaOf(t).withoutIDs)) {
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
func (rd *saveReader) agent(e donburi.Entity, role store.Role, frame uint64) {
	rd.agents = append(doubled(rd.agents), savedAgent{Agent: store.Agent{Entity: e, Tree: role.Tree, Group: role.Group, Rand: rd.Word()}})
	a := &rd.agents[len(rd.agents)-1]
	a.Set(store.RunsOnce, role.Once)
	if old := rd.runner.agents.find(e); old != nil {
		a.Instance = rd.issue(rd.runner.store.NewInstance(old.Instance))
	} else {
		a.Instance = rd.issue(rd.runner.newAgentInstance())
	}
	rd.pace(a, len(rd.agents)-1, frame)

	saved, hasTree := rd.tree(), role.Tree != nil && role.Tree.Len() > 0
	switch {
	case rd.Err != nil || saved == nil && !hasTree:
	case saved != nil && hasTree && rd.fits(saved, role.Tree) && (!rd.migrate || len(role.Tree.Grafts) == 0):
		rd.variablesOf(saved, a.Own())
		rd.runOrRestart(a)
	case rd.migrate && saved == nil:
	case rd.migrate && hasTree:
		rd.migrateAgent(a, saved, role.Tree)
	case rd.migrate:
		rd.migrateAgent(a, saved, nil)
	case rd.keepVariables:
		if saved != nil {
			rd.someVariables(rd.outline(saved), a.Own(), nil)
			rd.Bytes()
		}
	case saved == nil:
		rd.Fail(fmt.Errorf("%w: the agent had no tree", ErrTreeChanged))
	case !hasTree:
		rd.Fail(fmt.Errorf("%w: the entity has no tree; set its BTAgent first", ErrTreeChanged))
	default:
		rd.Fail(changeSince(role.Tree, rd.outline(saved)))
	}
}

func (rd *saveReader) skipAgent() {
	rd.Word()
	rd.pace(&savedAgent{}, len(rd.agents), 0)
	if saved := rd.tree(); saved != nil {
		rd.someVariables(rd.outline(saved), store.Instance{}, nil)
		rd.Bytes()
	}
}

func (rd *saveReader) pace(a *savedAgent, place int, frame uint64) {
	if rd.Bool() {
		interval := 1 + rd.Below(maxInterval, "an interval")
		wait := rd.Below(interval, "a wait")
		a.clock.interval, a.clock.phase = uint16(interval), uint16((frame+1+uint64(wait))%uint64(interval))
		a.clock.lastTurn = Time(rd.Int()).Add(rd.shift)
		a.Set(store.Paced, true)
		a.clock.newPace = rd.Bool()
		overdue := rd.Below(overdueAndFirst+1, "a flag")
		if a.clock.overdue = overdue > 0; overdue == overdueAndFirst {
			rd.putOffFrom = uint32(place)
		}
	}
	if rd.Bool() {
		a.clock.pausedAt = Time(rd.Int()).Add(rd.shift)
		a.Set(store.Paused, true)
	}
}

// stageVariables stages an instance's variables, with their defaults.
func (rd *saveReader) stageVariables(in store.Instance) unsafe.Pointer {
	block := rd.stage(in.Tree.VariablesClass, in.Key(store.VariablesKey))
	store.ResetVariables(in.Tree, block)
	return block
}

func (rd *saveReader) variable(s *layout.Slot, c *codec.Codec, block unsafe.Pointer) {
	p, rest := unsafe.Add(block, s.Offset), rd.Begin()
	s.Assign(p, s.Zero)
	s.Written.Set(block)
	if rd.value(c, p) {
		rd.Err = fmt.Errorf("variable %q: %w", s.FullName, rd.Err)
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

func (rd *saveReader) variables(in store.Instance) {
	if !rd.Bool() || !rd.Check(len(in.Tree.Own) > 0, "a tree without variables has some") {
		return
	}
	schema, block := schemaOf(in.Tree), rd.stageVariables(in)
	for i, s := range in.Tree.OwnByName {
		if rd.Bool() {
			rd.variable(s, schema.variables[i], block)
		}
	}
}

// someVariables reads the variables of another tree, and keeps those that the
// instance, if it has a tree, has too. Those of another type need convert, which may be nil.
func (rd *saveReader) someVariables(was *savefile.Outline, in store.Instance, convert fileonly.Converter) {
	if !rd.Bool() {
		return
	}
	var block unsafe.Pointer
	for _, item := range was.Variables {
		if !rd.Bool() {
			continue
		}
		var s *layout.Slot
		if in.Tree != nil {
			s = in.Tree.OwnSlot(item.Name, item.IsStamp)
		}
		if s == nil || codecs.For(s.Type).Signature != item.Signature && convert == nil {
			rd.Bytes()
			continue
		}
		if block == nil {
			block = rd.stageVariables(in)
		}
		if c := codecs.For(s.Type); c.Signature == item.Signature {
			rd.variable(s, c, block)
		} else if value, ok := convert(rd.guessedValue(item.Signature), s.Type); ok {
			setConverted(s, block, value)
		}
	}
}

// runOrRestart reads an agent's run, or passes over it if a graft has changed and
// that is allowed.
func (rd *saveReader) runOrRestart(a *savedAgent) {
	rest, staged, issued, fresh := rd.Begin(), rd.batch.Len(), len(rd.issued), *a
	if wake := Time(rd.Time(rd.Int())); wake != 0 {
		a.SleepUntil(layout.Time(wake))
	}
	rd.run(&a.Agent, a.Own(), &a.Root, 0)
	rd.events(a)
	if rd.keepVariables && errors.Is(rd.Err, ErrTreeChanged) {
		rd.batch.Truncate(staged)
		rd.obsolete = append(rd.obsolete, rd.issued[issued:]...)
		*a, rd.Err = fresh, nil
	}
	rd.End(rest)
}

// node reads the number of a node, and returns 0 for none.
func (rd *saveReader) node(t *layout.Tree) layout.NodeID {
	return layout.NodeID(rd.Below(len(t.Nodes), "the number of a node"))
}

// restoredSerial is one that no grafting gets otherwise.
const restoredSerial = math.MaxUint64

// maxGraftDepth is how deeply the grafts in a save can nest.
const maxGraftDepth = 64

func (rd *saveReader) run(a *store.Agent, in store.Instance, root *store.Branch, depth int) {
	t, previous := in.Tree, layout.NodeID(0)
	for id := rd.node(t); id != 0; previous, id = id, rd.node(t) {
		memory := t.Nodes[id].Data.Memory
		if !rd.Check(id > previous && memory.Type != nil, "a node has a memory that it cannot have") {
			return
		}
		if p := rd.stage(memory.Class, in.MemoryKey(id)); t.IsGraft(id) {
			*(*store.Grafting)(p) = rd.runner.store.GraftingWith(rd.graft(rd.tree()), restoredSerial)
		} else {
			rd.value(schemaOf(t).memory[id], p)
		}
	}
	rd.branch(a, in, root, []layout.NodeID{layout.RootID}, depth)
}

// savedNotStarted stands in place of Running before a node that has yet to start.
const savedNotStarted = layout.Aborted + 1

func (rd *saveReader) branchStatus() layout.Status {
	return layout.Status(rd.Below(int(savedNotStarted)+1, "a status"))
}

// branch reads a branch that begins at one of tops.
func (rd *saveReader) branch(a *store.Agent, in store.Instance, b *store.Branch, tops []layout.NodeID, depth int) {
	if b.Last = rd.branchStatus(); b.Last == savedNotStarted {
		b.Last, b.Flags = layout.Running, store.NotStarted
	}
	if b.Last != layout.Running {
		return
	}
	t := in.Tree
	b.At = rd.node(t)
	canRun := t.Nodes[b.At].Kind >= layout.DoKind || b.At != 0 && b.Is(store.NotStarted)
	if !rd.Check(canRun && slices.Contains(tops, t.TopOf(b.At)), "a node is running where it cannot be") {
		return
	}
	if b.Is(store.NotStarted) {
		rd.Below(1, "a node that has not started")
		return
	}
	rd.marks(a, in, b.At)
	info := &t.Nodes[b.At]
	if info.Kind == layout.ControlKind && rd.Err == nil {
		rd.control(a, in, b, depth)
	}
	if info.Kind != layout.StatefulKind || rd.Err != nil {
		return
	}
	block := rd.stage(info.Data.Class, in.DataKey(b.At))
	if t.IsGraft(b.At) {
		saved := rd.tree()
		if guest := rd.graft(saved); rd.Check(depth < maxGraftDepth, "its grafts nest too deeply") {
			g := (*store.GraftRun)(block)
			g.Instance = store.Instance{Tree: guest, ID: rd.issue(rd.runner.store.NewInstance(in.ID))}
			if g.Serial = restoredSerial; !rd.Bool() {
				g.Serial-- // its slot has changed since its last tick
			}
			rd.variablesOf(saved, g.Instance)
			rd.run(a, g.Instance, &g.Root, depth+1)
		}
		return
	}
	if rd.value(schemaOf(t).data[b.At], block) {
		rd.Err = fmt.Errorf("%s: %w", t.Path(b.At), rd.Err)
	}
	branches := store.BranchesIn(info.Data, block)
	for i := range branches {
		if tops = t.Nodes[b.At].Children; len(branches) > 1 {
			tops = tops[i : i+1]
		}
		rd.branch(a, in, &branches[i], tops, depth)
	}
}

// control reads the rest of a branch whose cursor has got as far as a control.
func (rd *saveReader) control(a *store.Agent, in store.Instance, b *store.Branch, depth int) {
	id, info := b.At, &in.Tree.Nodes[b.At]
	data := unsafe.Pointer(&rd.derived)
	if info.Data.HasBlock() {
		data = rd.stage(info.Data.Class, in.DataKey(id))
	}
	if rd.value(schemaOf(in.Tree).data[id], data) {
		rd.Err = fmt.Errorf("%s: %w", in.Tree.Path(id), rd.Err)
	}
	rd.branch(a, in, b, in.Tree.Nodes[id].Children, depth)
	if b.Last != layout.Running {
		*b = store.Branch{At: id, Last: layout.Running}
		rd.Check(info.Data.RunsAlone, "a node is running without its child")
	}
}

// marks reads which flows above a running node have had every child skipped.
func (rd *saveReader) marks(a *store.Agent, in store.Instance, below layout.NodeID) {
	t := in.Tree
	for id := rd.node(t); id != 0; below, id = id, rd.node(t) {
		if !rd.Check(id < below && t.Holds(id, below) && t.TopOf(id) == t.TopOf(below) && t.Nodes[id].MarksSkips() && a.Marks < math.MaxUint16,
			"a node has skipped children that it cannot have") {
			return
		}
		rd.stage(layout.MarkClass, in.DataKey(id))
		a.Marks++
	}
}

func (rd *saveReader) events(a *savedAgent) {
	for saved := rd.tree(); saved != nil; saved = rd.tree() {
		t := a.Tree
		if !rd.fits(saved, t) {
			t = rd.graft(saved)
		}
		if !rd.Check(len(a.events) < layout.MaxQueueLength, "a queue is too long") {
			return
		}
		listeners := schemaOf(t).listeners
		i, isUrgent := rd.eventPlace(len(listeners))
		if rd.Err != nil {
			return
		}
		l := listeners[i]
		e := store.WaitingEvent{Event: l.Event, Payload: reflect.New(l.Type).UnsafePointer(), Urgent: isUrgent || l.Delivery.IsUrgent}
		if a.events = append(a.events, e); rd.value(codecs.For(e.Type), e.Payload) {
			rd.Err = fmt.Errorf("event %q: %w", e.Name, rd.Err)
		}
	}
}

// eventPlace reads the place of an event among so many, and whether its sender has made it urgent.
func (rd *saveReader) eventPlace(events int) (place int, isUrgent bool) {
	if place = rd.Below(2*events, "the number of an event"); place >= events && events > 0 {
		return place - events, true
	}
	return place, false
}
