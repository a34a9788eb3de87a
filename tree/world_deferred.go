package tree

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// What workers' hooks do to anything but their own agents, kept for the end of the frame.

// An effect is one such thing: a function, and whichever arguments that needs.
type effect struct {
	apply func(r *Runner, e *effect)
	cause donburi.Entity // the agent whose tick it came from

	agent   Agent
	crowd   Crowd
	isCrowd bool

	variable *layout.Variable
	event    *layout.Event
	values   *valueList // has its value or payload,
	index    int        // at this index
	number   int        // an interval, a number of records or a Status
	slot     string
	ticket   store.Ticket
	argument any // of a pointer's size, so that it is stored without allocating
}

func (e *effect) target() Target {
	if e.isCrowd {
		return &e.crowd
	}
	return &e.agent
}

// copyValue copies the effect's value or payload to p.
func (e *effect) copyValue(p unsafe.Pointer) {
	from := e.values.slice.Index(e.index)
	value.At(from.Type(), p).Set(from)
}

// An effectList is the effects of one worker in one frame.
type effectList struct {
	effects  []effect
	segments []segment
	values   layout.IdentityMap[valueList] // by variable or event
}

// A segment is the effects of the agents in one span.
type segment struct {
	place    uint32 // of the first agent
	worker   *poolWorker
	from, to int
}

// A valueList is values of one type. Its memory is reused from frame to frame.
type valueList struct{ slice reflect.Value }

// add queues an effect of the current agent.
func (w *poolWorker) add(e effect) {
	e.cause = w.serving().Entity
	w.effects = append(w.effects, e)
}

// addWithValue queues an effect, and returns where to put its value at once.
func (w *poolWorker) addWithValue(e effect, id layout.Identity, typ reflect.Type) unsafe.Pointer {
	if e.values = w.values.Get(id); e.values == nil {
		e.values = &valueList{reflect.New(reflect.SliceOf(typ)).Elem()}
		w.values.Add(id, e.values)
	}
	slice := e.values.slice
	e.index = slice.Len()
	slice.Grow(1)
	slice.SetLen(e.index + 1)
	w.add(e)
	return slice.Index(e.index).Addr().UnsafePointer()
}

// writeLater queues a write to a shared variable, and returns where to put the value.
func (w *poolWorker) writeLater(v *layout.Variable, group uint32) unsafe.Pointer {
	e := effect{apply: applyWrite, variable: v, crowd: w.runner.Group(group), isCrowd: true}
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
	slices.SortFunc(p.segments, func(a, b segment) int { return cmp.Compare(a.place, b.place) })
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
			list.slice.Clear()
			list.slice.SetLen(0)
		}
	}
}

// blame reports an error of the effect, which its hook could not be given. An agent that has gone
// meanwhile is no fault.
func (e *effect) blame(r *Runner, err error) {
	if err != nil && !errors.Is(err, ErrNoAgent) {
		r.worker.report(&AgentError{Entity: e.cause, Err: fmt.Errorf("at the end of the frame: %w", err)})
	}
}

func applySend(_ *Runner, e *effect) { send(e.target(), e.event, e.copyValue) }

func applyWrite(r *Runner, e *effect) { e.blame(r, write(e.target(), e.variable, e.copyValue)) }

func applyUpdate(r *Runner, e *effect) {
	r.callGame(e.cause, "Update", func() {
		// The function works on a copy, since it may free the value, by Forget.
		v, changed := e.variable, e.values.slice.Index(e.index).Addr().UnsafePointer()
		p, err := e.crowd.locateShared(v, true)
		if err == nil {
			v.Assign(changed, p)
			v.Change(e.argument, changed)
			p, err = e.crowd.locateShared(v, true)
		}
		if err == nil {
			v.Assign(p, changed)
		}
		e.blame(r, err)
	})
}

func applyAbort(_ *Runner, e *effect)  { e.agent.Abort() }
func applyReset(_ *Runner, e *effect)  { e.agent.Reset() }
func applyPause(_ *Runner, e *effect)  { e.agent.Pause() }
func applyResume(_ *Runner, e *effect) { e.agent.Resume() }
func applyForget(_ *Runner, e *effect) { e.crowd.Forget() }

func applySetInterval(r *Runner, e *effect) { e.blame(r, e.agent.SetInterval(e.number)) }
func applyWatch(r *Runner, e *effect)       { e.blame(r, e.agent.Watch(e.number)) }
func applyGraft(r *Runner, e *effect)       { e.blame(r, e.agent.Graft(e.slot, e.argument.(*Tree))) }

func applyFinish(r *Runner, e *effect) {
	if a := r.agents.find(e.cause); a != nil && !a.Is(store.Leaving) {
		r.callGame(e.cause, "OnFinish", func() { r.config.OnFinish(r.world.Entry(e.cause), Status(e.number)) })
	}
}

func applyReport(r *Runner, e *effect) {
	err := e.argument.(error)
	if fault, ok := err.(*AgentError); ok { //nolint:errorlint // only the engine's own can lack room
		fault.Err = r.explain(fault.Err)
	}
	r.worker.report(err)
}

func applyChange(r *Runner, e *effect) {
	r.worker.changeLater(worldChange{e.cause, e.argument.(func(donburi.World))})
}

// queueIfOnWorker queues a call on the agent if a worker's hook is making it, and reports whether so.
func (h Agent) queueIfOnWorker(e effect) bool {
	w := h.runner.caller(h.origin)
	if w != nil {
		e.agent = h
		w.add(e)
	}
	return w != nil
}
