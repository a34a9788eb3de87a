package main

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"golang.org/x/image/font/gofont/goregular"
)

var (
	barColor    = color.RGBA{0x14, 0x22, 0x18, 0xff}
	noticeColor = color.RGBA{0x2c, 0x4a, 0x30, 0xff}
	errorColor  = color.RGBA{0x70, 0x14, 0x14, 0xff}
	labelColor  = color.RGBA{0xf2, 0xd4, 0x7c, 0xff}
	valueColor  = color.RGBA{0xee, 0xf2, 0xe6, 0xff}
)

// hud draws bars of text, and remembers the latest notice for a few seconds.
type hud struct {
	face   text.GoTextFace
	notice string
	err    error
	until  time.Time
}

// An item is a label and its value, which stay on one line.
type item struct{ label, value string }

func newHUD() (*hud, error) {
	font, err := text.NewGoTextFaceSource(bytes.NewReader(goregular.TTF))
	return &hud{face: text.GoTextFace{Source: font}}, err
}

// report shows err, or else the notice, if there is either.
func (h *hud) report(err error, notice string) {
	if err != nil || notice != "" {
		h.err, h.notice, h.until = err, notice, time.Now().Add(4*time.Second)
	}
}

// drawHUD stacks the figures and notices from the top, and puts the keys at the bottom.
func (g *game) drawHUD(view *ebiten.Image) {
	h, census := g.hud, g.meadow.Census()
	h.face.Size = math.Round(13 * g.camera.scale)
	figures := []item{
		{"Agents", strconv.Itoa(g.meadow.Len())},
		{"Lambs", strconv.Itoa(census.Lambs)},
		{"Wolves", strconv.Itoa(census.Wolves)},
		{"Trees", milliseconds(g.treeTime) + " a frame"},
		{"Heap", heapUse(g.meadow)},
	}
	if g.isPaused() {
		figures = append(figures, item{label: "PAUSED"})
	}
	free := h.bar(view, view.Bounds(), bottom, barColor, controls)
	free = h.bar(view, free, top, barColor, figures)
	free = h.errorBars(view, free, g.meadow.FileError())
	switch {
	case time.Now().After(h.until):
	case h.err != nil:
		h.errorBars(view, free, h.err)
	default:
		h.textBars(view, free, noticeColor, h.notice)
	}
}

// errorBars shows the first lines of an error, if there is one.
func (h *hud) errorBars(view *ebiten.Image, free image.Rectangle, err error) image.Rectangle {
	if err == nil {
		return free
	}
	return h.textBars(view, free, errorColor, err.Error())
}

// textBars shows the first lines of a message.
func (h *hud) textBars(view *ebiten.Image, free image.Rectangle, background color.Color, message string) image.Rectangle {
	lines := strings.Split(message, "\n")
	for _, line := range lines[:min(len(lines), 6)] {
		var words []item
		for word := range strings.FieldsSeq(line) {
			words = append(words, item{value: word})
		}
		free = h.bar(view, free, top, background, words)
	}
	return free
}

type edge bool

const top, bottom edge = true, false

// bar draws items along an edge of the free area, on as many lines as they
// need, and returns what is still free.
func (h *hud) bar(view *ebiten.Image, free image.Rectangle, at edge, background color.Color, items []item) image.Rectangle {
	em := int(h.face.Size)
	places, pen := make([]image.Point, len(items)), image.Pt(em, em/2)
	for i, it := range items {
		width := h.width(it.label) + h.width(it.value)
		if pen.X > em && pen.X+width > free.Dx()-em/2 {
			pen = image.Pt(em, pen.Y+em*3/2)
		}
		places[i] = pen
		if pen.X += width; it.label != "" {
			pen.X += em
		}
	}

	area, height := free, pen.Y+em*7/4
	if at == top {
		area.Max.Y, free.Min.Y = area.Min.Y+height, area.Min.Y+height
	} else {
		area.Min.Y, free.Max.Y = area.Max.Y-height, area.Max.Y-height
	}
	vector.FillRect(view, 0, float32(area.Min.Y), float32(area.Dx()), float32(height), background, false)
	for i, it := range items {
		p := area.Min.Add(places[i])
		h.write(view, it.label, p.X, p.Y, labelColor)
		h.write(view, it.value, p.X+h.width(it.label), p.Y, valueColor)
	}
	return free
}

// width returns the pixels that s takes, with a space after it.
func (h *hud) width(s string) int {
	if s == "" {
		return 0
	}
	width, _ := text.Measure(s+" ", &h.face, 0)
	return int(math.Ceil(width))
}

func (h *hud) write(view *ebiten.Image, s string, x, y int, c color.Color) {
	var op text.DrawOptions
	op.GeoM.Translate(float64(x), float64(y))
	op.ColorScale.ScaleWithColor(c)
	text.Draw(view, s, &h.face, &op)
}
