package releasetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// A scenario is all that a seed decides before play begins. It holds no state of a
// run, so it can be played many times.
type scenario struct {
	seed   int
	agents int
	frames int

	watched bool // history, OnStart and profiling are on
	faulty  bool // hooks now and then panic, abort or remove
	once    bool // agents may be set to run once, so no hook sends events
	quiet   bool // the game seldom interferes, so agents sleep for long
	steady  bool // all steps are alike

	hosts  []*tree.Tree // the trees that agents have
	guests []*tree.Tree // the trees that are grafted
	slots  []slot
	events []tree.Event[int]

	favorites []string // kinds of parent that this scenario has many of
	names     int      // how many names have been issued
}

// A slot is a Graft node's name, and the trees that go in it and in no other.
type slot struct {
	name   string
	guests []*tree.Tree
}

func newScenario(seed int) *scenario {
	r := newRandom(seed)
	s := &scenario{
		seed: seed, agents: pick(r, 1, 2, 2, 3), frames: r.between(40, 60),
		watched: r.oneIn(4), faulty: r.oneIn(5), once: r.oneIn(8), quiet: r.oneIn(3), steady: r.oneIn(3),
		events: slices.Clone(commonEvents),
	}
	for range r.between(2, 5) {
		s.favorites = append(s.favorites, pick(r, parentKinds...))
	}
	for range pick(r, 1, 1, 2) {
		s.hosts = append(s.hosts, s.newHost(r))
	}
	return s
}

// newName returns a name that nothing else in the scenario has.
func (s *scenario) newName(prefix string) string {
	s.names++
	return fmt.Sprint(prefix, s.names)
}

func (s *scenario) trees() []*tree.Tree { return slices.Concat(s.hosts, s.guests) }

func (s *scenario) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d: %d agents, %d frames, watched %v, faulty %v, once %v\n",
		s.seed, s.agents, s.frames, s.watched, s.faulty, s.once)
	for _, t := range s.trees() {
		fmt.Fprintf(&text, "%s:\n%v\n", t.Name(), t)
	}
	return text.String()
}

// size returns the number of nodes in all the trees.
func (s *scenario) size() (nodes int) {
	for _, t := range s.trees() {
		nodes += t.Len()
	}
	return nodes
}
