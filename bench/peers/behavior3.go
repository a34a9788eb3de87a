package main

import (
	"errors"
	"strconv"

	b3 "github.com/magicsea/behavior3go"
	"github.com/magicsea/behavior3go/composites"
	"github.com/magicsea/behavior3go/config"
	"github.com/magicsea/behavior3go/core"
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

// behavior3 runs github.com/magicsea/behavior3go. What it needs:
//
//   - All agents share one tree, which can only be loaded from a description.
//     Node ids are map keys, so they are kept short.
//   - Each agent has a Blackboard, where the library notes which nodes are open;
//     it closes those that lose. A tree that never runs, as decide, leaves none
//     open, so there all agents share one.
//   - A leaf's state would take several map lookups on the Blackboard, so it is
//     in the agent's component, which the leaves reach through the target.
//   - Its Priority is a reactive fallback, so a Case is a reactive sequence. That
//     serves because no Case of these trees has a child that fails.
var behavior3 = harness.Engine{
	Name:       "behavior3go",
	Omits:      beyondPeers,
	Components: []donburi.IComponentType{b3State},
	Attach: func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		shared, board := loadBehavior3(w.Root), core.NewBlackboard()
		stateful := canRun(w.Root)
		if stateful {
			crowd.Each(func(e *donburi.Entry) { b3State.Get(e).board = core.NewBlackboard() })
		}

		target := &b3Target{crowd: crowd, timers: newTimers(crowd, w.Root)}
		var failure error
		tick := func(e *donburi.Entry) {
			target.entry = e
			if stateful {
				target.agent = b3State.Get(e)
				board = target.agent.board
			}
			if shared.Tick(target, board) == b3.ERROR {
				failure = errors.New("the tree returned ERROR")
			}
		}
		return func() error {
			crowd.Each(tick)
			return failure
		}, nil
	},
}

var b3State = donburi.NewComponentType[b3Agent]()

type b3Agent struct {
	board *core.Blackboard
	left  uint32 // of the running leaf's ticks
}

// A b3Target tells the leaves whose turn it is.
type b3Target struct {
	crowd  *workload.Crowd
	entry  *donburi.Entry
	agent  *b3Agent
	timers timers
}

func targetOf(tick *core.Tick) *b3Target { return tick.GetTarget().(*b3Target) }

func loadBehavior3(root workload.Node) *core.BehaviorTree {
	types := b3.NewRegisterStructMaps()
	description := config.BTTreeCfg{Nodes: map[string]config.BTNodeCfg{}}
	var describe func(workload.Node) string
	describe = func(n workload.Node) string {
		node := config.BTNodeCfg{Properties: map[string]any{"kind": float64(n.Kind), "k": float64(n.K), "n": float64(n.N)}}
		for _, child := range n.Children {
			node.Children = append(node.Children, describe(child))
		}
		if isDecorator(n) {
			node.Child = node.Children[0]
		}
		node.Id = strconv.Itoa(len(description.Nodes))
		node.Name = node.Id
		types.Register(node.Name, b3Type(n))
		description.Nodes[node.Id] = node
		return node.Id
	}
	description.Root = describe(root)
	shared := core.NewBeTree()
	shared.Load(&description, types, nil)
	return shared
}

// b3Type returns a value of the type that runs n.
func b3Type(n workload.Node) core.IBaseNode {
	switch {
	case n.Kind == workload.When:
		return new(b3When)
	case n.Kind == workload.Do:
		return new(b3Do)
	case n.Kind == workload.Work:
		return new(b3Work)
	case n.Kind == workload.Sleep:
		return new(b3Sleep)
	case n.Kind == workload.Calm:
		return new(b3Calm)
	case isDecorator(n):
		return new(b3Decorator)
	case n.Kind == workload.Priority:
		return new(composites.Priority)
	case n.Kind == workload.Case:
		return new(composites.Sequence)
	case needsMemory(n) && n.MovesOnSuccess():
		return new(composites.MemSequence)
	case needsMemory(n):
		return new(composites.MemPriority)
	case n.MovesOnSuccess():
		return new(composites.Sequence)
	default:
		return new(composites.Priority)
	}
}

// A b3Leaf reads its numbers once, as the tree loads.
type b3Leaf struct {
	core.Action
	k, n uint32
}

func (l *b3Leaf) Initialize(node *config.BTNodeCfg) {
	l.Action.Initialize(node)
	l.k, l.n = uint32(node.GetProperty("k")), uint32(node.GetProperty("n"))
}

type b3When struct{ b3Leaf }

func (l *b3When) OnTick(tick *core.Tick) b3.Status {
	if t := targetOf(tick); workload.Body.Get(t.entry).When(t.crowd.Frame, l.k, l.n) {
		return b3.SUCCESS
	}
	return b3.FAILURE
}

type b3Calm struct{ b3Leaf }

func (l *b3Calm) OnTick(tick *core.Tick) b3.Status {
	if t := targetOf(tick); t.timers.calm(t.entry) {
		return b3.SUCCESS
	}
	return b3.FAILURE
}

type b3Do struct{ b3Leaf }

func (l *b3Do) OnTick(tick *core.Tick) b3.Status {
	workload.Body.Get(targetOf(tick).entry).Record(l.k)
	return b3.SUCCESS
}

type b3Work struct{ b3Leaf }

func (l *b3Work) OnOpen(tick *core.Tick) {
	t := targetOf(tick)
	t.agent.left = workload.Body.Get(t.entry).WorkTicks(l.n)
}

func (l *b3Work) OnTick(tick *core.Tick) b3.Status {
	if t := targetOf(tick); workload.Body.Get(t.entry).Work(l.k, &t.agent.left) {
		return b3.SUCCESS
	}
	return b3.RUNNING
}

// b3Sleep counts frames, since the library's Wait follows the wall clock.
type b3Sleep struct{ b3Leaf }

func (l *b3Sleep) OnOpen(tick *core.Tick) { targetOf(tick).agent.left = l.n }

func (l *b3Sleep) OnTick(tick *core.Tick) b3.Status {
	agent := targetOf(tick).agent
	if agent.left == 0 {
		return b3.SUCCESS
	}
	agent.left--
	return b3.RUNNING
}

type b3Decorator struct {
	core.Decorator
	rule decorator
}

func (d *b3Decorator) Initialize(node *config.BTNodeCfg) {
	d.Decorator.Initialize(node)
	d.rule = decorator{workload.Kind(node.GetProperty("kind")), uint32(node.GetProperty("n"))}
}

func (d *b3Decorator) OnTick(tick *core.Tick) b3.Status {
	t := targetOf(tick)
	if !d.rule.before(t.timers, t.entry, t.crowd.Frame) {
		return b3.FAILURE
	}
	status := d.GetChild().Execute(tick)
	d.rule.after(t.timers, t.entry, t.crowd.Frame, status == b3.RUNNING)
	if status == b3.FAILURE && d.rule.kind == workload.ForceSuccess {
		return b3.SUCCESS
	}
	return status
}
