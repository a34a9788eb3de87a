package bttest_test

import (
	"fmt"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
)

var Hunger = donburi.NewComponentType[int]()

var eat = tree.Do("Eat", func(c *tree.Context) tree.Status {
	hunger := tree.Component(c, Hunger)
	if *hunger--; *hunger > 0 {
		return tree.Running
	}
	return tree.Success
})

func Example() {
	t := new(fakeT) // in a test, its *testing.T

	h := bttest.New(t, tree.Sequence(eat, tree.Sleep(time.Second)), Hunger)
	Hunger.SetValue(h.Entry(), 2)

	fmt.Println(h.Tick(), h.Running())
	fmt.Println(h.Tick(), h.Running())
	fmt.Println(h.TickFor(time.Second), Hunger.GetValue(h.Entry()))
	// Output:
	// Running [Sequence/Eat[0]]
	// Running [Sequence/Sleep[1]]
	// Success 0
}
