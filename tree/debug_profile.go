package tree

import (
	"slices"
	"time"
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
	o := &p.runner.observers
	o.profile = nil
	if on {
		o.profile = &profile{costs: map[*Tree][]Cost{}, began: time.Now()}
	}
	o.changed()
}

// Costs returns the cost of each node of t, by its index, since [Probe.Profile]
// started. It returns nil if that is off.
func (p Probe) Costs(t *Tree) []Cost {
	p.runner.requireIdle("Probe.Costs")
	profile := p.runner.observers.profile
	if profile == nil || t == nil || t.Len() == 0 {
		return nil
	}
	return slices.Clone(profile.costsOf(t)[rootID:])
}

// A profile is the costs that have been measured.
type profile struct {
	costs   map[*Tree][]Cost // by node id
	began   time.Time
	charged time.Duration // since it began
}

func (p *profile) costsOf(t *Tree) []Cost {
	if p.costs[t] == nil {
		p.costs[t] = make([]Cost, len(t.nodes))
	}
	return p.costs[t]
}

// charge adds the time since the last call to the cost of a node, or of none for
// zero. The profile may be nil.
func (p *profile) charge(t *Tree, id nodeID) {
	if p == nil {
		return
	}
	now := time.Since(p.began) // only ever measured, never acted on
	if id != 0 {
		p.costsOf(t)[id].Time += now - p.charged
	}
	p.charged = now
}
