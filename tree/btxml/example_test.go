package btxml_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"strings"
	"testing/fstest"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const guardXML = `
<root BTCPP_format="4">
  <BehaviorTree ID="Guard">
    <Sequence>
      <Say text="Who goes there?"/>
      <Sleep msec="500"/>
      <Say text="Only the wind." times="2"/>
    </Sequence>
  </BehaviorTree>
</root>
`

type sayPorts struct {
	Text  btxml.In[string] `port:",required" doc:"What to say."`
	Times btxml.In[int]    `default:"1"`
}

func sayAloud(p sayPorts) tree.Node {
	return tree.Do("", func(c *tree.Context) tree.Status {
		for range p.Times.Get(c) {
			fmt.Println(p.Text.Get(c))
		}
		return tree.Success
	})
}

func Example() {
	files := folderWith("guard.xml", guardXML) // or an embed.FS, or os.DirFS

	nodes := btxml.NewRegistry()
	btxml.Action(nodes, "Say", sayAloud)
	guard, err := btxml.Load(files, "guard.xml", nodes)
	exitOn(err)

	bt, _ := startAgent(guard)
	defer bt.Close()
	bt.Step(time.Second)
	bt.Step(time.Second)
	// Output:
	// Who goes there?
	// Only the wind.
	// Only the wind.
}

func ExampleType() {
	nodes := btxml.NewRegistry()

	type Gait int
	type Point struct{ X, Y float64 }
	btxml.Enum(nodes, "Gait", map[string]Gait{"STROLL": 0, "RUN": 1})
	btxml.Type(nodes, "Point", func(text string) (p Point, err error) {
		_, err = fmt.Sscanf(text, "%g;%g", &p.X, &p.Y)
		return p, err
	})

	type walkPorts struct {
		To   btxml.In[Point]
		Gait btxml.In[Gait]
	}
	btxml.Action(nodes, "Walk", func(p walkPorts) tree.Node {
		return tree.Script(func(c *tree.Context) { fmt.Println(p.To.Get(c), p.Gait.Get(c)) })
	})

	bt, _ := startAgent(loadBranch(nodes, `
<Walk to="3;4.5" gait="RUN"/>
`))
	defer bt.Close()
	bt.Step(time.Second)
	// Output: {3 4.5} 1
}

func ExampleMain() {
	files := fstest.MapFS{
		"village.btproj": {Data: []byte(`<root BTCPP_format="4"><include path="npc/baker.xml"/></root>`)},
		"npc/greet.xml": {Data: []byte(`<root BTCPP_format="4">
			<BehaviorTree ID="Greet"><Say text="{words}"/></BehaviorTree></root>`)},
		"npc/baker.xml": {Data: []byte(`
<root BTCPP_format="4">
  <include path="greet.xml"/>
  <BehaviorTree ID="Baker">
    <SubTree ID="Greet" words="Fresh bread!"/>
  </BehaviorTree>
</root>
`)},
	}
	nodes := talkingNodes()
	baker, err := btxml.Load(files, "village.btproj", nodes, btxml.Main("Baker"))
	exitOn(err)

	bt, _ := startAgent(baker)
	defer bt.Close()
	bt.Step(time.Second)
	// Output: Fresh bread!
}

func ExampleVar() {
	nodes := btxml.NewRegistry()
	nodes.Action("Shoot", tree.AlwaysSuccess())

	body := donburi.NewComponentType[struct{ Health int }]()
	mode := tree.NewVar("mode", "IDLE")
	btxml.Var(nodes, mode)
	btxml.Sensor(nodes, "health", func(c *tree.Context) int { return tree.Component(c, body).Health })

	bt, entry := startAgent(loadBranch(nodes, `
<Sequence _skipIf="health < 30 || mode == 'FLEE'">
  <Script code="shots := 0; mode = 'ATTACK'"/>
  <Shoot _onSuccess="shots += 1"/>
</Sequence>
`), body)
	defer bt.Close()
	for _, health := range []int{20, 80} {
		body.Get(entry).Health = health
		bt.Step(time.Second)
		now, err := mode.Read(bt.Agent(entry))
		exitOn(err)
		fmt.Println(health, now)
	}
	// Output:
	// 20 IDLE
	// 80 ATTACK
}

