package tree

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// What a debugger does to an agent, knowing only names.

// Set is [Var.Write] for a tool that has only the name of a variable, as a [Snapshot] gives it. The
// value must have the variable's type. It is not for the hooks of workers.
func (h Agent) Set(name string, value any) error {
	a, err := h.joinWhileIdle("Agent.Set")
	if err != nil {
		return err
	}
	find := func() (store.Instance, *layout.Slot) {
		for v := range h.runner.variablesOf(a) {
			if v.name() == name {
				return v.instance, v.slot
			}
		}
		return store.Instance{}, nil
	}
	_, s := find()
	if s == nil {
		return h.fail(fmt.Errorf("it has no variable %q", name))
	}
	put, err := storeAs(s.Type, value)
	switch {
	case err != nil:
		return h.fail(fmt.Errorf("variable %q: %w", name, err))
	case !s.IsOwn:
		return write(h, s.Variable, put)
	}
	_, err = h.runner.writeSlot(a, name, find, func(p unsafe.Pointer) {
		put(p)
		s.Unshare(p)
	})
	return err
}

// Send is [Event.Send] for a tool that has only the name of an event: see [Tree.Events]. The payload
// must have the event's type, or be nil for its zero value. It is not for the hooks of workers.
func (h Agent) Send(name string, payload any) error {
	a, err := h.joinWhileIdle("Agent.Send")
	if err != nil {
		return err
	}
	for in := range h.runner.store.InstancesOf(a) {
		listeners := in.Tree.Events.Values
		if i := slices.IndexFunc(listeners, func(l *layout.Listener) bool { return l.Name == name }); i >= 0 {
			fill, err := storeAs(listeners[i].Type, payload)
			if err != nil {
				return h.fail(fmt.Errorf("event %q: %w", name, err))
			}
			send(h, listeners[i].Event, fill)
			return nil
		}
	}
	return h.fail(fmt.Errorf("it listens to no event %q", name))
}

// Events returns those that the tree listens to, each with the zero value of its payload.
func (t *Tree) Events() (events []NamedValue) {
	for _, l := range t.shape.Events.Values {
		events = append(events, NamedValue{l.Name, reflect.Zero(l.Type).Interface()})
	}
	return events
}

// callAtRoot is Internal.AtRoot.
func (h Agent) callAtRoot(call func(*Context)) error {
	a, err := h.joinWhileIdle("a scenario's step")
	if err != nil {
		return err
	}
	defer h.runner.flushErrorsIfSafe()
	c := h.runner.worker.enter()
	defer c.leave()
	c.serve(a, c.step)
	c.position = position{node: layout.RootID}
	call(c)
	if a.Is(store.Asleep) && !a.IsDone() {
		a.SleepUntil(a.Due) // so that it rechecks
	}
	return nil
}

func (h Agent) joinWhileIdle(call string) (*store.Agent, error) {
	if h.runner != nil {
		h.runner.requireIdle(call)
	}
	return h.join()
}

// storeAs returns a function that stores a value, for which nil is zero. Invariant: that is given a pointer to a typ.
func storeAs(typ reflect.Type, value any) (func(unsafe.Pointer), error) {
	v := reflect.ValueOf(value)
	if value == nil {
		v = reflect.Zero(typ)
	}
	if !v.Type().AssignableTo(typ) {
		return nil, fmt.Errorf("its type is %v, not %v", typ, v.Type())
	}
	return func(p unsafe.Pointer) { reflect.NewAt(typ, p).Elem().Set(v) }, nil
}

// An agentVariable is one that a snapshot lists.
type agentVariable struct {
	instance store.Instance
	slot     *layout.Slot
	prefix   string
}

func (v agentVariable) name() string { return v.prefix + v.slot.FullName }

// variablesOf yields those of the agent's tree, then those that only its running grafts have.
func (r *Runner) variablesOf(a *store.Agent) iter.Seq[agentVariable] {
	return func(yield func(agentVariable) bool) {
		for in := range r.store.InstancesOf(a) {
			prefix := ""
			if in.ID != a.Instance {
				prefix = in.Tree.Name + "/"
			}
			for _, s := range in.Tree.Slots {
				isHosts := prefix != "" && s.Top && a.Tree.TopSlot(s.Variable) != nil
				if s.Sharing != layout.EventStamp && !isHosts && !yield(agentVariable{in, s, prefix}) {
					return
				}
			}
		}
	}
}
