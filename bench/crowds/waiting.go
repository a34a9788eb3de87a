package main

import (
	"fmt"
	"io"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// watchful compares agents that sleep on variables with those that only sleep.
func (s *settings) watchful(out io.Writer) error {
	nanos, err := s.measure(10_000, workload.Empty(), []harness.Engine{
		engines.Custom("asleep", tree.Sleep(time.Hour), nil),
		engines.Custom("watchful", engines.Watchful(), nil),
	})
	if err == nil {
		fmt.Fprintf(out, "\nwatchful: %s ns, %s times asleep\n", nanos[1].between(1), nanos[1].over(nanos[0]).between(2))
	}
	return err
}

const squads, squadSize = 4000, 5

var order = tree.NewEvent[int]("order")

// orders compares frames in which every soldier gets one order, by how that is sent.
func (s *settings) orders(out io.Writer) error {
	bySquad := func(group func(uint32) tree.Crowd) {
		for squad := range uint32(squads) {
			order.Send(group(squad), 1)
		}
	}
	lineup := []harness.Engine{
		army("to everyone", func(c *tree.Context) { order.Send(c.Everyone(), 1) }, nil),
		army("by squad, in a frame", func(c *tree.Context) { bySquad(c.Group) }, nil),
		army("by squad, in a Batch", nil, func(bt *systems.BehaviorSystem) { bt.Batch(func() { bySquad(bt.Group) }) }),
	}
	nanos, err := s.measure(squads*squadSize, workload.Empty(), lineup)
	for i, times := range nanos {
		fmt.Fprintf(out, "orders %s: %s ns a soldier, %s times the first\n", lineup[i].Name, times.between(0), times.over(nanos[0]).between(2))
	}
	return err
}

// army returns squads that get an order in each frame, from either a commander or the game.
func army(name string, commander func(*tree.Context), game func(*systems.BehaviorSystem)) harness.Engine {
	return engine(name, func(crowd *workload.Crowd, _ workload.Workload) (harness.Frame, error) {
		heard := 0
		soldier := tree.MustCompile(tree.Sequence(tree.WaitForEvent(order), tree.Script(func(*tree.Context) { heard++ })))
		bt, step, err := newSystem(crowd, systems.Config{HeapBytes: systems.HeapFor(soldier, crowd.Agents+1)})
		if err != nil {
			return nil, err
		}
		if commander != nil {
			e := crowd.World.Entry(crowd.World.Create(components.BTAgent))
			components.BTAgent.SetValue(e, components.BTAgentData{Tree: tree.MustCompile(tree.Script(commander)), Group: squads})
		}
		var index uint32
		crowd.Each(func(e *donburi.Entry) {
			components.BTAgent.SetValue(e, components.BTAgentData{Tree: soldier, Group: index / squadSize})
			index++
		})
		return func() error {
			if heard = 0; game != nil {
				game(bt)
			}
			if err := step(); err != nil || crowd.Frame == 0 || heard == crowd.Agents {
				return err
			}
			return fmt.Errorf("%d orders were heard, want %d", heard, crowd.Agents)
		}, nil
	})
}
