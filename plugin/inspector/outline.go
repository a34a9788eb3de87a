package inspector

import (
	"slices"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// An outline is a tree as rows that fold and scroll.
type outline struct {
	section
	items   itemCache
	folded  nodeSet
	rows    []row
	deepest int
	wanted  tree.NodeRef // to be unfolded and scrolled to
	marked  tree.NodeRef // the last that was
}

// A row is an item that no fold hides.
type row struct {
	*explain.Item
	instance       *instance
	depth          int
	parent, folded bool
}

func (r row) isRunning() bool {
	_, running := r.instance.running[r.Outer]
	return running
}

func newOutline(bt *systems.BehaviorSystem, items itemCache) outline {
	return outline{items: items, folded: newNodeSet(bt)}
}

// list makes the rows for root, which may be nil.
func (o *outline) list(root *instance) {
	o.folded.carryOver()
	o.rows, o.deepest = o.rows[:0], 0
	if root == nil {
		return
	}
	if !o.wanted.IsZero() {
		o.closed, o.wanted = false, o.items.of(o.wanted).Node
		o.unfoldTo(root, o.wanted)
	}
	o.add(root, 0, 0)
}

// add lists the item at a place in an instance's outline, and those under it.
func (o *outline) add(in *instance, place, depth int) {
	items := o.items.outlineOf(in.tree).Items
	item := &items[place]
	graft := in.grafts[item.Node]
	r := row{Item: item, instance: in, depth: depth, parent: item.Size > 1 || graft != nil}
	r.folded = r.parent && o.folded.has(item.Node)
	o.rows, o.deepest = append(o.rows, r), max(o.deepest, depth)
	if r.folded {
		return
	}
	if graft != nil {
		o.add(graft, 0, depth+1)
	}
	for i := place + 1; i < place+item.Size; i += items[i].Size {
		o.add(in, i, depth+1)
	}
}

// unfoldTo opens every fold above a node, and reports whether it is under in.
func (o *outline) unfoldTo(in *instance, node tree.NodeRef) (found bool) {
	unfold := func(n tree.NodeRef) {
		for found = true; !n.IsZero(); n = n.Parent() {
			o.folded.set(n, false)
		}
	}
	if node.Tree() == in.tree {
		unfold(node.Parent())
	}
	for slot, graft := range in.grafts {
		if o.unfoldTo(graft, node) {
			unfold(slot)
		}
	}
	return found
}

// foldAll leaves the root's children showing.
func (o *outline) foldAll() {
	for _, r := range o.rows {
		o.folded.set(r.Node, r.parent && r.depth > 0)
	}
}

// firstRunningLeaf returns the row at which the first running branch ends, or -1.
func (o *outline) firstRunningLeaf() int {
	leaf := -1
	for i, r := range o.rows {
		if leaf >= 0 && r.depth <= o.rows[leaf].depth {
			break
		}
		if r.isRunning() {
			leaf = i
		}
	}
	return leaf
}

// header draws the outline's header with its buttons, and returns what is left of it.
func (o *outline) header(c *canvas, area *box, title string) box {
	bar := o.section.header(c, area, title)
	c.chip(&bar, "Unfold", false, func() { clear(o.folded.nodes) })
	c.chip(&bar, "Fold", false, o.foldAll)
	return bar
}

// draw calls each for the rows in view, with the box of the whole row.
func (o *outline) draw(c *canvas, area box, each func(box, row)) {
	o.resize(len(o.rows), area)
	if at := slices.IndexFunc(o.rows, func(r row) bool { return r.Node == o.wanted }); at >= 0 {
		o.reveal(at)
		o.marked = o.wanted
	}
	o.wanted = tree.NodeRef{}
	o.section.draw(c, area, len(o.rows), func(line box, i int) {
		each(line, o.rows[i])
		if o.rows[i].Node == o.marked {
			c.frame(line, accent)
		}
	})
}

// indent takes a row's indent and its fold mark from line. A click on the rest
// of the line folds it too.
func (o *outline) indent(c *canvas, line *box, r row) {
	if r.parent {
		c.onClick(*line, func() { o.folded.set(r.Node, !r.folded) })
	}
	const step = 12
	room := min(step*o.deepest, line.Dx()/4) // a deep tree has narrower steps
	margin := line.left(room * r.depth / max(o.deepest, 1))
	if room == step*o.deepest {
		for range r.depth {
			guide := margin.left(step)
			guide.left(step/2 + 1)
			c.fill(guide.left(1), rule)
		}
	}
	if mark := line.left(14); r.parent {
		c.icon(mark, foldIcon(r.folded), muted)
	}
}

// name writes a node's name, label and parameters, and takes their room from line.
func (c *canvas) name(line *box, r row, f *font, ink rgba) {
	if name := r.Node.Tree().Name(); r.depth > 0 && r.Parent < 0 && name != "" {
		if name = f.spell(name + ":"); f.width(name)+gap+conditionWidth(r.Item, f) <= line.Dx() {
			c.words(line, name, f, ink)
		}
	}
	c.item(line, r.Item, f, ink)
	if r.folded && r.Size > 1 {
		c.words(line, "+"+count(r.Size-1), small, muted)
	}
}

// gutter takes from line the place where a click sets a breakpoint in a set.
func (in *Inspector) gutter(line *box, node tree.NodeRef, set *nodeSet, hint string) {
	c := &in.canvas
	place := line.left(c.size(22, 14))
	switch {
	case in.control.forAnyone.has(node):
		c.icon(place, diamondIcon, red)
		set, hint = &in.control.forAnyone, "Breaks for any agent. Click to remove."
	case in.control.forSelected.has(node):
		c.icon(place, discIcon, red)
		set, hint = &in.control.forSelected, "Breaks for the selected agent. Click to remove."
	case c.isHovered(place):
		c.icon(place, ringIcon, red)
	}
	c.onClick(place, func() { in.control.toggle(set, node) })
	c.hint(place, hint)
}
