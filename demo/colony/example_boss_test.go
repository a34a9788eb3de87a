package colony

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

var (
	health = tree.NewVar("health", 100)
	phase  = tree.NewVar("phase", "")
	hit    = tree.NewEvent[struct{}]("hit")
)

var boss = tree.MustCompile(fight, tree.Name("boss"), health, hit)

var phases = tree.StateMachineWith(tree.MachineOptions{Resume: true, Into: phase},
	tree.State("calm", keepUp(swipe), tree.When(isWounded, "enraged")),
	tree.State("enraged", keepUp(smash)),
)

var fight = tree.Priority(
	tree.Case(wasJustHit, flinch).Aborts(tree.AbortLower),
	tree.Otherwise(phases),
)

func keepUp(attack tree.Node) tree.Node {
	return tree.Repeat(tree.Forever, tree.ForceSuccess(attack))
}

func isWounded(c *tree.Context) bool { return health.Get(c) < 50 }

func wasJustHit(c *tree.Context) bool {
	for range hit.Received(c) {
		return true
	}
	return false
}

// These stand for animations. Half of the smashes miss.
var (
	swipe  = tree.Sleep(time.Second).Named("swipe")
	smash  = tree.Sequence(tree.Sleep(2*time.Second).Named("smash"), tree.Chance(0.5, tree.AlwaysSuccess()))
	flinch = tree.Sleep(300 * time.Millisecond).Named("flinch")
)
