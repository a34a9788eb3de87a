package releasetest

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// observe logs all that can be seen after a frame which began at a time.
func (g *game) observe(before tree.Time) {
	if g.trace == nil {
		return
	}
	// What is long and only adds up is logged every few frames.
	inFull := g.watched && (g.frame%8 == 0 || g.frame == g.frames)
	probe := g.system.Probe()
	for _, e := range probe.Agents() {
		g.observeAgent(e, before, inFull)
	}
	for _, t := range g.trees() {
		g.trace.line("census", t.Name())
		for index, agents := range probe.Census(t) {
			if agents != 0 {
				g.trace.add(index, "has", agents)
			}
		}
		if inFull {
			g.trace.line("ticks", t.Name())
			for _, cost := range probe.Costs(t) {
				g.trace.add(cost.Ticks)
			}
		}
	}
}

func (g *game) observeAgent(e donburi.Entity, before tree.Time, inFull bool) {
	t, agent := g.trace, g.system.AgentOf(e)
	t.line(g.label(e), agent.Status(), agent.IsPaused(), agent.Interval())
	for _, path := range agent.Running() {
		t.add(path)
	}
	snapshot, err := agent.Inspect()
	g.check(err)
	t.add(snapshot.Status, snapshot.Time)
	for _, n := range snapshot.Running {
		t.line("  running", n.Depth, n.Node, tree.Format(n.Data))
		if g.onNode != nil {
			g.onNode(n.Node, true)
		}
	}
	g.logValues("  variables", snapshot.Variables)
	g.logValues("  queue", snapshot.Queue)
	if g.watched {
		g.logHistory(snapshot.History, before)
	}
	if inFull {
		g.logLatest(snapshot.Latest)
	}
}

func (g *game) logValues(title string, values []tree.NamedValue) {
	if len(values) > 0 {
		g.trace.line(title)
	}
	for _, v := range values {
		g.trace.add(v.Name, v.Value)
	}
}

// logHistory leaves out the records that earlier frames have logged.
func (g *game) logHistory(history []tree.Record, from tree.Time) {
	g.trace.line("  history of", len(history))
	for _, r := range history {
		if r.Time >= from {
			g.trace.line("   ", r.Time, r.Node, r.Status, "by", r.By)
		}
	}
}

func (g *game) logLatest(latest map[tree.NodeRef]tree.Record) {
	g.trace.line("  latest of", len(latest))
	for _, t := range g.trees() {
		for i := range t.Len() {
			if r, ok := latest[t.Node(i)]; ok {
				g.trace.line("   ", r.Time, r.Node, r.Status, "by", r.By)
			}
		}
	}
}
