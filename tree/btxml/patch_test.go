package btxml_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// A boss is a game whose leaves say what they do.
type boss struct {
	*btxml.Registry
	told   []string
	losses []string
}

func newBoss() *boss {
	b := &boss{Registry: btxml.NewRegistry()}
	for _, name := range []string{"DropGold", "Roar"} {
		b.Action(name, tree.Script(func(*tree.Context) { b.told = append(b.told, name) }))
	}
	btxml.Action(b.Registry, "Hit", func(p struct{ Power btxml.In[int] }) tree.Node {
		return tree.Script(func(c *tree.Context) { b.told = append(b.told, fmt.Sprint(p.Power.Get(c))) })
	})
	btxml.Action(b.Registry, "Find", func(p struct{ Into btxml.Out[int] }) tree.Node {
		return tree.Script(func(c *tree.Context) { p.Into.Set(c, 8) })
	})
	btxml.Pool(b.Registry, tree.NewPool[int]("sites", 1))
	btxml.Event(b.Registry, bossSees)
	btxml.Var(b.Registry, bossTarget)
	btxml.Var(b.Registry, tree.NewGroupVar("rage", 0))
	btxml.Var(b.Registry, tree.NewWorldVar("kills", 0))
	return b
}

var bossSees, bossTarget = tree.NewEvent[int]("sees"), tree.NewVar("target", donburi.Null)

// start returns a system with one agent, after some frames.
func (b *boss) start(t *testing.T, on *tree.Tree, frames int) (*systems.BehaviorSystem, tree.Agent) {
	t.Helper()
	world := donburi.NewWorld()
	bt, err := systems.NewBehaviorSystem(world, systems.Config{
		OnError: func(err error) { t.Error(err) },
		OnLoss:  func(loss tree.Loss) { b.losses = append(b.losses, loss.String()) },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(bt.Close)
	entry := world.Entry(world.Create(components.BTAgent))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: on, Once: true})
	bossSees.Send(bt.Agent(entry), 3)
	stepFrames(bt, frames)
	return bt, bt.Agent(entry)
}

const nap = `<Sleep msec="100"/>`

// fourStates returns a state machine that gets to its goal by way of its last state, and never takes the detour.
func fourStates(first, detour, goal, last string) string {
	state := func(attributes, children string) string {
		return `<State ` + attributes + `><Sequence>` + children + `</Sequence></State>`
	}
	return `<StateMachine>` + state(`name="first" on_success="detour" on_failure="last"`, first) + state(`name="detour" on_success="last"`, detour) +
		state(`name="goal"`, goal) + state(`name="last" on_success="goal"`, last) + `</StateMachine>`
}

