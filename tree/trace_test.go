package tree_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

func (l *lookout) trace() *tree.Trace {
	l.t.Helper()
	trace, err := l.agent.Trace()
	l.ok(err)
	return trace
}

// told writes the steps other than starts: "a:S" is an end, "a?true" an answer, and reads follow in brackets.
func told(steps []tree.TraceStep) string {
	var words []string
	for _, s := range steps {
		word := s.Node.Name() + s.Node.Label()
		switch s.Kind {
		case tree.NodeStarted:
			continue
		case tree.NodeEnded:
			word += ":" + letter(s.Status)
		case tree.TestAnswered:
			word += fmt.Sprintf("?%s%v", s.Name, s.Value)
		default:
			word += fmt.Sprintf("!%v %s%v", s.Kind, s.Name, s.Value)
		}
		if s.Reads != nil {
			word += fmt.Sprint(s.Reads)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

var hunger = tree.NewVar("hunger", 0)

func isHungry(c *tree.Context) bool { return hunger.Get(c) > tree.Reading(c, "limit", 1) }

func TestTraceTellsAnswersAndReads(t *testing.T) {
	ping := tree.NewEvent[int]("ping")
	score := func(c *tree.Context) float64 { return float64(hunger.Get(c)) }
	const fed, hungry = "[{hunger 0} {limit 1}]", "[{hunger 5} {limit 1}]"
	for name, test := range map[string]struct {
		root          tree.Node
		first, second string // hunger is 5 in the second frame
	}{
		"Priority": {
			tree.Priority(tree.Case(isHungry, toil("eat")).Named("1"), tree.Case(true, toil("walk")).Named("2")),
			"Case1?false" + fed + " Case2?true", "Case1?true" + hungry + " walk:A Case2:A",
		},
		"condition": {tree.Condition("c", isHungry), "c:F" + fed, "c:S" + hungry},
		"WaitUntil": {tree.WaitUntil(isHungry), "WaitUntil?false" + fed, "WaitUntil?true" + hungry + " WaitUntil:S"},
		"guards": {
			toil("a").SkipIf(isHungry).While(func(c *tree.Context) bool { return !isHungry(c) }),
			"Guarded?SkipIffalse" + fed + " Guarded?Whiletrue" + fed, "Guarded?Whilefalse" + hungry + " a:A Guarded:K",
		},
		"Precondition": {tree.Precondition(isHungry, tree.Running, toil("a")), "Precondition?false" + fed, "Precondition?true" + hungry},
		"machine": {
			tree.StateMachine(tree.State("a", toil("walk"), tree.When(isHungry, "b")), tree.State("b", toil("eat"))),
			"Statea?bfalse" + fed, "Statea?btrue" + hungry + " walk:A Statea:A",
		},
		"Utility": {
			tree.Utility(0, tree.Scored(9, toil("walk")), tree.Scored(score, toil("eat"))),
			"Scored?9 Scored?0[{hunger 0}]", "Scored?9 Scored?5[{hunger 5}]",
		},
		"Cooldown": {tree.Cooldown(3*time.Second, tree.AlwaysSuccess()), "AlwaysSuccess:S Cooldown:S", "Cooldown:F[{time left 1.999997139s}]"},
		"service": {
			tree.Service("", 0, func(c *tree.Context) { tree.Reading(c, "other", 0) }, tree.Priority(tree.Case(isHungry, toil("a")), tree.Otherwise(toil("b")))),
			"Case?false" + fed, "Case?true" + hungry + " b:A Otherwise:A",
		},
		"event": {
			tree.Sequence(tree.SendEvent(ping, tree.ToSelf, tree.Const(7)), tree.WaitForEvent(ping), tree.EventWithin(ping, 0)),
			"SendEvent:S", "!event ping7 WaitForEvent:S EventWithin:S[{last ping 2s}] Sequence:S",
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLookout(t, test.root, hunger)
			trace := l.trace()
			l.run(1)
			sameAs(t, "first", told(trace.Take()), test.first)
			l.ok(l.agent.Set("hunger", 5))
			l.run(1)
			sameAs(t, "second", told(trace.Take()), test.second)
		})
	}
}

func TestTraceTellsAFault(t *testing.T) {
	l := newLookout(t, tree.Sequence(toilWith("a", func(c *tree.Context) { hunger.Get(c); c.Fail(errors.New("no path")) })), hunger)
	trace := l.trace()
	l.run(1)
	sameAs(t, "steps", told(trace.Take()), "a!fault no path[{hunger 0}] a:A Sequence:A")
	l.errors = nil
}

func TestTracesAndWatchesDoNotEndEachOther(t *testing.T) {
	l := newLookout(t, tree.AlwaysSuccess())
	first, second := l.trace(), l.trace()
	l.ok(l.agent.Watch(0))
	first.Stop()
	l.run(1)
	sameAs(t, "stopped", told(first.Take()), "")
	sameAs(t, "going on", told(second.Take()), "AlwaysSuccess:S")
	l.ok(l.agent.Watch(5))
	second.Stop()
	l.run(1)
	l.expect("+AlwaysSuccess AlwaysSuccess:S")
}

func TestTraceIsBounded(t *testing.T) {
	l := newLookout(t, tree.AlwaysSuccess())
	trace := l.trace()
	l.run(tree.MaxTraceSteps)
	sameAs(t, "steps", len(trace.Take()), tree.MaxTraceSteps)
}

func TestTraceFirstLandsOnTheFirstAgentWithItsWholeTick(t *testing.T) {
	l := newLookout(t, tree.Sequence(tree.Condition("c", isHungry), toil("eat")), hunger)
	second, third := l.spawn(l.tree), l.spawn(l.tree)
	trace := l.Probe().TraceFirst(func(s tree.TraceStep) bool { return s.Node.Name() == "eat" })
	l.run(2)
	sameAs(t, "before", trace.Entity(), donburi.Null)
	l.ok(errors.Join(second.Set("hunger", 5), third.Set("hunger", 6)))
	l.run(1)
	second.Abort()
	sameAs(t, "agent", trace.Entity(), second.Entity())
	sameAs(t, "steps", told(trace.Take()), "c:S[{hunger 5} {limit 1}] eat:A Sequence:A")
}

func TestRandomTreesMatchTheInterpreterWhileTraced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMatch(t, 2)
		m.Probe().KeepAges()
		m.Probe().TraceFirst(func(s tree.TraceStep) bool { return s.Status == tree.Aborted })
		m.play(t, 20, func(tree.Agent) {})
	})
}

