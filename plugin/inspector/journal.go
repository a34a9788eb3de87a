package inspector

import (
	"maps"
	"slices"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
	"github.com/kaiware-bt/kaiware/tree"
)

// A journal keeps what only an agent's trace tells: the answers of its tests, and its faults.
type journal struct {
	trace  *tree.Trace
	faults []fault // oldest first

	// These are by the Node of an item.
	answers map[tree.NodeRef]answer
	faulted map[tree.NodeRef]fault // since it last started
}

// An answer is the last that an item's tests gave.
type answer struct {
	question string // see explain.Outline.Question
	value    any    // a bool or a score
	since    tree.Time
	isStale  bool // of a Case that its Priority's latest decision did not ask
}

type fault struct {
	time    tree.Time
	node    tree.NodeRef
	message string
}

// follow takes the steps since its last call, and starts the trace if there is none.
func (j *journal) follow(agent tree.Agent, items itemCache) {
	if j.trace == nil {
		if trace, err := agent.Trace(); err == nil { // or else the agent is gone
			*j = journal{trace: trace, answers: map[tree.NodeRef]answer{}, faulted: map[tree.NodeRef]fault{}}
		}
		return
	}
	for _, step := range j.trace.Take() {
		j.add(step, items)
	}
}

// stop ends the trace. What it has told stays until the next one starts.
func (j *journal) stop() {
	if j.trace != nil {
		j.trace.Stop()
		j.trace = nil
	}
}

func (j *journal) forgetNodesOf(t *tree.Tree) {
	maps.DeleteFunc(j.answers, func(n tree.NodeRef, _ answer) bool { return n.Tree() == t })
	maps.DeleteFunc(j.faulted, func(n tree.NodeRef, _ fault) bool { return n.Tree() == t })
}

func (j *journal) add(step tree.TraceStep, items itemCache) {
	if step.Kind == tree.FaultReported {
		j.faults = append(j.faults[max(len(j.faults)+1-historyLength, 0):], fault{step.Time, step.Node, explain.Fault(step)})
	}
	if step.Node.IsZero() {
		return
	}
	switch item := items.of(step.Node); {
	case step.Kind == tree.FaultReported:
		j.faulted[item.Node] = j.faults[len(j.faults)-1]
	case step.Kind == tree.TestAnswered && isDecisive(step):
		j.answered(item.Node, items.outlineOf(step.Node.Tree()).Question(step), step.Value, step.Time)
	case step.Kind == tree.NodeStarted:
		j.started(step.Node, item)
	case step.Kind == tree.NodeEnded && step.Status == tree.Success && isCase(step.Node):
		j.answered(item.Node, "", true, step.Time) // it may have been asked before the trace began
	}
}

// isDecisive leaves out the answers by which a guard or a transition lets its node go on.
func isDecisive(step tree.TraceStep) bool {
	isWhile := step.Name == "While" && step.Node.Name() != "State"
	return step.Name == "" || step.Value == !isWhile
}

func isCase(n tree.NodeRef) bool { return n.Name() == "Case" }

func (j *journal) answered(n tree.NodeRef, question string, value any, now tree.Time) {
	a := answer{question: question, value: value, since: now}
	if old := j.answers[n]; old.value == value {
		a.since = old.since
	}
	j.answers[n] = a
}

// started drops what was said of an item's last run, and of the cases that a new decision of
// their Priority has not reached.
func (j *journal) started(n tree.NodeRef, item *explain.Item) {
	if n == item.Outer {
		delete(j.faulted, item.Node)
		if j.answers[item.Node].question != "" {
			delete(j.answers, item.Node)
		}
	}
	if first := n.Tree().Node(n.Index() + 1); n.Size() > 1 && isCase(first) { // a Priority, under any name
		j.unask(n, n.Index()+1)
	}
	if isCase(n) {
		j.unask(n.Parent(), n.Index()+n.Size())
	}
}

// unask withdraws the answers of a Priority's cases, from the one at an index on.
func (j *journal) unask(priority tree.NodeRef, from int) {
	t := priority.Tree()
	for i := from; i < priority.Index()+priority.Size(); i += t.Node(i).Size() {
		if n := t.Node(i); isCase(n) {
			a := j.answers[n]
			a.isStale = true
			j.answers[n] = a
		}
	}
}

// faultAt returns the last fault of a frame, if it had one.
func (j *journal) faultAt(time tree.Time) (fault, bool) {
	for _, f := range slices.Backward(j.faults) {
		if f.time == time {
			return f, true
		}
	}
	return fault{}, false
}
