package persist

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A restore reads the whole save into a batch of blocks and a list of records. Only when the heap has
// taken the batch does anything else change.
//
// An agent is read in one of two ways. If its trees have the saved outlines, read_exact.go reads straight into
// them. Otherwise read_migrating.go describes it, for a migration.

// Options are the settings of a restore.
type Options struct {
	MapEntity   func(donburi.Entity) donburi.Entity // may be nil
	Grafts      []*layout.Tree
	AcceptsLoss bool
}

// A Restored is a save that has been read.
type Restored struct {
	Agents []store.Agent // in the order of ticks
	Extras []Extra       // in the order of the agents
	Outcome

	// Of a whole system.
	Progress
	Turns  uint64 // how many claims there have been
	Places []Places
}

// An Extra is what few agents have, besides their records.
type Extra struct {
	Agent  int // its place among the restored ones
	Pace   Pace
	Events []store.WaitingEvent
}

// A Reader reads one save. It mirrors the Writer, and trusts nothing that it reads. Close it after use.
type Reader struct {
	codec.Reader
	Options
	Restored
	savedMigration

	world     *World
	version   savefile.Version
	checksum  uint32
	shift     time.Duration
	self      struct{ was, is donburi.Entity }
	trees     []savedTree
	file      bytes.Buffer
	search    graftSearch
	shiftTime func(int64) int64
	derived   uint64 // room for the derived data of a control, which is not needed

	fromAgents []byte // a whole system's save, from its agents on

	batch    alloc.Batch
	shared   layout.IdentityMap[store.SharedVariable]
	hasAgent []bool // by entity id: whether a saved agent has become that entity

	// ids issues the instance ids. It is the store's table when one agent is restored, and ownIDs for a whole system.
	ids       *store.InstanceTable
	ownIDs    store.InstanceTable
	issued    []uint32 // to be freed if the restore fails; a whole system's agents are not listed
	obsolete  []uint32 // to be freed if it succeeds
	committed bool
}

// A savedTree is an outline in a save.
type savedTree struct {
	encoded []byte
	index   int               // in the save
	same    *layout.Tree      // the latest tree found to have this outline
	decoded *savefile.Outline // only if it has been needed

	isSought  bool         // whether findGraft has filled in the next two
	graft     *layout.Tree // nil if there is none
	graftLoss string       // why not
}

var readers = sync.Pool{New: func() any {
	rd := new(Reader)
	rd.Entity, rd.shiftTime = rd.entityFor, func(t int64) int64 { return int64(layout.Time(t).Shift(rd.shift)) }
	return rd
}}

// NewReader returns a Reader for one save.
func (w *World) NewReader() *Reader {
	rd := readers.Get().(*Reader)
	rd.world, rd.ids = w, &w.Store.InstanceTable
	return rd
}

// Close keeps the reader's memory for the next restore.
func (rd *Reader) Close() {
	unused := rd.issued
	if rd.committed {
		unused = rd.obsolete
	}
	for _, id := range slices.Backward(unused) { // so that they are issued in the same order again
		rd.ids.FreeInstance(id)
	}
	clear(rd.trees)
	clear(rd.Agents)
	clear(rd.Extras)
	rd.batch.Reset()
	*rd = Reader{
		Reader:    codec.Reader{Entity: rd.Entity},
		Restored:  Restored{Agents: rd.Agents[:0], Extras: rd.Extras[:0]},
		shiftTime: rd.shiftTime,
		trees:     rd.trees[:0], file: rd.file, batch: rd.batch, hasAgent: rd.hasAgent[:0], issued: rd.issued[:0], obsolete: rd.obsolete[:0],
	}
	readers.Put(rd)
}

// entityFor returns what an entity in the save becomes.
func (rd *Reader) entityFor(saved donburi.Entity) donburi.Entity {
	wasDead := saved&deadMark != 0 && saved.IsReady() && rd.version >= 3
	e := saved
	if wasDead {
		e &^= deadMark
	}
	switch {
	case e == donburi.Null:
	case e == rd.self.was:
		e = rd.self.is
	case rd.MapEntity != nil:
		e = rd.MapEntity(e)
	}
	if wasDead && e != donburi.Null && !rd.world.IsGoneForGood(e) {
		return e | deadMark
	}
	return e
}

