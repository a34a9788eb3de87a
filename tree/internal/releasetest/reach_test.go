package releasetest

import (
	"slices"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
)

// The names of the release's built-in nodes, Async apart.
var (
	instantNodes = []string{
		"AlwaysFailure", "AlwaysSuccess", "EventWithin", "Script", "ScriptCondition", "SendEvent", "SetBlackboard",
	}
	lastingNodes = []string{
		"AsyncFallback", "AsyncSequence", "Case", "Chance", "Cooldown", "Delay", "Fallback", "ForceFailure",
		"ForceSuccess", "Graft", "Guarded", "IfThenElse", "Inverter", "KeepRunningUntilFailure", "Otherwise",
		"Parallel", "ParallelAll", "Precondition", "Priority", "RandomFallback", "RandomSequence", "RandomSleep",
		"ReactiveFallback", "ReactiveSequence", "Repeat", "RetryUntilSuccessful", "RunOnce", "Scored", "Sequence",
		"SequenceWithMemory", "Service", "SimpleParallel", "SimpleParallelDelayed", "Sleep", "State",
		"StateMachine", "SubTree", "Switch1", "Switch2", "Switch3", "Switch4", "Switch5", "Switch6", "Timeout",
		"TryCatch", "Utility", "WaitForEvent", "WaitUntil", "Weighted", "WhileDoElse",
	}
)

func TestScenariosReachEveryBuiltIn(t *testing.T) {
	started, running := map[string]bool{}, map[string]bool{}
	missing := func() []string {
		return slices.Concat(
			slices.DeleteFunc(slices.Clone(instantNodes), func(name string) bool { return started[name] }),
			slices.DeleteFunc(slices.Clone(lastingNodes), func(name string) bool { return running[name] }),
		)
	}
	// A quarter of the seeds must do, so that no node is rare.
	for seed := 0; seed < traceSeeds/4 && len(missing()) > 0; seed++ {
		g := startGame(newScenario(seed), new(trace))
		g.onNode = func(node tree.NodeRef, isRunning bool) {
			started[node.Name()] = true
			if isRunning {
				running[node.Name()] = true
			}
		}
		g.finish()
	}
	if names := missing(); len(names) > 0 {
		t.Errorf("never started, or never seen running: %v", names)
	}
}
