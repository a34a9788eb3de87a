package systems_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// These tests use large blocks and fill every queue, so that HeapFor leaves little to spare.

var (
	cargo    = tree.NewVar("cargo", [6000]byte{})
	delivery = tree.NewEvent[[3000]byte]("delivery")
)

// A turnover is a world in which agents keep leaving, and as many others take their places.
type turnover struct {
	*room
	dice   *rand.Rand
	hosts  [2]*tree.Tree
	guest  *tree.Tree
	save   [2][]byte // of an agent on each host, with all that it can hold
	places []place
}

// A place is for one agent on one of the hosts.
type place struct {
	entity donburi.Entity
	host   int
}

func newTurnover(t *testing.T, seed uint64) *turnover {
	w := &turnover{dice: rand.New(rand.NewPCG(seed, 0))}
	churn := tree.Action("Churn", tree.Hooks[[5000]byte]{Update: func(c *tree.Context, _ *[5000]byte) tree.Status {
		if w.dice.IntN(4) == 0 {
			w.replaceSome(c)
		}
		return tree.Running
	}})
	w.guest = tree.MustCompile(tree.Sequence(bump(tree.NewVar("steps", 0)), holder[[4000]byte](nil)))
	for i, other := range []tree.Declaration{ammo, tree.NewVar("label", "")} {
		w.hosts[i] = tree.MustCompile(together(tree.ForceSuccess(tree.Graft("use")), tree.ForceSuccess(tree.Graft("use")), churn),
			cargo, other, delivery, tree.QueueLimit(1))
		w.room = newRoom(t, systems.Config{})
		a := w.Agent(w.spawnOn("", w.hosts[i]))
		w.equip(a)
		w.skip(1)
		w.equip(a)
		var err error
		w.save[i], err = a.AppendSave(nil)
		w.ok(err)
	}
	return w
}

// equip gives an agent all that the game can give it.
func (w *turnover) equip(a tree.Agent) {
	if err := errors.Join(cargo.Write(a, [6000]byte{1}), a.Graft("use", w.guest)); err != nil {
		w.errs = append(w.errs, err)
	}
	delivery.Send(a, [3000]byte{})
}

// replaceSome makes some agents leave, and then sets up their successors. Between frames, c is nil.
func (w *turnover) replaceSome(c *tree.Context) {
	if len(w.places) == 0 {
		return
	}
	picked := w.dice.Perm(len(w.places))[:1+w.dice.IntN(len(w.places))]
	routes := []route{pickOf(w.dice, everyRoute...), pickOf(w.dice, everyRoute...)}
	for _, i := range picked {
		w.leave(c, &w.places[i], pickOf(w.dice, routes...))
	}
	for _, i := range picked {
		p := &w.places[i]
		if p.entity == donburi.Null {
			p.entity = w.spawnOn("", w.hosts[p.host]).Entity()
		}
		if a := w.AgentOf(p.entity); c != nil || w.dice.IntN(2) == 0 {
			w.equip(a)
		} else if err := a.Restore(w.save[p.host], tree.WithGrafts(w.guest)); err != nil {
			w.errs = append(w.errs, err)
		}
	}
}

// A route is a way for an agent to leave.
type route string

var everyRoute = []route{"reset", "component", "no tree", "despawn", "remove"}

func (w *turnover) leave(c *tree.Context, p *place, by route) {
	switch entry := w.world.Entry(p.entity); {
	case by == "reset":
		w.Agent(entry).Reset()
		return
	case by == "component":
		entry.RemoveComponent(components.BTAgent)
	case by == "no tree":
		components.BTAgent.Get(entry).Tree = nil
	case by == "despawn" && c != nil:
		c.Despawn(p.entity)
	default:
		entry.Remove()
	}
	p.entity = donburi.Null
}

// swapTrees moves every agent to the other host. There are as many on each.
func (w *turnover) swapTrees() {
	for i := range w.places {
		p := &w.places[i]
		p.host = 1 - p.host
		components.BTAgent.Get(w.world.Entry(p.entity)).Tree = w.hosts[p.host]
	}
}

