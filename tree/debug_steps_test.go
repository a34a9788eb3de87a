package tree_test

import (
	"errors"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
)

func TestTraceEachFindsSeveralAgentsInOneFrame(t *testing.T) {
	l := newLookout(t, tree.Sequence(tree.Condition("c", isHungry), toil("eat")), hunger)
	second, third, fourth := l.spawn(l.tree), l.spawn(l.tree), l.spawn(l.tree)
	trace := tree.Internal.TraceEach(l.Probe(), 2, func(s tree.TraceStep) bool { return s.Node.Name() == "eat" })
	l.run(1)
	sameAs(t, "a next trace too soon", tree.Internal.NextTrace(trace) != nil, false)
	l.ok(errors.Join(second.Set("hunger", 5), third.Set("hunger", 6), fourth.Set("hunger", 7)))
	l.run(1)
	sameAs(t, "the first", trace.Entity(), second.Entity())
	sameAs(t, "the next", tree.Internal.NextTrace(trace).Entity(), third.Entity())
	sameAs(t, "its steps", told(tree.Internal.NextTrace(trace).Take()), "c:S[{hunger 6} {limit 1}]")
	sameAs(t, "one too many", tree.Internal.NextTrace(tree.Internal.NextTrace(trace)) != nil, false)
}
