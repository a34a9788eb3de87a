package tree

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A treePair is the arguments of a Migrate.
type treePair struct{ old, patched *layout.Tree }

// Migrate is [Runner.Replace], but runs go on wherever they can. Inside a frame or a hook it waits
// for the end of a frame, and any error then goes to OnError.
func (r *Runner) Migrate(old, patched *Tree) error {
	r.requireIdle("Migrate")
	pair := treePair{&old.shape, &patched.shape}
	if !r.frame.running && !r.worker.inHook() {
		return r.migrate(pair)
	}
	if waiting := r.frame.migrations; len(waiting) == 0 || waiting[len(waiting)-1] != pair {
		r.frame.migrations = append(r.frame.migrations, pair)
	}
	return nil
}

// runWaitingMigrations runs the migrations that were asked for during a frame. Any that these ask for in turn
// wait for the next frame.
func (r *Runner) runWaitingMigrations() {
	for range r.frame.migrations {
		if len(r.frame.migrations) == 0 { // OnError has called Step
			return
		}
		pair := r.frame.migrations[0]
		r.frame.migrations[0], r.frame.migrations = treePair{}, r.frame.migrations[1:]
		if err := r.migrate(pair); err != nil {
			r.worker.report(err)
		}
		r.flushEffects()
	}
}

// migrate aborts the runs that cannot go on, until none is left, and then moves the agents with no hook called.
func (r *Runner) migrate(pair treePair) (err error) {
	var m *persist.Carry
	var outcome persist.Outcome
	for !r.closed {
		outgoing, incoming := r.resolveReplacement(pair.old, pair.patched)
		if outgoing == incoming {
			r.replace(pair.old, pair.patched)
			break
		}
		if m == nil || !m.IsBetween(outgoing, incoming) { // at first, or if a hook has called Replace
			m = r.saves.NewCarry(outgoing, incoming, layout.Time(r.clock.now))
			defer m.Close()
			outcome.Converter = m.Converter
		}
		r.freePending()
		if !m.Stage(r.agentsToMove(outgoing, incoming)) {
			err = fmt.Errorf("tree: the agents need more room on the patched tree, but %w at %d bytes; raise Config.HeapBytes, as systems.HeapFor says",
				alloc.ErrHeapFull, r.config.heapBytes())
			break
		}
		if len(m.Cuts) == 0 {
			r.installMoves(m)
			r.replace(pair.old, pair.patched)
			outcome.Starts, outcome.Losses = m.Starts, slices.Concat(outcome.Losses, m.Losses)
			break
		}
		// All but the runs are lost only when the agents move, and so are noted again.
		outcome.Losses = append(outcome.Losses, slices.DeleteFunc(m.Losses, func(l persist.Loss) bool { return l.Kind != persist.LostRun })...)
		r.abortCuts(m)
	}
	r.sortByAgent(outcome.Losses)
	r.finishMigration(&outcome)
	return err
}

// agentsToMove returns the agents that may be running the outgoing tree. It leaves out any whose component has
// changed to some third tree.
func (r *Runner) agentsToMove(outgoing, incoming *layout.Tree) []*store.Agent {
	return slices.DeleteFunc(slices.Clone(r.usersOf(outgoing).agents), func(a *store.Agent) bool {
		role := r.componentOf(a.Entity)
		return role == nil || role != a.Component || role.Tree != a.Tree && (role.Tree != incoming || a.Tree != outgoing)
	})
}

func (r *Runner) sortByAgent(losses []persist.Loss) {
	place := func(loss *persist.Loss) uint32 {
		if a := r.agents.find(loss.Entity); a != nil {
			return r.agents.placeOf(a)
		}
		return math.MaxUint32
	}
	for i := 1; i < len(losses); i++ {
		if place(&losses[i]) < place(&losses[i-1]) { // seldom, and sorting would copy each loss many times
			slices.SortStableFunc(losses, func(a, b persist.Loss) int { return cmp.Compare(place(&a), place(&b)) })
			return
		}
	}
}

// abortCuts ends the runs that cannot go on.
func (r *Runner) abortCuts(m *persist.Carry) {
	for cuts := m.Cuts; len(cuts) > 0; {
		a, n := cuts[0].Agent, 1
		for n < len(cuts) && cuts[n].Agent == a {
			n++
		}
		// An earlier agent's hook may have aborted or removed this one. If not, its cuts are still right.
		if a.Entity == cuts[0].Entity && !a.Is(store.Leaving) && a.Root.At != 0 {
			r.shiftTimesByPause(a)
			r.abortAgentsCuts(m, a, cuts[:n])
		}
		cuts = cuts[n:]
	}
}

