package layout

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// An Access says that a node reads or writes a variable. A migration uses accesses to find the writes that an
// agent has missed.
type Access struct {
	Node NodeID
	Kind AccessKind
	Slot *Slot
}

// An AccessKind says what a node does with a variable.
type AccessKind uint8

// The kinds of access.
const (
	Reads       AccessKind = iota
	Writes                 // writes at any time in its run
	WritesAtEnd            // writes only as its run ends, so a running node has written nothing yet
	Repeats                // writes, and can safely write again: that has no other effect
	Uses                   // may read or write; all that Node.Uses can say
)

// A Use is an Access of a node that is not compiled yet.
type Use struct {
	Variable *Variable
	Kind     AccessKind
}

// NoteUse records an access of the node that was opened last. It ignores the root's Uses, which only declare the
// tree's variables.
func (k *Builder) NoteUse(id NodeID, u Use) {
	if u.Variable == nil || u.Kind == Uses && id == RootID {
		return
	}
	if s := k.Nodes[id].Scope.Find(u.Variable); s != nil {
		k.Accesses = append(k.Accesses, Access{id, u.Kind, s})
	}
}

// An eventUse says that a node declares an event.
type eventUse struct {
	node NodeID
	*Listener
}

// noteEventWrites counts each node that waits for an event as a writer of the event's Into variables.
func (k *Builder) noteEventWrites() {
	before := len(k.Accesses)
	for _, l := range k.eventUses {
		kind, n := WritesAtEnd, &k.Nodes[l.node]
		if n.IsMachine() { // any of whose states may follow the event
			kind = Writes
		}
		for _, s := range l.Into {
			if len(n.Children) == 0 || n.IsMachine() || k.Nodes[n.Parent].IsMachine() {
				k.Accesses = append(k.Accesses, Access{l.node, kind, s})
			}
		}
	}
	if len(k.Accesses) > before {
		slices.SortStableFunc(k.Accesses, func(a, b Access) int { return cmp.Compare(a.Node, b.Node) })
	}
}

// IsMachine reports whether the node is a StateMachine.
func (n *Node) IsMachine() bool {
	return !n.Data.Custom && len(n.Children) > 0 && strings.HasPrefix(n.Name, "StateMachine")
}

// AccessesOf returns the accesses of one node.
func (t *Tree) AccessesOf(id NodeID) []Access { return AccessesIn(t.Accesses, id, id+1) }

// AccessesIn returns those of a range of nodes, from a list in the order of nodes.
func AccessesIn(all []Access, from, to NodeID) []Access {
	place := func(id NodeID) int { return sort.Search(len(all), func(i int) bool { return all[i].Node >= id }) }
	return all[place(from):place(to)]
}

// FromAnyState follows a state's name in the name of a test that all the states of a machine share.
const FromAnyState = " from any state"
