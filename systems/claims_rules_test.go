package systems_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

var desks = tree.NewPool[int]("desks", 1)

func TestAClaimFollowsItsKey(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, r *room) {
		key := tree.NewVar("key", 1)
		work := tree.Claim(desks, key, tree.Sequence(r.say("sits"), tree.Uninterruptible(tree.Sleep(6*frame)), forever))
		a, b := r.Agent(r.spawn("a", work)), r.Agent(r.spawn("b", work))
		r.run(3)
		r.expect("asits")
		r.ok(key.Write(b, 2)) // while it waits
		r.ok(key.Write(a, 2)) // while it cannot be interrupted
		r.run(2)
		r.expect("bsits")
		equal(t, "a keeps its old desk for now", desks.IsFree(a, 1), false)
		r.run(12)
		equal(t, "the old desk is free", desks.IsFree(a, 1), true)
		equal(t, "waiters", fmt.Sprint(desks.Waiters(a, 2)), fmt.Sprint([]donburi.Entity{a.Entity()}))
		equal(t, "ticked", r.Stats().Ticked, 0)
	})
}

func TestNoClaimIsOnNull(t *testing.T) {
	eachWorkerCount(t, func(_ *testing.T, r *room) {
		pool, target := tree.NewPool[donburi.Entity]("targets", 1), tree.NewVar("target", donburi.Null)
		r.spawn("", tree.Sequence(tree.Fallback(
			tree.Claim(pool, target, forever), tree.TryClaim(pool, target, forever),
			tree.ClaimAny(pool, tree.Const([]donburi.Entity{donburi.Null}), target, forever), r.say("none"),
		), forever))
		r.play("none")
	})
}

func TestOneOfARingOfWaitersGivesWay(t *testing.T) {
	hold := func(key int, child tree.Node) tree.Node { return tree.Claim(desks, tree.Const(key), child) }
	for name, c := range map[string]struct {
		around    func(inner tree.Node) tree.Node
		deadlocks int
	}{
		"plain":          {func(n tree.Node) tree.Node { return n }, 1},
		"beside another": {func(n tree.Node) tree.Node { return tree.SimpleParallel(n, forever) }, 1},
		"with a timeout": {func(n tree.Node) tree.Node { return tree.Timeout(10*frame, n) }, 0},
		"in a race":      {func(n tree.Node) tree.Node { return tree.Parallel(1, tree.All, n, tree.Sleep(10*frame)) }, 0},
		"in a lost race": {func(n tree.Node) tree.Node { return tree.Parallel(1, tree.All, n, tree.Inverter(tree.Sleep(10*frame))) }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorkerCount(t, func(t *testing.T, r *room) {
				const ring = 5
				for i := range ring + 1 { // the last only queues behind the ring
					job := hold(i, tree.Sequence(tree.Sleep(time.Duration(1+i/ring)*frame), c.around(hold((i+1)%ring, tree.Sleep(frame)))))
					r.spawn("", tree.Sequence(tree.ForceSuccess(job), r.say("done"), forever))
				}
				r.run(60)
				r.expect("done done done done done done")
				equal(t, "errors", len(r.errs), c.deadlocks)
				if c.deadlocks > 0 {
					equal(t, "it is a deadlock", errors.Is(r.takeError(`pool "desks"`, "Claim"), tree.ErrDeadlock), true)
				}
			})
		})
	}
}

func TestARaceOfClaimsIsADeadlockOnlyIfNoneCanWin(t *testing.T) {
	hold := func(key int, child tree.Node) tree.Node { return tree.Claim(desks, tree.Const(key), child) }
	nap := tree.Sleep(frame)
	for name, c := range map[string]struct {
		third     tree.Node // what the holder of the second key in the race does
		deadlocks bool
	}{
		"both holders wait": {tree.Sequence(nap, hold(0, nap)), true},
		"one holder works":  {tree.Sleep(20 * frame), false},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorkerCount(t, func(t *testing.T, r *room) {
				race := tree.Parallel(1, tree.All, hold(1, nap), hold(2, nap))
				for key, job := range []tree.Node{tree.Sequence(nap, race), tree.Sequence(nap, hold(0, nap)), c.third} {
					r.spawn("", tree.Sequence(tree.ForceSuccess(hold(key, job)), r.say("done"), forever))
				}
				r.run(60)
				r.expect("done done done")
				equal(t, "a deadlock is reported", len(r.errs) > 0, c.deadlocks)
				r.errs = nil
			})
		})
	}
}

