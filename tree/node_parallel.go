package tree

import "fmt"

// All is the threshold that means every child. Lower numbers count down from there:
// -2 is all but one.
const All = -1

// tally counts the children that have finished in a parallel node's run.
type tally struct{ successes, failures uint16 }

// tick is tickAlongside for a child that has not finished. It returns the status.
func (t *tally) tick(c *Context, i int, consumed uint8) Status {
	child := c.child(i)
	if last := child.status(); last.finished() {
		return last
	}
	status := c.tickAlongside(child, consumed)
	switch status {
	case Success:
		t.successes++
	case Failure:
		t.failures++
	}
	return status
}

// migrate counts anew, since a patch may have removed children that had finished.
func (t *tally) migrate(change childChange) bool {
	*t = tally{uint16(change.results[Success]), uint16(change.results[Failure])}
	return true
}

// Parallel ticks each of its children that has not finished, in order. It
// succeeds as soon as enough of them have succeeded, and fails as soon as enough
// have failed or too few are left to succeed. Either way it aborts the rest.
//
// A skipped child is ticked again on the next tick, and meanwhile counts as a
// success towards a negative threshold such as [All]. If all are skipped in one
// tick and that decides nothing, so is Parallel. The thresholds are read on
// every tick.
func Parallel[S, F IntParam](successes S, failures F, children ...Node) Node {
	var toSucceed, toFail param[int]
	n := len(children)
	s := stateful("Parallel", Hooks[tally]{Update: func(c *Context, t *tally) Status {
		given := toSucceed.get(c)
		need, limit := threshold(given, n), threshold(toFail.get(c), n)
		skipped, consumed := 0, c.consumedEvents()
		for i := range n {
			if t.tick(c, i, consumed) == Skipped {
				skipped++
			}
			switch successes, failures := int(t.successes), int(t.failures); {
			case successes >= need, given < 0 && successes+skipped >= need:
				return Success
			case failures >= limit, n-failures < need:
				return Failure
			}
		}
		if skipped == n {
			return Skipped
		}
		if skipped == 0 && int(t.successes+t.failures) < n && toSucceed.isConstant() && toFail.isConstant() {
			c.WakeAt(Never)
		}
		return Running
	}}, n)
	migrateData(s, (*tally).migrate)
	s.adopt(children)
	toSucceed = newParam(s, successes, checkThreshold("success", n))
	toFail = newParam(s, failures, checkThreshold("failure", n))
	return s.node()
}

// ParallelAll ticks each of its children that has not finished, in order, until
// none is running. Then it fails if at least maxFailures of them have failed, and
// otherwise succeeds; it is skipped if all were. A skipped child is ticked again
// while others run. The threshold may be negative, like [All], and is read on
// every tick.
func ParallelAll[F IntParam](maxFailures F, children ...Node) Node {
	var toFail param[int]
	n := len(children)
	s := stateful("ParallelAll", Hooks[tally]{Update: func(c *Context, t *tally) Status {
		limit, consumed := threshold(toFail.get(c), n), c.consumedEvents()
		var count [Aborted]int
		for i := range n {
			count[t.tick(c, i, consumed)]++
		}
		switch {
		case count[Skipped] == n:
			return Skipped
		case count[Running] == 0:
			return successIf(count[Failure] < limit)
		case count[Skipped] == 0 && toFail.isConstant():
			c.WakeAt(Never)
		}
		return Running
	}}, n)
	migrateData(s, (*tally).migrate)
	s.adopt(children)
	toFail = newParam(s, maxFailures, checkThreshold("failure", n))
	return s.node()
}

// SimpleParallel passes on the status of main. For as long as that is running it
// also ticks background, after main, and starts it again whenever it has ended.
// When main ends, background is aborted.
func SimpleParallel(main, background Node) Node {
	return withBackground("SimpleParallel", false, main, background)
}

// SimpleParallelDelayed is a [SimpleParallel] that, when main ends, first lets a
// running background end too.
func SimpleParallelDelayed(main, background Node) Node {
	return withBackground("SimpleParallelDelayed", true, main, background)
}

func withBackground(name string, delayed bool, main, background Node) Node {
	s := stateful(name, Hooks[struct{}]{Update: func(c *Context, _ *struct{}) Status {
		main, background := c.child(0), c.child(1)
		result, consumed := main.status(), c.consumedEvents()
		if result == Idle || result == Running {
			result = c.tickChild(main)
		}
		if (result == Running || delayed && background.isRunning()) && c.tickAlongside(background, consumed) == Running {
			c.WakeAt(Never)
			return Running
		}
		return result
	}}, 2)
	s.children = []Node{main, background}
	return s.node()
}

func threshold(given, children int) int {
	if given < 0 {
		return max(children+given+1, 0)
	}
	return given
}

func checkThreshold(what string, children int) func(int) error {
	return func(given int) error {
		if given > children {
			return fmt.Errorf("the %s threshold %d is impossible with %d children", what, given, children)
		}
		return nil
	}
}