func TestDetailsSayWhatANodeWaitsFor(t *testing.T) {
	seats := tree.NewPool[string]("seats", 1)
	l := newLookout(t, tree.Timeout(9*time.Second, tree.ParallelAll(1,
		tree.Delay(0, tree.Sleep(4*time.Second)),
		tree.StateMachine(tree.State("s", tree.WaitForEvent(tree.NewEvent[int]("go")))),
		tree.Timeout(0, tree.Claim(seats, tree.Const("inn"), toil("sit"))),
	)))
	other := l.spawn(l.tree)
	l.run(1)
	details := func(a tree.Agent) (all []string) {
		s, err := a.Inspect()
		l.ok(err)
		for _, n := range s.Running {
			if n.Detail != "" {
				all = append(all, fmt.Sprint(n.Detail, " ", n.Until.Sub(0).Round(time.Second)))
			}
		}
		return all
	}
	sameAs(t, "holder", details(l.agent), []string{"times out 10s", "ends 5s", "waits for the event go 0s", `holds a place of seats "inn" 0s`, "1 0s"})
	other.Pause()
	l.run(2)
	sameAs(t, "paused waiter", details(other), []string{"times out 12s", "ends 7s", "waits for the event go 0s", `waits for a place of seats "inn", held by #1 0s`})
}