func TestAPausedWaiterKeepsItsTurnButTakesNoPlace(t *testing.T) {
	eachWorkerCount(t, func(_ *testing.T, r *room) {
		all := r.spawnAll("a b c d", tree.Sequence(tree.Claim(desks, tree.Const(0), tree.Sequence(r.say(""), tree.Sleep(5*frame))), forever))
		r.run(2)
		r.Agent(all[1]).Pause()
		r.restoreOwnSave()
		r.run(7)
		r.Agent(all[1]).Resume()
		r.run(30)
		r.expect("a c b d")
	})
}

func TestNothingIsKeptForTheDead(t *testing.T) {
	type seat struct {
		Table donburi.Entity
		Side  int
	}
	r, pool := newRoom(t, systems.Config{}), tree.NewPool[seat]("seats at tables", 1)
	soldier := tree.MustCompile(tree.NamedCooldown(tree.NewGroupCooldown("grenade"), 3*frame, tree.AlwaysSuccess()))
	for squad := range uint32(100) {
		table := r.world.Create(marked)
		r.ok(pool.SetPlaces(r.Everyone(), seat{table, 1}, 4))
		entry := inGroup(r.spawnOn("a", soldier), squad)
		r.Step(frame)
		r.world.Remove(table)
		entry.Remove()
		equal(t, "places", pool.Places(r.Everyone(), seat{table, 1}), 1)
	}
	equal(t, "cooldowns that have not run out", r.Stats().Heap.Blocks, 3)
	r.run(3)
	equal(t, "blocks", r.Stats().Heap.Blocks, 0)
}

func TestSpentCooldownsAreFreedHoweverFastTheyCome(t *testing.T) {
	const frames, perFrame = 300, 300
	r, radio := newRoom(t, systems.Config{}), tree.NewGroupCooldown("radio")
	for group := range uint32(frames * perFrame) {
		if r.ok(radio.ReadyAt().Write(r.Group(group), r.Now())); group%perFrame == perFrame-1 {
			r.Step(frame)
		}
	}
	if blocks := r.Stats().Heap.Blocks; blocks > frames*perFrame/2 {
		t.Errorf("%d cooldowns are kept", blocks)
	}
}

func TestAGroupThatAResetAgentHasLeftIsEmpty(t *testing.T) {
	r, radio := newRoom(t, systems.Config{}), tree.NewGroupCooldown("radio")
	r.spawnMany(50, tree.MustCompile(forever)) // so that one gap is not worth closing
	entry := inGroup(r.spawn("a", tree.Sequence(tree.WaitForEvent(ping), r.say(""))), 1)
	for group := range uint32(3) {
		r.ok(radio.ReadyAt().Write(r.Group(1+group), 1))
		ping.Send(r.Group(1+group), 0)
		r.play("a")
		holds(r, radio.ReadyAt(), r.Group(1+group), 1)
		r.Agent(inGroup(entry, 2+group)).Reset()
		r.play("")
		holds(r, radio.ReadyAt(), r.Group(1+group), 0)
	}
}

func TestTheGroupWhosePlaceWasTakenCools(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, r *room) {
		grenade := tree.NewGroupCooldown("grenade")
		thrower := r.spawn("a", tree.Sequence(tree.NamedCooldown(grenade, time.Hour, tree.Sleep(3*frame)), forever))
		r.spawn("b", tree.NamedCooldown(grenade, time.Hour, r.say("throws")))
		r.run(2)
		components.BTAgent.Get(thrower).Group = 1
		r.run(20)
		r.expect("")
		holds(r, grenade.ReadyAt(), r.Group(1), 0)
		equal(t, "errors", len(r.errs), 0)
	})
}

