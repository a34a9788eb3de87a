package workbench

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

var (
	hunger = tree.NewVar("hunger", 0)
	bell   = tree.NewEvent[int]("bell")
)

var brain = tree.MustCompile(tree.Priority(
	tree.Case(func(c *tree.Context) bool { return hunger.Get(c) < 0 }, tree.Do("choke", func(c *tree.Context) tree.Status {
		c.Fail(fmt.Errorf("hunger is %d", hunger.Get(c)))
		return tree.Failure
	})).Named("sick"),
	tree.Case(func(c *tree.Context) bool { return hunger.Get(c) > 5 }, tree.Sleep(time.Hour).Named("eat")).Named("hungry"),
	tree.Otherwise(tree.WaitForEvent(bell).Named("wait").SkipIf(func(*tree.Context) bool { return false })),
), tree.Name("brain"), hunger)

// eachConfig runs a test with and without workers, which the race detector then watches too.
func eachConfig(t *testing.T, test func(*testing.T, *game)) {
	t.Helper()
	for _, workers := range []int{0, 2} {
		t.Run(fmt.Sprint("workers=", workers), func(t *testing.T) { test(t, newGame(t, Options{}, systems.Config{Workers: workers}, brain, 300)) })
	}
}

func TestAWatchTellsChangesAndNotRepeats(t *testing.T) {
	eachConfig(t, func(t *testing.T, g *game) {
		p := g.open()
		p.do(`{"do":"watch","agent":2}`)
		p.do(`{"do":"send","agent":2,"name":"bell","text":"3"}`)
		for range 20 {
			g.Step(frame)
		}
		p.do(`{"do":"set","agent":2,"name":"hunger","text":"9"}`)
		entry, _ := g.agents[1].Entry()
		entry.Remove()
		p.await("the end", func() bool { return len(p.moments) > 0 && p.moments[len(p.moments)-1].IsGone })
		const idle = "test sick false; test hungry false; "
		has(t, "the story", p.story(), "event bell 3; "+idle+"end wait Success; end Otherwise Success; end Priority Success; "+
			"start Priority; "+idle+"start Otherwise; start wait; test wait SkipIf false; "+idle+
			"test sick false; test hungry true; end wait Aborted hungry; end Otherwise Aborted hungry; start hungry; start eat; ")
		has(t, "a command for it", p.post("command", `{"do":"abort","agent":2}`), "400 agent #2: there is no such agent")
	})
}

func TestBreakpointsPauseOnTheirAgent(t *testing.T) {
	for _, test := range []struct {
		node, on string
		agent    int
		cause    func(tree.Agent) error
		want     string
	}{
		{"eat", "start", 0, func(a tree.Agent) error { return hunger.Write(a, 9) }, "start eat "},
		{"wait", "end", 0, func(a tree.Agent) error { return a.Send("bell", 1) }, "end wait Success"},
		{"wait", "abort", 0, func(a tree.Agent) error { a.Abort(); return nil }, "end wait Aborted"},
		{"sick", "abort", 0, func(a tree.Agent) error { return hunger.Write(a, -1) }, "fault choke "},
		{"eat", "start", 200, func(a tree.Agent) error { return hunger.Write(a, 9) }, "start eat "},
	} {
		eachConfig(t, func(t *testing.T, g *game) {
			p := g.open()
			p.do(`{"do":"watch","agent":3}`)
			p.do(fmt.Sprintf(`{"do":"break","breakpoints":[{"node":%q,"on":%q,"agent":%d}]}`, p.keyOf(test.node), test.on, test.agent))
			if test.agent != 0 {
				p.do(`{"do":"watch","agent":200}`)
				must(t, test.cause(g.agents[2]))
				g.Step(frame)
			}
			before := g.Now()
			must(t, test.cause(g.agents[199]))
			p.await("the hit", func() bool { return p.latest.Hits != nil })
			m := p.moments[slices.IndexFunc(p.moments, func(m *moment) bool {
				return m.Agent == 200 && m.Time >= seconds(g.Now()) && len(m.Steps) > p.latest.Hits[0].Step
			})]
			s := m.Steps[p.latest.Hits[0].Step]
			same(t, "the hit", fmt.Sprint(p.latest.Hits[0].Agent, " ", s.Kind, " ", p.nodes[s.Node], " ", s.Status), "#200 "+test.want)
			g.Step(frame) // the page may have heard of the hit before the next frame was held
			same(t, "held within a frame", g.bench.HoldsFrame(g.BehaviorSystem) && g.Now().Sub(before) <= frame, true)
		})
	}
}

