package inspector

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	scared = tree.NewVar("scared", false)
	alert  = tree.NewVar("alert", false)
	health = tree.NewVar("health", 80)
	noise  = tree.NewEvent[int]("Noise")

	outside = image.Pt(-50, 300)
)

type meal struct{ bites int }

func busy(name string) tree.Node {
	return tree.Do(name, func(*tree.Context) tree.Status { return tree.Running })
}

// sheep flees when it is scared, and otherwise runs an errand or grazes.
func sheep() *tree.Tree {
	graze := tree.Action("Graze", tree.Hooks[meal]{Update: func(_ *tree.Context, m *meal) tree.Status {
		m.bites++
		return tree.Running
	}})
	return tree.MustCompile(tree.ReactiveFallback(
		tree.ReactiveSequence(tree.Condition("Scared", scared.Get), busy("Flee")).Named("escape"),
		tree.Graft("errand"),
		tree.Timeout(time.Hour, graze),
	), tree.Name("sheep"), scared, noise)
}

const guardXML = `<Priority>
	<Case name="survive" if="health &lt; 20"><Sleep name="hide" msec="60000"/></Case>
	<Case if="alert"><AlwaysSuccess/></Case>
	<Sequence name="rounds">
		<Sleep name="rest" msec="500" _skipIf="health > 50"/>
		<LoopInt queue="1;2" value="{post}"><Sleep name="stand" msec="5000"/></LoopInt>
	</Sequence>
</Priority>`

// load makes a tree of an element, which may use the variables alert and health.
func load(tb testing.TB, element string) *tree.Tree {
	tb.Helper()
	registry := btxml.NewRegistry()
	btxml.Var(registry, alert)
	btxml.Var(registry, health)
	file := `<root BTCPP_format="4"><BehaviorTree ID="Guard">` + element + `</BehaviorTree></root>`
	t, err := btxml.Load(fstest.MapFS{"guard.xml": {Data: []byte(file)}}, "guard.xml", registry)
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

// thousand has 1,000 nodes, of which only the leaf Leaf900 keeps running.
func thousand() *tree.Tree {
	var groups []tree.Node
	for g := range 111 {
		var leaves []tree.Node
		for i := 9 * g; i < 9*g+8; i++ {
			leaves = append(leaves, tree.Do(fmt.Sprint("Leaf", i), func(*tree.Context) tree.Status {
				if i == 900 {
					return tree.Running
				}
				return tree.Success
			}))
		}
		groups = append(groups, tree.Sequence(leaves...))
	}
	return tree.MustCompile(tree.Sequence(groups...).Named("all"), tree.Name("thousand"))
}

// A rig is a game with an open inspector, and a user who goes by what it shows.
type rig struct {
	*Inspector
	tb     testing.TB
	screen image.Rectangle
	ran    int // frames of the game's own systems
}

func newRig(tb testing.TB, config systems.Config) *rig {
	tb.Helper()
	if config.OnError == nil {
		config.OnError = func(err error) { tb.Error(err) }
	}
	bt, err := systems.NewBehaviorSystem(donburi.NewWorld(), config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(bt.Close)
	r := &rig{Inspector: New(bt), tb: tb, screen: image.Rect(0, 0, 1280, 720)}
	r.SetOpen(true)
	return r
}

// watching returns a rig whose one agent is selected and has had a tick.
func watching(tb testing.TB, t *tree.Tree) (*rig, tree.Agent) {
	tb.Helper()
	r := newRig(tb, systems.Config{})
	agent := r.spawn(t)
	r.Select(agent.Entity())
	r.run(1)
	return r, agent
}

func (r *rig) spawn(t *tree.Tree) tree.Agent {
	entry := r.bt.World().Entry(r.bt.World().Create(components.BTAgent))
	components.BTAgent.SetValue(entry, components.BTAgentData{Tree: t})
	return r.bt.Agent(entry)
}

func (r *rig) ok(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

// frame also checks that the game and the trees stand still together.
func (r *rig) frame(mouse mouseState) {
	r.tb.Helper()
	r.update(mouse)
	held, before := r.HoldsFrame(), r.bt.Now()
	r.bt.Step(time.Second / 10)
	if still := r.bt.Now() == before; held != r.HoldsFrame() || held != still && !r.control.ended {
		r.tb.Fatalf("HoldsFrame said %v and then %v, and the trees stood still: %v", held, r.HoldsFrame(), still)
	}
	if !held {
		r.ran++
	}
	if r.open {
		r.compose(placeIn(r.screen, 1))
	}
}

// run returns on how many of the frames the game ran.
func (r *rig) run(frames int) int {
	r.tb.Helper()
	before := r.ran
	for range frames {
		r.frame(mouseState{at: outside})
	}
	return r.ran - before
}

// find returns the middle of the first text that starts so.
func (r *rig) find(text string) image.Point {
	r.tb.Helper()
	for _, s := range r.canvas.shapes {
		if strings.HasPrefix(s.text, text) {
			return s.box.Min.Add(s.box.Size().Div(2))
		}
	}
	r.tb.Fatalf("no %q in\n%s", text, r.text())
	return outside
}

func (r *rig) clickAt(p image.Point) {
	r.tb.Helper()
	r.frame(mouseState{at: p, click: true, down: true})
	r.frame(mouseState{at: p})
}

func (r *rig) click(text string) {
	r.tb.Helper()
	r.clickAt(r.find(text))
}

func (r *rig) clickGutter(node string) {
	r.tb.Helper()
	r.clickAt(image.Pt(10, r.find(node).Y))
}

func (r *rig) clickHinted(hint string) {
	r.tb.Helper()
	at := slices.IndexFunc(r.canvas.spots, func(s spot) bool { return s.hint == hint })
	if at < 0 {
		r.tb.Fatalf("nothing has the hint %q", hint)
	}
	r.clickAt(r.canvas.spots[at].box.Min)
}

// text returns what the panel says, line by line, with a word for each status icon.
func (r *rig) text() string {
	words := map[*icon]string{playIcon: "[running]", tickIcon: "[success]", crossIcon: "[failure]", stopIcon: "[aborted]", alertIcon: "[alert]"}
	shapes := slices.Clone(r.canvas.shapes)
	middle := func(s shape) int { return s.box.Min.Y + s.box.Max.Y }
	slices.SortStableFunc(shapes, func(a, b shape) int { return (middle(a)-middle(b))*1000 + a.box.Min.X - b.box.Min.X })
	var out strings.Builder
	line := 0
	for _, s := range shapes {
		if word := s.text + words[s.icon]; word != "" {
			if middle(s) != line {
				out.WriteString("\n")
			}
			line = middle(s)
			out.WriteString(word + " ")
		}
	}
	return out.String()
}

func (r *rig) shows(texts ...string) {
	r.tb.Helper()
	for _, text := range texts {
		if !strings.Contains(r.text(), text) {
			r.tb.Fatalf("no %q in\n%s", text, r.text())
		}
	}
}

func (r *rig) hides(text string) {
	r.tb.Helper()
	if strings.Contains(r.text(), text) {
		r.tb.Fatalf("%q is in\n%s", text, r.text())
	}
}

func (r *rig) want(what string, holds bool) {
	r.tb.Helper()
	if !holds {
		r.tb.Fatalf("want %s; the panel has\n%s", what, r.text())
	}
}
