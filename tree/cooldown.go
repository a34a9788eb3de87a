package tree

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A CooldownTimer is a cooldown that several nodes share, and that tests can read: see [NamedCooldown]. It is
// known by its name, and is a [Declaration]. A tree that only reads a timer must declare it, as it would a
// variable.
type CooldownTimer struct {
	name  string
	ready Var[Time]
	pool  Pool[uint32] // one place for each group, held while the child runs; zero for a per-agent cooldown
}

// NewCooldown returns a cooldown that runs separately for each agent.
func NewCooldown(name string) CooldownTimer { return newCooldown(name, layout.PerAgent) }

// NewGroupCooldown returns a cooldown that agents with the same Group share. A run cools the group that the
// agent was in when the run started.
func NewGroupCooldown(name string) CooldownTimer { return newCooldown(name, layout.PerGroup) }

// NewWorldCooldown returns a cooldown that all the agents of a world share.
func NewWorldCooldown(name string) CooldownTimer { return newCooldown(name, layout.PerWorld) }

func newCooldown(name string, sharing layout.Sharing) CooldownTimer {
	t := CooldownTimer{name: name, ready: newVar(cooldownPrefix+name, Time(0), sharing)}
	if sharing.IsShared() {
		t.pool = NewPool[uint32]([...]string{layout.PerGroup: "group", layout.PerWorld: "world"}[sharing]+" cooldown "+name, 1)
	}
	return t
}

const cooldownPrefix = "cooldown "

// isCooldown reports whether a variable is the ReadyAt of a cooldown.
func isCooldown(v *layout.Variable) bool {
	return strings.HasPrefix(v.Name, cooldownPrefix) && v.Type == reflect.TypeFor[Time]()
}

// Name returns the cooldown's name.
func (t CooldownTimer) Name() string { return t.name }

// ReadyAt returns the variable that says when the cooldown ends. The game can read it, or write it
// to start or clear the cooldown.
func (t CooldownTimer) ReadyAt() Var[Time] { return t.ready }

// Left returns how long the cooldown still lasts, or zero.
func (t CooldownTimer) Left(c *Context) time.Duration { return max(t.ready.Get(c).Sub(c.Now()), 0) }

// IsReady reports whether the cooldown is over, and no other agent is running a [NamedCooldown] child with it.
// It stays true for the agent that is running the child, so it can be the test of the [Case] around that node.
func (t CooldownTimer) IsReady(c *Context) bool {
	if t.ready.Get(c) > c.Now() {
		return false
	}
	if t.pool.p == nil {
		return true
	}
	q := t.pool.queueOf(c.runner, t.keyOf(c))
	return q == nil || len(q.Holders) == 0 || q.Holders[0].Entity == c.agent.Entity
}

func (t CooldownTimer) keyOf(c *Context) uint32 { return t.ready.v.GroupOf(c.group()) }

func (t CooldownTimer) declared() layout.Declaration { return t.ready.declared() }
func (t CooldownTimer) apply(k *compiler)            { t.ready.apply(k) }

// startSharedCooldown moves the end of a shared cooldown to c.until, unless it ends later already.
func (r *Runner) startSharedCooldown(c cooldownStart) error {
	ready, err := r.store.LocateShared(c.ready, c.group, true)
	if err != nil {
		return err
	}
	*(*Time)(ready) = max(*(*Time)(ready), c.until) // invariant: a cooldown is a Time
	return nil
}

// report queues the error from startSharedCooldown on a worker, unless it is nil.
func (c cooldownStart) report(w *worker, err error) {
	if err != nil {
		w.report(fmt.Errorf("tree: starting %s: %w", c.ready.Name, err))
	}
}
