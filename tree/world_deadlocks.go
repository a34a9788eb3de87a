package tree

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A holder is blocked while another of its claims, nested under the held one, waits. A key can progress if
// enough of its holders are not blocked, or are blocked only by keys that can progress. At the end of a frame,
// the search starts from the keys for which a holder has begun to wait. In each ring of keys that cannot
// progress, the claim that began to wait last fails.

// A deadlockSearch is the wait-for graph of one search. Its lists are reused by the next search.
type deadlockSearch struct {
	suspects []*store.ClaimQueue
	number   uint64

	keys      []searchedKey
	holders   []searchedHolder
	blockages []blockage
	work      []int
	running   []store.RunningNode
}

type searchedKey struct {
	*store.ClaimQueue
	needs       int // how many more of its holders must be unblocked before it can progress
	firstCaused int // the index, plus one, of the first blockage that waits for this key
	causedLeft  int // how many blockages still wait for this key
	from, to    int // the range of its holders' blockages
}

type searchedHolder struct {
	key      int
	needs    int // how many more of its blockages must go before it is unblocked
	from, to int // the range of its blockages
}

// A blockage is a waiting seat that keeps a holder from freeing its place.
type blockage struct {
	holder, key int
	next        int // the index, plus one, of the next blockage that waits for the same key
	waiter      *store.Seat
	turn        uint64
	node        store.RunningNode
	isGone      bool
}

func (d *deadlockSearch) suspect(q *store.ClaimQueue) {
	if q.Notes.IsSuspect {
		return
	}
	q.Notes.IsSuspect, d.suspects = true, append(d.suspects, q)
}

// breakDeadlocks fails one claim in each ring. It is called after the ticks of a frame.
func (r *Runner) breakDeadlocks() {
	d := &r.claims.deadlocks
	if len(d.suspects) == 0 {
		return
	}
	d.number, d.keys, d.holders, d.blockages = d.number+1, d.keys[:0], d.holders[:0], d.blockages[:0]
	for _, q := range d.suspects {
		q.Notes.IsSuspect = false
		d.vertexOf(q)
	}
	d.suspects = d.suspects[:0]
	for key := 0; key < len(d.keys); key++ { //nolint:intrange // each may add more
		r.addHolders(key)
	}
	for key := range d.keys {
		if d.keys[key].needs <= 0 {
			d.unblockWaiters(key)
		}
	}
	for _, i := range d.blockagesInRings() {
		if b := &d.blockages[i]; !b.isGone {
			if b.waiter.Queue != nil { // or else it has given way to another of its agent's holders
				r.failDeadlocked(b)
			}
			if key := d.removeBlockage(i); key >= 0 {
				d.unblockWaiters(key)
			}
		}
	}
}

// vertexOf returns a key's index in d.keys, and adds the key if it is new to this search.
func (d *deadlockSearch) vertexOf(q *store.ClaimQueue) int {
	if q.Notes.SearchedIn != d.number {
		q.Notes.SearchedIn, q.Notes.Vertex = d.number, len(d.keys)
		d.keys = append(d.keys, searchedKey{ClaimQueue: q})
	}
	return q.Notes.Vertex
}

// addHolders adds the holders of a key to the graph, until enough of them are not blocked.
func (r *Runner) addHolders(key int) {
	d := &r.claims.deadlocks
	q, from := d.keys[key].ClaimQueue, len(d.blockages)
	needs := len(q.Holders) - q.Places + 1
	if q.Places == 0 { // only the game can help, and that is no fault
		needs = 0
	}
	for i := 0; i < len(q.Holders) && needs > 0; i++ {
		before := len(d.blockages)
		if blockages := r.addBlockages(q.Holders[i].Seat); blockages == 0 {
			needs--
		} else {
			d.holders = append(d.holders, searchedHolder{key, blockages, before, len(d.blockages)})
		}
	}
	d.keys[key].needs, d.keys[key].from, d.keys[key].to = needs, from, len(d.blockages)
}

// addBlockages adds the blockages of a holder that is about to be appended to d.holders. It returns how many of
// them must go to unblock it.
func (r *Runner) addBlockages(holder *store.Seat) (needs int) {
	d, waits := &r.claims.deadlocks, false
	for seat := r.claims.SeatsOf(holder.Entity); seat != nil; seat = seat.Next {
		waits = waits || !seat.Holds()
	}
	a := r.agents.find(holder.Entity)
	if !waits || a == nil {
		return 0
	}
	d.running = d.running[:0]
	r.store.VisitRunning(a.Own(), &a.Root, func(n store.RunningNode) { d.running = append(d.running, n) })
	onlyWaits, races := true, false
	for i, n := range d.running {
		waiter := r.waiterAt(n)
		if waiter == nil {
			onlyWaits = onlyWaits && i+1 < len(d.running) && r.isAbove(n, d.running[i+1])
			continue
		}
		switch isUnder, isTimed, isRacing := r.inspectAncestors(i, holder); {
		case isTimed:
			onlyWaits = false
		case isRacing:
			d.suspect(waiter.Queue) // the race may end without a winner
			races = races || isUnder
		case isUnder:
			d.addBlockage(waiter, n)
			needs++
		}
	}
	if needs > 0 || !races || !onlyWaits {
		return needs
	}
	for _, n := range d.running { // all that race are claims, so any one may free the holder
		if waiter := r.waiterAt(n); waiter != nil {
			d.addBlockage(waiter, n)
		}
	}
	return 1
}

// waiterAt returns the seat of a node that is a waiting claim, or nil.
func (r *Runner) waiterAt(n store.RunningNode) *store.Seat {
	if n.Tree.Nodes[n.ID].Data.Claiming == nil {
		return nil
	}
	if seat := r.claims.SeatOf((*store.Ticket)(r.store.Heap.Pointer(n.Block))); seat != nil && !seat.Holds() {
		return seat
	}
	return nil
}

