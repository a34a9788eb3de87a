package colony

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/yohamta/donburi"
)

// A rig is a game under test. Any error from the engine, such as a deadlock, fails the test.
type rig struct {
	*game
	t *testing.T
}

// play runs a test with no workers and with two.
func play(t *testing.T, test func(t *testing.T, r rig)) {
	t.Helper()
	for _, workers := range []int{0, 2} {
		t.Run(fmt.Sprint("workers=", workers), func(t *testing.T) {
			g, err := newGame(systems.Config{Workers: workers, OnError: func(err error) { t.Error(err) }})
			if err != nil {
				t.Fatal(err)
			}
			defer g.bt.Close()
			test(t, rig{g, t})
		})
	}
}

// run plays for a time, and calls the checks after each frame.
func (r rig) run(d time.Duration, checks ...func()) {
	r.t.Helper()
	for range d / frame {
		if err := r.update(); err != nil {
			r.t.Fatal(err)
		}
		for _, check := range checks {
			check()
		}
	}
}

// await plays until a condition is true, and stops the test if that takes too long.
func (r rig) await(what string, limit time.Duration, isTrue func() bool) {
	r.t.Helper()
	for left := limit; !isTrue(); left -= frame {
		if left <= 0 {
			r.t.Fatalf("waited %v for: %s", limit, what)
		}
		r.run(frame)
	}
}

// isIn reports whether an agent is running a node with that name or label.
func (r rig) isIn(agent *donburi.Entry, node string) bool {
	return strings.Contains(strings.Join(r.bt.Agent(agent).Running(), " "), "/"+node+"[")
}

func (r rig) awaitNode(agent *donburi.Entry, node string, limit time.Duration) {
	r.t.Helper()
	r.await(node, limit, func() bool { return r.isIn(agent, node) })
}

func (r rig) addSite(x float64, needs int) *donburi.Entry {
	entry := r.add(Site, x)
	Site.SetValue(entry, needs)
	return entry
}

func write[T any](r rig, agent *donburi.Entry, v tree.Var[T], value T) {
	r.t.Helper()
	if err := v.Write(r.bt.Agent(agent), value); err != nil {
		r.t.Fatal(err)
	}
}

func read[T any](r rig, agent *donburi.Entry, v tree.Var[T]) T {
	r.t.Helper()
	value, err := v.Read(r.bt.Agent(agent))
	if err != nil {
		r.t.Fatal(err)
	}
	return value
}

func TestTheGreatestNeedGoesFirst(t *testing.T) {
	play(t, func(t *testing.T, r rig) {
		r.addSite(50, 1)
		r.add(Item, 0)
		worker := r.addAgent(colonist)
		Body.SetValue(worker, body{Hunger: 0.9, Fatigue: 0.8})
		r.awaitNode(worker, "eat", frame)
		r.awaitNode(worker, "sleep", 4*time.Second)
		r.awaitNode(worker, "Carry", 11*time.Second)
		if b := Body.Get(worker); b.Hunger > 0.2 || b.Fatigue > 0.1 {
			t.Errorf("a need was left unmet: %+v", b)
		}
	})
}

func TestAColonistIdlesUntilThereIsAJob(t *testing.T) {
	for _, lacking := range []string{"site", "item"} {
		t.Run(lacking, func(t *testing.T) {
			play(t, func(t *testing.T, r rig) {
				first, second := func() { r.add(Item, 0) }, func() { r.addSite(50, 1) }
				if lacking == "item" {
					first, second = second, first
				}
				first()
				worker, idle := r.addAgent(colonist), time.Duration(0)
				r.run(20*time.Second, func() {
					if r.isIn(worker, "idle") {
						idle += frame
					}
				})
				if idle < 17*time.Second {
					t.Errorf("idle for %v of 20s", idle)
				}
				second()
				r.awaitNode(worker, "Carry", 4*time.Second)
			})
		})
	}
}

