package systems_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

var (
	seats  = tree.NewPool[int]("seats", 1)
	around = tree.NewPool[donburi.Entity]("around", 1)
	first  = tree.Const(1)
)

// claims checks who holds and who waits for a key, as in "a b | c".
func claims[K comparable](r *room, pool tree.Pool[K], key K, want string) {
	r.t.Helper()
	var names []string
	for _, e := range slices.Concat(pool.Holders(r.Everyone(), key), []donburi.Entity{donburi.Null}, pool.Waiters(r.Everyone(), key)) {
		if e == donburi.Null {
			names = append(names, "|")
		} else {
			names = append(names, nameOf.GetValue(r.world.Entry(e)))
		}
	}
	equal(r.t, fmt.Sprint("claims of ", key), strings.Join(names, " "), want)
}

func (r *room) spawnAll(names string, root tree.Node) (all []*donburi.Entry) {
	t := tree.MustCompile(root)
	for name := range strings.FieldsSeq(names) {
		all = append(all, r.spawnOn(name, t))
	}
	return all
}

func TestClaimsTakeTurnsAndSleepMeanwhile(t *testing.T) {
	for _, workers := range []int{0, 1, 3} {
		r, turns := newRoom(t, systems.Config{Workers: workers}), map[donburi.Entity]int{}
		attack := tree.Sequence(act(func(c *tree.Context) {
			self := c.Self().Entity()
			c.Defer(func(donburi.World) { turns[self]++ })
		}), tree.Sleep(3*frame))
		guards := r.spawnAll("a b c d e", tree.Claim(tokens, first, attack))
		ticks := 0
		for range 200 {
			r.Step(frame)
			ticks += r.Stats().Ticked
			equal(t, "holders", len(tokens.Holders(r.Everyone(), 1)), 2)
		}
		for _, guard := range guards {
			if n := turns[guard.Entity()]; n < 16 { // of 100; those that ask in one frame queue in the order of agents
				t.Errorf("%d workers: the turns are %v", workers, turns)
			}
		}
		if turn := turns[guards[0].Entity()]; ticks > 3*5*turn+5 {
			t.Errorf("%d workers: %d ticks for %d turns each, want three a turn", workers, ticks, turn)
		}
	}
}

func TestAPlaceIsFreedWhateverEndsTheRun(t *testing.T) {
	for name, end := range map[string]func(*room, *donburi.Entry){
		"abort":     func(r *room, e *donburi.Entry) { r.Agent(e).Abort(); r.Agent(e).Pause() },
		"removal":   func(_ *room, e *donburi.Entry) { e.Remove() },
		"component": func(_ *room, e *donburi.Entry) { e.RemoveComponent(components.BTAgent) },
		"new tree":  func(_ *room, e *donburi.Entry) { components.BTAgent.Get(e).Tree = nil },
		"reset":     func(r *room, e *donburi.Entry) { r.Agent(e).Reset(); r.Agent(e).Pause() },
		"panic":     func(r *room, e *donburi.Entry) { r.ok(ammo.Write(r.Agent(e), -1)) },
		"despawn":   func(r *room, e *donburi.Entry) { r.ok(ammo.Write(r.Agent(e), -2)) },
	} {
		for _, workers := range []int{0, 2} {
			t.Run(fmt.Sprint(name, workers), func(t *testing.T) {
				r := newRoom(t, systems.Config{Workers: workers, OnError: func(error) {}})
				all := r.spawnAll("a b c", tree.Claim(seats, first, tree.Do("Sit", func(c *tree.Context) tree.Status {
					switch ammo.Get(c) {
					case -1:
						panic(errPlanned)
					case -2:
						c.Despawn(c.Self().Entity())
					}
					return tree.Running
				}).Uses(ammo)))
				r.Step(frame)
				r.Step(frame)
				claims(r, seats, 1, "a | b c")
				end(r, all[0])
				r.Step(frame)
				claims(r, seats, 1, "b | c")
			})
		}
	}
}

func TestTheOtherFormsFailInsteadOfWaiting(t *testing.T) {
	spot := tree.NewVar("spot", 0)
	for workers, want := range [][]string{{"a1 b2 c-", "c-"}, {"", "a1 b2 c-", "c-"}} {
		for _, keys := range [][]int{{1, 2}, nil} {
			r := newRoom(t, systems.Config{Workers: workers})
			sit := tree.Sequence(act(func(c *tree.Context) { r.later(c, spot.Get(c)) }), waiting).Uses(spot)
			claim := tree.ClaimAny(seats, tree.Const(keys), spot, sit)
			if keys == nil {
				claim = tree.TryClaim(seats, func(c *tree.Context) int {
					spot.Set(c, min(int(nameOf.GetValue(c.Entry())[0]-'a')+1, 2))
					return spot.Get(c)
				}, sit)
			}
			r.spawnAll("a b c", tree.Fallback(claim, act(func(c *tree.Context) { r.later(c, "-") })))
			for _, events := range want {
				r.play(events)
			}
			claims(r, seats, 2, "b |")
		}
	}
}

