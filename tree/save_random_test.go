package tree_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

// A diary is an agent's variable with a little of everything that a save must translate.
type diary struct {
	last   tree.Time
	draws  []int
	author donburi.Entity
}

var (
	diaryVar   = tree.NewVar("diary", diary{})
	diaryCue   = tree.NewVar("cue", 0)
	diaryGroup = tree.NewGroupVar("group's entries", 0)
	diaryWorld = tree.NewWorldVar("world's entries", 0)
)

// writeDiary logs all that an agent can see of its own state, and moves that on.
func writeDiary(c *tree.Context) {
	d := diaryVar.Get(c)
	ago, came := cueEvents['x'].Since(c)
	stageOf(c).log(fmt.Sprint("diary ", d.draws, d.author == c.Self().Entity(), diaryCue.Get(c), ago, came, c.Delta()))
	if d.last != 0 {
		stageOf(c).log(c.Now().Sub(d.last).Round(time.Microsecond).String())
	}
	diaryVar.Set(c, diary{c.Now().Add(ms), append(d.draws[len(d.draws)/2:], c.Rand().IntN(100)), c.Self().Entity()})
}

// countEntries makes the order of ticks show in each agent's trace.
func countEntries(c *tree.Context) {
	stageOf(c).log(fmt.Sprint("entries ", diaryGroup.Get(c), diaryWorld.Get(c)))
	diaryGroup.Set(c, diaryGroup.Get(c)+1)
	diaryWorld.Set(c, diaryWorld.Get(c)+1)
}

// A saga is random trees, and a random life for their agents.
type saga struct {
	*rapid.T
	whole  bool // whether it is of a whole system
	tree   *tree.Tree
	guests []*tree.Tree
	slots  []string
	edits  int     // so far
	drafts []draft // of the host, and then of the guests
}

func drawSaga(t *rapid.T, whole bool) *saga {
	g := &saga{T: t, whole: whole}
	g.tree = g.drawTree("host")
	g.guests = []*tree.Tree{nil, g.drawTree("first guest"), g.drawTree("second guest")}
	return g
}

// A draft is all that a tree of a saga is compiled from.
type draft struct {
	name                string
	shape               *shape
	diary, shares, slot bool
}

func (g *saga) drawTree(name string) *tree.Tree {
	d := draft{name, drawTree(g.T, g.moreKinds()...), rapid.Bool().Draw(g.T, "diary"), g.whole && rapid.Bool().Draw(g.T, "shares"), rapid.Bool().Draw(g.T, "slot")}
	g.drafts = append(g.drafts, d)
	return g.compile(d)
}

// moreKinds leaves out what agents share if a save is of only one.
func (g *saga) moreKinds() []*kind {
	return slices.DeleteFunc(slices.Clone(unmodelledKinds), func(k *kind) bool { return !g.whole && k.name == "NamedCooldown" })
}

func (g *saga) compile(d draft) *tree.Tree {
	g.noteSlots(d.shape)
	root := d.shape.node()
	if d.diary {
		root = tree.Service("diary", 2*ms, writeDiary, root)
	}
	if d.shares {
		root = tree.Service("entries", ms, countEntries, root)
	}
	if d.slot {
		root, g.slots = tree.SimpleParallel(root, tree.Fallback(tree.Graft(d.name), tree.Sleep(3*ms))), append(g.slots, d.name)
	}
	return tree.MustCompile(root, tree.Name(d.name), diaryVar, diaryGroup, diaryWorld,
		cueEvents['x'], cueEvents['y'].Into(diaryCue), tree.QueueLimit(8))
}

func (g *saga) noteSlots(s *shape) {
	if s.kind.name == "Graft" {
		g.slots = append(g.slots, s.id)
	}
	for _, child := range s.children {
		g.noteSlots(child)
	}
}

// live runs frames on the sites, meddles alike with each, and compares them.
func (g *saga) live(frames int, sites ...site) {
	for range frames {
		dt := time.Duration(span{0, 2}.draw(g.T, "dt")) * ms
		deeds := []func(site){g.drawDeed(sites), g.drawDeed(sites)}
		var traces []string
		for _, s := range sites {
			trace := s.run(1, dt)
			for _, deed := range deeds {
				deed(s)
			}
			traces = append(traces, trace+s.outlook())
		}
		sites[0].same(traces[len(traces)-1], traces[0])
	}
}

// outlook returns what has happened since the last frame, and how things stand.
func (s site) outlook() string {
	text := fmt.Sprintln(len(s.errors), "errors,", s.Stats().Heap.Blocks, "blocks")
	s.errors = nil
	for i, a := range s.agents {
		text += fmt.Sprintln(s.trace(i), a.Running(), a.IsPaused(), a.Interval())
	}
	for key := range 2 {
		for _, e := range slices.Concat(seats.Holders(s.Everyone(), key), []donburi.Entity{donburi.Null}, seats.Waiters(s.Everyone(), key)) {
			text += fmt.Sprint(slices.IndexFunc(s.agents, func(a tree.Agent) bool { return a.Entity() == e }), " ")
		}
	}
	return text
}

