package tree_test

// This file interprets the rest of BehaviorTree.CPP's nodes.

import (
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

func startTest(otherwise tree.Status) func(*model) work {
	return func(m *model) work {
		return func() tree.Status {
			if m.param(0) == 1 {
				return tree.Success
			}
			return otherwise
		}
	}
}

func startDelay(m *model) work {
	over := m.timer(m.param(0))
	return func() tree.Status {
		if !over() {
			return tree.Running
		}
		return m.children[0].tick()
	}
}

func startKeepRunning(m *model) work {
	return func() tree.Status {
		if m.children[0].tick() == tree.Failure {
			return tree.Failure
		}
		return tree.Running
	}
}

func startRunOnce(m *model) work {
	return func() tree.Status {
		thenSkip := m.param(0) == 1
		switch {
		case m.memory == 0:
			status := m.children[0].tick()
			if finished(status) {
				m.memory = int(status)
			}
			return status
		case thenSkip:
			return tree.Skipped
		}
		return tree.Status(m.memory)
	}
}

func startPrecondition(m *model) work {
	passed := false
	return func() tree.Status {
		if passed = passed || m.param(0) == 1; passed {
			return m.children[0].tick()
		}
		return statusOf(m.script[0])
	}
}

// startGuarded has the guards that its script names: see guardLetters.
func startGuarded(m *model) work {
	child := m.children[0]
	gives := func(guard rune, want int) bool {
		p := m.params[strings.IndexRune(guardLetters, guard)]
		return strings.ContainsRune(m.script, guard) && m.stage.read(p.id, p.values) == want
	}
	run := func(guard string) {
		if strings.Contains(m.script, guard) {
			m.stage.log(m.id + "!" + guard)
		}
	}
	m.onEnd = func(how tree.Status) {
		if finished(how) {
			run(letter(how))
			run("P")
		} else if how == tree.Aborted {
			run("H")
		}
	}
	return func() tree.Status {
		switch idle := !child.running(); {
		case idle && gives('f', 1):
			return tree.Failure
		case idle && gives('s', 1):
			return tree.Success
		case idle && gives('k', 1):
			return tree.Skipped
		case gives('w', 0):
			if !idle {
				child.halt()
				run("H")
			}
			return tree.Skipped
		}
		return child.tick()
	}
}

func startPausing(goOn tree.Status) func(*model) work {
	return func(m *model) work { return pausingFrom(m, new(int), goOn) }
}

func startSequenceWithMemory(m *model) work { return pausingFrom(m, &m.memory, tree.Success) }

func pausingFrom(m *model, place *int, goOn tree.Status) work {
	allSkipped := *place == 0
	return func() tree.Status {
		for *place < len(m.children) {
			instant := !m.children[*place].running()
			status := m.children[*place].tick()
			if status != goOn && status != tree.Skipped {
				return status
			}
			*place++
			allSkipped = allSkipped && status == tree.Skipped
			if status == goOn && instant && *place < len(m.children) {
				return tree.Running
			}
		}
		if *place = 0; allSkipped {
			return tree.Skipped
		}
		return goOn
	}
}

func startIfThenElse(m *model) work {
	pick := 0
	return func() tree.Status {
		if pick == 0 {
			switch m.children[0].tick() {
			case tree.Running:
				return tree.Running
			case tree.Success:
				pick = 1
			default:
				pick = 2
			}
		}
		if pick == len(m.children) {
			return tree.Failure
		}
		return m.tickOnly(pick)
	}
}

func startSwitch(m *model) work { return func() tree.Status { return m.tickOnly(m.param(0)) } }

func startTryCatch(m *model) work {
	last, body := len(m.children)-1, *m
	body.children = m.children[:last]
	try, catch, caught := startChain(tree.Success)(&body), m.children[last], false
	catches := false
	m.beforeEnd = func(how tree.Status) { catches = how == tree.Aborted && !caught && m.param(0) == 1 }
	m.onEnd = func(tree.Status) {
		if catches {
			catch.tick()
			catch.halt()
		}
	}
	return func() tree.Status {
		if !caught {
			if status := try(); status != tree.Failure {
				return status
			}
		}
		if caught = true; catch.tick() == tree.Running {
			return tree.Running
		}
		return tree.Failure
	}
}

func startParallelAll(m *model) work {
	results := make([]tree.Status, len(m.children))
	return func() tree.Status {
		limit, alongside := m.threshold(m.param(0)), m.fork()
		for i, child := range m.children {
			if !finished(results[i]) {
				results[i] = alongside(child)
			}
		}
		switch {
		case count(results, tree.Skipped) == len(results):
			return tree.Skipped
		case count(results, tree.Running) > 0:
			return tree.Running
		case count(results, tree.Failure) >= limit:
			return tree.Failure
		}
		return tree.Success
	}
}
