package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// An expectStep fails the scenario unless a claim is true: now, within a duration, or all through one.
type expectStep struct {
	claim text
	node  *nodeClaim // nil for a script

	duration time.Duration
	mustLast bool // "for" the duration, rather than "within" it
}

// A nodeClaim bounds how many of the nodes with a name are running, or how often they have had an outcome.
type nodeClaim struct {
	node        text
	isAboutNow  bool // "is running", rather than "has" an outcome
	outcome     tree.Status
	least, most int
}

func isExpectation(s step) bool {
	_, ok := s.(expectStep)
	return ok
}

// A check tests a claim. If the claim is false, facts says what is so instead.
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
	frames := r.framesIn(s.duration)
	return func() error {
		err := r.settle(s.claim)
		for waited := 0; err == nil; waited++ {
			switch holds, isOver := c.holds(), waited == frames; {
			case holds && (isOver || !s.mustLast):
				return nil
			case !holds && (isOver || s.mustLast):
				message := s.expected(time.Duration(waited)*r.Frame) + c.facts()
				return cmp.Or(r.catchUp(s.claim, nil), r.failure(s.claim, "%s", message))
			}
			err = r.frame(s.claim)
		}
		return err
	}, cmp.Or(err, r.allowFrames(s.claim, frames))
}

// expected returns the message of a failure, up to the facts.
func (s expectStep) expected(waited time.Duration) string {
	switch {
	case s.duration == 0:
		return fmt.Sprintf("expected %s, but ", s.claim.value)
	case s.mustLast:
		return fmt.Sprintf("expected %s for %v, but after %v ", s.claim.value, s.duration, waited.Round(time.Millisecond))
	}
	return fmt.Sprintf("expected %s within %v, but ", s.claim.value, s.duration)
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
			return "the agent has been removed"
		}
		if len(reads) == 0 {
			return "that is false"
		}
		return r.formatValues(reads)
	}
	return check{holds, facts}, nil
}

func (claim *nodeClaim) check(r *run) (check, error) {
	nodes, err := r.find(claim.node)
	if claim.outcome == tree.Success || claim.outcome == tree.Failure {
		nodes = withGuards(nodes)
	}
	count := func() int {
		if claim.isAboutNow {
			return len(r.runningAmong(nodes))
		}
		return r.journal.count(nodes, claim.outcome)
	}
	holds := func() bool { n := count(); return claim.least <= n && n <= claim.most }
	facts := func() string {
		switch n := count(); {
		case claim.isAboutNow && n > 0:
			return "it is"
		case claim.isAboutNow:
			return "it is not"
		case n == 0:
			return "it never has"
		case n == 1:
			return "it has, once"
		default:
			return fmt.Sprintf("it has, %d times", n)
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
