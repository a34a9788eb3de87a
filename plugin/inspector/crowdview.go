package inspector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// crowdView is the state of the Crowd tab.
type crowdView struct {
	outline   outline
	costs     section
	profiling bool
	trees     []*tree.Tree // those in use, in an order that holds from frame to frame
	shown     *tree.Tree
	selected  *tree.Tree // that of the selected agent, which is shown when it changes
}

func (v *crowdView) profile(probe tree.Probe, on bool) {
	if on != v.profiling {
		v.profiling = on
		probe.Profile(on)
	}
}

// listTrees brings the list up to date. The tree that is shown stays when nobody
// has it, since grafts come and go.
func (v *crowdView) listTrees(bt *systems.BehaviorSystem, crowds map[*tree.Tree]int, selected *tree.Tree) {
	if selected != v.selected && crowds[selected] > 0 {
		v.shown, v.selected = selected, selected
	}
	if crowds[v.shown] == 0 {
		v.shown = bt.Current(v.shown)
	}
	v.trees = slices.DeleteFunc(v.trees, func(t *tree.Tree) bool { return crowds[t] == 0 && t != v.shown })
	for _, t := range append(slices.Collect(maps.Keys(crowds)), v.shown) {
		if t != nil && t.Len() > 0 && !slices.Contains(v.trees, t) {
			v.trees = append(v.trees, t)
		}
	}
	slices.SortStableFunc(v.trees, func(a, b *tree.Tree) int { return cmp.Compare(a.Name(), b.Name()) })
}

func (in *Inspector) drawCrowd(area box) {
	c, v, crowds := &in.canvas, &in.crowdView, in.probe.Trees()
	if v.listTrees(in.bt, crowds, in.subject.snapshot.Tree); len(v.trees) == 0 {
		c.note(area.inset(0, padding), "No agent has a tree.")
		return
	}
	at := max(slices.Index(v.trees, v.shown), 0)
	t := v.trees[at]
	v.shown = t
	title := c.switcher(&area, "tree", func(places int) { v.shown = v.trees[(at+places+len(v.trees))%len(v.trees)] })
	which := fmt.Sprintf("%d of %d", at+1, len(v.trees))
	c.figure(title.right(small.width(which)+gap), which, small, muted)
	c.detailed(title, plural(crowds[t], "agent"), plain, 0, func(line *box) { c.words(line, treeName(t), large, bright) })

	v.outline.list(instanceOf(t, nil))
	rows, forCosts := (area.Dy()-2*c.headerHeight())/rowHeight, 3
	if v.profiling {
		forCosts = rows / 3
	}
	nodes := max(min(v.outline.rowsFor(len(v.outline.rows)), rows-v.costs.rowsFor(forCosts)), 0)
	in.drawCensus(area.top(c.headerHeight()+nodes*rowHeight), t, crowds[t])
	in.drawCosts(area, t)
}

func (in *Inspector) drawCensus(area box, t *tree.Tree, agents int) {
	c, o, census := &in.canvas, &in.crowdView.outline, in.probe.Census(t)
	title := "Agents in each node"
	if c.bounds.Dx() < narrow {
		title = "Nodes"
	}
	o.header(c, &area, title)
	o.draw(c, area, func(line box, r row) {
		in.gutter(&line, r.Node, &in.control.forAnyone, "Break when any agent starts this node")
		line.right(padding)
		barWidth := line.Dx() / 5
		o.indent(c, &line, r)
		n, ink := census[r.Outer.Index()], muted
		if n > 0 {
			ink = bright
			c.onClick(c.crowd(&line, n, agents, barWidth, conditionWidth(r.Item, body)), func() { in.showAgentIn(r.Outer) })
		}
		c.name(&line, r, body, ink)
	})
}

// crowd takes a count and its bar from the right of line, and returns their place. It
// leaves out the bar if line would then be narrower than kept.
func (c *canvas) crowd(line *box, n, whole, barWidth, kept int) box {
	place, width := *line, small.width(count(n))+2*gap
	if line.Dx()-width-barWidth >= kept {
		bar := line.right(barWidth)
		c.bar(bar.inset(0, 5), shareOf(n, whole), accent)
	}
	number := line.right(width)
	c.figure(number.inset(gap, 0), count(n), small, bright)
	place.Min.X = number.Min.X
	return place
}

func (in *Inspector) showAgentIn(node tree.NodeRef) {
	if in.subject.chooseRunning(node) {
		in.tab, in.agentView.outline.wanted = agentTab, node
	}
}

func (in *Inspector) drawCosts(area box, t *tree.Tree) {
	c, v := &in.canvas, &in.crowdView
	bar := v.costs.header(c, &area, "Costliest nodes")
	c.chip(&bar, "Profile", v.profiling, func() { v.profile(in.probe, !v.profiling) })
	if v.costs.closed {
		return
	}
	if !v.profiling {
		c.note(area.inset(12, 2), "Profile measures the real time spent in each node, without its children. It slows every agent while it is on.")
		return
	}
	written := in.items.outlineOf(t)
	costs := costsByItem(written, in.probe.Costs(t))
	order, total := rank(costs)
	v.costs.table(c, area, cells{"Node", "In all", "Per tick", "Share"}, len(order), func(line box, i int) (cells, float64) {
		item, spent := &written.Items[order[i]], costs[order[i]]
		share, perTick := shareOf(spent.Time, total), spent.Time/time.Duration(spent.Ticks)
		c.onClick(line, func() { v.outline.wanted = item.Node })
		return cells{briefly(item), cost(spent.Time), cost(perTick), percent(share)}, share
	})
}

// costsByItem adds the time of the nodes that nobody wrote to that of their items.
func costsByItem(o *explain.Outline, byNode []tree.Cost) []tree.Cost {
	costs := make([]tree.Cost, len(o.Items))
	for i, spent := range byNode {
		sum := &costs[o.ItemOf(o.Tree.Node(i))]
		sum.Time, sum.Ticks = sum.Time+spent.Time, max(sum.Ticks, spent.Ticks)
	}
	return costs
}

// rank returns the indexes of the items that have ticked, costliest first, and
// their total time.
func rank(costs []tree.Cost) (order []int, total time.Duration) {
	for i, c := range costs {
		if c.Ticks > 0 {
			order, total = append(order, i), total+c.Time
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[b].Time, costs[a].Time) })
	return order, total
}
