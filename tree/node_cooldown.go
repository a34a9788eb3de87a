package tree

import (
	"time"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

type cooldownRun struct {
	length  time.Duration
	started bool
}

// startsCooldown reports whether a run that ends in this way starts the cooldown. An abort by a migration does
// not, or the restarted branch could not run.
func (run *cooldownRun) startsCooldown(c *Context, how Status) bool {
	return run.started && how != Skipped && run.length > 0 && !c.isMigrating()
}

// Cooldown passes on the status of child. After child has succeeded, failed or
// been aborted, it fails without ticking it until d has passed, whatever the rest
// of the tree does meanwhile. It reads d when child starts.
func Cooldown[D DurationParam](d D, child Node) Node {
	var length param[time.Duration]
	s := decoratorSpec("Cooldown", child, control{start: func(c *Context) move {
		ready := recall[Time](c)
		if ready != nil && c.Now() < *ready {
			Reading(c, "time left", ready.Sub(c.Now()))
			return returning(Failure)
		}
		d, run := length.get(c), newData[cooldownRun](c)
		if ready == nil {
			remember[Time](c) // now, since the end of the run must not find the heap full
		}
		*run = cooldownRun{length: d, started: true}
		return toChild(0)
	}})
	s.behavior.control.startAbove = func(c *Context) {
		d := length.get(c)
		*dataOf[cooldownRun](c) = cooldownRun{length: d, started: true}
	}
	keepData(s, func(c *Context, run *cooldownRun, how Status) {
		switch {
		case run.startsCooldown(c, how):
			*remember[Time](c) = c.After(run.length)
		case run.started:
			c.forget()
		}
	})
	length, s.behavior.Memory = durationParam(s, d), memoryOf[Time]()
	return s.node()
}

// NamedCooldown is a [Cooldown] that shares its timer with every other node that is given the same timer. It
// never shortens a cooldown that is under way.
//
// While one agent runs the child of a group's or the world's cooldown, the node fails for the others. With
// Config.Workers, such a shared cooldown starts as a [TryClaim] does.
func NamedCooldown[D DurationParam](timer CooldownTimer, d D, child Node) Node {
	var length param[time.Duration]
	begin := func(c *Context, run *cooldownRun) {
		d := length.get(c)
		if timer.pool.p == nil || !c.defersEffects() { // a deferred write could undo another's
			timer.ready.Set(c, timer.ready.Get(c)) // now, since the end of the run must not find the heap full
		}
		*run = cooldownRun{length: d, started: true}
	}
	var s *spec
	if timer.pool.p != nil {
		s = sharedCooldownSpec(timer, child, begin)
	} else {
		s = decoratorSpec("NamedCooldown", child, control{
			start: func(c *Context) move {
				if !timer.IsReady(c) {
					return returning(Failure)
				}
				begin(c, newData[cooldownRun](c))
				return toChild(0)
			},
			startAbove: func(c *Context) { begin(c, dataOf[cooldownRun](c)) },
		})
		keepData(s, func(c *Context, run *cooldownRun, how Status) {
			if run.startsCooldown(c, how) {
				timer.ready.Set(c, max(timer.ready.Get(c), c.After(run.length)))
			}
		})
		s.behavior.Subject = timer.ready.Name()
	}
	s.Params = []string{timer.name}
	length = durationParam(s, d)
	return s.node().declaring(timer)
}

type sharedCooldownRun struct {
	claim    claimRun[uint32]
	cooldown cooldownRun
}

// sharedCooldownSpec describes a shared cooldown as a claim on the one place of the agent's group. The cooldown
// starts for the group that was claimed, even if the agent has changed groups since.
func sharedCooldownSpec(timer CooldownTimer, child Node, begin func(*Context, *cooldownRun)) *spec {
	n := &claimNode[uint32, sharedCooldownRun]{
		pool: timer.pool,
		choose: func(c *Context) (run sharedCooldownRun, ready bool) {
			run.claim.key = timer.keyOf(c)
			return run, timer.IsReady(c)
		},
		begin: func(c *Context, run *sharedCooldownRun) { begin(c, &run.cooldown) },
		end: func(c *Context, run *sharedCooldownRun, how Status) {
			if run.claim.ticket.State() != store.ClaimHeld || !run.cooldown.startsCooldown(c, how) {
				return
			}
			if started := (cooldownStart{timer.ready.v, run.claim.key, c.After(run.cooldown.length)}); c.defersClaims() {
				c.pooled.claims.cooldownStarts = append(c.pooled.claims.cooldownStarts, started)
			} else {
				started.report(c.worker, c.runner.withRoom(nil, func() error { return c.runner.startSharedCooldown(started) }))
			}
		},
		neverWaits: true,
	}
	n.kind.pick = func(r *Runner, _ donburi.Entity, data unsafe.Pointer) bool { // invariant: this is the node's own data
		return *(*Time)(r.store.PeekShared(timer.ready.v, (*sharedCooldownRun)(data).claim.key)) <= r.clock.now
	}
	return n.spec("NamedCooldown", child)
}
