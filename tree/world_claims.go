package tree

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"
)

// How claims are answered, released and restored. store_claims.go has their table.

// answerClaim answers a claim that has been asked.
func (r *Runner) answerClaim(who claimant) {
	if who.answer != nil && !who.answer(r, unsafe.Pointer(who.ticket)) {
		who.ticket.state = claimRefused
		return
	}
	q := who.queueIn(&r.claims)
	r.claims.turns++
	who.ticket.turn = r.claims.turns
	r.claims.enter(who, q, q.hasRoomIn(who.pool))
}

// releaseClaim ends the claim of a ticket, if it has one, and passes any place on.
func (r *Runner) releaseClaim(t ticket) {
	table := &r.claims
	if t.claim == 0 || int(t.claim) > len(table.claims) {
		return
	}
	c := table.claims[t.claim-1]
	if q := c.queue; q != nil && c.turn == t.turn { // or else the table has been made anew meanwhile
		table.remove(c)
		r.passPlacesOn(q)
	}
}

// passPlacesOn gives the free places of a key to those who wait, and forgets a key that has nothing left.
func (r *Runner) passPlacesOn(q *claimQueue) {
	for c := q.waiters.first; c != nil && q.hasRoomIn(c.pool); c = q.waiters.first {
		q.waiters.remove(c)
		q.holders.push(c)
		// With workers its run may have ended already, and its release is still to come.
		if t := (*ticket)(r.store.find(c.data)); t != nil && t.claim == c.number {
			t.state = claimHeld
			r.agents.find(c.entity).wakeNow()
		}
	}
	if q.holders.len+q.waiters.len == 0 && q.places == usualPlaces {
		q.keys.forget(q)
	}
}

// setPlaces is Pool.SetPlaces. It calls putKey with where to put the key.
func (r *Runner) setPlaces(from origin, p *pool, places int, putKey func(unsafe.Pointer)) {
	key := reflect.New(p.typ).UnsafePointer()
	putKey(key)
	set := func(donburi.World) {
		q := r.claims.queueOf(p, key)
		if q.places = places; places == p.places {
			q.places = usualPlaces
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
	a, in, id := r.agents.find(e.cause), instance{e.argument.(*Tree), uint32(e.index)}, nodeID(e.number)
	if a == nil {
		return
	}
	if block := r.store.runningBlock(a, in, id); block != 0 {
		if t := (*ticket)(r.store.heap.Pointer(block)); t.state == claimAsked {
			r.answerClaim(claimant{a.entity, in.tree.nodes[id].behavior.claiming, in.dataKey(id), t})
			if t.state != claimWaiting {
				a.wakeNow()
			}
		}
	}
}

func applyRelease(r *Runner, e *effect) { r.releaseClaim(e.ticket) }

// appendClaimants appends those of an agent that is not in a tick.
func (r *Runner) appendClaimants(all []claimant, a *agent) []claimant {
	if a.tree == nil || !a.tree.mayClaim {
		return all
	}
	r.store.visitRunning(a.own(), &a.root, func(n runningNode) {
		if claiming := n.tree.nodes[n.id].behavior.claiming; claiming != nil {
			all = append(all, claimant{a.entity, claiming, n.dataKey(n.id), (*ticket)(r.store.heap.Pointer(n.block))})
		}
	})
	return all
}

func byTurn(a, b claimant) int { return cmp.Compare(a.ticket.turn, b.ticket.turn) }

// relinkClaims makes the table anew from the agents' data. It keeps the keys' numbers of places.
func (r *Runner) relinkClaims() {
	table := &r.claims
	table.claims, table.spare = nil, nil
	for _, p := range table.pools.values {
		for _, q := range p.all() {
			q.holders, q.waiters = claimList{}, claimList{}
		}
	}
	var all []claimant
	for a := range r.agents.all() {
		all = r.appendClaimants(all, a)
	}
	slices.SortStableFunc(all, byTurn)
	for _, who := range all {
		if who.ticket.claim = 0; who.ticket.state == claimHeld || who.ticket.state == claimWaiting {
			table.turns = max(table.turns, who.ticket.turn)
			table.enter(who, who.queueIn(table), who.ticket.state == claimHeld)
		} else {
			r.agents.find(who.entity).wakeNow() // to ask again, or to fail
		}
	}
	for _, p := range table.pools.values {
		for _, q := range p.all() {
			r.passPlacesOn(q)
		}
	}
}

// exchangeClaims follows the restore of one agent, which had some tickets before. A claim that it
// still had keeps its turn. The others queue behind everyone else's, but a holder takes a free place.
func (r *Runner) exchangeClaims(a *agent, before []ticket) {
	table, restored := &r.claims, r.appendClaimants(nil, a)
	var left []*claimQueue
	for _, t := range before {
		if t.claim == 0 {
			continue
		}
		c := table.claims[t.claim-1]
		if i := slices.IndexFunc(restored, func(who claimant) bool {
			return who.ticket.turn == t.turn && who.ticket.state == t.state && table.findQueue(who) == c.queue
		}); i >= 0 {
			c.data, restored[i].ticket.claim = restored[i].key, c.number
			restored = slices.Delete(restored, i, i+1)
			continue
		}
		if !slices.Contains(left, c.queue) {
			left = append(left, c.queue)
		}
		table.remove(c)
	}
	slices.SortStableFunc(restored, byTurn)
	for _, who := range restored {
		if t := who.ticket; t.state == claimHeld || t.state == claimWaiting {
			q, was := who.queueIn(table), t.state
			table.turns++
			t.turn = table.turns
			if table.enter(who, q, q.hasRoomIn(who.pool) && (was == claimHeld || q.waiters.len == 0)); t.state != was {
				a.wakeNow()
			}
		} else {
			a.wakeNow()
		}
	}
	for _, q := range left {
		r.passPlacesOn(q)
	}
}
