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
	for _, size := range []image.Point{{1280, 720}, {640, 480}, {320, 240}, {90, 2000}, {2000, 130}, {1, 1}} {
		r, _ := watching(t, awkward())
		r.spawn(sheep())
		r.spawn(thousand())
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
		r.shows(ellipsis + ` "Sniff"`)
	}
	r.want("the label in the tree and in the history", strings.Count(r.text(), `"Sniff"`) == 2)
	r.hides("last")
	r.frame(mouseState{at: r.find("Service(")})
	r.shows("last")

	r.click("Crowd")
	r.click("Profile")
	r.shows(`Service "Sniff"`)
}

func TestNarrowestPanelIsLegible(t *testing.T) {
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

func TestPlacement(t *testing.T) {
	for _, c := range []struct {
		screen image.Point
		device float64
		width  int
		scale  float64
	}{
		{image.Pt(1280, 720), 1, 440, 1},
		{image.Pt(1280, 720), 2, 440, 1},
		{image.Pt(2560, 1440), 2, 880, 2},
		{image.Pt(2560, 1440), 1, 440, 1},
		{image.Pt(1920, 1080), 1.5, 660, 1.5},
		{image.Pt(640, 480), 1, 320, 1},
		{image.Pt(200, 200), 1, 200, 1},
	} {
		p := placeIn(image.Rectangle{Max: c.screen}, c.device)
		if p != (placement{image.Rect(c.screen.X-c.width, 0, c.screen.X, c.screen.Y), c.scale}) || p.toScreen(p.area()) != p.bounds {
			t.Errorf("%+v: got %+v", c, p)
		}
		if !p.toPanel(p.bounds.Max.Sub(image.Pt(1, 1))).In(p.area().Rectangle) || p.toPanel(p.bounds.Min.Sub(image.Pt(1, 0))).X >= 0 {
			t.Errorf("%+v: the mouse does not find the panel's edges", c)
		}
	}
}

func BenchmarkFrameWithAThousandNodes(b *testing.B) {
	r, _ := watching(b, thousand())
	for b.Loop() {
		r.run(1)
	}
}
