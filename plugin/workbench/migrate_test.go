package workbench

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	mainAndRest = map[string]string{"main.xml": mainXML, "parts/rest.xml": restXML}
	napXML      = strings.Replace(restXML, `WaitForEvent event="bell"`, `Sleep msec="2h"`, 1)
	renamedXML  = strings.Replace(mainXML, `"Main"`, `"Boss"`, 1)
	ignoreLoss  = systems.Config{OnLoss: func(tree.Loss) {}}
)

// A project is a page on a game whose three agents run an embedded copy of the folder's trees.
type project struct {
	*tab
	folder string
}

func loadEmbedded(t *testing.T, name string, files map[string]string) *tree.Tree {
	t.Helper()
	embedded := fstest.MapFS{}
	for name, text := range files {
		embedded[name] = &fstest.MapFile{Data: []byte(text)}
	}
	loaded, err := btxml.Load(embedded, name, gameNodes())
	must(t, err)
	return loaded
}

func newProject(t *testing.T) project {
	t.Helper()
	folder := folderWith(t, mainAndRest)
	return project{newGame(t, Options{Folder: folder}, ignoreLoss, loadEmbedded(t, "main.xml", mainAndRest), 3).open(), folder}
}

// write changes a file as another tool would.
func (p project) write(name, text string) {
	p.t.Helper()
	must(p.t, os.MkdirAll(filepath.Dir(filepath.Join(p.folder, name)), 0o777))
	must(p.t, os.WriteFile(filepath.Join(p.folder, name), []byte(text), 0o600))
}

func TestASaveReachesATreeWhoseIDHasChanged(t *testing.T) {
	t.Run("by a save with a mistake", func(t *testing.T) {
		p, wrong := newProject(t), strings.Replace(renamedXML, "Sleep", "Slep", 1)
		has(t, "the first save", p.save("main.xml", mainXML, wrong, ""), `"tree":"Main","agents":0,"restarted":0,"lost":0,"error":"main.xml:2:`)
		p.write("old/main.xml", mainXML)
		same(t, "a namesake takes over", strings.Contains(p.save("old/main.xml", mainXML, mainXML, ""), "migrations"), false)
		has(t, "the second", p.save("main.xml", wrong, renamedXML, ""), `"tree":"Boss","agents":3`)
		has(t, "the third", p.save("main.xml", renamedXML, mainXML, ""), `"tree":"Main","agents":3`)
	})
	t.Run("before the editor has seen it", func(t *testing.T) {
		p := newProject(t)
		p.write("main.xml", renamedXML)
		has(t, "an include", p.save("parts/rest.xml", restXML, napXML, ""), `"tree":"Boss","agents":3,"restarted":3`)
	})
	t.Run("in a sibling", func(t *testing.T) {
		files := map[string]string{"main.xml": callerXML, "rest.xml": siblingXML}
		p := newGame(t, Options{Folder: folderWith(t, files)}, ignoreLoss, loadEmbedded(t, "main.xml", files), 3).open()
		renamed := strings.Replace(siblingXML, `"Rest"`, `"Nap"`, 1)
		has(t, "the first save", p.save("rest.xml", siblingXML, renamed, ""), `there is no tree \"Rest\"`)
		has(t, "the second", p.save("rest.xml", renamed, renamed+"\n", ""), `there is no tree \"Rest\"`)
	})
}

func TestASaveReachesATreeWhoseFileWasMissingOrBroken(t *testing.T) {
	for name, spoil := range map[string]func(project){
		"missing": func(p project) { must(p.t, os.Remove(filepath.Join(p.folder, "main.xml"))) },
		"broken":  func(p project) { p.write("main.xml", mainXML[:40]) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.post("open", `{"name":"main.xml"}`)
			spoil(p)
			has(t, "an include", p.save("parts/rest.xml", restXML, napXML, ""), `"error":"main.xml:`)
			has(t, "the file", p.save("main.xml", "", renamedXML, "mine"), `"tree":"Boss","agents":3,"restarted":3`)
		})
		t.Run(name+" from the start", func(t *testing.T) {
			p := newProject(t)
			spoil(p)
			p.post("open", `{"name":"parts/rest.xml"}`)
			has(t, "the file", p.save("main.xml", "", renamedXML, "mine"), `"tree":"Boss","agents":3`)
		})
	}
}

func TestASaveLeavesANamesakeFromElsewhereAlone(t *testing.T) {
	p := newProject(t)
	for i, name := range []string{"main.xml", "mods/main.xml"} {
		namesake := loadEmbedded(t, name, map[string]string{name: strings.Replace(restXML, "Rest", "Mod", 1)})
		components.BTAgent.SetValue(p.World().Entry(p.agents[i].Entity()), components.BTAgentData{Tree: namesake})
	}
	p.Step(frame)
	saved := p.save("main.xml", mainXML, mainXML+"\n", "")
	has(t, "saving", saved, `"tree":"Main","agents":1`)
	same(t, "migrations", strings.Count(saved, `"tree"`), 1)
}

