package game

import (
	"slices"
	"testing"
	"time"
)

func TestGuardsPatrolAroundWalls(t *testing.T) {
	points := []Vec{At(10, 3), At(14, 3), At(14, 5)}
	inHall(t, []Post{{Route: points}}, func(t *testing.T, r round) {
		for _, point := range slices.Repeat(points, 2) {
			r.untilAt(r.Guards[0], point, 2)
			r.wantStates(Patrol)
		}
	})
}

func TestWhatAGuardSees(t *testing.T) {
	for name, test := range map[string]struct {
		player Vec
		want   string
	}{
		"ahead":         {At(11, 3), Fight},
		"behind it":     {At(7, 3), Patrol},
		"beside it":     {At(9, 5), Patrol},
		"behind a wall": {At(13, 3), Patrol},
		"touching it":   {At(9, 3).Sub(Vec{X: 8}), Fight},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRound(t, NewLevel(hall, sentry(0, 9, 3)), 0)
			r.Player.Position = test.player
			r.hold(Input{}, time.Second)
			r.wantStates(test.want)
		})
	}
}

func TestAGlimpseIsSearchedAndThenForgotten(t *testing.T) {
	inHall(t, []Post{sentry(0, 2, 3)}, func(t *testing.T, r round) {
		r.Player.Position = At(7, 3)
		r.hold(Input{}, time.Second)
		r.wantStates(Patrol) // too far to see

		r.Player.Position = At(6, 3)
		r.untilStates(Notice)
		r.vanish()
		r.untilStates(Search)
		r.untilAt(r.Guards[0], At(6, 3), TileSize)
		r.untilStates(Patrol)
		r.untilAt(r.Guards[0], At(2, 3), 2)
	})
}

func TestGuardsHearRunningButNotSneaking(t *testing.T) {
	inHall(t, []Post{sentry(0, 6, 3), sentry(0, 18, 3)}, func(t *testing.T, r round) {
		r.Player.Position = At(4, 2)
		r.hold(Input{Move: Vec{Y: 1}, Sneak: true}, time.Second)
		r.wantStates(Patrol, Patrol)
		r.hold(Input{Move: Vec{Y: -1}}, 300*time.Millisecond)
		r.wantStates(Search, Patrol)
	})
}

func TestAGuardChasesAndGivesUp(t *testing.T) {
	inHall(t, []Post{sentry(0, 2, 3)}, func(t *testing.T, r round) {
		r.Player.Position = At(6, 3)
		r.untilStates(Fight)
		r.vanish()
		r.untilAt(r.Guards[0], At(6, 3), 2)
		r.wantStates(Fight)
		r.untilStates(Search)
	})
}

func TestAGuardCallsOnlyItsSquad(t *testing.T) {
	inHall(t, []Post{sentry(0, 2, 3), sentry(0, 20, 2), sentry(1, 20, 4)}, func(t *testing.T, r round) {
		r.Player.Position = At(5, 3)
		r.until("the first guard fought", func() bool { return r.states()[0] == Fight })
		r.hold(Input{}, 2*Frame) // well within the far guards' interval, since an order is urgent
		r.wantStates(Fight, Search, Patrol)
		r.vanish()
		r.untilAt(r.Guards[1], At(5, 3), 2*TileSize)
	})
}

func TestTakingTheGemAlertsEverySquad(t *testing.T) {
	inHall(t, []Post{sentry(0, 2, 2), sentry(1, 2, 4)}, func(t *testing.T, r round) {
		r.hold(Input{}, time.Second)
		r.Player.Position = r.Level.Gem
		r.step(Input{})
		r.wantStates(Search, Search)
	})
}

