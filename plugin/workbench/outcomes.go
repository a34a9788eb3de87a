package workbench

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
)

// outcomes counts how the runs of each node end, while a system has a page.
type outcomes struct {
	stopCounting func() // nil while it does not count

	readAt tree.Time
	trees  map[string]*treeOutcomes // by the id of the tree
}

// treeOutcomes has the counts of one tree. Its lists are by item.
type treeOutcomes struct {
	since  tree.Time
	totals []outcome

	// In these, each reading makes the earlier ones count for less.
	recentFailures []float64
	recentEnds     float64 // of the root

	idleFor map[agentID]int // in how many readings in a row some agents have run nothing
}

const readingFade = 0.8

func (o *outcomes) start(s *system) {
	if o.stopCounting == nil {
		o.stopCounting, o.readAt = s.probe.CountOutcomes(), s.bt.Now()
	}
}

func (o *outcomes) stop() {
	if o.stopCounting != nil {
		o.stopCounting()
	}
	*o = outcomes{}
}

// read brings the counts up to date, for the trees that a survey has found.
func (o *outcomes) read(s *system, found map[string]*treeCount) {
	trees := map[string]*treeOutcomes{}
	for id, count := range found {
		trees[id] = &treeOutcomes{since: o.readAt, totals: make([]outcome, len(count.counts)), recentFailures: make([]float64, len(count.counts))}
	}
	for compiled, counts := range s.probe.Outcomes() {
		if known := s.catalog.trees[compiled]; known != nil && trees[known.view.ID] != nil {
			trees[known.view.ID].add(s, known, counts)
		}
	}
	for id, t := range trees {
		t.follow(o.trees[id], found[id].idle, s.bt.Now() != o.readAt)
	}
	o.trees, o.readAt = trees, s.bt.Now()
}

// add takes counts by the index of the node.
func (t *treeOutcomes) add(s *system, known *knownTree, counts []tree.Outcome) {
	for item := range t.totals {
		total, count := &t.totals[item], counts[known.Items[item].Outer.Index()]
		total.Starts += count.Starts
		total.Successes += count.Successes
		total.Failures += count.Failures
		total.Aborts += count.Aborts
		if count.Failures > 0 && s.bt.World().Valid(count.Failed) {
			total.Failed = agentIDOf(count.Failed)
		}
	}
}

// follow works out what is recent from the reading before, which may be nil. Unless time has passed since
// then, the picture stays as it is.
func (t *treeOutcomes) follow(before *treeOutcomes, idle []agentID, hasTimePassed bool) {
	fade, readings := 1.0, 0
	if hasTimePassed {
		fade, readings = readingFade, 1
	}
	ends := func(o outcome) int64 { return o.Successes + o.Failures + o.Aborts }
	// A tree that has been loaded again has its old id, and new counts.
	if before == nil || ends(t.totals[0]) < ends(before.totals[0]) {
		before = &treeOutcomes{since: t.since, totals: make([]outcome, len(t.totals)), recentFailures: make([]float64, len(t.totals))}
	}
	t.since, t.recentEnds = before.since, before.recentEnds*fade+float64(ends(t.totals[0])-ends(before.totals[0]))
	for item, total := range t.totals {
		t.recentFailures[item] = before.recentFailures[item]*fade + float64(max(total.Failures-before.totals[item].Failures, 0))
	}
	t.idleFor = map[agentID]int{}
	for _, agent := range idle {
		t.idleFor[agent] = before.idleFor[agent] + readings
	}
}

// describe adds the outcomes to the crowd of a count.
func (o *outcomes) describe(crowd *treeCrowd, count *treeCount) {
	t := o.trees[crowd.Tree]
	crowd.Outcomes, crowd.CountedSince = t.totals, seconds(t.since)
	if !t.keepsFailing(count) {
		return
	}
	for _, c := range causesOf(count.tree.Outline, t.recentFailures) {
		c.Agent = cmp.Or(t.totals[c.Node].Failed, count.idle[0])
		crowd.Causes = append(crowd.Causes, c)
	}
}

// keepsFailing reports whether some agents stand about, and the failures of the root explain it.
//
// In a healthy crowd, too, a few agents have always just ended a run. So it takes half of the crowd, or one
// agent that runs nothing in reading after reading.
func (t *treeOutcomes) keepsFailing(count *treeCount) bool {
	const leastFailures, leastShareOfEnds, leastReadings = 3, 0.25, 3
	idle := count.agents - count.counts[0]
	staysIdle := func(agent agentID) bool { return t.idleFor[agent] >= leastReadings }
	standAbout := len(count.idle) > 0 && (2*idle >= count.agents || slices.ContainsFunc(count.idle, staysIdle))
	return standAbout && t.recentFailures[0] >= max(leastFailures, leastShareOfEnds*t.recentEnds, float64(idle)/2)
}