func (g *saga) drawDeed(sites []site) func(site) {
	i, n := span{0, len(sites[0].agents) - 1}.draw(g.T, "agent"), span{1, 4}.draw(g.T, "amount")
	switch deed := (span{0, 15}).draw(g.T, "deed"); {
	case deed <= 3 && len(g.slots) > 0:
		slot, guest := rapid.SampledFrom(g.slots).Draw(g.T, "slot"), g.guests[n%len(g.guests)]
		return func(s site) { s.stages[s.agents[i].Entity()].log(fmt.Sprint(s.agents[i].Graft(slot, guest) == nil)) }
	case deed <= 6:
		return func(s site) { cueEvents[cueLetters[n%2]].Send(s.agents[i], n) }
	case deed == 7:
		return func(s site) { s.agents[i].Abort() }
	case deed == 8:
		return func(s site) { s.agents[i].Pause() }
	case deed <= 10:
		return func(s site) { s.agents[i].Resume() }
	case deed == 11 && (g.whole || len(sites) == 1): // a new interval's frames are for the world to choose
		return func(s site) { s.ok(s.agents[i].SetInterval(n)) }
	case deed == 12 && g.whole:
		return func(s site) { s.spawn(g.tree, uint32(n%2)) }
	case deed == 14 && g.whole:
		return func(s site) { s.ok(seats.SetPlaces(s.Everyone(), i%2, n-1)) }
	case deed == 13:
		return func(s site) { s.role(i).Once = n == 1 }
	}
	return func(site) {}
}

// successor returns another world with the agents of old, made in reverse order,
// and with the state that is the game's to restore.
func (g *saga) successor(old site) (site, map[donburi.Entity]donburi.Entity) {
	s, entities := newSite(g.T, 7, sagaHeap), map[donburi.Entity]donburi.Entity{}
	for range old.agents {
		s.spawn(g.tree, 0)
	}
	slices.Reverse(s.agents)
	s.run(span{0, 5}.draw(g.T, "frames there"), time.Duration(span{0, 9}.draw(g.T, "dt there"))*ms)
	for i, a := range old.agents {
		was, e := old.stages[a.Entity()], s.agents[i].Entity()
		entities[a.Entity()], *s.role(i) = e, *old.role(i)
		s.stages[e] = &stage{cues: maps.Clone(was.cues), offset: was.offset}
	}
	s.errors = nil
	return s, entities
}

const sagaHeap = 1 << 20

func checkSaga(t *rapid.T, form saveForm, agents int) {
	g, old := drawSaga(t, form.name == systemForm.name), newSite(t, 1, sagaHeap)
	for i := range agents {
		old.spawn(g.tree, uint32(i%2))
	}
	g.live(span{0, 20}.draw(t, "frames before"), old)
	data := form.save(old)
	s, entities := g.successor(old)
	s.ok(form.restore(s, data, tree.WithGrafts(g.guests...),
		tree.MapEntities(func(e donburi.Entity) donburi.Entity { return entities[e] })))
	s.same(s.outlook(), old.outlook())
	g.live(20, old, s)
	old.closeClean()
	s.closeClean()
	s.same(s.outlook(), old.outlook())
}

func TestRandomAgentsGoOnAlikeInAnotherWorld(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkSaga(t, agentForm, 1) })
}

func TestRandomSystemsGoOnAlikeInAnotherWorld(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkSaga(t, systemForm, span{1, 4}.draw(t, "agents")) })
}

func TestRandomTreesMatchTheInterpreterThoughRestoredAtEveryTurn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawMatch(t, 2).play(t, 15, func(a tree.Agent) {
			data, err := a.AppendSave(nil)
			if err == nil {
				err = a.Restore(data)
			}
			if again, _ := a.AppendSave(nil); err != nil || !bytes.Equal(again, data) {
				t.Fatalf("error %v, and a second save of\n%x after\n%x", err, again, data)
			}
		})
	})
}

func TestRandomCrowdsRollBackInAHeapOfHeapFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := site{newRig(drawTree(t).compile(), span{1, 30}.draw(t, "agents")), t}
		s.run(span{0, 6}.draw(t, "frames before"), ms)
		all, each := s.saveAll(), make([][]byte, len(s.agents))
		for i, a := range s.agents {
			var err error
			each[i], err = a.AppendSave(nil)
			s.ok(err)
		}
		blocks := s.Stats().Heap.Blocks
		s.run(span{1, 6}.draw(t, "frames after"), ms)
		for i, a := range s.agents {
			s.ok(a.Restore(each[i]))
		}
		s.same(fmt.Sprint(s.Stats().Heap.Blocks), fmt.Sprint(blocks))
		s.run(span{1, 6}.draw(t, "frames after that"), ms)
		s.ok(s.restoreAll(all))
		s.same(fmt.Sprintf("%x", s.saveAll()), fmt.Sprintf("%x", all))
		s.closeClean()
	})
}
