package inspector

import (
	"bytes"
	"image"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestPauseAndStep(t *testing.T) {
	r, _ := watching(t, sheep())
	r.click("Pause")
	r.want("a pause", r.IsPaused() && r.run(5) == 0)
	r.shows("{bites: 1}")
	r.click("Step")
	r.want("a pause after the step", r.run(5) == 0)
	r.shows("{bites: 2}")
	r.click("Resume")
	r.want("every frame", r.run(5) == 5)
}

func TestAStepWaitsForTheSystem(t *testing.T) {
	r, _ := watching(t, sheep())
	r.Step()
	r.update(mouseState{})
	r.update(mouseState{})
	r.want("one frame", r.run(5) == 1)
}

func TestAStepAskedForInMidFrameIsTheNext(t *testing.T) {
	r, _ := watching(t, sheep())
	r.update(mouseState{})
	r.Step()
	r.bt.Step(1)
	r.want("one frame", r.run(5) == 1)
}

func TestABreakpointForTheSelectedAgent(t *testing.T) {
	r, agent := watching(t, sheep())
	other := r.spawn(r.subject.snapshot.Tree)
	r.clickGutter("Flee")
	r.ok(scared.Write(other, true))
	r.want("no break for another agent", r.run(3) == 3)
	r.ok(scared.Write(agent, true))
	r.want("a break after the frame of the start", r.run(3) == 1)
	r.shows("Break at Flee", "[running] Flee")
	r.click("Resume")
	r.want("no break while the node runs", r.run(3) == 3)
	r.clickGutter("Flee")
	r.want("no tracing without breakpoints", !r.control.listening)
}

func TestABreakpointForAnyAgentSelectsTheFirst(t *testing.T) {
	r, _ := watching(t, sheep())
	second, third := r.spawn(r.subject.snapshot.Tree), r.spawn(r.subject.snapshot.Tree)
	r.click("Crowd")
	r.clickGutter("Flee")
	r.ok(scared.Write(second, true))
	r.ok(scared.Write(third, true))
	r.want("a break on the second agent", r.run(3) == 1 && r.Selected() == second.Entity())
	r.shows("[running] Flee")
	r.click("Clear 1 break")
	r.want("no tracing without breakpoints", !r.control.listening)
}

func TestABreakOnAnAgentThatDiesInThatFrame(t *testing.T) {
	r, agent := watching(t, tree.MustCompile(tree.Sequence(tree.WaitUntil(scared), tree.Do("Die", func(c *tree.Context) tree.Status {
		c.Despawn(c.Entry().Entity())
		return tree.Success
	}))))
	r.Select(donburi.Null)
	r.click("Crowd")
	r.clickGutter("Die")
	r.ok(scared.Write(agent, true))
	r.want("a break", r.run(3) == 1 && r.Selected() == donburi.Null)
	r.shows("Break at Die", "gone")
}

func TestBreakpointsAndFoldsOutlastAReload(t *testing.T) {
	old := sheep()
	r, _ := watching(t, old)
	r.clickGutter("Graze")
	r.click("ReactiveSequence")
	var detach func()
	detach = r.bt.Attach(systems.Extension{BeforeFrame: func() bool {
		detach()
		r.ok(r.bt.Replace(old, sheep()))
		return true
	}})
	r.want("a break in the new tree's first frame", r.run(3) == 1 && r.subject.root.tree != old)
	r.shows("Break at Graze", `"escape" +2`)

	r.ok(r.bt.Replace(old, tree.MustCompile(busy("Other"))))
	r.click("Resume")
	r.shows("[running] Other")
	r.want("no breakpoint on a node that is no more", !r.control.listening)
}

func TestClosingLeavesNothingOn(t *testing.T) {
	r, agent := watching(t, sheep())
	r.clickGutter("Flee")
	r.click("Crowd")
	r.click("Profile")
	r.click("Pause")
	r.SetOpen(false)
	before := r.bt.Now()
	r.bt.Step(1)
	r.want("the trees to go on without an Update", r.bt.Now() > before)

	r.SetPaused(true)
	r.Step()
	r.Select(donburi.Null)
	r.Select(agent.Entity())
	r.ok(scared.Write(agent, true))
	r.want("no pause and no break", r.run(3) == 3)
	snapshot, err := r.probe.Peek(agent)
	r.ok(err)
	r.want("no watch", snapshot.Latest == nil)
	r.want("no profile", r.probe.Costs(snapshot.Tree) == nil)
	r.want("no bounds", r.Bounds().Empty())
	r.want("no allocation", testing.AllocsPerRun(10, func() {
		r.update(mouseState{})
		r.bt.Step(1)
		r.Selected()
		r.Draw(nil)
		r.DrawFinal(nil, nil, ebiten.GeoM{})
	}) == 0)
	r.bt.World().Remove(agent.Entity())
	r.want("no dead agent selected", r.Selected() == donburi.Null)
}

func TestAClosedSystem(t *testing.T) {
	r, _ := watching(t, sheep())
	r.clickGutter("Flee")
	r.click("Pause")
	r.bt.Close()
	r.want("the game to go on", r.run(2) == 2 && r.Selected() == donburi.Null)
	r.shows("System closed", "gone", "Graze")
	for _, label := range []string{"Pause", "Step", "Crowd", "Heap"} {
		r.click(label)
	}
	r.want("no pause", r.run(2) == 2)
	r.want("a late inspector to know", New(r.bt).control.ended)
}

func TestADragBelongsToWhereItBegan(t *testing.T) {
	r, _ := watching(t, sheep())
	inside := image.Pt(200, 650)
	for i, step := range []struct {
		mouse mouseState
		ours  bool
	}{
		{mouseState{at: outside}, false},
		{mouseState{at: inside, notches: 1}, true},
		{mouseState{at: inside, down: true}, true},
		{mouseState{at: outside, down: true}, true},
		{mouseState{at: outside}, true},
		{mouseState{at: outside, down: true, click: true}, false},
		{mouseState{at: inside, down: true}, false},
		{mouseState{at: inside}, false},
		{mouseState{at: inside}, true},
	} {
		if r.frame(step.mouse); r.HasMouse() != step.ours {
			t.Errorf("frame %d: HasMouse is %v", i, r.HasMouse())
		}
	}
	r.clickHinted("Close")
	r.want("the closing click to be the panel's", !r.IsOpen() && r.HasMouse())
	r.frame(mouseState{at: inside, down: true, click: true})
	r.want("the next to be the game's", !r.HasMouse())
}

func TestRestoreTurnsABreakIntoAPause(t *testing.T) {
	r, agent := watching(t, sheep())
	var save bytes.Buffer
	r.ok(r.bt.SaveAll(&save))
	r.clickGutter("Flee")
	r.ok(scared.Write(agent, true))
	r.run(2)
	r.shows("Break at Flee")

	r.ok(r.bt.RestoreAll(&save))
	r.want("no frame to run", r.run(2) == 0)
	r.shows("Paused")
}
