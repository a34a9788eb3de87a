package workbench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const huntXML = `<root BTCPP_format="4"><BehaviorTree ID="Hunt"><Sequence><Look prey="{prey}"/><Chase/></Sequence></BehaviorTree>
<TreeNodesModel><Action ID="Look"><output_port name="prey" type="Entity"/></Action><Action ID="Chase"/></TreeNodesModel>
<Vocabulary><Variable name="prey" type="Entity"/></Vocabulary></root>`

// editing returns a tab on a game that runs main.xml.
func editing(t *testing.T, options Options) (p *tab, folder string) {
	t.Helper()
	options.Folder = folderWith(t, map[string]string{"main.xml": mainXML, "parts/rest.xml": restXML, "wild/hunt.xml": huntXML})
	loaded, err := btxml.Load(os.DirFS(options.Folder), "main.xml", gameNodes())
	must(t, err)
	p = newGame(t, options, systems.Config{}, loaded, 2).open()
	p.post("open", `{"name":"main.xml"}`)
	return p, options.Folder
}

// try returns a tab on a new try.
func (p *tab) try(file, id string) *tab {
	p.t.Helper()
	answer := p.post("try", fmt.Sprintf(`{"name":%q,"tree":%q}`, file, id))
	var view tryView
	if json.Unmarshal([]byte(answer[4:]), &view) != nil {
		p.t.Fatal(answer)
	}
	tried := p.open("system=" + view.System)
	tried.await("the agent", func() bool { return tried.latest.Select != 0 })
	return tried
}

// takeStep takes a step, and waits for its frame.
func (p *tab) takeStep(line string) {
	p.t.Helper()
	p.await("the time", func() bool { return p.latest.Status != nil })
	before := p.latest.Status.Time
	if answer := p.post("take", fmt.Sprintf(`{"system":%q,"line":%q,"runsFrame":true}`, p.System, line)); !strings.HasPrefix(answer, "200 ") {
		p.t.Fatalf("%s: %s", line, answer)
	}
	p.await("a frame", func() bool { return p.latest.Status.Time > before })
}

func (p *tab) saveScenario(name string) string {
	p.t.Helper()
	return p.post("scenario", fmt.Sprintf(`{"system":%q,"name":%q,"title":"it works"}`, p.System, name))
}

func TestATryIsSavedOnlyAsANewScenarioInTheFolder(t *testing.T) {
	p, folder := editing(t, Options{})
	tried := p.try("wild/hunt.xml", "Hunt")
	has(t, "before a frame", tried.saveScenario("early.scenario"), "run a frame first")
	tried.takeStep("Look succeeds with prey=lamb")
	same(t, "the entity", tried.moments[len(tried.moments)-1].Variables[0].Value, "lamb")

	same(t, "saving", tried.saveScenario("wild/hunt.scenario"), "200 {}")
	want := "tree hunt.xml Hunt\n\nscenario it works\n  Look succeeds with prey=lamb\n  wait\n  expect Chase is running\n"
	same(t, "the file", textOf(t, folder, "wild/hunt.scenario"), want)
	same(t, "in another folder", tried.saveScenario("tests/hunt.scenario"), "200 {}")
	has(t, "its tree", textOf(t, folder, "tests/hunt.scenario"), "tree ../wild/hunt.xml Hunt")

	tried.takeStep("Chase fails")
	has(t, "again", tried.saveScenario("wild/hunt.scenario"), "already")
	same(t, "the file then", textOf(t, folder, "wild/hunt.scenario"), want)
	for _, name := range []string{"../out.scenario", "/out.scenario", ".git/a.scenario", `a\b.scenario`, "new.xml", ""} {
		has(t, name, tried.saveScenario(name), "is no name for a scenario")
	}
	outside := t.TempDir()
	if os.Symlink(outside, filepath.Join(folder, "link")) == nil {
		has(t, "by a link", tried.saveScenario("link/out.scenario"), "400 ")
		written, _ := os.ReadDir(outside)
		same(t, "files outside", len(written), 0)
	}
}

func TestATryIsNoneOfTheGamesSystems(t *testing.T) {
	p, _ := editing(t, Options{})
	tried := p.try("parts/rest.xml", "Rest") // by way of main.xml, and with the game's model
	same(t, "the systems", fmt.Sprint(tried.Systems), "[{world 0 false}]")
	same(t, "the game is held", p.bench.HoldsFrame(p.BehaviorSystem), false)
	tried.takeStep("set hunger = 7")
	has(t, "a change that is no step", tried.post("command", fmt.Sprintf(`{"do":"abort","agent":%d}`, tried.latest.Select)), "only the steps")
	has(t, "a step for the game", p.post("take", `{"system":"world","line":"set hunger = 7"}`), "410 ")

	saved := p.save("parts/rest.xml", restXML, strings.Replace(restXML, `WaitForEvent event="bell"`, `Sleep msec="2h"`, 1), "")
	same(t, "migrations", strings.Count(saved, `"system"`), 1)
	tried.takeStep("send bell 1")
	has(t, "the try's own tree", tried.story(), "end WaitForEvent Success")
}

func TestTriesAreLimitedAndEndWithTheirPages(t *testing.T) {
	p, _ := editing(t, Options{})
	var tabs []*tab
	for range maxTries {
		tabs = append(tabs, p.try("wild/hunt.xml", "Hunt"))
	}
	has(t, "one more", p.post("try", `{"name":"wild/hunt.xml","tree":"Hunt"}`), "429 ")
	tabs[0].takeStep("Look succeeds with prey=lamb")
	tabs[0].close()
	p.runUntil("a world to be spare", func() bool { return len(p.bench.worlds) == 1 })
	has(t, "a step after the end", tabs[0].post("take", fmt.Sprintf(`{"system":%q,"line":"Chase fails"}`, tabs[0].System)), "410 ")

	again := p.try("wild/hunt.xml", "Hunt")
	again.takeStep("Look runs")
	same(t, "the agents in a used world", again.latest.Status.Agents, 1)
	same(t, "anything of the last try", slices.ContainsFunc(again.moments, func(m *moment) bool { return strings.Contains(fmt.Sprint(m.Variables), "lamb") }), false)
	p.bench.Close()
	p.runUntil("all to end", func() bool { return len(p.bench.worlds) == maxTries })
}

func TestATryIsRefused(t *testing.T) {
	p, _ := editing(t, Options{})
	draft, _ := json.Marshal(strings.Replace(huntXML, "<Chase/>", "<Chas/>", 1))
	has(t, "a mistake", p.post("try", `{"name":"wild/hunt.xml","tree":"Hunt","drafts":{"wild/hunt.xml":`+string(draft)+`}}`), "400 wild/hunt.xml:1:")
	has(t, "another tree", p.post("try", `{"name":"wild/hunt.xml","tree":"Hunter"}`), "400 ")
	has(t, "outside", p.post("try", `{"name":"../hunt.xml"}`), "no path inside the folder")
	p, _ = editing(t, Options{ReadOnly: true})
	has(t, "read-only", p.post("try", `{"name":"wild/hunt.xml","tree":"Hunt"}`), "403 ")
}
