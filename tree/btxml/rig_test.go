package btxml_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// file returns a file system with one file, t.xml. Text that is no whole file is
// the body of the tree Main, and begins on line 2.
func file(text string) fstest.MapFS {
	if !strings.Contains(text, "<root") {
		text = "<root BTCPP_format=\"4\"><BehaviorTree ID=\"Main\">\n" + text + "</BehaviorTree></root>"
	}
	return fstest.MapFS{"t.xml": {Data: []byte(text)}}
}

// sub ends one tree of a file and begins another.
func sub(id string) string { return `</BehaviorTree><BehaviorTree ID="` + id + `">` }

func load(t testing.TB, text string, r *btxml.Registry, options ...btxml.Option) *tree.Tree {
	t.Helper()
	loaded, err := btxml.Load(file(text), "t.xml", r, options...)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return loaded
}

func linesOf(err error) []string {
	if err == nil {
		return nil
	}
	return strings.Split(err.Error(), "\n")
}

type (
	mood   int
	counts []int
	point  struct{ X, Y float64 }
)

var (
	alarm = tree.NewEvent[int]("alarm")
	got   = tree.NewVar("got", 0)
)

// game returns a registry with a little of everything.
func game() *btxml.Registry {
	type move struct {
		To       btxml.In[point]   `port:",required"`
		MaxSpeed btxml.In[float32] `default:"1" doc:"a <b> & \"c\""`
		Steps    btxml.InOut[int]
	}
	r := btxml.NewRegistry()
	btxml.Action(r, "Move", func(p move) tree.Node {
		return tree.Script(func(c *tree.Context) { p.Steps.Set(c, p.Steps.Get(c)+int(p.MaxSpeed.Get(c))) })
	})
	btxml.Type(r, "Point", func(text string) (p point, err error) {
		_, err = fmt.Sscanf(text, "%g;%g", &p.X, &p.Y)
		return p, err
	})
	btxml.Enum(r, "Mood", map[string]mood{"Calm": 0, "Angry": 1})
	btxml.Var(r, got)
	btxml.Var(r, tree.NewWorldVar("mood", mood(1)))
	btxml.Sensor(r, "seven", func(*tree.Context) int { return 7 })
	btxml.Event(r, alarm)
	btxml.Event(r, tree.NewEvent[string]("word"))
	btxml.Pool(r, tree.NewPool[int]("seats", 1))
	btxml.Pool(r, tree.NewPool[struct{}]("door", 1))
	btxml.Cooldown(r, tree.NewWorldCooldown("bell"))
	btxml.Var(r, tree.NewVar("counts", counts{3, 4}))
	btxml.Var(r, tree.NewVar("route", []point{{3, 0}, {4, 0}}))
	btxml.Sensor(r, "names", func(*tree.Context) []struct{ Name string } { return nil })
	btxml.Func(r, "win", func(c *tree.Context) { got.Set(c, 7) })
	btxml.Func(r, "count", func(c *tree.Context, elapsed time.Duration) { got.Set(c, 7*int(elapsed/bttest.DefaultStep)) })
	return r
}

// quickOrLong returns its second argument if KAIWARE_LONG is set, as it is in CI.
func quickOrLong[T any](quick, long T) T {
	if os.Getenv("KAIWARE_LONG") != "" {
		return long
	}
	return quick
}