func (d *deadlockSearch) addBlockage(waiter *store.Seat, n store.RunningNode) {
	key := d.vertexOf(waiter.Queue)
	d.blockages = append(d.blockages, blockage{holder: len(d.holders), key: key, next: d.keys[key].firstCaused, waiter: waiter, turn: waiter.Turn, node: n})
	d.keys[key].firstCaused = len(d.blockages)
}

// inspectAncestors looks at the nodes above d.running[node]. It reports whether they include a claim of holder,
// a Timeout with a deadline, and a parallel node that another child can end.
func (r *Runner) inspectAncestors(node int, holder *store.Seat) (isUnder, isTimed, isRacing bool) {
	d := &r.claims.deadlocks
	below := d.running[node]
	for _, n := range slices.Backward(d.running[:node]) {
		if !r.isAbove(n, below) {
			continue
		}
		data := n.Tree.Nodes[n.ID].Data
		isUnder = isUnder || n.Block != 0 && slices.Contains(holder.Tickets, (*store.Ticket)(r.store.Heap.Pointer(n.Block)))
		isTimed = isTimed || data.IsTimeLimit && *(*Time)(r.store.Heap.Pointer(n.Block)) != Never // invariant: that is its deadline
		isRacing = isRacing || data.CanEndWithout != nil && r.isRacing(n, n.Tree.ChildHolding(n.ID, below.ID))
		below = n
	}
	return isUnder, isTimed, isRacing
}

// isAbove reports whether a running node is above another in its tree, or is the Graft that runs the other's tree.
func (r *Runner) isAbove(n, other store.RunningNode) bool {
	if n.Instance == other.Instance {
		return n.Tree.Nodes[n.ID].IsAbove(other.ID)
	}
	g := store.GraftIn(n.Tree, n.ID, r.store.Find(n.DataKey(n.ID)))
	return g != nil && g.Instance == other.Instance
}

// isRacing reports whether a parallel node has another running child, which can end it without this one.
func (r *Runner) isRacing(n store.RunningNode, child int) bool {
	data := n.Tree.Nodes[n.ID].Data
	for i, b := range store.BranchesIn(data, r.store.Heap.Pointer(n.Block)) {
		if i != child && b.At != 0 && data.CanEndWithout(child) {
			return true
		}
	}
	return false
}

// removeBlockage removes a blockage. It returns the key that can now progress, or -1.
func (d *deadlockSearch) removeBlockage(i int) int {
	b := &d.blockages[i]
	holder := &d.holders[b.holder]
	if b.isGone, holder.needs = true, holder.needs-1; holder.needs == 0 {
		for i := holder.from; i < holder.to; i++ {
			d.blockages[i].isGone = true
		}
		if d.keys[holder.key].needs--; d.keys[holder.key].needs == 0 {
			return holder.key
		}
	}
	return -1
}

// unblockWaiters removes the blockages that wait for a key that can progress, and repeats that for each key
// that this frees.
func (d *deadlockSearch) unblockWaiters(key int) {
	for d.work = append(d.work[:0], key); len(d.work) > 0; {
		key, d.work = d.work[len(d.work)-1], d.work[:len(d.work)-1]
		for i := d.keys[key].firstCaused - 1; i >= 0; i = d.blockages[i].next - 1 {
			if !d.blockages[i].isGone {
				if next := d.removeBlockage(i); next >= 0 {
					d.work = append(d.work, next)
				}
			}
		}
	}
}

// blockagesInRings returns the blockages that are left, the latest first. It leaves out any that only queue
// behind a ring.
func (d *deadlockSearch) blockagesInRings() (all []int) {
	eachLeft := func(key int, visit func(int)) {
		for i := d.keys[key].from; i < d.keys[key].to && d.keys[key].needs > 0; i++ {
			if !d.blockages[i].isGone {
				visit(i)
			}
		}
	}
	for key := range d.keys {
		eachLeft(key, func(i int) { d.keys[d.blockages[i].key].causedLeft++ })
	}
	d.work = d.work[:0]
	for key := range d.keys {
		if d.keys[key].causedLeft == 0 {
			d.work = append(d.work, key)
		}
	}
	for i := 0; i < len(d.work); i++ { // each may add more
		eachLeft(d.work[i], func(i int) {
			key := d.blockages[i].key
			if d.keys[key].causedLeft--; d.keys[key].causedLeft == 0 {
				d.work = append(d.work, key)
			}
		})
	}
	for key := range d.keys {
		if d.keys[key].causedLeft > 0 {
			eachLeft(key, func(i int) { all = append(all, i) })
		}
	}
	slices.SortStableFunc(all, func(i, j int) int { return cmp.Compare(d.blockages[j].turn, d.blockages[i].turn) })
	return all
}

// failDeadlocked fails the claims of a seat that would wait for ever.
func (r *Runner) failDeadlocked(b *blockage) {
	seat, q := b.waiter, b.waiter.Queue
	r.worker.report(&AgentError{Entity: seat.Entity, Path: b.node.Tree.Path(b.node.ID), Node: refTo(b.node.Tree, b.node.ID), Err: fmt.Errorf(
		"%w: the holders of %v in pool %q wait, in the end, for a place that this agent holds, so its claim fails; claim keys in one order everywhere, or use TryClaim",
		ErrDeadlock, value.At(q.Pool.Type, q.Key), q.Pool.Name)})
	for _, t := range seat.Tickets {
		t.Refuse()
	}
	r.claims.Remove(seat)
	r.wakeEntity(seat.Entity)
}