func TestAPauseStepsAndEndsWithItsPage(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	p := g.open()
	p.do(`{"do":"pause"}`)
	before := g.Now()
	p.do(`{"do":"step"}`)
	p.do(`{"do":"step"}`)
	g.Step(frame)
	same(t, "time stepped", g.Now().Sub(before), 2*frame)
	p.close()
	g.runUntil("the game to go on", func() bool { return g.Now().Sub(before) > 2*frame })

	p = g.open()
	p.do(`{"do":"pause"}`)
	before = g.Now()
	g.runUntil("a silent page to be dropped", func() bool {
		for _, page := range g.bench.pagesOf(g.bench.systemOf(g.BehaviorSystem)) {
			page.lastAlive.Store(new(time.Time))
		}
		return g.Now() > before
	})
}

func TestAPageThatDoesNotReadTakesBoundedMemory(t *testing.T) {
	count := tree.Script(func(c *tree.Context) { hunger.Set(c, hunger.Get(c)+1) }).Uses(hunger)
	g := newGame(t, Options{}, systems.Config{}, tree.MustCompile(count), 1)
	stuck, err := g.bench.openPage("", "", "")
	must(t, err)
	g.bench.Select(g.BehaviorSystem, g.agents[0].Entity())
	for range maxOutbox {
		g.Step(frame)
		stuck.noteAlive()
	}
	if stuck.weight < maxOutbox || stuck.weight > maxOutbox+100 {
		t.Errorf("the outbox weighs %d", stuck.weight)
	}
	stuck.takeOutbox()
	g.Step(frame)
	moments := slices.Concat(stuck.outbox[0].Moments, stuck.outbox[len(stuck.outbox)-1].Moments)
	same(t, "after a gap", moments[0].AfterGap && moments[0].GapSince > 0 && moments[0].GapSince < moments[0].Time, true)
	same(t, "the variable", moments[len(moments)-1].Variables[0].Value, fmt.Sprint(maxOutbox+2))
}

func TestTheCrowdHasCountsAgesCostsAndErrors(t *testing.T) {
	eachConfig(t, func(t *testing.T, g *game) {
		for _, i := range []int{250, 7, 120} { // before any page
			must(t, hunger.Write(g.agents[i], 9))
			g.Step(frame)
		}
		must(t, errors.Join(hunger.Write(g.agents[0], -1), hunger.Write(g.agents[1], -22)))
		g.Step(frame)
		must(t, errors.Join(hunger.Write(g.agents[0], 0), hunger.Write(g.agents[1], 0)))
		p := g.open()
		p.do(`{"do":"costs","on":true}`)
		p.do(fmt.Sprintf(`{"do":"list","node":%q}`, p.keyOf("eat")))
		p.await("all of it", func() bool {
			u := p.latest
			isCounted := len(u.Crowd) > 0 && u.Crowd[0].Costs != nil && u.Crowd[0].Counts[0] == 300
			return isCounted && u.Listed != nil && u.Errors != nil && u.Status != nil
		})
		same(t, "counts", fmt.Sprint(p.latest.Crowd[0].Counts), "[300 0 0 3 3 297 297]")
		same(t, "the longest first", fmt.Sprint(p.latest.Listed.Agents), "[{#251 0.25} {#8 0.375} {#121 0.5}]")
		e := p.latest.Errors[0]
		same(t, "errors", fmt.Sprint(len(p.latest.Errors), e.Count, " ", e.Message, " ", p.nodes[e.Node]), "2 1 hunger is -1 choke")
		same(t, "the Priority has a cost", p.latest.Crowd[0].Costs[0] > 0, true)
	})
}