// ReadAgent reads a save of one agent for an entity, at a time.
func (rd *Reader) ReadAgent(data []byte, e donburi.Entity, now layout.Time) error {
	role, entry := rd.world.RoleOf(e)
	if role == nil {
		return ErrNoAgent
	}
	payload, err := savefile.Payload(data, savefile.OfAgent)
	rd.open(data, payload, err)
	rd.Now, rd.shift = now, now.Sub(rd.clockTime())
	if rd.shift != 0 {
		rd.Time = rd.shiftTime
	}
	rd.self.was, rd.self.is = donburi.Entity(rd.Uint()), e
	var id uint32
	if old := rd.world.Find(e); old != nil {
		id = rd.ids.NewInstance(old.Instance)
	} else {
		crowd := rd.world.Crowd()
		id = rd.ids.NewAgentInstance(rd.world.AgentsPerShard(crowd), crowd)
	}
	rd.agent(e, entry, role, rd.issue(id))
	return rd.finish()
}

// ReadAll reads one save of a whole system, and no further.
func (rd *Reader) ReadAll(from io.Reader) error {
	payload, err := savefile.Read(&rd.file, from, savefile.OfSystem)
	rd.open(rd.file.Bytes(), payload, err)
	rd.ownIDs.ResetIDs(rd.world.Store.Heap.Shards())
	rd.ids = &rd.ownIDs
	rd.Now = rd.clockTime()
	step := rd.Uint()
	rd.Step, rd.Frame, rd.Seeds = time.Duration(step), rd.Uint(), rd.Word()
	rd.Check(step <= uint64(rd.Now) && rd.Frame <= math.MaxInt64, "its step or frame is out of range")
	rd.fromAgents = rd.Buf
	rd.everyAgent()
	for e := donburi.Entity(rd.Uint()); e != donburi.Null; e = donburi.Entity(rd.Uint()) {
		rd.Despawns = append(rd.Despawns, rd.entityFor(e))
	}
	rd.sharedVariables()
	rd.pools()
	return rd.finish()
}

// open starts on the payload of a file, and reads its outlines.
func (rd *Reader) open(file, payload []byte, err error) {
	if rd.Buf = payload; err != nil {
		rd.Fail(err)
		return
	}
	rd.version, rd.checksum = savefile.VersionOf(file), savefile.Checksum(file)
	for n := rd.Count(); n > 0 && rd.Err == nil; n-- {
		rd.trees = append(rd.trees, savedTree{encoded: rd.Bytes(), index: len(rd.trees)})
	}
}

func (rd *Reader) finish() error {
	rd.checkRoom()
	if rd.End(nil); rd.Err != nil || rd.migration == nil {
		return rd.Err
	}
	if rd.Outcome = rd.migration.Outcome; !rd.AcceptsLoss && slices.ContainsFunc(rd.Losses, func(l Loss) bool { return !l.wasMisread }) {
		return refusal(rd.Losses)
	}
	return nil
}

func (rd *Reader) clockTime() layout.Time {
	now := layout.Time(rd.Int())
	rd.Check(now >= 0 && now < layout.Never, "its clock is out of range")
	return now
}

// issue notes a new instance id, and returns it.
func (rd *Reader) issue(id uint32) uint32 {
	rd.issued = append(rd.issued, id)
	return id
}

// checkRoom refuses more than the heap could hold.
func (rd *Reader) checkRoom() {
	if rd.batch.Bytes() > rd.world.HeapBytes {
		rd.Fail(rd.tooSmall())
	}
}

func (rd *Reader) tooSmall() error {
	return fmt.Errorf("the save needs %d bytes of blocks or more, but %w at %d bytes; raise Config.HeapBytes, as systems.HeapFor says",
		rd.batch.Bytes(), alloc.ErrHeapFull, rd.world.HeapBytes)
}

// tree reads the number of a tree, and returns nil for none.
func (rd *Reader) tree() *savedTree {
	if rd.Accept(0) {
		return nil
	}
	if n := rd.Below(len(rd.trees)+1, "the number of a tree"); n > 0 {
		return &rd.trees[n-1]
	}
	return nil
}

// isOutlineOf reports whether a tree, which may be nil, has a saved outline.
func (rd *Reader) isOutlineOf(s *savedTree, t *layout.Tree) bool {
	return t != nil && (s.same == t || rd.compareOutline(s, t))
}