func TestTheGameSetsAKeysPlaces(t *testing.T) {
	r := newRoom(t, systems.Config{})
	all := r.spawnAll("a b c", tree.Claim(seats, first, waiting))
	r.Step(frame)
	r.ok(seats.SetPlaces(r.Everyone(), 1, 2))
	claims(r, seats, 1, "a b | c")
	r.ok(seats.SetPlaces(r.Agent(all[0]), 1, 0))
	save := r.saveAll()
	all[0].Remove()
	claims(r, seats, 1, "b | c")
	r.ok(seats.SetPlaces(r.Everyone(), 1, 5))
	r.ok(r.RestoreAll(bytes.NewReader(save), tree.MapEntities(func(e donburi.Entity) donburi.Entity {
		if !r.world.Valid(e) {
			return donburi.Null
		}
		return e
	})))
	claims(r, seats, 1, "b | c")
	equal(t, "places", [2]int{seats.Places(r.Everyone(), 1), seats.Places(r.Everyone(), 2)}, [2]int{0, 1})
	mentions(t, seats.SetPlaces(r.Everyone(), 1, -1), "-1 places")
	mentions(t, seats.SetPlaces(tree.Crowd{}, 1, 1), "an open system")

	r.spawn("nan", tree.Claim(tree.NewPool[float64]("spots", 1), tree.Const(math.NaN()), waiting))
	r.Step(frame)
	_ = r.takeError("does not equal itself")
}

func TestEntityKeysFollowTheMapping(t *testing.T) {
	old, r := newRoom(t, systems.Config{}), newRoom(t, systems.Config{})
	r.world.CreateMany(5, marked)
	boss, newBoss := old.world.Create(marked), r.world.Create(marked)
	attack := tree.Claim(around, func(*tree.Context) donburi.Entity { return boss }, waiting)
	successors, guards := map[donburi.Entity]donburi.Entity{boss: newBoss}, r.spawnAll("a b c", attack)
	for i, e := range old.spawnAll("a b c", attack) {
		successors[e.Entity()] = guards[i].Entity()
	}
	old.ok(around.SetPlaces(old.Everyone(), boss, 2))
	old.Step(frame)
	r.ok(r.RestoreAll(bytes.NewReader(old.saveAll()), tree.MapEntities(func(e donburi.Entity) donburi.Entity { return successors[e] })))
	claims(r, around, newBoss, "a b | c")
	claims(r, around, boss, "|")
	equal(t, "places", around.Places(r.Everyone(), newBoss), 2)
}

func TestAHolderRestoredAloneIntoAFullKeyWaitsAgain(t *testing.T) {
	r := newRoom(t, systems.Config{})
	all := r.spawnAll("a b", tree.Claim(seats, first, r.probe("x", nil)))
	r.play("a+x a.x")
	save, err := r.Save(all[0])
	r.ok(err)
	r.ok(r.Restore(all[0], save))
	claims(r, seats, 1, "a | b")
	r.play("a.x")
	r.ok(r.Restore(all[1], save))
	claims(r, seats, 1, "a | b")
	r.play("a.x b-x:Aborted")
	r.Agent(all[0]).Abort()
	r.play("a-x:Aborted b+x b.x")
}

func TestClaimsFollowAPatch(t *testing.T) {
	for _, live := range []bool{true, false} {
		r := newRoom(t, systems.Config{})
		current := tree.MustCompile(r.probe("x", nil))
		patch := func(root tree.Node) {
			t.Helper()
			patched, save := tree.MustCompile(root), r.saveAll()
			if live {
				r.ok(r.Migrate(current, patched))
			} else {
				r.ok(r.Replace(current, patched))
				r.ok(r.RestoreAll(bytes.NewReader(save), tree.Migrate()))
			}
			current = patched
		}
		r.spawnOn("a", current)
		r.spawnOn("b", current)
		r.play("a+x a.x b+x b.x")
		patch(tree.Claim(seats, first, r.probe("x", nil)))
		claims(r, seats, 1, "a | b")
		r.play("a.x b-x:Aborted")
		patch(tree.Sequence(tree.AlwaysSuccess(), tree.Claim(tree.NewPool[int]("seats", 2), first, r.probe("x", nil))))
		claims(r, seats, 1, "a b |")
		r.play("a.x b+x b.x")
		patch(tree.Claim(tokens, first, r.probe("x", nil)))
		claims(r, seats, 1, "|")
		claims(r, tokens, 1, "a b |")
		patch(r.probe("x", nil))
		claims(r, tokens, 1, "|")
		r.play("a.x b.x")
	}
}

