// Package inspector is a panel that shows, inside a running Ebitengine game, what
// one agent is doing and why, where the whole crowd is, and how full the heap is.
// It can pause the trees, step them, and break when a node starts.
//
// It reads the mouse and no keys: the game chooses those, and picks the agent.
// It observes through a probe of its own, so it disturbs neither the game's
// Watch, OnStart and Profile nor another debugger.
//
// # The Agent tab
//
// The tree shows each node as it was written, its status, and how long it has had
// that status. Beside a node is how it stands, the last answer of its test, or the
// node that aborted it. "not asked" marks a Case that its Priority's latest decision
// did not reach. The agent's latest fault stays in a red strip above the tree. Below
// are its variables, its queued events and its last 256 records.
//
// The history, the answers and the faults begin when the agent is selected in an open
// panel, and the times count from then at the earliest. So an agent that a breakpoint
// has just selected has none. An agent that dies stays on show as it was last seen.
//
// A click folds a node or closes a section. A click on a record or on the fault finds
// its node. Follow keeps the running node in view until you scroll.
//
// # The Crowd tab
//
// The tree shows how many agents are running each node. A click on a bar selects one
// of them. Profile ranks the nodes by the real time that all agents have spent in
// them, without their children.
//
// # The Heap tab
//
// The chart shows the pages that live blocks have needed. Once that is 80% of the
// heap, every tab shows a warning until it falls below 70%.
//
// # Breakpoints
//
// A click at the left edge of a node's row sets or removes a breakpoint. One that is
// set in the Agent tab is for the selected agent. One that is set in the Crowd tab is
// for any agent, which is then selected.
//
// The frame in which the node starts runs to its end, so a node that ends at once has
// already ended at the break. A node that its pre-condition stops does not start.
// After a reload, breakpoints and folds move to the nodes that have the same paths.
//
// While the trees are paused, nobody ticks and no game time passes.
//
// # Cost
//
// Closed, the panel watches nobody and allocates nothing. Open, it watches and traces
// the selected agent, which slows no other. The Crowd tab visits every agent each time
// it is drawn. Breakpoints and profiling slow all agents while they are on.
package inspector

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// An Inspector is the panel of one system. It belongs to the game's goroutine.
type Inspector struct {
	bt      *systems.BehaviorSystem
	probe   tree.Probe // separate from the game's
	open    bool
	control *control
	subject *subject
	items   itemCache
	heap    heapGauge

	tab       tab
	agentView agentView
	crowdView crowdView
	heapView  section

	mouse   mouse
	canvas  canvas // as last drawn, which is what the mouse points at
	place   placement
	game    gameArea
	painter painter
}

// New returns a closed inspector for a system, which may be driven by an ECS or
// by Step.
func New(bt *systems.BehaviorSystem) *Inspector {
	probe, items := bt.Probe().Separate(), itemCache{}
	in := &Inspector{bt: bt, probe: probe, subject: &subject{bt: bt, probe: probe, items: items}, items: items}
	in.control = newControl(bt, probe, in.subject)
	in.agentView.outline = newOutline(bt, items)
	in.agentView.following = true
	in.crowdView.outline = newOutline(bt, items)
	bt.Attach(systems.Extension{BeforeFrame: in.control.beforeFrame, OnClose: in.control.end})
	return in
}

// Update reads the mouse and begins a frame. Call it first in the game's Update.
func (in *Inspector) Update() { in.update(readMouse(in.place, in.game)) }

// Draw draws the panel, if it is open, along the right edge of the screen that
// Ebitengine gave the game. Call it last in the game's Draw.
//
// It draws at the resolution that the game's Layout asks for, and a small screen gets
// a compact panel. For crisp text there or on a high-DPI display, use
// [Inspector.DrawFinal]. Text that is cut short shows whole under the mouse, and
// characters that the Go font lacks appear as escapes.
func (in *Inspector) Draw(screen *ebiten.Image) {
	if in.open {
		in.game = gameArea{bounds: screen.Bounds()}
		in.compose(placeIn(screen.Bounds(), densityOf(screen.Bounds())))
		in.painter.paint(screen, in.canvas.shapes, in.place)
	}
}

