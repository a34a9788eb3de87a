package workbench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

const (
	callerXML = `<root BTCPP_format="4"><BehaviorTree ID="Main"><SubTree ID="Rest" patience="5"/></BehaviorTree></root>`
	// Only a caller gives Rest its variable.
	siblingXML = `<root BTCPP_format="4"><BehaviorTree ID="Rest"><WaitUntil if="hunger > patience"/></BehaviorTree>
<BehaviorTree ID="Spare"><Sleep msec="1"/></BehaviorTree></root>`
)

// check returns the problems of a file, a line each, and the trees that it can call.
func (p *tab) check(name string, drafts map[string]string) (problems, trees string) {
	p.t.Helper()
	body, err := json.Marshal(checkRequest{name, drafts})
	must(p.t, err)
	var report edit.Report
	must(p.t, json.Unmarshal([]byte(strings.TrimPrefix(p.post("check", string(body)), "200 ")), &report))
	for _, problem := range report.Problems {
		problems += fmt.Sprintf("%s:%d: %s\n", problem.File, problem.Line, problem.Message)
	}
	for _, n := range report.Names {
		if n.Kind == edit.TreeKind {
			trees += n.Name + " in " + n.Type + "; "
		}
	}
	return problems, trees
}

func TestSavingASiblingMigratesItsCallers(t *testing.T) {
	embedded := fstest.MapFS{"trees/main.xml": {Data: []byte(callerXML)}, "trees/lib/rest.xml": {Data: []byte(siblingXML)}}
	loaded, err := btxml.Load(embedded, "trees/main.xml", gameNodes(), btxml.Folders("lib"))
	must(t, err)
	g := newGame(t, Options{Folder: folderWith(t, map[string]string{"main.xml": callerXML, "lib/rest.xml": siblingXML})}, systems.Config{}, loaded, 3)
	g.Step(frame)
	p := g.open()
	p.post("open", `{"name":"lib/rest.xml"}`)
	problems, _ := p.check("lib/rest.xml", nil)
	same(t, "the problems, with the game's variables and the caller's", problems, "")

	edited := strings.Replace(siblingXML, `WaitUntil if="hunger > patience"`, `Sleep msec="{patience}"`, 1)
	has(t, "an edit", p.save("lib/rest.xml", siblingXML, edited, ""), `"tree":"Main","agents":3,"restarted":3`)
	has(t, "a second definition", p.save("new.xml", "", restXML, ""), `is defined both at new.xml:1:24 and at lib/rest.xml:1:24`)
	has(t, "the first one goes", p.save("lib/rest.xml", edited, strings.Replace(edited, "Rest", "Nap", 1), ""), `"tree":"Main","agents":3,"restarted":`)
	g.Step(frame)
	has(t, "running", fmt.Sprint(g.agents[0].Running()), "WaitForEvent")
	same(t, "an unrelated file migrates", strings.Contains(p.save("other.xml", "", strings.Replace(restXML, "Rest", "Other", 1), ""), "migrations"), false)
}

func TestChecksFollowSiblingsWithoutAGame(t *testing.T) {
	var model strings.Builder
	must(t, gameNodes().WriteModel(&model))
	folder := folderWith(t, map[string]string{
		"npcs/main.xml": callerXML, "lib/rest.xml": siblingXML, "lib/rest.mine.xml": siblingXML, "nodes.xml": model.String(),
	})
	p := newGame(t, Options{Folder: folder, SubtreeFolders: []string{"lib"}}, systems.Config{}, brain, 0).open()
	problems, trees := p.check("npcs/main.xml", nil)
	same(t, "the caller's problems", problems, "")
	same(t, "its trees", trees, "Main in npcs/main.xml; Rest in lib/rest.xml; Spare in lib/rest.xml; ")

	for _, c := range [][3]string{
		{"", "", ""},
		{"WaitUntil", "WaitUntl", `lib/rest.xml:1: there is no node "WaitUntl"; did you mean "WaitUntil"?` + "\n"},
		{"Sleep", "Slep", `lib/rest.xml:2: there is no node "Slep"; did you mean "Sleep"?` + "\n"},
	} {
		problems, _ = p.check("lib/rest.xml", map[string]string{"lib/rest.xml": strings.Replace(siblingXML, c[0], c[1], 1)})
		same(t, "the problems with "+c[1], problems, c[2])
	}
	problems, _ = p.check("lib/rest.xml", map[string]string{"lib/rest.xml": strings.Replace(siblingXML, "Rest", "Rests", 1)})
	has(t, "a renaming", problems, `npcs/main.xml:1: there is no tree "Rest"; did you mean "Rests"?`)

	_, err := New(Options{Folder: folder, SubtreeFolders: []string{"../lib"}})
	has(t, "a folder outside", fmt.Sprint(err), "give a path inside Options.Folder")
}
