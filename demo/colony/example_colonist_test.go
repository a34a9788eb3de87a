package colony

import (
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

var colonist = tree.MustCompile(needs, tree.Name("colonist"))

var needs = tree.UtilityWith(tree.UtilityOptions{Interval: time.Second}, 0.1,
	tree.Scored(hunger, tree.Sequence(tree.Sleep(3*time.Second), endHunger)).Named("eat"),
	tree.Scored(fatigue, tree.Sequence(tree.Sleep(10*time.Second), endFatigue)).Named("sleep"),
	tree.Scored(0.6, work).Named("work"),
	tree.Scored(0.4, tree.RandomSleep(2*time.Second, time.Second)).Named("idle"),
)

func hunger(c *tree.Context) float64  { return tree.Component(c, Body).Hunger }
func fatigue(c *tree.Context) float64 { return tree.Component(c, Body).Fatigue }

var (
	endHunger  = tree.Script(func(c *tree.Context) { tree.Component(c, Body).Hunger = 0 })
	endFatigue = tree.Script(func(c *tree.Context) { tree.Component(c, Body).Fatigue = 0 })
)

var (
	site = tree.NewVar("site", donburi.Null)
	item = tree.NewVar("item", donburi.Null)

	sites = tree.NewPool[donburi.Entity]("sites", 1)
	items = tree.NewPool[donburi.Entity]("items", 1)
)

var work = tree.Sequence(
	pick(allSites, site),
	tree.Claim(sites, site,
		tree.ClaimAny(items, allItems, item, tree.Sequence(goTo(item), carry(goTo(site)), deliver)),
	).While(isAlive(site)),
)

// carry holds the item while child runs. An interrupted colonist leaves it where it is.
func carry(child tree.Node) tree.Node {
	return tree.Decorator("Carry", tree.Hooks[struct{}]{
		OnInitialize: func(c *tree.Context, _ *struct{}) { tree.Component(c, Body).Carries = item.Get(c) },
		Update:       func(c *tree.Context, _ *struct{}) tree.Status { return c.TickChild(0) },
		OnTerminate:  func(c *tree.Context, _ *struct{}, _ tree.Status) { tree.Component(c, Body).Carries = donburi.Null },
	}, child)
}

// deliver uses up the item, and removes the site once that needs no more.
var deliver = tree.Script(func(c *tree.Context) {
	what, where := item.Get(c), site.Get(c)
	c.Defer(func(world donburi.World) {
		if !world.Valid(what) || !world.Valid(where) {
			return
		}
		world.Remove(what)
		needed := Site.Get(world.Entry(where))
		if *needed--; *needed == 0 {
			world.Remove(where)
		}
	})
})
