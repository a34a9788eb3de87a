package workbench

import (
	"fmt"
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

const maxBreakpoints = 100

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
		b.search = v.system.probe.TraceFirst(func(s tree.TraceStep) bool { return b.isHit(&v.system.catalog, 0, s) })
	}
}

func (b *breakpoints) stop() {
	if b.search != nil {
		b.search.Stop()
	}
}

// takeFound returns the trace of an agent that has hit a breakpoint for any, or nil.
func (b *breakpoints) takeFound(v *viewer) *tree.Trace {
	found := b.search
	if found == nil || found.Entity() == donburi.Null {
		return nil
	}
	b.startSearch(v)
	return found
}

// firstHit returns the place of the first of an agent's steps that hits one, or -1. A page has one hit at a time.
func (b *breakpoints) firstHit(v *viewer, agent uint32, steps []tree.TraceStep) int {
	if len(b.list) == 0 || v.next.Hit != nil {
		return -1
	}
	return slices.IndexFunc(steps, func(s tree.TraceStep) bool { return b.isHit(&v.system.catalog, agent, s) })
}

func (b *breakpoints) isHit(trees *catalog, agent uint32, s tree.TraceStep) bool {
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