func ExampleEvent() {
	nodes := talkingNodes()
	noise := tree.NewEvent[string]("noise")
	btxml.Event(nodes, noise)

	bt, entry := startAgent(loadBranch(nodes, `
<Sequence>
  <WaitForEvent event="noise" into="{what}"/>
  <Say text="{what}"/>
</Sequence>
`))
	defer bt.Close()
	bt.Step(time.Second)
	noise.Send(bt.Agent(entry), "a twig snaps")
	bt.Step(time.Second)
	// Output: a twig snaps
}

func Example_gameNodes() {
	nodes := btxml.NewRegistry()
	for _, name := range []string{"Flee", "Eat", "Doze", "Wander", "Patrol", "Chase"} {
		nodes.Action(name, tree.Do(name, func(*tree.Context) tree.Status {
			fmt.Println(name)
			return tree.Running
		}))
	}
	btxml.Var(nodes, tree.NewVar("fear", 0.0))
	btxml.Var(nodes, tree.NewVar("hunger", 0.2))
	btxml.Event(nodes, tree.NewEvent[struct{}]("spotted"))
	btxml.Event(nodes, tree.NewEvent[struct{}]("lost"))

	for _, branch := range []string{`
<Priority>
  <Case if="fear > 0.5"><Flee/></Case>
  <Case if="hunger > 0.8" aborts="lower"><Eat/></Case>
  <Utility margin="0.1">
    <Scored score="1 - hunger"><Doze/></Scored>
    <Scored score="0.5"><Wander/></Scored>
  </Utility>
</Priority>
`, `
<StateMachine>
  <State name="calm" on="spotted -> alert"><Patrol/></State>
  <State name="alert" on="lost -> calm; spotted -> alert"><Chase/></State>
</StateMachine>
`} {
		bt, _ := startAgent(loadBranch(nodes, branch))
		bt.Step(time.Second)
		bt.Close()
	}
	// Output:
	// Doze
	// Patrol
}

func ExampleRegistry_WriteModel() {
	nodes := talkingNodes()
	var model bytes.Buffer
	if err := nodes.WriteModel(&model); err != nil {
		log.Fatal(err)
	}

	// The model lets a tool check a file without the game's code.
	palette := btxml.Source{FS: folderWith("nodes.xml", model.String()), Name: "nodes.xml"}
	_, err := btxml.Lint(folderWith("guard.xml", guardXML), "guard.xml")
	fmt.Println(err)
	_, err = btxml.Lint(folderWith("guard.xml", guardXML), "guard.xml", btxml.Models(palette))
	fmt.Println(err)
	// Output:
	// guard.xml:4:7: there is no node "Say"; declare it in a TreeNodesModel
	// guard.xml:6:7: there is no node "Say"; declare it in a TreeNodesModel
	// <nil>
}

func ExampleLoad_mistakes() {
	careless := strings.NewReplacer("<Sleep", "<Slep", `text="Who`, `txt="Who`, `"2"`, `"twice"`).Replace(guardXML)
	_, err := btxml.Load(folderWith("guard.xml", careless), "guard.xml", talkingNodes())
	fmt.Println(err)
	// Output:
	// guard.xml:4:12: Say has no port "txt"; did you mean "text"?
	// guard.xml:5:7: there is no node "Slep"; did you mean "Sleep"?
	// guard.xml:6:41: times: "twice" is not a valid int: write a whole number
}

func ExampleOnWarning() {
	files, nodes := folderWith("guard.xml", strings.Replace(guardXML, "Who goes there?", "{greeting}", 1)), talkingNodes()

	_, err := btxml.Load(files, "guard.xml", nodes, btxml.OnWarning(func(w btxml.Warning) { fmt.Println(w) }))
	exitOn(err)
	// Output:
	// guard.xml:4:18: warning: "greeting" is read and never written; write it or, if the game does, register it with btxml.Var
}

func ExampleOut() {
	files := fstest.MapFS{"guard.xml": {Data: []byte(`
<root BTCPP_format="4">
  <BehaviorTree ID="Guard">
    <Sequence>
      <Walk speed="2.5" distance="{walked}"/>
      <Sleep msec="500" _skipIf="walked < 10"/>
    </Sequence>
  </BehaviorTree>
</root>`)}}

	type walk struct {
		Speed    btxml.In[float64] `default:"1" doc:"Meters a second."`
		Distance btxml.Out[float64]
	}
	reg := btxml.NewRegistry()
	btxml.Action(reg, "Walk", func(p walk) tree.Node {
		return tree.Do("Walk", func(c *tree.Context) tree.Status {
			p.Distance.Set(c, p.Speed.Get(c)*c.Delta().Seconds())
			return tree.Success
		})
	})
	guard, err := btxml.Load(files, "guard.xml", reg)
	exitOn(err)
	fmt.Print(guard)
	// Output:
	// 0  Sequence
	// 1    Walk(distance={walked}, speed=2.5)
	// 2    Guarded(_skipIf="walked < 10")
	// 3      Sleep(msec=500ms)
}