func TestAPatchGivesNoValueThatNoRunWould(t *testing.T) {
	for name, c := range map[string]struct{ before, after, told, loss string }{
		"a reward among leaves of one kind": {
			before: `<RunOnce><DropGold/></RunOnce>` + nap,
			after:  `<RunOnce><Roar/></RunOnce><RunOnce><DropGold/></RunOnce>` + nap + `<Hit power="1"/>`, told: "DropGold 1"},
		"a new script": {before: nap + `<Hit power="10"/>`, after: `<Script code="damage := 12"/>` + nap + `<Hit power="{damage}"/>`, told: "12"},
		"a chain of them": {
			before: nap, after: `<Script code="base := 4"/><Script code="damage := base * 3"/>` + nap + `<Hit power="{damage}"/>`, told: "12"},
		"a longer script, whose other variable has changed since": {
			before: `<Script code="n := 1"/><Script code="n += 1"/>` + nap,
			after:  `<Script code="n := 1; damage := 12"/><Script code="n += 1"/>` + nap + `<Hit power="{n}"/><Hit power="{damage}"/>`, told: "2 12"},
		"a script under a RunOnce": {
			before: `<RunOnce><Sequence><DropGold/></Sequence></RunOnce>` + nap,
			after:  `<RunOnce><Sequence><DropGold/><SetBlackboard output_key="d" value="12"/></Sequence></RunOnce>` + nap + `<Hit power="{d}"/>`, told: "DropGold 12"},
		"a script for a new parent": {
			before: nap + `<Roar/>`, after: `<Script code="times := 2"/><Repeat num_cycles="{times}"><Sequence>` + nap + `<Roar/></Sequence></Repeat>`, told: "Roar Roar"},
		"a claim's key": {
			before: `<ClaimAny pool="sites" keys="5;6" into="{site}"><Sequence>` + nap + `<Hit power="{site}"/></Sequence></ClaimAny>`,
			after:  `<ClaimAny pool="sites" keys="5;6" into="{spot}"><Sequence>` + nap + `<Hit power="{spot}"/></Sequence></ClaimAny>`,
			told:   "5", loss: `variable "site": it is gone`},
		"an item": {
			before: `<ForEach items="3;4" into="{a}"><Sequence>` + nap + `<Hit power="{a}"/></Sequence></ForEach>`,
			after:  `<ForEach items="3;4" into="{b}"><Sequence>` + nap + `<Hit power="{b}"/></Sequence></ForEach>`, told: "3 4", loss: `variable "a": it is gone`},
		"a service's script": {
			before: `<Service interval_msec="1h" code="a := 1"><Sequence>` + nap + `<Hit power="{a}"/></Sequence></Service>`,
			after:  `<Service interval_msec="1h" code="a := 1; b := 2"><Sequence>` + nap + `<Hit power="{b}"/></Sequence></Service>`, told: "2"},
		"a new leaf's output": {
			before: `<Roar/>` + nap, after: `<Roar/><Find into="{d}"/>` + nap + `<Hit power="{d}"/>`,
			told: "Roar 8", loss: `run of Main/Sequence/Sleep[1]: variable "d" has no value until Main/Sequence/Find[1] has run`},
		"an output that nothing ahead reads": {before: nap + `<Roar/>`, after: `<Find into="{d}"/><Hit power="{d}"/>` + nap + `<Roar/>`, told: "Roar"},
		"an output that is written again first": {
			before: nap, after: `<Find into="{d}"/>` + nap + `<Script code="d = 2"/><Hit power="{d}"/>`, told: "2"},
		"a script whose input has changed since": {
			before: `<Script code="base := 4"/><Find into="{base}"/>` + nap,
			after:  `<Script code="base := 4"/><Script code="d := base * 3"/><Find into="{base}"/>` + nap + `<Hit power="{d}"/>`,
			told:   "12", loss: `run of Main/Sequence/Sleep[2]: variable "d" has no value until Main/Sequence/Script[1] has run`},
		"a script that a condition has passed by": {
			before: nap,
			after:  `<Script code="d := 1"/><ForceSuccess><Sequence><AlwaysFailure/><Script code="d = 99"/></Sequence></ForceSuccess>` + nap + `<Hit power="{d}"/>`,
			told:   "1", loss: `run of Main/Sequence/Sleep[0]: variable "d" has no value until Main/Sequence/ForceSuccess[1]/Sequence[0]/Script[1] has run`},
		"a script under a RunOnce that has failed": {
			before: `<Script code="d := 1" _skipIf="true"/><ForceSuccess><RunOnce><Sequence><AlwaysFailure/></Sequence></RunOnce></ForceSuccess>` + nap,
			after: `<Script code="d := 1" _skipIf="true"/><ForceSuccess><RunOnce><Sequence><AlwaysFailure/><Script code="d = 99"/></Sequence></RunOnce></ForceSuccess>` +
				nap + `<Hit power="{d}"/>`,
			told: "0", loss: `run of Main/Sequence/Sleep[2]: variable "d" has no value until Main/Sequence/ForceSuccess[1]/RunOnce[0]/Sequence[0]/Script[1] has run` + "\n" +
				`memory of Main/Sequence/ForceSuccess[1]/RunOnce[0]: variable "d" has no value until Main/Sequence/ForceSuccess[1]/RunOnce[0]/Sequence[0]/Script[1] has run`},
		"a script that may not be overwritten": {
			before: nap, after: `<Script code="d := 5"/>` + nap + `<ForceSuccess><Sequence><AlwaysFailure/><Script code="d = 6"/></Sequence></ForceSuccess><Hit power="{d}"/>`, told: "5"},
		"a script that has lost its condition": {
			before: `<Script code="d := 5" _skipIf="true"/>` + nap, after: `<Script code="d := 5"/>` + nap + `<Hit power="{d}"/>`, told: "5"},
		"a script that now writes what it only named": {
			before: `<Script code="a := 1; d2 := 'd'"/>` + nap + `<Script code="d := 2"/>`,
			after:  `<Script code="a := 1; d2 := 'd'; d := 9"/>` + nap + `<Hit power="{d}"/><Script code="d := 2"/>`, told: "9"},
		"a state that the agent has not been in": {
			before: fourStates(`<AlwaysFailure/>`, `<Roar/>`, nap, `<Roar/>`),
			after:  `<Script code="d := 1"/>` + fourStates(`<AlwaysFailure/>`, `<Roar/><Script code="d = 99"/>`, nap+`<Hit power="{d}"/>`, `<Roar/>`), told: "Roar 1"},
		"a later state that the agent has been in": {
			before: fourStates(`<AlwaysFailure/>`, `<Roar/>`, nap, `<Roar/>`),
			after:  fourStates(`<AlwaysFailure/>`, `<Roar/>`, nap+`<Hit power="{d}"/>`, `<Roar/><Script code="d := 5"/>`), told: "Roar 5"},
		"a state that must run again, for an agent between two others": {
			before: fourStates(`<Sleep msec="10"/><AlwaysFailure/>`, `<Roar/>`, `<Roar/>`, `<AlwaysSuccess/>`),
			after:  fourStates(`<Find into="{d}"/><Sleep msec="10"/><AlwaysFailure/>`, `<Roar/>`, `<Roar/><Hit power="{d}"/>`, `<AlwaysSuccess/>`),
			told:   "Roar 8", loss: `run of Main/Sequence/StateMachine[0]: variable "d" has no value until Main/Sequence/StateMachine[0]/first[0]/Sequence[0]/Find[0] has run`},
		"a total": {
			before: `<ForEach items="3;4" into="{i}"><Sleep msec="10"/></ForEach>`,
			after:  `<Script code="sum := 0"/><ForEach items="3;4" into="{i}"><Sequence><Sleep msec="10"/><Script code="sum += i"/></Sequence></ForEach><Hit power="{sum}"/>`,
			told:   "7", loss: `run of Main/Sequence/ForEach[0]/Sleep[0]: variable "sum" has no value until Main/Sequence/ForEach[1]/Sequence[0]/Script[1] has run` + "\n" +
				`run of Main/Sequence/ForEach[0]: variable "sum" has no value until Main/Sequence/ForEach[1]/Sequence[0]/Script[1] has run`},
		"a count of cycles": {
			before: `<ForEach items="3;4" into="{i}"><Sleep msec="10"/></ForEach>`,
			after:  `<Script code="n := 0"/><ForEach items="3;4" into="{i}"><Sequence><Sleep msec="10"/><Script code="n += 1"/><Hit power="{n}"/></Sequence></ForEach>`,
			told:   "1 2", loss: `run of Main/Sequence/ForEach[0]/Sleep[0]: variable "n" has no value until Main/Sequence/ForEach[1]/Sequence[0]/Script[1] has run` + "\n" +
				`run of Main/Sequence/ForEach[0]: variable "n" has no value until Main/Sequence/ForEach[1]/Sequence[0]/Script[1] has run`},
		"a count in an endless loop": {
			before: `<Repeat num_cycles="-1"><Sleep msec="200"/></Repeat>`,
			after:  `<Script code="n := 0"/><Repeat num_cycles="-1"><Sequence><Sleep msec="200"/><Script code="n += 1"/><Hit power="{n}"/></Sequence></Repeat>`, told: "1 2"},
		"a group's variable": {before: nap, after: `<Script code="rage := 12"/>` + nap + `<Hit power="{rage}"/>`, told: "12"},
		"the world's, from a new leaf": {
			before: nap, after: `<Find into="{kills}"/>` + nap + `<Hit power="{kills}"/>`,
			told: "8", loss: `run of Main/Sequence/Sleep[0]: variable "kills" has no value until Main/Sequence/Find[0] has run`},
		"a shared variable that has a value": {
			before: `<Script code="rage := 3"/>` + nap,
			after:  `<Find into="{rage}"/><Script code="rage := 3"/><Script code="rage += 0"/>` + nap + `<Hit power="{rage}"/>`, told: "3"},
		"a longer script, whose other shared variable has changed since": {
			before: `<Script code="kills := 1"/><Script code="kills += 1"/>` + nap,
			after:  `<Script code="kills := 1; rage := 12"/><Script code="kills += 1"/>` + nap + `<Hit power="{kills}"/><Hit power="{rage}"/>`, told: "2 12"},
		"an event's payload": {
			before: `<WaitForEvent event="sees"/>` + nap, after: `<WaitForEvent event="sees" into="{who}"/>` + nap + `<Hit power="{who}"/>`,
			loss: `run of Main/Sequence/Sleep[1]: variable "who" has no value until Main/Sequence/WaitForEvent[0] has run`},
	} {
		for _, isLive := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", live ", isLive), func(t *testing.T) {
				b := newBoss()
				old, patched := load(t, seq(c.before), b.Registry), load(t, seq(c.after), b.Registry)
				bt, _ := b.start(t, old, 2)
				var file bytes.Buffer
				err := bt.SaveAll(&file)
				if isLive {
					err = errors.Join(err, bt.Migrate(old, patched))
				} else {
					bt, _ = b.start(t, patched, 0)
					if refusal := bt.RestoreAll(bytes.NewReader(file.Bytes())); errors.Is(refusal, tree.ErrTreeChanged) != (c.loss != "") {
						t.Errorf("a plain restore gives %v", refusal)
					}
					err = errors.Join(err, bt.RestoreAll(&file, tree.Migrate()))
				}
				stepFrames(bt, 20)
				if told, loss := strings.Join(b.told, " "), strings.Join(b.losses, "\n"); err != nil || told != c.told || loss != c.loss {
					t.Errorf("got %q, the losses %q and %v; want %q and %q", told, loss, err, c.told, c.loss)
				}
			})
		}
	}
}

