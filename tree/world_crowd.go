package tree

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"unsafe"
)

// A Target is an [Agent] or a [Crowd]: whoever an event is sent to, or a variable
// is read from or written to.
type Target interface{ isTarget() }

func (Agent) isTarget() {}
func (Crowd) isTarget() {}

// A Crowd is a handle on the agents of one group, or of a whole world. To reach
// its members takes time in proportion to all the agents of the world. The zero
// Crowd has none.
type Crowd struct {
	runner   *Runner
	group    uint32
	everyone bool
}

// Everyone returns a handle on all the agents.
func (r *Runner) Everyone() Crowd { return Crowd{runner: r, everyone: true} }

// Everyone returns a handle on all the agents of this world.
func (c *Context) Everyone() Crowd { return c.runner.Everyone() }

// Group returns a handle on the agents whose Group is id.
func (r *Runner) Group(id uint32) Crowd { return Crowd{runner: r, group: id} }

// Group returns a handle on the agents of this world whose Group is id.
func (c *Context) Group(id uint32) Crowd { return c.runner.Group(id) }

// Group returns a handle on the group that the agent is in now.
func (h Agent) Group() Crowd {
	if role, ok := h.role(); ok {
		return h.runner.Group(role.Group)
	}
	return Crowd{}
}

// Forget frees the variables that a group shares, or for everyone, all shared
// variables. They last until then, and afterwards have their defaults again.
func (w Crowd) Forget() {
	if w.runner == nil {
		return
	}
	for _, shared := range w.runner.shared {
		switch {
		case w.everyone:
			for group := range shared.groups {
				w.runner.free(shared.key(group))
			}
			clear(shared.groups)
		case shared.sharing == perGroup:
			w.runner.free(shared.key(w.group))
			delete(shared.groups, w.group)
		}
	}
}

// members yields the crowd's agents. Between frames that includes new ones.
func (w Crowd) members() iter.Seq[*agent] {
	return func(yield func(*agent) bool) {
		r := w.runner
		if r == nil {
			return
		}
		if !r.stepping && r.depth == 0 {
			r.catchUp(r.config.Walk())
		}
		for a := range r.agents.all() {
			if a.tree != nil && !a.is(leaving) && (w.everyone || a.group == w.group) && !yield(a) {
				return
			}
		}
	}
}

// unpack returns a target as whichever it is. It calls no method, so that the
// caller's interface value can stay on the stack.
func unpack(target Target) (h Agent, w Crowd, isCrowd bool) {
	switch target := target.(type) {
	case Agent:
		h = target
	case *Agent:
		h = *target
	case Crowd:
		w, isCrowd = target, true
	case *Crowd:
		w, isCrowd = *target, true
	}
	return h, w, isCrowd
}

// locateShared returns the address of a value that the crowd shares.
func (w Crowd) locateShared(v *variable, create bool) (unsafe.Pointer, error) {
	switch {
	case w.runner == nil || w.runner.closed:
		return nil, ErrNoAgent
	case !v.sharing.isShared() || v.sharing == perGroup && w.everyone:
		return nil, fmt.Errorf("tree: this crowd has no one value of variable %q, which is %v", v.name, v)
	}
	return w.runner.locateShared(v, w.group, create || v.deep)
}

// read returns the address of the value of v that a target has. It changes
// nothing about any agent.
func read(from Target, v *variable) (unsafe.Pointer, error) {
	if err := v.check(); err != nil {
		return nil, fmt.Errorf("tree: %w", err)
	}
	h, w, isCrowd := unpack(from)
	if isCrowd {
		return w.locateShared(v, false)
	}
	role, ok := h.role()
	if !ok {
		return nil, h.fail(ErrNoAgent)
	}
	declared := role.Tree.topSlot(v)
	if v.sharing.isShared() {
		if declared != nil {
			v = declared.variable
		}
		return h.Group().locateShared(v, false)
	}
	if a := h.record(); a != nil {
		if in, s := h.runner.findSlot(a, v); s != nil && (declared != nil || a.tree == role.Tree) {
			// Of a tree that is on its way out, only what carryVariables keeps counts.
			block := h.runner.find(in.key(variablesKey))
			if block != nil && (a.tree == role.Tree || !s.isDefault(s.valueAt(unsafe.Add(block, s.offset)))) {
				return unsafe.Add(block, s.offset), nil
			}
			if declared == nil {
				declared = s
			}
		}
	}
	switch {
	case declared == nil:
		return nil, h.fail(role.Tree.undeclared(v))
	case declared.deep:
		p := reflect.New(v.typ).UnsafePointer()
		declared.reset(p)
		return p, nil
	}
	return declared.initial, nil
}

// write calls store with the address of each value of v that a target has.
func write(to Target, v *variable, store func(unsafe.Pointer)) error {
	if err := v.check(); err != nil {
		return fmt.Errorf("tree: %w", err)
	}
	h, w, isCrowd := unpack(to)
	switch {
	case v.sharing.isShared():
		if !isCrowd {
			w = h.Group()
		}
		p, err := w.locateShared(v, true)
		if err == nil {
			store(p)
		}
		return err
	case isCrowd:
		var failures []error
		for a := range w.members() {
			if _, err := w.runner.write(a, v, store); err != nil {
				failures = append(failures, err)
			}
		}
		return errors.Join(failures...)
	}
	a, err := h.join()
	if err != nil {
		return err
	}
	declared, err := h.runner.write(a, v, store)
	if !declared {
		return h.fail(a.tree.undeclared(v))
	}
	return err
}

func (r *Runner) write(a *agent, v *variable, store func(unsafe.Pointer)) (declared bool, err error) {
	in, s := r.findSlot(a, v)
	if s == nil {
		return false, nil
	}
	r.makeUpPause(a)
	p, err := r.locate(in, a.group, s, true)
	if err != nil {
		return true, &AgentError{Entity: a.entity, Err: fmt.Errorf("variable %q: %w", v.name, err)}
	}
	store(p)
	a.rouse()
	return true, nil
}

// findSlot returns the slot of v at the top of an agent's tree or, failing that,
// of a running graft.
func (r *Runner) findSlot(a *agent, v *variable) (instance, *slot) {
	for in := range r.instancesOf(a) {
		if s := in.tree.topSlot(v); s != nil {
			return in, s
		}
	}
	return instance{}, nil
}

func (t *Tree) topSlot(v *variable) *slot {
	if t == nil {
		return nil
	}
	return t.top.find(v)
}
