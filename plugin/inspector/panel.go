package inspector

import (
	"fmt"

	"github.com/kaiware-bt/kaiware/tree"
)

type tab int

const (
	agentTab tab = iota
	crowdTab
	heapTab
)

var tabNames = [...]string{agentTab: "Agent", crowdTab: "Crowd", heapTab: "Heap"}

// compose lays the whole panel out on the canvas. It needs no display.
func (in *Inspector) compose(place placement) {
	in.observe()
	in.place = place
	c, area := &in.canvas, place.area()
	c.reset(area, in.mouse.hover())
	in.agentView.adapt(c.compact)
	c.fill(area, ground)
	c.fill(area.left(1), edge)
	in.toolbar(area.top(c.size(42, 26)))
	in.tabs(area.top(c.size(30, 22)))
	if !c.compact {
		in.footer(area.bottom(24))
	}
	if in.heap.alarming {
		in.heapWarning(area.bottom(26))
	}
	switch in.tab {
	case agentTab:
		in.drawAgent(area)
	case crowdTab:
		in.drawCrowd(area)
	case heapTab:
		in.drawHeap(area)
	}
	c.tooltip()
}

func (in *Inspector) toolbar(bar box) {
	c, control := &in.canvas, in.control
	c.fill(bar, deep)
	bar = bar.inset(padding, c.size(8, 3))
	toggle, step := func() { control.pause(!control.paused) }, control.step
	if control.ended {
		toggle, step = nil, nil
	}
	c.button(&bar, 26, crossIcon, "", "Close", func() { in.SetOpen(false) })
	c.button(&bar, 62, stepIcon, "Step", "", step)
	if control.paused {
		c.button(&bar, 82, playIcon, "Resume", "", toggle)
	} else {
		c.button(&bar, 82, pauseIcon, "Pause", "", toggle)
	}
	state, ink := in.state()
	c.words(&bar, state, strong, ink)
	c.words(&bar, clock(in.bt.Now()), small, muted)
}

func (in *Inspector) state() (string, rgba) {
	switch c := in.control; {
	case c.ended:
		return "System closed", muted
	case !c.hit.node.IsZero():
		return "Break at " + shortName(in.items.of(c.hit.node)), red
	case c.paused:
		return "Paused", amber
	}
	return "Live", green
}

func (in *Inspector) tabs(bar box) {
	c := &in.canvas
	c.fill(bar, deep)
	for t, name := range tabNames {
		b, f, ink := bar.left(c.size(66, 46)), body, muted
		c.onClick(b, func() { in.tab = tab(t) })
		if tab(t) == in.tab {
			f, ink = strong, bright
			c.fill(b, ground)
			c.fill(b.top(2), accent)
		} else if b.top(2); c.isHovered(b) {
			ink = bright
		}
		b.left((b.Dx() - f.width(name)) / 2)
		c.words(&b, name, f, ink)
	}
	bar.right(c.size(padding, 2))
	if n := in.control.breakpoints(); n > 0 {
		c.chip(&bar, "Clear "+plural(n, "break"), false, in.control.clearBreakpoints)
	}
}

func (in *Inspector) footer(bar box) {
	c := &in.canvas
	c.fill(bar, deep)
	bar.left(padding)
	switch in.tab {
	case agentTab:
		c.legend(bar)
	case crowdTab:
		c.words(&bar, "Click a bar for an agent, or the margin to break.", small, muted)
	case heapTab:
		c.words(&bar, "A page serves one class, so fullness is in pages.", small, muted)
	}
}

// legend names the statuses, and shares out the room that their names leave.
func (c *canvas) legend(bar box) {
	const mark = iconSize + 2
	spare := bar.Dx()
	for status := tree.Running; status <= tree.Aborted; status++ {
		spare -= mark + small.width(status.String())
	}
	for status := tree.Running; status <= tree.Aborted; status++ {
		c.icon(bar.left(mark), looks[status].icon, looks[status].ink)
		c.write(bar.left(small.width(status.String())), status.String(), small, muted)
		bar.left(min(spare/int(tree.Aborted), 3*gap))
	}
}

func (in *Inspector) heapWarning(bar box) {
	c, heap := &in.canvas, in.bt.Stats().Heap
	c.fill(bar, amber)
	c.onClick(bar, func() { in.tab = heapTab })
	c.icon(bar.left(24), alertIcon, deep)
	c.words(&bar, fmt.Sprintf("The heap is %s full. Raise Config.HeapBytes.", percent(fullness(heap))), strong, deep)
}