func TestASampleIsApartFromTheGamesProfile(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	p, probe := g.open(), g.bench.systemOf(g.BehaviorSystem).probe
	p.keyOf("wait")
	p.do(`{"do":"costs","on":true}`)
	isSampled := false
	g.Attach(systems.Extension{BeforeFrame: func() bool {
		if !isSampled && probe.Costs(brain) != nil {
			isSampled = true
			same(t, "the game's profile is on", g.Probe().Costs(brain) != nil, false)
			g.Probe().Profile(true)
		}
		return true
	}})
	g.runUntil("a sample", func() bool { return isSampled })
	same(t, "the sample goes on", probe.Costs(brain) != nil, false)
	same(t, "the game's profile goes on", g.Probe().Costs(brain) != nil, true)
}

func TestClosingLetsGoOfTheSystem(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	p := g.open()
	p.do(`{"do":"costs","on":true}`)
	p.do(`{"do":"pause"}`)
	before, probe := g.Now(), g.bench.systemOf(g.BehaviorSystem).probe
	g.bench.Close()
	g.Step(frame)
	same(t, "time", g.Now().Sub(before), frame)
	same(t, "ages", g.Probe().AgentsIn(brain.Node(0))[0].Since, 0)
	same(t, "profiled", probe.Costs(brain) != nil, false)
	has(t, "the page", fetch(http.MethodGet, g.base+g.bench.URL(), ""), "503 the workbench is closed")
}

func TestACommandThatTimesOutIsNeverRun(t *testing.T) {
	t.Parallel()
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	has(t, "the answer", fetch(http.MethodPost, g.open().url("command"), `{"do":"pause"}`), "503 the game has not called Update or Step")
	g.Step(frame)
	same(t, "time", g.Now().Sub(0), 2*frame)
}

func TestAPageStaysWithItsSystem(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	p := g.open("system=arena")
	same(t, "its system", p.System, "")
	has(t, "a command", p.post("command", `{"do":"pause"}`), "system is not attached")
}

func TestStepsDoNotPileUpWhileTheGameHoldsItsFrames(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	p, before := g.open(), g.Now()
	release := g.Attach(systems.Extension{BeforeFrame: func() bool { return false }})
	p.await("the status", func() bool { return p.latest.Status != nil && p.latest.Status.IsHeld })
	for range 3 {
		p.do(`{"do":"step"}`)
	}
	g.Step(frame)
	release()
	g.Step(frame)
	same(t, "time", g.Now(), before)
}

func TestASelectionIsShownOnce(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 2)
	g.bench.Select(g.BehaviorSystem, g.agents[1].Entity())
	first := g.open()
	first.await("the selection", func() bool { return first.latest.Select == 2 })
	second := g.open()
	second.await("a status", func() bool { return second.latest.Status != nil })
	same(t, "selected on a later page", second.latest.Select, 0)
}

func TestAGuardedConditionAnswersForItself(t *testing.T) {
	isHungry := func(c *tree.Context) bool { return hunger.Get(c) > 0 }
	g := newGame(t, Options{}, systems.Config{}, tree.MustCompile(tree.Fallback(
		tree.Condition("unasked", isHungry).FailureIf(func(*tree.Context) bool { return true }),
		tree.Condition("asked", isHungry).SkipIf(isHungry),
	), hunger), 1)
	p := g.open()
	p.do(`{"do":"watch","agent":1}`)
	p.await("a repeat", func() bool { return p.latest.Repeats != nil })
	same(t, "the story", p.story(), "start Fallback; start unasked; test unasked FailureIf true; end unasked Failure; "+
		"start asked; test asked SkipIf false; test asked false; end asked Failure; end Fallback Failure")
	same(t, "repeated since", p.latest.Repeats[0].Until > p.moments[len(p.moments)-1].Time, true)
}