func TestSetAndSendByName(t *testing.T) {
	inner, shared, ping := tree.NewVar("count", 0), tree.NewWorldVar("alarm", false), tree.NewEvent[string]("ping")
	l := newLookout(t, tree.SubTree("sub", toil("a"), inner), shared, ping)
	l.ok(errors.Join(l.agent.Set("sub/count", 3), l.agent.Set("alarm", true), l.agent.Send("ping", "hi"), l.agent.Send("ping", nil)))
	sameAs(t, "variables", l.snapshot().Variables, []tree.NamedValue{{Name: "alarm", Value: true}, {Name: "sub/count", Value: 3}})
	sameAs(t, "queue", l.snapshot().Queue, []tree.NamedValue{{Name: "ping", Value: "hi"}, {Name: "ping", Value: ""}})
	sameAs(t, "events", l.tree.Events(), []tree.NamedValue{{Name: "ping", Value: ""}})
	for want, err := range map[string]error{
		`no variable "count"`:         l.agent.Set("count", 1),
		"its type is bool, not int":   l.agent.Set("alarm", 1),
		`no event "pong"`:             l.agent.Send("pong", nil),
		"its type is string, not int": l.agent.Send("ping", 1),
		"no such agent":               tree.Agent{}.Set("alarm", true),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSnapshotMarshalsWhateverItHolds(t *testing.T) {
	l := newLookout(t, tree.Sleep(time.Second+time.Second/2), tree.Name("t"),
		hunger, tree.NewVar("odd", math.NaN()), tree.NewVar("pipe", make(chan int)), tree.NewVar("wait", time.Second))
	l.Probe().KeepAges()
	l.run(1)
	l.agent.Pause()
	text, err := json.Marshal(l.snapshot())
	l.ok(err)
	source, _ := json.Marshal(l.tree.Node(0).Source().String())
	sameAs(t, "JSON", string(text), `{"tree":"t","time":1,"status":"Running","paused":true,`+
		`"running":[{"node":"t/Sleep","source":`+string(source)+`,"depth":0,"since":1,"detail":"ends","until":2.49999857}],`+
		`"variables":[{"name":"hunger","value":0},{"name":"odd","value":"NaN"},{"name":"pipe","value":"chan int"},{"name":"wait","value":"1s"}],`+
		`"queue":[],"history":[{"time":1,"node":"t/Sleep","status":"Running"}]}`)
}

func TestSourceIsTheCallOfTheConstructor(t *testing.T) {
	_, _, line, _ := runtime.Caller(0)
	compiled := tree.MustCompile(tree.StateMachine(
		tree.State("a",
			tree.NamedCooldown(tree.NewWorldCooldown("deepest"), time.Second,
				tree.AlwaysSuccess().SkipIf(isHungry))),
	))
	var got []string
	for i := range compiled.Len() {
		if s := compiled.Node(i).Source(); s.File != "" {
			got = append(got, fmt.Sprint(compiled.Node(i).Name(), " ", filepath.Base(s.File), " ", s.Line-line))
		}
	}
	sameAs(t, "sources", got, []string{"StateMachine trace_test.go 1", "State trace_test.go 2", "NamedCooldown trace_test.go 3", "AlwaysSuccess trace_test.go 4"})
	sameAs(t, "functions", compiled.Node(3).Functions(), []string{"isHungry"})
}

func TestTraceTellsWhyAnAgentSleeps(t *testing.T) {
	test := tree.VariableTest(isHungry)
	l := newLookout(t, tree.ReactiveFallback(tree.Condition("c", test), tree.Priority(tree.Case(test, toil("eat")), tree.Otherwise(tree.WaitUntil(test)))), hunger)
	l.run(3)
	trace := l.trace()
	l.run(2)
	const reads = "?false[{hunger 0} {limit 1}]"
	sameAs(t, "steps", told(trace.Take()), "c"+reads+" Case"+reads+" WaitUntil"+reads)
	sameAs(t, "ticked", l.Stats().Ticked, 0)
}
