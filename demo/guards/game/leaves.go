package game

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// These hooks write only their own guard, and leave the rest to c.Defer. So
// they also run on workers.

// StrikeRange is how far a guard's blow reaches, in pixels.
const StrikeRange = 24

const (
	walkSpeed   = 24
	searchSpeed = 42
	chaseSpeed  = 66

	fightingRange = 36 // where a guard stops to wait for its turn
	crouchTime    = 3 * time.Second
)

var (
	isSure    = tree.VariableTest(func(c *tree.Context) bool { return suspicion.Get(c) == 1 })
	gaveUp    = tree.VariableTest(func(c *tree.Context) bool { return suspicion.Get(c) == 0 })
	lostSight = tree.VariableTest(func(c *tree.Context) bool { return !seesPlayer.Get(c) })
)

func isInFightingRange(c *tree.Context) bool {
	return seesPlayer.Get(c) && tree.Component(c, guardComponent).Position.Distance(lead.Get(c)) <= fightingRange
}

func thePlayer(c *tree.Context) donburi.Entity { return tree.Env[*Game](c).player }

// goTo moves the guard until it is within so many pixels of a target, which may change on the way.
func goTo(target tree.Var[Vec], speed, within float64) tree.Node {
	return tree.Action("GoTo", tree.Hooks[struct{}]{
		Update: func(c *tree.Context, _ *struct{}) tree.Status {
			guard := tree.Component(c, guardComponent)
			guard.goal, guard.speed = target.Get(c), speed
			if guard.Position.Distance(guard.goal) > within {
				return tree.Running
			}
			return tree.Success
		},
		OnTerminate: func(c *tree.Context, _ *struct{}, how tree.Status) {
			tree.Component(c, guardComponent).speed = 0
		},
	}).Uses(target)
}

var lookAround = tree.Script(func(c *tree.Context) {
	tree.Component(c, guardComponent).aim += math.Pi/2 + c.Rand().Float64()
}).Named("LookAround")

// play starts an animation, and waits for its end.
func play(pose Pose) tree.Node {
	return tree.Sequence(
		tree.Script(func(c *tree.Context) { tree.Component(c, guardComponent).setPose(pose) }),
		tree.WaitForEventIf(animationDone, func(c *tree.Context, done Pose) bool { return done == pose }),
	).OnHalted(standUp)
}

func standUp(c *tree.Context) { tree.Component(c, guardComponent).setPose(Stand) }

var strike = tree.Script(func(c *tree.Context) {
	g, from := tree.Env[*Game](c), tree.Component(c, guardComponent).Position
	if from.Distance(g.Player.Position) <= StrikeRange && g.Level.isClear(from, g.Player.Position) {
		c.Defer(func(donburi.World) { g.Player.hurt() })
	}
}).Named("Strike")

var crouch = tree.Sequence(
	tree.Script(func(c *tree.Context) { tree.Component(c, guardComponent).setPose(Crouch) }),
	tree.Sleep(crouchTime),
).Post(standUp).OnHalted(standUp)

// safeCover lists the cover that is well away from the lead, the nearest to the guard first.
func safeCover(c *tree.Context) []Vec {
	here, danger := tree.Component(c, guardComponent).Position, lead.Get(c)
	spots := slices.Clone(tree.Env[*Game](c).Level.Cover)
	spots = slices.DeleteFunc(spots, func(s Vec) bool { return s.Distance(danger) < bangRange })
	slices.SortFunc(spots, func(a, b Vec) int { return cmp.Compare(a.Distance(here), b.Distance(here)) })
	return spots
}