func TestHeapForIsEnoughWhileAgentsLeaveAndJoin(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			w := newTurnover(t, seed)
			each := 1 + w.dice.IntN(8)
			w.room = newRoom(t, systems.Config{
				HeapBytes: systems.HeapFor(w.hosts[0], each) + systems.HeapFor(w.hosts[1], each) + systems.HeapFor(w.guest, 2*2*each),
			})
			for i := range 2 * each {
				w.places = append(w.places, place{w.spawnOn("", w.hosts[i%2]).Entity(), i % 2})
			}
			for range 12 {
				w.skip(1)
				pickOf(w.dice, w.swapTrees, func() { w.replaceSome(nil) }, func() {})()
				for _, p := range w.places {
					w.equip(w.AgentOf(p.entity))
				}
			}
			for _, err := range w.errs {
				if !errors.Is(err, tree.ErrQueueFull) {
					t.Error(err)
					break
				}
			}
			w.errs = nil
		})
	}
}

func pickOf[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

var advisedSize = regexp.MustCompile(`set Config.HeapBytes to (\d+)`)

// A level is loaded before its first frame. The last advice must be enough to load and run it.
func TestTheSizeThatAFullHeapAdvisesIsEnough(t *testing.T) {
	hosts := []*tree.Tree{
		tree.MustCompile(together(tree.Graft("use"), tree.Graft("use")), cargo, delivery, tree.QueueLimit(1)),
		tree.MustCompile(tree.Sequence(tree.Sleep(2*frame), tree.Graft("use")), cargo),
	}
	pack := tree.NewVar("pack", [900]byte{})
	porter := tree.MustCompile(waiting, pack)
	guests := []*tree.Tree{nil, tree.MustCompile(holder[[9000]byte](nil)), tree.MustCompile(holder[[500]string](nil))}
	for seed := range uint64(60) {
		load := func(heapBytes int) (errs []error) {
			r, dice := newRoom(t, systems.Config{HeapBytes: heapBytes}), rand.New(rand.NewPCG(seed, 0))
			r.spawnMany(pickOf(dice, 0, 10), porter) // ten leave no room even for what is in a slot
			r.errs = append(r.errs, pack.Write(r.Everyone(), [900]byte{}))
			var agents []tree.Agent
			spawnFirst := dice.IntN(2) == 0
			for range 3 + dice.IntN(30) {
				agents = append(agents, r.Agent(r.spawnOn("", pickOf(dice, hosts...))))
				if !spawnFirst {
					r.errs = append(r.errs, cargo.Write(agents[len(agents)-1], [6000]byte{}))
				}
			}
			for _, a := range agents {
				r.errs = append(r.errs, a.Graft("use", pickOf(dice, guests...)), cargo.Write(a, [6000]byte{}))
			}
			last := agents[len(agents)-1]
			r.errs = append(r.errs, cargo.Write(last, [6000]byte{}))
			if heapBytes > alloc.MinBytes {
				delivery.Send(r.Everyone(), [3000]byte{})
				r.skip(4)
			}
			errs, r.errs = r.errs, nil
			r.Close()
			return errs
		}
		errs := load(alloc.MinBytes)
		advice := advisedSize.FindStringSubmatch(errs[len(errs)-1].Error())
		if advice == nil {
			t.Fatalf("seed %d: no size is advised: %v", seed, errs[len(errs)-1])
		}
		size, _ := strconv.Atoi(advice[1])
		if err := errors.Join(load(size)...); err != nil {
			t.Fatalf("seed %d: with the advised %d bytes: %v", seed, size, err)
		}
	}
}

func TestHeapForNeverOverflows(t *testing.T) {
	large := tree.MustCompile(together(holder[[16000]byte](nil), holder[string](nil)), cargo, delivery)
	rapid.Check(t, func(t *rapid.T) {
		fewer := rapid.IntMin(0).Draw(t, "fewer")
		more := rapid.IntMin(fewer).Draw(t, "more")
		if a, b := systems.HeapFor(large, fewer), systems.HeapFor(large, more); a < min(fewer, math.MaxInt32) || a > b {
			t.Fatalf("%d agents need %d bytes, and %d need %d", fewer, a, more, b)
		}
	})
	_, err := systems.NewBehaviorSystem(donburi.NewWorld(), systems.Config{HeapBytes: systems.HeapFor(large, math.MaxInt/1000)})
	mentions(t, err, "Config.HeapBytes")
}
