package inspector

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// control decides on which frames the trees run.
type control struct {
	bt      *systems.BehaviorSystem
	probe   tree.Probe
	subject *subject
	enabled bool // the panel is open
	ended   bool // the system is closed

	paused   bool
	asked    bool // for a step, since the frame began
	stepping bool // a frame is owed, though paused
	held     bool // the verdict on this frame, which the game may have acted on

	forSelected, forAnyone nodeSet // the breakpoints
	listening              bool    // the probe's OnStart is set
	carried                bool    // the breakpoints are on this frame's trees
	hit                    hit     // what caused this pause, if anything
	hitIsNews              bool
}

// A hit is the start of a node that has a breakpoint.
type hit struct {
	agent donburi.Entity
	node  tree.NodeRef
	time  tree.Time
}

func newControl(bt *systems.BehaviorSystem, probe tree.Probe, s *subject) *control {
	return &control{bt: bt, probe: probe, subject: s, forSelected: newNodeSet(bt), forAnyone: newNodeSet(bt)}
}

func (c *control) isActive() bool { return c.enabled && !c.ended }

func (c *control) enable(on bool) {
	c.enabled = on
	c.pause(false)
	c.held = false
	c.listen()
}

func (c *control) end() {
	c.ended = true
	c.enable(c.enabled)
}

func (c *control) pause(paused bool) {
	c.paused, c.asked, c.stepping = paused && c.isActive(), false, false
	if !c.paused {
		c.hit, c.hitIsNews = hit{}, false
	}
}

func (c *control) step() {
	c.pause(false)
	c.paused, c.asked = c.isActive(), c.isActive()
}

func (c *control) beginFrame() {
	c.stepping, c.asked = c.stepping || c.asked, false
	c.held = c.paused && !c.stepping
}

// beforeFrame is the system asking whether it may run. A step stays owed until
// then, for games that do not step their system on every Update.
func (c *control) beforeFrame() (run bool) {
	if !c.held {
		c.stepping, c.carried = false, false
	}
	return !c.held
}

func (c *control) toggle(breakpoints *nodeSet, node tree.NodeRef) {
	breakpoints.set(node, !breakpoints.has(node))
	c.listen()
}

func (c *control) breakpoints() int { return len(c.forSelected.nodes) + len(c.forAnyone.nodes) }

func (c *control) clearBreakpoints() {
	clear(c.forSelected.nodes)
	clear(c.forAnyone.nodes)
	c.listen()
}

func (c *control) carryOver() {
	c.forSelected.carryOver()
	c.forAnyone.carryOver()
	c.listen()
}

// listen has the system report starts only while one could matter, since that
// slows every agent.
func (c *control) listen() {
	switch wanted := c.isActive() && c.breakpoints() > 0; {
	case wanted == c.listening:
	case wanted:
		c.listening = true
		c.probe.OnStart(c.started)
	default:
		c.listening = false
		c.probe.OnStart(nil)
	}
}

// started pauses at the frame's first hit. The frame itself runs to its end.
func (c *control) started(agent donburi.Entity, node tree.NodeRef) {
	if !c.carried { // a reload may have come after beforeFrame
		c.carried = true
		c.carryOver()
	}
	if c.hit.node.IsZero() && (c.forAnyone.nodes[node] || agent == c.subject.entity && c.forSelected.nodes[node]) {
		c.pause(true)
		c.hit, c.hitIsNews = hit{agent, node, c.bt.Now()}, true
	}
}

// news returns each hit once.
func (c *control) news() (h hit, isNews bool) {
	if c.hit.time != c.bt.Now() { // a restore has left the break behind, but not the pause
		c.hit, c.hitIsNews = hit{}, false
	}
	isNews, c.hitIsNews = c.hitIsNews, false
	return c.hit, isNews
}
