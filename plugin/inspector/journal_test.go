package inspector

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestAFalseCaseLosesItsTick(t *testing.T) {
	r, agent := watching(t, load(t, guardXML))
	r.ok(alert.Write(agent, true))
	r.run(2)
	r.shows("[success] Case(alert) true")
	r.ok(alert.Write(agent, false))
	r.run(11)
	r.shows("[failure] Case(alert) false 1.0 s")
}

func TestACaseThatWasNotAskedDoesNotLookTrue(t *testing.T) {
	r, agent := watching(t, load(t, guardXML))
	r.ok(alert.Write(agent, true))
	r.run(2)
	r.ok(health.Write(agent, 5))
	r.run(1)
	r.shows("\nCase(alert) not asked", `[running] Case(health < 20) "survive"`)
}

func TestAnInterruptionLeavesLaterCasesUnasked(t *testing.T) {
	r, agent := watching(t, tree.MustCompile(tree.Priority(
		tree.Case(scared, busy("Flee")), tree.Case(alert, busy("Look")), tree.Case(true, busy("Graze")))))
	r.shows("[failure] Case({alert}) false")
	r.ok(scared.Write(agent, true))
	r.run(1)
	r.shows("\nCase({alert}) not asked", "[aborted] Case(true) by Case({scared})")
}

func TestACaseThatWasPickedBeforeTheTraceCanSucceed(t *testing.T) {
	r := newRig(t, systems.Config{})
	agent := r.spawn(tree.MustCompile(tree.Sequence(tree.Priority(tree.Case(true, tree.WaitUntil(alert))), busy("Rest"))))
	r.run(1)
	r.Select(agent.Entity())
	r.ok(alert.Write(agent, true))
	r.run(1)
	r.shows("[success] Case(true) true")
}

func TestOtherTestsShowTheirAnswers(t *testing.T) {
	r, agent := watching(t, load(t, guardXML))
	r.shows(`"rest" _skipIf: t`)
	r.ok(health.Write(agent, 30))
	r.ok(alert.Write(agent, true))
	r.run(1)
	r.ok(alert.Write(agent, false))
	r.run(8)
	r.hides(`"rest" _skipIf`)

	r, _ = watching(t, tree.MustCompile(tree.Utility(0, tree.Scored(0.25, busy("Doze")), tree.Scored(0.5, tree.WaitUntil(alert)))))
	r.shows("Scored(0.25) 0.25", "[running] WaitUntil({alert}) false")
}

func TestOnlyTheAuthorsWordsAreShown(t *testing.T) {
	r, agent := watching(t, load(t, guardXML))
	r.shows("9 nodes", "Sleep(_skipIf: health > 50", "LoopInt(queue: 1;2", "item 1 of 2", `"stand" ends in 5.0 s`)
	r.click("Crowd")
	r.click("Profile")
	r.ok(alert.Write(agent, true))
	for _, tab := range []string{"Agent", "Crowd"} {
		r.click(tab)
		r.ok(alert.Write(agent, false))
		r.run(2)
		for _, internal := range []string{"Guarded", "Otherwise", "ForEach", "NextTick", "index"} {
			r.hides(internal)
		}
	}
	r.shows(`Sequence "rounds" 1 `, "Per tick")

	r, _ = watching(t, tree.MustCompile(tree.StateMachine(
		tree.State("calm", busy("Graze"), tree.When(scared, "afraid")), tree.State("afraid", busy("Flee")))))
	r.shows("[running] StateMachine now")
}

func TestAGuardedNodeHasOneLineInTheHistoryAndAbortsByItsOwnName(t *testing.T) {
	r, agent := watching(t, tree.MustCompile(tree.Sequence(busy("Graze")).Named("meal").While(func(c *tree.Context) bool { return !scared.Get(c) }), scared))
	r.want("one start", strings.Count(r.text(), "Started Sequence") == 1)
	r.ok(scared.Write(agent, true))
	r.run(1)
	r.shows(`"meal" While: false`, "[aborted] Graze by meal")
}

func TestABreakpointOnAGuardedNodeWaitsForItToRun(t *testing.T) {
	r, agent := watching(t, tree.MustCompile(busy("Flee").While(scared.Get), scared))
	r.clickGutter("Flee")
	r.want("no break while it is skipped", r.run(3) == 3)
	r.ok(scared.Write(agent, true))
	r.want("a break", r.run(3) == 1)
	r.shows("Break at Flee")
}

// faulty returns a rig whose selected agent calls fault while it is scared.
func faulty(t *testing.T, fault func(*tree.Context)) (*rig, tree.Agent) {
	t.Helper()
	r := newRig(t, systems.Config{OnError: func(error) {}})
	agent := r.spawn(tree.MustCompile(tree.Sequence(tree.Do("Aim", func(c *tree.Context) tree.Status {
		if scared.Get(c) {
			fault(c)
		}
		return tree.Running
	})), scared))
	r.Select(agent.Entity())
	r.run(1)
	return r, agent
}

func TestAFaultShowsItsCause(t *testing.T) {
	for cause, fault := range map[string]func(*tree.Context){
		"no target":       func(c *tree.Context) { c.Fail(errors.New("no target\nand more")) },
		"panic: no arrow": func(*tree.Context) { panic("no arrow") },
	} {
		r, agent := faulty(t, fault)
		r.ok(scared.Write(agent, true))
		r.run(1)
		r.shows("[alert] Aim "+cause+" now", "[aborted] Sequence by a fault", "0.20 s [alert] Fault "+cause)
		r.hides("and more")
		r.ok(scared.Write(agent, false))
		r.run(5)
		r.shows("[running] Aim", "[alert] Aim: "+cause+" 0.20 s")
	}
}

func TestARestoreUndoesAFault(t *testing.T) {
	r, agent := faulty(t, func(*tree.Context) { panic("no arrow") })
	var save bytes.Buffer
	r.ok(r.bt.SaveAll(&save))
	r.ok(scared.Write(agent, true))
	r.run(5)
	r.shows("no arrow")
	r.ok(r.bt.RestoreAll(&save))
	r.run(1)
	r.hides("no arrow")
}

func TestAHookMayChangeTheSelection(t *testing.T) {
	r, _ := watching(t, sheep())
	other := r.spawn(tree.MustCompile(tree.Priority(tree.Case(alert, busy("Look")), tree.Otherwise(tree.Do("Pick", func(c *tree.Context) tree.Status {
		r.Select(c.Entry().Entity())
		return tree.Running
	})))))
	r.run(2)
	r.want("the other agent", r.Selected() == other.Entity())
	r.shows("[failure] Case({alert}) false")
	r.bt.Close()
	r.SetOpen(false)
}

func TestTheTraceEndsWithTheSelectionOrThePanel(t *testing.T) {
	for name, leave := range map[string]func(*rig){
		"closing":   func(r *rig) { r.SetOpen(false) },
		"selecting": func(r *rig) { r.Select(donburi.Null) },
	} {
		r, _ := watching(t, sheep())
		trace := r.subject.journal.trace
		leave(r)
		r.run(3)
		if steps := trace.Take(); len(steps) > 0 {
			t.Errorf("after %s, the trace has %d steps", name, len(steps))
		}
	}
}
