package inspector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// An entry is a line of the history: a record, or a fault with its cause as the Message.
type entry struct {
	tree.Record
	isFault bool
}

// entries returns the history newest first. It leaves out the nodes that nobody wrote,
// and the starts that ended at once. A fault comes first among the lines of its frame.
func (s *subject) entries() (entries []entry) {
	history := s.snapshot.History
	for _, f := range slices.Backward(s.journal.faults) {
		if len(history) < historyLength || f.time >= history[0].Time {
			entries = append(entries, entry{tree.Record{Time: f.time, Node: f.node, Message: f.message}, true})
		}
	}
	var next tree.Record
	for _, r := range slices.Backward(history) {
		if r.Status != tree.Idle && r.Node != s.items.of(r.Node).Outer {
			continue
		}
		if r.Status != tree.Running || r.Node != next.Node || r.Time != next.Time {
			entries = append(entries, entry{Record: r})
		}
		next = r
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.Time, a.Time) })
	return entries
}

func (in *Inspector) drawHistory(area box) {
	c, v := &in.canvas, &in.agentView
	bar := v.history.header(c, &area, "History")
	c.words(&bar, "newest first", small, muted)
	if v.history.closed {
		return
	}
	entries := in.subject.entries()
	if len(entries) == 0 {
		c.note(area.inset(12, 0), "Nothing has started or ended yet.")
	}
	v.history.draw(c, area, len(entries), func(line box, i int) {
		c.onClick(line, func() { v.find(entries[i].Node) })
		in.drawEntry(line, entries[i])
	})
}

func (in *Inspector) drawEntry(line box, e entry) {
	c, look, what, condition := &in.canvas, looks[e.Status], e.Status.String(), 0
	switch {
	case e.isFault:
		look, what = faultLook, "Fault"
	case e.Status == tree.Idle:
		what = "Log"
	case e.Status == tree.Running:
		what = "Started"
	}
	if e.Status != tree.Idle {
		condition = conditionWidth(in.items.of(e.Node), body)
	}
	const timeWidth, iconWidth, whatWidth = 66, 24, 54
	line.right(gap)
	if line.Dx()-timeWidth-iconWidth >= condition {
		c.figure(line.left(timeWidth), clock(e.Time), small, muted)
	}
	c.icon(line.left(iconWidth), look.icon, look.ink)
	if c.bounds.Dx() >= narrow && line.Dx()-whatWidth >= condition {
		c.write(line.left(whatWidth), what, small, look.ink)
	}
	if e.Status == tree.Idle {
		c.words(&line, strings.Join(strings.Fields(e.Message), " "), body, bright)
		return
	}
	c.detailed(line, in.subject.cause(e.Record), look.ink, condition, func(line *box) { c.item(line, in.items.of(e.Node), body, plain) })
}
