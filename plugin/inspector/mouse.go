package inspector

import (
	"image"
	"runtime"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// A mouseState is the mouse in one frame, in the panel's units.
type mouseState struct {
	at      image.Point
	click   bool    // the left button has just gone down
	down    bool    // any button is
	notches float64 // of the wheel, upwards
}

func readMouse(place placement, game gameArea) mouseState {
	now := mouseState{
		at:    place.toPanel(game.cursorAt(ebiten.CursorPosition())),
		click: inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft),
	}
	for button := range ebiten.MouseButtonMax + 1 {
		now.down = now.down || ebiten.IsMouseButtonPressed(button) || inpututil.IsMouseButtonJustPressed(button)
	}
	if _, now.notches = ebiten.Wheel(); runtime.GOOS == "js" {
		now.notches /= 100 // a browser counts in pixels
	}
	return now
}

// mouse shares the mouse between the panel and the game.
type mouse struct {
	mouseState
	ours bool
	drag func(y int)
}

// update acts on the topmost spot of c that wants what the mouse does.
func (m *mouse) update(now mouseState, c *canvas) {
	if !m.down { // or else it stays with the side where it went down
		m.ours = now.at.In(c.bounds.Rectangle)
	}
	if m.mouseState = now; !now.down {
		m.drag = nil
	}
	if !m.ours {
		return
	}
	if s, ok := c.spotAt(now.at, func(s spot) bool { return now.notches != 0 && s.wheel != nil }); ok {
		s.wheel(now.notches)
	}
	switch s, ok := c.spotAt(now.at, func(s spot) bool { return now.click && (s.click != nil || s.grab != nil) }); {
	case ok && s.click != nil:
		s.click()
	case ok:
		m.drag = s.grab(now.at.Y)
	}
	if m.drag != nil {
		m.drag(now.at.Y)
	}
}

// hover returns the point that lights things up, which may be outside the panel.
func (m *mouse) hover() image.Point {
	if !m.ours || m.drag != nil {
		return image.Pt(-1, -1)
	}
	return m.at
}