func TestATreeThatTheGamePutsInHasItsOwnFile(t *testing.T) {
	p := newProject(t)
	p.post("open", `{"name":"main.xml"}`)
	first := p.bench.attached()[0].knownTies()[0].tree
	must(t, p.Replace(first, loadEmbedded(t, "parts/rest.xml", mainAndRest)))
	p.Step(frame)
	same(t, "the first file migrates", strings.Contains(p.save("main.xml", mainXML, mainXML+"\n", ""), "migrations"), false)
	has(t, "the second", p.save("parts/rest.xml", restXML, napXML, ""), `"tree":"Rest","agents":3`)
}

func TestASaveDoesNotSayThatAStalledGameLacksTheTree(t *testing.T) {
	p := newProject(t)
	saved, err := p.bench.saveFile(saveRequest{Name: "main.xml", Text: mainXML})
	must(t, err)
	has(t, "the migrations", fmt.Sprint(saved.Migrations), "save again when it runs")
}

func TestTheEditorAndAWatcherMigrateOnce(t *testing.T) {
	for _, first := range []string{"the editor", "the watcher"} {
		t.Run(first+" is first", func(t *testing.T) {
			folder := folderWith(t, mainAndRest)
			g := newGame(t, Options{Folder: folder}, ignoreLoss, brain, 2)
			watcher, err := reload.Watch(g.BehaviorSystem, os.DirFS(filepath.Dir(folder)), filepath.Base(folder)+"/main.xml", gameNodes())
			must(t, err)
			old := watcher.Tree()
			must(t, g.Replace(brain, old))
			g.Step(frame)
			trees, reloaded := map[*tree.Tree]bool{}, make(chan struct{})
			release := sync.OnceFunc(func() { close(reloaded) })
			g.Attach(systems.Extension{BeforeFrame: func() bool {
				if trees[g.Current(old)] = true; watcher.Tree() != old {
					release()
				}
				return true
			}})
			if first == "the watcher" {
				g.bench.folder.rename = func(root *os.Root, from, to string) error {
					defer func() { <-reloaded }()
					return root.Rename(from, to)
				}
			}
			p := g.open()
			has(t, "saving", p.save("parts/rest.xml", restXML, napXML, ""), `"agents":2,"restarted":2`)
			g.runUntil("the watcher", func() bool { return watcher.Tree() != old })
			has(t, "saving again", p.save("parts/rest.xml", napXML, napXML, ""), `"agents":2,"restarted":0`)
			g.Step(frame)
			same(t, "trees that the agents have had", len(trees), 2)
			same(t, "the watcher's tree", watcher.Tree(), g.Current(old))
		})
	}
}

func TestAFolderMayBeDeletedAndMadeAgain(t *testing.T) {
	p := newProject(t)
	p.post("open", `{"name":"main.xml"}`)
	must(t, os.RemoveAll(p.folder))
	same(t, "no folder", p.post("files", "{}"), "200 []")
	p.write("parts/rest.xml", napXML)
	p.write("main.xml", mainXML)
	has(t, "the new folder", p.post("files", "{}"), versionOf([]byte(napXML)))
	has(t, "saving", p.save("main.xml", mainXML, renamedXML, ""), `"agents":3,"restarted":3`)

	must(t, os.RemoveAll(p.folder))
	has(t, "saving with no folder", p.save("parts/rest.xml", napXML, restXML, ""), "200 ")
	same(t, "the file", textOf(t, p.folder, "parts/rest.xml"), restXML)

	p.bench.Close()
	same(t, "it writes after closing", errors.Is(p.bench.folder.write("late.xml", restXML, nil), fs.ErrClosed), true)
}

func TestARefusedRenameIsTriedAgain(t *testing.T) {
	for _, test := range []struct {
		name       string
		refusals   int
		meanwhile  string // what another tool writes
		want, text string
	}{
		{"for a moment", 3, "", `"agents":3,"restarted":3`, napXML},
		{"for good", renameTries, "", "parts/rest.xml is not saved; another program may have it open", restXML},
		{"while another tool writes", 1, siblingXML, "has changed on disk just now", siblingXML},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t)
			p.bench.folder.rename = func(root *os.Root, from, to string) error {
				switch test.refusals--; {
				case test.refusals < 0:
					return root.Rename(from, to)
				case test.meanwhile != "":
					return errors.Join(fs.ErrPermission, root.WriteFile(to, []byte(test.meanwhile), 0o600))
				}
				return fs.ErrPermission
			}
			has(t, "saving", p.save("parts/rest.xml", restXML, napXML, ""), test.want)
			same(t, "the file", textOf(t, p.folder, "parts/rest.xml"), test.text)
			p.Step(frame)
			same(t, "the agents have moved", strings.Contains(fmt.Sprint(p.agents[0].Running()), "Sleep"), test.text == napXML)
			entries, err := os.ReadDir(filepath.Join(p.folder, "parts"))
			must(t, err)
			same(t, "files", len(entries), 1)
		})
	}
}
