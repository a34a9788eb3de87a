package tree_test

// This file interprets the nodes that BehaviorTree.CPP lacks, from their contracts.

import (
	"slices"
	"strings"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

func startPriority(m *model) work {
	return func() tree.Status {
		answers := map[int]bool{}
		holds := func(i int) bool {
			if _, asked := answers[i]; !asked {
				answers[i] = m.param(i) == 1
			}
			return answers[i]
		}
		aborts := func(i int, modes string) bool { return strings.IndexByte(modes, m.letterFor(i)) >= 0 }
		if current := slices.IndexFunc(m.children, (*model).running); current >= 0 {
			for i := range current {
				if aborts(i, "bl") && holds(i) {
					return m.tickOnly(i)
				}
			}
			if !aborts(current, "bs") || holds(current) {
				return m.tickOnly(current)
			}
		}
		for i := range m.children {
			if holds(i) {
				return m.tickOnly(i)
			}
		}
		return tree.Failure
	}
}

func startUtility(m *model) work {
	failures, outUntil := make([]int, len(m.children)), make([]time.Duration, len(m.children))
	read := func() (scores []int) {
		for i := range m.children {
			scores = append(scores, m.param(1+i))
		}
		return scores
	}
	best := func(scores []int, isAllowed func(int) bool) int {
		pick := -1
		for i := range scores {
			if isAllowed(i) && (pick < 0 || scores[i] > scores[pick]) {
				pick = i
			}
		}
		return pick
	}
	return func() tree.Status {
		margin, current := m.param(0), slices.IndexFunc(m.children, (*model).running)
		scores := read()
		pick := best(scores, func(i int) bool { return i == current || outUntil[i] <= *m.clock })
		if current >= 0 && scores[pick]-scores[current] <= margin {
			pick = current
		}
		for isFirst := true; ; isFirst = false {
			if status := m.tickOnly(pick); status != tree.Failure {
				return status
			}
			outUntil[pick] = *m.clock + time.Second<<failures[pick]
			if failures[pick]++; !slices.Contains(failures, 0) {
				return tree.Failure
			}
			if isFirst {
				scores = read()
			}
			pick = best(scores, func(i int) bool { return failures[i] == 0 })
		}
	}
}

// drawn reports whether the engine drew this node at this point of the trace.
// The interpreter has no dice: it follows any draw that the contract allows.
func (m *model) drawn() bool {
	at := len(m.stage.events)
	return at < len(m.engine.events) && m.engine.events[at] == "?"+m.id
}

func (m *model) announce() { m.stage.log("?" + m.id) }

// draw returns one of the children that have a weight and are not yet tried, or nil.
func (m *model) draw(tried []*model) *model {
	var allowed []*model
	for i, child := range m.children {
		if !slices.Contains(tried, child) && (m.params == nil || m.param(i) > 0) {
			allowed = append(allowed, child)
		}
	}
	if allowed == nil {
		return nil
	}
	pick := allowed[max(slices.IndexFunc(allowed, (*model).drawn), 0)]
	pick.announce()
	return pick
}

func startShuffled(goOn tree.Status) func(*model) work {
	return func(m *model) work {
		var tried []*model
		var current *model
		skipped := 0
		return func() tree.Status {
			for {
				if current == nil || !current.running() {
					if current = m.draw(tried); current == nil {
						break
					}
					tried = append(tried, current)
				}
				if status := current.tick(); status == tree.Skipped {
					skipped++
				} else if status != goOn {
					return status
				}
			}
			if skipped == len(m.children) {
				return tree.Skipped
			}
			return goOn
		}
	}
}

func startChance(m *model) work {
	child, thirds := m.children[0], m.stage.read(m.params[0].id, m.params[0].values)
	if thirds == 3 || thirds > 0 && child.drawn() {
		child.announce()
		return child.tick
	}
	return func() tree.Status { return tree.Failure }
}

// startCooldown remembers the millisecond at which it is ready.
func startCooldown(m *model) work {
	now := func() int { return int(*m.clock / ms) }
	if now() < m.memory {
		return func() tree.Status { return tree.Failure }
	}
	length := m.param(0)
	m.onEnd = func(how tree.Status) {
		if m.memory = 0; how != tree.Skipped && length > 0 {
			m.memory = now() + length
		}
	}
	return m.children[0].tick
}

func startService(m *model) work {
	due := m.timer(0)
	return func() tree.Status {
		if due() {
			m.stage.log(m.id + "!")
			due = m.timer(m.param(0))
		}
		return m.children[0].tick()
	}
}

func startSimpleParallel(delayed bool) func(*model) work {
	return func(m *model) work {
		main, background, result := m.children[0], m.children[1], tree.Running
		return func() tree.Status {
			alongside := m.fork()
			if result == tree.Running {
				result = alongside(main)
			}
			if result == tree.Running || delayed && background.running() {
				alongside(background)
			}
			if delayed && background.running() {
				return tree.Running
			}
			return result
		}
	}
}

func startJuggler(m *model) work {
	play, last := startAction(m), make([]tree.Status, len(m.children))
	return func() tree.Status {
		if i := m.stage.read(m.params[0].id, m.params[0].values) - 1; i >= 0 && m.children[i].running() {
			m.children[i].halt()
			last[i] = tree.Aborted
		}
		i := m.stage.read(m.params[1].id, m.params[1].values)
		last[i] = m.children[i].tick()
		for _, status := range last {
			m.stage.log(letter(status))
		}
		return play()
	}
}

// An inbox holds an agent's events, as cueLetters.
type inbox struct {
	queued, arrived []byte
	used            int  // how many of the arrived have moved this part of the tree on
	stamped         bool // whether any has ever arrived
}

func (in *inbox) deliver() {
	in.arrived, in.queued, in.used = in.queued, nil, 0
	in.stamped = in.stamped || in.arrived != nil
}

// fork returns a way to tick children that do not use up each other's events.
func (in *inbox) fork() func(*model) tree.Status {
	before := in.used
	return func(child *model) tree.Status {
		others := in.used
		in.used = before
		defer func() { in.used = max(in.used, others) }()
		return child.tick()
	}
}

// listen returns a function that offers a node this tick's events until it says stop.
// In its first tick those are only the unused ones.
func (in *inbox) listen() func(offer func(cue byte, use func()) (stop bool)) {
	from := in.used
	return func(offer func(byte, func()) bool) {
		for i := from; i < len(in.arrived) && !offer(in.arrived[i], func() { in.used = max(in.used, i+1) }); {
			i++
		}
		from = 0
	}
}

func startWaitForEvent(m *model) work {
	events, status := m.listen(), tree.Running
	return func() tree.Status {
		events(func(cue byte, use func()) bool {
			if cue == m.script[0] {
				use()
				status = tree.Success
			}
			return status == tree.Success
		})
		return status
	}
}

func startSendEvent(m *model) work {
	m.queued = append(m.queued, m.script[0])
	return func() tree.Status { return tree.Success }
}

func startStateMachine(m *model) work {
	events, state, hasSucceeded := m.listen(), 0, false
	return func() tree.Status {
		events(func(cue byte, use func()) bool {
			if cue == m.letterFor(state) {
				hasSucceeded = false
				m.children[state].halt()
				use()
				state = (state + 1) % len(m.children)
			}
			return false
		})
		if hasSucceeded {
			return tree.Success
		}
		status := m.children[state].tick()
		if status != tree.Running && slices.Contains(m.queued, m.letterFor(state)) {
			hasSucceeded = status == tree.Success
			return tree.Running
		}
		return status
	}
}

// startGraft remembers whether its slot is filled. The guest is a scripted leaf.
func startGraft(m *model) work {
	return func() tree.Status {
		if m.memory == 0 {
			return tree.Failure
		}
		status := m.stage.play(m.id, m.script)
		if status != tree.Running {
			m.memory = 0
		}
		return status
	}
}
