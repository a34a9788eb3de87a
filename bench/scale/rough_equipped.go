package scale

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
)

// The workload priority, for agents with two more components. Every call of one of kaiware's
// leaves fetches all three, and the machine fetches them once a frame.

var (
	speed = donburi.NewComponentType[uint32]()
	skill = donburi.NewComponentType[uint32]()

	machineState = donburi.NewComponentType[guardState]()
)

// A unit is an agent's three components. Its methods are the leaves' own work.
type unit struct {
	body         *workload.BodyData
	speed, skill *uint32
}

func (u unit) when(frame, k, p uint32) bool     { return u.body.When(frame+*u.speed, k+*u.skill, p) }
func (u unit) record(k uint32)                  { u.body.Record(k + *u.speed + *u.skill) }
func (u unit) ticks(n uint32) uint32            { return u.body.WorkTicks(n) + *u.speed - *u.skill }
func (u unit) work(k uint32, left *uint32) bool { return u.body.Work(k+*u.speed+*u.skill, left) }

// equip makes the agents differ, so that the checksum shows if a leaf gets another's component.
func equip(e *donburi.Entry) {
	phase := workload.Body.Get(e).Phase
	speed.SetValue(e, phase>>4&1)
	skill.SetValue(e, phase>>5&1)
}

var equippedKaiware = harness.Engine{
	Name:       "kaiware",
	Components: []donburi.IComponentType{components.BTAgent, speed, skill},
	Attach: func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		crowd.Each(equip)
		return engines.Custom("kaiware", tree.Priority(
			tree.Case(when(crowd, 1, 16), work(1, 6)),
			tree.Case(when(crowd, 2, 4), tree.Sequence(work(2, 3), do(3), work(4, 2))),
			tree.Otherwise(tree.Sequence(do(5), work(6, 20), work(7, 10))),
		), nil).Attach(crowd, w)
	},
}

// The leaves' constructors stay out of line, as in package engines. Each leaf spells out its
// three calls, since a function that made them would be too large to inline.

//go:noinline
func when(crowd *workload.Crowd, k, p uint32) func(*tree.Context) bool {
	return func(c *tree.Context) bool {
		return unit{tree.Component(c, workload.Body), tree.Component(c, speed), tree.Component(c, skill)}.when(crowd.Frame, k, p)
	}
}

//go:noinline
func do(k uint32) tree.Node {
	return tree.Do("Do", func(c *tree.Context) tree.Status {
		unit{tree.Component(c, workload.Body), tree.Component(c, speed), tree.Component(c, skill)}.record(k)
		return tree.Success
	})
}

//go:noinline
func work(k, n uint32) tree.Node {
	return tree.Action("Work", tree.Hooks[uint32]{
		OnInitialize: func(c *tree.Context, left *uint32) {
			*left = unit{tree.Component(c, workload.Body), tree.Component(c, speed), tree.Component(c, skill)}.ticks(n)
		},
		Update: func(c *tree.Context, left *uint32) tree.Status {
			u := unit{tree.Component(c, workload.Body), tree.Component(c, speed), tree.Component(c, skill)}
			if u.work(k, left) {
				return tree.Success
			}
			return tree.Running
		},
	})
}

var equippedMachine = harness.Engine{
	Name:       "machine",
	Components: []donburi.IComponentType{machineState, speed, skill},
	Attach: func(crowd *workload.Crowd, _ workload.Workload) (harness.Frame, error) {
		crowd.Each(equip)
		return harness.EachAgent(crowd, func(e *donburi.Entry) {
			machineState.Get(e).tick(unit{workload.Body.Get(e), speed.Get(e), skill.Get(e)}, crowd.Frame)
		}), nil
	},
}

type guardState struct {
	task uint32 // the k of the Work that the agent is in the middle of, or zero
	left uint32 // ticks of the task
}

func (s *guardState) begin(u unit, k, n uint32) { s.task, s.left = k, u.ticks(n) }

func (s *guardState) tick(u unit, frame uint32) {
	switch {
	case u.when(frame, 1, 16):
		if s.task != 1 {
			s.begin(u, 1, 6)
		}
	case u.when(frame, 2, 4):
		if s.task != 2 && s.task != 4 {
			s.begin(u, 2, 3)
		}
	case s.task != 6 && s.task != 7:
		u.record(5)
		s.begin(u, 6, 20)
	}
	for s.task != 0 && u.work(s.task, &s.left) {
		switch s.task {
		case 2:
			u.record(3)
			s.begin(u, 4, 2)
		case 6:
			s.begin(u, 7, 10)
		default:
			s.task = 0
		}
	}
}
