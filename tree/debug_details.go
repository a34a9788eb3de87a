package tree

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// detailOf returns the Detail and the Until of a running node, whose Data is known.
func (r *Runner) detailOf(a *store.Agent, n store.RunningNode, data any) (string, Time) {
	b := behaviorOf(n.Tree, n.ID)
	switch {
	case n.Block != 0 && b.Claiming != nil:
		return r.claimDetail(b.Claiming, r.store.Heap.Pointer(n.Block)), 0
	case n.Block != 0 && b.detail != nil:
		text, until := b.detail(r.store.Heap.Pointer(n.Block))
		if a.Is(store.Paused) { // its timers will move on by the pause
			until = until.shift(r.timeOf(a).Sub(r.pacing.clockOf(a).pausedAt))
		}
		if until == 0 || until > r.clock.now && until != Never {
			return text, until
		}
	case b.Custom && data != nil:
		return Format(data), 0
	}
	return "", 0
}

// mostNamed is how many holders of a claim a snapshot gives.
const mostNamed = 8

// A claimState is the key that a claim has asked for, and the first agents that hold its places.
type claimState struct {
	Key     any
	Holders []donburi.Entity
}

// claimStates returns the state of each of an agent's running claims.
func (r *Runner) claimStates(a *store.Agent) (states map[NodeRef]claimState) {
	r.store.VisitCursors(a.Own(), &a.Root, func(n store.RunningNode) {
		if n.NotStarted || n.Block == 0 || behaviorOf(n.Tree, n.ID).Claiming == nil {
			return
		}
		// Invariant: the data of a node that claims begins with its ticket.
		who := store.Claimant{Claiming: behaviorOf(n.Tree, n.ID).Claiming, Ticket: (*store.Ticket)(r.store.Heap.Pointer(n.Block))}
		holders := r.claims.Find(who.Pool, who.Key()).HolderEntities()
		if states == nil {
			states = map[NodeRef]claimState{}
		}
		states[refTo(n.Tree, n.ID)] = claimState{copyOf(who.Pool.Type, who.Key()), holders[:min(len(holders), mostNamed)]}
	})
	return states
}

// claimDetail says how a claim stands. Invariant: data is that of a node that claims in this way.
func (r *Runner) claimDetail(how *layout.Claiming, data unsafe.Pointer) string {
	who := store.Claimant{Claiming: how, Ticket: (*store.Ticket)(data)}
	place := fmt.Sprintf("a place of %s %s", how.Pool.Name, Format(copyOf(how.Pool.Type, who.Key())))
	if who.Ticket.State() == store.ClaimHeld {
		return "holds " + place
	}
	all := r.claims.Find(who.Pool, who.Key()).HolderEntities()
	if len(all) == 0 {
		return "waits for " + place
	}
	var holders []string
	for _, e := range all[:min(len(all), mostNamed)] {
		holders = append(holders, Format(e))
	}
	if len(all) > mostNamed {
		holders = append(holders, fmt.Sprintf("and %d more", len(all)-mostNamed))
	}
	return fmt.Sprintf("waits for %s, held by %s", place, strings.Join(holders, ", "))
}
