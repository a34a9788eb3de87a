package workbench

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const (
	mainXML = `<root BTCPP_format="4"><include path="parts/rest.xml"/><BehaviorTree ID="Main">
<Priority><Case if="hunger > 5"><Sleep msec="1h"/></Case><SubTree ID="Rest"/></Priority></BehaviorTree></root>`
	restXML = `<root BTCPP_format="4"><BehaviorTree ID="Rest"><WaitForEvent event="bell"/></BehaviorTree></root>`
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

func textOf(t *testing.T, folder, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	must(t, err)
	return string(data)
}

func (p *tab) save(name, old, text, keep string) string {
	p.t.Helper()
	body, err := json.Marshal(saveRequest{name, text, versionOf([]byte(old)), keep})
	must(p.t, err)
	return p.post("save", string(body))
}

func gameNodes() *btxml.Registry {
	r := btxml.NewRegistry()
	btxml.Var(r, hunger)
	btxml.Event(r, bell)
	return r
}

func TestSavingAnIncludeMigratesTheAgentsOfAnEmbeddedTree(t *testing.T) {
	embedded := fstest.MapFS{"trees/main.xml": {Data: []byte(mainXML)}, "trees/parts/rest.xml": {Data: []byte(restXML)}}
	loaded, err := btxml.Load(embedded, "trees/main.xml", gameNodes())
	must(t, err)
	folder := folderWith(t, map[string]string{"main.xml": mainXML, "parts/rest.xml": restXML})
	g := newGame(t, Options{Folder: folder}, systems.Config{}, loaded, 5)
	must(t, hunger.Write(g.agents[0], 9))
	p := g.open()
	has(t, "opening", p.post("open", `{"name":"parts/rest.xml"}`), `"name":"WaitForEvent"`)

	wrong := strings.Replace(restXML, "bell", "bel", 1)
	draft, _ := json.Marshal(wrong)
	has(t, "the check", p.post("check", `{"name":"parts/rest.xml","drafts":{"parts/rest.xml":`+string(draft)+`}}`), `"element":2,"attribute":"event"`)
	has(t, "with an error", p.save("parts/rest.xml", restXML, wrong, ""), `"error":"parts/rest.xml:1:`)
	same(t, "the file", textOf(t, folder, "parts/rest.xml"), wrong)
	same(t, "the tree", g.Current(loaded), loaded)

	right := strings.Replace(restXML, `WaitForEvent event="bell"`, `Sleep msec="2h"`, 1)
	has(t, "mended", p.save("parts/rest.xml", wrong, right, ""), `"tree":"Main","agents":5,"restarted":4,"lost":0}`)
	g.Step(frame)
	same(t, "running", fmt.Sprint(g.agents[1].Running()), "[Main/Priority/Otherwise[1]/Rest[0]/Sleep[0]]")
	has(t, "once more", p.save("main.xml", mainXML, strings.Replace(mainXML, "> 5", "> 6", 1), ""), `"agents":5,"restarted":0`)
	info, err := os.Stat(filepath.Join(folder, "main.xml"))
	must(t, err)
	same(t, "others may read it", info.Mode().Perm() == 0o644, false)
}

func TestSavingCountsAlthoughTheGameWatchesTheFile(t *testing.T) {
	folder := folderWith(t, map[string]string{"main.xml": mainXML, "parts/rest.xml": restXML})
	g := newGame(t, Options{Folder: folder}, systems.Config{}, brain, 2)
	watcher, err := reload.Watch(g.BehaviorSystem, os.DirFS(folder), "main.xml", gameNodes())
	must(t, err)
	must(t, g.Replace(brain, watcher.Tree()))
	g.Step(frame)
	edited := strings.NewReplacer(`<SubTree ID="Rest"/>`, `<Sleep msec="3h"/>`, `<include path="parts/rest.xml"/>`, "").Replace(mainXML)
	first, p := watcher.Tree(), g.open()
	has(t, "saving", p.save("main.xml", mainXML, edited, ""), `"agents":2,"restarted":2`)
	g.runUntil("the watcher", func() bool { return watcher.Tree() != first })
	same(t, "agents on the watcher's tree", g.Probe().Trees()[watcher.Tree()], 2)
}

func TestAChangeOnDiskLosesNeitherVersion(t *testing.T) {
	folder := folderWith(t, map[string]string{"a.xml": restXML})
	p := newGame(t, Options{Folder: folder}, systems.Config{}, brain, 0).open()
	has(t, "saving", p.save("a.xml", "older", mainXML, ""), `"isConflict":true`)
	has(t, "theirs", p.save("a.xml", "older", mainXML, "theirs"), `"copy":"a.mine.xml"`)
	has(t, "theirs again", p.save("a.xml", "older", mainXML+" ", "theirs"), `"copy":"a.mine2.xml"`)
	same(t, "files", textOf(t, folder, "a.xml")+textOf(t, folder, "a.mine.xml"), restXML+mainXML)
	has(t, "mine", p.save("a.xml", "older", mainXML, "mine"), `"copy":"a.theirs.xml"`)
	same(t, "files", textOf(t, folder, "a.xml")+textOf(t, folder, "a.theirs.xml"), mainXML+restXML)
	entries, err := os.ReadDir(folder)
	must(t, err)
	same(t, "files in the folder", len(entries), 4)

	must(t, os.Chmod(filepath.Join(folder, "a.xml"), 0o400))
	has(t, "theirs, which is write-protected", p.save("a.xml", "older", restXML, "theirs"), `"copy":"a.mine3.xml"`)
}

func TestACopyFromAConflictTakesNoPartInChecks(t *testing.T) {
	folder := folderWith(t, map[string]string{"main.mine.xml": strings.Replace(mainXML, "Sleep", "Slep", 1), "main.xml": mainXML, "parts/rest.xml": restXML})
	p := newGame(t, Options{Folder: folder}, systems.Config{}, brain, 0).open()
	same(t, "its mistake is reported", strings.Contains(p.post("check", `{"name":"parts/rest.xml"}`), "main.mine.xml"), false)
}

func TestOnlyTreeFilesInTheFolderAreWritten(t *testing.T) {
	const other, latin = "<map/>", "<root><!-- \xe9 --></root>"
	outside := folderWith(t, map[string]string{"secret.xml": restXML, "in/map.xml": other, "in/latin.xml": latin, "in/locked.xml": restXML})
	folder := filepath.Join(outside, "in")
	must(t, os.Chmod(filepath.Join(folder, "locked.xml"), 0o400))
	if err := os.Symlink(outside, filepath.Join(folder, "up")); err != nil {
		t.Skip(err)
	}
	p := newGame(t, Options{Folder: folder}, systems.Config{}, brain, 0).open()
	for _, test := range [][3]string{
		{"../secret.xml", restXML, "is no path inside the folder"},
		{filepath.Join(outside, "secret.xml"), restXML, "is no path inside the folder"},
		{".git/a.xml", "", "is no path inside the folder"},
		{"up/secret.xml", restXML, "escapes"},
		{"main.go", "", "its name must end in .xml"},
		{"map.xml", other, "it is no tree file"},
		{"latin.xml", latin, "is not UTF-8"},
		{"locked.xml", restXML, "is write-protected"},
	} {
		has(t, test[0], p.save(test[0], test[1], mainXML, "mine"), test[2])
	}
	has(t, "other text", p.save("new.xml", "", "package main", ""), "400 new.xml is not saved")
	has(t, "reading outside", p.post("open", `{"name":"up/secret.xml"}`), "escapes")
	same(t, "outside", textOf(t, outside, "secret.xml"), restXML)

	has(t, "read-only", newGame(t, Options{Folder: folder, ReadOnly: true}, systems.Config{}, brain, 0).open().save("new.xml", "", mainXML, ""), "403")
	has(t, "no folder", newGame(t, Options{}, systems.Config{}, brain, 0).open().post("files", "{}"), "403 the workbench edits nothing")
	has(t, "no token", fetch(http.MethodPost, p.base+"files", "{}"), "401")
}

func TestOtherProjectsFilesAreSavedAsTheyWere(t *testing.T) {
	if os.Getenv("KAIWARE_TREES") == "" {
		t.Skip("KAIWARE_TREES names no folder of real files")
	}
	theirs, folder := os.DirFS(os.Getenv("KAIWARE_TREES")), t.TempDir()
	must(t, os.CopyFS(folder, theirs))
	p := newGame(t, Options{Folder: folder}, systems.Config{}, tree.MustCompile(tree.AlwaysSuccess()), 0).open()
	var files []fileSummary
	must(t, json.Unmarshal([]byte(p.post("files", "{}")[4:]), &files))
	for _, file := range files {
		var opened struct{ Text, ReadOnly string }
		must(t, json.Unmarshal([]byte(p.post("open", fmt.Sprintf(`{"name":%q}`, file.Name))[4:]), &opened))
		has(t, file.Name, p.post("check", fmt.Sprintf(`{"name":%q}`, file.Name)), `"name":"Sequence"`)
		if opened.ReadOnly == "" {
			has(t, file.Name, p.save(file.Name, opened.Text, opened.Text, ""), `200 {"version":"`+file.Version)
		}
		original, err := fs.ReadFile(theirs, file.Name)
		must(t, err)
		same(t, file.Name+" is as it was", textOf(t, folder, file.Name) == string(original), true)
	}
	same(t, "some were found", len(files) > 0, true)
}
