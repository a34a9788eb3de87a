package bttest_test

import (
	"fmt"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// The files of docs/testing.md.
var trees = fstest.MapFS{
	"guard.xml": {Data: []byte(`<root BTCPP_format="4">
  <BehaviorTree ID="Guard">
    <Priority>
      <Case name="hurt" if="hp &lt; 3"><Flee/></Case>
      <Sequence name="patrol">
        <PickPost post="{post}"/>
        <WalkTo post="{post}"/>
        <Sleep msec="2s"/>
      </Sequence>
    </Priority>
  </BehaviorTree>
</root>
`)},
	"guard.scenario": {Data: []byte(`
# Steps before the first scenario begin each one.
assume PickPost succeeds with post=2

scenario it rests at each post
  WalkTo succeeds after 5s
  expect WalkTo is running
  wait 5s
  expect Sleep is running
  expect post == 2

scenario it flees when it is hurt
  wait 1s
  set hp = 2
  expect Flee is running
  expect patrol has been aborted
`)},
}

func guardNodes() *btxml.Registry {
	nodes := btxml.NewRegistry()
	btxml.Var(nodes, tree.NewVar("hp", 10))
	btxml.Action(nodes, "PickPost", func(p struct{ Post btxml.Out[int] }) tree.Node {
		return tree.Script(func(c *tree.Context) { p.Post.Set(c, 1+tree.Env[int](c)) })
	})
	btxml.Action(nodes, "WalkTo", func(struct{ Post btxml.In[int] }) tree.Node { return tree.Sleep(time.Minute) })
	nodes.Action("Flee", crash)
	return nodes
}

const level = 1

func TestGuard(t *testing.T) {
	var coverage bttest.Coverage
	bttest.Scenarios{
		Registry: guardNodes(),
		Replace:  map[string]tree.Node{"Flee": tree.Sleep(time.Hour)},
		Coverage: &coverage,
		New: func(t *testing.T, brain *tree.Tree) *bttest.Harness {
			return bttest.NewWith(t, systems.Config{Env: level}, brain, Hunger)
		},
	}.Run(t, trees, ".")
	coverage.Require(t, 100)
}

func ExampleCoverage() {
	t := new(fakeT) // in a test, its *testing.T
	brain := tree.Fallback(tree.Condition("IsFed", func(*tree.Context) bool { return true }), eat)

	var coverage bttest.Coverage
	h := bttest.New(t, brain, Hunger)
	h.Cover(&coverage)
	h.Tick()

	fmt.Println(coverage.Percent())
	// Output: 50
}
