package systems_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A colony is a few agents on random trees, each of which can finish if it gets its places.
type colony struct {
	dice *rand.Rand
	pool tree.Pool[int]
}

var jobsDone = tree.NewVar("jobs done", 0)

func (k colony) job(depth int) tree.Node {
	if depth == 0 {
		return tree.Sleep(pickOf(k.dice, 0, frame, 3*frame))
	}
	key, child := tree.Const(k.dice.IntN(3)), k.job(depth-1)
	switch k.dice.IntN(9) {
	case 0, 1:
		return tree.Claim(k.pool, key, child)
	case 2, 3:
		return tree.TryClaim(k.pool, key, child)
	case 4:
		return tree.ClaimAny(k.pool, tree.Const(k.dice.Perm(3)[:2]), ammo, child)
	case 5:
		return tree.ReactiveFallback(tree.TryClaim(k.pool, key, tree.AlwaysFailure()), child)
	case 6:
		return tree.Utility(0, tree.Scored(2, tree.AlwaysFailure()), tree.Scored(1, child))
	case 7:
		return tree.StateMachine(tree.State("ask", tree.SendEvent(ping, tree.ToSelf, tree.Const(0)), tree.On(ping, "work")), tree.State("work", child))
	}
	return tree.Sequence(tree.Sleep(frame), child)
}

// playColony returns how many jobs each agent has done. Unless restoreAt is zero, it goes on from a save then.
func playColony(t *testing.T, seed uint64, workers, restoreAt int) (jobs []int) {
	t.Helper()
	dice := rand.New(rand.NewPCG(seed, 0))
	k := colony{dice, tree.NewPool[int](fmt.Sprint("colony ", seed%2), 1+int(seed%2))}
	r := newRoom(t, systems.Config{Workers: workers, OnError: func(err error) {
		if !errors.Is(err, tree.ErrDeadlock) {
			t.Error(err)
		}
	}})
	// The rest keeps agents out of step. Without workers, one that follows another in step can be shut out too.
	rest := tree.RandomSleep(6*frame, 6*frame)
	var agents []*donburi.Entry
	for range 2 + dice.IntN(3) {
		agents = append(agents, r.spawn("a", tree.Sequence(rest, k.job(1+dice.IntN(3)), bump(jobsDone))))
	}
	for i := 1; i <= 1500; i++ {
		if r.Step(frame); i == restoreAt {
			var save bytes.Buffer
			r.ok(r.SaveAll(&save))
			r.ok(r.RestoreAll(&save))
		}
	}
	for _, entry := range agents {
		done, err := jobsDone.Read(r.Agent(entry))
		r.ok(err)
		jobs = append(jobs, done)
	}
	return jobs
}

func TestEveryAgentGetsOnWithAnyNumberOfWorkers(t *testing.T) {
	for seed := range uint64(60) {
		alone, withOne := playColony(t, seed, 0, 0), playColony(t, seed, 1, 0)
		if slices.Contains(alone, 0) || slices.Contains(withOne, 0) {
			t.Errorf("seed %d: the agents do %v jobs without workers, and %v with one", seed, alone, withOne)
		}
		if withThree := playColony(t, seed, 3, 10+int(seed)); !slices.Equal(withThree, withOne) {
			t.Errorf("seed %d: %v jobs with one worker, and %v with three and a restore", seed, withOne, withThree)
		}
	}
}
