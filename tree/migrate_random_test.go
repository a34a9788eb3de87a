package tree_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func (s *shape) clone() *shape {
	c := *s
	c.children = nil
	for _, child := range s.children {
		c.children = append(c.children, child.clone())
	}
	return &c
}

// all returns the nodes of a subtree, parents first.
func (s *shape) all() []*shape {
	nodes := []*shape{s}
	for _, child := range s.children {
		nodes = append(nodes, child.all()...)
	}
	return nodes
}

// edit makes one random change in place. New nodes get ids that begin with prefix.
func (s *shape) edit(t *rapid.T, prefix string) {
	at, p := rapid.SampledFrom(s.all()).Draw(t, "node"), drawPalette(t, unmodelledKinds...)
	n := len(at.children)
	switch edit := rapid.SampledFrom(strings.Fields("params label wrap wrap unwrap unwrap replace add remove shuffle move rekind")).Draw(t, "edit"); {
	case edit == "label":
		at.bare = !at.bare
	case edit == "wrap":
		inner, parent := *at, p.drawShape(t, prefix[:1], 1)
		for _, node := range parent.all() {
			node.id = prefix + node.id
		}
		parent.children[span{0, len(parent.children) - 1}.draw(t, "place")] = &inner
		*at = *parent
	case edit == "unwrap" && n > 0:
		*at = *rapid.SampledFrom(at.children).Draw(t, "child")
		return
	case edit == "replace":
		*at = *p.drawShape(t, prefix, 1)
	case edit == "add" && n < at.kind.children.max:
		at.children = slices.Insert(at.children, span{0, n}.draw(t, "place"), p.drawShape(t, prefix, 1))
	case edit == "remove" && n > at.kind.children.min:
		i := span{0, n - 1}.draw(t, "place")
		at.children = slices.Delete(at.children, i, i+1)
	case edit == "shuffle":
		at.children = rapid.Permutation(at.children).Draw(t, "order")
	case edit == "move":
		if other := rapid.SampledFrom(s.all()).Draw(t, "other"); !slices.Contains(at.all(), other) && !slices.Contains(other.all(), at) {
			*at, *other = *other, *at
		}
		return
	case edit == "rekind" && n > 0:
		if other := p.drawShape(t, prefix[:1], 1); other.kind.children.min <= n && n <= other.kind.children.max {
			at.kind, at.script = other.kind, other.script
		}
	}
	at.drawParams(t)
}

// trees returns the host and the guests, in the order of their drafts.
func (g *saga) trees() []*tree.Tree { return append([]*tree.Tree{g.tree}, g.guests[1:]...) }

// patch compiles the drafts again, after so many edits to each, and returns the trees from before.
func (g *saga) patch(edits span) (old []*tree.Tree) {
	old = g.trees()
	var patched []*tree.Tree
	for i := range g.drafts {
		d := &g.drafts[i]
		d.shape = d.shape.clone()
		for range edits.draw(g.T, "edits") {
			g.edits++
			d.shape.edit(g.T, fmt.Sprint("e", g.edits, "_"))
			g.Logf("%s, edited:\n%v", d.name, d.shape)
		}
		patched = append(patched, g.compile(*d))
	}
	g.tree, g.guests = patched[0], append([]*tree.Tree{nil}, patched[1:]...)
	return old
}

// drawPatchSaga returns a saga in which some trees have no labels, and a function that makes its world.
func drawPatchSaga(t *rapid.T, mend func(*shape)) (*saga, func() site) {
	g := drawSaga(t, true)
	for _, d := range g.drafts {
		bare := rapid.Bool().Draw(t, "bare")
		for _, s := range d.shape.all() {
			s.bare = bare
			mend(s)
		}
	}
	g.patch(span{})
	agents := span{1, 3}.draw(t, "agents")
	return g, func() site {
		s := newSite(t, 1, sagaHeap)
		for i := range agents {
			s.spawn(g.tree, uint32(i%2))
		}
		return s
	}
}

func (s site) migrate(old, patched []*tree.Tree) {
	for i := range old {
		s.ok(s.Migrate(old[i], patched[i]))
	}
}

func TestMigratingToAFreshCompilationChangesNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, newWorld := drawPatchSaga(t, func(*shape) {})
		control, live, saved := newWorld(), newWorld(), newWorld()
		for range 3 {
			g.live(span{0, 12}.draw(t, "frames"), control, live)
			old := g.patch(span{})
			data := live.saveAll()
			control.saveAll() // so that its new agents join now too
			live.migrate(old, g.trees())
			live.same(live.outlook(), control.outlook())
			live.same(strings.Join(live.losses, "\n"), "")
			live.same(fmt.Sprint(tree.Diff(old[0], g.tree)), "[]")

			for len(saved.agents) < len(live.agents) {
				saved.spawn(g.tree, 0)
			}
			for i := range live.agents {
				*saved.role(i) = *live.role(i)
			}
			saved.ok(saved.restoreAll(data, tree.WithGrafts(g.guests...), tree.Migrate()))
			saved.same(fmt.Sprintf("%x %v", saved.saveAll(), saved.losses), fmt.Sprintf("%x []", live.saveAll()))
			g.tree, g.guests = old[0], append([]*tree.Tree{nil}, old[1:]...) // in the live world, they stand for their successors
		}
		live.closeClean()
		saved.closeClean()
	})
}