func TestAHungryColonistLeavesTheJobToAnother(t *testing.T) {
	play(t, func(t *testing.T, r rig) {
		hut := r.addSite(50, 1).Entity()
		r.add(Item, 0)
		first, second := r.addAgent(colonist), r.addAgent(colonist)
		r.awaitNode(first, "Carry", time.Second)
		Body.Get(first).Hunger = 0.62
		r.run(2 * time.Second)
		if !r.isIn(first, "Carry") {
			t.Error("a lead within the margin ended the job")
		}
		Body.Get(first).Hunger = 0.9
		r.awaitNode(first, "eat", time.Second+frame)
		if Body.Get(first).Carries != donburi.Null {
			t.Error("the colonist still has the item")
		}
		r.awaitNode(second, "Carry", 5*time.Second)
		r.await("the hut", 15*time.Second, func() bool { return !r.world.Valid(hut) })
	})
}

func TestHaulersShareTheWork(t *testing.T) {
	const plenty = 1000
	for _, period := range []time.Duration{time.Second, 3 * time.Second, 7 * time.Second} {
		t.Run(fmt.Sprint("an item every ", period), func(t *testing.T) {
			play(t, func(t *testing.T, r rig) {
				huts := []*donburi.Entry{r.addSite(10, plenty), r.addSite(-15, plenty), r.addSite(20, plenty)}
				var crew []*donburi.Entry
				for range 8 {
					crew = append(crew, r.addAgent(colonist))
				}
				made, played, hauling := 0, time.Duration(0), make([]time.Duration, len(crew))
				r.run(10*time.Minute, func() {
					if played += frame; played%period == 0 {
						r.add(Item, 0)
						made++
					}
					var taken []donburi.Entity
					for i, worker := range crew {
						b := Body.Get(worker)
						if b.Hunger == 1 || b.Fatigue == 1 {
							t.Fatalf("colonist %d is neglected: %+v", i, b)
						}
						if b.Carries == donburi.Null {
							continue
						}
						to := read(r, worker, site)
						if slices.Contains(taken, b.Carries) || slices.Contains(taken, to) {
							t.Fatalf("colonist %d shares an item or a site", i)
						}
						taken = append(taken, b.Carries, to)
						hauling[i] += frame
					}
				})
				delivered := 0
				for _, hut := range huts {
					delivered += plenty - Site.GetValue(hut)
				}
				if used := made - len(entities(Item.Iter(r.world))); delivered < 50 || delivered != used {
					t.Errorf("%d items were delivered, and %d used up", delivered, used)
				}
				if slices.Min(hauling) < slices.Max(hauling)/3 {
					t.Errorf("the turns were uneven: %v", hauling)
				}
			})
		})
	}
}

func TestTheNextInLineTakesAnItemThatIsLeft(t *testing.T) {
	play(t, func(_ *testing.T, r rig) {
		hut := r.addSite(10, 2)
		r.add(Item, 0)
		r.add(Item, 0)
		r.addAgent(colonist)
		next := r.addAgent(colonist)
		r.await("the first delivery", 3*time.Second, func() bool { return Site.GetValue(hut) == 1 })
		r.awaitNode(next, "Carry", 3*frame)
	})
}

func TestAJobEndsWithItsSite(t *testing.T) {
	play(t, func(t *testing.T, r rig) {
		hut, plank := r.addSite(50, 5).Entity(), r.add(Item, -50).Entity()
		holder, waiter := r.addAgent(colonist), r.addAgent(colonist)
		r.awaitNode(holder, "GoTo", time.Second)
		if !slices.Equal(sites.Waiters(r.bt.Everyone(), hut), []donburi.Entity{waiter.Entity()}) {
			t.Fatal("the second colonist is not in line")
		}
		r.world.Remove(hut)
		r.run(frame)
		if !sites.IsFree(r.bt.Everyone(), hut) || !items.IsFree(r.bt.Everyone(), plank) {
			t.Error("a claim outlived the site")
		}
	})
}

func TestAnItemIsFreedWhenItsCarrierDies(t *testing.T) {
	play(t, func(_ *testing.T, r rig) {
		r.addSite(50, 1)
		r.add(Item, 0)
		first, second := r.addAgent(colonist), r.addAgent(colonist)
		r.awaitNode(first, "Carry", time.Second)
		r.world.Remove(first.Entity())
		r.awaitNode(second, "Carry", time.Second)
	})
}

