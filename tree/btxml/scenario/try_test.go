package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const triedXML = `<root BTCPP_format="4">
<BehaviorTree ID="Guard">
  <Sniff prey="{prey}" gap="{gap}">
    <StateMachine>
      <State name="calm" on="alarm -> afraid" when="danger(hunger) > 2 -> afraid">
        <Priority>
          <Case name="hunt" if="hunger >= 2 &amp;&amp; gap &lt; 95">
            <Sequence><Pose/><Timeout msec="200"><Chase prey="{prey}"/></Timeout><Script code="hunger = 0"/></Sequence>
          </Case>
          <Case name="go home" if="is_night || home.X > 2"><Pose name="wait"/></Case>
          <ReactiveFallback>
            <SeesEnemy/>
            <Sequence><Chance probability="0.7"><Pose/></Chance><RandomSleep msec="100" variation_msec="90"/><Script code="hunger += 1"/></Sequence>
          </ReactiveFallback>
        </Priority>
      </State>
      <State name="afraid"><Parallel><Chase prey="{prey}"/><WaitUntil if="word == 'all # clear'"/></Parallel></State>
    </StateMachine>
  </Sniff>
</BehaviorTree>
<TreeNodesModel>
  <Decorator ID="Sniff"><output_port name="prey" type="Entity"/><output_port name="gap" type="double"/></Decorator>
  <Action ID="Chase"><input_port name="prey" type="Entity"/></Action>
  <Action ID="Pose"/>
  <Condition ID="SeesEnemy"/>
</TreeNodesModel>
<Vocabulary>
  <Variable name="hunger" type="int"/>
  <Variable name="word" type="std::string"/>
  <Variable name="home" type="Spot"/>
  <Sensor name="is_night" type="bool"/>
  <Event name="alarm" type="Spot"/>
  <ScriptFunction name="danger" type="int"><Argument name="of" type="int"/></ScriptFunction>
  <Type name="Spot" kind="struct"><Field name="X" type="double"/></Type>
</Vocabulary>
</root>`

// A tryRig is a try, and its world.
type tryRig struct {
	*Try
	t     *testing.T
	files fstest.MapFS
	world World
}

func newTryRig(t *testing.T, xml string) *tryRig {
	t.Helper()
	r := &tryRig{t: t, files: fstest.MapFS{"my guard.xml": {Data: []byte(xml)}}}
	var err error
	if r.Try, err = NewTry(btxml.Source{FS: r.files, Name: "my guard.xml"}); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *tryRig) begin() {
	r.t.Helper()
	var err error
	if r.world, err = NewWorld(r.Tree()); err == nil {
		err = r.Begin(r.world.World, r.world.Agent)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *tryRig) runFrames(n int) {
	for range n {
		_ = r.world.Step() // the try notes any fault
		r.AfterFrame()
	}
}

// traceText returns all that a trace has, with entities by their names.
func traceText(trace *tree.Trace, r *run) string {
	var lines []string
	for _, s := range trace.Take() {
		values := append([]tree.NamedValue{{Name: s.Name, Value: s.Value}}, s.Reads...)
		lines = append(lines, fmt.Sprint(s.Time, s.Kind, s.Node.Path(), s.Status, r.formatValues(values)))
	}
	snapshot, _ := r.Agent.Peek()
	return strings.Join(lines, "\n") + r.formatValues(snapshot.Variables)
}

// randomTryStep returns a step, which may have a mistake.
func randomTryStep(random *rand.Rand, leaves []Leaf) string {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	leaf, entity := leaves[random.IntN(len(leaves))], pick("lamb", "ewe", "nobody", "self")
	return pick(
		"set hunger = "+pick("0", "2", "7", "lots"),
		"set is_night = "+pick("true", "false", "false"),
		"set home.X = "+pick("0", "0", "3"),
		"set danger() = "+pick("0", "0", "3"),
		"set word = "+pick(`"all # clear"`, "it's", `'"'`, "a # comment"),
		"set prey = "+entity,
		pick("send alarm", "send alarm with X=1", "send alram", "remove lamb", "remove ewe"),
		"Sniff runs with prey="+entity+" gap="+pick("50", "200", "far"),
		leaf.Name+pick(" succeeds now", " fails now"),
		leaf.Name+pick(" succeeds now", " fails now"),
		pick(leaf.Name, leaf.Kind)+pick(" succeeds", " fails", " runs", " runs", " succeeds after 50ms"),
	)
}

func TestATryReplaysExactlyAsAScenario(t *testing.T) {
	r := newTryRig(t, triedXML)
	suite := Suite{FS: r.files}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		r.begin()
		tried, _ := r.world.Agent.Trace()
		for range random.IntN(40) {
			_ = r.Do(randomTryStep(random, r.Leaves())) // a mistake must leave no mark
			r.runFrames([]int{0, 0, 1, 1, 2, 9}[random.IntN(6)])
		}
		if seed%10 == 0 {
			r.runFrames(1)
			_ = r.Do("remove self")
		}
		r.runFrames(1)
		file, err := r.Text("my guard.xml", "Guard", "it replays")
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		scenarios, err := parseFile("tried.scenario", file)
		var replayed *tree.Trace
		if err == nil {
			err = suite.Run(scenarios[0], func(compiled *tree.Tree) (World, error) {
				world, err := NewWorld(compiled)
				replayed, _ = world.Agent.Trace()
				return world, err
			})
		}
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, file)
		}
		l, _ := suite.load(scenarios[0], nil)
		if got, want := traceText(replayed, l.current), traceText(tried, r.run); got != want {
			t.Fatalf("seed %d:\n%s\nreplays as\n%s\nand was\n%s", seed, file, got, want)
		}
	}
}

