package workload

import (
	"fmt"
	"time"
)

// A Workload is a tree for every agent of a crowd to run.
type Workload struct {
	Name  string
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
	return []Workload{
		{"guard", guard(), []Known{{1000, 256, 290531079}}},
		{"patrol", patrol(4), []Known{{1000, 256, 1458319913}}},
		// Only the long run of big gets round the whole tree.
		{"big", patrol(128), []Known{{1000, 256, 3446606380}, {20, 8192, 1262910942}}},
		{"decide", decide(), []Known{{1000, 256, 1930364800}}},
		// A sleeper wakes in frame 216,000, and records its second 1 in the next.
		{"asleep", asleep(), []Known{{1000, 256, 1000}, {1, 216_001, 1}, {1, 216_002, 32}}},
	}
}

// Named returns the workload of that name.
func Named(name string) (Workload, error) {
	for _, w := range All() {
		if w.Name == name {
			return w, nil
		}
	}
	return Workload{}, fmt.Errorf("no workload is named %q", name)
}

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

func asleep() Node { return Sequence.of(do(1), sleep(time.Hour)) }