func TestASharedValueThatDoesNotConvertIsSupplied(t *testing.T) {
	wide, narrow := tree.NewGroupVar("mood", 0), tree.NewGroupVar("mood", int8(0))
	rest := tree.Sleep(time.Second)
	old := tree.MustCompile(tree.Sequence(rest), wide)
	patched := tree.MustCompile(tree.Sequence(tree.SetBlackboard(narrow, tree.Const[int8](3)), rest, tree.AlwaysSuccess().Uses(narrow)))
	for written, want := range map[int]int8{70: 70, 700: 3} {
		live, _ := newBoss().start(t, old, 2)
		restored, _ := newBoss().start(t, patched, 0)
		var file bytes.Buffer
		err := errors.Join(wide.Write(live.Group(0), written), live.SaveAll(&file), live.Migrate(old, patched), restored.RestoreAll(&file, tree.Migrate()))
		for how, bt := range map[string]*systems.BehaviorSystem{"migrated": live, "restored": restored} {
			if got, _ := narrow.Read(bt.Group(0)); got != want || err != nil {
				t.Errorf("%d is %s as %d, with %v; want %d", written, how, got, err, want)
			}
		}
	}
}

func TestANewSharedVariableIsMissedAtAnOldWriter(t *testing.T) {
	noise, rest := tree.NewGroupVar("noise", 0), tree.Sleep(time.Second)
	old := tree.MustCompile(tree.Sequence(tree.WaitForEvent(bossSees), rest))
	patched := tree.MustCompile(tree.Sequence(tree.WaitForEvent(bossSees), rest, tree.AlwaysSuccess().Uses(noise)), bossSees.Into(noise))
	b := newBoss()
	bt, _ := b.start(t, old, 2)
	restored, _ := b.start(t, patched, 0)
	var file bytes.Buffer
	err := errors.Join(bt.SaveAll(&file), bt.Migrate(old, patched), restored.RestoreAll(&file, tree.Migrate()))
	const want = `run of Sequence/Sleep[1]: variable "noise" has no value until Sequence/WaitForEvent[0] has run`
	if err != nil || !slices.Equal(b.losses, []string{want, want}) || len(tree.Diff(old, patched)) != 1 {
		t.Errorf("got the losses %q and %v, and Diff gives %q; want %q", b.losses, err, tree.Diff(old, patched), want)
	}
}

