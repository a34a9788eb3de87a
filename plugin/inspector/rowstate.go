package inspector

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
)

// A rowState is what a row of the Agent tab says beside its name.
type rowState struct {
	look
	detail string
	since  tree.Time
	hasAge bool
}

// stateOf returns that a row's item is running, or else the latest news of it: a fault, the
// answer of a Case, or how it ended.
func (s *subject) stateOf(r row) rowState {
	latest, known := s.snapshot.Latest[r.Outer]
	fault, hasFault := s.journal.faulted[r.Node]
	answer := s.journal.answers[r.Node]
	switch {
	case r.isRunning():
		detail := progress(r.instance.running[r.Node], s.snapshot.Time)
		if answer.value != true { // which goes without saying
			detail = cmp.Or(detail, answer.String())
		}
		return rowState{looks[tree.Running], detail, latest.Time, known}
	case hasFault:
		return rowState{faultLook, fault.message, fault.time, true}
	case answer.isStale && latest.Status != tree.Aborted:
		return rowState{look: looks[tree.Idle], detail: answer.String()}
	case isCase(r.Node) && answer.value == false && !answer.isStale:
		return rowState{looks[tree.Failure], answer.String(), answer.since, true}
	case latest.Status == tree.Aborted:
		return rowState{looks[tree.Aborted], cmp.Or(s.cause(s.lastRecord(r.Outer)), answer.String()), latest.Time, true}
	case latest.Status == tree.Idle || latest.Status == tree.Running: // it may run in another graft of the same tree
		return rowState{look: looks[tree.Idle], detail: answer.String()}
	}
	return rowState{looks[latest.Status], answer.String(), latest.Time, true}
}

// String returns "" for a test that has yet to answer.
func (a answer) String() string {
	switch {
	case a.isStale:
		return "not asked"
	case a.value == nil:
		return ""
	case a.question != "":
		return a.question + ": " + tree.Format(a.value)
	}
	return tree.Format(a.value)
}

// lastRecord returns the zero Record if the history has none of a node.
func (s *subject) lastRecord(node tree.NodeRef) tree.Record {
	for _, record := range slices.Backward(s.snapshot.History) {
		if record.Node == node {
			return record
		}
	}
	return tree.Record{}
}

// cause names the item or the fault that aborted a record's node, if one did. A bare kind
// says little, so it adds the label of that item's branch.
func (s *subject) cause(r tree.Record) string {
	if r.Status != tree.Aborted {
		return ""
	}
	if fault, found := s.journal.faultAt(r.Time); found && (r.By.IsZero() || r.By == fault.node) {
		return "by a fault"
	}
	if r.By.IsZero() {
		return ""
	}
	by := s.items.of(r.By)
	for n := r.By; by.Label == "" && !n.IsZero() && !holds(n, r.Node); n = n.Parent() {
		if label := s.items.of(n).Label; label != "" {
			return fmt.Sprintf("by %s in %s", shortName(by), label)
		}
	}
	return "by " + shortName(by)
}

func holds(top, n tree.NodeRef) bool {
	return top.Tree() == n.Tree() && top.Index() <= n.Index() && n.Index() < top.Index()+top.Size()
}
