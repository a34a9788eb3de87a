package tree

import (
	"math/rand/v2"
	"time"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// tickState is the engine's part of a Context: where a tick has got to.
type tickState struct {
	position
	instance
	agent *agent
	mode  mode
	delta time.Duration

	resumedAt    nodeID       // the lowest node of the current branch that was running when its tick began
	graftColumns startColumns // of the graft that is being ticked

	wake Time // the earliest that a running node has asked for so far: see WakeAt

	// The latest answer of Component in this tick, and the *donburi.ComponentType that it was for.
	component, componentType unsafe.Pointer

	arrived  uint8 // how many of the agent's queued events are this tick's
	consumed uint8 // how many of those the tree has moved past: see tick_events.go

	branch       *branch        // of the current node, if that is a control
	recent       recentBlock    // see find
	shared       [8]sharedValue // see locateShared
	childResult  Status         // what that control's child has returned, for ChildStatus
	retestResult move           // what the latest poll, or retest of a Do, has returned
	waiting      waitingControl // if the mode has controlWaits
	ending       alloc.Handle   // the block of the node that is in its OnTerminate

	// These stay the same from one agent to the next.
	heap   *alloc.Heap
	now    Time
	step   time.Duration
	store  *store
	worker *worker
	level  int // of nesting
	rand   *rand.Rand
}

// A mode is a set of reasons for a tick to climb parent by parent instead of jumping. Zero is the usual case.
type mode uint8

const (
	ended        mode = 1 << iota // nothing more of the tree may run: see stopIfEnded
	traced                        // see tracer
	marked                        // the agent has, or in this tick had, marks: see tick_skips.go
	migrating                     // a migration is aborting what cannot go on
	controlWaits                  // for an Uninterruptible: see tick_uninterruptible.go
	givingWay                     // that has ended
)

func (c *Context) is(m mode) bool { return c.mode&m != 0 }

// A position is the node whose hook is running.
type position struct {
	node    nodeID
	wakeSet bool         // whether it has called WakeAt
	block   alloc.Handle // its runtime data, if any; zero in OnTerminate
}

// ask calls a user's test.
func (c *Context) ask(test func(*Context) bool) bool {
	holds := test(c)
	c.stopIfEnded()
	return holds
}

// group returns the agent's group.
func (c *Context) group() uint32 { return c.agent.group }

// isRemoved reports whether the agent's entity or component is being removed.
func (c *Context) isRemoved() bool { return c.agent.is(removed) }

// isMigrating reports whether the current node is being aborted by a migration.
func (c *Context) isMigrating() bool { return c.is(migrating) }

// defersEffects reports whether what the hook does to others waits for the end of the frame.
func (c *Context) defersEffects() bool { return c.worker.writeQueue != nil }

// agentSource draws from the stream of whichever agent a Context is serving.
type agentSource struct{ c *Context }

func (s agentSource) Uint64() uint64 { return splitMix(&s.c.agent.rand) }

// splitMix is the SplitMix64 generator, whose whole state is one word.
func splitMix(state *uint64) uint64 {
	*state += 0x9e3779b97f4a7c15
	z := *state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
