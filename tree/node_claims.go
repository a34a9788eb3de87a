package tree

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Claim runs child while it holds a place of a key, and passes on its status. If no place is free it waits,
// asleep, behind the agents that asked earlier. The place is freed whatever ends the run. An agent's claims on
// one key share a place, until the last of them ends. It fails if the key is an entity that is not alive, such as
// donburi.Null, when it asks or when its turn comes. A holder goes on when the entity is removed.
//
// A key that is a variable or a [VariableTest] is followed: when it changes, child is aborted as by a
// [Priority], and the new key is claimed. Any other function is called once, at the start.
//
// If agents wait for each other in a ring, the claim that began to wait last fails at the end of the frame, and
// Config.OnError gets [ErrDeadlock]. A wait under a [Timeout] does not count, nor as a rule does one under a
// parallel node that another child can end. To avoid rings, claim keys in one order everywhere.
//
// With Config.Workers, claims are answered when the frame's ticks are over, so child starts on the next tick at
// the earliest. An agent with a claim in any but the last child of a reactive sequence or fallback is an
// exception: it ticks after the others, on one goroutine, and gets its answers at once.
func Claim[K comparable, P Param[K]](pool Pool[K], key P, child Node) Node {
	return claimOfKey("Claim", pool, key, child, claimKind{waits: true})
}

// TryClaim is a [Claim] that fails if the key has no free place. It keeps no line, so turns can be uneven.
//
// With Config.Workers it fails at once only if no place was free at the start of the frame. Otherwise it is
// running until the next tick, or for a few if the agent holds another place, and may then fail after all.
// Rivals for a place are ordered at random, in a way that can be repeated.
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
	keys  []K `bt:"-"` // the candidates, kept until the claim is answered
}

// takeFirstFree sets the run's key to the first candidate that has a free place, or whose place the agent holds
// already. It reports whether there is one. version is the store.KeyList's Version.
func (run *anyClaimRun[K]) takeFirstFree(r *Runner, pool Pool[K], agent donburi.Entity, version uint64, mayWrite bool) bool {
	isUsable := func(key K) bool { return equalsItself(key) && !pool.isGone(r, key) }
	i := store.FirstFree(&r.claims.ClaimTable, pool.p, store.KeyList[K]{Keys: run.keys, Version: version}, isUsable, mayWrite)
	if i < 0 {
		i = len(run.keys)
	}
	for seat := r.claims.SeatsOf(agent); seat != nil; seat = seat.Next {
		if seat.Holds() && seat.Entity == agent && seat.Queue.Pool.ID == pool.p.ID && isUsable(*(*K)(seat.Queue.Key)) {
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

// ClaimAny is a [TryClaim] of the first key in a list that has a free place; it passes over entities that are not alive.
// It puts that key in chosen before it starts child. It reads the list when it starts. With Config.Workers, the
// list must then stay unchanged until the end of the frame.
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
