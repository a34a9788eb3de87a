package colony

import (
	"errors"
	"fmt"
	"iter"
	"log"
	"time"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/yohamta/donburi"
)

const (
	frame = time.Second / 20
	speed = 5.0 // in meters a second
)

// A body belongs to an agent, whose own leaves write it.
type body struct {
	X               float64
	Hunger, Fatigue float64 // from 0 to 1
	Carries         donburi.Entity
}

// Items, sites and deer have a Place. No leaf writes that, so all may read it, even with workers.
var (
	Body  = donburi.NewComponentType[body]()
	Place = donburi.NewComponentType[float64]()
	Item  = donburi.NewTag()
	Deer  = donburi.NewTag()
	Site  = donburi.NewComponentType[int]() // how many items it still needs
)

// Leaves run no queries, so the game lists what there is.
var (
	allItems = tree.NewWorldVar[[]donburi.Entity]("allItems", nil)
	allSites = tree.NewWorldVar[[]donburi.Entity]("allSites", nil)
	allDeer  = tree.NewWorldVar[[]donburi.Entity]("allDeer", nil)
)

// A game is a world that is one line long.
type game struct {
	world donburi.World
	bt    *systems.BehaviorSystem
}

func newGame(config systems.Config) (*game, error) {
	world := donburi.NewWorld()
	bt, err := systems.NewBehaviorSystem(world, config)
	return &game{world, bt}, err
}

func (g *game) addAgent(brain *tree.Tree) *donburi.Entry {
	entry := g.world.Entry(g.world.Create(Body, components.BTAgent))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: brain})
	return entry
}

func (g *game) add(kind donburi.IComponentType, x float64) *donburi.Entry {
	entry := g.world.Entry(g.world.Create(kind, Place))
	Place.SetValue(entry, x)
	return entry
}

// update runs the game's own systems, and then the trees.
func (g *game) update() error {
	for entry := range Body.Iter(g.world) {
		b := Body.Get(entry)
		b.Hunger = min(b.Hunger+frame.Seconds()/60, 1)
		b.Fatigue = min(b.Fatigue+frame.Seconds()/150, 1)
		if g.world.Valid(b.Carries) {
			Place.SetValue(g.world.Entry(b.Carries), b.X)
		}
	}
	err := errors.Join(
		allItems.Write(g.bt.Everyone(), entities(Item.Iter(g.world))),
		allSites.Write(g.bt.Everyone(), entities(Site.Iter(g.world))),
		allDeer.Write(g.bt.Everyone(), entities(Deer.Iter(g.world))),
	)
	g.bt.Step(frame)
	return err
}

func entities(entries iter.Seq[*donburi.Entry]) (list []donburi.Entity) {
	for entry := range entries {
		list = append(list, entry.Entity())
	}
	return list
}

// pick puts a random entity of a list in a variable. It fails if the list is empty.
func pick(from tree.Var[[]donburi.Entity], into tree.Var[donburi.Entity]) tree.Node {
	return tree.Do("Pick", func(c *tree.Context) tree.Status {
		list := from.Get(c)
		if len(list) == 0 {
			return tree.Failure
		}
		into.Set(c, list[c.Rand().IntN(len(list))])
		return tree.Success
	}).Uses(from, into)
}

func isAlive(target tree.Var[donburi.Entity]) func(*tree.Context) bool {
	return func(c *tree.Context) bool {
		_, alive := c.Lookup(target.Get(c))
		return alive
	}
}

// goTo walks to an entity. It fails if that is gone.
func goTo(target tree.Var[donburi.Entity]) tree.Node {
	return tree.Do("GoTo", func(c *tree.Context) tree.Status {
		entry, alive := c.Lookup(target.Get(c))
		if !alive {
			return tree.Failure
		}
		b, goal, step := tree.Component(c, Body), Place.GetValue(entry), speed*c.Delta().Seconds()
		b.X = max(b.X-step, min(goal, b.X+step))
		if b.X != goal {
			return tree.Running
		}
		return tree.Success
	}).Uses(target)
}

func Example() {
	g, err := newGame(systems.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer g.bt.Close()

	hut := g.add(Site, 10)
	Site.SetValue(hut, 5)
	for i := range 3 {
		g.addAgent(colonist)
		g.add(Item, float64(-i))
	}
	for range time.Minute / frame {
		if err := g.update(); err != nil {
			fmt.Println(err)
		}
	}
	fmt.Println("the hut needs", Site.GetValue(hut), "more")
	// Output: the hut needs 2 more
}
