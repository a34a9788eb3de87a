package workbench

import (
	"fmt"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

const (
	maxBreakpoints = 100

	// A page is told of so many hits in one frame, and of so many agents that it did not watch.
	maxHits, maxFound = 100, 8
)

// breakpoints are those of one page. One pauses the system after the frame in which it is hit.
type breakpoints struct {
	list   []breakpoint
	search *tree.Trace // for those of any agent, or nil
}

func (b *breakpoints) set(v *viewer, list []breakpoint) error {
	if len(list) > maxBreakpoints {
		return fmt.Errorf("%d breakpoints are too many; the limit is %d", len(list), maxBreakpoints)
	}
	for _, point := range list {
		if point.On != "start" && point.On != "end" && point.On != "abort" {
			return fmt.Errorf("cannot break on %.40q; give start, end or abort", point.On)
		}
	}
	b.stop()
	b.list = list
	b.startSearch(v)
	return nil
}

func (b *breakpoints) startSearch(v *viewer) {
	if b.search = nil; slices.ContainsFunc(b.list, func(point breakpoint) bool { return point.Agent == 0 }) {
		b.search = tree.Internal.TraceEach(v.system.probe, maxFound+1, func(s tree.TraceStep) bool { return b.isHit(&v.system.catalog, 0, s) })
	}
}

func (b *breakpoints) stop() {
	for t := b.search; t != nil; t = tree.Internal.NextTrace(t) {
		t.Stop()
	}
}

// watchFound watches the agents that have hit a breakpoint for any.
func (b *breakpoints) watchFound(v *viewer) {
	t := b.search
	if t == nil || t.Entity() == donburi.Null {
		return
	}
	for found := 0; t != nil; t, found = tree.Internal.NextTrace(t), found+1 {
		if t.Entity() == donburi.Null {
			t.Stop()
		} else if found == maxFound || v.watch(t.Entity(), t) != nil {
			t.Stop()
			v.next.MoreHits = true
			v.system.breakFor(v)
		}
	}
	b.startSearch(v)
}

// hitsIn returns the places of those of an agent's steps that hit one.
func (b *breakpoints) hitsIn(trees *catalog, agent agentID, steps []tree.TraceStep) (places []int) {
	if len(b.list) == 0 {
		return nil
	}
	followsFault := false // the aborts that a fault brings are the same hit
	for i, s := range steps {
		if followsFault = followsFault && s.Kind != tree.NodeStarted; !followsFault && b.isHit(trees, agent, s) {
			places, followsFault = append(places, i), s.Kind == tree.FaultReported
		}
	}
	return places
}

func (b *breakpoints) isHit(trees *catalog, agent agentID, s tree.TraceStep) bool {
	var on string
	switch {
	case s.Kind == tree.NodeStarted:
		on = "start"
	case s.Kind == tree.FaultReported && !s.Node.IsZero() || s.Status == tree.Aborted:
		on = "abort"
	case s.Kind == tree.NodeEnded:
		on = "end"
	default:
		return false
	}
	t := trees.get(s.Node.Tree())
	isAt := func(item int) bool {
		return slices.ContainsFunc(b.list, func(point breakpoint) bool {
			return point.On == on && point.Node == t.keys[item] && (point.Agent == 0 || point.Agent == agent)
		})
	}
	if s.Kind != tree.FaultReported {
		return t.isOuter(s.Node) && isAt(t.ItemOf(s.Node))
	}
	for item := t.ItemOf(s.Node); item >= 0; item = t.Items[item].Parent { // a fault aborts all that is above it
		if isAt(item) {
			return true
		}
	}
	return false
}
