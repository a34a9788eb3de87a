package reload_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// watchTree watches a main.xml of one tree.
func (g *game) watchTree(root string) *reload.Watcher {
	g.t.Helper()
	g.write("main.xml", only(root))
	return g.watch()
}

// edit saves another tree, which must load, and checks what the leaves log.
func (g *game) edit(w *reload.Watcher, root, log string) {
	g.t.Helper()
	old := w.Tree()
	g.write("main.xml", only(root))
	if g.expect(log); w.Tree() == old {
		g.t.Fatalf("%s was not loaded", root)
	}
}

func TestHarmlessEditsCallNoHook(t *testing.T) {
	play(t, func(g *game) {
		w := g.watchTree(`<Sequence><Script code="n:=1"/><A _while="n>0"/></Sequence>`)
		g.spawn(w.Tree())
		g.expect("+A")
		g.edit(w, `<Sequence><!-- why --><Script code="n:=1"/><A _while="n>0"/></Sequence>`, "")
		g.edit(w, `<Sequence><Script code="n := 1"/><A _while="n > 0"/></Sequence>`, "")
		g.edit(w, `<Sequence><Script code="n := 1"/><B _while="n > 0"/></Sequence>`, "-A lost:A +B")
	})
}

func TestAPausedGameMigratesAtOnce(t *testing.T) {
	play(t, func(g *game) {
		g.spawn(g.watchTree("<A/>").Tree())
		g.expect("+A")
		paused := ecs.NewECS(g.World())
		paused.Pause()
		g.write("main.xml", only("<B/>"))
		time.Sleep(time.Second)
		if g.Update(paused); len(g.log) != 2 {
			g.t.Errorf("the pause logged %q", g.log)
		}
		g.expect("-A lost:A +B")
	})
}

func TestACommentDoesNotPayARewardAgain(t *testing.T) {
	const root = "<Sequence><RunOnce><Pay/></RunOnce><A/></Sequence>"
	play(t, func(g *game) {
		g.nodes.Action("Pay", tree.Script(func(*tree.Context) { g.log = append(g.log, "paid") }))
		w := g.watchTree(root)
		g.spawn(w.Tree())
		g.expect("paid +A")
		g.edit(w, "<!-- why -->"+root, "")
	})
}

func TestAnEditKeepsCooldownsRunOnceAndState(t *testing.T) {
	const boss = `<StateMachine>
		<State name="calm" on="hit -> angry"><A/></State>
		<State name="angry"><KeepRunningUntilFailure><Sequence>
			<RunOnce><Reward/></RunOnce>
			<ForceSuccess><Cooldown msec="7000"><Roar/></Cooldown></ForceSuccess>
			<Sleep msec="100"/>
		</Sequence></KeepRunningUntilFailure></State>
	</StateMachine>`
	play(t, func(g *game) {
		hit := tree.NewEvent[struct{}]("hit")
		btxml.Event(g.nodes, hit)
		for _, name := range []string{"Reward", "Roar"} {
			g.nodes.Action(name, tree.Do(name, func(*tree.Context) tree.Status { g.log = append(g.log, name); return tree.Success }))
		}
		w := g.watchTree(boss)
		a := g.spawn(w.Tree())
		g.expect("+A")
		hit.Send(a, struct{}{})
		g.expect("-A Reward Roar") // each of these takes two seconds
		g.edit(w, strings.NewReplacer(
			`<State name="angry">`, `<State name="asleep"><B/></State><State name="angry">`,
			"<RunOnce>", "<AlwaysSuccess/><RunOnce>",
			"7000", "60000",
		).Replace(boss), "")
		g.expect("")
		g.expect("Roar")
	})
}

func TestAnIDOutlastsAMove(t *testing.T) {
	play(t, func(g *game) {
		w := g.watchTree(`<Sequence><A _id="first"/><A _id="second"/></Sequence>`)
		g.spawn(w.Tree())
		g.expect("+A")
		g.edit(w, `<Fallback><A _id="second"/><Inverter><A _id="first" name="moved"/></Inverter></Fallback>`, "")
		g.edit(w, `<Fallback><A _id="second"/></Fallback>`, "-A lost:A +A")
	})
}

// holding returns a leaf that runs for ever, with an S as its data.
func holding[S any](name string) tree.Node {
	return tree.Action(name, tree.Hooks[S]{Update: func(*tree.Context, *S) tree.Status { return tree.Running }})
}

func TestAFailedMigrationLeavesTheOldTreeRunning(t *testing.T) {
	const agents = 500
	type big struct {
		N    int
		Room [100]int
	}
	playWithHeap(t, 64<<10, func(g *game) {
		g.nodes.Action("Small", holding[struct{ N int }]("Small"))
		g.nodes.Action("Big", holding[big]("Big"))
		w := g.watchTree(`<Small _id="job"/>`)
		old := w.Tree()
		for range agents {
			g.spawn(old)
		}
		g.expect("")
		g.write("main.xml", only(`<Big _id="job"/>`))
		g.expect("", "main.xml loads, but the agents cannot move to it, so the old tree runs on")
		if !errors.Is(w.Err(), alloc.ErrHeapFull) || w.Tree() != old || g.Current(old) != old {
			g.t.Errorf("Err is %v, and the tree is kept: %v", w.Err(), w.Tree() == old)
		}
		g.edit(w, `<Small _id="job" name="mended"/>`, "")
		g.ok(w.Err())
	})
}
