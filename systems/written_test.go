package systems_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"testing"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A patch takes an agent from one tree to another, and returns the agent that it becomes.
type patch func(r *room, a tree.Agent, old, patched *tree.Tree) tree.Agent

func byNewTree(r *room, a tree.Agent, _, patched *tree.Tree) tree.Agent {
	entry, _ := a.Entry()
	components.BTAgent.Get(entry).Tree = patched
	return a
}

func byReplace(r *room, a tree.Agent, old, patched *tree.Tree) tree.Agent {
	r.ok(r.Replace(old, patched))
	return a
}

func bySave(r *room, _ tree.Agent, _, patched *tree.Tree) tree.Agent {
	save := r.saveAll()
	loaded := newRoom(r.t, systems.Config{})
	a := loaded.Agent(loaded.spawnOn("a", patched))
	r.ok(loaded.RestoreAll(bytes.NewReader(save), tree.Migrate()))
	return a
}

func byRestoreAndReplace(r *room, a tree.Agent, old, patched *tree.Tree) tree.Agent {
	r.ok(r.RestoreAll(bytes.NewReader(r.saveAll())))
	return byReplace(r, a, old, patched)
}

var (
	livePatches = map[string]patch{"new tree": byNewTree, "replace": byReplace}
	allPatches  = map[string]patch{"new tree": byNewTree, "replace": byReplace, "save": bySave, "restore and replace": byRestoreAndReplace}
)

func (r *room) saveAll() []byte {
	r.t.Helper()
	var file bytes.Buffer
	r.ok(r.SaveAll(&file))
	return file.Bytes()
}

// afterPatch runs a node once, moves its agent to a tree in which v has another default, and
// checks the value that v then has. Another variable is written in any case.
func afterPatch[T any](t *testing.T, patches map[string]patch, v tree.Var[T], use func(*room, tree.Agent) tree.Node, next T, check func(T) bool) {
	t.Helper()
	for name, apply := range patches {
		for _, root := range []tree.Node{tree.Graft("use"), tree.Inverter(tree.Graft("use"))} { // the same outline, and another
			r := newRoom(t, systems.Config{})
			old, patched := tree.MustCompile(tree.Graft("use"), v, ammo), tree.MustCompile(root, v.With(next), ammo)
			a := r.Agent(r.spawnOn("a", old))
			r.graft(a, "use", tree.Sequence(bump(ammo), use(r, a)))
			r.skip(1)
			a = apply(r, a, old, patched)
			for _, when := range []string{"at once", "after joining"} {
				got, err := v.Read(a)
				if r.ok(err); !check(got) {
					t.Errorf("%s, %s: %s is %v", name, when, v.Name(), got)
				}
				a.Pause()
			}
		}
	}
}

func reading[T any](v tree.Var[T], then func(T)) func(*room, tree.Agent) tree.Node {
	return func(*room, tree.Agent) tree.Node { return act(func(c *tree.Context) { then(v.Get(c)) }).Uses(v) }
}

func setting[T any](v tree.Var[T], value T) func(*room, tree.Agent) tree.Node {
	return func(*room, tree.Agent) tree.Node { return act(func(c *tree.Context) { v.Set(c, value) }).Uses(v) }
}

func prints[T any](want string) func(T) bool {
	return func(got T) bool { return fmt.Sprint(got) == want }
}

func everySharing[T any](name string, initial T) []tree.Var[T] {
	return []tree.Var[T]{tree.NewVar("own "+name, initial), tree.NewGroupVar("group "+name, initial), tree.NewWorldVar("world "+name, initial)}
}

func TestAValueThatWasWrittenStaysThoughItEqualsTheDefault(t *testing.T) {
	for _, v := range everySharing("count", 1) {
		afterPatch(t, allPatches, v, setting(v, 1), 2, prints[int]("1"))
		afterPatch(t, allPatches, v, func(r *room, a tree.Agent) tree.Node {
			r.ok(v.Write(a, 1))
			return tree.AlwaysSuccess()
		}, 2, prints[int]("1"))
		afterPatch(t, allPatches, v, func(r *room, a tree.Agent) tree.Node {
			r.ok(a.Graft("use", tree.MustCompile(waiting, ping))) // so that it listens
			ping.Send(a, 1)
			return tree.AlwaysSuccess().Uses(ping.Into(v))
		}, 2, prints[int]("1"))
	}
}