func TestAnAbortBreakpointIsHitByAPanicInAnotherBranch(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, tree.MustCompile(tree.Parallel(2, 1,
		tree.Do("innocent", func(*tree.Context) tree.Status { return tree.Running }),
		tree.Do("culprit", func(c *tree.Context) tree.Status { return []tree.Status{tree.Running}[hunger.Get(c)] }),
	), hunger), 3)
	p := g.open()
	p.do(fmt.Sprintf(`{"do":"break","breakpoints":[{"node":%q,"on":"abort"}]}`, p.keyOf("innocent")))
	must(t, hunger.Write(g.agents[2], 1))
	p.await("the hit", func() bool { return p.latest.Hits != nil })
	same(t, "the agent", p.latest.Hits[0].Agent, 3)
	same(t, "hits", len(p.latest.Hits), 1)
	has(t, "the story", p.story(), "end culprit Aborted culprit; end innocent Aborted culprit; end Parallel Aborted culprit")
}

func TestOneFrameHitsInSeveralAgents(t *testing.T) {
	eachConfig(t, func(t *testing.T, g *game) {
		p := g.open()
		p.do(fmt.Sprintf(`{"do":"break","breakpoints":[{"node":%q,"on":"start"},{"node":%q,"on":"abort"}]}`, p.keyOf("eat"), p.keyOf("wait")))
		must(t, errors.Join(hunger.Write(g.agents[4], 9), hunger.Write(g.agents[280], 9)))
		p.await("the hits", func() bool { return p.latest.Hits != nil })
		same(t, "the hits", fmt.Sprint(p.latest.Hits, p.latest.MoreHits), "[{#5 2} {#5 5} {#281 2} {#281 5}] false")
	})
}

func TestAnAbortNamesOnlyTheEventThatLedOut(t *testing.T) {
	knock := tree.NewEvent[int]("knock")
	isLoud := func(_ *tree.Context, volume int) bool { return volume > 5 }
	isHungry := func(c *tree.Context) bool { return hunger.Get(c) > 0 }
	g := newGame(t, Options{}, systems.Config{}, tree.MustCompile(tree.StateMachineWith(
		tree.MachineOptions{FromAny: []tree.Transition{tree.On(knock, "doze")}},
		tree.State("doze", tree.Sleep(time.Hour), tree.OnIf(bell, isLoud, "wake"), tree.When(isHungry, "eat")),
		tree.State("wake", tree.Sleep(time.Hour)),
		tree.State("eat", tree.Sleep(time.Hour)),
	), hunger), 1)
	p, agent := g.open(), g.agents[0]
	p.do(`{"do":"watch","agent":1}`)
	must(t, agent.Send("bell", 9))
	g.Step(frame)
	must(t, agent.Send("knock", 0))
	g.Step(frame)
	must(t, errors.Join(agent.Send("bell", 1), hunger.Write(agent, 1)))
	p.await("the last state", func() bool { return strings.Contains(p.story(), "start eat") })
	for _, want := range []string{"end doze bell Aborted", "end wake knock Aborted", "end doze Aborted"} {
		has(t, "the story", p.story(), want)
	}
}

func TestAnErrorInAGraftNamesItsNode(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, tree.MustCompile(tree.Graft("job")), 1)
	must(t, g.agents[0].Graft("job", tree.MustCompile(tree.Do("trip", func(*tree.Context) tree.Status { panic("ouch") }))))
	p := g.open()
	p.await("the error", func() bool { return p.latest.Errors != nil })
	same(t, "its node", p.nodes[p.latest.Errors[0].Node], "trip")
}

func TestARestoreBeginsWithAWholeMoment(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	var saved bytes.Buffer
	must(t, g.SaveAll(&saved))
	p := g.open()
	p.do(`{"do":"watch","agent":1}`)
	p.await("a repeat", func() bool { return p.latest.Repeats != nil })
	before := len(p.moments)
	must(t, g.RestoreAll(&saved))
	p.await("a moment", func() bool { return len(p.moments) > before })
	same(t, "whole", p.moments[before].Running != nil && p.moments[before].Variables != nil, true)
}
