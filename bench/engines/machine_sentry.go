package engines

import "github.com/kaiware-bt/kaiware/bench/workload"

// A sentry's times, in frames.
const (
	senseEvery  = 8
	aimCooldown = 20
	roamLimit   = 22
)

func (s *state) sentry(b *workload.BodyData, frame uint32) {
	if s.task == idle || s.senseIn == 0 {
		s.alert, s.senseIn = uint8(b.Alert(frame)), senseEvery
	}
	s.senseIn--
	if s.coolFor > 0 {
		s.coolFor--
	}
	if s.task == aim {
		s.coolFor = aimCooldown // counts from the frame that ends the aim, in whatever way
	}
	switch {
	case b.When(frame, 1, 16):
		if s.task != flee {
			s.begin(flee, b, 6)
		}
		s.finish(b, 1)
	case s.alert == 0:
		s.attack(b)
	default:
		if s.task == roam && b.WorkTicks(20)-s.left == roamLimit {
			s.begin(rest, b, 10)
		}
		s.routine(b)
	}
}

func (s *state) attack(b *workload.BodyData) {
	switch {
	case s.task == aim || s.task == strike:
	case s.coolFor == 0:
		s.begin(aim, b, 3)
	default:
		s.begin(strike, b, 2)
	}
	if s.task == strike {
		s.finish(b, 4)
	} else if b.Work(2, &s.left) {
		b.Record(3)
		s.task = idle
	}
}
