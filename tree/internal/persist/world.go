// Package persist saves a world's agents, restores them, and carries them over to patched trees.
//
// It calls no hook and changes no agent. A restore or a migration is staged as a batch of blocks and some plain
// data, which package tree then installs. docs/save-format.md has the format, and docs/patches.md the rules.
package persist

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A World is one system, as saves and migrations see it.
type World struct {
	Host
	Store  *store.Store
	Claims *store.ClaimTable

	HeapBytes    int
	NewHeap      func() *alloc.Heap // returns an empty heap like the store's
	NewConverter func() *codec.Converter

	history history
}

// A Host answers for the parts of a system that the store does not have.
type Host interface {
	// Agents yields the agents in the order of their ticks.
	Agents() iter.Seq[*store.Agent]
	// Crowd returns how many agents there are.
	Crowd() int
	// Find returns the record of an entity, or nil.
	Find(donburi.Entity) *store.Agent
	// RoleOf returns an entity's component and entry, or nil if it cannot be an agent.
	RoleOf(donburi.Entity) (*store.Role, *donburi.Entry)
	// PaceOf returns the clock of an agent that is paced or paused.
	PaceOf(*store.Agent) Pace
	// AgentsPerShard returns how many agents in a row share a shard of the heap, in a crowd of some size.
	AgentsPerShard(crowd int) int

	// Current returns the tree that has replaced t, or else t.
	Current(t *layout.Tree) *layout.Tree

	IsAlive(donburi.Entity) bool
	// IsGoneForGood reports whether an entity has been removed, so that the world will not issue it again.
	IsGoneForGood(donburi.Entity) bool
}

// A Pace is the clock of an agent that has an interval, or is paused.
type Pace struct {
	Interval, Wait     int // in frames; Wait is how many it sits out before its next turn
	LastTurn, PausedAt layout.Time
	IsNew              bool // whether it has had no turn since the interval was set
	IsOverdue          bool // whether a budget has put it off
	GoesFirst          bool // among the overdue agents
}

// MaxInterval is the longest interval between an agent's ticks, in frames.
const MaxInterval = 3600

// Progress is what a save of a whole system has besides agents, shared variables and pools.
type Progress struct {
	Now      layout.Time
	Step     time.Duration // of the latest frame
	Frame    uint64
	Seeds    uint64           // the stream that seeds the agents to come
	Despawns []donburi.Entity // for the next frame to remove
}

// A Fault is an error that one agent is to blame for.
type Fault struct {
	Entity donburi.Entity
	Path   string // of the node, if there is one to name
	Err    error
}

func (f *Fault) Error() string { return f.Err.Error() }

// The errors that package tree passes on.
var (
	ErrNoAgent     = errors.New("there is no such agent")
	ErrTreeChanged = errors.New("the tree has changed since the save")
)

// Codecs has the codec of every type. Package tree gives it the type of times.
var Codecs codec.Set

// deadMark is a bit that no donburi entity has. With it, an entity that was dead at the time of a save is valid in no world.
const deadMark donburi.Entity = 1 << 31

// preloadBytes is the most of a shard that a pass over the agents reads ahead.
const preloadBytes = 256 << 10

// withRoom returns a list with room for one more. It doubles a full list, since append grows a long one in small steps.
func withRoom[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list)+1)
}
