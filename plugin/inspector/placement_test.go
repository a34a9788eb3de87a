package inspector

import (
	"image"
	"math"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
)

func TestPlacement(t *testing.T) {
	for _, c := range []struct {
		screen  image.Point
		density float64
		width   int
		scale   float64
	}{
		{image.Pt(1280, 720), 1, 440, 1},
		{image.Pt(1280, 720), 2, 440, 1},
		{image.Pt(1920, 1080), 1, 440, 1},
		{image.Pt(1920, 1080), 1.5, 660, 1.5},
		{image.Pt(2560, 1440), 1, 550, 1.25},
		{image.Pt(2560, 1440), 2, 880, 2},
		{image.Pt(3840, 2160), 1, 880, 2},
		{image.Pt(3840, 2160), 3, 1320, 3},
		{image.Pt(640, 480), 1, 320, 1},
		{image.Pt(320, 240), 2, 202, smallestScale},
		{image.Pt(200, 200), 1, 200, smallestScale},
	} {
		p := placeIn(image.Rectangle{Max: c.screen}, c.density)
		if p != (placement{image.Rect(c.screen.X-c.width, 0, c.screen.X, c.screen.Y), c.scale}) || !p.bounds.In(p.toScreen(p.area())) {
			t.Errorf("%+v: got %+v", c, p)
		}
		if !p.toPanel(p.bounds.Max.Sub(image.Pt(1, 1))).In(p.area().Rectangle) || p.toPanel(p.bounds.Min.Sub(image.Pt(1, 0))).X >= 0 {
			t.Errorf("%+v: the mouse does not find the panel's edges", c)
		}
	}
}

// fitted returns a game's screen as Ebitengine fits it into a window.
func fitted(game, window image.Point) gameArea {
	scale := min(shareOf(window.X, game.X), shareOf(window.Y, game.Y))
	var geoM ebiten.GeoM
	geoM.Scale(scale, scale)
	geoM.Translate((float64(window.X)-scale*float64(game.X))/2, (float64(window.Y)-scale*float64(game.Y))/2)
	return gameArea{image.Rectangle{Max: game}, geoM}
}

func TestTheMouseFindsWhatIsDrawnOnAnyScreen(t *testing.T) {
	tiny, huge := image.Pt(320, 240), image.Pt(3840, 2160)
	for _, c := range []struct{ game, screen image.Point }{
		{tiny, tiny}, {huge, huge}, // Draw
		{tiny, image.Pt(1280, 960)}, {tiny, huge}, {tiny, image.Pt(1000, 1400)}, {huge, image.Pt(1280, 720)},
	} {
		r, _ := watching(t, sheep())
		r.screen, r.game = image.Rectangle{Max: c.screen}, fitted(c.game, c.screen)
		r.run(1)
		toGame := r.game.toScreen
		toGame.Invert()
		for _, s := range r.canvas.spots {
			drawn := r.place.toScreen(s.box)
			x, y := toGame.Apply(float64(drawn.Min.X+drawn.Max.X)/2, float64(drawn.Min.Y+drawn.Max.Y)/2)
			if at := r.place.toPanel(r.game.cursorAt(int(math.Trunc(x)), int(math.Trunc(y)))); !at.In(s.box.Rectangle) {
				t.Errorf("%+v: a click in the middle of %v lands at %v", c, s.box, at)
			}
		}
	}
}

func TestBoundsAreInTheGamesPixels(t *testing.T) {
	for window, want := range map[image.Point]image.Rectangle{
		{320, 240}:   image.Rect(118, 0, 320, 240),
		{1280, 960}:  image.Rect(210, 0, 320, 240),
		{3840, 2160}: image.Rect(275, 0, 320, 240), // most of the panel is beside the game
		{2400, 960}:  {},
	} {
		r, _ := watching(t, sheep())
		r.screen, r.game = image.Rectangle{Max: window}, fitted(image.Pt(320, 240), window)
		if r.run(1); r.Bounds() != want {
			t.Errorf("in a window of %v: got %v, want %v", window, r.Bounds(), want)
		}
	}
}
