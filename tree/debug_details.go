package tree

import (
	"fmt"
	"strings"
	"unsafe"
)

// detailOf returns the Detail and the Until of a running node, whose Data is known.
func (r *Runner) detailOf(a *agent, n runningNode, data any) (string, Time) {
	b := n.tree.nodes[n.id].behavior
	switch {
	case n.block != 0 && b.claiming != nil:
		return r.claimDetail(b.claiming, r.store.heap.Pointer(n.block)), 0
	case n.block != 0 && b.detail != nil:
		text, until := b.detail(r.store.heap.Pointer(n.block))
		if a.is(paused) { // its timers will move on by the pause
			until = until.shift(r.timeOf(a).Sub(r.pacing.clockOf(a).pausedAt))
		}
		if until == 0 || until > r.clock.now && until != Never {
			return text, until
		}
	case b.custom && data != nil:
		return Format(data), 0
	}
	return "", 0
}

// claimDetail says how a claim stands. Invariant: data is that of a node that claims in this way.
func (r *Runner) claimDetail(how *claiming, data unsafe.Pointer) string {
	const mostNamed = 8
	who := claimant{claiming: how, ticket: (*ticket)(data)}
	place := fmt.Sprintf("a place of %s %s", how.pool.name, Format(copyOf(how.pool.typ, who.poolKey())))
	if who.ticket.state == claimHeld {
		return "holds " + place
	}
	q := r.claims.findQueue(who)
	if q == nil || q.holders.len == 0 {
		return "waits for " + place
	}
	var holders []string
	for c := q.holders.first; c != nil && len(holders) < mostNamed; c = c.next {
		holders = append(holders, Format(c.entity))
	}
	if q.holders.len > mostNamed {
		holders = append(holders, fmt.Sprintf("and %d more", q.holders.len-mostNamed))
	}
	return fmt.Sprintf("waits for %s, held by %s", place, strings.Join(holders, ", "))
}
