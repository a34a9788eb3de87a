package harness

import (
	"fmt"
	"math"
	"slices"
)

// A Panel is one plot of time against the size of the crowd.
type Panel struct {
	Title string
	Lines []Line
}

// A Line has the nanoseconds per agent at each size.
type Line struct {
	Name  string
	Nanos []float64
}

// The layout of the panels, in pixels.
const (
	panelTop    = 100
	panelHeight = 200
	panelGap    = 52
)

// lineStyles tell lines apart without colour, too.
var lineStyles = []string{
	"stroke: var(--bar)",
	"stroke: var(--soft); stroke-dasharray: 2 4",
	"stroke: var(--first)",
	"stroke: var(--first); stroke-dasharray: 8 4",
}

// DrawPanels returns an SVG of panels side by side, which all have the same lines. Sizes are
// evenly spaced, and each panel has a linear scale of its own, from zero.
func DrawPanels(title, note string, sizes []int, panels []Panel) []byte {
	var c chart
	c.begin(title, panelTop+panelHeight+footHeight)
	for i, line := range panels[0].Lines {
		x := float64(margin + 130*i)
		c.polyline(i, fmt.Sprintf("%.0f,54 %.0f,54", x, x+24))
		c.text("note", x+30, 58, line.Name)
	}
	width := float64(chartWidth-margin)/float64(len(panels)) - panelGap
	for i, p := range panels {
		c.panel(p, sizes, panelGap+float64(i)*(width+panelGap), width)
	}
	c.text("note", margin, panelTop+panelHeight+footHeight-15, note)
	c.WriteString("</svg>\n")
	return c.Bytes()
}

func (c *chart) panel(p Panel, sizes []int, left, width float64) {
	highest := 0.0
	for _, line := range p.Lines {
		highest = max(highest, slices.Max(line.Nanos))
	}
	step := roundStep(highest / 5)
	highest = math.Ceil(highest/step) * step
	x := func(i int) float64 { return left + width*float64(i)/float64(max(len(sizes)-1, 1)) }
	y := func(nanos float64) int { return panelTop + int(panelHeight*(1-nanos/highest)) }

	c.text("group", left, panelTop-12, p.Title)
	for nanos := 0.0; nanos < highest+step/2; nanos += step {
		fmt.Fprintf(c, `<line x1="%.1f" x2="%.1f" y1="%d" y2="%[3]d"/>`+"\n", left, left+width, y(nanos))
		c.text("note end", left-6, y(nanos)+4, fmt.Sprintf("%.6g", nanos))
	}
	for i, size := range sizes {
		c.text("note middle", x(i), panelTop+panelHeight+18, shortCount(size))
	}
	c.text("note middle", left+width/2, panelTop+panelHeight+34, "agents")
	for i, line := range p.Lines {
		points := ""
		for j, nanos := range line.Nanos {
			points += fmt.Sprintf("%.1f,%d ", x(j), y(nanos))
		}
		c.polyline(i, points)
	}
}

func (c *chart) polyline(style int, points string) {
	fmt.Fprintf(c, `<polyline fill="none" stroke-width="2" style="%s" points="%s"/>`+"\n", lineStyles[style%len(lineStyles)], points)
}

func shortCount(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.3gM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.3gk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}
