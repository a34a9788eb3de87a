package reload_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/plugin/internal/reloader"
	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// saves are the ways in which editors replace main.xml.
var saves = map[string]func(g *game, text string){
	"in place": func(g *game, text string) { g.write("main.xml", text) },
	"by rename": func(g *game, text string) {
		g.write("main.xml.tmp", text)
		g.ok(os.Rename(g.path("main.xml.tmp"), g.path("main.xml")))
	},
	"delete then create": func(g *game, text string) {
		g.ok(os.Remove(g.path("main.xml")))
		g.run(4)
		g.write("main.xml", text)
	},
	"in several writes": func(g *game, text string) {
		for n := range len(text) + 1 {
			g.write("main.xml", text[:n])
			g.run(2)
		}
	},
	"keeping size and time": func(g *game, text string) {
		old, err := os.Stat(g.path("main.xml"))
		g.ok(err)
		g.write("main.xml", text)
		g.ok(os.Chtimes(g.path("main.xml"), old.ModTime(), old.ModTime()))
	},
	"with the whole folder": func(g *game, text string) {
		g.ok(os.RemoveAll(g.dir))
		g.write("main.xml", text)
	},
}

func TestEveryWayOfSaving(t *testing.T) {
	for name, save := range saves {
		t.Run(name, func(t *testing.T) {
			play(t, func(g *game) {
				g.start(only("<A/>"))
				save(g, only("<B/>"))
				g.expect("-A lost:A +B")
				save(g, only("<B/>"))
				g.expect("")
				save(g, only("<A/>"))
				g.expect("-B lost:B +A")
			})
		})
	}
}

func TestABadSaveLeavesTheOldTreeRunning(t *testing.T) {
	for name, bad := range map[string]struct{ text, cause string }{
		"empty":        {"", "main.xml"},
		"half written": {only("<B/>")[:50], "main.xml:1:"},
		"unknown node": {only("<Typo/>"), "Typo"},
		"too large":    {only("<B/>") + strings.Repeat(" ", 33<<20), "main.xml"},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(g *game) {
				w, _ := g.start(only("<A/>"))
				old := w.Tree()
				g.write("main.xml", bad.text)
				g.expect("", bad.cause)
				if w.Err() == nil || w.Tree() != old {
					g.t.Errorf("Err is %v, and the tree is kept: %v", w.Err(), w.Tree() == old)
				}
				g.write("main.xml", only("<B/>"))
				g.expect("-A lost:A +B")
				g.ok(w.Err())
			})
		})
	}
}

func TestUndoingAMistakeAbortsNobody(t *testing.T) {
	play(t, func(g *game) {
		w, _ := g.start(only("<A/>"))
		g.write("main.xml", only("<Typo/>"))
		g.expect("", "Typo")
		g.ok(os.Remove(g.path("main.xml")))
		g.expect("", "main.xml")
		if !errors.Is(w.Err(), fs.ErrNotExist) {
			g.t.Errorf("Err is %v, want a missing file", w.Err())
		}
		g.ok(os.Mkdir(g.path("main.xml"), 0o777))
		g.expect("", "folder")
		g.ok(os.Remove(g.path("main.xml")))
		g.write("main.xml", only("<A/>"))
		g.expect("")
		g.ok(w.Err())
	})
}

func TestASaveThatIsUndoneBetweenTwoLooksIsFollowed(t *testing.T) {
	play(t, func(g *game) {
		first, _ := g.start(only("<A/>"))
		g.write("main.xml", only("<B/>"))
		saved, _, err := reloader.Load(g, "main.xml", func(fsys fs.FS, name string) (*tree.Tree, error) { return btxml.Load(fsys, name, g.nodes) })
		g.ok(err)
		_, err = reloader.Migrate(g.BehaviorSystem, first.Tree(), saved) // as the editor does
		g.ok(err)
		g.write("main.xml", only("<A/>"))
		g.expect("-A lost:A +B -B lost:B +A")
	})
}

func TestTwoWatchersWhoseTreesAreOneDoNotTakeTurns(t *testing.T) {
	play(t, func(g *game) {
		first, _ := g.start(only("<A/>"))
		g.write("other.xml", only("<B/>"))
		second, err := reload.Watch(g.BehaviorSystem, g, "other.xml", g.nodes)
		g.ok(err)
		g.ok(g.Replace(first.Tree(), second.Tree()))
		g.expect("-A +B")
		g.write("main.xml", only("<C/>"))
		g.expect("-B lost:B +C")
	})
}

func TestIncludesAreWatched(t *testing.T) {
	play(t, func(g *game) {
		g.write("first.xml", part("<A/>"))
		g.start(including("first.xml"))
		g.write("first.xml", part("<B/>"))
		g.expect("-A lost:A +B")

		g.write("main.xml", including("frist.xml"))
		g.expect("", "first.xml") // suggested

		g.write("main.xml", including("new/second.xml"))
		g.expect("", "second.xml")
		g.write("new/second.xml", part("<C/>"))
		g.expect("-B lost:B +C")
		g.write("new/second.xml", part("<A/>"))
		g.expect("-C lost:C +A")

		g.write("first.xml", "no longer included")
		g.expect("")
	})
}

func TestVariablesOfTheSameNameAndTypeAreKept(t *testing.T) {
	play(t, func(g *game) {
		_, a := g.start(only(`<Sequence><Script code="runs := 1; mood := 7"/><A/></Sequence>`))
		g.write("main.xml", only(`<Sequence>
			<Script code="runs := 0; mood := 'calm'" _skipIf="true"/>
			<Script code="runs += 10; mood += '!'"/><B/></Sequence>`))
		g.expect("-A lost:A lost:mood +B")
		runs, err := tree.NewVar("runs", 0).Read(a)
		g.ok(err)
		mood, err := tree.NewVar("mood", "").Read(a)
		g.ok(err)
		if runs != 11 || mood != "!" {
			g.t.Errorf(`runs is %d and mood %q, want 11 and "!"`, runs, mood)
		}
	})
}

