package engines

import (
	_ "embed"
	"errors"

	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	threat  = tree.NewGroupVar("threat", 0) // the hits that the enemy can still take
	ammo    = tree.NewVar("ammo", 0)
	spotted = tree.NewEvent[struct{}]("spotted")
	cleared = tree.NewEvent[struct{}]("cleared")
)

// compileSquad builds the squad workload in Go. It stays out of line for the sake
// of its closures, as the leaves' constructors do.
//
//go:noinline
func (l leaves) compileSquad(crowd *workload.Crowd) (behavior, error) {
	underFire, dazzled := l.when(crowd, 2, 4), l.when(crowd, 3, 16)
	danger := func(c *tree.Context) float64 {
		if underFire(c) {
			return 1
		}
		return 0
	}
	canSee := func(c *tree.Context) bool { return !dazzled(c) }
	threatened := func(c *tree.Context) bool { return threat.Get(c) > 0 }
	loaded := func(c *tree.Context) bool { return ammo.Get(c) > 0 }
	hit := func(c *tree.Context) {
		ammo.Set(c, ammo.Get(c)-1)
		threat.Set(c, threat.Get(c)-1)
	}
	noPayload := tree.Const(struct{}{})

	lookOut := tree.Sequence(
		l.work(1, 4),
		tree.Condition("When", l.when(crowd, 1, 32)),
		tree.Sequence(
			tree.SetBlackboard(threat, tree.Const(24)),
			tree.SendEvent(spotted, tree.ToGroup, noPayload),
		).SkipIf(threatened),
	)
	shoot := tree.SubTree("Shoot", tree.Sequence(
		tree.Sequence(l.work(2, 8), tree.SetBlackboard(ammo, tree.Const(3))).SkipIf(loaded),
		tree.Repeat(2, l.work(3, 3)),
		tree.Script(hit),
		tree.SendEvent(cleared, tree.ToGroup, noPayload).SkipIf(threatened),
	), ammo)
	fight := tree.KeepRunningUntilFailure(tree.Utility(0.1,
		tree.Scored(danger, tree.Sequence(l.do(4), l.work(5, 6))),
		tree.Scored(0.5, shoot.While(canSee)),
	))

	main, mainErr := tree.Compile(tree.StateMachine(
		tree.State("patrol", tree.SimpleParallel(tree.Graft(GraftSlot), lookOut), tree.On(spotted, "fight")),
		tree.State("fight", fight, tree.On(cleared, "patrol")),
	))
	duty, dutyErr := tree.Compile(tree.Repeat(tree.Forever, tree.Sequence(l.do(6), l.work(7, 20), l.work(8, 10))))
	return behavior{main: main, graft: duty, grouped: true}, errors.Join(mainErr, dutyErr)
}

//go:embed squad.xml
var squadXML string

// loadSquad loads the same trees from their file.
func (f treeFile) loadSquad() (behavior, error) {
	btxml.Var(f.nodes, threat)
	btxml.Event(f.nodes, spotted)
	btxml.Event(f.nodes, cleared)
	btxml.Sensor(f.nodes, "under_fire", when(f.crowd, 2, 4))
	btxml.Sensor(f.nodes, "dazzled", when(f.crowd, 3, 16))
	main, mainErr := f.load(squadXML, "Member")
	duty, dutyErr := f.load(squadXML, "Duty")
	return behavior{main: main, graft: duty, grouped: true}, errors.Join(mainErr, dutyErr)
}
