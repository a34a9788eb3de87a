package tree

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// How claims are answered, released and restored. Package store has their table.

// answerClaim answers a claim that has been asked.
func (r *Runner) answerClaim(who store.Claimant, of *behavior) {
	if of.answer != nil && !of.answer(r, unsafe.Pointer(who.Ticket)) {
		who.Ticket.SetState(store.ClaimRefused)
		return
	}
	q := who.QueueIn(&r.claims)
	r.claims.Turns++
	who.Ticket.SetTurn(r.claims.Turns)
	r.claims.Enter(who, q, q.HasRoomIn(who.Pool))
}

// releaseClaim ends the claim of a ticket, if it has one, and passes any place on.
func (r *Runner) releaseClaim(t store.Ticket) {
	table := &r.claims
	if t.Claim == 0 || int(t.Claim) > len(table.Claims) {
		return
	}
	c := table.Claims[t.Claim-1]
	if q := c.Queue; q != nil && c.Turn == t.Turn() { // or else the table has been made anew meanwhile
		table.Remove(c)
		r.passPlacesOn(q)
	}
}

// passPlacesOn gives the free places of a key to those who wait, and forgets a key that has nothing left.
func (r *Runner) passPlacesOn(q *store.ClaimQueue) {
	for c := q.Waiters.First; c != nil && q.HasRoomIn(c.Pool); c = q.Waiters.First {
		q.Waiters.Remove(c)
		q.Holders.Push(c)
		// With workers its run may have ended already, and its release is still to come.
		if t := (*store.Ticket)(r.store.Find(c.Data)); t != nil && t.Claim == c.Number {
			t.SetState(store.ClaimHeld)
			r.agents.find(c.Entity).WakeNow()
		}
	}
	if q.Holders.Len+q.Waiters.Len == 0 && q.Places == store.UsualPlaces {
		q.Keys.Forget(q)
	}
}

// setPlaces is Pool.SetPlaces. It calls putKey with where to put the key.
func (r *Runner) setPlaces(from origin, p *layout.Pool, places int, putKey func(unsafe.Pointer)) {
	key := reflect.New(p.Type).UnsafePointer()
	putKey(key)
	set := func(donburi.World) {
		q := r.claims.QueueOf(p, key)
		if q.Places = places; places == p.Places {
			q.Places = store.UsualPlaces
		}
		r.passPlacesOn(q)
	}
	if w := r.caller(from); w != nil {
		w.add(effect{apply: applyChange, argument: set})
	} else {
		set(nil)
	}
}

// worldOf returns the runner of a target, which may be nil, and where its handle came from.
func worldOf(target Target) (*Runner, origin) {
	h, w, _ := unpack(target)
	return cmp.Or(h.runner, w.runner), h.origin | w.origin
}

func applyClaim(r *Runner, e *effect) {
	a, in, id := r.agents.find(e.cause), store.Instance{Tree: e.argument.(*layout.Tree), ID: uint32(e.index)}, layout.NodeID(e.number)
	if a == nil {
		return
	}
	if block := r.store.RunningBlock(a, in, id); block != 0 {
		if t := (*store.Ticket)(r.store.Heap.Pointer(block)); t.State() == store.ClaimAsked {
			r.answerClaim(store.Claimant{Entity: a.Entity, Claiming: in.Tree.Nodes[id].Data.Claiming, Key: in.DataKey(id), Ticket: t}, behaviorOf(in.Tree, id))
			if t.State() != store.ClaimWaiting {
				a.WakeNow()
			}
		}
	}
}

func applyRelease(r *Runner, e *effect) { r.releaseClaim(e.ticket) }

// appendClaimants appends those of an agent that is not in a tick.
func (r *Runner) appendClaimants(all []store.Claimant, a *store.Agent) []store.Claimant {
	if a.Tree == nil || !a.Tree.MayClaim {
		return all
	}
	r.store.VisitRunning(a.Own(), &a.Root, func(n store.RunningNode) {
		if claiming := n.Tree.Nodes[n.ID].Data.Claiming; claiming != nil {
			all = append(all, store.Claimant{Entity: a.Entity, Claiming: claiming, Key: n.DataKey(n.ID), Ticket: (*store.Ticket)(r.store.Heap.Pointer(n.Block))})
		}
	})
	return all
}

func byTurn(a, b store.Claimant) int { return cmp.Compare(a.Ticket.Turn(), b.Ticket.Turn()) }

// relinkClaims makes the table anew from the agents' data. It keeps the keys' numbers of places.
func (r *Runner) relinkClaims() {
	table := &r.claims
	table.Claims, table.Spare = nil, nil
	for _, p := range table.Pools.Values {
		for _, q := range p.All() {
			q.Holders, q.Waiters = store.ClaimList{}, store.ClaimList{}
		}
	}
	var all []store.Claimant
	for a := range r.agents.all() {
		all = r.appendClaimants(all, a)
	}
	slices.SortStableFunc(all, byTurn)
	for _, who := range all {
		if who.Ticket.Claim = 0; who.Ticket.State() == store.ClaimHeld || who.Ticket.State() == store.ClaimWaiting {
			table.Turns = max(table.Turns, who.Ticket.Turn())
			table.Enter(who, who.QueueIn(table), who.Ticket.State() == store.ClaimHeld)
		} else {
			r.agents.find(who.Entity).WakeNow() // to ask again, or to fail
		}
	}
	for _, p := range table.Pools.Values {
		for _, q := range p.All() {
			r.passPlacesOn(q)
		}
	}
}

// exchangeClaims follows the restore of one agent, which had some tickets before. A claim that it
// still had keeps its turn. The others queue behind everyone else's, but a holder takes a free place.
func (r *Runner) exchangeClaims(a *store.Agent, before []store.Ticket) {
	table, restored := &r.claims, r.appendClaimants(nil, a)
	var left []*store.ClaimQueue
	for _, t := range before {
		if t.Claim == 0 {
			continue
		}
		c := table.Claims[t.Claim-1]
		if i := slices.IndexFunc(restored, func(who store.Claimant) bool {
			return who.Ticket.Turn() == t.Turn() && who.Ticket.State() == t.State() && table.FindQueue(who) == c.Queue
		}); i >= 0 {
			c.Data, restored[i].Ticket.Claim = restored[i].Key, c.Number
			restored = slices.Delete(restored, i, i+1)
			continue
		}
		if !slices.Contains(left, c.Queue) {
			left = append(left, c.Queue)
		}
		table.Remove(c)
	}
	slices.SortStableFunc(restored, byTurn)
	for _, who := range restored {
		if t := who.Ticket; t.State() == store.ClaimHeld || t.State() == store.ClaimWaiting {
			q, was := who.QueueIn(table), t.State()
			table.Turns++
			t.SetTurn(table.Turns)
			if table.Enter(who, q, q.HasRoomIn(who.Pool) && (was == store.ClaimHeld || q.Waiters.Len == 0)); t.State() != was {
				a.WakeNow()
			}
		} else {
			a.WakeNow()
		}
	}
	for _, q := range left {
		r.passPlacesOn(q)
	}
}
