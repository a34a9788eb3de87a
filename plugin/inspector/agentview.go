package inspector

import (
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// agentView is the state of the Agent tab.
type agentView struct {
	outline            outline
	variables, history section
	following          bool // the outline keeps the running node in view
	compact            bool // as the canvas last was
}

// adapt gives the tree all the rows when the canvas turns compact, and shares them
// out again when it grows.
func (v *agentView) adapt(compact bool) {
	if compact != v.compact {
		v.compact, v.variables.closed, v.history.closed = compact, compact, compact
	}
}

func (in *Inspector) drawAgent(area box) {
	c, v, s := &in.canvas, &in.agentView, in.subject
	in.agentTitle(c.switcher(&area, "agent", s.chooseNext))
	if !s.seen {
		c.note(area, "Select an agent in the game, or go through them with the arrows above.")
		return
	}
	v.outline.list(s.root)
	in.drawFault(&area)

	// The tree takes what it needs and the others can spare, and the history the rest.
	header := c.headerHeight()
	rows := (area.Dy() - 4*header) / rowHeight
	variables := v.variables.rowsFor(len(s.snapshot.Variables))
	nodes := min(v.outline.rowsFor(max(len(v.outline.rows), 1)), rows-min(variables, rows/4)-v.history.rowsFor(max(rows/4, 2)))
	variables = min(variables, rows-nodes-v.history.rowsFor((rows-nodes+1)/2))
	in.drawNodes(area.top(header + nodes*rowHeight))
	in.drawVariables(area.top(header + variables*rowHeight))
	in.drawQueue(area.top(header))
	in.drawHistory(area)
}

func (in *Inspector) agentTitle(line box) {
	c, s := &in.canvas, in.subject
	if s.entity == donburi.Null {
		c.words(&line, "No agent", large, muted)
		return
	}
	c.words(&line, "Agent "+tree.Format(s.entity), large, bright)
	switch {
	case s.gone && s.seen:
		c.words(&line, "gone", strong, red)
		c.words(&line, "last seen at "+clock(s.snapshot.Time), body, muted)
	case s.gone:
		c.words(&line, "gone", strong, red)
	case in.bt.AgentOf(s.entity).IsPaused():
		c.words(&line, "paused by the game", body, amber)
	}
	if s.root != nil {
		c.words(&line, treeName(s.root.tree), body, plain)
	}
}

// drawFault takes the room for the agent's latest fault from area. Its row may not show
// it for long, since the tree starts again.
func (in *Inspector) drawFault(area *box) {
	c, faults := &in.canvas, in.subject.journal.faults
	if len(faults) == 0 {
		return
	}
	const margin = 22
	fault := faults[len(faults)-1]
	text := fault.message
	if !fault.node.IsZero() {
		text = shortName(in.items.of(fault.node)) + ": " + text
	}
	text, when := small.spell(text), clock(fault.time)
	lines := small.wrap(text, area.Dx()-margin-small.width(when)-2*gap)
	if most := c.size(3, 2); len(lines) > most {
		lines = append(lines[:most-1], strings.Join(lines[most-1:], ""))
	}
	strip := area.top(len(lines) * rowHeight)
	c.fill(strip, tint(red))
	c.onClick(strip, func() { in.agentView.find(fault.node) })
	mark, moment := strip.left(margin), strip.right(small.width(when)+2*gap)
	c.icon(mark.top(rowHeight), alertIcon, red)
	moment.right(gap)
	c.figure(moment.top(rowHeight), when, small, muted)
	whole := strip
	for _, line := range lines {
		c.write(strip.top(rowHeight), line, small, red)
	}
	c.hint(whole, text)
}

// find shows a node in the tree, and keeps it there.
func (v *agentView) find(node tree.NodeRef) { v.outline.wanted, v.following = node, false }

func (in *Inspector) drawNodes(area box) {
	c, v := &in.canvas, &in.agentView
	o := &v.outline
	v.following, o.scrolled = v.following && !o.scrolled, false
	bar := o.header(c, &area, "Tree")
	c.chip(&bar, "Follow", v.following, func() { v.following = !v.following })
	if len(o.rows) == 0 {
		c.note(area, "It has no tree.")
		return
	}
	if !c.compact {
		c.words(&bar, plural(o.rows[0].Size, "node"), small, muted)
	}
	atBreak := in.control.hit.agent == in.subject.entity
	if leaf := o.firstRunningLeaf(); v.following && leaf >= 0 && !atBreak {
		o.marked = tree.NodeRef{}
		o.resize(len(o.rows), area)
		o.reveal(leaf)
	}
	o.draw(c, area, in.drawNode)
}

func (in *Inspector) drawNode(line box, r row) {
	c, s := &in.canvas, in.subject
	state, f, ink := s.stateOf(r), body, plain
	switch {
	case r.isRunning():
		f, ink = strong, bright
		if s.gone {
			state.ink, ink = muted, plain
		}
		c.fill(line, tint(state.ink))
	case state.look == looks[tree.Idle]:
		ink = muted
	}
	in.gutter(&line, r.Node, &in.control.forSelected, "Break when the selected agent starts this node")
	line.right(gap)
	in.agentView.outline.indent(c, &line, r)
	c.icon(line.left(iconSize), state.icon, state.ink)
	line.left(gap)
	const ageWidth = 44
	condition := conditionWidth(r.Item, f)
	if state.hasAge && c.bounds.Dx() >= narrow && line.Dx()-ageWidth >= condition {
		c.figure(line.right(ageWidth), span(max(s.snapshot.Time.Sub(state.since), 0)), small, muted)
	}
	c.detailed(line, state.detail, state.ink, condition, func(line *box) { c.name(line, r, f, ink) })
}

// detailed writes a name and then a detail, which keeps some room however long
// the name is, but none of the least that the name needs.
func (c *canvas) detailed(line box, detail string, ink rgba, least int, name func(*box)) {
	kept := line.right(min(small.width(small.spell(detail)), line.Dx()/3, line.Dx()-least-gap))
	if !kept.Empty() {
		line.right(gap)
	}
	name(&line)
	if line.Empty() {
		line.Min.X = kept.Min.X
	}
	line.Max.X = kept.Max.X
	c.words(&line, detail, small, ink)
}

func (in *Inspector) drawVariables(area box) {
	c, list, variables := &in.canvas, &in.agentView.variables, in.subject.snapshot.Variables
	bar := list.header(c, &area, "Variables")
	c.words(&bar, countOrNone(len(variables)), small, muted)
	names := 0
	for _, v := range variables {
		names = max(names, body.width(body.spell(v.Name)))
	}
	list.draw(c, area, len(variables), func(line box, i int) {
		line.left(22)
		line.right(gap)
		name := line.left(min(names, line.Dx()*2/5))
		line.left(2 * gap)
		c.words(&name, variables[i].Name, body, accent)
		c.words(&line, in.subject.values[i], body, plain)
	})
}

// drawQueue keeps to one line, so that events that come and go move nothing else.
func (in *Inspector) drawQueue(bar box) {
	c, queue := &in.canvas, in.subject.snapshot.Queue
	c.fill(bar, raised)
	c.fill(bar.bottom(1), ground)
	c.fill(bar.top(1), ground)
	bar.left(22)
	bar.right(padding)
	c.words(&bar, "Queued events", heading, plain)
	c.words(&bar, countOrNone(len(queue)), small, muted)
	events := make([]string, len(queue))
	for i, event := range queue {
		events[i] = strings.TrimSuffix(event.Name+" "+tree.Format(event.Value), " {}")
	}
	c.words(&bar, strings.Join(events, ", "), small, accent)
}
