package tree

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// guards are the pre- and post-conditions of a node. They run as a parent of
// that node, called Guarded, so a node without any pays nothing.
type guards struct {
	tests   [4]func(*Context) bool
	effects [4]func(*Context)
}

const (
	testFailure = iota
	testSuccess
	testSkip
	testWhile
)

var testNames = [...]string{"FailureIf", "SuccessIf", "SkipIf", "While"}

const (
	onSuccess = iota
	onFailure
	onEither
	onHalted
)

// FailureIf returns n with a pre-condition: if test is true when a run is about to start, the result is Failure
// and n is not ticked. A node's FailureIf is tested first, then its SuccessIf, SkipIf and While, in whatever
// order they were added. A second condition of the same kind wraps n with all its earlier conditions, and so is
// tested before them.
func (n Node) FailureIf(test func(*Context) bool) Node { return n.test(testFailure, test) }

// SuccessIf is like [Node.FailureIf], with the result Success.
func (n Node) SuccessIf(test func(*Context) bool) Node { return n.test(testSuccess, test) }

// SkipIf is like [Node.FailureIf], with the result Skipped.
func (n Node) SkipIf(test func(*Context) bool) Node { return n.test(testSkip, test) }

// While returns n with a condition that is tested before every tick. If it is
// false, n is aborted if it was running, and the result is Skipped.
func (n Node) While(test func(*Context) bool) Node { return n.test(testWhile, test) }

// OnSuccess returns n with a function that runs when the result is Success, whether that comes from n or from a
// pre-condition.
func (n Node) OnSuccess(do func(*Context)) Node { return n.effect("OnSuccess", onSuccess, do) }

// OnFailure is like [Node.OnSuccess], for Failure.
func (n Node) OnFailure(do func(*Context)) Node { return n.effect("OnFailure", onFailure, do) }

// Post is like [Node.OnSuccess], for both Success and Failure. It runs after OnSuccess or OnFailure.
func (n Node) Post(do func(*Context)) Node { return n.effect("Post", onEither, do) }

// OnHalted returns n with a function that runs after n has been aborted. The
// rules for an OnTerminate hook hold for it.
func (n Node) OnHalted(do func(*Context)) Node { return n.effect("OnHalted", onHalted, do) }

func (n Node) test(which int, test func(*Context) bool) Node {
	return n.guarded(testNames[which], test != nil, func(g *guards) bool {
		free := g.tests[which] == nil
		g.tests[which] = test
		return free
	}).edit(func(s *spec) { noteFunction(s, test) })
}

func (n Node) effect(name string, which int, do func(*Context)) Node {
	return n.guarded(name, do != nil, func(g *guards) bool {
		free := g.effects[which] == nil
		g.effects[which] = do
		return free
	}).edit(func(s *spec) { noteFunction(s, do) })
}

// guarded returns n with one more pre- or post-condition. put stores the function, and reports whether n had
// none of that kind. If it had one, or has no guards yet, n gets a new Guarded parent.
func (n Node) guarded(name string, given bool, put func(*guards) bool) Node {
	var g guards
	if n.spec != nil && n.spec.guards != nil {
		g = *n.spec.guards
	}
	if n.spec == nil || n.spec.guards == nil || !put(&g) {
		g = guards{}
		put(&g)
		parent := newSpec(layout.ControlKind, "Guarded")
		parent.children, parent.isAsyncSequence = []Node{n}, n.spec != nil && n.spec.isAsyncSequence
		parent.source = nil
		n = parent.node()
	}
	return n.edit(func(s *spec) {
		s.guards, s.Params = &g, append(s.Params, name)
		s.behavior, s.isTest = g.behavior(), s.isTest || slices.Contains(testNames[:], name)
		s.require(given, "its %s function is nil", name)
	})
}

// behavior returns the behavior of a Guarded node. Its runtime data says whether its child is running, and
// takes a block only if there is an OnHalted to call.
func (g *guards) behavior() *behavior {
	s := controlSpec("", control{
		start:       g.start,
		tests:       func(int) childTests { return childTests{whileTrue: g.tests[testWhile]} },
		testChanged: g.whileFailed,
		question:    func(int, int) question { return question{ownTest, testNames[testWhile]} },
	})
	if slices.ContainsFunc(g.effects[:], func(do func(*Context)) bool { return do != nil }) {
		s.behavior.control.childEnded = g.childEnded
	}
	if g.hasData() {
		keepData(s, func(c *Context, started *bool, _ Status) { g.halted(c, started) })
		migrateData(s, func(started *bool, _ layout.ChildChange) bool { *started = true; return true })
	} else {
		deriveData(s, func(int) bool { return true })
	}
	s.behavior.InOrder = 1
	return s.behavior
}

func (g *guards) hasData() bool { return g.effects[onHalted] != nil }

func (g *guards) start(c *Context) move {
	switch {
	case g.holds(c, testFailure):
		return g.finish(c, Failure)
	case g.holds(c, testSuccess):
		return g.finish(c, Success)
	case g.holds(c, testSkip), g.tests[testWhile] != nil && !g.holds(c, testWhile):
		return returning(Skipped)
	}
	if g.hasData() {
		*newData[bool](c) = true
	}
	return toChild(0)
}

func (g *guards) whileFailed(c *Context, _, _ int) move {
	c.abortRunningChild()
	if g.hasData() {
		g.halted(c, dataOf[bool](c))
		c.stopIfEnded()
	}
	return returning(Skipped)
}

func (g *guards) childEnded(c *Context, _ int, result Status, _ bool) move {
	if g.hasData() {
		*dataOf[bool](c) = false
	}
	return g.finish(c, result)
}

// finish runs the post-conditions for a result.
func (g *guards) finish(c *Context, result Status) move {
	switch result {
	case Success:
		g.run(c, onSuccess)
		g.run(c, onEither)
	case Failure:
		g.run(c, onFailure)
		g.run(c, onEither)
	}
	return returning(result)
}

// halted calls OnHalted, once, if the child had not ended by itself.
func (g *guards) halted(c *Context, started *bool) {
	if *started {
		*started = false
		g.effects[onHalted](c)
	}
}

func (g *guards) holds(c *Context, which int) bool {
	return g.tests[which] != nil && c.askAbout(question{ownTest, testNames[which]}, g.tests[which])
}

func (g *guards) run(c *Context, which int) {
	if do := g.effects[which]; do != nil {
		do(c)
		c.stopIfEnded()
	}
}
