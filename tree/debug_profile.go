package tree

import (
	"slices"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Cost is the real time that all agents have spent in one node, not counting its
// children. Sequences, fallbacks and the like are only jumps, and have none.
type Cost struct {
	Time  time.Duration
	Ticks int
}

// Profile starts to measure costs, from zero, or stops. While it is on, each node's
// tick reads the clock twice, and the costs include about one such reading a tick.
func (p Probe) Profile(on bool) {
	p.runner.requireIdle("Probe.Profile")
	p.runner.removeObserver(donburi.Null, p.settings.profile)
	if p.settings.profile = nil; on {
		p.settings.profile = &profile{costs: map[*Tree][]Cost{}, began: time.Now()}
		p.runner.addObserver(donburi.Null, p.settings.profile)
	}
}

// Costs returns the cost of each node of t, by its index, since [Probe.Profile]
// started. It returns nil if that is off.
func (p Probe) Costs(t *Tree) []Cost {
	p.runner.requireIdle("Probe.Costs")
	profile := p.settings.profile
	if profile == nil || t == nil || t.Len() == 0 {
		return nil
	}
	return slices.Clone(profile.costsOf(t)[layout.RootID:])
}

// A profile is the costs that have been measured.
type profile struct {
	costs   map[*Tree][]Cost // by node id
	began   time.Time
	charged time.Duration // since it began

	isStarting bool // whether the time since then has gone to starting a node, and so perhaps to an OnStart
}

func (p *profile) costsOf(t *Tree) []Cost {
	if p.costs[t] == nil {
		p.costs[t] = make([]Cost, len(t.shape.Nodes))
	}
	return p.costs[t]
}

func (p *profile) wantsDetail() bool { return false }

func (p *profile) observe(c *Context, step TraceStep) {
	t, id := c.tree, step.Node.id
	switch step.Kind {
	case tickBegan:
		p.charge(t, 0)
	case NodeStarted, nodeTicked: // the time so far was that of the parent that has led here
		if p.isStarting {
			p.charge(t, 0)
		} else {
			p.charge(t, t.Nodes[t.TopOf(id)].Parent)
		}
		if p.isStarting = step.Kind == NodeStarted; !p.isStarting {
			p.costsOf(step.Node.tree)[id].Ticks++
		}
	case NodeEnded, nodeRunning:
		if step.Status != Aborted && t.Nodes[id].Kind != layout.FlowKind {
			p.charge(t, id)
		}
	}
}

// charge adds the time since the last call to the cost of a node, or of none for zero.
func (p *profile) charge(t *layout.Tree, id layout.NodeID) {
	now := time.Since(p.began) // only ever measured, never acted on
	if id != 0 {
		p.costsOf(treeOf(t))[id].Time += now - p.charged
	}
	p.charged = now
}
