package workbench

import "testing"

func TestOnlyAgentsThatStayIdleAreFailingAtTheRoot(t *testing.T) {
	for name, c := range map[string]struct {
		idle     []agentID // one of 100 agents, in each reading
		isPaused bool
		want     bool
	}{
		"another agent each time":   {idle: []agentID{1, 2, 3, 4}},
		"the same agent":            {idle: []agentID{1, 2, 2, 2}, want: true},
		"the same agent in a pause": {idle: []agentID{2, 2, 2, 2}, isPaused: true},
	} {
		var latest *treeOutcomes
		count := &treeCount{agents: 100, counts: []int{99}}
		for i, agent := range c.idle {
			next := &treeOutcomes{totals: []outcome{{Failures: int64(15 * (i + 1))}}, recentFailures: []float64{0}}
			count.idle = []agentID{agent}
			next.follow(latest, count.idle, !c.isPaused)
			latest = next
		}
		if got := latest.keepsFailing(count); got != c.want {
			t.Errorf("%s: keepsFailing is %v, want %v", name, got, c.want)
		}
	}
}
