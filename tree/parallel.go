package tree

import "fmt"

// All is the threshold that means every child. Lower numbers count down from there:
// -2 is all but one.
const All = -1

// tally counts the children that have finished in a parallel node's run.
type tally struct{ successes, failures uint16 }

// tick ticks child i unless it has finished, and returns its status.
func (t *tally) tick(c *Context, i int) Status {
	if last := c.ChildStatus(i); last.finished() {
		return last
	}
	status := c.TickChild(i)
	switch status {
	case Success:
		t.successes++
	case Failure:
		t.failures++
	}
	return status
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
		skipped := 0
		for i := range n {
			if t.tick(c, i) == Skipped {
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
	s.adopt(children)
	toSucceed = newParam(s, successes, checkThreshold("success", n))
	toFail = newParam(s, failures, checkThreshold("failure", n))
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