func TestAnyEditLeavesHooksPairedAndNoBlockLeaked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, newWorld := drawPatchSaga(t, func(*shape) {})
		s := newWorld()
		s.ok(s.agents[0].Watch(span{0, 1}.draw(t, "records")))
		for range 4 {
			g.live(span{0, 8}.draw(t, "frames"), s)
			s.migrate(g.patch(span{0, 3}), g.trees())
			for _, a := range s.agents {
				_, err := a.Inspect()
				s.ok(err)
			}
			if rapid.Bool().Draw(t, "reload") {
				data := s.saveAll()
				s.ok(s.restoreAll(data))
				s.same(fmt.Sprintf("%x", s.saveAll()), fmt.Sprintf("%x", data))
			}
			s.run(span{0, 1}.draw(t, "frames at once"), ms)
			for _, err := range s.errors {
				if strings.Contains(err.Error(), "panic") || strings.Contains(err.Error(), "invalid status") {
					t.Fatal(err)
				}
			}
		}
		s.closeClean()
		for _, stage := range s.stages {
			if stage.open != 0 {
				t.Fatalf("%d more runs have started than have ended", stage.open)
			}
		}
	})
}

// withoutCatchOnHalt keeps an abort from running nodes, which it does only in a live migration.
func withoutCatchOnHalt(s *shape) {
	if s.kind.name == "TryCatch" {
		s.params[0].values = []int{0}
	}
}

func TestLiveAndSavedMigrationsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, newWorld := drawPatchSaga(t, withoutCatchOnHalt)
		live := newWorld()
		g.live(span{1, 15}.draw(t, "frames before"), live)
		data, old := live.saveAll(), g.patch(span{0, 3})
		saved, entities := g.successor(live)
		for i := range saved.agents {
			saved.role(i).Tree = g.tree
		}
		options := []tree.RestoreOption{tree.WithGrafts(g.guests...), tree.MapEntities(func(e donburi.Entity) donburi.Entity { return entities[e] })}
		if refusal := saved.restoreAll(data, options...); refusal != nil {
			if saved.ok(saved.restoreAll(data, append(options, tree.Migrate())...)); len(saved.losses) == 0 || !errors.Is(refusal, tree.ErrTreeChanged) {
				t.Fatalf("nothing is lost, but a plain restore gives %v", refusal)
			}
		} else if slices.ContainsFunc(saved.losses, func(loss string) bool { return !strings.Contains(loss, "may get no place") }) {
			t.Fatalf("a plain restore has lost %q", saved.losses)
		}
		live.migrate(old, g.trees())
		for _, s := range []site{live, saved} {
			s.outlook() // only the live agents have had OnTerminate
		}
		saved.same(sortedLines(saved.losses), sortedLines(live.losses))
		saved.same(saved.outlook(), live.outlook())
		g.live(15, live, saved)
		live.closeClean()
		saved.closeClean()
	})
}

func TestDiffForeseesEveryLoss(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, newWorld := drawPatchSaga(t, withoutCatchOnHalt)
		s := newWorld()
		g.live(span{1, 15}.draw(t, "frames before"), s)
		old := g.patch(span{0, 3})
		var foreseen []tree.Loss
		for i, patched := range g.trees() {
			foreseen = append(foreseen, tree.Diff(old[i], patched)...)
		}
		s.Attach(systems.Extension{OnLoss: func(loss tree.Loss) {
			// A graft's own losses follow from those of its slot, which its tree's Diff cannot know of.
			if !strings.Contains(loss.Reason, "the Graft node") && loss.Kind != tree.LostEvent && !slices.ContainsFunc(foreseen, func(f tree.Loss) bool {
				return f.Kind == loss.Kind && strings.HasPrefix(f.Path+"/", loss.Path+"/") && (loss.Path != "" || f.Name == loss.Name)
			}) {
				t.Errorf("Diff has not foreseen the %v; it gives %q", loss, foreseen)
			}
		}})
		s.migrate(old, g.trees())
		s.closeClean()
	})
}

func sortedLines(lines []string) string {
	return strings.Join(slices.Sorted(slices.Values(lines)), "\n")
}
