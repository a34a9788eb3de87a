package tree_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestHistorySaysWhoPreemptedWhom(t *testing.T) {
	first, second := exampleBetween(1, 1), exampleBetween(2, 2)
	a, b, nap := toil("a"), toil("b"), tree.Sleep(time.Second)
	for name, c := range map[string]struct {
		root tree.Node
		want string // in the second frame
	}{
		"a case": {
			tree.Priority(tree.Case(second, a), tree.Otherwise(b)),
			"b:A<Case Otherwise:A<Case +Case +a",
		},
		"no case": {tree.Priority(tree.Case(first, a)), "a:A<Priority Case:A<Priority Priority:F"},
		"a winner": {
			tree.ReactiveFallback(tree.Sequence(tree.Condition("c", second), a), tree.Sequence(b, a)),
			"+Sequence +c c:S +a b:A<a Sequence:A<a",
		},
		"a condition": {
			tree.ReactiveSequence(tree.Condition("c", first), tree.Sequence(a, b)),
			"+c c:F a:A<c Sequence:A<c ReactiveSequence:F",
		},
		"a timeout": {tree.Timeout(time.Second, tree.Sequence(a, b)), "a:A<Timeout Sequence:A<Timeout Timeout:F"},
		"a parallel": {
			tree.Parallel(1, 1, a, b, nap),
			"Sleep:S a:A<Parallel b:A<Parallel Parallel:S",
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLookout(t, c.root)
			l.run(2)
			l.expect(c.want)
		})
	}
}

func TestHistoryOfAStateMachine(t *testing.T) {
	bell := tree.NewEvent[int]("bell")
	l := newLookout(t, tree.StateMachine(tree.State("one", toil("a"), tree.On(bell, "two")), tree.State("two", toil("b"))))
	l.run(1)
	bell.Send(l.agent, 1)
	l.run(1)
	l.expect("a:A<StateMachine State:A<StateMachine +State +b")
}

func TestAbortsFromOutsideHaveNoCause(t *testing.T) {
	guest := tree.MustCompile(tree.Sequence(toil("g"), toil("h")))
	for name, c := range map[string]struct {
		hook   func(*tree.Context)
		errors int
	}{
		"itself":  {func(c *tree.Context) { c.Self().Abort() }, 0},
		"a panic": {func(*tree.Context) { panic("boom") }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLookout(t, tree.Parallel(tree.All, 1, tree.Graft("x"), tree.Graft("y"), toilWith("a", inSecond(2, c.hook))))
			l.ok(errors.Join(l.agent.Graft("x", guest), l.agent.Graft("y", guest)))
			l.run(2)
			l.expect("a:A g:A Sequence:A Graft:A g:A Sequence:A Graft:A Parallel:A")
			sameAs(t, "errors", len(l.errors), c.errors)
			l.errors = nil
		})
	}
	t.Run("Abort", func(t *testing.T) {
		l := newLookout(t, tree.Timeout(time.Hour, toil("a")))
		l.run(2)
		l.agent.Abort()
		l.expect("a:A Timeout:A")
	})
	t.Run("an emptied slot", func(t *testing.T) {
		l := newLookout(t, tree.Sequence(tree.AlwaysSuccess(), tree.AlwaysSuccess(), tree.Graft("x")))
		l.ok(l.agent.Graft("x", guest))
		l.run(1)
		l.ok(l.agent.Graft("x", nil))
		l.run(1)
		l.expect("g:A Sequence:A Graft:F Sequence:F")
	})
}

func TestHistoryLeavesOutRepeats(t *testing.T) {
	l := newLookout(t, tree.Sequence(tree.Condition("c", exampleBetween(1, 2)), tree.AlwaysSuccess()))
	for _, want := range []string{"+Sequence +c c:S +AlwaysSuccess AlwaysSuccess:S Sequence:S", "", "+Sequence +c c:F Sequence:F", ""} {
		l.run(1)
		l.expect(want)
	}
	condition := l.tree.Node(1)
	sameAs(t, "latest", l.snapshot().Latest[condition], tree.Record{Time: tree.Time(3 * time.Second), Node: condition, Status: tree.Failure})
}