func ExampleSensor() {
	type mood int
	reg := btxml.NewRegistry()
	btxml.Enum(reg, "Mood", map[string]mood{"Calm": 0, "Angry": 1})
	btxml.Var(reg, tree.NewGroupVar("mood", mood(0)))
	btxml.Event(reg, tree.NewEvent[float64]("noise"))
	btxml.Sensor(reg, "night", func(c *tree.Context) bool { return c.Now().Sub(0).Hours() > 12 })
	reg.Action("Rest", tree.AlwaysSuccess())

	files := fstest.MapFS{"dog.xml": {Data: []byte(`
<root BTCPP_format="4">
  <BehaviorTree ID="Dog">
    <Priority>
      <Case if="night || mood == Angry"><SendEvent event="noise" to="group" payload="0.8"/></Case>
      <Rest/>
    </Priority>
  </BehaviorTree>
</root>`)}}
	dog, err := btxml.Load(files, "dog.xml", reg)
	exitOn(err)
	fmt.Println(dog.Name())
	// Output: Dog
}

func ExampleLint() {
	files := fstest.MapFS{"nap.xml": {Data: []byte(`<root BTCPP_format="4">
  <BehaviorTree ID="Nap">
    <Sequense>
      <Repeat num_cycles="twice"><Sleep mesc="500"/></Repeat>
    </Sequense>
  </BehaviorTree>
</root>`)}}
	_, err := btxml.Lint(files, "nap.xml")
	fmt.Println(err)
	// Output:
	// nap.xml:3:5: there is no node "Sequense"; did you mean "Sequence"?
	// nap.xml:4:27: num_cycles: "twice" is not a valid int: write a whole number
	// nap.xml:4:41: Sleep has no port "mesc"; did you mean "msec"?
}

func ExampleDiff() {
	version := func(branch string) btxml.Source {
		text := `<root BTCPP_format="4"><BehaviorTree ID="Boss">` + branch + `</BehaviorTree></root>`
		return btxml.Source{FS: folderWith("boss.xml", text), Name: "boss.xml"}
	}
	old := version(`
<Sequence>
  <RunOnce _id="reward"><DropGold/></RunOnce>
  <Cooldown msec="8000"><Roar/></Cooldown>
</Sequence>
`)
	patched := version(`<Sequence><Roar/><RunOnce _id="reward"><DropGems/></RunOnce></Sequence>`)
	losses, err := btxml.Diff(old, patched)
	exitOn(err)
	for _, l := range losses["Boss"] {
		fmt.Println(l)
	}
	// Output:
	// run of Boss/Sequence/RunOnce[0]/DropGold[0]: it is gone
	// memory of Boss/Sequence/Cooldown[1]: it is gone
}

func talkingNodes() *btxml.Registry {
	nodes := btxml.NewRegistry()
	btxml.Action(nodes, "Say", sayAloud)
	return nodes
}

func folderWith(name, text string) fs.FS {
	return fstest.MapFS{name: {Data: []byte(strings.TrimSpace(text))}}
}

// loadBranch loads a file whose only tree is the given branch.
func loadBranch(nodes *btxml.Registry, branch string) *tree.Tree {
	text := `<root BTCPP_format="4"><BehaviorTree ID="Main">` + branch + `</BehaviorTree></root>`
	loaded, err := btxml.Load(folderWith("main.xml", text), "main.xml", nodes)
	exitOn(err)
	return loaded
}

// startAgent makes a world with one agent, which runs t and has the given components.
func startAgent(t *tree.Tree, with ...donburi.IComponentType) (*systems.BehaviorSystem, *donburi.Entry) {
	world := donburi.NewWorld()
	bt, err := systems.NewBehaviorSystem(world, systems.Config{})
	exitOn(err)
	entry := world.Entry(world.Create(append(with, components.BTAgent)...))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: t})
	return bt, entry
}

func exitOn(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