func TestATryRefusesStepsThatWouldNotReplay(t *testing.T) {
	r := newTryRig(t, triedXML)
	r.begin()
	r.runFrames(1)
	for _, c := range [][2]string{
		{"", "this is no step"},
		{"wait 2s", "only a scenario file"},
		{"expect hunger == 0", "only a scenario file"},
		{"scenario: succeeds", "only a scenario file"},
		{"set word = a\nremove self", "one line"},
		{"set word = \xff", "one line"},
		{"set word = " + strings.Repeat("a", maxLineBytes), "one line"},
		{"Chase succeeds now", "Chase is not running"},
		{"Sniff runs with prey=lamb gap=far", `"far"`},
		{"remove lamb", "no earlier step names"},
	} {
		if err := r.Do(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, want %q", c[0], err, c[1])
		}
	}
	if _, err := r.Text("a.xml", "", "nothing has changed"); err != nil || !slices.Equal(r.Steps(), []string{"wait"}) {
		t.Errorf("got %q and %v, want only a wait", r.Steps(), err)
	}
}

func TestATrysTitleIsReadBackOrRefused(t *testing.T) {
	r := newTryRig(t, triedXML)
	r.begin()
	r.runFrames(1)
	for title, isWritten := range map[string]bool{
		"it's #1": true, `"quoted"`: true, "# first": true, "<b>\nexpect nothing": true,
		" ": false, "a\x00b": false, `it's " # both ' #`: false,
	} {
		file, err := r.Text("a.xml", "", title)
		if scenarios, _ := parseFile("a.scenario", file); (err == nil) != isWritten || isWritten && scenarios[0].Title != strings.Join(strings.Fields(title), " ") {
			t.Errorf("%q: got %v and\n%s", title, err, file)
		}
	}
}

func TestATryWithAFaultIsNoScenario(t *testing.T) {
	r := newTryRig(t, strings.Replace(triedXML, "hunger >= 2", "1 / hunger >= 2", 1))
	r.begin()
	r.runFrames(1)
	if _, err := r.Text("a.xml", "", "it divides"); err == nil || !strings.Contains(err.Error(), "has had an error") {
		t.Errorf("got %v, want the fault", err)
	}
}
