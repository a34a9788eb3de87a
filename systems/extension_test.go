package systems_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A callLog notes the calls of extensions: "a" before a frame, and "-a" on closing.
type callLog []string

func (l *callLog) extension(name string, beforeFrame func() bool) systems.Extension {
	return systems.Extension{
		BeforeFrame: func() bool { *l = append(*l, name); return beforeFrame == nil || beforeFrame() },
		OnClose:     func() { *l = append(*l, "-"+name) },
	}
}

func (l *callLog) String() string { return strings.Join(*l, " ") }

func TestAnExtensionHoldsFrames(t *testing.T) {
	s, calls := mustSystem(t, donburi.NewWorld()), new(callLog)
	detach := s.Attach(calls.extension("a", func() bool { return false }))
	s.Attach(calls.extension("b", nil))
	s.Attach(systems.Extension{})
	s.Step(time.Second)
	equal(t, "the time while held", s.Now(), 0)
	detach()
	detach()
	s.Step(time.Second)
	game := ecs.NewECS(s.World())
	game.Pause()
	s.Update(game)
	equal(t, "the time", s.Now(), tree.Time(time.Second))
	s.Close()
	s.Close()
	s.Attach(calls.extension("late", nil))()
	s.Step(time.Second)
	equal(t, "calls", calls.String(), "a b b b -b -late")
}

func TestAnExtensionThatHasGoneIsNotCalled(t *testing.T) {
	s, calls := mustSystem(t, donburi.NewWorld()), new(callLog)
	var detach func()
	s.Attach(calls.extension("a", func() bool { detach(); return true }))
	detach = s.Attach(calls.extension("b", nil))
	s.Attach(calls.extension("c", func() bool { s.Close(); return true }))
	s.Attach(calls.extension("d", nil))
	s.Step(time.Second)
	equal(t, "calls", calls.String(), "a c -a -c -d")
}

func TestAnExtensionIsToldOfFramesAndErrors(t *testing.T) {
	calls, runs := new(callLog), true
	s, err := systems.NewBehaviorSystem(donburi.NewWorld(), systems.Config{OnError: func(error) { *calls = append(*calls, "game") }})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.Attach(systems.Extension{
		BeforeFrame: func() bool { return runs },
		AfterFrame:  func() { *calls = append(*calls, s.Now().String()) },
		OnError:     func(err error) { *calls = append(*calls, err.Error()) },
	})
	s.Step(time.Second)
	runs = false
	s.Step(time.Second)
	s.Report(errors.New("oops"))
	equal(t, "calls", calls.String(), "1s oops game")
}
