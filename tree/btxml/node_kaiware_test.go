package btxml_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func TestAGameOwnsItsNames(t *testing.T) {
	for _, name := range strings.Fields("Claim TryClaim ClaimAny ForEach Log StaggeredService Uninterruptible") {
		registered := game()
		registered.Action(name, tree.Script(func(c *tree.Context) { got.Set(c, 7) }))
		leaves(t, registered, "<"+name+"/>", got, 7)
	}

	const text = `<root BTCPP_format="4"><BehaviorTree ID="Main"><Log message="x"/></BehaviorTree>
<TreeNodesModel><Action ID="Log"><input_port name="message"/></Action></TreeNodesModel></root>`
	declared := game()
	declared.StandIns(btxml.Source{FS: file(text), Name: "t.xml"}, func(string, []tree.Node) tree.Node {
		return tree.Script(func(c *tree.Context) { got.Set(c, 7) })
	})
	leaves(t, declared, text, got, 7)

	undeclared := btxml.Source{FS: file(`<Log text="x"/>`), Name: "t.xml"}
	if _, err := btxml.Diff(undeclared, undeclared); err != nil {
		t.Errorf("Diff takes the game's Log for ours: %v", err)
	}
}

func TestAnOlderModelStillMeansTheGameNodes(t *testing.T) {
	model := btxml.Source{Name: "t.xml", FS: file(`<root BTCPP_format="4"><TreeNodesModel>
<Control ID="StateMachine"/><Decorator ID="State"><input_port name="on"/></Decorator>
<Decorator ID="Cooldown"><input_port name="msec"/></Decorator></TreeNodesModel></root>`)}
	for _, name := range []string{"from any", "named Cooldown"} {
		if err := btxml.Check(file(stories[name]), "t.xml", model); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNoStoryLosesAnythingToItself(t *testing.T) {
	for name, text := range stories {
		source := btxml.Source{FS: file(text), Name: "t.xml"}
		if losses, err := btxml.Diff(source, source); err != nil || len(losses["Main"]) > 0 {
			t.Errorf("%s: got %v, %v", name, losses, err)
		}
	}
}

func TestStoriesGoOnFromASave(t *testing.T) {
	for name, text := range stories {
		for before := range 5 {
			saved, restored := unwatched(t, load(t, text, game())), unwatched(t, load(t, text, game()))
			for range before {
				saved.Tick()
			}
			var data bytes.Buffer
			err := saved.System().SaveAll(&data)
			if err == nil {
				err = restored.System().RestoreAll(&data)
			}
			for range 5 - before {
				restored.Tick()
			}
			if n, _ := got.Read(agent(restored)); n != 7 || err != nil {
				t.Errorf("%s, saved after %d ticks: got %d, %v; want 7", name, before, n, err)
			}
		}
	}
}

func TestLogWritesVariablesAndSensors(t *testing.T) {
	var out bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&out, nil)))
	text := `<SubTree ID="S" n="3" text="seen"/>` + sub("S") + `<Log message="{text}" level="warn" values="seven; {n}; got"/>`
	unwatched(t, load(t, text, game())).Tick()
	if line := out.String(); !strings.Contains(line, `level=WARN msg="seen seven=7"`) || !strings.HasSuffix(line, " n=3 got=0\n") {
		t.Errorf("got %s", line)
	}
}

func TestLogWritesSensorsAsGoDoes(t *testing.T) {
	var out bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&out, nil)))
	r := game()
	btxml.Sensor(r, "half", func(*tree.Context) float64 { return 0.5 })
	btxml.Sensor(r, "rest", func(*tree.Context) time.Duration { return 1500 * time.Millisecond })
	unwatched(t, load(t, `<Log message="m" values="half; rest"/>`, r)).Tick()
	if line := out.String(); !strings.Contains(line, `msg="m half=0.5 rest=1.5s"`) {
		t.Errorf("got %s", line)
	}
}

func TestListingsShowTransitionsAsWritten(t *testing.T) {
	listing := load(t, stories["when"], game()).String()
	if want := `State(when=got == 9 -> a; got == 1 -> b) "a"`; !strings.Contains(listing, want) {
		t.Errorf("want %s in\n%s", want, listing)
	}
}
