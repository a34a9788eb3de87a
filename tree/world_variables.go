package tree

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// Variables as code outside the tree reads and writes them.

// locateShared returns the address of a value that the crowd shares.
func (w Crowd) locateShared(v *variable, writing bool) (p unsafe.Pointer, err error) {
	switch {
	case w.runner == nil || w.runner.closed:
		return nil, ErrNoAgent
	case !v.sharing.isShared() || v.sharing == perGroup && w.everyone:
		return nil, fmt.Errorf("tree: this crowd has no one value of variable %q, which is %v", v.name, v)
	}
	if w.runner.workersAreTicking() {
		return w.runner.store.peekShared(v, w.group), nil
	}
	err = w.runner.withRoom(nil, func() (err error) {
		p, err = w.runner.store.locateShared(v, w.group, writing)
		return err
	})
	return p, err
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
	if err := h.checkOwn(); err != nil {
		return nil, err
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
		if in, s := h.runner.store.findSlot(a, v); s != nil && (declared != nil || a.tree == role.Tree) {
			// Of a tree that is on its way out, only a written value counts.
			if block := h.runner.store.variablesOf(a, in); block != nil && (a.tree == role.Tree || s.isWritten(block)) {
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
		return value.Copy(declared.valueAt(declared.initial)).Addr().UnsafePointer(), nil
	}
	return declared.initial, nil
}

// write calls assign with the address of each value of v that a target has, and unshares what that stores.
func write(to Target, v *variable, assign func(unsafe.Pointer)) error {
	if err := v.check(); err != nil {
		return fmt.Errorf("tree: %w", err)
	}
	store := func(p unsafe.Pointer) {
		assign(p)
		v.unshare(p)
	}
	h, w, isCrowd := unpack(to)
	if !isCrowd && v.sharing.isShared() {
		w, isCrowd = h.Group(), true
	}
	switch caller := cmp.Or(h.runner, w.runner).caller(h.origin | w.origin); {
	case caller != nil && (isCrowd || caller.serving().entity != h.entity):
		store(caller.addWithValue(effect{apply: applyWrite, variable: v, agent: h, crowd: w, isCrowd: isCrowd}, v.id, v.typ))
		return nil
	case v.sharing.isShared():
		p, err := w.locateShared(v, true)
		if err == nil {
			store(p)
		}
		return err
	case isCrowd:
		var failures []error
		w.visitMembers(func(a *agent) {
			if _, err := w.runner.write(a, v, store); err != nil {
				failures = append(failures, err)
			}
		})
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
	return r.writeSlot(a, v.name, func() (instance, *slot) { return r.store.findSlot(a, v) }, store)
}

// writeSlot writes to the agent's own slot that find gives, if it gives one.
func (r *Runner) writeSlot(a *agent, name string, find func() (instance, *slot), store func(unsafe.Pointer)) (declared bool, err error) {
	err = r.withRoom(a, func() error {
		in, s := find()
		if declared = s != nil; !declared {
			return nil
		}
		r.makeUpPause(a)
		p, err := r.store.locate(a, in, s, true)
		if err == nil {
			store(p)
			a.wakeNow()
		}
		return err
	})
	if err != nil {
		return true, &AgentError{Entity: a.entity, Err: fmt.Errorf("variable %q: %w", name, err)}
	}
	return declared, nil
}

// updateLater queues the func(T) T of an Update, if that has to wait, and reports whether so.
func (c *Context) updateLater(v *variable, change any) bool {
	if c.pooled == nil {
		return false
	}
	s := c.slotOf(v)
	if !s.isOwn {
		c.pooled.add(effect{apply: applyUpdate, variable: c.withHostsDefault(s).variable, crowd: c.runner.Group(c.group()), argument: change})
	}
	return !s.isOwn
}
