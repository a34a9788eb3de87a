package tree_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yohamta/donburi"
	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A site is a rig that saves and restores, and fails its test when it cannot.
type site struct {
	*rig
	t rapid.TB
}

// newSite returns an empty world. Each seed gives other entities, too.
func newSite(t rapid.TB, seed uint64, heapBytes int) site {
	s, world := site{&rig{stages: stages{}}, t}, donburi.NewWorld()
	world.CreateMany(int(seed%16), siteScenery)
	var err error
	s.BehaviorSystem, err = systems.NewBehaviorSystem(world, systems.Config{
		HeapBytes: heapBytes, Seed: seed, Env: s.stages,
		OnError: func(err error) { s.errors = append(s.errors, err) },
		OnLoss:  func(loss tree.Loss) { s.losses = append(s.losses, loss.String()) },
	})
	s.ok(err)
	return s
}

var siteScenery = donburi.NewTag()

// siteWith returns a world with one agent, which runs root.
func siteWith(t rapid.TB, root tree.Node, options ...tree.Option) site {
	s := newSite(t, 0, 1<<18)
	s.spawn(tree.MustCompile(root, options...), 0)
	return s
}

func (s site) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s site) spawn(t *tree.Tree, group uint32) tree.Agent {
	entry := s.World().Entry(s.World().Create(components.BTAgent))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: t, Group: group})
	s.stages[entry.Entity()] = newStage(len(s.agents))
	s.agents = append(s.agents, s.Agent(entry))
	return s.Agent(entry)
}

func (s site) role(i int) *components.BTAgentData {
	return components.BTAgent.Get(s.World().Entry(s.agents[i].Entity()))
}

func (s site) save() []byte {
	s.t.Helper()
	data, err := s.agents[0].AppendSave(nil)
	s.ok(err)
	return data
}

func (s site) saveAll() []byte {
	s.t.Helper()
	var file bytes.Buffer
	s.ok(s.SaveAll(&file))
	return file.Bytes()
}

func (s site) restore(data []byte, options ...tree.RestoreOption) error {
	return s.agents[0].Restore(data, options...)
}

func (s site) restoreAll(data []byte, options ...tree.RestoreOption) error {
	return s.RestoreAll(bytes.NewReader(data), options...)
}

// A saveForm is one of the two kinds of save.
type saveForm struct {
	name    string
	save    func(site) []byte
	restore func(site, []byte, ...tree.RestoreOption) error
}

var (
	agentForm  = saveForm{"agent", site.save, site.restore}
	systemForm = saveForm{"system", site.saveAll, site.restoreAll}
	saveForms  = []saveForm{agentForm, systemForm}
)

// run runs frames, and returns a line for each agent in each.
func (s site) run(frames int, dt time.Duration) string {
	var lines strings.Builder
	for range frames {
		s.Step(dt)
		for i := range s.agents {
			fmt.Fprintln(&lines, s.trace(i))
		}
	}
	return lines.String()
}

// state returns all that a failed restore must leave alone.
func (s site) state() string {
	s.t.Helper()
	state := fmt.Sprint(string(s.saveAll()), s.Stats(), s.AgentOf(donburi.Null).StrayInstances(), s.errors)
	for _, a := range s.agents {
		state += fmt.Sprint(s.stages[a.Entity()].events)
	}
	return state
}

// refuses checks that a restore gives an error with a cause and a text, and
// changes nothing.
func (s site) refuses(form saveForm, data []byte, cause error, text string, options ...tree.RestoreOption) {
	s.t.Helper()
	before := s.state()
	err := form.restore(s, data, options...)
	if err == nil || cause != nil && !errors.Is(err, cause) || !strings.Contains(err.Error(), text) {
		s.t.Fatalf("restoring the %s gave: %v\nwant %v, with: %s", form.name, err, cause, text)
	}
	if s.state() != before {
		s.t.Fatalf("restoring the %s changed things, though it gave: %v", form.name, err)
	}
}

// closeClean closes the system, and checks that it has leaked nothing.
func (s site) closeClean() {
	s.t.Helper()
	s.Close()
	for key := range 2 {
		if left := slices.Concat(seats.Holders(s.Everyone(), key), seats.Waiters(s.Everyone(), key)); len(left) > 0 {
			s.t.Fatalf("%v still claim the key %d", left, key)
		}
	}
	if blocks, ids := s.Stats().Heap.Blocks, s.AgentOf(donburi.Null).StrayInstances(); blocks != 0 || ids != 0 {
		s.t.Fatalf("%d blocks and %d instance ids are left over", blocks, ids)
	}
}

func (s site) same(got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}
