package tree

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A restore first reads the whole save into a batch of blocks and a list of
// records, under new instance ids. Only when the heap has taken the batch does
// anything else change.

// A RestoreOption is a setting for a restore.
type RestoreOption func(*restoreOptions)

type restoreOptions struct {
	mapEntity     func(donburi.Entity) donburi.Entity
	grafts        []*layout.Tree
	keepVariables bool
	migrate       bool
}

// MapEntities says which entity has taken the place of each one in the save,
// be it an agent or a value in runtime data, variables or events. donburi.Null
// means none, and leaves that agent out. By default entities stay the same.
func MapEntities(successor func(old donburi.Entity) donburi.Entity) RestoreOption {
	return func(o *restoreOptions) { o.mapEntity = successor }
}

// WithGrafts supplies the trees that the save may have in [Graft] slots. The
// system that made the save knows them already.
func WithGrafts(trees ...*Tree) RestoreOption {
	return func(o *restoreOptions) {
		for _, t := range trees {
			o.grafts = append(o.grafts, shapeOf(t))
		}
	}
}

// KeepVariables accepts a save that would otherwise give [ErrTreeChanged]. An
// agent whose tree, or one of whose grafts, has changed starts from the root. It
// keeps its random stream and pace, and the variables that still have the same
// name and type. So do groups and the world.
func KeepVariables() RestoreOption { return func(o *restoreOptions) { o.keepVariables = true } }

// Restore gives the agent the state in a save of one agent, in place of its own.
// Its entity must have the tree that the saved one had. Every [Time] moves with
// the clock, and the saved agent's own entity becomes this one.
//
// It runs no hook, and cancels any [Async] work. After an error the agent is
// exactly as it was. Only if the heap is full does it first look for other agents
// that have left, which then get their OnTerminate hooks as at the start of a frame.
func (h Agent) Restore(data []byte, options ...RestoreOption) error {
	err := h.restore(data, options)
	for errors.Is(err, alloc.ErrHeapFull) && h.runner.makeRoom(store.NoRoomError{}) {
		err = h.restore(data, options)
	}
	return err
}

func (h Agent) restore(data []byte, options []RestoreOption) error {
	r := h.runner
	if err := r.checkBetweenFrames(); err != nil {
		return err
	}
	role, isAgent := h.role()
	if !isAgent || r.isBeingRemoved(h.entity) {
		return h.fail(ErrNoAgent)
	}
	rd := newSaveReader(r, options)
	defer rd.close()
	rd.open(savefile.Payload(data, savefile.OfAgent))
	rd.checksum = savefile.Checksum(data)
	rd.shift = r.clock.now.Sub(rd.clockTime())
	rd.beginMigration(r.clock.now)
	rd.self.was, rd.self.is = donburi.Entity(rd.Uint()), h.entity
	rd.agent(h.entity, role, r.clock.frame)
	a := r.agents.find(h.entity)
	if rd.End(nil); rd.Err == nil {
		if a != nil {
			rd.drop(a)
		}
		rd.commit(r.store.Heap)
	}
	if rd.Err != nil {
		return h.fail(fmt.Errorf("restoring: %w", rd.Err))
	}
	if a == nil {
		a = r.agents.add(h.entity, nil, r.store.ShardOf(rd.agents[0].Instance))
		splitMix(&r.members.seeds) // as if it had joined first
	}
	rd.install(a, &rd.agents[0])
	r.exchangeClaims(a)
	rd.finishMigration()
	return nil
}

// RestoreAll reads one save of a whole system, and gives the runner that state,
// clock included. Each saved agent's entity must be in the world with the tree
// that it had. Other agents start afresh in the next frame.
//
// It runs no hook, and cancels any [Async] work. After an error everything is
// exactly as it was.
func (r *Runner) RestoreAll(from io.Reader, options ...RestoreOption) error {
	if err := r.checkBetweenFrames(); err != nil {
		return err
	}
	rd := newSaveReader(r, options)
	defer rd.close()
	rd.open(savefile.Read(&rd.file, from, savefile.OfSystem))
	rd.checksum = savefile.Checksum(rd.file.Bytes())
	now, step, frame, seeds := rd.clockTime(), rd.Uint(), rd.Uint(), rd.Word()
	rd.Check(step <= uint64(now) && frame <= math.MaxInt64, "its step or frame is out of range")
	rd.beginMigration(now)
	rd.everyAgent(frame)
	despawns, shared, pools := rd.despawns(), rd.sharedVariables(), rd.pools()
	if rd.End(nil); rd.Err == nil {
		rd.replaceAll()
	}
	if rd.Err != nil {
		return fmt.Errorf("tree: restoring: %w", rd.Err)
	}

	r.clock, r.members.seeds, r.store.Shared = clock{now, time.Duration(step), frame}, seeds, shared
	r.store.FindSharedAgain()
	r.members.changed = r.members.changed[:0]
	r.worker.pending.changes = slices.Delete(r.worker.pending.changes, 0, len(r.worker.pending.changes))
	r.pool.clearEffects()
	for _, e := range despawns {
		r.worker.changeLater(worldChange{entity: e})
	}
	for a := range r.agents.all() {
		r.store.DropAllEvents(a)
	}
	r.agents.reset()
	r.agents.putOffFrom, r.shortage = rd.putOffFrom, shortage{}
	for _, load := range r.pacing.phaseLoad {
		clear(load)
	}
	for i := range rd.agents {
		rd.install(r.agents.add(rd.agents[i].Entity, nil, r.store.ShardOf(rd.agents[i].Instance)), &rd.agents[i])
	}
	r.installPools(pools)
	rd.finishMigration()
	return nil
}