func TestANodeHasItsRegisteredName(t *testing.T) {
	b := newBoss()
	b.Action("Patrol", tree.Sequence(tree.Do("", func(*tree.Context) tree.Status { return tree.Running }).Named("walk")))
	btxml.Decorator(b.Registry, "IfAlive", func(_ struct{}, child tree.Node) tree.Node {
		return child.While(func(*tree.Context) bool { return true })
	})
	loaded := load(t, seq(`<DropGold _skipIf="false"/><IfAlive><Roar/></IfAlive><Patrol/>`), b.Registry)
	var names []string
	for i := range loaded.Len() {
		names = append(names, loaded.Node(i).Name())
	}
	_, agent := b.start(t, loaded, 1)
	if got, want := fmt.Sprint(names, agent.Running()), "[Sequence Guarded DropGold Guarded Roar Patrol ] [Main/Sequence/Patrol[2]/walk[0]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The file has registered names, and a target that was dead. Never write it again.
func TestASaveOfVersion3KnowsLeavesByTheirNames(t *testing.T) {
	b := newBoss()
	bt, agent := b.start(t, load(t, seq(nap+`<RunOnce><Roar/></RunOnce><RunOnce><DropGold/></RunOnce>`), b.Registry), 0)
	data, err := os.ReadFile("testdata/saves/names-v3.bin")
	err = errors.Join(err, bt.RestoreAll(bytes.NewReader(data)))
	stepFrames(bt, 20)
	newcomer := bt.World().Create(components.BTAgent)
	target, readErr := bossTarget.Read(agent)
	if err = errors.Join(err, readErr); err != nil || fmt.Sprint(b.told) != "[Roar]" || target.Id() != newcomer.Id() || bt.World().Valid(target) {
		t.Errorf("got %v, the target %v and %v; want a roar, and a dead target with the id of %v", b.told, target, err, newcomer)
	}
}

// The file's outline lists a group's variable and the world's. Never write it again.
func TestASaveOfVersion3OpensWithItsSharedVariables(t *testing.T) {
	b := newBoss()
	bt, _ := b.start(t, load(t, seq(`<Script code="rage := 3; kills := 4"/>`+nap+`<Hit power="{rage}"/><Hit power="{kills}"/>`), b.Registry), 0)
	data, err := os.ReadFile("testdata/saves/shared-v3.bin")
	err = errors.Join(err, bt.RestoreAll(bytes.NewReader(data)))
	if stepFrames(bt, 6); err != nil || fmt.Sprint(b.told) != "[3 4]" {
		t.Errorf("got %v and %v, want [3 4]", b.told, err)
	}
}

// The second release called these leaves "Script", so it is not known which of them has run.
func TestAnOldSaveGivesNoLeafAnothersMemoryInSilence(t *testing.T) {
	b := newBoss()
	btxml.Action(b.Registry, "Tell", func(struct{ N btxml.In[int] }) tree.Node { return tree.Script(func(*tree.Context) {}) })
	rest := `<ForceSuccess><Cooldown msec="1h"><Roar/></Cooldown></ForceSuccess><RunOnce><Tell n="1"/></RunOnce><Sleep msec="50"/>`
	bt, _ := b.start(t, load(t, seq(`<RunOnce><Roar/></RunOnce>`+rest+`<RunOnce><DropGold/></RunOnce><RunOnce><Roar/></RunOnce><Tell n="2"/>`), b.Registry), 0)
	data, err := os.ReadFile("testdata/saves/script-leaves.bin")
	if err = errors.Join(err, bt.RestoreAll(bytes.NewReader(data))); !errors.Is(err, tree.ErrTreeChanged) || !strings.Contains(err.Error(), "memory of Main/Sequence/RunOnce[0]") {
		t.Errorf("got %v, want a refusal that names the first RunOnce", err)
	}
}

func TestATestThatAssignsIsAskedAgain(t *testing.T) {
	const strike = `<Sequence>` + nap + `<Hit power="POWER"/></Sequence>`
	for _, nodes := range []string{
		`<Precondition if="FIVE > 1">` + strike + `</Precondition>`,
		`<Sequence _skipIf="FIVE < 1">` + strike + `</Sequence>`,
		`<Priority><Case if="FIVE > 1" aborts="none">` + strike + `</Case></Priority>`,
		`<Priority><Case if="FIVE < 1" aborts="none"><Roar/></Case>` + strike + `</Priority>`,
		`<Utility interval_msec="1h"><Scored score="9">` + strike + `</Scored><Scored score="FIVE"><Roar/></Scored></Utility>`,
		`<RandomFallback><Weighted weight="FIVE">` + strike + `</Weighted></RandomFallback>`,
	} {
		b := newBoss()
		old := load(t, strings.NewReplacer("FIVE", "5", "POWER", "1").Replace(nodes), b.Registry)
		patched := load(t, strings.NewReplacer("FIVE", "(d := 5)", "POWER", "{d}").Replace(nodes), b.Registry)
		bt, _ := b.start(t, old, 2)
		err := bt.Migrate(old, patched)
		if stepFrames(bt, 20); err != nil || !slices.Equal(b.told, []string{"5"}) || len(b.losses) == 0 || len(tree.Diff(old, patched)) == 0 {
			t.Errorf("%s: got %q, the losses %q and %v", nodes, b.told, b.losses, err)
		}
	}
}
