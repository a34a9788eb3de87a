package colony

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/yohamta/donburi"
)

var (
	prey    = tree.NewVar("prey", donburi.Null)
	hunters = tree.NewPool[donburi.Entity]("hunters", 1)
)

var hunter = tree.MustCompile(hunt, tree.Name("hunter"))

var hunt = tree.Priority(
	tree.Case(isAlive(prey), tree.Claim(hunters, prey, tree.Sequence(goTo(prey), tree.Sleep(time.Second), kill))),
	tree.Otherwise(pick(allDeer, prey)),
)

var kill = tree.Script(func(c *tree.Context) { c.Despawn(prey.Get(c)) }).Uses(prey)
