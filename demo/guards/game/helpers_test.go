package game

import (
	"slices"
	"testing"
	"time"
)

// hall has one wall to hide behind, cover at both ends, and a closet in which nobody finds the player.
var hall = []string{
	"########################",
	"#c....................c#",
	"#...........#..........#",
	"#...........#..........#",
	"#...........#..........#",
	"#......................#",
	"#c...................GE#",
	"########################",
	"########################",
	"########################",
	"########################",
	"########################",
	"########################",
	"########################",
	"#P######################",
	"########################",
}

// sentry is a post on one tile. Its guard faces east.
func sentry(squad uint32, x, y int) Post { return Post{Squad: squad, Route: []Vec{At(x, y)}} }

// A round is a game that fails its test on any fault.
type round struct {
	*Game
	t *testing.T
}

func newRound(t *testing.T, level *Level, workers int) round {
	t.Helper()
	g, err := New(level, 1, workers)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return round{g, t}
}

// inHall runs a test with and without workers.
func inHall(t *testing.T, posts []Post, test func(*testing.T, round)) {
	t.Run("serial", func(t *testing.T) { test(t, newRound(t, NewLevel(hall, posts...), 0)) })
	t.Run("Workers", func(t *testing.T) { test(t, newRound(t, NewLevel(hall, posts...), 2)) })
}

func (r round) step(input Input) {
	r.t.Helper()
	if err := r.Step(input); err != nil {
		r.t.Fatal(err)
	}
}

func (r round) hold(input Input, d time.Duration) {
	r.t.Helper()
	for range d / Frame {
		r.step(input)
	}
}

// until lets the player stand still until something is so, for ten seconds at most.
func (r round) until(what string, isSo func() bool) {
	r.t.Helper()
	for range 10 * time.Second / Frame {
		if r.step(Input{}); isSo() {
			return
		}
	}
	r.t.Fatalf("waited in vain until %s; the guards are in %v", what, r.states())
}

func (r round) untilStates(want ...string) {
	r.t.Helper()
	r.until("the states were as wanted", func() bool { return slices.Equal(r.states(), want) })
}

func (r round) wantStates(want ...string) {
	r.t.Helper()
	if got := r.states(); !slices.Equal(got, want) {
		r.t.Fatalf("the guards are in %v, want %v", got, want)
	}
}

func (r round) states() (names []string) {
	for _, guard := range r.Guards {
		name, _ := r.Mind(guard)
		names = append(names, name)
	}
	return names
}

func (r round) untilAt(guard *Guard, place Vec, within float64) {
	r.t.Helper()
	r.until("a guard arrived", func() bool { return guard.Position.Distance(place) <= within })
}

// vanish puts the player back in the closet.
func (r round) vanish() { r.Player.Position = r.Level.Start }
