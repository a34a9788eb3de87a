package inspector

import (
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
)

// A painter puts shapes on the screen, each starting on a whole pixel.
type painter struct {
	scale float64
	icons map[*icon]*ebiten.Image // in white, at that scale
	panel *ebiten.Image           // for paintFinal
}

// paintFinal goes by way of an image, since text cannot be drawn on a final screen.
func (p *painter) paintFinal(screen ebiten.FinalScreen, shapes []shape, place placement) {
	if place.bounds.Empty() {
		return
	}
	if p.panel == nil || p.panel.Bounds() != place.bounds {
		p.panel = ebiten.NewImageWithOptions(place.bounds, &ebiten.NewImageOptions{Unmanaged: true})
	}
	p.panel.Clear()
	p.paint(p.panel, shapes, place)
	var options ebiten.DrawImageOptions
	options.GeoM.Translate(float64(place.bounds.Min.X), float64(place.bounds.Min.Y))
	screen.DrawImage(p.panel, &options)
}

func (p *painter) paint(screen *ebiten.Image, shapes []shape, place placement) {
	if p.scale != place.scale {
		p.scale, p.icons = place.scale, map[*icon]*ebiten.Image{}
	}
	for _, s := range shapes {
		r := place.toScreen(s.box)
		var options text.DrawOptions
		options.ColorScale.ScaleWithColor(s.ink)
		switch {
		case s.font != nil:
			const capHeight = 0.72 // in ems
			face := s.font.face(p.scale)
			baseline := math.Round((float64(r.Min.Y+r.Max.Y) + capHeight*face.Size) / 2)
			options.GeoM.Translate(float64(r.Min.X), baseline-face.Metrics().HAscent)
			text.Draw(screen, s.text, face, &options)
		case s.icon != nil:
			picture := p.picture(s.icon)
			corner := r.Min.Add(r.Size().Sub(picture.Bounds().Size()).Div(2))
			options.GeoM.Translate(float64(corner.X), float64(corner.Y))
			screen.DrawImage(picture, &options.DrawImageOptions)
		default:
			width, height := max(r.Dx(), 1), max(r.Dy(), 1) // a small scale must not lose a line
			vector.FillRect(screen, float32(r.Min.X), float32(r.Min.Y), float32(width), float32(height), s.ink, false)
		}
	}
}

func (p *painter) picture(i *icon) *ebiten.Image {
	if p.icons[i] == nil {
		size := int(math.Ceil(iconSize * p.scale))
		p.icons[i] = ebiten.NewImage(size, size)
		i.draw(p.icons[i], float32(p.scale))
	}
	return p.icons[i]
}

func (i *icon) draw(to *ebiten.Image, scale float32) {
	var path vector.Path
	for _, line := range i.lines {
		path.MoveTo(line[0]*scale, line[1]*scale)
		for at := 2; at < len(line); at += 2 {
			path.LineTo(line[at]*scale, line[at+1]*scale)
		}
	}
	if middle := iconSize / 2 * scale; i.radius > 0 {
		path.Arc(middle, middle, i.radius*scale, 0, 2*math.Pi, vector.Clockwise)
	}
	options := &vector.DrawPathOptions{AntiAlias: true}
	if i.filled {
		vector.FillPath(to, &path, nil, options)
		return
	}
	pen := &vector.StrokeOptions{Width: 1.7 * scale, LineCap: vector.LineCapRound, LineJoin: vector.LineJoinRound}
	vector.StrokePath(to, &path, pen, options)
}
