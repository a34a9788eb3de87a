package tree_test

import (
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

// A twin is the interpreter's copy of an agent.
type twin struct {
	*model
	status tree.Status
}

func (w *twin) abort() {
	if w.running() {
		w.halt()
		w.status = tree.Aborted
	}
}

// A match runs one random tree on the engine and on the interpreter.
type match struct {
	*rig
	tree  *tree.Tree
	twins []*twin
	clock time.Duration
}

func drawMatch(t *rapid.T, agents int) *match {
	s := drawPalette(t).drawShape(t, "n", rapid.IntRange(2, 5).Draw(t, "depth"))
	t.Logf("tree:\n%v", s)
	m := &match{tree: tree.MustCompile(s.node())}
	m.rig = newRig(m.tree, agents)
	for i := range agents {
		m.twins = append(m.twins, &twin{model: newModel(s, newStage(i), &m.clock)})
	}
	return m
}

// play runs so many frames with aborts between them, and then closes the system.
// It calls prepare on an agent before each thing that it does to it.
func (m *match) play(t *rapid.T, frames int, prepare func(tree.Agent)) {
	for range frames {
		dt := time.Duration(rapid.IntRange(0, 2).Draw(t, "dt")) * ms
		m.clock += dt
		for i, w := range m.twins {
			prepare(m.agents[i])
			w.status = w.tick()
		}
		m.Step(dt)
		m.compare(t)

		if rapid.IntRange(0, 15).Draw(t, "abort") == 7 {
			i := rapid.IntRange(0, len(m.twins)-1).Draw(t, "agent")
			prepare(m.agents[i])
			m.agents[i].Abort()
			m.twins[i].abort()
			m.compare(t)
		}
	}
	for i, w := range m.twins {
		prepare(m.agents[i])
		w.halt()
		w.status = tree.Idle
	}
	m.Close()
	m.compare(t)
}

func (m *match) compare(t *rapid.T) {
	if len(m.errors) > 0 {
		t.Fatal(m.errors[0])
	}
	running := 0
	for i, w := range m.twins {
		if got, want := m.trace(i), traceOf(w.stage, w.status); got != want {
			t.Fatalf("agent %d at %v:\n got %s\nwant %s", i, m.clock, got, want)
		}
		if got, want := idsOf(m.agents[i].Running()), w.tips(); !slices.Equal(got, want) {
			t.Fatalf("agent %d at %v is running %v, want %v", i, m.clock, got, want)
		}
		if w.running() {
			running++
		}
	}
	held, peak := m.tree.BlockBytes()
	if heap := m.Stats().Heap; heap.UsedBytes > running*held || heap.PeakBytes > (len(m.twins)-1)*held+peak {
		t.Fatalf("%d running agents use %+v; HeapFor allows each %d bytes, and %d in its tick", running, heap, held, peak)
	}
}

// idsOf returns the name of the last step of each path.
func idsOf(paths []string) (ids []string) {
	for _, p := range paths {
		id, _, _ := strings.Cut(path.Base(p), "[")
		ids = append(ids, id)
	}
	return ids
}

func TestRandomTreesMatchTheInterpreter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { drawMatch(t, 1).play(t, 40, func(tree.Agent) {}) })
}

func TestRandomTreesMatchWithoutTheHandleCache(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { drawMatch(t, 1).play(t, 40, tree.Agent.ForgetHandles) })
}

func TestRandomCrowdsFitInHeapFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawMatch(t, rapid.IntRange(2, 30).Draw(t, "agents")).play(t, 12, func(tree.Agent) {})
	})
}
