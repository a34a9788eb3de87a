package scenario

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
)

// started is the outcome under which a journal counts the starts of a node.
const started = tree.Running

// A Journal tallies all that a traced agent does. Its size does not grow with time.
type Journal struct {
	trace   *tree.Trace
	tallies map[happening]*tally
	steps   int
}

// A happening is what the trace steps that are tallied together have in common.
type happening struct {
	node    tree.NodeRef
	kind    tree.StepKind
	outcome tree.Status // for the answer of a test, Success or Failure
	name    string
}

type tally struct {
	count  int
	last   tree.TraceStep
	number int // how many steps the agent had made by the last one
}

// NewJournal starts to trace an agent.
func NewJournal(agent tree.Agent) (*Journal, error) {
	trace, err := agent.Trace()
	return &Journal{trace: trace, tallies: map[happening]*tally{}}, err
}

// CatchUp reads the agent's latest steps, and is to be called after each frame. It returns the first fault among them.
func (j *Journal) CatchUp() (fault error) {
	steps := j.trace.Take()
	if len(steps) == tree.MaxTraceSteps {
		fault = fmt.Errorf("the agent made more than %d steps in one frame, which are too many to follow", tree.MaxTraceSteps)
	}
	for _, step := range steps {
		h := happening{step.Node, step.Kind, step.Status, step.Name}
		switch answer, isBool := step.Value.(bool); {
		case step.Kind == tree.NodeStarted:
			h.outcome = started
		case step.Kind == tree.TestAnswered && answer:
			h.outcome = tree.Success
		case step.Kind == tree.TestAnswered && isBool:
			h.outcome = tree.Failure
		case step.Kind == tree.FaultReported && fault == nil:
			fault, _ = step.Value.(error)
		}
		t := j.tallies[h]
		if t == nil {
			t = new(tally)
			j.tallies[h] = t
		}
		j.steps++
		t.count, t.last, t.number = t.count+1, step, j.steps
	}
	return fault
}

// count returns how often some nodes have started, or ended in one way.
func (j *Journal) count(nodes []tree.NodeRef, outcome tree.Status) (sum int) {
	add := func(n tree.NodeRef, kind tree.StepKind, outcome tree.Status) {
		if t := j.tallies[happening{node: n, kind: kind, outcome: outcome}]; t != nil {
			sum += t.count
		}
	}
	for _, n := range nodes {
		if outcome == started {
			add(n, tree.NodeStarted, started)
		} else {
			add(n, tree.NodeEnded, outcome)
		}
	}
	return sum
}

// latest returns the last step of each happening that is wanted, oldest first.
func (j *Journal) latest(isWanted func(tree.TraceStep) bool) (steps []tree.TraceStep) {
	for _, t := range slices.SortedFunc(maps.Values(j.tallies), func(a, b *tally) int { return a.number - b.number }) {
		if isWanted(t.last) {
			steps = append(steps, t.last)
		}
	}
	return steps
}
