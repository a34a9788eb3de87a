package inspector

import (
	"slices"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// agentView is the state of the Agent tab.
type agentView struct {
	outline            outline
	variables, history section
	following          bool // the outline keeps the running node in view
}

func (in *Inspector) drawAgent(area box) {
	c, v, s := &in.canvas, &in.agentView, in.subject
	in.agentTitle(c.switcher(&area, "agent", s.chooseNext))
	if !s.seen {
		c.note(area, "Select an agent in the game, or go through them with the arrows above.")
		return
	}
	v.outline.list(s.root)

	// The tree takes what it needs and the others can spare, and the history the rest.
	rows := (area.Dy() - 4*headerHeight) / rowHeight
	variables := v.variables.rowsFor(len(s.snapshot.Variables))
	nodes := min(v.outline.rowsFor(max(len(v.outline.rows), 1)), rows-min(variables, rows/4)-v.history.rowsFor(rows/4))
	variables = min(variables, rows-nodes-v.history.rowsFor((rows-nodes+1)/2))
	in.drawNodes(area.top(headerHeight + nodes*rowHeight))
	in.drawVariables(area.top(headerHeight + variables*rowHeight))
	in.drawQueue(area.top(headerHeight))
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
	c.words(&bar, plural(in.subject.root.tree.Len(), "node"), small, muted)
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
	status := s.statusOf(r)
	look, f, ink, detail := looks[status], body, plain, ""
	switch status {
	case tree.Running:
		f, ink = strong, bright
		if s.gone {
			look.ink, ink = muted, plain
		}
		c.fill(line, tint(look.ink))
		if data := r.instance.running[r.node]; data != nil {
			detail = describe(data, s.snapshot.Time)
		}
	case tree.Aborted:
		detail = cause(s.lastRecord(r.node))
	case tree.Idle:
		ink = muted
	}
	in.gutter(&line, r.node, &in.control.forSelected, "Break when the selected agent starts this node")
	line.right(gap)
	if latest, known := s.snapshot.Latest[r.node]; known && status != tree.Idle {
		c.figure(line.right(44), span(max(s.snapshot.Time.Sub(latest.Time), 0)), small, muted)
	}
	in.agentView.outline.indent(c, &line, r)
	c.icon(line.left(iconSize), look.icon, look.ink)
	line.left(gap)
	c.detailed(line, detail, look.ink, func(line *box) { c.name(line, r, f, ink) })
}

// detailed writes a name and then a detail, which keeps some room however long
// the name is.
func (c *canvas) detailed(line box, detail string, ink rgba, name func(*box)) {
	kept := line.right(min(small.width(small.spell(detail)), line.Dx()/3))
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
		c.words(&line, describe(variables[i].Value, in.subject.snapshot.Time), body, plain)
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

func (in *Inspector) drawHistory(area box) {
	c, v, history := &in.canvas, &in.agentView, digest(in.subject.snapshot.History)
	bar := v.history.header(c, &area, "History")
	c.words(&bar, "newest first", small, muted)
	if v.history.closed {
		return
	}
	if len(history) == 0 {
		c.note(area.inset(12, 0), "Nothing has started or ended yet.")
	}
	v.history.draw(c, area, len(history), func(line box, i int) {
		record := history[i]
		c.onClick(line, func() { v.outline.wanted, v.following = record.Node, false })
		c.record(line, record)
	})
}

// digest returns a history newest first, less the starts that ended at once.
func digest(history []tree.Record) (records []tree.Record) {
	var next tree.Record
	for _, r := range slices.Backward(history) {
		if r.Status != tree.Running || r.Node != next.Node || r.Time != next.Time {
			records = append(records, r)
		}
		next = r
	}
	return records
}

func (c *canvas) record(line box, record tree.Record) {
	look, what := looks[record.Status], record.Status.String()
	switch record.Status {
	case tree.Running:
		what = "Started"
	case tree.Idle:
		what = "Log"
	}
	c.figure(line.left(66), clock(record.Time), small, muted)
	c.icon(line.left(24), look.icon, look.ink)
	c.write(line.left(54), what, small, look.ink)
	line.right(gap)
	if record.Status == tree.Idle {
		c.words(&line, strings.Join(strings.Fields(record.Message), " "), body, bright)
		return
	}
	c.detailed(line, cause(record), look.ink, func(line *box) { c.node(line, record.Node, body, plain) })
}
