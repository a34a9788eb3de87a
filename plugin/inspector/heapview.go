package inspector

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/kaiware-bt/kaiware/alloc"
)

const (
	// The warning comes and goes at different levels, so that it does not flicker.
	warnFrom, warnUntil = 0.8, 0.7

	chartFrames = 600

	// A heap that stays emptier than this, as the default one does, is charted on a scale of its own.
	zoomBelow = 0.1
)

// A heapGauge follows how full the heap is while the panel is open.
type heapGauge struct {
	samples  []int // the pages in use, one a frame, oldest first
	alarming bool
}

func fullness(heap alloc.Stats) float64 { return shareOf(heap.UsedPages, heap.TotalPages) }

func (g *heapGauge) follow(heap alloc.Stats, frameHasRun bool) {
	full := fullness(heap)
	if frameHasRun {
		g.samples = append(g.samples[max(len(g.samples)+1-chartFrames, 0):], heap.UsedPages)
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
		{"Peak ≤", byteSize(heap.PeakBytes)},
		{"Size", byteSize(heap.TotalBytes)},
		{"Blocks", count(heap.Blocks)},
		{"Agents", count(stats.Agents)},
	})
	next(space)
	c.chart(next(area.Dy()/4), in.heap.samples, heap.TotalPages, ink)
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

// chartScale returns how many pages the chart's height stands for. Zoomed in, that is a
// power of two, so that it seldom changes.
func chartScale(samples []int, totalPages int) int {
	most := 0
	if len(samples) > 0 {
		most = slices.Max(samples)
	}
	if shareOf(most, totalPages) >= zoomBelow {
		return totalPages
	}
	return min(1<<bits.Len(uint(most)), totalPages)
}

// chart plots the pages in use against frames, the newest at the right.
func (c *canvas) chart(area box, samples []int, totalPages int, ink rgba) {
	c.fill(area, deep)
	scale := chartScale(samples, totalPages)
	plot, perColumn := area, chartFrames/max(area.Dx()/2, 1)+1
	for len(samples) > 0 && !plot.Empty() {
		from := max(len(samples)-perColumn, 0)
		column := plot.right(2)
		column = column.bottom(int(math.Ceil(shareOf(slices.Max(samples[from:]), scale) * float64(area.Dy()))))
		c.fill(column, tint(ink))
		c.fill(column.top(2), ink)
		samples = samples[:from]
	}
	level, label := warnFrom, "warns at "+percent(warnFrom)
	if scale < totalPages {
		level, label = 1, plural(scale, "page")
	}
	below := area.bottom(int(level * float64(area.Dy())))
	c.fill(below.top(1), edge)
	below = below.inset(gap, 0)
	c.write(below.top(rowHeight), label, small, muted)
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
