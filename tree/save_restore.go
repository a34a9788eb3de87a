package tree

// A restore first reads the whole save into a batch of blocks and a list of
// records, under new instance ids. Only when the heap has taken the batch does
// anything else change.

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A RestoreOption is a setting for a restore.
type RestoreOption func(*restoreOptions)

type restoreOptions struct {
	mapEntity     func(donburi.Entity) donburi.Entity
	grafts        []*Tree
	keepVariables bool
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
	return func(o *restoreOptions) { o.grafts = append(o.grafts, trees...) }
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
// exactly as it was.
func (h Agent) Restore(data []byte, options ...RestoreOption) error {
	r := h.runner
	if err := r.checkBetweenFrames(); err != nil {
		return err
	}
	role, isAgent := h.role()
	if !isAgent || r.isGoing(h.entity) {
		return h.fail(ErrNoAgent)
	}
	l := newLoader(r, options)
	defer l.close()
	l.open(payloadOf(data, agentSave))
	l.shift = r.now.Sub(l.clockTime())
	l.self.was, l.self.is = donburi.Entity(l.Uint()), h.entity
	l.agent(h.entity, role, r.frame)
	a := h.record()
	if l.End(nil); l.Err == nil {
		if a != nil {
			l.drop(a)
		}
		l.commit(r.heap)
	}
	if l.Err != nil {
		return h.fail(fmt.Errorf("restoring: %w", l.Err))
	}
	if a == nil {
		a = r.admit(h.entity)
		l.obsolete = append(l.obsolete, a.instance)
	}
	l.install(a, &l.agents[0])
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
	l := newLoader(r, options)
	defer l.close()
	l.open(readSave(&l.file, from, systemSave))
	now, step, frame, seeds := l.clockTime(), l.Uint(), l.Uint(), l.Word()
	l.Check(step <= uint64(now) && frame <= math.MaxInt64, "its step or frame is out of range")
	l.everyAgent(frame)
	doomed, shared := l.despawns(), l.sharedVariables()
	if l.End(nil); l.Err == nil {
		l.replaceAll()
	}
	if l.Err != nil {
		return fmt.Errorf("tree: restoring: %w", l.Err)
	}

	r.now, r.step, r.frame, r.seeds, r.shared = now, time.Duration(step), frame, seeds, shared
	r.doomed, r.changed = append(r.doomed[:0], doomed...), r.changed[:0]
	r.untidy = r.untidy || len(doomed) > 0
	r.agents.reset()
	for _, load := range r.rotas {
		clear(load)
	}
	for i := range l.agents {
		l.install(r.agents.add(l.agents[i].entity), &l.agents[i])
	}
	return nil
}

// everyAgent reads the agents of a whole system.
func (l *loader) everyAgent(frame uint64) {
	for n := l.Count(); n > 0 && l.Err == nil; n-- {
		old := donburi.Entity(l.Uint())
		e := l.Entity(old)
		if e == donburi.Null {
			l.skipAgent()
			continue
		}
		role, isAgent := l.runner.roleOf(e)
		switch {
		case !isAgent || l.runner.isGoing(e):
			l.Fail(fmt.Errorf("%w for it to become; give %v a BTAgent, or map it to donburi.Null", ErrNoAgent, e))
		case !l.claim(e):
			l.Fail(fmt.Errorf("another saved agent becomes %v too", e))
		default:
			l.agent(e, role, frame)
		}
		if l.Err != nil {
			l.Err = fmt.Errorf("the saved %v: %w", old, l.Err)
		}
	}
}

// despawns reads the entities that the next frame is to remove.
func (l *loader) despawns() (doomed []donburi.Entity) {
	for e := donburi.Entity(l.Uint()); e != donburi.Null; e = donburi.Entity(l.Uint()) {
		doomed = append(doomed, l.Entity(e))
	}
	return doomed
}

// claim reports whether no saved agent has become the live entity e so far.
func (l *loader) claim(e donburi.Entity) bool {
	for int(e.Id()) >= len(l.claimed) {
		l.claimed = append(l.claimed, false)
	}
	free := !l.claimed[e.Id()]
	l.claimed[e.Id()] = true
	return free
}

// replaceAll commits the batch in place of all that the heap holds.
func (l *loader) replaceAll() {
	r := l.runner
	for a := range r.agents.all() {
		l.drop(a)
	}
	for _, v := range r.shared {
		for group := range v.groups {
			l.batch.Drop(r.heap.Find(v.key(group)))
		}
		l.obsolete = append(l.obsolete, v.instance)
	}
	if l.commit(r.heap); errors.Is(l.Err, alloc.ErrHeapFull) {
		// The old blocks may only be of the wrong sizes, so try without them.
		empty, _ := alloc.New(r.config.HeapBytes) // the size is known to be good
		l.Err = nil
		l.batch.ClearDrops()
		l.commit(empty)
	}
}

// drop stages the end of all that an agent has.
func (l *loader) drop(a *agent) {
	r := l.runner
	dropKey := func(key alloc.Key) {
		if block := r.heap.Find(key); block != 0 {
			l.batch.Drop(block)
		}
	}
	dropInstance := func(in instance) {
		for key := range in.lastingKeys() {
			dropKey(key)
		}
		l.obsolete = append(l.obsolete, in.id)
	}
	dropInstance(a.own())
	for place := range a.mail {
		dropKey(a.mailKey(place))
	}
	r.visitRunning(a.own(), &a.root, func(in instance, id nodeID, block alloc.Handle) {
		if a.marks > 0 {
			for marked := range r.marksAbove(in, id) {
				dropKey(in.key(uint32(marked)))
			}
		}
		if block == 0 {
			return
		}
		l.batch.Drop(block)
		if g := in.tree.graftIn(id, r.heap.Pointer(block)); g != nil {
			dropInstance(g.instance)
		} else if in.tree.info[id].behavior.data == asyncRunType {
			l.work = append(l.work, *(*asyncRun)(r.heap.Pointer(block)))
		}
	})
}

// commit makes heap, with the batch in it, the runner's. That is the point of no
// return.
func (l *loader) commit(heap *alloc.Heap) {
	if heap.Commit(&l.batch) != nil {
		l.Fail(l.tooSmall())
		return
	}
	l.runner.heap, l.committed = heap, true
	for i := range l.work {
		l.work[i].stop()
	}
}

func (l *loader) tooSmall() error {
	return fmt.Errorf("the save needs %d bytes of blocks or more, but %w at %d bytes; raise Config.HeapBytes, as systems.HeapFor says",
		l.batch.Bytes(), alloc.ErrHeapFull, l.runner.config.HeapBytes)
}

// install makes a the record of an agent that has been read.
func (l *loader) install(a *agent, loaded *loadedAgent) {
	r := l.runner
	r.leaveRota(a)
	*a = loaded.agent
	a.entry = r.world.Entry(a.entity)
	if a.is(paced | paused) {
		*r.clock(a) = loaded.clock
	}
	if a.is(paced) {
		r.joinRota(a, int(a.interval), int(a.phase))
	}
	if a.retired() || a.root.last != Running {
		a.rouse()
	}
	r.rewatch(a)
}
