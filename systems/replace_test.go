package systems_test

import (
	"reflect"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// variants returns a tree for each letter, which notes that letter on each tick.
func (r *room) variants(letters string) map[rune]*tree.Tree {
	trees := map[rune]*tree.Tree{}
	for _, letter := range letters {
		trees[letter] = tree.MustCompile(act(func(c *tree.Context) { r.note(c, string(letter)) }))
	}
	return trees
}

func TestReplaceUndoesAndCyclesButRevivesNoStaleTree(t *testing.T) {
	for _, test := range []struct {
		name  string
		calls []string // each the old tree and the new
		want  string   // what agents that are given A, B, C and D run
	}{
		{"a chain", []string{"AB", "BC"}, "C C C D"},
		{"from the first each time", []string{"AB", "AC"}, "C C C D"},
		{"with itself", []string{"AA"}, "A B C D"},
		{"with a stale tree", []string{"AB", "DA"}, "B B C B"},
		{"with a stale tree, and on", []string{"AB", "DA", "BC"}, "C C C C"},
		{"with a stale tree twice", []string{"AB", "DA", "DA"}, "B B C B"},
		{"undone", []string{"AB", "BA"}, "A A C D"},
		{"undone with the first alone", []string{"AB", "AA"}, "A A C D"},
		{"round in a circle", []string{"AB", "BC", "CA", "AB"}, "B B B D"},
		{"variants of the first", []string{"AB", "AC", "AB"}, "B B B D"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			trees := r.variants("ABCD")
			spawnEach := func() {
				for _, letter := range "ABCD" {
					r.spawnOn("", trees[letter])
				}
			}
			spawnEach()
			for _, call := range test.calls {
				r.ok(r.Replace(trees[rune(call[0])], trees[rune(call[1])]))
			}
			spawnEach()
			r.play(test.want + " " + test.want)
		})
	}
}

func TestReplacedTreesAreCollectedAndReloadsStayFlat(t *testing.T) {
	for name, reloads := range map[string]int{"plain": 10_000, "observed": 2000} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t, systems.Config{})
			compile := func() *tree.Tree {
				return tree.MustCompile(tree.Sequence(bump(ammo), bump(morale.With(1)), tree.Sleep(time.Hour)), tree.NewVar("tag", ""), tree.NewEvent[int]("ping"))
			}
			current := compile()
			first := weak.Make(current)
			a, host := r.Agent(r.spawnOn("a", current)), r.Agent(r.spawn("host", tree.Graft("use")))
			r.ok(host.Graft("use", current))
			if name == "observed" {
				r.Probe().Profile(true)
				r.ok(a.Watch(16))
				r.ok(host.Watch(16))
			}
			reload := func(times int) int {
				for i := range times {
					next := compile()
					r.ok(r.Replace(current, next))
					current = next
					ping.Send(a, 0)
					r.skip(1)
					if i%200 == 0 { // how much waits for the collector is not the point
						runtime.GC()
					}
				}
				return liveBytes()
			}
			before := reload(400)
			if grown := reload(reloads) - before; grown > 64<<10 {
				t.Errorf("%d reloads keep %d bytes", reloads, grown)
			}
			equal(t, "the first tree is collected", first.Value() == nil, true)
			holds(r, ammo, a, 6+400+reloads)
		})
	}
}

func TestASmallHeapPaysOnlyForTheLayoutsThatItServes(t *testing.T) {
	for i := range 2000 {
		_, err := alloc.ClassOf(reflect.ArrayOf(i+1, reflect.TypeFor[*room]()))
		equal(t, "error", err, nil)
	}
	type latest struct{ _ *latest }
	small := tree.MustCompile(holder[latest](nil))
	heapBytes := systems.HeapFor(small, 1)
	r := newRoom(t, systems.Config{HeapBytes: heapBytes})
	r.spawnOn("a", small)
	before := liveBytes()
	r.skip(1)
	if grown := liveBytes() - before; grown > 2*heapBytes+16<<10 { // the rest is for the agents' records
		t.Errorf("the first frame with a heap of %d bytes keeps %d", heapBytes, grown)
	}
}

func TestAVariantThatIsOutOfUseStandsForItsSuccessor(t *testing.T) {
	r := newRoom(t, systems.Config{})
	base, v1, v2, other := tree.MustCompile(waiting), tree.MustCompile(waiting), tree.MustCompile(waiting), tree.MustCompile(waiting)
	r.ok(r.Replace(base, v1))
	r.ok(r.Replace(base, v2))
	r.ok(r.Replace(other, v1))
	if r.Current(v1) != v2 || r.Current(other) != v2 {
		t.Error("v1 is back, beside v2")
	}
}
