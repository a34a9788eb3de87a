package tree

import (
	"errors"
	"fmt"
	"slices"
)

// IfThenElse has two or three children. It runs the first to its end, and then, from the same tick on, the
// second if the first succeeded or the third if it failed. It passes on that child's status, or fails if it
// needs a third and has none. It is an error for the first child to be skipped.
func IfThenElse(children ...Node) Node {
	s := controlSpec("IfThenElse", control{childEnded: func(c *Context, child int, result Status, _ bool) move {
		if child > 0 {
			return returning(result)
		}
		if pick := branchFor(c, result); pick < c.Children() {
			return toChild(pick)
		}
		return returning(Failure)
	}})
	deriveData(s, func(child int) uint8 { return uint8(child) })
	return withConditionAndBranches(s, children)
}

// WhileDoElse is an [IfThenElse] that ticks its first child on every tick. When
// the answer changes, it aborts one branch and then starts the other. While the
// first child is running, a running branch is neither ticked nor aborted.
func WhileDoElse(children ...Node) Node {
	return withConditionAndBranches(stateful("WhileDoElse", Hooks[struct{}]{Update: func(c *Context, _ *struct{}) Status {
		pick := branchFor(c, c.tickChild(c.child(0)))
		switch pick {
		case 0:
			return Running
		case c.Children():
			return Failure
		}
		if other := 3 - pick; other < c.Children() {
			c.abortChild(c.child(other))
		}
		return c.tickChild(c.child(pick))
	}}, len(children)), children)
}

// withConditionAndBranches gives an IfThenElse or a WhileDoElse its children, and checks their number.
func withConditionAndBranches(s *spec, children []Node) Node {
	s.children = slices.Clone(children)
	s.require(len(children) == 2 || len(children) == 3, "needs two or three children, has %d", len(children))
	return s.node()
}

// branchFor returns the child that the first child's status picks, or 0 while the first child is running.
func branchFor(c *Context, first Status) int {
	switch first {
	case Success:
		return 1
	case Failure:
		return 2
	case Skipped:
		c.Fail(errors.New("its first child was skipped, and must succeed or fail"))
	}
	return 0
}

// Switch has one child for each case, and a last one for any other value. On
// every tick it reads value, picks the first case equal to it, aborts any other
// child, and then passes on the status of the pick.
func Switch[T comparable, P Param[T]](value P, cases []T, children ...Node) Node {
	var current param[T]
	cases = slices.Clone(cases)
	pick := func(c *Context, _ int) move {
		if i := slices.Index(cases, current.get(c)); i >= 0 {
			return toChild(i)
		}
		return toChild(len(cases))
	}
	s := controlSpec(fmt.Sprint("Switch", len(cases)), control{
		start:   func(c *Context) move { return pick(c, -1) },
		polling: pollEveryTick,
		poll:    pick,
	})
	current, s.children = newParam[T](s, value, nil), slices.Clone(children)
	texts := make([]string, len(cases))
	for i, value := range cases {
		texts[i] = constantText(value)
	}
	s.Params = append(s.Params, fmt.Sprint(texts))
	s.require(len(children) == len(cases)+1, "needs %d children, one for each case and one for the rest; has %d", len(cases)+1, len(children))
	return s.node()
}
