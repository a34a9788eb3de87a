package inspector

import (
	"fmt"
	"math"
	"slices"

	"github.com/kaiware-bt/kaiware/alloc"
)

const (
	// The warning comes and goes at different levels, so that it does not flicker.
	warnFrom, warnUntil = 0.8, 0.7

	chartFrames = 600
)

// A heapGauge follows how full the heap is while the panel is open.
type heapGauge struct {
	samples  []float64 // one a frame, oldest first
	alarming bool
}

func fullness(heap alloc.Stats) float64 { return shareOf(heap.UsedPages, heap.TotalPages) }

func (g *heapGauge) follow(heap alloc.Stats, frameHasRun bool) {
	full := fullness(heap)
	if frameHasRun {
		g.samples = append(g.samples[max(len(g.samples)+1-chartFrames, 0):], full)
	}
	g.alarming = full >= warnFrom || g.alarming && full >= warnUntil
}

func (in *Inspector) drawHeap(area box) {
	c, stats := &in.canvas, in.bt.Stats()
	heap, ink := stats.Heap, accent
	if in.heap.alarming {
		ink = amber
	}
	next := func(height int) box {
		strip := area.top(height)
		return strip.inset(padding, 0)
	}
	title := next(c.size(36, 24))
	c.words(&title, percent(fullness(heap))+" full", large, bright)
	c.words(&title, fmt.Sprintf("%s of %s", count(heap.UsedPages), plural(heap.TotalPages, "page")), body, muted)
	c.bar(next(10), fullness(heap), ink)
	space := c.size(padding, 2)
	next(space)
	c.facts(next(2*rowHeight), [][2]string{
		{"In use", byteSize(heap.UsedBytes)},
		{"Peak", byteSize(heap.PeakBytes)},
		{"Size", byteSize(heap.TotalBytes)},
		{"Blocks", count(heap.Blocks)},
		{"Agents", count(stats.Agents)},
	})
	next(space)
	c.chart(next(area.Dy()/4), in.heap.samples, ink)
	next(space)
	in.drawClasses(area, heap)
}

// facts writes values side by side, each under its name, as many as have room.
func (c *canvas) facts(area box, facts [][2]string) {
	facts = facts[:min(len(facts), max(area.Dx()/(strong.width("1023.9 KiB")+gap), 1))]
	width := area.Dx() / len(facts)
	for _, fact := range facts {
		column := area.left(width)
		c.write(column.top(rowHeight), fact[0], small, muted)
		c.write(column, fact[1], strong, bright)
	}
}

// chart plots fullness against frames, the newest at the right.
func (c *canvas) chart(area box, samples []float64, ink rgba) {
	c.fill(area, deep)
	plot, perColumn := area, chartFrames/max(area.Dx()/2, 1)+1
	for len(samples) > 0 && !plot.Empty() {
		from := max(len(samples)-perColumn, 0)
		column := plot.right(2)
		column = column.bottom(int(math.Ceil(slices.Max(samples[from:]) * float64(area.Dy()))))
		c.fill(column, tint(ink))
		c.fill(column.top(2), ink)
		samples = samples[:from]
	}
	below := area.bottom(int(warnFrom * float64(area.Dy())))
	c.fill(below.top(1), edge)
	below = below.inset(gap, 0)
	c.write(below.top(rowHeight), "warns at "+percent(warnFrom), small, muted)
}

func (in *Inspector) drawClasses(area box, heap alloc.Stats) {
	c, classes := &in.canvas, in.probe.HeapClasses()
	if in.heapView.header(c, &area, "Size classes"); in.heapView.closed {
		return
	}
	in.heapView.table(c, area, cells{"Class", "Blocks", "In use", "Pages"}, len(classes), func(_ box, i int) (cells, float64) {
		class := classes[i]
		name := byteSize(class.Size)
		if class.Type != nil {
			name += "  " + class.Type.String()
		}
		return cells{name, count(class.Blocks), byteSize(class.UsedBytes), count(class.UsedPages)}, shareOf(class.UsedPages, heap.UsedPages)
	})
}
