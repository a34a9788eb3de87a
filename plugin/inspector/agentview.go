package inspector

import (
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// agentView is the state of the Agent tab.
type agentView struct {
	outline                   outline
	variables, queue, history section
	following                 bool // the outline keeps the running node in view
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
	room := area.Dy() - 4*headerHeight - v.queue.height(1)
	variables := min(v.variables.height(len(s.snapshot.Variables)), v.variables.height(room/5/rowHeight))
	nodes := min(v.outline.height(len(v.outline.rows)), room-variables-v.history.height(room/4/rowHeight))
	nodes = max(nodes, 0) / rowHeight * rowHeight
	variables = min(v.variables.height(len(s.snapshot.Variables)), max(variables, (room-nodes)/2/rowHeight*rowHeight))
	in.drawNodes(area.top(headerHeight + nodes))
	in.drawVariables(area.top(headerHeight + variables))
	in.drawQueue(area.top(headerHeight + v.queue.height(1)))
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
	case in.bt.AgentOf(s.entity).Paused():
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
	if leaf := o.firstRunningLeaf(); v.following && leaf >= 0 {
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
			detail = tree.Format(data)
		}
	case tree.Aborted:
		if by := s.preemptor(r.node); !by.IsZero() {
			detail = "by " + shortName(by)
		}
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
	if list.header(c, &area, "Variables"); len(variables) == 0 {
		c.note(area.inset(12, 0), "None")
	}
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
		c.words(&line, tree.Format(variables[i].Value), body, plain)
	})
}

// drawQueue keeps to one line, so that events that come and go move nothing else.
func (in *Inspector) drawQueue(area box) {
	c, queue := &in.canvas, in.subject.snapshot.Queue
	bar := in.agentView.queue.header(c, &area, "Queued events")
	if len(queue) == 0 {
		c.note(area.inset(12, 0), "None")
		return
	}
	c.words(&bar, count(len(queue)), small, muted)
	events := make([]string, len(queue))
	for i, event := range queue {
		events[i] = strings.TrimSuffix(event.Name+" "+tree.Format(event.Value), " {}")
	}
	area.left(22)
	area.right(gap)
	c.words(&area, strings.Join(events, ", "), body, plain)
}

func (in *Inspector) drawHistory(area box) {
	c, v, history := &in.canvas, &in.agentView, in.subject.snapshot.History
	bar := v.history.header(c, &area, "History")
	c.words(&bar, "newest first", small, muted)
	if v.history.closed {
		return
	}
	if len(history) == 0 {
		c.note(area.inset(12, 0), "Nothing has started or ended yet.")
	}
	v.history.draw(c, area, len(history), func(line box, i int) {
		record := history[len(history)-1-i]
		c.onClick(line, func() { v.outline.wanted, v.following = record.Node, false })
		c.record(line, record)
	})
}

func (c *canvas) record(line box, record tree.Record) {
	look, what, detail := looks[record.Status], record.Status.String(), ""
	if record.Status == tree.Running {
		what = "Started"
	}
	if !record.By.IsZero() {
		detail = "by " + shortName(record.By)
	}
	c.figure(line.left(66), clock(record.Time), small, muted)
	c.icon(line.left(24), look.icon, look.ink)
	c.write(line.left(54), what, small, look.ink)
	line.right(gap)
	c.detailed(line, detail, look.ink, func(line *box) { c.words(line, record.Node.String(), body, plain) })
}
