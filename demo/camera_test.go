package main

import (
	"image"
	"testing"

	"github.com/kaiware-bt/kaiware/demo/sim"
)

func TestZoomKeepsWhatIsUnderTheCursor(t *testing.T) {
	c := camera{center: sim.Vec{X: 500, Y: 300}, zoom: 1, scale: 2, view: image.Rect(0, 0, 800, 600)}
	cursor := sim.Vec{X: 100, Y: 450}
	under := c.toMeadow(cursor)
	for _, factor := range []float64{1.5, 100, 0.0001} { // the last two meet the limits
		c.zoomAt(cursor, factor)
		if p := c.toScreen(under); p.Distance(cursor) > 1e-6 {
			t.Errorf("zooming by %v moved it from %v to %v", factor, cursor, p)
		}
	}
}
