package game

import (
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// The states of a guard.
const (
	Patrol = "patrol"
	Notice = "notice"
	Search = "search"
	Fight  = "fight"
	Hide   = "hide"
)

// What a guard knows.
var (
	state      = tree.NewVar("state", Patrol)
	route      = tree.NewVar[[]Vec]("route", nil)
	spot       = tree.NewVar("spot", Vec{}) // the waypoint or cover that it is going to
	lead       = tree.NewVar("lead", Vec{}) // where the player was last seen, heard or reported
	seesPlayer = tree.NewVar("seesPlayer", false)
	suspicion  = tree.NewVar("suspicion", 0.0)
)

// What a guard is told.
var (
	footstep      = tree.NewEvent[Vec]("footstep").KeepLatest()
	bang          = tree.NewEvent[Vec]("bang").Urgent()
	order         = tree.NewEvent[Vec]("order").KeepLatest().Urgent()
	animationDone = tree.NewEvent[Pose]("animationDone").Urgent()
)

// What guards share.
var (
	attackTokens = tree.NewPool[donburi.Entity]("attackTokens", 2)
	coverSpots   = tree.NewPool[Vec]("coverSpots", 1)
	radio        = tree.NewGroupCooldown("radio")
)

// brain is the tree of every guard.
var brain = tree.MustCompile(
	tree.StaggeredService("Look", 100*time.Millisecond, look, states),
	tree.Name("guard"), seesPlayer, suspicion,
	footstep.Into(lead), bang.Into(lead), order.Into(lead),
)

var states = tree.StateMachineWith(
	tree.MachineOptions{Into: state, FromAny: []tree.Transition{tree.On(bang, Hide)}},
	tree.State(Patrol, patrol,
		tree.When(seesPlayer, Notice), tree.On(footstep, Search), tree.On(order, Search)),
	tree.State(Notice, tree.WaitUntil(isSure),
		tree.When(lostSight, Search), tree.OnSuccess(Fight)),
	tree.State(Search, search,
		tree.When(seesPlayer, Notice), tree.On(footstep, Search), tree.On(order, Search), tree.OnSuccess(Patrol)),
	tree.State(Fight, tree.SimpleParallel(fight, callSquad),
		tree.When(gaveUp, Search)),
	tree.State(Hide, hide,
		tree.OnSuccess(Search)),
)

var patrol = tree.Repeat(tree.Forever, tree.ForEach(route, spot, tree.Sequence(
	goTo(spot, walkSpeed, 2),
	tree.RandomSleep(time.Second, 300*time.Millisecond),
)))

var search = tree.Sequence(
	tree.ForceSuccess(tree.Timeout(8*time.Second, goTo(lead, searchSpeed, TileSize))),
	tree.Repeat(3, tree.Sequence(lookAround, tree.Sleep(700*time.Millisecond))),
)

var fight = tree.Repeat(tree.Forever, tree.ForceSuccess(tree.Priority(
	tree.Case(isInFightingRange, takeTurn),
	tree.Otherwise(goTo(lead, chaseSpeed, 2)),
)))

var takeTurn = tree.Sequence(
	tree.Claim(attackTokens, thePlayer, attack),
	tree.Sleep(600*time.Millisecond), // rest without the token
)

var attack = tree.Sequence(
	tree.Timeout(2*time.Second, goTo(lead, chaseSpeed, touchRange)),
	tree.Uninterruptible(tree.Sequence(play(WindUp), strike, play(Swing))),
)

var callSquad = tree.Sequence(
	tree.ScriptCondition(seesPlayer),
	tree.NamedCooldown(radio, 2*time.Second, tree.SendEvent(order, tree.ToGroup, lead)),
)

var hide = tree.Fallback(
	tree.ClaimAny(coverSpots, safeCover, spot, tree.Sequence(goTo(spot, chaseSpeed, 2), crouch)),
	crouch, // all cover is taken
)