func (r *Runner) abortAgentsCuts(m *persist.Carry, a *store.Agent, cuts []persist.Cut) {
	c := r.worker.enter()
	defer c.leave()
	c.serve(a, c.step)
	c.mode |= migrating
	for i := range cuts {
		cut := &cuts[i]
		c.enterInstance(cut.Instance)
		c.position = position{}
		c.abort(cut.Branch, c.tree.Nodes[cut.Node].Control)
		m.NoteAborted(cut)
	}
	a.WakeNow()
}

// installMoves updates the agents' records, once the heap holds their new blocks.
func (r *Runner) installMoves(m *persist.Carry) {
	var claimants []*store.Agent
	for i := range m.Moves {
		move := &m.Moves[i]
		a := move.Agent
		hadClaims := r.mayHaveClaims(a)
		if a.HasEvents {
			r.store.DropAllEvents(a)
		}
		a.Tree, a.Root, a.Marks, a.Variables = move.Tree, move.Root, move.Marks, 0
		r.store.PutEvents(a, move.Events)
		if move.Changed || !a.Is(store.Asleep) || a.IsDone() {
			r.wake(a)
		} else {
			a.SleepUntil(a.Due) // a default may have changed
		}
		if a.Is(store.Watched) || r.store.KeepsStarts() {
			r.agentChanged(a)
		}
		if hadClaims || r.mayHaveClaims(a) {
			claimants = append(claimants, a)
		}
	}
	r.relinkClaims(claimants, m.Places, r.seatAsBefore)
}

// finishMigration is called once all agents are installed. It starts the added nodes and reports the losses, so
// it is the first step that calls the game's functions.
func (r *Runner) finishMigration(o *persist.Outcome) {
	if o.Converter == nil {
		return
	}
	for len(o.Starts) > 0 {
		r.startNodes(o)
	}
	for i := range o.Losses {
		loss := lossOf(&o.Losses[i], o.Converter)
		r.callGame(loss.Entity, "OnLoss", func() { r.config.OnLoss(loss) })
	}
	r.flushErrorsIfSafe()
}

// startNodes runs and removes the outcome's starts, until none is left or one has ended its agent's run.
func (r *Runner) startNodes(o *persist.Outcome) {
	c := r.worker.enter()
	defer c.leave()
	noChild := new(store.Branch) // so that a parameter's function cannot reach the running child
	for len(o.Starts) > 0 && !c.is(ended) {
		start := &o.Starts[0]
		o.Starts = o.Starts[1:]
		a, n := r.agents.find(start.Entity), &start.Tree.Nodes[start.Node]
		if a == nil || a.Is(store.Leaving) || !r.store.HasInstance(a, start.Instance) {
			continue
		}
		block := r.store.Heap.Find(start.DataKey(start.Node))
		step := migrationStep(start)
		if step == nil || block == 0 && len(n.Children) > 0 { // an earlier function may have ended it
			continue
		}
		r.shiftTimesByPause(a)
		c.serve(a, c.step)
		c.enterInstance(start.Instance)
		*noChild = store.Branch{At: start.Node}
		c.branch, c.position = noChild, position{node: start.Node, block: block}
		step(c)
		if loss, isLoss := start.LossWithoutPlace(); isLoss && !c.is(ended) && dataOf[store.Ticket](c).State() != store.ClaimHeld {
			o.Losses = append(o.Losses, loss)
		}
	}
}

// migrationStep returns the function that a node must run after a migration, or nil if it has none.
func migrationStep(start *persist.Start) func(*Context) {
	code := &treeOf(start.Tree).code[start.Node]
	switch steps := code.behavior.control; {
	case steps != nil && start.IsNew:
		return steps.startAbove
	case steps != nil:
		return steps.writeAgain
	case code.test == nil:
		return nil
	}
	return func(c *Context) {
		for _, s := range start.Keep {
			var at unsafe.Pointer
			if s.IsOwn {
				at = s.In(c.store.VariablesOf(c.agent, start.Instance), false)
			} else {
				at = c.store.WrittenShared(s.Variable, c.agent.Group)
			}
			if at != nil { // or else an earlier function has had its group forgotten
				defer s.ValueAt(at).Set(value.Clone(s.ValueAt(at)))
			}
		}
		code.test(c)
	}
}