// DrawFinal draws the panel at the resolution of the window, whatever that of the
// game is. Call it in place of Draw, last in the game's DrawFinalScreen and with
// that method's arguments: see [ebiten.FinalScreenDrawer].
//
// The panel lies at the right edge of the window, over any black bar there. The mouse
// is only as precise as one of the game's pixels. Ebitengine stops calling
// DrawFinalScreen while a game neither clears nor draws on its screen, so such a game
// must draw something while the panel is open.
func (in *Inspector) DrawFinal(screen ebiten.FinalScreen, offscreen *ebiten.Image, geoM ebiten.GeoM) {
	if in.open {
		in.game = gameArea{offscreen.Bounds(), geoM}
		in.compose(placeIn(screen.Bounds(), deviceScale()))
		in.painter.paintFinal(screen, in.canvas.shapes, in.place)
	}
}

// SetOpen opens or closes the panel. Closing it ends a pause at once, and stops
// its watching, tracing, profiling and breaking; the breakpoints wait for the next opening.
func (in *Inspector) SetOpen(open bool) {
	if open == in.open {
		return
	}
	in.open = open
	in.control.enable(open)
	in.subject.watch(open)
	if !open {
		in.crowdView.profile(in.probe, false)
		in.canvas, in.heap, in.mouse.drag = canvas{}, heapGauge{}, nil
		clear(in.items)
	}
}

// IsOpen reports whether the panel is open.
func (in *Inspector) IsOpen() bool { return in.open }

// Select shows the agent of an entity; donburi.Null shows none. It does not open
// the panel.
func (in *Inspector) Select(entity donburi.Entity) { in.subject.choose(entity) }

// Selected returns the entity that Select or a breakpoint has chosen, or
// donburi.Null if there is none or its agent is gone.
func (in *Inspector) Selected() donburi.Entity {
	if !in.subject.isAlive() || in.control.ended {
		return donburi.Null
	}
	return in.subject.entity
}

// SetPaused pauses the trees or lets them go on, from the next Update. It does
// nothing while the panel is closed.
func (in *Inspector) SetPaused(paused bool) { in.control.pause(paused) }

// IsPaused reports whether a button, a breakpoint or SetPaused has paused the trees.
func (in *Inspector) IsPaused() bool { return in.control.paused }

// Step lets the trees run for one frame, from the next Update, and then pauses
// them. It does nothing while the panel is closed.
func (in *Inspector) Step() { in.control.step() }

// HoldsFrame reports whether the trees stand still in the frame that the last
// Update began. A game that skips its own systems on those frames pauses, steps
// and breaks together with its trees.
func (in *Inspector) HoldsFrame() bool { return in.control.held }

// HasMouse reports whether this frame's clicks, drags and wheel are the panel's,
// so that the game should ignore them. A drag belongs to the side where it began,
// up to and including the frame of its release.
func (in *Inspector) HasMouse() bool { return in.mouse.ours }

// Bounds returns the part of the game's screen that the panel covers, as of the last
// Draw or DrawFinal. It is empty while the panel is closed.
func (in *Inspector) Bounds() image.Rectangle {
	if !in.open {
		return image.Rectangle{}
	}
	return in.game.under(in.place.bounds)
}

func (in *Inspector) update(now mouseState) {
	in.mouse.update(now, &in.canvas)
	if in.open {
		in.observe()
		in.heap.follow(in.bt.Stats().Heap, !in.control.held)
	}
	in.control.beginFrame()
}

// observe catches up with the system, and turns to any break that is news.
func (in *Inspector) observe() {
	in.control.carryOver()
	if hit, isNews := in.control.news(); isNews {
		in.Select(hit.agent)
		in.tab = agentTab
		in.agentView.outline.wanted = hit.node
	}
	in.subject.refresh()
}
