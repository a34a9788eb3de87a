package store

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// ErrQueueFull is tree.ErrQueueFull.
var ErrQueueFull = errors.New("its queue is full")

// ListenerOf returns the agent's first tree or graft that listens to e, or nil.
func (st *Store) ListenerOf(a *Agent, e *layout.Event) *layout.Tree {
	for t := range st.listeningTrees(a) {
		if t.Events.Get(e.ID) != nil {
			return t
		}
	}
	return nil
}

// listeningTrees yields the agent's tree and its grafts. A graft listens from when it is put in its slot.
func (st *Store) listeningTrees(a *Agent) iter.Seq[*layout.Tree] {
	return func(yield func(*layout.Tree) bool) {
		for in := range st.InstancesOf(a) {
			if !yield(in.Tree) {
				return
			}
			for _, id := range in.Tree.Grafts {
				if t := st.Grafted(in, id).Tree; t != nil && !yield(t) {
					return
				}
			}
		}
	}
}

// DeliveryOf returns the combined settings with which the agent's tree and grafts declare e, and the QueueLimit
// of the first that declares it. The limit is zero if none does.
func (st *Store) DeliveryOf(a *Agent, e *layout.Event) (d layout.Delivery, limit int) {
	if t := a.Tree; t != nil && len(t.Grafts) == 0 {
		if l := t.Events.Get(e.ID); l != nil {
			return l.Delivery, t.QueueLimit
		}
		return d, 0
	}
	return st.deliveryWithGrafts(a, e)
}

func (st *Store) deliveryWithGrafts(a *Agent, e *layout.Event) (d layout.Delivery, limit int) {
	for t := range st.listeningTrees(a) {
		if l := t.Events.Get(e.ID); l != nil {
			d.Add(l.Delivery)
			limit = cmp.Or(limit, t.QueueLimit)
		}
	}
	return d, limit
}

// CheckPayloadType is for an event that an agent does not listen to. It returns an error if the agent listens
// to an event with the same name and another type of payload.
func (st *Store) CheckPayloadType(a *Agent, e *layout.Event) error {
	for t := range st.listeningTrees(a) {
		if t.Top.Find(e.Stamp) != nil { // a stamp depends only on the event's name
			i := slices.IndexFunc(t.Events.Values, func(l *layout.Listener) bool { return l.Name == e.Name })
			return fmt.Errorf("its payload is of type %v, but the tree listens for %v; give both one type, or rename one", e.Type, t.Events.Values[i].Type)
		}
	}
	return nil
}
