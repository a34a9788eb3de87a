package tree

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Claim runs child while it holds a place of a key, and passes on its status. If there is none it
// waits, asleep, behind those that asked earlier. The place is freed whatever ends the run. It reads
// the key when it starts.
//
// With Config.Workers, claims are answered at the end of the frame, in the order of agents.
func Claim[K comparable, P Param[K]](pool Pool[K], key P, child Node) Node {
	var source param[K]
	s := claimSpec("Claim", pool, child, claimSteps[K, claimRun[K]]{
		choose: func(c *Context) (claimRun[K], bool) { return claimRun[K]{key: source.get(c)}, true },
	})
	source = newParam[K](s, key, nil)
	return s.node()
}

// TryClaim is a [Claim] that fails at once if the key has no free place. With Config.Workers, it
// does so if the key was full at the start of the frame. Otherwise it is running until its next
// tick, and may then fail after all.
func TryClaim[K comparable, P Param[K]](pool Pool[K], key P, child Node) Node {
	var source param[K]
	s := claimSpec("TryClaim", pool, child, claimSteps[K, claimRun[K]]{
		choose: func(c *Context) (claimRun[K], bool) {
			key := source.get(c)
			return claimRun[K]{key: key}, pool.IsFree(c.Everyone(), key)
		},
		answer: func(world Crowd, run *claimRun[K]) bool { return pool.IsFree(world, run.key) },
	})
	source = newParam[K](s, key, nil)
	return s.node()
}

type anyClaimRun[K comparable] struct {
	claim claimRun[K]
	keys  []K `bt:"-"` // those that it may still take, until it has its answer
}

func (run *anyClaimRun[K]) takeFirstFree(pool Pool[K], world Crowd) bool {
	for i, key := range run.keys {
		if pool.IsFree(world, key) && equalsItself(key) {
			run.claim.key, run.keys = key, run.keys[i:]
			return true
		}
	}
	return false
}

// ClaimAny is a [TryClaim] of the first key in a list that has a free place. It puts that key in
// chosen before it starts child. It reads the list when it starts; with Config.Workers, that must
// then stay as it is until the end of the frame.
func ClaimAny[K comparable, P Param[[]K]](pool Pool[K], keys P, chosen Var[K], child Node) Node {
	var source param[[]K]
	s := claimSpec("ClaimAny", pool, child, claimSteps[K, anyClaimRun[K]]{
		choose: func(c *Context) (anyClaimRun[K], bool) {
			run := anyClaimRun[K]{keys: source.get(c)}
			found := run.takeFirstFree(pool, c.Everyone())
			return run, found
		},
		answer: func(world Crowd, run *anyClaimRun[K]) bool { return run.takeFirstFree(pool, world) },
		begin: func(c *Context, run *anyClaimRun[K]) {
			run.keys = nil
			chosen.Set(c, run.claim.key)
		},
	})
	source = newParam[[]K](s, keys, nil)
	s.Params = append(s.Params, "into {"+chosen.Name()+"}")
	return s.node().Uses(chosen)
}

// claimSteps are what sets one kind of claiming node apart. Invariant: an S begins with a claimRun[K].
type claimSteps[K comparable, S any] struct {
	// choose returns the data of a new run, with its key, or false to fail at once.
	choose func(c *Context) (S, bool)

	// These may be nil. answer is that of a behavior. begin comes before the child starts, and end
	// before the place is freed.
	answer func(world Crowd, run *S) bool
	begin  func(c *Context, run *S)
	end    func(c *Context, run *S, how Status)

	neverWaits bool // not even when it has been restored into a full key
}

func claimSpec[K comparable, S any](name string, pool Pool[K], child Node, steps claimSteps[K, S]) *spec {
	claimOf := func(run *S) *claimRun[K] { return (*claimRun[K])(unsafe.Pointer(run)) }
	goOn := func(c *Context) move {
		run := dataOf[S](c)
		switch claimOf(run).ticket.State() {
		case store.ClaimHeld:
			if steps.begin != nil {
				steps.begin(c, run)
				c.stopIfEnded()
			}
			return toChild(0)
		case store.ClaimRefused:
			return returning(Failure)
		case store.ClaimWaiting:
			if steps.neverWaits {
				return returning(Failure)
			}
		}
		c.WakeAt(Never)
		return returning(Running)
	}
	ask := func(c *Context, hasData bool) bool {
		run, ok := steps.choose(c)
		if !ok {
			return false
		}
		if !hasData {
			newData[S](c)
		}
		data := dataOf[S](c)
		if *data = run; !equalsItself(claimOf(data).key) {
			c.Fail(fmt.Errorf("the key %v does not equal itself", claimOf(data).key))
		}
		c.askForPlace()
		return true
	}
	s := decoratorSpec(name, child, control{
		start: func(c *Context) move {
			if !ask(c, false) {
				return returning(Failure)
			}
			return goOn(c)
		},
		startAbove: func(c *Context) {
			t := dataOf[store.Ticket](c)
			if !ask(c, true) {
				t.SetState(store.ClaimRefused)
			} else if t.State() == store.ClaimHeld {
				goOn(c)
			}
		},
		resume: func(c *Context) move {
			if dataOf[store.Ticket](c).State() == store.ClaimAsked { // a panic cut that frame short
				c.askForPlace()
			}
			return goOn(c)
		},
		// A restore or a migration may have left it with a running child and no place.
		polling: pollWhenWoken,
		poll: func(c *Context, _ int) move {
			if dataOf[store.Ticket](c).State() == store.ClaimHeld {
				return toChild(0)
			}
			c.abortRunningChild()
			return goOn(c)
		},
	})
	keepData(s, func(c *Context, run *S, how Status) {
		defer c.leavePlace(&claimOf(run).ticket)
		if steps.end != nil {
			steps.end(c, run, how)
		}
	})
	s.Params = []string{pool.Name()}
	s.require(pool.p != nil, "its pool is the zero Pool; make it with NewPool")
	s.require(pool.p == nil || pool.p.Places >= 0, "its pool has a negative number of places")
	s.behavior.Subject, s.behavior.Claiming = pool.Name(), &layout.Claiming{Pool: pool.p, KeyAt: reflect.TypeFor[claimRun[K]]().Field(1).Offset}
	if steps.answer != nil {
		s.behavior.answer = func(r *Runner, data unsafe.Pointer) bool { return steps.answer(r.Everyone(), (*S)(data)) }
	}
	s.behavior.show = func(data unsafe.Pointer) any {
		run := (*claimRun[K])(data)
		return ClaimStatus{pool.Name(), run.key, run.ticket.State() == store.ClaimHeld}
	}
	return s
}
