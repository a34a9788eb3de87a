package scenario

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/rehearsal"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A World is where an agent runs a scenario.
type World struct {
	World donburi.World
	Agent tree.Agent
	Frame time.Duration
	Step  func() error // runs a frame, and returns the errors that it had

	// NewEntity makes the entity that a scenario names. If it is nil, those have no components of the game's.
	NewEntity func(name string) donburi.Entity
}

// self is the name of the agent's own entity.
const self = "self"

var extra = donburi.NewTag("named by a scenario")

// A run is one agent's way through some steps.
type run struct {
	World
	*loadedTree
	journal  *Journal
	entities map[string]donburi.Entity

	needsFrame    bool // whether the tree has yet to see a change
	framesAllowed int  // the most that the steps prepared so far can take
}

func newRun(l *loadedTree, w World) (*run, error) {
	journal, err := NewJournal(w.Agent)
	l.current = &run{World: w, loadedTree: l, journal: journal, entities: map[string]donburi.Entity{self: w.Agent.Entity()}, needsFrame: true}
	l.stage.Reset()
	for _, p := range l.parts {
		p.standing, p.once = nil, nil
	}
	return l.current, err
}

// play checks all the steps, and then carries them out until one fails.
func (r *run) play(steps []step) error {
	var mistakes document.Errors
	var actions []func() error
	for i := 0; i < len(steps) && len(mistakes) < maxMistakes; i++ {
		do, err := steps[i].prepare(r)
		mistakes.Merge(err)
		actions = append(actions, do)
	}
	err := mistakes.Err()
	for i := 0; i < len(actions) && err == nil; i++ {
		err = actions[i]()
	}
	return err
}

func (r *run) newEntity(name string) donburi.Entity {
	if r.NewEntity != nil {
		return r.NewEntity(name)
	}
	return r.World.World.Create(extra)
}

// framesIn rounds up, but forgives the nanosecond that a frame such as time.Second/60 has lost.
func (r *run) framesIn(d time.Duration) int {
	return int(min((d+r.Frame)/(r.Frame+1), math.MaxInt32/2))
}

// allowFrames counts some frames against the limit of a scenario.
func (r *run) allowFrames(at text, frames int) error {
	if frames < 0 || frames > r.framesIn(maxGameTime)-r.framesAllowed {
		return at.errorf("a scenario can last at most an hour of game time")
	}
	r.framesAllowed += frames
	return nil
}

// change applies a change to the agent. An error fails the step at a place.
func (r *run) change(at text, change rehearsal.Change) error {
	r.needsFrame = true
	return r.catchUp(at, tree.Internal.AtRoot(r.Agent, change))
}

// settle runs a frame if the tree has yet to see a change.
func (r *run) settle(at text) error {
	if !r.needsFrame {
		return nil
	}
	return r.frame(at)
}

func (r *run) frame(at text) error {
	r.needsFrame = false
	return r.catchUp(at, r.Step())
}

// catchUp brings the journal up to date. An error, there or from the caller, fails the step at a place.
func (r *run) catchUp(at text, err error) error {
	if err = cmp.Or(r.journal.CatchUp(), err); err != nil {
		return r.failure(at, "the agent had an error: %v", firstLine(err))
	}
	return nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// running returns the nodes that are running, each before those under it.
func (r *run) running() (nodes []tree.NodeRef) {
	snapshot, _ := r.Agent.Peek() // an agent that has been removed runs nothing
	for _, n := range snapshot.Running {
		nodes = append(nodes, n.Node)
	}
	return nodes
}

// runningAmong returns the running ones among nodes, which must be in depth-first order.
func (r *run) runningAmong(nodes []tree.NodeRef) []tree.NodeRef {
	return slices.DeleteFunc(r.running(), func(n tree.NodeRef) bool {
		at, _ := slices.BinarySearchFunc(nodes, n, func(a, b tree.NodeRef) int { return a.Index() - b.Index() })
		return at == len(nodes) || nodes[at] != n
	})
}

// runningLeaves returns the written nodes of the agent's own tree that are running, and have no such node under them.
func (r *run) runningLeaves() (leaves []tree.NodeRef) {
	for _, n := range r.running() {
		if n.Tree() != r.stage.Tree() || n.Source().Element == "" {
			continue
		}
		if last := len(leaves) - 1; last >= 0 && under(leaves[last:], []tree.NodeRef{n}) != nil {
			leaves = leaves[:last]
		}
		leaves = append(leaves, n)
	}
	return leaves
}
