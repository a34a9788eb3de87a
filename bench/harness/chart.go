package harness

import (
	"bytes"
	"fmt"
	"html"
	"math"
)

// The chart's layout, in pixels.
const (
	chartWidth = 800
	margin     = 20
	plotLeft   = 210
	plotWidth  = 470
	plotTop    = 92
	rowHeight  = 20
	barHeight  = 13
	groupGap   = 14
	footHeight = 72
)

// The chart has a background of its own, so that it is legible even on a page
// whose theme is not the one that the browser reports.
const chartStyle = `<style>
svg { --page: #ffffff; --ink: #1f2328; --soft: #59636e; --line: #d1d9e0; --bar: #8c959f; --first: #0969da }
@media (prefers-color-scheme: dark) {
svg { --page: #0d1117; --ink: #f0f6fc; --soft: #9198a1; --line: #3d444d; --bar: #6e7681; --first: #4493f8 }
}
text { font: 13px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: var(--ink) }
line { stroke: var(--line) }
rect { fill: var(--bar) }
.page { fill: var(--page); stroke: var(--line) }
.title { font-size: 17px; font-weight: 600 }
.group { font-weight: 600 }
.note { font-size: 12px; fill: var(--soft) }
.first { font-weight: 600; fill: var(--first) }
.value { paint-order: stroke; stroke: var(--page); stroke-width: 4px }
.end { text-anchor: end }
.middle { text-anchor: middle }
</style>
`

// A chart is an SVG in the making.
type chart struct {
	bytes.Buffer
	perQuery float64 // pixels
}

// drawChart returns an SVG with a bar for each engine in groups as writeTable
// takes them. All bars share one linear scale from zero.
func drawChart(p Plan, machine string, groups [][]Result) []byte {
	longest, bottom := 0.0, plotTop-groupGap
	for _, group := range groups {
		bottom += groupGap + rowHeight*len(group[1:])
		for _, r := range group {
			longest = max(longest, r.Queries)
		}
	}
	c, height := chart{perQuery: plotWidth / longest}, bottom+footHeight
	c.begin("Time per agent and frame, in queries (shorter is faster)", height)
	c.text("note", margin, 53, "One query is the time per entity of a donburi query that updates one component.")
	c.text("note", margin, 70, "The scale is linear. In brackets: the time as a multiple of "+groups[0][1].Engine+"'s.")
	c.axis(longest, bottom)
	top := plotTop
	for _, group := range groups {
		c.group(group[1:], groups[0][1].Engine, top)
		top += groupGap + rowHeight*len(group[1:])
	}
	c.text("note", margin, height-32, p.Method()+", one thread, engines interleaved in one run")
	c.text("note", margin, height-15, machine)
	c.WriteString("</svg>\n")
	return c.Bytes()
}

// begin writes all that comes before the plot.
func (c *chart) begin(title string, height int) {
	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">`+"\n", chartWidth, height)
	c.WriteString("<title>" + html.EscapeString(title) + "</title>\n" + chartStyle)
	fmt.Fprintf(c, `<rect class="page" x="0.5" y="0.5" width="%d" height="%d" rx="6"/>`+"\n", chartWidth-1, height-1)
	c.text("title", margin, 32, title)
}

func (c *chart) axis(longest float64, bottom int) {
	step := roundStep(longest / 6)
	for i := 0.0; i*step <= longest; i++ {
		x := plotLeft + i*step*c.perQuery
		fmt.Fprintf(c, `<line x1="%.1f" x2="%.1[1]f" y1="%d" y2="%d"/>`+"\n", x, plotTop-4, bottom+2)
		c.text("note middle", x, bottom+17, fmt.Sprintf("%.6g", i*step))
	}
	c.text("note end", plotLeft-16, bottom+17, "queries")
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that reaches x.
func roundStep(x float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}

// group draws one workload's bars, and holds the others against the first if that
// is the engine named base.
func (c *chart) group(results []Result, base string, top int) {
	const baseline = barHeight - 2
	first := results[0]
	c.text("group", margin, top+baseline, first.Workload)
	for i, r := range results {
		class, value := "other", fmt.Sprintf("%.1f", r.Queries)
		switch {
		case first.Engine != base:
		case i == 0:
			class = "first"
		default:
			value += fmt.Sprintf(" (%.1f×)", r.Queries/first.Queries)
		}
		y, length := top+i*rowHeight, r.Queries*c.perQuery
		c.text(class+" end", plotLeft-8, y+baseline, r.Engine)
		fmt.Fprintf(c, `<rect class="%s" x="%d" y="%d" width="%.2f" height="%d"/>`+"\n", class, plotLeft, y, length, barHeight)
		c.text(class+" value", plotLeft+length+6, y+baseline, value)
	}
}

func (c *chart) text(class string, x float64, y int, text string) {
	fmt.Fprintf(c, `<text class="%s" x="%.1f" y="%d">%s</text>`+"\n", class, x, y, html.EscapeString(text))
}
