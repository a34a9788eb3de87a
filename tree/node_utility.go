package tree

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Utility runs the child with the highest score, the first among equals, and passes on its Success or Skipped.
// When a child fails, the best child that has not yet failed in this run starts in the same tick. Once all have
// failed, it fails.
//
// Another child takes over only if it beats the running child by more than the margin, and the loser is aborted
// before the winner starts. A child that has failed cannot take over for a second, and for twice as long after
// each further failure in this run. So it gets another try, and the running child gets to finish.
//
// It reads the margin and every score on every tick, and the scores again after the tick's first failure. If
// all of them are constants or only read variables, the agent can sleep. It has at most 2,000 choices.
func Utility[F FloatParam](margin F, choices ...Choice) Node {
	return UtilityWith(UtilityOptions{}, margin, choices...)
}

// UtilityOptions are the settings of [UtilityWith].
type UtilityOptions struct {
	// Interval is the time between readings of the scores while a child runs, during which the agent can sleep.
	// Zero means every tick.
	Interval time.Duration

	// Retry is how long a child that has failed cannot take over. Zero means a second, doubling. Each
	// new try aborts the running child, so make it longer than the others take.
	Retry time.Duration
}

// UtilityWith is a [Utility] with options.
func UtilityWith[F FloatParam](options UtilityOptions, margin F, choices ...Choice) Node {
	u := &utility{UtilityOptions: options, choices: slices.Clone(choices)}
	s := controlSpec("Utility", control{start: u.start, childEnded: u.childEnded, poll: u.poll, polling: pollEveryTick})
	deriveData(s, func(child int) uint16 { return uint16(child) })
	s.setChildren(nodesOf(choices, "Scored"))
	u.margin = floatParam(s, margin, "margin", 0, math.Inf(1))
	s.require(options.Interval >= 0 && options.Retry >= 0, "its Interval or Retry is negative")

	mustPoll := func(p param[float64]) bool { return !p.isConstant() && !p.readsOnlyVariables }
	if options.Interval > 0 {
		s.behavior.control.polling, s.behavior.control.deadline = pollWhenWoken, u.deadline
	} else if !mustPoll(u.margin) && !slices.ContainsFunc(choices, func(ch Choice) bool { return mustPoll(ch.number) }) {
		s.behavior.control.polling, s.behavior.control.deadline = pollOnWrites, u.deadline
	}
	u.declareMemory(s)
	return s.node()
}

// A utility is the steps of a Utility.
type utility struct {
	UtilityOptions
	choices []Choice
	margin  param[float64]
}

// A utilityMemory points into a Utility's memory. Only a run with a failure or an Interval has one.
type utilityMemory struct {
	nextReading *Time
	barredUntil []Time  // by choice: when a failed choice may take over again
	failures    []uint8 // by choice
}

// declareMemory gives the node its memory, which lasts for one run.
func (u *utility) declareMemory(s *spec) {
	n := len(u.choices)
	typ := reflect.StructOf([]reflect.StructField{
		{Name: "Next", Type: reflect.TypeFor[Time]()},
		{Name: "Until", Type: reflect.ArrayOf(n, reflect.TypeFor[Time]())},
		{Name: "Failures", Type: reflect.ArrayOf(n, reflect.TypeFor[uint8]())},
	})
	const mostChoices = 2000
	s.require(n <= mostChoices, "has %d choices, and room for 2,000; put them in groups", n)
	class, _ := alloc.ClassOf(typ) // which has room for so many
	s.behavior.Memory = layout.Memory{Type: typ, Class: class, IsExpendable: true, LastsOneRun: true, Migrate: func(memory unsafe.Pointer, change layout.ChildChange) {
		for old, place := range change.NewIndexes {
			if place != old || len(change.NewIndexes) != n { // so each choice gets another try
				reflect.NewAt(typ, memory).Elem().SetZero()
			}
		}
	}}
}

// memoryOf returns the node's memory. If there is none, it makes one if makes is set, and otherwise returns
// zero.
func (u *utility) memoryOf(c *Context, makes bool) (m utilityMemory) {
	if p := c.findMemory(makes); p != nil { // invariant: it has the type that declareMemory has made
		n, timeSize := len(u.choices), int(unsafe.Sizeof(Never))
		return utilityMemory{(*Time)(p), unsafe.Slice((*Time)(unsafe.Add(p, timeSize)), n), unsafe.Slice((*uint8)(unsafe.Add(p, (1+n)*timeSize)), n)}
	}
	return m
}

// readScores returns the scores, which are valid until the next call, and the index of the best.
func (u *utility) readScores(c *Context) (scores []float64, best int) {
	c.scores = slices.Grow(c.scores[:0], len(u.choices))
	scores = c.scores[:len(u.choices)]
	for i := range scores {
		switch number := &u.choices[i].number; {
		case c.is(traced):
			scores[i] = askTraced(c, question{child: i}, number.get)
		case number.read == nil:
			scores[i] = number.constant
		default:
			scores[i] = number.read(c)
			if c.stopIfEnded(); math.IsNaN(scores[i]) {
				c.Fail(number.check(scores[i]))
			}
		}
		if scores[i] > scores[best] {
			best = i
		}
	}
	return scores, best
}

