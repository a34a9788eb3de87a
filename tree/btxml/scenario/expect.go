package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// An expectStep fails the scenario unless a claim is true, now or within some time.
type expectStep struct {
	claim  text
	node   *nodeClaim // nil for a script
	within time.Duration
}

// A nodeClaim bounds how many of the nodes with a name are running, or how often they have had an outcome.
type nodeClaim struct {
	node        text
	isOfRunning bool
	outcome     tree.Status
	least, most int
}

func isExpectation(s step) bool {
	_, ok := s.(expectStep)
	return ok
}

// A check tests a claim. If that is false, facts says what is so instead.
type check struct {
	holds func() bool
	facts func() string
}

func (s expectStep) prepare(r *run) (func() error, error) {
	prepareCheck := s.scriptCheck
	if s.node != nil {
		prepareCheck = s.node.check
	}
	c, err := prepareCheck(r)
	frames := r.framesIn(s.within)
	return func() error {
		err := r.settle(s.claim)
		for waited := 0; err == nil && !c.holds(); waited++ {
			if waited == frames {
				return cmp.Or(r.catchUp(s.claim, nil), r.failure(s.claim, "expected %s%s%s", s.claim.value, s.limit(), c.facts()))
			}
			err = r.frame(s.claim)
		}
		return err
	}, cmp.Or(err, r.allowFrames(s.claim, frames))
}

func (s expectStep) limit() string {
	if s.within == 0 {
		return ""
	}
	return " within " + s.within.String()
}

func (s expectStep) scriptCheck(r *run) (check, error) {
	condition, offset, err := r.stage.Condition(s.claim.value)
	if err != nil {
		advice := ""
		if node, _ := s.claim.cutWord(); len(r.named[node.unquoted()]) > 0 {
			advice = fmt.Sprintf(`; of a node, expect as in "%s is running" or "%[1]s has run"`, node.value)
		}
		return check{}, s.claim.from(offset).errorf("%w%s", err, advice)
	}
	holds := func() (isTrue bool) {
		return tree.Internal.AtRoot(r.Agent, func(c *tree.Context) { isTrue = condition.Test(c) }) == nil && isTrue
	}
	facts := func() string {
		var reads []tree.NamedValue
		if err := tree.Internal.AtRoot(r.Agent, func(c *tree.Context) { reads = condition.Reads(c) }); err != nil {
			return ", but the agent has been removed"
		}
		if len(reads) == 0 {
			return ", but that is false"
		}
		return ", but " + r.formatValues(reads)
	}
	return check{holds, facts}, nil
}

func (claim *nodeClaim) check(r *run) (check, error) {
	nodes, err := r.find(claim.node)
	if claim.outcome == tree.Success || claim.outcome == tree.Failure {
		nodes = withGuards(nodes)
	}
	count := func() int {
		if claim.isOfRunning {
			return len(r.runningAmong(nodes))
		}
		return r.journal.count(nodes, claim.outcome)
	}
	holds := func() bool { n := count(); return claim.least <= n && n <= claim.most }
	facts := func() string {
		switch n := count(); {
		case claim.isOfRunning && n > 0:
			return ", but it is"
		case claim.isOfRunning:
			return ", but it is not"
		case n == 0:
			return ", but it never has"
		case n == 1:
			return ", but it has, once"
		default:
			return fmt.Sprintf(", but it has, %d times", n)
		}
	}
	return check{holds, facts}, err
}

// withGuards replaces each node by its outermost guard, if it has one. A guard passes the node's result on, and
// also ends with the result that a _successIf or a _failureIf gives without running the node.
func withGuards(nodes []tree.NodeRef) []tree.NodeRef {
	nodes = slices.Clone(nodes)
	for i := range nodes {
		for isGuard(nodes[i].Parent()) {
			nodes[i] = nodes[i].Parent()
		}
	}
	return nodes
}
