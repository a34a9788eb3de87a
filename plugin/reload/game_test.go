package reload_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const frame = time.Second / 60

// A game is a system that watches a temporary folder. Its leaves A, B and C
// run for ever, and log their starts as "+A" and their aborts as "-A". What a
// migration loses is logged as "lost:A".
type game struct {
	*systems.BehaviorSystem
	t     *testing.T
	dir   string
	nodes *btxml.Registry
	opens atomic.Int64
	log   []string
	errs  []error
}

// play runs a test on real files but a fake clock, so that waiting is free and
// sure. The test fails if a goroutine outlives the system.
func play(t *testing.T, test func(g *game)) {
	t.Helper()
	playWithHeap(t, 0, test)
}

func playWithHeap(t *testing.T, heapBytes int, test func(g *game)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		g := &game{t: t, dir: t.TempDir(), nodes: btxml.NewRegistry()}
		for _, name := range []string{"A", "B", "C"} {
			g.nodes.Action(name, g.leaf(name))
		}
		var err error
		g.BehaviorSystem, err = systems.NewBehaviorSystem(donburi.NewWorld(), systems.Config{
			HeapBytes: heapBytes,
			OnLoss:    func(l tree.Loss) { g.log = append(g.log, "lost:"+l.Name) },
			OnError:   func(err error) { g.errs = append(g.errs, err) },
		})
		g.ok(err)
		defer g.Close()
		test(g)
	})
}

func (g *game) leaf(name string) tree.Node {
	return tree.Action(name, tree.Hooks[int]{
		OnInitialize: func(*tree.Context, *int) { g.log = append(g.log, "+"+name) },
		Update:       func(*tree.Context, *int) tree.Status { return tree.Running },
		OnTerminate: func(_ *tree.Context, _ *int, how tree.Status) {
			if how == tree.Aborted {
				g.log = append(g.log, "-"+name)
			}
		},
	})
}

// Open makes a game the file system of its folder.
func (g *game) Open(name string) (fs.File, error) {
	g.opens.Add(1)
	return os.DirFS(g.dir).Open(name)
}

func (g *game) path(name string) string { return filepath.Join(g.dir, name) }

func (g *game) write(name, text string) {
	g.t.Helper()
	g.ok(os.MkdirAll(filepath.Dir(g.path(name)), 0o777))
	g.ok(os.WriteFile(g.path(name), []byte(text), 0o666))
}

func (g *game) watch(options ...btxml.Option) *reload.Watcher {
	g.t.Helper()
	w, err := reload.Watch(g.BehaviorSystem, g, "main.xml", g.nodes, options...)
	g.ok(err)
	return w
}

func (g *game) spawn(t *tree.Tree) tree.Agent {
	entry := g.World().Entry(g.World().Create(components.BTAgent))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: t})
	return g.Agent(entry)
}

// start watches a main.xml of the given text, and leaves one agent running A.
func (g *game) start(text string) (*reload.Watcher, tree.Agent) {
	g.t.Helper()
	g.write("main.xml", text)
	w := g.watch()
	a := g.spawn(w.Tree())
	g.expect("+A")
	return w, a
}

func (g *game) run(frames int) {
	for range frames {
		time.Sleep(frame)
		synctest.Wait()
		g.Step(frame)
	}
}

// expect runs until all is quiet, and checks what the leaves have logged since
// the last call, and that one error was reported for each text given.
func (g *game) expect(log string, errs ...string) {
	g.t.Helper()
	g.run(120)
	if got := strings.Join(g.log, " "); got != log {
		g.t.Fatalf("the leaves logged %q, want %q; errors: %v", got, log, g.errs)
	}
	if len(g.errs) != len(errs) {
		g.t.Fatalf("got the errors %q, want %q", g.errs, errs)
	}
	for i, want := range errs {
		if !strings.Contains(g.errs[i].Error(), want) {
			g.t.Fatalf("got the error %q, want %q in it", g.errs[i], want)
		}
	}
	g.log, g.errs = nil, nil
}

func (g *game) ok(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func file(parts ...string) string {
	return `<root BTCPP_format="4">` + strings.Join(parts, "\n") + "</root>\n"
}

func treeOf(id, root string) string {
	return fmt.Sprintf(`<BehaviorTree ID="%s">%s</BehaviorTree>`, id, root)
}

// only returns a file of one tree.
func only(root string) string { return file(treeOf("Main", root)) }

// including returns a file whose main tree is the tree Part of another file.
func including(path string) string {
	return `<root BTCPP_format="4" main_tree_to_execute="Main"><include path="` + path + `"/>` +
		treeOf("Main", `<SubTree ID="Part"/>`) + "</root>"
}

func part(root string) string { return file(treeOf("Part", root)) }