func (rd *Reader) compareOutline(s *savedTree, t *layout.Tree) bool {
	for _, encoded := range schemaOf(t).encodings(rd.version) {
		if encoded == string(s.encoded) {
			s.same = t
		}
	}
	return s.same == t
}

func (rd *Reader) outline(s *savedTree) *savefile.Outline {
	if s.decoded == nil {
		var err error
		if s.decoded, err = savefile.DecodeOutline(s.encoded); err != nil {
			rd.Fail(err)
		}
	}
	return s.decoded
}

// everyAgent reads the agents of a whole system.
func (rd *Reader) everyAgent() {
	n := rd.Count()
	for perShard := rd.world.AgentsPerShard(n); n > 0 && rd.Err == nil; n-- {
		old := donburi.Entity(rd.Uint())
		e := rd.entityFor(old)
		if e == donburi.Null {
			rd.skipAgent()
			continue
		}
		switch role, entry := rd.world.RoleOf(e); {
		case role == nil:
			rd.Fail(fmt.Errorf("%w for it to become; give %v a BTAgent, or map it to donburi.Null", ErrNoAgent, e))
		case !rd.takeEntity(e):
			rd.Fail(fmt.Errorf("another saved agent becomes %v too", e))
		default:
			rd.agent(e, entry, role, rd.ids.NewAgentInstance(perShard, len(rd.Agents)))
		}
		if rd.Err != nil {
			rd.Err = fmt.Errorf("the saved %v: %w", old, rd.Err)
		}
	}
}

// takeEntity notes that a saved agent becomes the live entity e, and reports whether it is the first to.
func (rd *Reader) takeEntity(e donburi.Entity) bool {
	for int(e.Id()) >= len(rd.hasAgent) {
		rd.hasAgent = append(rd.hasAgent, false)
	}
	free := !rd.hasAgent[e.Id()]
	rd.hasAgent[e.Id()] = true
	return free
}

// agent reads an agent, after its entity.
func (rd *Reader) agent(e donburi.Entity, entry *donburi.Entry, role *store.Role, instance uint32) {
	rd.Agents = withRoom(rd.Agents)[:len(rd.Agents)+1] // zero, since Close clears them
	a := &rd.Agents[len(rd.Agents)-1]
	a.Entity, a.Entry, a.Component, a.Tree, a.Group, a.Instance, a.Rand = e, entry, role, role.Tree, role.Group, instance, rd.Word()
	a.Set(store.RunsOnce, role.Once)
	var pace Pace
	if rd.pace(a, &pace); a.Is(store.Paced | store.Paused) {
		rd.extra().Pace = pace
	}
	saved, t := rd.tree(), role.Tree
	if t != nil && t.Len() == 0 {
		t = nil
	}
	if saved != nil && (!rd.isOutlineOf(saved, t) || !rd.readExactly(a)) {
		rd.migrateAgent(a, saved, t)
	}
	rd.checkRoom()
}

// extra returns the Extra of the latest agent, which it makes on first need.
func (rd *Reader) extra() *Extra {
	if last := len(rd.Extras) - 1; last < 0 || rd.Extras[last].Agent != len(rd.Agents)-1 {
		rd.Extras = append(rd.Extras, Extra{Agent: len(rd.Agents) - 1})
	}
	return &rd.Extras[len(rd.Extras)-1]
}

func (rd *Reader) skipAgent() {
	rd.Word()
	rd.pace(new(store.Agent), new(Pace))
	saved := rd.tree()
	if saved == nil {
		return
	}
	if variables := rd.outline(saved).Variables; rd.Bool() {
		for range variables {
			if rd.Bool() {
				rd.Bytes()
			}
		}
	}
	rd.Bytes()
}

func (rd *Reader) pace(a *store.Agent, pace *Pace) {
	if !rd.Accept(0) && rd.Bool() {
		a.Set(store.Paced, true)
		pace.Interval = 1 + rd.Below(MaxInterval, "an interval")
		pace.Wait = rd.Below(pace.Interval, "a wait")
		pace.LastTurn, pace.IsNew = layout.Time(rd.Int()).Add(rd.shift), rd.Bool()
		overdue := rd.Below(overdueAndFirst+1, "a flag")
		pace.IsOverdue, pace.GoesFirst = overdue > 0, overdue == overdueAndFirst
	}
	if !rd.Accept(0) && rd.Bool() {
		a.Set(store.Paused, true)
		pace.PausedAt = layout.Time(rd.Int()).Add(rd.shift)
	}
}
