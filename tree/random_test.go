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

// remembered returns how many blocks the agent needs when nothing is running.
func (w *twin) remembered() (blocks span) {
	for _, node := range w.all() {
		if node.memory != 0 {
			blocks.min++
		}
	}
	blocks.min += min(len(w.queued), 1)
	blocks.max = blocks.min
	// The times of events are in one block, made between a first sending and its arrival.
	if w.stamped {
		blocks.min++
	}
	if w.stamped || w.queued != nil {
		blocks.max++
	}
	return blocks
}

// A match runs one random tree on the engine and on the interpreter.
type match struct {
	*rig
	tree   *tree.Tree
	guests map[string]*tree.Tree // by graft slot
	twins  []*twin
	clock  time.Duration
}

func drawMatch(t *rapid.T, agents int) *match {
	s := drawTree(t)
	m := &match{tree: s.compile(), guests: map[string]*tree.Tree{}}
	m.rig = newRig(m.tree, agents)
	for i, a := range m.agents {
		m.twins = append(m.twins, &twin{model: newModel(s, &actor{stage: newStage(i), engine: m.stages[a.Entity()], clock: &m.clock})})
	}
	for _, node := range m.twins[0].all() {
		if node.kind.name == "Graft" {
			m.guests[node.id] = tree.MustCompile(do(node.id, node.script))
		}
	}
	return m
}

// play runs so many frames, meddling between them, and then closes the system.
// It calls prepare on an agent before each thing that it does to it.
func (m *match) play(t *rapid.T, frames int, prepare func(tree.Agent)) {
	for range frames {
		m.frame(t, prepare)
		m.meddle(t, prepare)
	}
	for _, a := range m.agents {
		prepare(a)
	}
	m.Close()
	for _, w := range m.twins {
		w.halt()
		w.status, w.inbox = tree.Idle, inbox{}
		for _, node := range w.all() {
			node.memory = 0
		}
	}
	m.compare(t)
}

func (m *match) frame(t *rapid.T, prepare func(tree.Agent)) {
	dt := time.Duration(rapid.IntRange(0, 2).Draw(t, "dt")) * ms
	for _, a := range m.agents {
		prepare(a)
	}
	m.Step(dt)
	m.clock += dt
	for _, w := range m.twins {
		w.deliver()
		w.status = w.tick()
		w.arrived = nil
	}
	m.compare(t)
}

// meddle may abort an agent, send it events, or fill or empty its graft slots.
func (m *match) meddle(t *rapid.T, prepare func(tree.Agent)) {
	i := rapid.IntRange(0, len(m.twins)-1).Draw(t, "agent")
	a, w := m.agents[i], m.twins[i]
	prepare(a)
	switch deed := rapid.IntRange(0, 15).Draw(t, "deed"); {
	case deed == 7:
		a.Abort()
		w.abort()
	case deed%2 == 1 && w.listens():
		for _, cue := range rapid.SliceOfN(rapid.SampledFrom([]byte(cueLetters)), 1, 3).Draw(t, "cues") {
			cueEvents[cue].Send(a, 0)
			w.queued = append(w.queued, cue)
		}
	case deed%4 == 2:
		for _, node := range w.all() {
			if guest := m.guests[node.id]; guest != nil {
				if node.memory = flags(0).draw(t, "filled"); node.memory == 0 {
					guest = nil
				}
				if err := a.Graft(node.id, guest); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	m.compare(t)
}

func (m *match) compare(t *rapid.T) {
	if len(m.errors) > 0 {
		t.Fatal(m.errors[0])
	}
	running, remembered := 0, span{}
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
		blocks := w.remembered()
		remembered = span{remembered.min + blocks.min, remembered.max + blocks.max}
	}
	held, peak := m.tree.BlockBytes()
	heap, lasting := m.Stats().Heap, len(m.twins)*m.tree.LastingBytes()
	if running == 0 && (heap.Blocks < remembered.min || heap.Blocks > remembered.max) {
		t.Fatalf("%d blocks with nothing running and %v things to remember", heap.Blocks, remembered)
	}
	if heap.UsedBytes > running*held+lasting || heap.PeakBytes > (len(m.twins)-1)*held+peak+lasting {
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
