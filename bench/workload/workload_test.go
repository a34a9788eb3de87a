package workload

import "testing"

func TestChecksumGivesTheKnownValues(t *testing.T) {
	for _, w := range All() {
		if len(w.Known) == 0 {
			t.Errorf("%s has no known checksum", w.Name)
		}
		for _, k := range w.Known {
			if got := w.Checksum(k.Agents, k.Frames); got != k.Checksum {
				t.Errorf("%s: got %d, want %+v", w.Name, got, k)
			}
		}
	}
}

func TestTreeSizes(t *testing.T) {
	want := map[string]int{"guard": 14, "patrol": 37, "big": 1153, "decide": 30, "asleep": 3,
		"priority": 14, "sentry": 19, "wrapped": 41, "squad": 1, "courier": 1}
	for _, w := range All() {
		nodes := 0
		walk(w.Root, func(Node) { nodes++ })
		if nodes != want[w.Name] {
			t.Errorf("%s has %d nodes, want %d", w.Name, nodes, want[w.Name])
		}
	}
}

func TestPeriodCoversEveryWhen(t *testing.T) {
	for _, w := range All() {
		walk(w.Root, func(n Node) {
			if n.Kind == When && period%(16*n.N) != 0 {
				t.Errorf("%s: When(%d, %d) does not repeat every %d frames", w.Name, n.K, n.N, period)
			}
		})
	}
}

func TestSquadGetsAnEventEvery30To60Frames(t *testing.T) {
	const frames = 8192
	s := newSquad(0, SquadSize)
	s.play(frames)
	if gap := frames / s.sent; gap < 30 || gap > 60 {
		t.Errorf("a member gets an event every %d frames", gap)
	}
}

func walk(n Node, visit func(Node)) {
	visit(n)
	for _, child := range n.Children {
		walk(child, visit)
	}
}
