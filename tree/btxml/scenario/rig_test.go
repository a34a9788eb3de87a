package scenario_test

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"testing/fstest"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

type (
	mood  int
	point struct{ X, Y float64 }
	hit   struct {
		Damage int
		From   donburi.Entity
		At     point
		Mood   mood
	}
	colour struct{ Name string }
)

// game returns a registry with one of everything that a model can describe. Its leaves do what stand-ins do unless told otherwise.
func game() *btxml.Registry {
	r := btxml.NewRegistry()
	btxml.Enum(r, "Mood", map[string]mood{"calm": 0, "cross": 1})
	btxml.Type(r, "Colour", func(text string) (colour, error) { return colour{text}, nil })
	btxml.Var(r, tree.NewVar("hp", 10))
	btxml.Var(r, tree.NewVar("name", "Rex"))
	btxml.Var(r, tree.NewVar("rest", 1500*time.Millisecond))
	btxml.Var(r, tree.NewVar("mood", mood(1)))
	btxml.Var(r, tree.NewVar("home", point{}))
	btxml.Var(r, tree.NewVar("coat", colour{}))
	btxml.Var(r, tree.NewVar("target", donburi.Null))
	btxml.Var(r, tree.NewVar("stops", []int(nil)))
	btxml.Var(r, tree.NewVar("moods", []mood(nil)))
	btxml.Var(r, tree.NewWorldVar("kills", 0))
	btxml.Sensor(r, "hunger", func(*tree.Context) float64 { return 0 })
	btxml.Sensor(r, "last_hit", func(*tree.Context) *hit { return &hit{} })
	btxml.Event(r, tree.NewEvent[struct{}]("bell"))
	btxml.Event(r, tree.NewEvent[int]("noise"))
	btxml.Event(r, tree.NewEvent[hit]("hit"))
	btxml.Pool(r, tree.NewPool[int]("sites", 1))
	btxml.Pool(r, tree.NewPool[point]("tiles", 1))
	btxml.Pool(r, tree.NewPool[mood]("rooms", 1))
	btxml.Pool(r, tree.NewPool[struct{}]("door", 0))
	btxml.Cooldown(r, tree.NewCooldown("shout"))
	btxml.Func(r, "look", func(*tree.Context) {})
	btxml.ScriptFunc(r, "distance", func(*tree.Context, struct{ To donburi.Entity }) float64 { return 0 })

	forever := tree.Do("forever", func(*tree.Context) tree.Status { return tree.Running })
	r.Action("Walk", forever)
	r.Action("Fight", forever)
	r.Condition("Sees", tree.Condition("never", func(*tree.Context) bool { return false }))
	btxml.Action(r, "Find", func(struct {
		Site  btxml.Out[int]
		Where btxml.Out[point]
		Near  btxml.In[point]
	}) tree.Node {
		return forever
	})
	btxml.Decorator(r, "Watch", func(_ struct{ Foe btxml.Out[donburi.Entity] }, child tree.Node) tree.Node {
		return tree.Sequence(child)
	})
	btxml.Control(r, "InTurn", func(_ struct{}, children []tree.Node) tree.Node { return tree.Sequence(children...) })
	return r
}

var model = sync.OnceValue(func() []byte {
	var text bytes.Buffer
	if err := game().WriteModel(&text); err != nil {
		panic(err)
	}
	return text.Bytes()
})

// folder has t.xml, whose nodes begin in its second line, t.scenario and the model of game.
func folder(nodes, scenarios string) fstest.MapFS {
	return fstest.MapFS{
		"t.xml":      {Data: []byte(`<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">` + "\n" + nodes + "</BehaviorTree></root>")},
		"t.scenario": {Data: []byte(scenarios)},
		"nodes.xml":  {Data: model()},
	}
}

// sub ends one tree of a file and begins another.
func sub(id string) string { return `</BehaviorTree><BehaviorTree ID="` + id + `">` }

func withModel(files fs.FS) *scenario.Suite {
	return &scenario.Suite{FS: files, Options: func(string) []btxml.Option {
		return []btxml.Option{btxml.Models(btxml.Source{FS: files, Name: "nodes.xml"})}
	}}
}

// suites returns a suite for each way in which the names of a tree can be known.
func suites(files fs.FS) map[string]*scenario.Suite {
	standIns := btxml.NewRegistry()
	standIns.StandIns(btxml.Source{FS: files, Name: "nodes.xml"}, func(string, []tree.Node) tree.Node { return tree.AlwaysSuccess() })
	return map[string]*scenario.Suite{"model": withModel(files), "game": {FS: files, Registry: game()}, "stand-ins": {FS: files, Registry: standIns}}
}

// run returns the errors of all the scenarios in t.scenario.
func run(s *scenario.Suite) error {
	scenarios, err := scenario.Read(s.FS, "t.scenario")
	for _, one := range scenarios {
		err = errors.Join(err, s.Run(one, scenario.NewWorld))
	}
	return err
}

// lines makes a scenario of steps that are separated by " | ". The first is in line 2.
func lines(steps string) string { return "scenario s\n" + strings.ReplaceAll(steps, " | ", "\n") }