// everyAgent reads the agents of a whole system.
func (rd *saveReader) everyAgent(frame uint64) {
	for n := rd.Count(); n > 0 && rd.Err == nil; n-- {
		old := donburi.Entity(rd.Uint())
		e := rd.Entity(old)
		if e == donburi.Null {
			rd.skipAgent()
			continue
		}
		role, isAgent := rd.runner.roleOf(e)
		switch {
		case !isAgent || rd.runner.isBeingRemoved(e):
			rd.Fail(fmt.Errorf("%w for it to become; give %v a BTAgent, or map it to donburi.Null", ErrNoAgent, e))
		case !rd.claim(e):
			rd.Fail(fmt.Errorf("another saved agent becomes %v too", e))
		default:
			rd.agent(e, role, frame)
		}
		if rd.Err != nil {
			rd.Err = fmt.Errorf("the saved %v: %w", old, rd.Err)
		}
	}
}

// despawns reads the entities that the next frame is to remove.
func (rd *saveReader) despawns() (entities []donburi.Entity) {
	for e := donburi.Entity(rd.Uint()); e != donburi.Null; e = donburi.Entity(rd.Uint()) {
		entities = append(entities, rd.Entity(e))
	}
	return entities
}

// claim reports whether no saved agent has become the live entity e so far.
func (rd *saveReader) claim(e donburi.Entity) bool {
	for int(e.Id()) >= len(rd.claimed) {
		rd.claimed = append(rd.claimed, false)
	}
	free := !rd.claimed[e.Id()]
	rd.claimed[e.Id()] = true
	return free
}

// replaceAll commits the batch in place of all that the heap holds.
func (rd *saveReader) replaceAll() {
	r := rd.runner
	for a := range r.agents.all() {
		rd.drop(a)
	}
	for _, v := range r.store.Shared.Values {
		for group := range v.Groups {
			rd.batch.Drop(r.store.Heap.Find(v.Key(group)))
		}
		rd.obsolete = append(rd.obsolete, v.Instance)
	}
	if rd.commit(r.store.Heap); errors.Is(rd.Err, alloc.ErrHeapFull) {
		// The old blocks may only be of the wrong sizes, so try without them.
		empty, _ := r.config.newHeap() // the size is known to be good
		rd.Err = nil
		rd.batch.ClearDrops()
		rd.commit(empty)
	}
}

// drop stages the end of all that an agent has.
func (rd *saveReader) drop(a *store.Agent) {
	st := &rd.runner.store
	st.EvictEvents(a) // so that the batch need not know of them
	st.VisitBlocks(a, func(b store.OwnedBlock) {
		rd.batch.Drop(b.Handle)
		if b.Node != nil && b.Node.Discard != nil {
			rd.discards = append(rd.discards, b.Node.Discard(b.Data))
		}
	})
	rd.obsolete = append(rd.obsolete, a.Instance)
	for in := range st.InstancesOf(a) {
		if in.ID != a.Instance {
			rd.obsolete = append(rd.obsolete, in.ID)
		}
	}
}

// commit makes heap, with the batch in it, the runner's. That is the point of no
// return.
func (rd *saveReader) commit(heap *alloc.Heap) {
	if heap.Commit(&rd.batch) != nil {
		rd.Fail(rd.tooSmall())
		return
	}
	rd.runner.store.Heap, rd.committed = heap, true
	for _, discard := range rd.discards {
		discard()
	}
}

func (rd *saveReader) tooSmall() error {
	return fmt.Errorf("the save needs %d bytes of blocks or more, but %w at %d bytes; raise Config.HeapBytes, as systems.HeapFor says",
		rd.batch.Bytes(), alloc.ErrHeapFull, rd.runner.config.heapBytes())
}

// install makes a the record of an agent that has been read.
func (rd *saveReader) install(a *store.Agent, loaded *savedAgent) {
	r := rd.runner
	r.pacing.stop(a)
	r.shortage.advice = nil
	r.agents.setGroup(a, loaded.Group)
	r.store.DropAllEvents(a)
	*a = loaded.Agent
	r.store.PutEvents(a, loaded.events)
	a.Entry = r.world.Entry(a.Entity)
	a.Component = r.componentOf(a.Entity)
	if a.Is(store.Paced | store.Paused) {
		*r.pacing.clockOf(a) = loaded.clock
	}
	if a.Is(store.Paced) {
		r.pacing.start(a, int(loaded.clock.interval), int(loaded.clock.phase))
	}
	if a.IsDone() || a.Root.Last != layout.Running || a.HasEvents {
		r.wake(a)
	}
	r.agentChanged(a)
}