// The lists are long enough for the table to remember which of their keys are full, and too many for it to remember all.
func TestClaimAnyTakesTheFirstFreeKeyOfAListThatChanges(t *testing.T) {
	r, dice := newRoom(t, systems.Config{}), rand.New(rand.NewPCG(1, 2))
	lists, want, taken := [][]int{append(dice.Perm(150), 3, 4)}, -1, 0
	for range 3 {
		lists = append(lists, dice.Perm(150), append(slices.Clone(lists[0][:40]), dice.Perm(100)...))
	}
	list := func(c *tree.Context) []int {
		spots := lists[dice.IntN(1+dice.IntN(len(lists)))]
		if dice.IntN(50) == 0 {
			i, j := dice.IntN(len(spots)), dice.IntN(len(spots))
			spots[i], spots[j] = spots[j], spots[i]
		}
		if want = slices.IndexFunc(spots, func(spot int) bool { return desks.IsFree(c.Everyone(), spot) }); want >= 0 {
			want = spots[want]
		}
		return spots
	}
	got := tree.Script(func(c *tree.Context) { equal(t, "spot", ammo.Get(c), want); taken++ })
	none := tree.Script(func(*tree.Context) { equal(t, "a spot that was free", want, -1) })
	r.spawnMany(200, tree.MustCompile(tree.Fallback(tree.ClaimAny(desks, list, ammo, tree.Sequence(got, tree.RandomSleep(9*frame, 9*frame))), none)))
	r.run(300)
	equal(t, "many were taken", taken > 2000, true)
}

func TestClaimAnyNoticesAListThatHasChangedBetweenFrames(t *testing.T) {
	eachWorkerCount(t, func(t *testing.T, r *room) {
		spots := rand.New(rand.NewPCG(1, 2)).Perm(100)
		settler := tree.MustCompile(tree.ClaimAny(desks, func(*tree.Context) []int { return spots }, ammo, forever))
		r.spawnMany(80, settler)
		r.run(2)
		spots[0] = 100
		late := r.Agent(r.spawnOn("late", settler))
		r.run(2)
		holds(r, ammo, late, 100)
	})
}

func TestGroupsKeepTheirOrderWhileAgentsMove(t *testing.T) {
	r, dice := newRoom(t, systems.Config{}), rand.New(rand.NewPCG(3, 4))
	all := r.spawnAll("a b c d e f g h", act(func(c *tree.Context) {
		for range ping.Received(c) {
			r.note(c, "")
		}
	}).Uses(ping))
	for range 200 {
		var want []string
		r.Batch(func() {
			for range 3 {
				entry := inGroup(pickOf(dice, all...), dice.Uint32N(3))
				r.ok(r.Agent(entry).SetInterval(1)) // which lets the system notice
			}
			group := dice.Uint32N(3)
			ping.Send(r.Group(group), 0)
			for _, entry := range all {
				if components.BTAgent.Get(entry).Group == group {
					want = append(want, nameOf.GetValue(entry))
				}
			}
		})
		r.play(strings.Join(want, " "))
	}
}

func TestNobodyGetsAPlaceOfARemovedEntity(t *testing.T) {
	for _, workers := range []int{0, 2} {
		r, pool := newRoom(t, systems.Config{Workers: workers}), tree.NewPool[donburi.Entity]("items", 1)
		first, second, chosen := r.world.Create(marked), r.world.Create(marked), tree.NewVar("chosen", donburi.Null)
		claim := func(child tree.Node) tree.Node {
			return tree.Fallback(tree.Claim(pool, tree.Const(first), child), tree.ClaimAny(pool, tree.Const([]donburi.Entity{first, second}), chosen, forever))
		}
		holder, waiter := r.Agent(r.spawn("holder", claim(forever))), r.Agent(r.spawn("waiter", claim(forever)))
		r.Step(frame)
		r.Step(frame)
		r.world.Remove(first)
		r.world.Create(marked) // which reuses the id
		r.Step(frame)
		equal(t, "holders after the removal", fmt.Sprint(pool.Holders(holder, first)), fmt.Sprint([]donburi.Entity{holder.Entity()}))
		r.world.Remove(holder.Entity())
		for range 3 {
			r.Step(frame)
		}
		equal(t, "holders after the last has gone", len(pool.Holders(waiter, first)), 0)
		equal(t, "holders of the next item", fmt.Sprint(pool.Holders(waiter, second)), fmt.Sprint([]donburi.Entity{waiter.Entity()}))
	}
}
