package tree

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

const (
	onSuccess = iota
	onFailure
	onEither
	onHalted
)

// FailureIf returns n with a pre-condition: if test is true when a run is about
// to start, the result is Failure and n is not ticked. A node's FailureIf is
// tested first, then its SuccessIf, SkipIf and While, in whatever order they
// were added. A second one of a kind goes around all that came before it.
func (n Node) FailureIf(test func(*Context) bool) Node { return n.test("FailureIf", testFailure, test) }

// SuccessIf is like [Node.FailureIf], with the result Success.
func (n Node) SuccessIf(test func(*Context) bool) Node { return n.test("SuccessIf", testSuccess, test) }

// SkipIf is like [Node.FailureIf], with the result Skipped.
func (n Node) SkipIf(test func(*Context) bool) Node { return n.test("SkipIf", testSkip, test) }

// While returns n with a condition that is tested before every tick. If it is
// false, n is aborted if it was running, and the result is Skipped.
func (n Node) While(test func(*Context) bool) Node { return n.test("While", testWhile, test) }

// OnSuccess returns n with a function that runs when the result is Success, be
// that n's own or a pre-condition's.
func (n Node) OnSuccess(do func(*Context)) Node { return n.effect("OnSuccess", onSuccess, do) }

// OnFailure is like [Node.OnSuccess], for Failure.
func (n Node) OnFailure(do func(*Context)) Node { return n.effect("OnFailure", onFailure, do) }

// Post is like [Node.OnSuccess], for both results. It runs after the other two.
func (n Node) Post(do func(*Context)) Node { return n.effect("Post", onEither, do) }

// OnHalted returns n with a function that runs after n has been aborted. The
// rules for an OnTerminate hook hold for it.
func (n Node) OnHalted(do func(*Context)) Node { return n.effect("OnHalted", onHalted, do) }

func (n Node) test(name string, which int, test func(*Context) bool) Node {
	return n.guarded(name, test != nil, func(g *guards) bool {
		free := g.tests[which] == nil
		g.tests[which] = test
		return free
	})
}

func (n Node) effect(name string, which int, do func(*Context)) Node {
	return n.guarded(name, do != nil, func(g *guards) bool {
		free := g.effects[which] == nil
		g.effects[which] = do
		return free
	})
}

// guarded returns n with one more guard. put adds that, and reports whether its
// place was free.
func (n Node) guarded(name string, given bool, put func(*guards) bool) Node {
	var g guards
	if n.spec != nil && n.spec.guards != nil {
		g = *n.spec.guards
	}
	if n.spec == nil || n.spec.guards == nil || !put(&g) {
		g = guards{}
		put(&g)
		parent := newSpec(statefulKind, "Guarded")
		parent.children, parent.pauses = []Node{n}, n.spec != nil && n.spec.pauses
		n = parent.node()
	}
	return n.edit(func(s *spec) {
		s.guards, s.params = &g, append(s.params, name)
		s.behavior = stateful("", Hooks[bool]{Update: g.update, OnTerminate: g.terminate}, 1).behavior
		s.require(given, "its %s function is nil", name)
	})
}

// The runtime data says whether the guarded node has been started.
func (g *guards) update(c *Context, started *bool) Status {
	status := g.tick(c, started)
	switch status {
	case Success:
		g.run(c, onSuccess)
		g.run(c, onEither)
	case Failure:
		g.run(c, onFailure)
		g.run(c, onEither)
	}
	return status
}

func (g *guards) tick(c *Context, started *bool) Status {
	if !*started {
		for which, result := range [...]Status{testFailure: Failure, testSuccess: Success, testSkip: Skipped} {
			if g.tests[which] != nil && g.holds(c, which) {
				return result
			}
		}
	}
	if g.tests[testWhile] == nil {
		c.WakeAt(Never)
	} else if !g.holds(c, testWhile) {
		c.AbortChild(0)
		g.terminate(c, started, Aborted)
		return Skipped
	}
	*started = true
	status := c.TickChild(0)
	*started = status == Running
	return status
}

func (g *guards) terminate(c *Context, started *bool, how Status) {
	if do := g.effects[onHalted]; do != nil && how == Aborted && *started {
		*started = false
		do(c)
	}
}

func (g *guards) holds(c *Context, which int) bool {
	holds := g.tests[which](c)
	c.stopIfEnded()
	return holds
}

func (g *guards) run(c *Context, which int) {
	if do := g.effects[which]; do != nil {
		do(c)
		c.stopIfEnded()
	}
}