// bestOf returns the best of the choices that are allowed, or -1.
func bestOf(scores []float64, isAllowed func(choice int) bool) int {
	best := -1
	for i, score := range scores {
		if isAllowed(i) && (best < 0 || score > scores[best]) {
			best = i
		}
	}
	return best
}

func (u *utility) start(c *Context) move {
	c.forget() // a migration may have left one
	c.dropRanking()
	u.margin.get(c)
	_, best := u.readScores(c)
	u.planReading(c)
	return toChild(best)
}

// planReading schedules the next reading of the scores, if the node has an Interval.
func (u *utility) planReading(c *Context) {
	if u.Interval > 0 {
		c.setDeadline(u.memoryOf(c, true).nextReading, c.After(u.Interval))
	}
}

// deadline returns when the node must next be polled, even if no variable is written.
func (u *utility) deadline(c *Context) Time {
	m, soonest := u.memoryOf(c, false), Never
	if u.Interval > 0 && m.nextReading != nil {
		return *m.nextReading
	}
	for _, until := range m.barredUntil {
		if until > c.now {
			soonest = min(soonest, until)
		}
	}
	return soonest
}

func (u *utility) poll(c *Context, running int) move {
	if u.Interval > 0 {
		if next := u.memoryOf(c, true).nextReading; *next > c.now {
			c.setDeadline(next, *next)
			return toChild(running)
		}
	}
	margin := u.margin.get(c)
	scores, best := u.readScores(c)
	if scores[best] > scores[running]+margin {
		if m := u.memoryOf(c, false); m.barredUntil != nil {
			best = bestOf(scores, func(i int) bool { return i == running || m.barredUntil[i] <= c.now })
		}
	}
	switch {
	case !(scores[best] > scores[running]+margin):
		best = running
	case c.mustWait():
		return toChild(running)
	default:
		c.dropRanking()
	}
	u.planReading(c)
	return toChild(best)
}

func (u *utility) childEnded(c *Context, ended int, result Status, instant bool) move {
	if result != Failure {
		return returning(result)
	}
	const mostDoublings = 30
	m := u.memoryOf(c, true)
	m.barredUntil[ended] = c.After(cmp.Or(u.Retry, time.Second<<min(m.failures[ended], mostDoublings)))
	m.failures[ended] = min(m.failures[ended], mostDoublings) + 1
	if !instant {
		c.dropRanking()
	}
	left := c.findRanking()
	if left == nil {
		if !slices.Contains(m.failures, 0) {
			return returning(Failure)
		}
		left = u.rank(c, m.failures)
		u.planReading(c)
	}
	if len(left.choices) == 0 {
		return returning(Failure)
	}
	next := left.choices[len(left.choices)-1]
	left.choices = left.choices[:len(left.choices)-1]
	return toChild(int(next))
}

// A ranking is the choices of one Utility that have not failed, the best last. With it, many can fail in a tick on one
// reading of the scores.
type ranking struct {
	of      controlID
	choices []uint16
}

// rankings are the rankings that one agent's tick has made, the innermost Utility's last.
type rankings struct {
	agent *store.Agent
	frame uint64
	all   []ranking
}

// rank reads the scores, and adds the node's ranking.
func (u *utility) rank(c *Context, failures []uint8) *ranking {
	scores, _ := u.readScores(c)
	all := slices.Grow(c.rankings.all, 1)[:len(c.rankings.all)+1]
	c.rankings = rankings{c.agent, c.runner.clock.frame, all}
	r := &all[len(all)-1]
	r.of, r.choices = controlID{c.instanceID, c.node}, r.choices[:0]
	for i, n := range failures {
		if n == 0 {
			r.choices = append(r.choices, uint16(i))
		}
	}
	slices.SortFunc(r.choices, func(i, j uint16) int { return cmp.Or(cmp.Compare(scores[i], scores[j]), cmp.Compare(j, i)) })
	return r
}

// findRanking returns the current node's ranking, or nil. It drops the rankings of nodes under the current
// node, and of earlier ticks.
func (c *Context) findRanking() *ranking {
	r := &c.rankings
	if r.agent != c.agent || r.frame != c.runner.clock.frame {
		r.all = r.all[:0]
	}
	for i := len(r.all) - 1; i >= 0; i-- {
		if r.all[i].of == (controlID{c.instanceID, c.node}) {
			r.all = r.all[:i+1]
			return &r.all[i]
		}
	}
	return nil
}

func (c *Context) dropRanking() {
	if len(c.rankings.all) > 0 && c.findRanking() != nil {
		c.rankings.all = c.rankings.all[:len(c.rankings.all)-1]
	}
}
