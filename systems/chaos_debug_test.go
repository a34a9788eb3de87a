package systems_test

import (
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// debug does between two frames what a debugger does, and checks what it sees.
func (w *chaos) debug() {
	switch w.dice.IntN(4) {
	case 0:
		if trace, err := w.AgentOf(pick(w, w.entities...)).Trace(); err == nil {
			w.traces = append(w.traces, trace)
		}
	case 1:
		w.traces = append(w.traces, w.Probe().TraceFirst(func(s tree.TraceStep) bool { return s.Status == tree.Aborted }))
	case 2:
		if len(w.traces) > 0 {
			stopped := pick(w, w.traces...)
			stopped.Stop()
			w.traces = slices.DeleteFunc(w.traces, func(other *tree.Trace) bool { return other == stopped })
		}
	}
	for _, trace := range w.traces {
		started := map[tree.NodeRef]bool{} // the leaves that have, and have not ended
		for _, step := range trace.Take() {
			if (step.Kind == tree.NodeStarted || step.Kind == tree.NodeEnded) && step.Node.Size() == 1 {
				started[step.Node] = step.Kind == tree.NodeStarted
			}
			w.require(step.Node.Index() < 0 || step.Node.Index() < step.Node.Tree().Len(), "the step %+v is of no node", step)
			w.require(step.By.Index() < 0 || step.By.Index() < step.By.Tree().Len(), "the step %+v is by no node", step)
		}
		// After a migration, a run goes on as another node's.
		if snapshot, err := w.AgentOf(trace.Entity()).Peek(); err == nil && !w.hasMigrated && w.states[trace.Entity()].renewed < w.frame {
			for n, isStarted := range started {
				isRunning := slices.ContainsFunc(snapshot.Running, func(r tree.RunningNode) bool { return r.Node == n })
				w.require(!isStarted || isRunning, "%v has started in a trace and not ended, yet it is not running", n.Path())
			}
		}
	}
	w.hasMigrated = false
	for t, outcomes := range w.Probe().Outcomes() {
		census := w.Probe().Census(t)
		for i, o := range outcomes {
			isWhole := o.Starts >= o.Successes+o.Failures+o.Aborts+int64(census[i]) && (o.Failures > 0) == (o.Failed != donburi.Null)
			w.require(isWhole, "%s has the outcomes %+v, and %d agents in it", t.Node(i).Path(), o, census[i])
		}
	}
	w.Probe().Survey(0, len(w.entities), func(e donburi.Entity, _ *tree.Tree, running []tree.RunningNode) {
		snapshot, err := w.AgentOf(e).Inspect()
		same := func(a, b tree.RunningNode) bool {
			return a.Node == b.Node && a.Depth == b.Depth && a.Since == b.Since && a.Since <= w.Now()
		}
		w.require(err != nil || w.states[e].renewed == w.frame || slices.EqualFunc(running, snapshot.Running, same), "%v: a survey has %v, and a snapshot %v", e, running, snapshot.Running)
	})
}
