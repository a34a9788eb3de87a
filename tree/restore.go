package tree

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A RestoreOption is a setting for a restore.
type RestoreOption func(*persist.Options)

// MapEntities says which entity has taken the place of each entity in the save, be it an agent or a value in
// runtime data, variables or events. Returning donburi.Null leaves that agent out. By default entities stay the
// same. An entity that was dead at the time of the save is dead afterwards, whatever it is mapped to.
func MapEntities(successor func(old donburi.Entity) donburi.Entity) RestoreOption {
	return func(o *persist.Options) { o.MapEntity = successor }
}

// WithGrafts supplies the trees that the save may have in [Graft] slots. The system that made the save knows
// them already, for its latest 4,096 saves with grafts or shared variables. Give each such tree a [Name] of its
// own, since a save cannot tell apart trees that differ only in their hooks.
func WithGrafts(trees ...*Tree) RestoreOption {
	return func(o *persist.Options) {
		for _, t := range trees {
			o.Grafts = append(o.Grafts, shapeOf(t))
		}
	}
}

// Migrate lets a restore go ahead even if the tree has been patched so that something is lost. The agent
// restarts as little as it can, and Config.OnLoss is told. Without this option, such a restore returns
// [ErrTreeChanged]; a patch that loses nothing needs no option. docs/patches.md has the rules.
func Migrate() RestoreOption { return func(o *persist.Options) { o.AcceptsLoss = true } }

func (r *Runner) newReader(options []RestoreOption) *persist.Reader {
	r.freePending()
	rd := r.saves.NewReader()
	for _, option := range options {
		if option != nil {
			option(&rd.Options)
		}
	}
	return rd
}

// Restore gives the agent the state in a save of one agent, in place of its own. Its entity must have the tree
// that the saved agent had, or a patched one. Every [Time] moves with the clock, and the saved agent's own
// entity becomes this one. A claim keeps its turn if the agent still has that very claim; otherwise a holder
// takes a free place, and any other claim queues last.
//
// Call it between frames. It runs no hook, not even the OnTerminate of the nodes that it replaces, and cancels
// any [Async] work. Only if the heap is full does it first look for other agents that have left, which then get
// their OnTerminate hooks as at the start of a frame.
//
// After an error the agent is exactly as it was. The error may wrap [ErrDamagedSave], [ErrNewerSave],
// [ErrTreeChanged], [ErrNoAgent] or alloc.ErrHeapFull.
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
	if _, isAgent := h.role(); !isAgent || r.isBeingRemoved(h.entity) {
		return h.fail(ErrNoAgent)
	}
	rd := r.newReader(options)
	defer rd.Close()
	err := rd.ReadAgent(data, h.entity, layout.Time(r.clock.now))
	a := r.agents.find(h.entity)
	if err == nil {
		err = rd.CommitAgent(a)
	}
	if err != nil {
		return h.fail(fmt.Errorf("restoring: %w", err))
	}
	loaded := &rd.Agents[0]
	if a == nil {
		a = r.agents.add(h.entity, nil, r.store.ShardOf(loaded.Instance))
		splitMix(&r.members.seeds) // as if it had joined first
	}
	r.pacing.stop(a)
	r.agents.setGroup(a, loaded.Group)
	r.install(a, loaded, rd.Extras)
	r.shortage.advice, r.users = nil, nil
	r.relinkClaims([]*store.Agent{a}, nil, r.seatAsNewcomer)
	r.finishMigration(&rd.Outcome)
	return nil
}

// RestoreAll reads one save of a whole system, and gives the runner that state,
// clock included. Each saved agent's entity must be in the world with the tree
// that it had, or a patched one. Other agents start afresh in the next frame.
//
// It runs no hook, and cancels any [Async] work. After an error everything is
// exactly as it was.
func (r *Runner) RestoreAll(from io.Reader, options ...RestoreOption) error {
	if err := r.checkBetweenFrames(); err != nil {
		return err
	}
	rd := r.newReader(options)
	defer rd.Close()
	err := rd.ReadAll(from)
	if err == nil {
		err = rd.CommitAll()
	}
	if err != nil {
		return fmt.Errorf("tree: restoring: %w", err)
	}

	r.clock, r.members.seeds = clock{Time(rd.Now), rd.Step, rd.Frame}, rd.Seeds
	r.members.changed, r.shortage, r.users = r.members.changed[:0], shortage{}, nil
	r.worker.pending.changes = slices.Delete(r.worker.pending.changes, 0, len(r.worker.pending.changes))
	r.pool.clearEffects()
	for _, e := range rd.Despawns {
		r.worker.changeLater(worldChange{entity: e})
	}
	r.agents.reset()
	for _, load := range r.pacing.phaseLoad {
		clear(load)
	}
	var claimants []*store.Agent
	for i, extras := 0, rd.Extras; i < len(rd.Agents); i++ {
		loaded, own := &rd.Agents[i], extras[:0]
		if len(extras) > 0 && extras[0].Agent == i {
			if own, extras = extras[:1], extras[1:]; own[0].Pace.GoesFirst {
				r.agents.putOffFrom = uint32(i)
			}
		}
		a := r.agents.add(loaded.Entity, nil, r.store.ShardOf(loaded.Instance))
		if r.install(a, loaded, own); r.mayHaveClaims(a) {
			claimants = append(claimants, a)
		}
	}
	r.claims = worldClaims{}
	r.claims.Turns = rd.Turns
	r.relinkClaims(claimants, rd.Places, r.seatAsBefore)
	r.finishMigration(&rd.Outcome)
	return nil
}

// install copies an agent that has been read from a save into the record a. extras has at most one element.
func (r *Runner) install(a, loaded *store.Agent, extras []persist.Extra) {
	*a = *loaded
	for i := range extras {
		r.store.PutEvents(a, extras[i].Events)
		pace := &extras[i].Pace
		if a.Is(store.Paced | store.Paused) {
			*r.pacing.clockOf(a) = agentClock{lastTurn: Time(pace.LastTurn), pausedAt: Time(pace.PausedAt), newPace: pace.IsNew, overdue: pace.IsOverdue}
		}
		if a.Is(store.Paced) {
			r.pacing.start(a, pace.Interval, int((r.clock.frame+1+uint64(pace.Wait))%uint64(pace.Interval)))
		}
	}
	if a.Root.Last != layout.Running || a.HasEvents || a.IsDone() {
		r.wake(a)
	}
	r.agentChanged(a)
}
