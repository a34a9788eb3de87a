package engines

import (
	"errors"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

// machine has no tree: each workload is written out by hand, and fetches an
// agent's components at most once a frame.
var machine = harness.Engine{
	Name:       "machine",
	Omits:      []string{"squad"},
	Components: []donburi.IComponentType{machineState},
	Attach: func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		var tick func(e *donburi.Entry)
		switch w.Name {
		case "guard", "priority":
			tick = func(e *donburi.Entry) { machineState.Get(e).guard(workload.Body.Get(e), crowd.Frame) }
		case "sentry":
			tick = func(e *donburi.Entry) { machineState.Get(e).sentry(workload.Body.Get(e), crowd.Frame) }
		case "patrol", "big", "wrapped":
			route := w.Root
			for route.Kind != workload.Sequence { // parents that never step in need no code
				route = route.Children[0]
			}
			legs := uint32(len(route.Children))
			tick = func(e *donburi.Entry) { machineState.Get(e).patrol(workload.Body.Get(e), crowd.Frame, legs) }
		case "decide":
			tick = func(e *donburi.Entry) { decide(workload.Body.Get(e), crowd.Frame) }
		case "asleep":
			tick = func(e *donburi.Entry) { machineState.Get(e).asleep(e) }
		case "courier":
			return handWrittenCourier(crowd), nil
		default:
			return nil, errors.New("no state machine is written for this workload")
		}
		return harness.EachAgent(crowd, tick), nil
	},
}

var machineState = donburi.NewComponentType[state]()

type state struct {
	task task

	// Only a sentry uses these.
	alert   uint8
	senseIn uint8 // frames until alert is set again
	coolFor uint8 // frames until it may aim again

	errand workload.Errand // of a courier

	left uint32 // ticks of the task
	leg  uint32 // of a patrol
}

// A task is the Work that an agent is in the middle of.
type task uint8

const (
	idle task = iota

	// guard and sentry
	flee
	aim
	strike
	roam
	rest

	// patrol
	shortcut
	march
	halt
)

func (s *state) begin(t task, b *workload.BodyData, n uint32) { s.task, s.left = t, b.WorkTicks(n) }

// finish does a tick of a task that nothing follows.
func (s *state) finish(b *workload.BodyData, k uint32) {
	if b.Work(k, &s.left) {
		s.task = idle
	}
}

func (s *state) guard(b *workload.BodyData, frame uint32) {
	switch {
	case b.When(frame, 1, 16):
		if s.task != flee {
			s.begin(flee, b, 6)
		}
		s.finish(b, 1)
	case b.When(frame, 2, 4):
		s.fight(b)
	default:
		s.routine(b)
	}
}

func (s *state) fight(b *workload.BodyData) {
	if s.task != aim && s.task != strike {
		s.begin(aim, b, 3)
	}
	if s.task == aim && b.Work(2, &s.left) {
		b.Record(3)
		s.begin(strike, b, 2)
	}
	if s.task == strike {
		s.finish(b, 4)
	}
}

func (s *state) routine(b *workload.BodyData) {
	if s.task != roam && s.task != rest {
		b.Record(5)
		s.begin(roam, b, 20)
	}
	if s.task == roam && b.Work(6, &s.left) {
		s.begin(rest, b, 10)
	}
	if s.task == rest {
		s.finish(b, 7)
	}
}

func (s *state) patrol(b *workload.BodyData, frame, legs uint32) {
	for s.walkLeg(b, frame) {
		s.task = idle
		if s.leg++; s.leg == legs {
			s.leg = 0
			return
		}
	}
}

// walkLeg does a tick of the current leg, and reports whether that ended it.
func (s *state) walkLeg(b *workload.BodyData, frame uint32) (done bool) {
	if s.task == idle {
		if b.When(frame, s.leg, 8) {
			s.begin(shortcut, b, 4)
		} else {
			b.Record(20 + s.leg)
			s.begin(march, b, 24)
		}
	}
	if s.task == shortcut {
		return b.Work(10+s.leg, &s.left)
	}
	if s.task == march && b.Work(30+s.leg, &s.left) {
		s.begin(halt, b, 8)
	}
	return s.task == halt && b.Work(40+s.leg, &s.left)
}

func decide(b *workload.BodyData, frame uint32) {
	for j := range uint32(7) {
		if b.When(frame, j, 8) {
			b.Record(j)
			b.Record(10 + j)
			return
		}
	}
	b.Record(99)
}

func (s *state) asleep(e *donburi.Entry) {
	if s.left > 0 {
		s.left--
		return
	}
	workload.Body.Get(e).Record(1)
	s.left = uint32(time.Hour / workload.Step)
}