func TestLaterSpawnsGetTheLatestTree(t *testing.T) {
	play(t, func(g *game) {
		w, _ := g.start(only("<A/>"))
		first := w.Tree()
		g.write("main.xml", only("<B/>"))
		g.expect("-A lost:A +B")
		second := w.Tree()
		g.write("main.xml", only("<C/>"))
		g.expect("-B lost:B +C")
		g.spawn(first)
		g.spawn(second)
		g.spawn(w.Tree())
		g.expect("+C +C +C")
		if w.Tree() == first || w.Tree() != g.Current(first) {
			g.t.Error("Tree is not the latest")
		}
	})
}

func TestGraftsAreMoved(t *testing.T) {
	play(t, func(g *game) {
		g.write("main.xml", only("<A/>"))
		orders := g.watch().Tree()
		host := tree.MustCompile(tree.Parallel(tree.All, 1, g.leaf("host"), tree.Graft("orders")))
		g.ok(g.spawn(host).Graft("orders", orders))
		g.expect("+host +A")
		g.write("main.xml", only("<B/>"))
		g.expect("-A lost:A +B")
		g.ok(g.spawn(host).Graft("orders", orders))
		g.expect("+host +B")
	})
}

func TestSeveralTreesFromOneFile(t *testing.T) {
	play(t, func(g *game) {
		g.write("main.xml", file(treeOf("Sheep", "<A/>"), treeOf("Wolf", "<B/>")))
		g.spawn(g.watch(btxml.Main("Sheep")).Tree())
		g.spawn(g.watch(btxml.Main("Wolf")).Tree())
		g.expect("+A +B")
		g.write("main.xml", file(treeOf("Sheep", "<C/>"), treeOf("Wolf", "<A/>")))
		g.expect("-A lost:A -B lost:B +C +A")
		g.write("main.xml", file(treeOf("Sheep", "<B/>")))
		g.expect("-C lost:C +B", "Wolf")
	})
}

func TestAgentsMoveOnlyInAFrame(t *testing.T) {
	play(t, func(g *game) {
		w, _ := g.start(only("<A/>"))
		old := w.Tree()
		g.write("main.xml", only("<Typo/>"))
		time.Sleep(time.Second)
		g.write("main.xml", only("<B/>"))
		time.Sleep(time.Second)
		if len(g.log) > 0 || w.Tree() != old {
			g.t.Fatalf("reloaded with no frame: %v", g.log)
		}
		g.expect("-A lost:A +B")
	})
}

func TestAPausedGameReportsAtOnceAndMovesLater(t *testing.T) {
	play(t, func(g *game) {
		w, _ := g.start(only("<A/>"))
		paused := ecs.NewECS(g.World())
		paused.Pause()
		for text, broken := range map[string]bool{only("<Typo/>"): true, only("<C/>"): false} {
			g.write("main.xml", text)
			time.Sleep(time.Second)
			g.Update(paused)
			if (w.Err() != nil) != broken {
				g.t.Errorf("Err is %v for %s", w.Err(), text)
			}
		}
		g.expect("-A lost:A +C", "Typo")
	})
}

func TestAnIdleFrameCostsNothing(t *testing.T) {
	play(t, func(g *game) {
		g.start(only("<A/>"))
		idle := func() {
			g.t.Helper()
			opens := g.opens.Load()
			allocs := testing.AllocsPerRun(100, func() { g.Step(frame) })
			if opens = g.opens.Load() - opens; allocs > 0 || opens > 0 {
				g.t.Errorf("frames make %v allocations each, and open %d files", allocs, opens)
			}
		}
		idle()
		g.write("main.xml", only("<Typo/>"))
		g.expect("", "Typo")
		idle()
	})
}

func TestClosingStopsWatching(t *testing.T) {
	for name, test := range map[string]struct {
		close func(*game, *reload.Watcher)
		log   string
	}{
		"the watcher":       {func(_ *game, w *reload.Watcher) { w.Close(); w.Close() }, ""},
		"the system":        {func(g *game, _ *reload.Watcher) { g.Close() }, "-A"},
		"both":              {func(g *game, w *reload.Watcher) { g.Close(); w.Close() }, "-A"},
		"before it watches": {func(g *game, _ *reload.Watcher) { g.Close(); g.watch() }, "-A"},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(g *game) {
				w, _ := g.start(only("<A/>"))
				g.write("main.xml", only("<B/>"))
				time.Sleep(time.Second) // the change is noticed, but no frame has come
				test.close(g, w)
				opens := g.opens.Load()
				g.expect(test.log)
				if opens = g.opens.Load() - opens; opens > 0 {
					g.t.Errorf("%d files were opened after closing", opens)
				}
			})
		})
	}
}

func TestWatchRefusesWhatDoesNotLoad(t *testing.T) {
	play(t, func(g *game) {
		if _, err := reload.Watch(g.BehaviorSystem, g, "main.xml", g.nodes); !errors.Is(err, fs.ErrNotExist) {
			g.t.Errorf("a missing file gives %v", err)
		}
		g.write("main.xml", only("<A/>"))
		if _, err := reload.Watch(nil, g, "main.xml", g.nodes); err == nil {
			g.t.Error("a nil system gives no error")
		}
		if _, err := reload.Watch(g.BehaviorSystem, nil, "main.xml", g.nodes); err == nil {
			g.t.Error("a nil file system gives no error")
		}
	})
}
