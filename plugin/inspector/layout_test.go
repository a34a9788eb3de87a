package inspector

import (
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2/text/v2"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// awkward is deep, and has long names with characters that the font lacks.
func awkward() *tree.Tree {
	long := strings.Repeat("羊 wide\n", 30)
	node := busy(long)
	for range 60 {
		node = tree.Sequence(tree.AlwaysSuccess(), node).Named(long)
	}
	return tree.MustCompile(node, tree.Name(long), tree.NewVar(long, long))
}

func TestNothingOverlapsWhateverIsClicked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []image.Point{{1280, 720}, {640, 480}, {320, 240}, {3840, 2160}, {90, 2000}, {2000, 130}, {1, 1}} {
		r, _ := watching(t, awkward())
		r.spawn(sheep())
		r.spawn(thousand())
		r.spawn(load(t, guardXML))
		r.screen = image.Rectangle{Max: size}
		for range 300 {
			if spots := r.canvas.spots; len(spots) > 0 {
				at := spots[random.IntN(len(spots))].box.Min
				r.frame(mouseState{at: at, down: true, click: random.IntN(2) == 0, notches: float64(random.IntN(9) - 4)})
			}
			r.SetOpen(true)
			r.run(2) // the second has no tooltip, which is meant to lie on top
			r.checkLayout()
		}
	}
}

func (r *rig) checkLayout() {
	r.tb.Helper()
	var marks []shape
	for _, s := range r.canvas.shapes {
		if !s.box.In(r.canvas.bounds.Rectangle) || s.font != nil && s.font.width(s.text) > s.box.Dx() {
			r.tb.Fatalf("on a screen of %v, %+v sticks out", r.screen, s)
		}
		if s.font == nil && s.icon == nil {
			continue
		}
		for _, other := range marks {
			if s.box.Overlaps(other.box.Rectangle) {
				r.tb.Fatalf("on a screen of %v, %+v overlaps %+v", r.screen, s, other)
			}
		}
		marks = append(marks, s)
	}
}

func TestCutTextShowsWholeOnHover(t *testing.T) {
	r, _ := watching(t, tree.MustCompile(busy("Start "+strings.Repeat("middle ", 30)+"end羊")))
	r.shows(ellipsis)
	r.hides(`end\u7f8a`)
	r.frame(mouseState{at: r.find("Start ")})
	r.shows(`end\u7f8a`)
}

func TestParametersGiveWayToTheLabel(t *testing.T) {
	params := strings.Repeat("range=300 ", 9) + "last"
	r, _ := watching(t, tree.MustCompile(busy("Service").WithParams(params).Named("Sniff")))
	for _, tab := range []string{"Crowd", "Agent"} {
		r.click(tab)
		r.shows(ellipsis + `) "Sniff"`)
	}
	r.want("the label in the tree and in the history", strings.Count(r.text(), `"Sniff"`) == 2)
	r.hides("last")
	r.frame(mouseState{at: r.find("Service(")})
	r.shows("last")

	r.click("Crowd")
	r.click("Profile")
	r.shows(`Service "Sniff"`)
}

func TestAConditionIsCutLast(t *testing.T) {
	c := caption{name: "Case", condition: "health < 20", params: "aborts: self", label: ` "survive"`}
	for _, want := range []string{
		`Case(health < 20, aborts: self) "survive"`,
		`Case(health < 20, abo…) "survive"`,
		`Case(health < 20) "sur…`,
		`Case(health < 20)`,
		`C…(health < 20)`,
		`health < 20`,
	} {
		if got := c.fit(body, body.width(want)+2); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAllElseOnALineGivesWayToItsCondition(t *testing.T) {
	for _, c := range []struct {
		screen    image.Point
		condition string
	}{
		{image.Pt(1280, 720), "health > 10 and health != 33 and health != 44 and !alert"},
		{image.Pt(320, 240), "health > 1 and !alert"},
	} {
		condition := strings.ReplaceAll(c.condition, "and", "&&")
		r, agent := watching(t, load(t, `<Priority><Case name="a label that is quite long" aborts="self" if="`+
			strings.ReplaceAll(condition, "&", "&amp;")+`"><Sleep msec="900"/></Case></Priority>`))
		r.screen = image.Rectangle{Max: c.screen}
		r.click("Crowd")
		r.run(1)
		r.shows(condition)
		r.ok(alert.Write(agent, true))
		r.click("Agent")
		r.run(1)
		if r.canvas.compact {
			r.click("History")
			r.run(1)
		}
		nodes, history, _ := strings.Cut(r.text(), "History")
		r.want("the condition in the tree and in the history", strings.Contains(nodes, condition) && strings.Contains(history, condition))
	}
}

func TestATinyScreenShowsRowsAndTheGame(t *testing.T) {
	r, _ := watching(t, sheep())
	r.screen = image.Rect(0, 0, 320, 240)
	r.run(1)
	r.shows("ReactiveFallback", "[failure] Scared", "Flee", "Graft(errand)", "[running] Graze {bites: 2}")
	r.want("a third of the screen left", r.place.bounds.Min.X > 320/3)
	r.clickHinted("Pause")
	r.want("a pause", r.IsPaused())
	r.click("Variables")
	r.shows("scared false", "[running] Graze")
	r.click("History")
	r.shows("0.10 s [running] Graze", "[running] Graze {bites: 2}")
	r.click("Crowd")
	r.shows("Fold Unfold", "Graft(errand)")
	r.click("Heap")
	r.shows("Class Blocks Pages \n8 B")

	r.screen = image.Rect(0, 0, 1280, 720)
	r.click("Agent")
	r.shows("scared false", "Started Graze")
}

func TestANarrowPanelIsLegible(t *testing.T) {
	r := newRig(t, systems.Config{})
	r.screen = image.Rect(0, 0, 800, 480)
	r.run(1)
	r.shows("Running [success] Success [failure] Failure Skipped [aborted] Aborted ")
	r.click("Crowd")
	r.hides(ellipsis)
	r.click("Heap")
	r.hides(ellipsis)
	r.want("room for any size under In use", r.find("Peak").X-r.find("In use").X > strong.width("1023.9 KiB"))
}

func TestWidthsAreThoseOfTheDrawnText(t *testing.T) {
	for _, f := range []*font{body, strong, small, heading, large} {
		for _, s := range []string{"AVATAR To office fly", `Timeout(5s) "chase" …`, "Žluťoučký овца µs", "羊\t\xff🐑"} {
			s = f.spell(s)
			if pixels, _ := text.Measure(s, f.face(smallestScale), 0); pixels/smallestScale > float64(f.width(s))+0.5 {
				t.Errorf("at the smallest scale, %q measures %v and is drawn %v pixels wide", s, f.width(s), pixels)
			}
			for scale := 1.0; scale <= 3; scale += 0.25 {
				pixels, _ := text.Measure(s, f.face(scale), 0)
				drawn, room := pixels/scale, float64(f.width(s))
				if drawn > room+0.5 || drawn < 0.95*room-1 {
					t.Errorf("at a scale of %v, %q measures %v and is drawn %v wide", scale, s, room, drawn)
				}
			}
		}
	}
}

func BenchmarkFrameWithAThousandNodes(b *testing.B) {
	r, _ := watching(b, thousand())
	for b.Loop() {
		r.run(1)
	}
}