func TestAValueThatWasOnlyReadTakesTheNewDefault(t *testing.T) {
	for _, v := range everySharing("count", 1) {
		afterPatch(t, allPatches, v, reading(v, func(int) {}), 2, prints[int]("2"))
	}
	for _, v := range everySharing("weights", map[string][]float64{"x": {math.NaN()}}) {
		afterPatch(t, allPatches, v, reading(v, func(map[string][]float64) {}), nil, prints[map[string][]float64]("map[]"))
	}
	type curve struct {
		ease   func() int
		points []any
	}
	for _, v := range everySharing("curve", curve{func() int { return 1 }, []any{[]int{1}, math.NaN()}}) {
		afterPatch(t, allPatches, v, reading(v, func(curve) {}), curve{ease: func() int { return 2 }}, func(got curve) bool { return got.ease() == 2 })
	}
}

func TestAChangeInPlaceCountsAsAWrite(t *testing.T) {
	for _, v := range everySharing("route", []int{1}) {
		afterPatch(t, allPatches, v, reading(v, func(route []int) { route[0] = 5 }), []int{2}, prints[[]int]("[5]"))
	}
	for _, v := range everySharing("seen", map[int]bool{}) {
		afterPatch(t, allPatches, v, reading(v, func(seen map[int]bool) { seen[5] = true }), nil, prints[map[int]bool]("map[5:true]"))
	}
}

func TestWrittenPointersAndFunctionsStay(t *testing.T) {
	alike := new(int)
	for _, v := range everySharing("pointer", new(int)) {
		afterPatch(t, livePatches, v, setting(v, alike), nil, func(got *int) bool { return got == alike })
	}
	for _, v := range everySharing("pointers", []*int{new(int)}) {
		afterPatch(t, livePatches, v, reading(v, func(all []*int) { all[0] = alike }), nil, func(got []*int) bool { return len(got) == 1 && got[0] == alike })
	}
	returning := func(n int) func() int { return func() int { return n } }
	for _, v := range everySharing("function", returning(1)) {
		afterPatch(t, livePatches, v, func(r *room, a tree.Agent) tree.Node {
			r.ok(v.Write(a, returning(5)))
			return tree.AlwaysSuccess()
		}, returning(2), func(got func() int) bool { return got() == 5 })
	}
}

func TestEachOfManyVariablesInAFullBlockCanBeWritten(t *testing.T) {
	var all []tree.Option
	for i := range tree.MaxDataSize/2 - 1 {
		all = append(all, tree.NewVar(fmt.Sprint("v", i), int16(0)))
	}
	r, last := newRoom(t, systems.Config{}), tree.NewVar("last", int16(1))
	a := r.Agent(r.spawnOn("a", tree.MustCompile(waiting, append(all, last)...)))
	r.ok(last.Write(a, 1))
	r.restoreOwnSave()
	holds(r, last, byNewTree(r, a, nil, tree.MustCompile(waiting, last.With(2))), 1)
}

func TestTreesWithOneDefaultShareItsSliceAndOthersGetTheirOwn(t *testing.T) {
	eachWorkerCount(t, func(_ *testing.T, r *room) {
		for _, first := range []int{1, 1, 2, 1} {
			grid := tree.NewWorldVar("grid", []int{first})
			_, err := grid.Read(r.Everyone())
			r.ok(err)
			r.spawn("", act(func(c *tree.Context) { r.later(c, grid.Get(c)[0]) }).Uses(grid))
		}
		r.play("1 1 2 1")
		r.play("1 1 2 1")
	})
}

func TestAValueStaysWrittenThroughATreeWithThatDefault(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawnOn("a", tree.MustCompile(waiting, ammo)))
	r.ok(ammo.Write(a, 1))
	for _, initial := range []int{1, 2} {
		byNewTree(r, a, nil, tree.MustCompile(show(r, ammo), ammo.With(initial)))
		r.play("a=1")
	}
}

// The first release stored all of an agent's variables once it had written any.
func TestEveryValueInAReleasedSaveCountsAsWritten(t *testing.T) {
	r, speed := newRoom(t, systems.Config{}), tree.NewVar("speed", 3)
	// AlwaysSuccess with ammo written as 2, and speed at its default of 1.
	save, err := hex.DecodeString("4b574254014154000000000000000135000001010d416c776179735375636365737300000207696e7374616e740002030461" +
		"6d6d6f000403696e7405057370656564000400008080808810afcd1d7b39a820e2000001010101040101020400000000ac35f218")
	r.ok(err)
	old := tree.MustCompile(tree.AlwaysSuccess(), ammo, speed)
	a := r.Agent(r.spawnOn("a", old))
	r.ok(a.Restore(save))
	r.ok(r.Replace(old, tree.MustCompile(tree.Sequence(show(r, ammo), show(r, speed.With(4))))))
	r.play("a=2 a=1")
}