func TestOneOfASquadUsesItsCooldown(t *testing.T) {
	for _, workers := range []int{0, 2} {
		r, grenade := newRoom(t, systems.Config{Workers: workers}), tree.NewGroupCooldown("grenade")
		all := r.spawnAll("a b c", tree.NamedCooldown(grenade, 10*frame, tree.Sequence(act(func(c *tree.Context) { r.later(c, "") }), tree.Sleep(2*frame))))
		inGroup(all[2], 1)
		for range 10 {
			r.Step(frame)
		}
		r.expect("a c")
		r.ok(grenade.ReadyAt().Write(r.Group(1), 0))
		r.Step(frame)
		r.Step(frame)
		r.expect("c")
	}
}

func TestAUserOfASquadsCooldownRestoredBesideAnotherFails(t *testing.T) {
	r, grenade := newRoom(t, systems.Config{}), tree.NewGroupCooldown("grenade")
	all := r.spawnAll("a b", tree.Fallback(tree.NamedCooldown(grenade, time.Hour, r.probe("x", nil)), r.ticker(nil)))
	r.play("a+x a.x b")
	save, err := r.Save(all[0])
	r.ok(err)
	r.ok(r.Restore(all[1], save))
	r.play("a.x b-x:Aborted b")
	readyAt, err := grenade.ReadyAt().Read(r.Group(0))
	r.ok(err)
	equal(t, "the end of the cooldown", readyAt, 0)
}

func TestAClaimThatACutFrameLeftUnansweredIsAskedAgain(t *testing.T) {
	root := tree.Claim(seats, first, waiting)
	for name, carry := range map[string]func(*room, *donburi.Entry){
		"system": func(r *room, _ *donburi.Entry) { r.ok(r.RestoreAll(bytes.NewReader(r.saveAll()))) },
		"patch": func(r *room, e *donburi.Entry) {
			r.ok(r.Migrate(components.BTAgent.Get(e).Tree, tree.MustCompile(root)))
		},
		"agent": func(r *room, e *donburi.Entry) {
			save, err := r.Save(e)
			r.ok(err)
			r.ok(r.Restore(e, save))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{Workers: 1, OnError: func(err error) { panic(err) }})
			r.spawn("faulty", tree.Script(func(c *tree.Context) {
				if c.Now() <= tree.Time(frame) {
					c.Fail(errPlanned)
				}
			}))
			a := r.spawn("a", root)
			func() {
				defer func() { equal(t, "the frame was cut short", recover() != nil, true) }()
				r.Step(frame)
			}()
			carry(r, a)
			r.Step(frame)
			claims(r, seats, 1, "a |")
		})
	}
}

func TestAFullHeapCannotCostASquadItsCooldown(t *testing.T) {
	r, grenade := newRoom(t, systems.Config{HeapBytes: 8 << 10, OnError: func(error) {}}), tree.NewGroupCooldown("grenade")
	throw := tree.MustCompile(tree.NamedCooldown(grenade, time.Hour, act(func(c *tree.Context) { r.note(c, "") })))
	for group := range 2000 {
		inGroup(r.spawnOn(strconv.Itoa(group), throw), uint32(group))
	}
	r.Step(frame)
	r.events = nil
	r.play("")
}

func TestAMachineResumesTheStateThatAPatchMovedItTo(t *testing.T) {
	r := newRoom(t, systems.Config{})
	build := func(one, two tree.Node) *tree.Tree {
		return tree.MustCompile(tree.StateMachineWith(tree.MachineOptions{Resume: true},
			tree.State("calm", one, tree.On(ping, "alert")).WithID("calm"), tree.State("alert", two).WithID("alert")))
	}
	x, y := r.probe("x", nil).WithID("x"), r.probe("y", nil).WithID("y")
	old := build(x, y)
	a := r.spawnOn("a", old)
	ping.Send(r.Agent(a), 0)
	r.play("a+y a.y")
	r.ok(r.Migrate(old, build(y, x)))
	r.play("a.y")
	r.Agent(a).Abort()
	r.play("a-y:Aborted a+y a.y")
}
