package btxml_test

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	kills   = tree.NewWorldVar("kills", 0)
	loot    = tree.NewGroupVar("loot", uint8(0))
	diary   = tree.NewWorldVar("diary", "")
	ordinal = tree.NewVar("ordinal", 0)
)

// A crowd is agents of one tree, whose ordinals count from 1.
type crowd struct {
	*systems.BehaviorSystem
	errs []error
}

func newCrowd(t *testing.T, loaded *tree.Tree, agents, workers int) *crowd {
	t.Helper()
	c, world := &crowd{}, donburi.NewWorld()
	var err error
	c.BehaviorSystem, err = systems.NewBehaviorSystem(world, systems.Config{Workers: workers, OnError: func(err error) { c.errs = append(c.errs, err) }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	for i := range agents {
		entry := world.Entry(world.Create(components.BTAgent))
		components.BTAgent.SetValue(entry, components.BTAgentData{Tree: loaded})
		if err := ordinal.Write(c.Agent(entry), i+1); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func counting() *btxml.Registry {
	r := callable()
	btxml.Var(r, kills)
	btxml.Var(r, loot)
	btxml.Var(r, diary)
	btxml.Var(r, ordinal)
	btxml.Var(r, tree.NewVar[*quarry]("nobody", nil))
	btxml.Action(r, "Add", func(p struct{ To btxml.InOut[int] }) tree.Node {
		return tree.Script(func(c *tree.Context) { p.To.Update(c, func(n int) int { return n + 2 }) })
	})
	return r
}

func TestSharedVariablesLoseNoCount(t *testing.T) {
	for text, want := range map[string]string{
		run("kills += 1"):                                                   "10 0 ",
		run("kills = kills + ordinal; loot += 2"):                           "55 20 ",
		run("kills = max(kills, ordinal * (11 - ordinal))"):                 "30 0 ",
		run("diary = diary .. ordinal; diary += '.'"):                       "0 0 1.2.3.4.5.6.7.8.9.10.",
		run("kills = kills < 4 ? kills + 1 : kills"):                        "4 0 ",
		run("kills += distance(prey.pos, east(0))"):                         "50 0 ",
		run("kills = got > 0 && nobody.hp > kills ? nobody.hp : kills + 1"): "10 0 ",
		`<AlwaysSuccess _post="kills -= 1" _while="(loot += 1) >= 0"/>`:     "-10 10 ",
		`<Add to="{kills}"/>`:                                               "20 0 ",
		`<Add/>`:                                                            "0 0 ",
		withSubtrees(`<SubTree ID="A" a="{kills}" b="{kills}"/>`, run("a = b + 1; @kills = kills + 2")+`<Add to="{a}"/>`): "50 0 ",
	} {
		for workers := range 3 {
			c := newCrowd(t, load(t, text, counting()), 10, workers)
			c.Step(bttest.DefaultStep)
			n, _ := kills.Read(c.Everyone())
			coins, _ := loot.Read(c.Group(0))
			words, _ := diary.Read(c.Everyone())
			if got := fmt.Sprintf("%d %d %s", n, coins, words); got != want || len(c.errs) > 0 {
				t.Errorf("%s with %d workers leaves %q, %v; want %q", text, workers, got, c.errs, want)
			}
		}
	}
}

func TestFaultsOfSharedAssignmentsNameTheScript(t *testing.T) {
	for code, want := range map[string]string{
		"loot += 100":                    "t.xml:2:15: 300 overflows loot, whose type is uint8, in script `loot += 100`",
		"loot += 100 + 0 / (200 - loot)": "t.xml:2:15: division by zero",
	} {
		c := newCrowd(t, load(t, run(code), counting()), 3, 2)
		c.Step(bttest.DefaultStep)
		if coins, _ := loot.Read(c.Group(0)); coins != 200 || len(c.errs) != 1 || !strings.Contains(c.errs[0].Error(), "at the end of the frame: "+want) {
			t.Errorf("%s leaves %d, %v; want 200 and %s", code, coins, c.errs, want)
		}
	}
	for code, want := range map[string]string{
		"kills = opposite(kills)":   `too late for the call of "opposite"`,
		"kills = (got = kills) + 1": "too late for an assignment inside its value",
	} {
		for workers := range 2 {
			c := newCrowd(t, load(t, run(code), counting()), 1, workers)
			if c.Step(bttest.DefaultStep); len(c.errs) != workers || workers > 0 && !strings.Contains(c.errs[0].Error(), want) {
				t.Errorf("%s with %d workers gives %v; want %s with some", code, workers, c.errs, want)
			}
		}
	}
}

func TestWorldsCountApartWithOneTree(t *testing.T) {
	loaded := load(t, run("kills = kills + ordinal"), counting())
	var rooms sync.WaitGroup
	for _, agents := range []int{10, 20} {
		c := newCrowd(t, loaded, agents, 2)
		rooms.Go(func() {
			for range 100 {
				c.Step(bttest.DefaultStep)
			}
			if n, _ := kills.Read(c.Everyone()); n != 100*agents*(agents+1)/2 {
				t.Errorf("%d agents count %d", agents, n)
			}
		})
	}
	rooms.Wait()
}

func TestCountingDoesNotAllocate(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector makes a sync.Pool drop its items")
	}
	for workers := range 3 {
		c := newCrowd(t, load(t, seq(run("kills += 1; kills = max(kills, ordinal)")+`<Add to="{kills}"/>`), counting()), 200, workers)
		for range 5 {
			c.Step(bttest.DefaultStep)
		}
		if allocs := testing.AllocsPerRun(50, func() { c.Step(bttest.DefaultStep) }); allocs != 0 {
			t.Errorf("with %d workers, a frame allocates %v times", workers, allocs)
		}
	}
}

// Each agent takes a list from somewhere, and spends a round from it. None must see another's spent.
func TestAgentsDoNotShareAList(t *testing.T) {
	type kit struct{ Ammo []int }
	type ports struct{ Ammo btxml.In[[]int] }
	var left []int
	shoot := func(p ports) tree.Node {
		return tree.Script(func(c *tree.Context) {
			ammo := p.Ammo.Get(c)
			ammo[0]--
			left = append(left, ammo[0])
		})
	}
	registry := func() *btxml.Registry {
		r, table := counting(), kit{[]int{6}}
		btxml.Action(r, "Shoot", shoot)
		btxml.Type(r, "Kit", func(string) (kit, error) { return kit{[]int{6}}, nil })
		btxml.Var(r, tree.NewVar("kit", kit{}))
		btxml.Var(r, tree.NewWorldVar("depot", []int{6}))
		btxml.Var(r, tree.NewWorldVar("kits", []kit{{[]int{6}}}))
		btxml.Sensor(r, "table", func(*tree.Context) *kit { return &table })
		btxml.ScriptFunc(r, "issue", func(*tree.Context, int) []int { return table.Ammo })
		btxml.Event(r, tree.NewEvent[[]int]("supply"))
		r.Action("InValue", btxml.MustBuild(nil, shoot, ports{btxml.InValue([]int{6})}))
		return r
	}
	const fire, fireKit = `<Shoot ammo="{ammo}"/>`, `<Shoot ammo="{kit.ammo}"/>`
	for _, body := range []string{
		`<Shoot ammo="6"/>`,
		`<InValue/>`,
		`<SetBlackboard output_key="ammo" value="6"/>` + fire,
		`<SetBlackboard output_key="ammo" value="{depot}"/>` + fire,
		`<SetBlackboard output_key="ammo" value="{table.ammo}"/>` + fire,
		run("ammo := depot") + fire,
		run("ammo := table.ammo") + fire,
		run("ammo := issue(1)") + fire,
		`<SubTree ID="A" ammo="6"/>`,
		`<ForEach items="{kits}" into="{kit}">` + fireKit + `</ForEach>`,
		`<ForEach items="full;" into="{kit}">` + fireKit + `</ForEach>`,
		`<SendEvent event="supply" payload="6"/><WaitForEvent event="supply" into="{ammo}"/>` + fire,
	} {
		left = nil
		c := newCrowd(t, load(t, withSubtrees(body+wait, fire), registry()), 3, 0)
		for range 2 {
			c.Step(bttest.DefaultStep)
		}
		if !slices.Equal(left, []int{5, 5, 5}) || len(c.errs) > 0 {
			t.Errorf("%s leaves %v, %v; want 5 for each", body, left, c.errs)
		}
	}
}

func TestNodesThatOnlyReadAListDoNotCopyIt(t *testing.T) {
	const ok = `<AlwaysSuccess/>`
	text := seq(`<ForEach items="1;2" into="{n}">` + ok + `</ForEach><LoopInt queue="1;2">` + ok + `</LoopInt>` +
		`<ClaimAny pool="seats" keys="1;2" into="{n}">` + ok + `</ClaimAny>`)
	h := unwatched(t, load(t, text, game()))
	if allocs := testing.AllocsPerRun(20, func() { h.Tick(); h.Tick(); h.Tick() }); allocs != 0 || h.Status() != tree.Success {
		t.Errorf("a run allocates %v times, and gives %v", allocs, h.Status())
	}
}
