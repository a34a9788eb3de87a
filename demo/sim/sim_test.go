package sim

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func crowd(t *testing.T, agents int) *Sim {
	t.Helper()
	s, err := New(1)
	if err != nil {
		t.Fatal(err)
	}
	s.Add(agents)
	return s
}

func run(t *testing.T, s *Sim, frames int) {
	t.Helper()
	for range frames {
		if err := s.Step(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestUndisturbedAgentsWalkAndRest(t *testing.T) {
	s := crowd(t, 200)
	run(t, s, 600) // longer than a walk and a rest together
	if n := s.Census(); n[Walking] == 0 || n[Resting] == 0 || n[Fleeing] != 0 {
		t.Errorf("resting, walking, fleeing = %v, want some, some, none", n)
	}
}

func TestAgentFleesAndCalmsDown(t *testing.T) {
	s := crowd(t, 1)
	entry, _ := s.agents.First(s.ecs.World)
	b := body.Get(entry)
	b.Position = Vec{X: Width / 2, Y: Height / 2}
	run(t, s, 10)

	s.Cursor = b.Position // right on top: no direction is away
	run(t, s, 1)
	if b.Activity != Fleeing {
		t.Fatalf("under the cursor the agent is %v", b.Activity)
	}
	run(t, s, 65)
	if d := b.Position.Distance(s.Cursor); b.Activity == Fleeing || d < ScareRadius {
		t.Errorf("a second later the agent is %v, %.0f pixels from the cursor", b.Activity, d)
	}
}

func TestAgentsStayOnTheField(t *testing.T) {
	s := crowd(t, 500)
	s.Cursor = Vec{X: 40, Y: 40} // drives some into the corner
	for range 300 {
		run(t, s, 1)
		for b := range s.Bodies() {
			if p := b.Position; !(p.X >= 0 && p.X <= Width && p.Y >= 0 && p.Y <= Height) {
				t.Fatalf("an agent is at %v", p)
			}
		}
	}
}

func TestCrowdStaysWithinItsLimits(t *testing.T) {
	s := crowd(t, MaxAgents+1)
	run(t, s, 2)
	if s.Len() != MaxAgents {
		t.Errorf("%d agents, want %d", s.Len(), MaxAgents)
	}
	s.Remove(1000)
	if s.Len() != MaxAgents-1000 {
		t.Errorf("%d agents after removing 1000 of %d", s.Len(), MaxAgents)
	}
	s.Remove(MaxAgents)
	if blocks := s.Stats().Heap.Blocks; s.Len() != 0 || blocks != 0 {
		t.Errorf("%d agents and %d heap blocks are left after removing all", s.Len(), blocks)
	}
}

func TestPauseLosesNoGameTime(t *testing.T) {
	steady, paused := crowd(t, 50), crowd(t, 50)
	run(t, steady, 200)

	run(t, paused, 100)
	paused.TogglePause()
	run(t, paused, 30)
	paused.TogglePause()
	run(t, paused, 100)

	if steady.Checksum() != paused.Checksum() {
		t.Error("a pause changed the run")
	}
}

func TestWatchedTreesSurviveABadSave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, dir := crowd(t, 10), t.TempDir()
		defer s.Close()
		save := func(root string) {
			text := `<root BTCPP_format="4"><BehaviorTree ID="T">` + root + `</BehaviorTree></root>`
			if err := os.WriteFile(filepath.Join(dir, wandererFile), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Second) // of a fake clock
			run(t, s, 1)
		}
		save("<Walk/>")
		if err := s.Watch(os.DirFS(dir)); err != nil {
			t.Fatal(err)
		}
		if save("<Sitt/>"); s.LoadError() == nil || s.Census()[Walking] != 10 {
			t.Errorf("after a bad save: %v, and the error %v", s.Census(), s.LoadError())
		}
		if save("<Sit/>"); s.LoadError() != nil || s.Census()[Resting] != 10 {
			t.Errorf("after mending it: %v, and the error %v", s.Census(), s.LoadError())
		}
	})
}

func TestStepDoesNotAllocate(t *testing.T) {
	s := crowd(t, 200)
	run(t, s, 300)
	if n := testing.AllocsPerRun(100, func() { run(t, s, 1) }); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}
