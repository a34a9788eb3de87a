package game

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestTheExitNeedsTheGem(t *testing.T) {
	r := newRound(t, NewLevel(hall), 0)
	for _, visit := range []struct {
		place Vec
		want  Outcome
	}{{r.Level.Exit, Playing}, {r.Level.Gem, Playing}, {r.Level.Exit, Won}} {
		r.Player.Position = visit.place
		if r.step(Input{}); r.Outcome != visit.want {
			t.Fatalf("at %v the outcome is %s, want %s", visit.place, r.Outcome, visit.want)
		}
	}
}

func TestWallsStopThePlayer(t *testing.T) {
	r := newRound(t, NewLevel(hall), 0)
	r.hold(Input{Move: Vec{X: 1, Y: 1}}, time.Second)
	if tileOf(r.Player.Position) != tileOf(r.Level.Start) {
		t.Errorf("the player left the closet for %v", r.Player.Position)
	}
}

func TestFirecrackersRunOut(t *testing.T) {
	r := newRound(t, NewLevel(hall), 0)
	r.hold(Input{Firecracker: true}, 2*maxFirecrackers*Frame)
	if len(r.Noises) != maxFirecrackers {
		t.Errorf("%d bangs, want %d", len(r.Noises), maxFirecrackers)
	}
}

func TestLoseAndRestart(t *testing.T) {
	inHall(t, []Post{sentry(0, 4, 3), sentry(0, 20, 3)}, func(t *testing.T, r round) {
		r.Player.Position = At(6, 3)
		r.until("the round was lost", func() bool { return r.Outcome == Lost })

		r.Restart()
		if holders := attackTokens.Holders(r.bt.Everyone(), r.player); len(holders) > 0 {
			t.Errorf("%v still hold tokens", holders)
		}
		if at, err := radio.ReadyAt().Read(r.bt.Group(0)); at != 0 || err != nil {
			t.Errorf("the radio is ready at %v (%v), want it never used", at, err)
		}
		r.hold(Input{}, time.Second)
		r.wantStates(Patrol, Patrol)
		if r.Outcome != Playing || r.Player.Health != MaxHealth || r.Guards[0].Position != At(4, 3) {
			t.Errorf("after a restart: %s, %+v, %+v", r.Outcome, r.Player, r.Guards[0])
		}
	})
}

func TestMuseumGuardsWalkTheirRoutesAndMissTheStart(t *testing.T) {
	r := newRound(t, Museum, 0)
	reached := make([]int, len(r.Guards))
	for range 2 * time.Minute / Frame {
		r.step(Input{})
		for i, post := range Museum.Posts {
			if r.Guards[i].Position.Distance(post.Route[reached[i]%len(post.Route)]) <= 2 {
				reached[i]++
			}
		}
	}
	r.wantStates(slices.Repeat([]string{Patrol}, len(r.Guards))...)
	if slices.Min(reached) < 8 {
		t.Errorf("the guards reached %v waypoints, want at least 8 each", reached)
	}
}

func TestMuseumCanBeWonWithFirecrackers(t *testing.T) {
	r := newRound(t, Museum, 0)
	for range time.Minute / Frame {
		input := r.Autopilot()
		for i, state := range r.states() {
			isThreat := state == Fight && r.Guards[i].Position.Distance(r.Player.Position) < fightingRange
			input.Firecracker = input.Firecracker || isThreat && r.Guards[i].Pose == Stand
		}
		r.step(input)
	}
	if r.Outcome != Won {
		t.Errorf("the outcome is %s, want %s", r.Outcome, Won)
	}
}

func TestAnyNumberOfWorkersPlaysAlike(t *testing.T) {
	one, two := newRound(t, Museum, 1), newRound(t, Museum, 2)
	advance := func(r round, frame int) string {
		if r.Outcome != Playing {
			r.Restart()
		}
		input := r.Autopilot()
		input.Firecracker = frame%400 == 0
		r.step(input)
		picture := fmt.Sprint(*r.Player, r.states())
		for _, guard := range r.Guards {
			picture += fmt.Sprint(guard.Position, guard.Heading, guard.Pose)
		}
		return picture
	}
	for frame := range 3600 {
		if a, b := advance(one, frame), advance(two, frame); a != b {
			t.Fatalf("frame %d differs:\n%s\n%s", frame, a, b)
		}
	}
}
