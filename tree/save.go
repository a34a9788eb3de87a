package tree

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

func init() { persist.Codecs.Time = reflect.TypeFor[Time]() }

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

// AppendSave appends all of the agent's state to buf: its running nodes and their data, its written variables,
// what its nodes remember, its claims, waiting events, grafts, interval, pause and random stream. Components
// and shared variables are not included. Call it between frames. After an error it returns buf as it was.
//
// A value whose type cannot be saved is an error while it is in use: see [Tree.CheckSavable].
func (h Agent) AppendSave(buf []byte) ([]byte, error) {
	r := h.runner
	if err := r.checkBetweenFrames(); err != nil {
		return buf, err
	}
	a, err := h.join()
	if err != nil {
		return buf, err
	}
	w := r.saves.NewWriter()
	defer w.Close()
	buf, err = w.AppendAgent(buf, a, layout.Time(r.clock.now))
	return buf, r.afterSave(w, err)
}

// SaveAll writes every agent, the order of their ticks, the shared variables and
// the clock. It writes nothing unless it can save all of that.
func (r *Runner) SaveAll(to io.Writer) error {
	if err := r.prepareSave(); err != nil {
		return err
	}
	progress := persist.Progress{Now: layout.Time(r.clock.now), Step: r.clock.step, Frame: r.clock.frame, Seeds: r.members.seeds}
	for _, change := range r.worker.pending.changes {
		if r.isAlive(change.entity) {
			progress.Despawns = append(progress.Despawns, change.entity)
		}
	}
	if r.hasBudget() {
		r.budget.goesFirst = r.firstOverdue()
		defer func() { r.budget.goesFirst = nil }()
	}
	w := r.saves.NewWriter()
	defer w.Close()
	file, err := w.All(progress)
	if err == nil {
		if _, err = to.Write(file); err != nil {
			err = fmt.Errorf("tree: writing the save: %w", err)
		}
	}
	return r.afterSave(w, err)
}

// prepareSave readies the world for a save. It looks at the agents as the start of a frame does, and calls any
// deferred functions, since a save cannot hold a function.
func (r *Runner) prepareSave() error {
	isDeferred := func(change worldChange) bool { return change.do != nil }
	for r.checkBetweenFrames() == nil {
		if r.applyRoleChanges(r.walk()); !slices.ContainsFunc(r.worker.pending.changes, isDeferred) {
			break
		}
		if isInsideRemoval() {
			return errors.New("tree: a hook has deferred a function, which cannot run during a removal; save once that is over")
		}
		r.changeWorld(r.flushErrorsIfSafe)
	}
	return r.checkBetweenFrames()
}

// afterSave passes a writer's warnings to OnError, and returns err with a persist.Fault turned into an
// AgentError.
func (r *Runner) afterSave(w *persist.Writer, err error) error {
	for _, warning := range w.Warnings {
		r.Report(warning)
	}
	if fault, isFault := err.(*persist.Fault); isFault { //nolint:errorlint // the writer does not wrap it
		return &AgentError{Entity: fault.Entity, Path: fault.Path, Err: fault.Err}
	}
	return err
}

// CheckSavable returns an error that names each node's runtime data, each variable and each event of the tree
// whose type cannot be saved, or nil if there is none. A save is refused only while such a value is in use, so
// call this in a test to learn of it beforehand.
//
// Booleans, numbers and strings can be saved, and so can arrays, slices, maps and structs of them, unexported
// fields included. A type with MarshalBinary and UnmarshalBinary saves itself, also through a pointer; its
// Times are not moved, nor its entities mapped. Channels, functions, interfaces and other pointers cannot be
// saved. A field tagged `bt:"-"` is left out, and comes back zero.
func (t *Tree) CheckSavable() error { return persist.CheckSavable(&t.shape) }

// persistHost adapts a Runner to persist.Host.
type persistHost struct{ r *Runner }

func (r *Runner) newSaves() persist.World {
	return persist.World{
		Host: persistHost{r}, Store: &r.store, Claims: &r.claims.ClaimTable, HeapBytes: r.config.heapBytes(), NewConverter: newConverter,
		NewHeap: func() *alloc.Heap {
			heap, _ := r.config.newHeap() // the size is known to be good
			return heap
		},
	}
}

func (s persistHost) Agents() iter.Seq[*store.Agent]      { return s.r.agents.all() }
func (s persistHost) Crowd() int                          { return s.r.agents.live() }
func (s persistHost) Find(e donburi.Entity) *store.Agent  { return s.r.agents.find(e) }
func (s persistHost) AgentsPerShard(crowd int) int        { return s.r.agentsPerShard(crowd) }
func (s persistHost) Current(t *layout.Tree) *layout.Tree { return s.r.current(t) }

func (s persistHost) IsAlive(e donburi.Entity) bool {
	return s.r.agents.find(e) != nil || s.r.isAlive(e)
}

func (s persistHost) IsGoneForGood(e donburi.Entity) bool {
	return s.r.columns.HasIssued(e) && !s.r.isAlive(e)
}

func (s persistHost) RoleOf(e donburi.Entity) (*store.Role, *donburi.Entry) {
	if role := s.r.componentOf(e); role != nil && !s.r.isBeingRemoved(e) {
		return role, s.r.world.Entry(e)
	}
	return nil, nil
}

func (s persistHost) PaceOf(a *store.Agent) persist.Pace {
	clock := s.r.pacing.clockOf(a)
	pace := persist.Pace{
		Interval: int(clock.interval), LastTurn: layout.Time(clock.lastTurn), PausedAt: layout.Time(clock.pausedAt),
		IsNew: clock.newPace, IsOverdue: clock.overdue, GoesFirst: a == s.r.budget.goesFirst,
	}
	if a.Is(store.Paced) {
		pace.Wait = framesUntilPhase(int(clock.phase), pace.Interval, s.r.clock.frame+1)
	}
	return pace
}
