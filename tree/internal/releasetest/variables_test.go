package releasetest

import (
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// The variables of the random trees. Every tree gives them the same defaults.
var (
	xVar     = tree.NewVar("x", 0)
	yVar     = tree.NewVar("y", 1)
	groupVar = tree.NewGroupVar("group", 2)
	worldVar = tree.NewWorldVar("world", 0)
	guestVar = tree.NewVar("guest", 3) // only grafts declare it

	flagVar     = tree.NewVar("flag", true)
	alarmVar    = tree.NewGroupVar("alarm", false)
	countVar    = tree.NewVar("count", 2)
	durationVar = tree.NewVar("duration", 40*time.Millisecond)
	fractionVar = tree.NewVar("fraction", 0.5)
	peerVar     = tree.NewVar("peer", donburi.Null)
	timeVar     = tree.NewVar("time", tree.Time(0))
	listVar     = tree.NewGroupVar("list", []int{7})

	// wakeVar is written only to wake an agent.
	wakeVar = tree.NewVar("wake", 0)
)

// commonEvents are those that any tree may listen to.
var commonEvents = []tree.Event[int]{tree.NewEvent[int]("a"), tree.NewEvent[int]("b"), tree.NewEvent[int]("c")}

func randomInt(r random) int { return r.below(4) }

func randomBool(r random) bool { return r.oneIn(2) }

// randomCount suits both a loop and a Parallel of two children or more.
func randomCount(r random) int { return pick(r, -1, -1, 0, 1, 1, 2, 2, 2) }

// randomFraction is exact in binary, so that all processors agree on its sums.
func randomFraction(r random) float64 { return float64(r.below(5)) / 4 }

func randomDuration(r random) time.Duration {
	return time.Duration(pick(r, 0, 1, 10, 20, 30, 50, 50, 80, 100, 100, 150, 300)) * time.Millisecond
}
