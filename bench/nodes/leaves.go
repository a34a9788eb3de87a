package nodes

import (
	"errors"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/tree"
)

// The bare leaves.
var (
	runs     = bare(tree.Running)
	succeeds = bare(tree.Success)
	fails    = bare(tree.Failure)
)

// unreached stands where no tick should come.
var unreached = tree.Script(func(c *tree.Context) { c.Fail(errors.New("this leaf was not to be reached")) })

var (
	own     = tree.NewVar("own", 0)
	ofGroup = tree.NewGroupVar("of_group", 0)
	ofWorld = tree.NewWorldVar("of_world", 0)
	ping    = tree.NewEvent[int]("ping")
	unheard = tree.NewEvent[int]("unheard") // nobody sends it
)

func yes(*tree.Context) bool { return true }
func no(*tree.Context) bool  { return false }
func nothing(*tree.Context)  {}

func low(*tree.Context) float64  { return 0 }
func high(*tree.Context) float64 { return 1 }

func countedNo(*tree.Context) bool {
	counted++
	return false
}

// Each of these leaves counts itself and returns status. The constructors stay out
// of line, so that the compiler treats all their closures alike.

//go:noinline
func bare(status tree.Status) tree.Node {
	return tree.Do("Bare", func(*tree.Context) tree.Status {
		counted++
		return status
	})
}

//go:noinline
func action(status tree.Status) tree.Node {
	return tree.Action("Action", tree.Hooks[int]{
		OnInitialize: func(_ *tree.Context, step *int) { *step = 1 },
		Update: func(_ *tree.Context, step *int) tree.Status {
			counted += *step
			return status
		},
		OnTerminate: func(*tree.Context, *int, tree.Status) {},
	})
}

// getter sets v once, so that it reads a stored value and not the default.
//
//go:noinline
func getter(v tree.Var[int], status tree.Status) tree.Node {
	return tree.Do("Get", func(c *tree.Context) tree.Status {
		if v.Get(c) == 0 {
			v.Set(c, 1)
		} else {
			counted++
		}
		return status
	}).Uses(v)
}

//go:noinline
func setter(v tree.Var[int], status tree.Status) tree.Node {
	return tree.Do("Set", func(c *tree.Context) tree.Status {
		counted++
		v.Set(c, counted)
		return status
	}).Uses(v)
}

//go:noinline
func sender(status tree.Status) tree.Node {
	return tree.Do("Send", func(c *tree.Context) tree.Status {
		counted++
		ping.Send(c.Self(), 1)
		return status
	}).Uses(ping)
}

// receiver counts the events that arrive, and sends the next.
//
//go:noinline
func receiver(status tree.Status) tree.Node {
	return tree.Do("Receive", func(c *tree.Context) tree.Status {
		for payload := range ping.Received(c) {
			counted += payload
		}
		ping.Send(c.Self(), 1)
		return status
	}).Uses(ping)
}

// listener counts itself only if no event arrives.
//
//go:noinline
func listener(status tree.Status) tree.Node {
	return tree.Do("Listen", func(c *tree.Context) tree.Status {
		for range unheard.Received(c) {
			return status
		}
		counted++
		return status
	}).Uses(unheard)
}

//go:noinline
func condition() tree.Node {
	return tree.Condition("Condition", func(*tree.Context) bool {
		counted++
		return true
	})
}

// grafter is a leaf that puts t in the agent's slot. It does not count itself.
//
//go:noinline
func grafter(t *tree.Tree) tree.Node {
	return tree.Script(func(c *tree.Context) {
		if err := c.Self().Graft(engines.GraftSlot, t); err != nil {
			c.Fail(err)
		}
	})
}

// passOn is the hooks of a user's parent that only ticks its child.
var passOn = tree.Hooks[struct{}]{
	Update: func(c *tree.Context, _ *struct{}) tree.Status { return c.TickChild(0) },
}