func TestEachGuardTakesItsOwnCover(t *testing.T) {
	inHall(t, []Post{sentry(0, 4, 2), sentry(0, 4, 4)}, func(t *testing.T, r round) {
		r.hold(Input{}, time.Second)
		r.Player.Position = At(2, 3) // too near to the cover at this end
		r.step(Input{Firecracker: true})
		r.wantStates(Hide, Hide)
		r.vanish()

		only := At(22, 1)
		r.until("the second guard crouched", func() bool { return r.Guards[1].Pose == Crouch })
		if at := r.Guards[1].Position; at != At(4, 4) {
			t.Errorf("a guard for whom there is no cover went to %v", at)
		}
		r.untilAt(r.Guards[0], only, 2)
		r.until("the first guard crouched", func() bool { return r.Guards[0].Pose == Crouch })
		if holders := coverSpots.Holders(r.bt.Everyone(), only); len(holders) != 1 {
			t.Errorf("the cover is held by %v, want one guard", holders)
		}
		r.until("it searched", func() bool { return r.states()[0] == Search })
		if r.Guards[0].Pose != Stand || !coverSpots.IsFree(r.bt.Everyone(), only) {
			t.Error("the guard did not stand up and free its cover")
		}
	})
}

func TestTwoAttackAtATimeAndAllGetTurns(t *testing.T) {
	posts := []Post{sentry(0, 3, 2), sentry(0, 3, 3), sentry(0, 3, 4), sentry(0, 4, 2), sentry(0, 4, 3), sentry(0, 4, 4)}
	inHall(t, posts, func(t *testing.T, r round) {
		r.Player.Position = At(6, 3)
		turns, most := make([]int, len(posts)), 0
		for range time.Minute / Frame {
			r.Player.Health = MaxHealth
			r.step(Input{})
			attackers := 0
			for i, guard := range r.Guards {
				if guard.Pose == WindUp || guard.Pose == Swing {
					attackers++
				}
				if guard.Pose == Swing && guard.played == Frame {
					turns[i]++
				}
			}
			most = max(most, attackers)
		}
		if most != 2 {
			t.Errorf("at most %d guards attacked at once, want 2", most)
		}
		if slices.Min(turns) < 20 || slices.Max(turns)-slices.Min(turns) > 1 {
			t.Errorf("the guards had %v turns, want many and as many each", turns)
		}
	})
}

func TestAWindUpFinishesBeforeTheGuardHides(t *testing.T) {
	inHall(t, []Post{sentry(0, 4, 3)}, func(t *testing.T, r round) {
		r.Player.Position = At(6, 3)
		r.until("the guard wound up", func() bool { return r.Guards[0].Pose == WindUp })
		r.step(Input{Firecracker: true})
		r.until("the guard swung", func() bool { return r.Guards[0].Pose == Swing })
		r.wantStates(Fight)
		if r.Player.Health != MaxHealth-1 {
			t.Errorf("health is %d, want one blow to have landed", r.Player.Health)
		}
		r.untilStates(Hide)
	})
}

func TestABlowCanBeDodged(t *testing.T) {
	inHall(t, []Post{sentry(0, 4, 3)}, func(t *testing.T, r round) {
		r.Player.Position = At(6, 3)
		r.until("the guard wound up", func() bool { return r.Guards[0].Pose == WindUp })
		r.hold(Input{Move: Vec{X: 1}}, animationLength[WindUp]+3*Frame)
		if pose := r.Guards[0].Pose; pose != Swing || r.Player.Health != MaxHealth {
			t.Errorf("pose %d and health %d, want a swing that missed", pose, r.Player.Health)
		}
	})
}

func TestFarGuardsThinkLessButWalkAsFast(t *testing.T) {
	walk := func(player Vec) (ticks int, distance float64) {
		r := newRound(t, NewLevel(hall, Post{Route: []Vec{At(4, 3), At(11, 3)}}), 0)
		r.Player.Position = player
		r.untilAt(r.Guards[0], At(5, 3), 1)
		from := r.Guards[0].Position
		for range 8 * farInterval {
			r.step(Input{})
			ticks += r.bt.Stats().Ticked
		}
		return ticks, from.Distance(r.Guards[0].Position)
	}
	nearTicks, nearDistance := walk(At(2, 3))
	farTicks, farDistance := walk(At(22, 3))
	if nearTicks != 8*farInterval || farTicks != 8 {
		t.Errorf("%d ticks near and %d far, want %d and 8", nearTicks, farTicks, 8*farInterval)
	}
	if nearDistance == 0 || nearDistance != farDistance {
		t.Errorf("walked %v near and %v far, want the same", nearDistance, farDistance)
	}
}
