package systems_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// namesakesSurvive saves two group variables of one name, with or without agents and values for
// the second, after the last agent that declares the first has gone.
func namesakesSurvive[A, B comparable](t *testing.T, name string, first A, second B) {
	t.Helper()
	var zeroA A
	var zeroB B
	a, b := tree.NewGroupVar(name, zeroA), tree.NewGroupVar(name, zeroB)
	for _, want := range []B{zeroB, second} {
		r, fresh := newRoom(t, systems.Config{}), newRoom(t, systems.Config{})
		sheep := tree.MustCompile(waiting, b)
		r.spawnOn("sheep", sheep)
		fresh.spawnOn("sheep", sheep)
		wolf := r.spawnOn("wolf", tree.MustCompile(waiting, a))
		r.ok(a.Write(r.Group(0), first))
		if want != zeroB {
			r.ok(b.Write(r.Group(0), want))
		}
		r.ok(r.RestoreAll(bytes.NewReader(r.saveAll())))
		wolf.Remove()
		save := r.saveAll()
		r.Everyone().Forget()
		for _, into := range []*room{r, fresh} {
			into.ok(into.RestoreAll(bytes.NewReader(save)))
			holds(into, a, into.Group(0), first)
			holds(into, b, into.Group(0), want)
			equal(t, "saved again, the bytes are the same", bytes.Equal(into.saveAll(), save), true)
		}
	}
}

func TestSharedVariablesOfOneNameAreRestored(t *testing.T) {
	type meters int
	namesakesSurvive(t, "prey", "lamb", 7)
	namesakesSurvive(t, "range", meters(3), 7)
}

func TestASystemTellsItsLookAlikeGraftsApart(t *testing.T) {
	r, fresh := newRoom(t, systems.Config{}), newRoom(t, systems.Config{})
	host := tree.MustCompile(tree.Graft("use"))
	var doors []*tree.Tree
	var agents []tree.Agent
	for i, name := range []string{"a", "b", "c"} {
		doors = append(doors, tree.MustCompile(tree.Repeat(tree.Forever, act(func(c *tree.Context) { r.note(c, fmt.Sprint(i)) }))))
		agents = append(agents, r.Agent(r.spawnOn(name, host)))
		fresh.spawnOn(name, host)
		r.ok(agents[i].Graft("use", doors[i]))
	}
	r.play("a0 b1 c2")
	all := r.saveAll()
	if len(r.errs) != 1 || !strings.Contains(r.errs[0].Error(), "give each a tree.Name") {
		t.Errorf("OnError got %v, want to be told of the twins once", r.errs)
	}
	r.errs = nil
	one, err := agents[1].AppendSave(nil)
	r.ok(err)
	r.ok(agents[0].Graft("use", doors[2]))
	r.play("a2 b1 c2")
	r.saveAll()

	for _, given := range [][]*tree.Tree{nil, doors[:1], doors} {
		r.ok(r.RestoreAll(bytes.NewReader(all), tree.WithGrafts(given...)))
		r.play("a0 b1 c2")
		r.ok(agents[2].Restore(one, tree.WithGrafts(given...)))
		r.play("a0 b1 c1")
		mentions(t, fresh.RestoreAll(bytes.NewReader(all), tree.WithGrafts(given...)), "several trees look like it")
	}
	r.ok(fresh.RestoreAll(bytes.NewReader(all), tree.WithGrafts(doors...), tree.Migrate()))
	fresh.play("")
}

func TestAGraftAndItsReplacementAreNoTwins(t *testing.T) {
	r, fresh := newRoom(t, systems.Config{}), newRoom(t, systems.Config{})
	host, old, reloaded := tree.MustCompile(tree.Graft("use")), tree.MustCompile(idle), tree.MustCompile(idle)
	r.ok(r.Agent(r.spawnOn("a", host)).Graft("use", old))
	r.Step(frame)
	r.ok(r.Replace(old, reloaded))
	fresh.spawnOn("a", host)
	fresh.ok(fresh.RestoreAll(bytes.NewReader(r.saveAll()), tree.WithGrafts(reloaded)))
}

func TestAnUnsavableValueBlocksASaveOnlyOnceWritten(t *testing.T) {
	for _, v := range everySharing("signals", []chan int{make(chan int)}) {
		r := newRoom(t, systems.Config{})
		a := r.Agent(r.spawn("a", tree.Sequence(bump(ammo), act(func(c *tree.Context) { v.Get(c) }).Uses(v))))
		for range 2 {
			r.ok(r.RestoreAll(bytes.NewReader(r.saveAll())))
			r.skip(1)
		}
		r.ok(v.Write(a, []chan int{make(chan int)}))
		mentions(t, r.SaveAll(new(bytes.Buffer)), v.Name(), "cannot be saved")
	}
}

func TestCheckSavableNamesAllThatCannotBeSaved(t *testing.T) {
	type skipped struct {
		Done chan int `bt:"-"`
	}
	work := tree.Async("Work", tree.AsyncHooks[func(), func()]{Work: func(context.Context, func()) (func(), error) { return nil, errors.ErrUnsupported }})
	good := tree.Sequence(holder[skipped](nil), work, tree.Graft("use"), tree.Cooldown(time.Second, tree.WaitForEvent(ping)))
	equal(t, "a good tree", tree.MustCompile(good, ammo, morale).CheckSavable(), nil)
	equal(t, "the zero Tree", new(tree.Tree).CheckSavable(), nil)

	bad := tree.MustCompile(
		tree.Sequence(good, tree.SubTree("Inner", holder[chan int](nil), tree.NewVar[any]("anything", nil))),
		tree.NewWorldVar[*int]("pointer", nil), tree.NewEvent[func()]("callback"))
	mentions(t, bad.CheckSavable(), "Hold", "runtime data", "chan int", `variable "Inner/anything"`, `variable "pointer"`, `event "callback"`)
}

// The time for each graft should not depend on their number.
func BenchmarkRestoreGrafts(b *testing.B) {
	for _, grafts := range []int{500, 4000} {
		b.Run(fmt.Sprint(grafts), func(b *testing.B) {
			check := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			world := donburi.NewWorld()
			s, err := systems.NewBehaviorSystem(world, systems.Config{})
			check(err)
			host := tree.MustCompile(tree.Graft("use"))
			for i, e := range world.CreateMany(grafts, components.BTAgent) {
				components.BTAgent.Get(world.Entry(e)).Tree = host
				check(s.AgentOf(e).Graft("use", tree.MustCompile(tree.Sleep(time.Hour), tree.Name(fmt.Sprint(i)))))
			}
			s.Step(frame)
			var file bytes.Buffer
			check(s.SaveAll(&file))
			for b.Loop() {
				check(s.RestoreAll(bytes.NewReader(file.Bytes())))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*grafts), "ns/graft")
		})
	}
}
