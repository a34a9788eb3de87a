package workload

import "fmt"

// A Workload is a tree for every agent of a crowd to run.
type Workload struct {
	Name  string
	Base  string // the workload whose time this one's is compared with, if any
	Root  Node
	Known []Known // fixed points that hold every engine, and Checksum, to account
}

// Known is the checksum of so many agents, so many frames from a fresh start.
type Known struct {
	Agents, Frames int
	Checksum       uint32
}

// All returns the workloads.
func All() []Workload {
	guardSums, patrolSums := []Known{{1000, 256, 290531079}}, []Known{{1000, 256, 1458319913}}
	return []Workload{
		{"guard", "", guard(), guardSums},
		{"patrol", "", patrol(4), patrolSums},
		// Only the long run of big gets round the whole tree.
		{"big", "patrol", patrol(128), []Known{{1000, 256, 3446606380}, {20, 8192, 1262910942}}},
		{"decide", "", decide(), []Known{{1000, 256, 1930364800}}},
		// A sleeper wakes in frame 216,000, and records its second 1 in the next.
		{"asleep", "", asleep(), []Known{{1000, 256, 1000}, {1, 216_001, 1}, {1, 216_002, 32}}},
		{"priority", "guard", priority(), guardSums},
		{"sentry", "guard", sentry(), []Known{{1000, 256, 835039609}}},
		{"wrapped", "patrol", wrapped(), patrolSums},
		// The long run of squad has many fights, and a last group that is not full.
		{"squad", "guard", Squad.of(), []Known{{1000, 256, 3924513239}, {20, 8192, 2519861009}}},
		{"courier", "guard", Courier.of(), []Known{{1000, 256, 2236963869}}},
	}
}

// Named returns the workload of that name, which may also be Unit or Empty.
func Named(name string) (Workload, error) {
	for _, w := range append(All(), Unit(), Empty()) {
		if w.Name == name {
			return w, nil
		}
	}
	return Workload{}, fmt.Errorf("no workload is named %q", name)
}

// Empty returns a workload that records nothing. It is for engines that bring
// their own tree, and check it themselves.
func Empty() Workload { return Workload{Name: "empty", Root: when(0, 1)} }

// Unit returns the work that one query does.
func Unit() Workload { return Workload{Name: "unit", Root: do(1)} }

func guard() Node {
	return ReactiveFallback.of(
		ReactiveSequence.of(when(1, 16), work(1, 6)),
		ReactiveSequence.of(when(2, 4), Sequence.of(work(2, 3), do(3), work(4, 2))),
		Sequence.of(do(5), work(6, 20), work(7, 10)),
	)
}

func patrol(legs uint32) Node {
	var route []Node
	for j := range legs {
		route = append(route, Fallback.of(
			Sequence.of(when(j, 8), work(10+j, 4)),
			Sequence.of(do(20+j), Sequence.of(work(30+j, 24), work(40+j, 8))),
		))
	}
	return Sequence.of(route...)
}

func decide() Node {
	var choices []Node
	for j := range uint32(7) {
		choices = append(choices, Sequence.of(when(j, 8), do(j), do(10+j)))
	}
	return Fallback.of(append(choices, do(99))...)
}

func asleep() Node { return Sequence.of(do(1), Sleep.timed(hour)) }

func priority() Node {
	return Priority.of(
		Case.of(when(1, 16), work(1, 6)),
		Case.of(when(2, 4), Sequence.of(work(2, 3), do(3), work(4, 2))),
		Sequence.of(do(5), work(6, 20), work(7, 10)),
	)
}

func sentry() Node {
	return AlertService.timed(8, Priority.of(
		Case.of(when(1, 16), work(1, 6)),
		Case.of(Calm.of(), Fallback.of(Cooldown.timed(20, Sequence.of(work(2, 3), do(3))), work(4, 2))),
		Sequence.of(do(5), ForceSuccess.of(Timeout.timed(22, work(6, 20))), work(7, 10)),
	))
}

func wrapped() Node {
	return IdleService.timed(hour, StateMachine.of(KeepRunningUntilFailure.of(Timeout.timed(hour, patrol(4)))))
}
