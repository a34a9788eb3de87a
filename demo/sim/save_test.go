package sim

import (
	"bytes"
	"errors"
	"testing"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/tree"
)

func save(t *testing.T, m *Meadow) []byte {
	t.Helper()
	data, err := m.Save()
	check(t, err)
	return data
}

// play runs ten seconds with every kind of input, and returns the checksum.
func play(t *testing.T, m *Meadow) uint64 {
	t.Helper()
	m.Cursor = m.pasture(1)
	run(t, m, 3*second)
	m.Remove(20)
	check(t, m.Add(60))
	run(t, m, 7*second)
	return m.Checksum()
}

func TestALoadedRunReplays(t *testing.T) {
	m, other := meadow(t, 1, 500), meadow(t, 2, 2000)
	for round := range 5 {
		data := save(t, m)
		want := play(t, m)
		for name, m := range map[string]*Meadow{"the same": m, "another": other} {
			check(t, m.Load(data))
			if got := play(t, m); got != want {
				t.Fatalf("round %d in %s meadow: checksum %x, want %x", round, name, got, want)
			}
		}
	}
}

func TestAFailedLoadLeavesTheMeadowAsItWas(t *testing.T) {
	m, twin := meadow(t, 1, 200), meadow(t, 1, 200)
	good := save(t, m)
	altered := bytes.Clone(good)
	altered[len(good)/2]++
	for _, bad := range [][]byte{nil, good[:len(good)-1], altered} {
		if err := m.Load(bad); !errors.Is(err, tree.ErrDamagedSave) {
			t.Errorf("loading a damaged save: %v", err)
		}
		if play(t, m) != play(t, twin) {
			t.Fatal("a damaged save changed the run")
		}
	}
}

func TestALoadThatFailsLateIsUndone(t *testing.T) {
	m, twin := meadow(t, 1, 0), meadow(t, 1, 0)
	for _, m := range []*Meadow{m, twin} {
		m.Close() // for a system with a small heap
		var err error
		m.BT, err = plugin.Install(m.ecs, plugin.Config{HeapBytes: 256 << 10, FixedStep: FrameTime, Env: m, OnError: m.complain})
		check(t, errors.Join(err, m.Add(100)))
		play(t, m)
	}
	if err := m.Load(save(t, meadow(t, 1, 10_000))); !errors.Is(err, alloc.ErrHeapFull) {
		t.Errorf("loading too many animals: %v", err)
	}
	if play(t, m) != play(t, twin) {
		t.Error("the failed load changed the run")
	}
}
