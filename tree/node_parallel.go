package tree

import (
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// All is the threshold that means every child. Lower numbers count down from there:
// -2 is all but one.
const All = -1

// tally counts the children that have finished in a parallel node's run.
type tally struct{ successes, failures uint16 }

// A quota is how many successes, and how many failures, end a parallel node.
type quota struct {
	successes, failures int
	countsSkips         bool // whether skipped children count as successes
}

func (q *quota) hasSucceeded(t *tally, skipped int) bool {
	return int(t.successes) >= q.successes || q.countsSkips && int(t.successes)+skipped >= q.successes
}

func (q *quota) isMet(t *tally, skipped int) bool {
	return q.hasSucceeded(t, skipped) || int(t.failures) >= q.failures
}

// tickUnfinished ticks the children of the current node that have not finished, in order, until a quota
// is met. It returns how many were skipped.
func (c *Context) tickUnfinished(t *tally, q *quota) (skipped int) {
	parent, consumed := c.saveParent(), c.consumed
	isMet, n := q.isMet(t, 0), &c.tree.Nodes[c.node]
	branches := store.BranchesIn(n.Data, unsafe.Pointer(t)) // invariant: the block begins with its data
	for i, top := range n.Children {
		if c.branch = &branches[i]; !c.branch.Last.IsFinished() {
			var status Status
			if len(c.arrived) == 0 {
				status = c.run(top)
			} else {
				status = c.tickAlongside(childBranch{top, c.branch}, consumed)
			}
			if status != Running {
				skipped += t.count(status)
				isMet = q.isMet(t, skipped)
			}
		}
		if isMet {
			break
		}
	}
	c.restoreParent(parent)
	return skipped
}

// count notes the result of a child. It returns 1 if that was skipped.
func (t *tally) count(result Status) (skipped int) {
	switch result {
	case Success:
		t.successes++
	case Failure:
		t.failures++
	default:
		return 1
	}
	return 0
}

// migrate recounts the results, since a patch may have removed children that had finished.
func (t *tally) migrate(change layout.ChildChange) bool {
	*t = tally{uint16(change.Results[Success]), uint16(change.Results[Failure])}
	return true
}

// Parallel ticks each of its children that has not finished, in order. It succeeds as soon as enough of them
// have succeeded, and fails as soon as enough have failed or too few are left to succeed. Either way it aborts
// the rest.
//
// A skipped child is ticked again on the next tick, and meanwhile counts as a success towards a negative
// threshold such as [All]. If all children are skipped in one tick and that meets no threshold, Parallel is
// skipped. The thresholds are read on every tick.
func Parallel[S, F IntParam](successes S, failures F, children ...Node) Node {
	var toSucceed, toFail param[int]
	n := len(children)
	quotaOf := func(successes, failures int) quota {
		need := threshold(successes, n)
		return quota{need, min(threshold(failures, n), n-need+1), successes < 0}
	}
	var constant *quota // nil unless both thresholds are
	s := stateful("Parallel", Hooks[tally]{Update: func(c *Context, t *tally) Status {
		q := constant
		if q == nil {
			present := quotaOf(toSucceed.get(c), toFail.get(c))
			q = &present
		}
		switch skipped := c.tickUnfinished(t, q); {
		case q.hasSucceeded(t, skipped):
			return Success
		case int(t.failures) >= q.failures:
			return Failure
		case skipped == n:
			return Skipped
		case skipped == 0 && int(t.successes+t.failures) < n && constant != nil:
			c.WakeAt(Never)
		}
		return Running
	}}, n)
	migrateData(s, (*tally).migrate)
	s.setChildren(children)
	toSucceed = newParam(s, successes, checkThreshold("success", n))
	toFail = newParam(s, failures, checkThreshold("failure", n))
	if q := quotaOf(toSucceed.constant, toFail.constant); toSucceed.isConstant() && toFail.isConstant() {
		constant = &q
	}
	s.behavior.CanEndWithout = func(int) bool { return constant == nil || constant.successes < n }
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
		limit := threshold(toFail.get(c), n)
		switch skipped := c.tickUnfinished(t, &quota{successes: n + 1, failures: n + 1}); {
		case skipped == n:
			return Skipped
		case int(t.successes+t.failures)+skipped == n:
			return successIf(int(t.failures) < limit)
		case skipped == 0 && toFail.isConstant():
			c.WakeAt(Never)
		}
		return Running
	}}, n)
	migrateData(s, (*tally).migrate)
	s.setChildren(children)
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
		n := &c.tree.Nodes[c.node]
		branches := store.BranchesIn(n.Data, c.heap.Pointer(c.block))
		main, background := childBranch{n.Children[0], &branches[0]}, childBranch{n.Children[1], &branches[1]}
		result, consumed := main.status(), c.consumed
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
	s.behavior.CanEndWithout = func(child int) bool { return child == 1 && !delayed }
	return s.node()
}

// threshold turns a negative threshold, such as All, into a number of children.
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
