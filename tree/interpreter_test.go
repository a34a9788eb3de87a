package tree_test

// This file is the reference for the engine: a recursive interpreter with an
// object for each node, which ticks from the root in every frame.

import (
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// A work does one tick of a run. Its closure is the run's state, and dies with it.
type work func() tree.Status

// An actor is what the models of one agent share.
type actor struct {
	stage  *stage
	engine *stage // of the real agent, which goes first: see drawn
	clock  *time.Duration
	inbox
}

// A model is one agent's copy of one node.
type model struct {
	*shape
	*actor
	children []*model

	work      work              // nil while the node is idle
	beforeEnd func(tree.Status) // called before the children are halted
	onEnd     func(tree.Status) // may be nil

	memory int // all that outlives a run; zero is nothing to remember
}

func newModel(s *shape, of *actor) *model {
	m := &model{shape: s, actor: of}
	for _, child := range s.children {
		m.children = append(m.children, newModel(child, of))
	}
	return m
}

func (m *model) running() bool { return m.work != nil }

func (m *model) tick() tree.Status {
	if !m.running() {
		m.work = m.kind.start(m)
	}
	status := m.work()
	if status != tree.Running {
		m.end(status)
	}
	return status
}

func (m *model) halt() {
	if m.running() {
		m.end(tree.Aborted)
	}
}

func (m *model) end(how tree.Status) {
	if m.beforeEnd != nil {
		m.beforeEnd(how)
	}
	m.haltAllBut(nil)
	if m.onEnd != nil {
		m.onEnd(how)
	}
	m.work, m.beforeEnd, m.onEnd = nil, nil, nil
}

func (m *model) haltAllBut(spared *model) {
	for _, child := range m.children {
		if child != spared {
			child.halt()
		}
	}
}

// tickOnly halts the other children, and then ticks child i.
func (m *model) tickOnly(i int) tree.Status {
	m.haltAllBut(m.children[i])
	return m.children[i].tick()
}

// all returns m and every model below it.
func (m *model) all() []*model {
	models := []*model{m}
	for _, child := range m.children {
		models = append(models, child.all()...)
	}
	return models
}

// tips returns the ids of the running nodes that have no running child.
func (m *model) tips() (ids []string) {
	for _, child := range m.children {
		ids = append(ids, child.tips()...)
	}
	if ids == nil && m.running() {
		return []string{m.id}
	}
	return ids
}

// param reads parameter i.
func (m *model) param(i int) int { return m.read(m.params[i]) }

func (m *model) read(p param) int {
	if p.constant() {
		return p.values[0]
	}
	return m.stage.read(p.id, p.values)
}

// timer starts a timer of so many milliseconds, and returns whether it is up.
func (m *model) timer(length int) func() bool {
	end := *m.clock + time.Duration(length)*ms
	return func() bool { return *m.clock >= end }
}

func finished(s tree.Status) bool { return s == tree.Success || s == tree.Failure }

func startScript(m *model) work {
	return func() tree.Status { return m.stage.play(m.id, m.script) }
}

func startAction(m *model) work {
	m.stage.log("+" + m.id)
	m.onEnd = func(how tree.Status) { m.stage.log("-" + m.id + ":" + letter(how)) }
	return startScript(m)
}

// startChain is Sequence if goOn is Success, and Fallback if it is Failure.
func startChain(goOn tree.Status) func(*model) work {
	return func(m *model) work {
		current, result := 0, tree.Skipped
		return func() tree.Status {
			for ; current < len(m.children); current++ {
				switch status := m.children[current].tick(); status {
				case goOn:
					result = goOn
				case tree.Skipped:
				default:
					m.haltAllBut(m.children[current])
					return status
				}
			}
			return result
		}
	}
}

// afresh makes a node forget its state, but not its running children, each tick.
func afresh(start func(*model) work) func(*model) work {
	return func(m *model) work {
		return func() tree.Status { return start(m)() }
	}
}

// startMapping gives a finished child the result that stands for its own.
func startMapping(onSuccess, onFailure tree.Status) func(*model) work {
	return func(m *model) work {
		return func() tree.Status {
			switch status := m.children[0].tick(); status {
			case tree.Success:
				return onSuccess
			case tree.Failure:
				return onFailure
			default:
				return status
			}
		}
	}
}

func startParallel(m *model) work {
	n := len(m.children)
	results := make([]tree.Status, n)
	return func() tree.Status {
		toSucceed, toFail := m.param(0), m.param(1)
		alongside := m.fork()
		for i, result := range results {
			if result == tree.Skipped {
				results[i] = tree.Idle
			}
		}
		for i, child := range m.children {
			if !finished(results[i]) {
				results[i] = alongside(child)
			}
			successes, failures := count(results, tree.Success), count(results, tree.Failure)
			if toSucceed < 0 {
				successes += count(results, tree.Skipped)
			}
			if successes >= m.threshold(toSucceed) {
				return tree.Success
			}
			if failures >= m.threshold(toFail) || n-failures < m.threshold(toSucceed) {
				return tree.Failure
			}
		}
		if count(results, tree.Skipped) == n {
			return tree.Skipped
		}
		return tree.Running
	}
}

func (m *model) threshold(given int) int {
	if given < 0 {
		return max(len(m.children)+given+1, 0)
	}
	return given
}

func count(results []tree.Status, want tree.Status) int {
	return len(slices.DeleteFunc(slices.Clone(results), func(s tree.Status) bool { return s != want }))
}

// startLoop is Repeat if again is Success, and RetryUntilSuccessful if it is Failure.
func startLoop(again tree.Status) func(*model) work {
	return func(m *model) work {
		child, done := m.children[0], 0
		return func() tree.Status {
			limit := m.param(0)
			due := func() bool { return limit == tree.Forever || done < limit }
			for due() {
				instant := !child.running()
				if status := child.tick(); status != again {
					return status
				}
				if again == tree.Failure {
					limit = m.param(0)
				}
				if done++; instant && due() {
					return tree.Running
				}
			}
			return again
		}
	}
}

func startTimeout(m *model) work {
	limit := m.param(0)
	expired := m.timer(limit)
	return func() tree.Status {
		if limit > 0 && expired() {
			return tree.Failure
		}
		return m.children[0].tick()
	}
}

func startSleep(m *model) work {
	over := m.timer(m.param(0))
	return func() tree.Status {
		if over() {
			return tree.Success
		}
		return tree.Running
	}
}
