package tree

import (
	"math/rand/v2"
	"time"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/column"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// tickState is the engine's part of a Context: where a tick has got to.
type tickState struct {
	position
	tree       *layout.Tree // tree and instanceID are the current instance
	instanceID uint32
	program    program // of the instance's tree, for the mode
	agent      *store.Agent
	location   *column.Location  // of its entity
	shortcuts  *layout.Shortcuts // to its variables; none in a graft or a traced tick
	branch     *store.Branch
	counts     []nodeCounts // of the instance's tree, if the tick is counted
	mode       mode
	delta      time.Duration

	wake Time // the earliest that a running node has asked for so far: see WakeAt

	resumedAt    layout.NodeID      // the lowest node of the current branch that was running when its tick began
	lastEnded    layout.NodeID      // in a traced tick: the latest node to give a result, flows aside
	graftColumns store.StartColumns // of the graft that is being ticked

	arrived  []store.WaitingEvent // the events that this tick delivers
	sent     []store.WaitingEvent // scratch space for hasSentTransitionEvent
	consumed int                  // how many of arrived the tree has moved past: see tick_events.go

	childResult Status         // what the child of the current control has returned, for ChildStatus
	changed     *retest        // the latest retest whose answer was not the wanted one
	doResult    Status         // what the latest Do in a plan has returned
	polled      move           // what the latest poll has returned
	waits       waits          // valid only if the mode has controlWaits
	scores      []float64      // scratch space for a Utility
	rankings    rankings       // of the Utilities whose choices have failed in this tick
	ending      alloc.Handle   // the block of the node that is in its OnTerminate
	sharedCache [8]sharedValue // see locateShared
	observed    observedTick

	// These stay the same from one agent to the next.
	heap    *alloc.Heap
	blocks  alloc.Locator
	onFull  func(alloc.Class)
	columns column.Columns
	now     Time
	step    time.Duration
	slack   time.Duration // usualAllowance of the step
	store   *store.Store
	worker  *worker
	counter *outcomeCounts // the worker's, as of the latest serve
	level   int            // how deeply this Context is nested in other hooks
	rand    *rand.Rand
}

// A mode is a set of reasons for a tick to leave its usual way.
type mode uint16

const (
	ended        mode = 1 << iota // nothing more of the tree may run: see stopIfEnded
	traced                        // observers are told of each step
	careful                       // it runs in the careful program, unless it is traced
	migrating                     // a migration is aborting what cannot go on
	controlWaits                  // a control is waiting for an Uninterruptible: see tick_uninterruptible.go
	givingWay                     // that Uninterruptible has ended, so nothing more may start under the control
	rechecking                    // it is no tick, but a recheck
	needsCleanUp                  // something is left to do after the tick: see cleanUpTurn
	counted                       // outcomes are being counted: see debug_outcomes.go

	unusual = needsCleanUp - 1 // every mode above needsCleanUp in this list
)

func (c *Context) is(m mode) bool { return c.mode&m != 0 }

// A position is the node whose hook is running.
type position struct {
	node    layout.NodeID
	wakeSet bool         // whether it has called WakeAt
	block   alloc.Handle // its runtime data, if any; zero in OnTerminate
}

// enterInstance makes an instance the current one.
func (c *Context) enterInstance(in store.Instance) {
	c.tree, c.instanceID, c.program = in.Tree, in.ID, treeOf(in.Tree).programFor(c.mode)
	if c.is(counted) {
		c.counts = c.counter.of(in.Tree)
	}
	if c.shortcuts = &in.Tree.Shortcuts; in.ID != c.agent.Instance || c.is(traced) {
		c.shortcuts = &noShortcuts
	}
}

var noShortcuts layout.Shortcuts

func (c *Context) instance() store.Instance { return store.Instance{Tree: c.tree, ID: c.instanceID} }

// dataKey returns the key of the runtime data of a node in the current instance.
func (c *Context) dataKey(id layout.NodeID) alloc.Key {
	return store.Instance{ID: c.instanceID}.DataKey(id)
}

// ask calls a user's test, and ends the tick if the test has removed or aborted the agent.
func (c *Context) ask(test func(*Context) bool) bool {
	holds := test(c)
	c.stopIfEnded()
	return holds
}

// group returns the agent's group.
func (c *Context) group() uint32 { return c.agent.Group }

// isRemoved reports whether the agent's entity or component is being removed.
func (c *Context) isRemoved() bool { return c.agent.Is(store.Removed) }

// isMigrating reports whether the current node is being aborted by a migration.
func (c *Context) isMigrating() bool { return c.is(migrating) }

// defersEffects reports whether what the hook does to others waits for the end of the frame.
func (c *Context) defersEffects() bool { return c.worker.writeQueue != nil }

// agentSource draws from the stream of whichever agent a Context is serving.
type agentSource struct{ c *Context }

func (s agentSource) Uint64() uint64 { return splitMix(&s.c.agent.Rand) }

// splitMix is the SplitMix64 generator, whose whole state is one word.
func splitMix(state *uint64) uint64 {
	*state += 0x9e3779b97f4a7c15
	z := *state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
