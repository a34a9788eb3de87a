package btxml_test

import (
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func Example() {
	files := fstest.MapFS{"guard.xml": {Data: []byte(`
<root BTCPP_format="4">
  <BehaviorTree ID="Guard">
    <Sequence>
      <Walk speed="2.5" distance="{walked}"/>
      <Sleep msec="500" _skipIf="walked &lt; 10"/>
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
	if err != nil {
		log.Fatal(err)
	}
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
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dog.Name())
	// Output: Dog
}

func ExampleCheck() {
	files := fstest.MapFS{"nap.xml": {Data: []byte(`<root BTCPP_format="4">
  <BehaviorTree ID="Nap">
    <Sequense>
      <Repeat num_cycles="twice"><Sleep mesc="500"/></Repeat>
    </Sequense>
  </BehaviorTree>
</root>`)}}
	fmt.Println(btxml.Check(files, "nap.xml"))
	// Output:
	// nap.xml:3:5: there is no node "Sequense"; did you mean "Sequence"?
	// nap.xml:4:27: num_cycles: "twice" is not a valid int: write a whole number
	// nap.xml:4:41: Sleep has no port "mesc"; did you mean "msec"?
}

func ExampleRegistry_WriteModel() {
	reg := btxml.NewRegistry()
	reg.Action("Rest", tree.AlwaysSuccess())
	if err := reg.WriteModel(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
