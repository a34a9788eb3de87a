package systems_test

import (
	"math"
	"strconv"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestRoomThatIsMadeAfterAFailureIsFound(t *testing.T) {
	cargo := tree.NewVar("cargo", [6000]byte{})
	soldier := tree.MustCompile(waiting, cargo)
	r := newRoom(t, systems.Config{HeapBytes: systems.HeapFor(soldier, 10)})
	var wave []*donburi.Entry
	for {
		wave = append(wave, r.spawnOn("a", soldier))
		if cargo.Write(r.Agent(wave[len(wave)-1]), [6000]byte{}) != nil {
			break
		}
	}
	for _, e := range wave {
		components.BTAgent.Get(e).Tree = nil
	}
	r.ok(cargo.Write(r.Agent(r.spawnOn("a", soldier)), [6000]byte{}))
}

func TestTheAdviceCoversPooledEntitiesThatGetTheComponentLater(t *testing.T) {
	cargo := tree.NewVar("cargo", [6000]byte{})
	soldier, tag := tree.MustCompile(waiting, cargo), donburi.NewTag()
	load := func(heap int) (last error) {
		r := newRoom(t, systems.Config{HeapBytes: heap})
		all := r.world.CreateMany(100, tag)
		for i, e := range all {
			donburi.Add(r.world.Entry(e), components.BTAgent, &components.BTAgentData{Tree: soldier})
			if i < 20 {
				_ = cargo.Write(r.AgentOf(e), [6000]byte{})
			}
		}
		last = cargo.Write(r.AgentOf(all[20]), [6000]byte{})
		if heap > 16<<10 {
			r.skip(1)
			last = cargo.Write(r.Everyone(), [6000]byte{})
		}
		return last
	}
	err := load(16 << 10)
	mentions(t, err, "for these 100 agents")
	size, _ := strconv.Atoi(advisedSize.FindStringSubmatch(err.Error())[1])
	equal(t, "the error with the advised size", load(size), nil)
}

func TestAHookThatTheSearchForRoomRunsFindsRoomToo(t *testing.T) {
	const n = 50
	cargo, died := tree.NewVar("cargo", [6000]byte{}), tree.NewEvent[[6000]byte]("died")
	var captain tree.Agent
	told := false
	soldier := tree.MustCompile(tree.Action("Live", tree.Hooks[int]{
		Update: func(*tree.Context, *int) tree.Status { return tree.Running },
		OnTerminate: func(*tree.Context, *int, tree.Status) {
			if !told {
				told = true
				died.Send(captain, [6000]byte{})
			}
		},
	}), cargo)
	leader := tree.MustCompile(waiting, died, tree.QueueLimit(1))
	r := newRoom(t, systems.Config{HeapBytes: systems.HeapFor(soldier, n) + systems.HeapFor(leader, 1)})
	captain = r.Agent(r.spawnOn("a", leader))
	spawnWave := func() (wave []*donburi.Entry) {
		for range n {
			wave = append(wave, r.spawnOn("a", soldier))
			r.ok(cargo.Write(r.Agent(wave[len(wave)-1]), [6000]byte{}))
		}
		return wave
	}
	wave := spawnWave()
	r.skip(1)
	for _, e := range wave {
		components.BTAgent.Get(e).Tree = nil
	}
	spawnWave()
	r.skip(1)
	if len(r.errs) > 0 {
		t.Error(r.errs)
	}
}

func TestHeapForTooManyAgentsIsTheGreatestInt(t *testing.T) {
	large := tree.MustCompile(holder[[500]byte](nil))
	for _, n := range []int{math.MaxInt / 100, math.MaxInt} {
		if got := systems.HeapFor(large, n); got != math.MaxInt {
			t.Errorf("HeapFor(%d) is %d", n, got)
		}
	}
}
