package inspector

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// crowdView is the state of the Crowd tab.
type crowdView struct {
	outline   outline
	costs     section
	profiling bool
	trees     []*tree.Tree // those in use, in an order that holds from frame to frame
	chosen    *tree.Tree   // with the arrows; until then, the selected agent's is shown
}

func (v *crowdView) profile(bt *systems.BehaviorSystem, on bool) {
	if on != v.profiling {
		v.profiling = on
		bt.Probe().Profile(on)
	}
}

// listTrees keeps the chosen tree listed when nobody has it, since grafts come and go.
func (v *crowdView) listTrees(crowds map[*tree.Tree]int) {
	v.trees = slices.DeleteFunc(v.trees, func(t *tree.Tree) bool { return crowds[t] == 0 && t != v.chosen })
	add := func(t *tree.Tree) {
		if t != nil && t.Len() > 0 && !slices.Contains(v.trees, t) {
			v.trees = append(v.trees, t)
		}
	}
	add(v.chosen)
	for t := range crowds {
		add(t)
	}
	slices.SortStableFunc(v.trees, func(a, b *tree.Tree) int { return cmp.Compare(a.Name(), b.Name()) })
}

func (in *Inspector) drawCrowd(area box) {
	c, v, crowds := &in.canvas, &in.crowdView, in.bt.Probe().Trees()
	if crowds[v.chosen] == 0 {
		v.chosen = in.bt.Current(v.chosen)
	}
	if v.listTrees(crowds); len(v.trees) == 0 {
		c.note(area.inset(0, padding), "No agent has a tree.")
		return
	}
	at := max(slices.Index(v.trees, cmp.Or(v.chosen, in.subject.snapshot.Tree)), 0)
	t := v.trees[at]
	title := c.switcher(&area, "tree", func(places int) { v.chosen = v.trees[(at+places+len(v.trees))%len(v.trees)] })
	c.figure(title.right(56), fmt.Sprintf("%d of %d", at+1, len(v.trees)), small, muted)
	c.detailed(title, plural(crowds[t], "agent"), plain, func(line *box) { c.words(line, treeName(t), large, bright) })

	v.outline.list(instanceOf(t, nil))
	costRows := 2
	if v.profiling {
		costRows = min(area.Dy()/3/rowHeight, 9)
	}
	nodes := min(v.outline.height(len(v.outline.rows)), area.Dy()-2*headerHeight-v.costs.height(costRows))
	in.drawCensus(area.top(headerHeight+max(nodes, 0)/rowHeight*rowHeight), t, crowds[t])
	in.drawCosts(area, t)
}

func (in *Inspector) drawCensus(area box, t *tree.Tree, agents int) {
	c, o, census := &in.canvas, &in.crowdView.outline, in.bt.Probe().Census(t)
	o.header(c, &area, "Agents in each node")
	o.draw(c, area, func(line box, r row) {
		in.gutter(&line, r.node, &in.control.forAnyone, "Break when any agent starts this node")
		line.right(padding)
		bar, number, ink := line.right(line.Dx()/5), line.right(54), muted
		if n := census[r.node.Index()]; n > 0 {
			ink = bright
			c.bar(bar.inset(0, 5), shareOf(n, agents), accent)
			c.figure(number.inset(gap, 0), count(n), small, bright)
			c.onClick(bar, func() { in.showAgentIn(r.node) })
		}
		o.indent(c, &line, r)
		c.name(&line, r, body, ink)
	})
}

func (in *Inspector) showAgentIn(node tree.NodeRef) {
	if in.subject.chooseRunning(node) {
		in.tab, in.agentView.outline.wanted = agentTab, node
	}
}

func (in *Inspector) drawCosts(area box, t *tree.Tree) {
	c, v := &in.canvas, &in.crowdView
	bar := v.costs.header(c, &area, "Costliest nodes")
	c.chip(&bar, "Profile", v.profiling, func() { v.profile(in.bt, !v.profiling) })
	if v.costs.closed {
		return
	}
	if !v.profiling {
		c.note(area.inset(12, 2), "Profile measures the real time spent in each node, without its children. It slows every agent while it is on.")
		return
	}
	costs := in.bt.Probe().Costs(t)
	order, total := rank(costs)
	columns := func(line box, ink rgba, name, spent, perTick, share string) (bar box) {
		line.left(22)
		line.right(padding)
		bar = line.right(line.Dx() / 8)
		line.right(gap)
		c.figure(line.right(42), share, small, ink)
		c.figure(line.right(60), perTick, small, ink)
		c.figure(line.right(60), spent, small, ink)
		c.words(&line, name, small, ink)
		return bar.inset(0, 5)
	}
	header := area.top(rowHeight)
	if len(order) > area.Dy()/rowHeight {
		header.right(scrollbarWidth)
	}
	columns(header, muted, "Node", "In all", "A tick", "Share")
	v.costs.draw(c, area, len(order), func(line box, i int) {
		node, spent := t.Node(order[i]), costs[order[i]]
		share, perTick := shareOf(spent.Time, total), spent.Time/time.Duration(spent.Ticks)
		c.onClick(line, func() { v.outline.wanted = node })
		c.bar(columns(line, plain, node.String(), cost(spent.Time), cost(perTick), percent(share)), share, amber)
	})
}

// rank returns the indexes of the nodes that have ticked, costliest first, and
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