func TestTheBossKeepsHisPhase(t *testing.T) {
	play(t, func(t *testing.T, r rig) {
		ogre := r.addAgent(boss)
		r.awaitNode(ogre, "swipe", frame)
		write(r, ogre, health, 40)
		r.awaitNode(ogre, "smash", frame)
		write(r, ogre, health, 100) // so only the machine remembers

		isEnraged := func() {
			if now := read(r, ogre, phase); now != "enraged" || r.isIn(ogre, "swipe") {
				t.Fatalf("the phase is %q at %v", now, r.bt.Now())
			}
		}
		r.run(30*time.Second, isEnraged)
		for gap := frame; gap < time.Second; gap += frame {
			hit.Send(r.bt.Agent(ogre), struct{}{})
			r.run(frame, isEnraged)
			if !r.isIn(ogre, "flinch") && gap > 500*time.Millisecond {
				t.Fatal("he did not flinch")
			}
			r.run(gap, isEnraged)
		}
		r.awaitNode(ogre, "smash", time.Second)
	})
}

func TestTheBossNoticesAWoundThatCameWithAFlinch(t *testing.T) {
	play(t, func(_ *testing.T, r rig) {
		ogre := r.addAgent(boss)
		r.awaitNode(ogre, "swipe", frame)
		write(r, ogre, health, 40)
		hit.Send(r.bt.Agent(ogre), struct{}{})
		r.awaitNode(ogre, "flinch", frame)
		r.awaitNode(ogre, "smash", 400*time.Millisecond)
	})
}

// playHunters runs a test on the hunter in Go and on the one in the file.
func playHunters(t *testing.T, test func(t *testing.T, r rig, brain *tree.Tree)) {
	t.Helper()
	loaded, err := btxml.Load(current, "hunter.xml", registry())
	if err != nil {
		t.Fatal(err)
	}
	for name, brain := range map[string]*tree.Tree{"go": hunter, "xml": loaded} {
		t.Run(name, func(t *testing.T) { play(t, func(t *testing.T, r rig) { test(t, r, brain) }) })
	}
}

func TestHuntersDropDeadPrey(t *testing.T) {
	for name, after := range map[string]time.Duration{"chased": time.Second, "aimed at": 2500 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			playHunters(t, func(t *testing.T, r rig, brain *tree.Tree) {
				all, deer := r.bt.Everyone(), r.add(Deer, 10).Entity()
				r.addAgent(brain)
				r.addAgent(brain)
				r.run(after)
				if len(hunters.Holders(all, deer)) != 1 || len(hunters.Waiters(all, deer)) != 1 {
					t.Fatal("want one hunter on the deer, and one in line")
				}

				r.world.Remove(deer)
				bystander := r.add(Item, 10).Entity()
				if bystander.Id() != deer.Id() {
					t.Fatal("the id was not reused")
				}
				r.run(frame)
				if len(hunters.Holders(all, deer))+len(hunters.Waiters(all, deer)) > 0 {
					t.Error("a claim outlived the deer")
				}
				r.run(5 * time.Second)
				if !r.world.Valid(bystander) {
					t.Error("the hunters killed what took the deer's id")
				}
			})
		})
	}
}

func TestPreyWithAReusedIDIsNewPrey(t *testing.T) {
	playHunters(t, func(t *testing.T, r rig, brain *tree.Tree) {
		old, chaser := r.add(Deer, 10).Entity(), r.addAgent(brain)
		r.run(2500 * time.Millisecond)
		r.world.Remove(old)
		fawn := r.add(Deer, -10).Entity()
		if fawn.Id() != old.Id() || !hunters.IsFree(r.bt.Everyone(), fawn) {
			t.Fatal("want the same id, with its own place")
		}
		r.await("the kill", 6*time.Second, func() bool { return !r.world.Valid(fawn) })
		if x := Body.Get(chaser).X; x != -10 {
			t.Errorf("the hunter killed it from %v, without a new chase", x)
		}
	})
}

func TestHuntersClearAHerd(t *testing.T) {
	playHunters(t, func(_ *testing.T, r rig, brain *tree.Tree) {
		for i := range 20 {
			r.add(Deer, float64(i))
			r.addAgent(brain)
		}
		r.await("the last deer", time.Minute, func() bool { return len(entities(Deer.Iter(r.world))) == 0 })
	})
}
