package tree

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// What workers' hooks do to anything but their own agents, kept for the end of the frame.

// An effect is one deferred operation: a function, and whichever of these arguments it needs.
type effect struct {
	apply func(r *Runner, e *effect)
	cause donburi.Entity // the agent whose tick it came from
	to    targetAddress

	variable *layout.Variable
	event    *layout.Event
	value    unsafe.Pointer // of that variable, or the payload of that event
	number   int            // an interval, a number of records or a Status
	argument any
}

// A targetAddress is a Target without its runner and origin.
type targetAddress struct {
	entity donburi.Entity
	group  uint32
	kind   targetKind
}

type targetKind uint8

const (
	oneAgent targetKind = iota
	oneGroup
	allAgents
)

func addressOfTarget(h Agent, w Crowd, isCrowd bool) targetAddress {
	switch {
	case !isCrowd:
		return targetAddress{entity: h.entity}
	case w.everyone:
		return targetAddress{kind: allAgents}
	}
	return targetAddress{group: w.group, kind: oneGroup}
}

func (t targetAddress) includes(a *store.Agent) bool {
	return t.kind == allAgents || t.kind == oneGroup && t.group == a.Group || t.kind == oneAgent && t.entity == a.Entity
}

// handles returns the target as both kinds of handle. t.kind says which of them is valid.
func (t targetAddress) handles(r *Runner) (Agent, Crowd) {
	return r.AgentOf(t.entity), Crowd{runner: r, group: t.group, everyone: t.kind == allAgents}
}

func (e *effect) agent(r *Runner) Agent { return r.AgentOf(e.to.entity) }

func (e *effect) crowd(r *Runner) Crowd {
	_, w := e.to.handles(r)
	return w
}

// An effectList is the effects of one worker in one frame.
type effectList struct {
	effects  []effect
	segments []segment
	values   layout.IdentityMap[valueList] // by variable or event
}

// A segment is a range in one worker's list of effects or asks: the entries that one span of agents added.
type segment struct {
	place    uint32 // of the first agent
	worker   *poolWorker
	from, to int
}

// A valueList is room for values of one type, which is reused from frame to frame.
type valueList struct {
	slice      reflect.Value // when it is full, a larger one takes its place; effects keep the old one alive
	start      unsafe.Pointer
	size       uintptr
	used, room int
}

func (l *valueList) next(typ reflect.Type) unsafe.Pointer {
	if l.used == l.room {
		l.used, l.room, l.size = 0, 2*l.room+1, typ.Size()
		l.slice = reflect.MakeSlice(reflect.SliceOf(typ), l.room, l.room)
		l.start = l.slice.UnsafePointer()
	}
	l.used++
	return unsafe.Add(l.start, uintptr(l.used-1)*l.size) // invariant: that is an element of the slice
}

func (l *valueList) reset() {
	if l.used > 0 {
		l.slice.Clear()
		l.used = 0
	}
}

// add queues an effect of the current agent.
func (w *poolWorker) add(e effect) {
	e.cause = w.serving().Entity
	w.effects = append(w.effects, e)
}

// addWithValue queues an effect, and returns where to put its value at once.
func (w *poolWorker) addWithValue(e effect, id layout.Identity, typ reflect.Type) unsafe.Pointer {
	list := w.values.Get(id)
	if list == nil {
		list = new(valueList)
		w.values.Add(id, list)
	}
	e.value = list.next(typ)
	w.add(e)
	return e.value
}

// writeLater queues a write to a shared variable, and returns where to put the value.
func (w *poolWorker) writeLater(v *layout.Variable, group uint32) unsafe.Pointer {
	e := effect{apply: applyWrite, variable: v, to: targetAddress{group: group, kind: oneGroup}}
	return w.addWithValue(e, v.ID, v.Type)
}

// queuePending turns what the last tick has left pending into effects, and frees its memory.
func (w *poolWorker) queuePending() {
	pending := &w.pending
	if !pending.any {
		return
	}
	for _, f := range pending.frees {
		w.store.FreeSwept(f.block, f.graft)
	}
	for _, err := range pending.errors {
		w.effects = append(w.effects, effect{apply: applyReport, argument: err})
	}
	for _, change := range pending.changes {
		w.effects = append(w.effects, effect{apply: applyChange, cause: change.entity, argument: change.do})
	}
	clear(pending.errors)
	clear(pending.changes)
	*pending = pendingEffects{frees: pending.frees[:0], errors: pending.errors[:0], changes: pending.changes[:0]}
}

