package tree

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// A claimRun is the runtime data of a node that claims a place. Invariant: the data of every such
// node begins with one.
type claimRun[K comparable] struct {
	ticket store.Ticket
	key    K
}

// A claimKind says how a node's claims are answered.
type claimKind struct {
	waits bool // whether it waits for a place, or else fails if none is free

	// pick is called just before a deferred claim is answered, at the end of a round. It may change the key in
	// the node's data, and returns false to refuse the claim. It may be nil.
	pick func(r *Runner, agent donburi.Entity, data unsafe.Pointer) bool
}

// A claimNode is the steps of a node that claims a place, and has an S as its runtime data.
type claimNode[K comparable, S any] struct {
	pool     Pool[K]
	kind     claimKind
	claiming layout.Claiming

	// choose returns the data of a new run, with its key, or false to fail at once.
	choose func(c *Context) (S, bool)

	// These may be nil. begin comes before the child starts, and end before the place is freed.
	begin func(c *Context, run *S)
	end   func(c *Context, run *S, how Status)

	hasOtherKey func(*Context) bool // whether the key has changed since the claim; nil unless the node follows its key
	neverWaits  bool                // whether it fails even when a restore has left it waiting for a full key
}

func (n *claimNode[K, S]) claimOf(run *S) *claimRun[K] { return (*claimRun[K])(unsafe.Pointer(run)) }

func (n *claimNode[K, S]) spec(name string, child Node) *spec {
	pool := n.pool
	n.claiming = layout.Claiming{Pool: pool.p, KeyAt: reflect.TypeFor[claimRun[K]]().Field(1).Offset}
	s := decoratorSpec(name, child, control{
		start:      func(c *Context) move { return n.nextMove(c, n.ask(c, nil)) },
		startAbove: n.startAbove,
		resume:     n.resume,
		polling:    pollWhenWoken,
		poll:       n.poll,
	})
	keepData(s, func(c *Context, run *S, how Status) {
		if n.end == nil {
			c.leavePlace(&n.claimOf(run).ticket)
			return
		}
		defer c.leavePlace(&n.claimOf(run).ticket)
		n.end(c, run, how)
	})
	s.Params = []string{pool.Name()}
	s.require(pool.p != nil, "its pool is the zero Pool; make it with NewPool")
	s.require(pool.p == nil || pool.p.Places >= 0, "its pool has a negative number of places")
	s.behavior.Subject, s.behavior.Claiming = pool.Name(), &n.claiming
	s.behavior.show = func(data unsafe.Pointer) any {
		run := (*claimRun[K])(data)
		return ClaimStatus{pool.Name(), run.key, run.ticket.State() == store.ClaimHeld}
	}
	return s
}

// follow makes the node claim anew whenever its key changes. key must read only variables.
func (n *claimNode[K, S]) follow(s *spec, key func(*Context) K) {
	n.hasOtherKey = VariableTest(func(c *Context) bool {
		now := key(c)
		_, data := c.blocks.Lookup(c.instanceID, &c.program[c.node].data)
		return data != nil && (*claimRun[K])(data).key != now
	})
	s.behavior.waitsFor, s.behavior.WaitsForVariable = n.hasOtherKey, true
	steps := s.behavior.control
	steps.tests = func(int) childTests { return childTests{whileFalse: []func(*Context) bool{n.hasOtherKey}} }
	steps.question = func(int, int) question { return question{ownTest, "key has changed"} }
	steps.testChanged = func(c *Context, _, _ int) move {
		if c.mustWait() {
			return toChild(0)
		}
		c.abortRunningChild()
		return n.askAgain(c, dataOf[S](c))
	}
}

// ask makes a claim, and returns the node's runtime data, or nil if the node must fail at once. If data is nil,
// it allocates the data.
func (n *claimNode[K, S]) ask(c *Context, data *S) *S {
	run, ok := n.choose(c)
	if !ok {
		return nil
	}
	key, table, agent := n.claimOf(&run).key, &c.runner.claims.ClaimTable, c.agent.Entity
	defers := c.defersClaims()
	var q *store.ClaimQueue
	switch {
	case defers && n.kind.pick != nil: // choose has looked
	case !equalsItself(key):
		c.Fail(fmt.Errorf("the key %v does not equal itself", key))
	case n.pool.isGone(c.runner, key):
		return nil
	case !defers:
		if q = store.QueueOfKey(table, n.pool.p, key); !n.kind.waits && !q.HasRoom() && table.SeatIn(q, agent) == nil {
			return nil
		}
	case !n.kind.waits && !table.HoldsAny(agent) && !store.FindKey(table, n.pool.p, key).HasRoomIn(n.pool.p):
		return nil
	}
	if data == nil {
		data = newData[S](c)
	}
	*data = run
	who := store.Claimant{Agent: c.agent, Claiming: &n.claiming, Ticket: &n.claimOf(data).ticket}
	if defers {
		notes := &c.pooled.claims
		notes.asks = append(notes.asks, ask{Claimant: who, kind: &n.kind})
		who.Ticket.Seat = uint32(len(notes.asks)) // see leavePlace
	} else {
		c.runner.answerInQueue(q, who, n.kind.waits)
	}
	return data
}

func (n *claimNode[K, S]) askAgain(c *Context, run *S) move {
	ticket := &n.claimOf(run).ticket
	c.leavePlace(ticket)
	ticket.Refuse()
	return n.nextMove(c, n.ask(c, run))
}

// nextMove returns the move that the claim's state calls for. A nil run fails.
func (n *claimNode[K, S]) nextMove(c *Context, run *S) move {
	if run == nil {
		return returning(Failure)
	}
	switch state := n.claimOf(run).ticket.State(); {
	case state == store.ClaimHeld && n.pool.isGone(c.runner, n.claimOf(run).key): // it has gone during the wait
		return returning(Failure)
	case state == store.ClaimHeld:
		if n.begin != nil {
			n.begin(c, run)
			c.stopIfEnded()
		}
		return toChild(0)
	case state == store.ClaimRefused, state == store.ClaimWaiting && n.neverWaits:
		return returning(Failure)
	}
	c.WakeAt(Never)
	return returning(Running)
}

func (n *claimNode[K, S]) startAbove(c *Context) {
	run := dataOf[S](c)
	if ticket := &n.claimOf(run).ticket; n.ask(c, run) == nil {
		ticket.Refuse()
	} else if ticket.State() == store.ClaimHeld {
		n.nextMove(c, run)
	}
}

func (n *claimNode[K, S]) resume(c *Context) move {
	run := dataOf[S](c)
	if t := &n.claimOf(run).ticket; t.State() == store.ClaimAsked && t.Seat == 0 || n.hasOtherKey != nil && c.ask(n.hasOtherKey) {
		return n.askAgain(c, run)
	}
	return n.nextMove(c, run)
}

// poll aborts the child if a restore or a migration has left it running without a place.
func (n *claimNode[K, S]) poll(c *Context, _ int) move {
	if dataOf[store.Ticket](c).State() == store.ClaimHeld {
		return toChild(0)
	}
	c.abortRunningChild()
	return n.resume(c)
}

// leavePlace ends the claim of the current node. While a claim waits for the end of a round, the Seat
// of its ticket is its number among the worker's asks.
func (c *Context) leavePlace(t *store.Ticket) {
	switch {
	case t.Seat == 0:
	case !c.defersClaims():
		c.runner.releaseClaim(t)
	case t.State() == store.ClaimAsked:
		c.pooled.claims.asks[t.Seat-1].Ticket = nil
	default:
		c.pooled.claims.releases = append(c.pooled.claims.releases, release{*t, t})
	}
}
