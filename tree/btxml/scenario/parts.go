package scenario

import (
	"cmp"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/rehearsal"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A part is one of the game's nodes, at one place in a tree.
type part struct {
	rehearsal.Part
	isStandIn      bool
	hasReplacement bool // whether a node of Suite.Replace runs in its place

	standing, once *order // what a stand-in does in every run, and in the current one; either may be nil
}

// An order says what a stand-in does.
type order struct {
	result  tree.Status
	after   time.Duration
	outputs []rehearsal.Change
}

func (p *part) obey(o *order, isOnce bool) {
	if isOnce {
		p.once = o
	} else {
		p.standing = o
	}
}

func (o *order) writeOutputs(c *tree.Context) {
	for _, write := range o.outputs {
		write(c)
	}
}

// A standInRun is the runtime data of a stand-in.
type standInRun struct {
	began   tree.Time
	written *order // the last order whose outputs this run has written
	child   int
}

// String keeps the data out of debuggers.
func (standInRun) String() string { return "" }

// standIn returns a node that obeys the part's orders. Without any, a condition or a Graft fails, an action
// keeps running, and a parent runs its children as a Sequence does.
func (p *part) standIn() tree.Node {
	p.isStandIn = true
	hooks := tree.Hooks[standInRun]{
		OnInitialize: func(c *tree.Context, run *standInRun) { run.began = c.Now() },
		Update:       p.update,
		OnTerminate:  func(*tree.Context, *standInRun, tree.Status) { p.once = nil },
	}
	switch {
	case p.Kind == document.Condition:
		return tree.Condition(p.Name, p.answer)
	case len(p.Children) == 0:
		return tree.Action(p.Name, hooks)
	}
	return tree.Composite(p.Name, hooks, p.Children...)
}

func (p *part) answer(c *tree.Context) bool {
	if p.standing == nil {
		return false
	}
	p.standing.writeOutputs(c)
	return p.standing.result == tree.Success
}

func (p *part) update(c *tree.Context, run *standInRun) tree.Status {
	switch o := cmp.Or(p.once, p.standing); {
	case o == nil && p.IsGraft:
		return tree.Failure
	case o == nil:
	case o.result != tree.Running && hasPassed(c.Now().Sub(run.began), o.after):
		o.writeOutputs(c)
		return o.result
	case o.result == tree.Running && o != run.written:
		o.writeOutputs(c)
		run.written = o
	}
	if c.Children() == 0 {
		return tree.Running
	}
	for ; ; run.child++ {
		status := c.TickChild(run.child)
		if status == tree.Running || status == tree.Failure || run.child == c.Children()-1 {
			return status
		}
	}
}

// hasPassed forgives what frames such as time.Second/60 have lost to rounding.
func hasPassed(elapsed, d time.Duration) bool { return elapsed >= d-d>>20 }