// sortEffects puts the effects of all workers in the order of agents.
func (p *workerPool) sortEffects() {
	for _, w := range p.workers {
		p.segments, w.segments = append(p.segments, w.segments...), w.segments[:0]
	}
	slices.SortFunc(p.segments, byPlace)
}

// applyEffects carries out the sorted effects. If a function of the game's panics, the rest are
// left for the next call.
func (r *Runner) applyEffects() {
	p := &r.pool
	for i := range p.segments {
		for s := &p.segments[i]; s.from < s.to; {
			e := &s.worker.effects[s.from]
			s.from++
			e.apply(r, e)
			if r.worker.pending.any {
				r.flushEffects()
			}
		}
	}
	p.clearEffects()
}

func (p *workerPool) clearEffects() {
	p.segments = p.segments[:0]
	for _, w := range p.workers {
		clear(w.effects)
		w.effects, w.segments = w.effects[:0], w.segments[:0]
		for _, list := range w.values.Values {
			list.reset()
		}
	}
}

// blame reports an error of the effect against the agent that caused it, whose hook has returned by now. It
// ignores ErrNoAgent, since the target may have gone meanwhile.
func (e *effect) blame(r *Runner, err error) {
	if err != nil && !errors.Is(err, ErrNoAgent) {
		r.worker.report(&AgentError{Entity: e.cause, Err: fmt.Errorf("at the end of the frame: %w", err)})
	}
}

func applyWrite(r *Runner, e *effect) {
	assign := func(to unsafe.Pointer) { e.variable.Assign(to, e.value) }
	if e.to.kind == oneAgent {
		e.blame(r, write(e.agent(r), e.variable, assign))
	} else {
		e.blame(r, write(e.crowd(r), e.variable, assign))
	}
}

func applyUpdate(r *Runner, e *effect) {
	r.callGame(e.cause, "Update", func() {
		// The function works on a copy, since it may free the value, by Forget.
		v, changed := e.variable, e.value
		p, err := e.crowd(r).locateShared(v, true)
		if err == nil {
			v.Assign(changed, p)
			v.Change(e.argument, changed)
			p, err = e.crowd(r).locateShared(v, true)
		}
		if err == nil {
			v.Assign(p, changed)
		}
		e.blame(r, err)
	})
}

func applyAbort(r *Runner, e *effect)  { e.agent(r).Abort() }
func applyReset(r *Runner, e *effect)  { e.agent(r).Reset() }
func applyPause(r *Runner, e *effect)  { e.agent(r).Pause() }
func applyResume(r *Runner, e *effect) { e.agent(r).Resume() }
func applyForget(r *Runner, e *effect) { e.crowd(r).Forget() }

func applySetInterval(r *Runner, e *effect) { e.blame(r, e.agent(r).SetInterval(e.number)) }
func applyWatch(r *Runner, e *effect)       { e.blame(r, e.agent(r).Watch(e.number)) }

func applyGraft(r *Runner, e *effect) {
	g := e.argument.(deferredGraft)
	e.blame(r, e.agent(r).Graft(g.slot, g.tree))
}

func applyFinish(r *Runner, e *effect) {
	if a := r.agents.find(e.cause); a != nil && !a.Is(store.Leaving) {
		r.callGame(e.cause, "OnFinish", func() { r.config.OnFinish(r.world.Entry(e.cause), Status(e.number)) })
	}
}

func applyReport(r *Runner, e *effect) {
	err := e.argument.(error)
	if fault, ok := err.(*AgentError); ok { //nolint:errorlint // only the engine's own can lack room
		fault.Err = r.explainNoRoom(fault.Err)
	}
	r.worker.report(err)
}

func applyChange(r *Runner, e *effect) {
	r.worker.changeLater(worldChange{e.cause, e.argument.(func(donburi.World))})
}

// queueIfOnWorker queues a call on the agent if a worker's hook is making it, and reports whether it did.
func (h Agent) queueIfOnWorker(e effect) bool {
	w := h.runner.callingWorker(h.origin)
	if w != nil {
		e.to.entity = h.entity
		w.add(e)
	}
	return w != nil
}