func TestHistoryIsBounded(t *testing.T) {
	l := newLookout(t, tree.Sleep(time.Second)) // one record a frame
	for _, limit := range []int{5, 1, 20} {
		l.ok(l.agent.Watch(limit))
		l.run(50)
		history := l.snapshot().History
		sameAs(t, "records", len(history), limit)
		for i, r := range history {
			sameAs(t, "age", l.Now().Sub(r.Time), time.Duration(limit-1-i)*time.Second)
		}
	}
	for _, limit := range []int{-1, 1<<16 + 1} {
		sameAs(t, "refused", l.agent.Watch(limit) != nil, true)
	}
	l.ok(l.agent.Watch(0))
	sameAs(t, "history", l.snapshot().History, nil)
}

func TestWatchBegunMidRun(t *testing.T) {
	quit := toilWith("b", inSecond(3, func(c *tree.Context) { c.Self().Abort() }))
	t.Run("between frames", func(t *testing.T) {
		l := newLookout(t, tree.Timeout(time.Hour, quit))
		l.ok(l.agent.Watch(0))
		l.run(2)
		l.ok(l.agent.Watch(10))
		sameAs(t, "latest", l.snapshot().Latest[l.tree.Node(1)].Status, tree.Running)
		l.run(1)
		l.expect("b:A Timeout:A")
	})
	t.Run("in a hook", func(t *testing.T) {
		var l *lookout
		l = newLookout(t, tree.Sequence(tree.Script(func(c *tree.Context) { l.ok(c.Self().Watch(10)) }), quit))
		l.ok(l.agent.Watch(0))
		l.run(3)
		l.expect("b:A Sequence:A")
	})
}

func TestWatchOutlastsANewTree(t *testing.T) {
	l := newLookout(t, toil("a"))
	l.run(1)
	components.BTAgent.Get(l.entry()).Tree = tree.MustCompile(toil("b"))
	l.run(1)
	l.expect("a:A +b")
	sameAs(t, "nodes in Latest", len(l.snapshot().Latest), 1)
}

func TestWatchOutlastsARestore(t *testing.T) {
	for _, all := range []bool{false, true} {
		l := newLookout(t, tree.Sequence(tree.Sleep(5*time.Second), toil("a")))
		l.run(1)
		var whole bytes.Buffer
		one, err := l.Save(l.entry())
		l.ok(errors.Join(err, l.SaveAll(&whole)))
		l.run(7)
		if all {
			l.ok(l.RestoreAll(&whole))
		} else {
			l.ok(l.Restore(l.entry(), one))
		}
		sameAs(t, "latest of a", l.snapshot().Latest[l.tree.Node(2)].Status, tree.Idle)
		l.run(1)
		l.agent.Abort()
		l.expect("Sleep:A Sequence:A")
	}
}

func TestWatchGoesWithItsAgent(t *testing.T) {
	for name, end := range map[string]func(*lookout){
		"removal": func(l *lookout) { l.entry().Remove() },
		"a late watcher": func(l *lookout) {
			l.World().OnRemove(func(donburi.World, donburi.Entity) { _ = l.agent.Watch(1) })
			l.entry().Remove()
		},
		"no component": func(l *lookout) {
			l.entry().AddComponent(donburi.NewTag())
			l.entry().RemoveComponent(components.BTAgent)
			l.ok(l.agent.Watch(0))
		},
	} {
		for frames := range 2 {
			l := newLookout(t, toil("a"))
			l.run(frames)
			end(l)
			sameAs(t, name+": watches", l.Probe().Watches(), 0)
			_, err := l.agent.Inspect()
			sameAs(t, name+": no agent", errors.Is(err, tree.ErrNoAgent) && errors.Is(l.agent.Watch(1), tree.ErrNoAgent), true)
		}
	}
}

func TestOnlyTheWatchedAgentIsTraced(t *testing.T) {
	var traced []bool
	l := newLookout(t, toilWith("a", func(c *tree.Context) { traced = append(traced, c.IsTraced()) }))
	l.spawn(l.tree)
	l.run(1)
	l.Probe().Profile(true)
	l.run(1)
	l.Probe().Profile(false)
	l.ok(l.agent.Watch(0))
	l.run(1)
	sameAs(t, "traced", traced, []bool{true, false, true, true, false, false})
}
