package bttest

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

// Coverage gathers which nodes have run and which answers their tests have given, by where they were written,
// in Go or in a file. The zero value is empty. Any number of tests can share one, parallel tests too.
type Coverage struct{ counts scenario.Coverage }

// Cover adds the agent's tree to a coverage, and all that the agent does from now on.
func (h *Harness) Cover(c *Coverage) {
	h.t.Helper()
	journal, err := scenario.NewJournal(h.agent)
	if err != nil || h.coverage != nil {
		h.t.Fatalf("bttest: %v", cmp.Or(err, errors.New("the harness has a Coverage already")))
	}
	h.journal, h.coverage = journal, c
	c.counts.AddTree(components.BTAgent.Get(h.Entry()).Tree)
	h.t.Cleanup(h.countSteps) // of any frames that the test has run through the system
}

func (h *Harness) countSteps() {
	_ = h.journal.CatchUp() // the system has reported any fault
	h.coverage.counts.AddJournal(h.journal)
}

// Percent returns the share of the nodes that have run and of the tests that have given both answers, taken
// together. It is 100 only if nothing is missing.
func (c *Coverage) Percent() float64 { return c.counts.Report().Percent() }

// String lists what is missing by file and line, and ends with the figures.
func (c *Coverage) String() string {
	report := c.counts.Report()
	return strings.TrimPrefix(report.Gaps.Error()+"\n"+report.Summary(), "\n")
}

// Require fails the test, and lists what is missing, if the coverage is below a percentage.
func (c *Coverage) Require(t testing.TB, percent float64) {
	t.Helper()
	if c.Percent() < percent {
		t.Errorf("bttest: the coverage is below %v%%:\n%v", percent, c)
	}
}
