package tree

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// Variables as code outside the tree reads and writes them.

// locateShared returns the address of a value that the crowd shares.
func (w Crowd) locateShared(v *layout.Variable, writing bool) (p unsafe.Pointer, err error) {
	switch {
	case w.runner == nil || w.runner.closed:
		return nil, ErrNoAgent
	case !v.Sharing.IsShared() || v.Sharing == layout.PerGroup && w.everyone:
		return nil, fmt.Errorf("tree: this crowd has no one value of variable %q, which is %v", v.Name, v)
	}
	if w.runner.workersAreTicking() {
		return w.runner.store.PeekShared(v, w.group), nil
	}
	err = w.runner.withRoom(nil, func() (err error) {
		p, err = w.runner.store.LocateShared(v, w.group, writing)
		return err
	})
	return p, err
}

// read returns the address of the value of v that a target has. It changes
// nothing about any agent.
func read(from Target, v *layout.Variable) (unsafe.Pointer, error) {
	if err := v.Check(); err != nil {
		return nil, fmt.Errorf("tree: %w", err)
	}
	h, w, isCrowd := splitTarget(from)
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
	declared := role.Tree.TopSlot(v)
	if v.Sharing.IsShared() {
		if declared != nil {
			v = declared.Variable
		}
		return h.Group().locateShared(v, false)
	}
	if a := h.record(); a != nil {
		if in, s := h.runner.store.FindSlot(a, v); s != nil && (declared != nil || a.Tree == role.Tree) {
			// Of a tree that is on its way out, only a written value counts.
			if block := h.runner.store.VariablesOf(a, in); block != nil && (a.Tree == role.Tree || s.IsWritten(block)) {
				return unsafe.Add(block, s.Offset), nil
			}
			if declared == nil {
				declared = s
			}
		}
	}
	switch {
	case declared == nil:
		return nil, h.fail(role.Tree.Undeclared(v))
	case declared.DefaultNeedsCopy:
		return value.Copy(declared.ValueAt(declared.Initial)).Addr().UnsafePointer(), nil
	}
	return declared.Initial, nil
}

// write calls assign with the address of each value of v that a target has. It then gives each value its own
// slices and maps.
func write(to Target, v *layout.Variable, assign func(unsafe.Pointer)) error {
	if err := v.Check(); err != nil {
		return fmt.Errorf("tree: %w", err)
	}
	put := func(p unsafe.Pointer) {
		assign(p)
		v.Unshare(p)
	}
	h, w, isCrowd := splitTarget(to)
	if !isCrowd && v.Sharing.IsShared() {
		if w, isCrowd = h.Group(), true; w.runner == nil {
			return ErrNoAgent
		}
	}
	switch caller := cmp.Or(h.runner, w.runner).callingWorker(h.origin | w.origin); {
	case caller != nil && (isCrowd || caller.serving().Entity != h.entity):
		put(caller.addWithValue(effect{apply: applyWrite, variable: v, to: addressOfTarget(h, w, isCrowd)}, v.ID, v.Type))
		return nil
	case v.Sharing.IsShared():
		p, err := w.locateShared(v, true)
		if err == nil {
			put(p)
		}
		return err
	case isCrowd:
		var failures []error
		w.visitMembers(func(a *store.Agent) {
			if _, err := w.runner.writeAgent(a, v, put); err != nil {
				failures = append(failures, err)
			}
		})
		return errors.Join(failures...)
	}
	a, err := h.join()
	if err != nil {
		return err
	}
	declared, err := h.runner.writeAgent(a, v, put)
	if !declared {
		return h.fail(a.Tree.Undeclared(v))
	}
	return err
}

func (r *Runner) writeAgent(a *store.Agent, v *layout.Variable, put func(unsafe.Pointer)) (declared bool, err error) {
	return r.writeSlot(a, v.Name, func() (store.Instance, *layout.Slot) { return r.store.FindSlot(a, v) }, put)
}

// writeSlot writes to the agent's own slot that find gives, if it gives one.
func (r *Runner) writeSlot(a *store.Agent, name string, find func() (store.Instance, *layout.Slot), put func(unsafe.Pointer)) (declared bool, err error) {
	err = r.withRoom(a, func() error {
		in, s := find()
		if declared = s != nil; !declared {
			return nil
		}
		r.shiftTimesByPause(a)
		p, err := r.store.Locate(a, in, s, true)
		if err == nil {
			put(p)
			a.WakeNow()
		}
		return err
	})
	if err != nil {
		return true, &AgentError{Entity: a.Entity, Err: fmt.Errorf("variable %q: %w", name, err)}
	}
	return declared, nil
}

// updateLater queues the function of an Update if it must wait for the end of the frame, and reports whether it
// did.
func (c *Context) updateLater(v *layout.Variable, change any) bool {
	if c.pooled == nil {
		return false
	}
	s := c.slotOf(v)
	if !s.IsOwn {
		c.pooled.addWithValue(effect{apply: applyUpdate, variable: c.withHostsDefault(s).Variable, to: targetAddress{group: c.group(), kind: oneGroup}, argument: change}, v.ID, v.Type)
	}
	return !s.IsOwn
}
