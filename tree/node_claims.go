package tree

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Claim runs child while it holds a place of a key, and passes on its status. If there is none it
// waits, asleep, behind those that asked earlier. The place is freed whatever ends the run. An agent's
// claims on one key share a place. It fails if the key is donburi.Null.
//
// A key that is a variable or a [VariableTest] is followed: when it changes, child is aborted as by a
// [Priority], and the new key is claimed. Any other function is called once, at the start.
//
// If agents wait for each other in a ring, the claim of the latest fails, and Config.OnError gets [ErrDeadlock].
// With Config.Workers, claims are answered when the frame's ticks are over.
func Claim[K comparable, P Param[K]](pool Pool[K], key P, child Node) Node {
	return claimOfKey("Claim", pool, key, child, claimKind{waits: true})
}

// TryClaim is a [Claim] that fails if the key has no free place. With Config.Workers it may be running
// for a tick or so before it knows.
func TryClaim[K comparable, P Param[K]](pool Pool[K], key P, child Node) Node {
	return claimOfKey("TryClaim", pool, key, child, claimKind{})
}

func claimOfKey[K comparable, P Param[K]](name string, pool Pool[K], key P, child Node, kind claimKind) Node {
	var source param[K]
	n := &claimNode[K, claimRun[K]]{pool: pool, kind: kind}
	n.choose = func(c *Context) (claimRun[K], bool) { return claimRun[K]{key: source.get(c)}, true }
	s := n.spec(name, child)
	if source = newParam[K](s, key, nil); source.readsOnlyVariables {
		n.follow(s, source.read)
	}
	return s.node()
}

type anyClaimRun[K comparable] struct {
	claim claimRun[K]
	keys  []K `bt:"-"` // those that it may still take, until it has its answer
}

// takeFirstFree makes the run's key the first in its list at which an agent can hold a place. The version is
// that of a store.KeyList.
func (run *anyClaimRun[K]) takeFirstFree(r *Runner, pool Pool[K], agent donburi.Entity, version uint64, mayWrite bool) bool {
	i := store.FirstFree(&r.claims.ClaimTable, pool.p, store.KeyList[K]{Keys: run.keys, Version: version}, pool.isUsable, mayWrite)
	if i < 0 {
		i = len(run.keys)
	}
	for seat := r.claims.SeatsOf(agent); seat != nil; seat = seat.Next {
		if seat.Holds() && seat.Entity == agent && seat.Queue.Pool.ID == pool.p.ID {
			if own := slices.Index(run.keys[:i], *(*K)(seat.Queue.Key)); own >= 0 {
				i = own
			}
		}
	}
	if i < len(run.keys) {
		run.claim.key = run.keys[i]
	}
	return i < len(run.keys)
}

// ClaimAny is a [TryClaim] of the first key in a list that has a free place. It puts that key in
// chosen before it starts child. It reads the list when it starts; with Config.Workers, that must
// then stay as it is until the end of the frame.
func ClaimAny[K comparable, P Param[[]K]](pool Pool[K], keys P, chosen Var[K], child Node) Node {
	var source param[[]K]
	var version uint64
	n := &claimNode[K, anyClaimRun[K]]{
		pool: pool,
		choose: func(c *Context) (anyClaimRun[K], bool) {
			run := anyClaimRun[K]{keys: source.get(c)}
			if c.defersClaims() && (len(run.keys) >= store.LongList || c.runner.claims.HoldsAny(c.agent.Entity)) {
				return run, true // the end of the round will tell
			}
			return run, run.takeFirstFree(c.runner, pool, c.agent.Entity, version, !c.defersClaims())
		},
		begin: func(c *Context, run *anyClaimRun[K]) {
			run.keys = nil
			chosen.Set(c, run.claim.key)
		},
	}
	n.kind.pick = func(r *Runner, agent donburi.Entity, data unsafe.Pointer) bool {
		return (*anyClaimRun[K])(data).takeFirstFree(r, pool, agent, cmp.Or(version, r.pool.round), true) // invariant: this is the node's own data
	}
	s := n.spec("ClaimAny", child)
	if source = newParam[[]K](s, keys, nil); source.isConstant() {
		version = store.Unchanging
	}
	s.Params = append(s.Params, "into {"+chosen.Name()+"}")
	s.useVariable(chosen.v, layout.Repeats)
	s.behavior.control.writeAgain = func(c *Context) {
		if run := dataOf[anyClaimRun[K]](c); run.claim.ticket.State() == store.ClaimHeld {
			chosen.Set(c, run.claim.key)
		}
	}
	return s.node()
}
