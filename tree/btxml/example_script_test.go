package btxml_test

import (
	"fmt"
	"math"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func ExampleScriptFunc() {
	nodes := announcing("Shoot")
	place, target := donburi.NewComponentType[float64](), tree.NewVar("target", donburi.Null)
	btxml.Var(nodes, target)
	btxml.ScriptFunc(nodes, "distance", func(c *tree.Context, to donburi.Entity) float64 {
		other, ok := c.Lookup(to)
		if !ok {
			return math.Inf(1)
		}
		return math.Abs(*place.Get(other) - *tree.Component(c, place))
	})
	btxml.ScriptFunc(nodes, "roll", func(c *tree.Context, args struct{ Low, High int }) int {
		return args.Low + c.Rand().IntN(args.High-args.Low+1)
	})
	archer := loadBranch(nodes, `
<Shoot _skipIf="!alive(target) || distance(target) > roll(8, 12)"/>
`)

	bt, entry := startAgent(archer, place)
	defer bt.Close()
	deer := entry.World.Entry(entry.World.Create(place))
	exitOn(target.Write(bt.Agent(entry), deer.Entity()))
	for _, at := range []float64{20, 5} {
		fmt.Println("The deer is at", at)
		place.SetValue(deer, at)
		bt.Step(time.Second / 60)
	}
	// Output:
	// The deer is at 20
	// The deer is at 5
	// Shoot
}
