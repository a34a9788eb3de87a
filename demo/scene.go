package main

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/kaiware-bt/kaiware/demo/art"
	"github.com/kaiware-bt/kaiware/demo/sim"
	"github.com/kaiware-bt/kaiware/tree"
)

// looks says how each activity is drawn.
var looks = [...]struct {
	pose        art.Pose
	frames, fps int
	tint        tint
}{
	sim.Walking:  {art.Walk, 4, 7, plain},
	sim.Grazing:  {art.Feed, 2, 3, plain},
	sim.Resting:  {art.Lie, 1, 0, tint{0.88, 0.92, 1, 1}},
	sim.Startled: {art.Stand, 1, 0, tint{1, 0.88, 0.4, 1}},
	sim.Fleeing:  {art.Run, 2, 9, tint{1, 0.72, 0.56, 1}},
	sim.Stalking: {art.Crouch, 2, 5, plain},
	sim.Pouncing: {art.Run, 2, 10, tint{1.35, 0.85, 0.8, 1}},
	sim.Eating:   {art.Feed, 2, 6, plain},
}

var (
	woodsColor = color.RGBA{0x2b, 0x52, 0x2e, 0xff}
	alarmTint  = tint{1, 0.92, 0.5, 1}
	cursorTint = tint{1, 0.45, 0.3, 0.8}
	selectTint = tint{0.3, 0.95, 1, 1}
)

// A scene draws the meadow in two batches: the grass, and all that is on it.
type scene struct {
	grass, sheet *ebiten.Image
	batch        batch
	visible      []*sim.Body

	// Of the frame being drawn:
	camera *camera
	now    tree.Time
}

func newScene() *scene {
	return &scene{grass: ebiten.NewImageFromImage(art.Grass()), sheet: ebiten.NewImageFromImage(art.Sheet())}
}

func (s *scene) draw(view *ebiten.Image, m *sim.Meadow, c *camera, selected *sim.Body) {
	s.camera, s.now = c, m.BT.Now()
	view.Fill(woodsColor)
	const verge = 36 // between the farthest that an animal goes and the hedge
	from, size := sim.Vec{X: -verge, Y: -verge}, m.Size().Add(sim.Vec{X: 2 * verge, Y: 2 * verge})
	s.ground(from, size)
	s.batch.flush(view, s.grass)

	s.visible = s.visible[:0]
	for _, b := range m.Animals() {
		if s.shows(b.Position) {
			s.visible = append(s.visible, b)
			s.under(b)
		}
	}
	if m.Cursor != sim.Nowhere {
		s.ring(m.Cursor, sim.ScareRadius, 1, cursorTint)
	}
	if selected != nil {
		s.ring(selected.Position, 30, 0.6, selectTint)
		s.ring(selected.Position, 28.5, 0.6, selectTint)
	}
	s.hedge(from, size)
	slices.SortFunc(s.visible, func(a, b *sim.Body) int { return cmp.Compare(a.Position.Y, b.Position.Y) })
	for _, b := range s.visible {
		s.animal(b)
	}
	s.batch.flush(view, s.sheet)
}

// ground covers a rectangle with tiles of grass.
func (s *scene) ground(from, size sim.Vec) {
	whole := image.Rect(0, 0, int(size.X*art.Detail), int(size.Y*art.Detail))
	overlap := sim.Vec{X: 2, Y: 2} // pixels, so that no seam shows
	for y := 0; y < whole.Max.Y; y += s.grass.Bounds().Dy() {
		for x := 0; x < whole.Max.X; x += s.grass.Bounds().Dx() {
			part := s.grass.Bounds().Intersect(whole.Sub(image.Pt(x, y)))
			at := s.camera.toScreen(from.Add(vec(image.Pt(x, y)).DivScalar(art.Detail)))
			s.batch.add(part, at, vec(part.Size()).MulScalar(s.camera.unit()/art.Detail).Add(overlap), plain)
		}
	}
}

// shows reports whether anything drawn around p can be in view.
func (s *scene) shows(p sim.Vec) bool {
	p = s.camera.toScreen(p)
	return image.Pt(int(p.X), int(p.Y)).In(s.camera.view.Inset(-int(70 * s.camera.unit())))
}

// under draws what is on the ground by an animal: a spreading bleat, or a meal.
func (s *scene) under(b *sim.Body) {
	const bleat = 450 * time.Millisecond
	switch spread := float64(s.now-b.Since) / float64(bleat); {
	case b.Activity == sim.Fleeing && spread < 1:
		s.ring(b.Position, 15+45*spread, 0.7, alarmTint.faded(1-spread))
	case b.Activity == sim.Eating:
		s.sprite(art.Wool, b.Position.Add(b.Heading.Mul(sim.Vec{X: 30, Y: 19})), 1, plain)
	}
}

func (s *scene) animal(b *sim.Body) {
	look, size := looks[b.Activity], 0.6+0.4*b.Growth(s.now)
	if b.Species == sim.Wolf {
		size = 1.25
	}
	seconds := time.Duration(s.now).Seconds() + float64(b.Tag)*0.37 // out of step with the others
	pose := look.pose + art.Pose(int(seconds*float64(look.fps))%look.frames)
	s.sprite(art.Animal(b.Species == sim.Wolf, pose, math.Atan2(b.Heading.Y, b.Heading.X)), b.Position, size, look.tint)

	switch {
	case b.Activity == sim.Startled:
		s.sprite(art.Alert, b.Position.Sub(sim.Vec{Y: 24 * size}), 1, plain)
	case b.Activity == sim.Resting && b.Species == sim.Sheep:
		_, drift := math.Modf(seconds / 2)
		s.sprite(art.Snore, b.Position.Add(sim.Vec{X: 8, Y: -14*size - 8*drift}), 1, plain.faded(math.Sin(math.Pi*drift)))
	}
}

// hedge plants bushes around a rectangle.
func (s *scene) hedge(from, size sim.Vec) {
	const spacing = 38
	plant := func(x, y float64) {
		if p := from.Add(sim.Vec{X: x, Y: y}); s.shows(p) {
			s.sprite(art.Bush, p, 1.3+0.2*math.Sin(x+y), plain)
		}
	}
	for y := 0.0; y < size.Y; y += spacing * 0.7 {
		plant(0, y)
		plant(size.X, y)
	}
	for x := 0.0; x < size.X+spacing/2; x += spacing {
		plant(x, 0)
		plant(x, size.Y+spacing/3)
	}
}

func (s *scene) sprite(corner image.Point, p sim.Vec, scale float64, t tint) {
	s.stretch(corner, p, sim.Vec{X: scale, Y: scale}.MulScalar(art.Cell/art.Detail), t)
}

func (s *scene) ring(p sim.Vec, radius, squash float64, t tint) {
	s.stretch(art.Ring, p, sim.Vec{X: 2 * radius, Y: 2 * radius * squash}, t)
}

// stretch adds a sprite to the batch, with its middle and size in the meadow's units.
func (s *scene) stretch(corner image.Point, p, size sim.Vec, t tint) {
	cell := image.Rect(0, 0, art.Cell, art.Cell).Add(corner)
	s.batch.add(cell, s.camera.toScreen(p.Sub(size.DivScalar(2))), size.MulScalar(s.camera.unit()), t)
}
