package main

import (
	bt "github.com/joeycumines/go-behaviortree"
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

// goBehaviorTree runs github.com/joeycumines/go-behaviortree. What it needs:
//
//   - A tick takes no argument, so the driver notes whose turn it is. All agents
//     can then share the nodes.
//   - Sequence and Selector are reactive. To resume they need Memorize, which
//     keeps its state in a closure: each agent has one for each such composite.
//     A tree that never runs, as decide, needs nothing for each agent.
//   - Nothing is ever aborted, so a leaf or a Memorize that has missed a frame
//     starts afresh.
//   - A Priority is its Switch, whose children are tests and actions in turn.
var goBehaviorTree = harness.Engine{
	Name:       "go-behaviortree",
	Omits:      beyondPeers,
	Components: []donburi.IComponentType{gobtState},
	Attach: func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		d := &gobtDriver{crowd: crowd, timers: newTimers(crowd, w.Root)}
		root := d.node(w.Root)
		crowd.Each(func(e *donburi.Entry) { gobtState.Get(e).memos = d.newMemos() })

		stateful := canRun(w.Root)
		var failure error
		tick := func(e *donburi.Entry) {
			d.entry = e
			if stateful {
				d.agent = gobtState.Get(e)
			}
			if _, err := root.Tick(); err != nil {
				failure = err
			}
		}
		return func() error {
			crowd.Each(tick)
			return failure
		}, nil
	},
}

var gobtState = donburi.NewComponentType[gobtAgent]()

type gobtAgent struct {
	memos []memo
	leaf  uint32 // the id of the one that is running, or 0
	left  uint32 // of its ticks
	due   uint32 // the frame in which it goes on
}

// resumes notes a tick of a leaf, and reports whether that was left running in
// the frame before.
func (a *gobtAgent) resumes(leaf, frame uint32) bool {
	running := a.leaf == leaf && a.due == frame
	a.leaf, a.due = leaf, frame+1
	return running
}

// A memo is one agent's Memorize of one composite.
type memo struct {
	tick bt.Tick
	due  uint32 // the frame in which it goes on, or 0 if it is not running
}

// A gobtDriver builds the shared tree, and tells its nodes whose turn it is.
type gobtDriver struct {
	crowd  *workload.Crowd
	entry  *donburi.Entry
	agent  *gobtAgent
	timers timers

	memorized []bt.Tick // what each of an agent's memos wraps
	leaves    uint32    // ids given out
}

func (d *gobtDriver) newMemos() []memo {
	memos := make([]memo, len(d.memorized))
	for i, tick := range d.memorized {
		memos[i].tick = bt.Memorize(tick)
	}
	return memos
}

// node returns a bare closure, where bt.New would add a check for debugging
// requests to every visit.
func (d *gobtDriver) node(n workload.Node) bt.Node {
	var children []bt.Node
	for _, child := range n.Children {
		if child.Kind == workload.Case {
			children = append(children, d.node(child.Children[0]))
			child = child.Children[1]
		}
		children = append(children, d.node(child))
	}
	tick := d.tick(n)
	return func() (bt.Tick, []bt.Node) { return tick, children }
}

func (d *gobtDriver) tick(n workload.Node) bt.Tick {
	switch n.Kind {
	case workload.When:
		return d.when(n.K, n.N)
	case workload.Do:
		return d.do(n.K)
	case workload.Work:
		return d.work(d.newLeaf(), n.K, n.N)
	case workload.Sleep:
		return d.sleep(d.newLeaf(), n.N)
	case workload.Calm:
		return d.calm()
	case workload.Priority:
		return bt.Switch
	}
	if isDecorator(n) {
		return d.decorate(decorator{n.Kind, n.N})
	}
	composite := bt.Selector
	if n.MovesOnSuccess() {
		composite = bt.Sequence
	}
	if needsMemory(n) {
		return d.memorize(composite)
	}
	return composite
}

func (d *gobtDriver) newLeaf() uint32 {
	d.leaves++
	return d.leaves
}

// These constructors stay out of line, as kaiware's do, so that the compiler
// inlines the same calls into their closures.

//go:noinline
func (d *gobtDriver) memorize(composite bt.Tick) bt.Tick {
	i := len(d.memorized)
	d.memorized = append(d.memorized, composite)
	return func(children []bt.Node) (bt.Status, error) {
		m := &d.agent.memos[i]
		if m.due != 0 && m.due != d.crowd.Frame {
			m.tick = bt.Memorize(composite) // the only way to make it forget
		}
		status, err := m.tick(children)
		m.due = 0
		if status == bt.Running {
			m.due = d.crowd.Frame + 1
		}
		return status, err
	}
}

//go:noinline
func (d *gobtDriver) when(k, p uint32) bt.Tick {
	return func([]bt.Node) (bt.Status, error) {
		if workload.Body.Get(d.entry).When(d.crowd.Frame, k, p) {
			return bt.Success, nil
		}
		return bt.Failure, nil
	}
}

//go:noinline
func (d *gobtDriver) calm() bt.Tick {
	return func([]bt.Node) (bt.Status, error) {
		if d.timers.calm(d.entry) {
			return bt.Success, nil
		}
		return bt.Failure, nil
	}
}

//go:noinline
func (d *gobtDriver) decorate(rule decorator) bt.Tick {
	return func(children []bt.Node) (bt.Status, error) {
		if !rule.before(d.timers, d.entry, d.crowd.Frame) {
			return bt.Failure, nil
		}
		status, err := children[0].Tick()
		rule.after(d.timers, d.entry, d.crowd.Frame, status == bt.Running)
		if status == bt.Failure && rule.kind == workload.ForceSuccess {
			return bt.Success, err
		}
		return status, err
	}
}

//go:noinline
func (d *gobtDriver) do(k uint32) bt.Tick {
	return func([]bt.Node) (bt.Status, error) {
		workload.Body.Get(d.entry).Record(k)
		return bt.Success, nil
	}
}

//go:noinline
func (d *gobtDriver) work(id, k, n uint32) bt.Tick {
	return func([]bt.Node) (bt.Status, error) {
		a, body := d.agent, workload.Body.Get(d.entry)
		if !a.resumes(id, d.crowd.Frame) {
			a.left = body.WorkTicks(n)
		}
		if body.Work(k, &a.left) {
			a.leaf = 0
			return bt.Success, nil
		}
		return bt.Running, nil
	}
}

//go:noinline
func (d *gobtDriver) sleep(id, frames uint32) bt.Tick {
	return func([]bt.Node) (bt.Status, error) {
		a := d.agent
		if !a.resumes(id, d.crowd.Frame) {
			a.left = frames
		}
		if a.left == 0 {
			a.leaf = 0
			return bt.Success, nil
		}
		a.left--
		return bt.Running, nil
	}
}
