package layout

import (
	"cmp"
	"slices"
	"strings"
)

// An Access says that a node reads or writes a variable of its agent. Migrations go by that.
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
	Writes                 // at any time in its run
	WritesAtEnd            // or has nothing to show for the run so far
	Repeats                // writes, and can do so again with no other effect
	Uses                   // may do either
)

// A Use is an Access of a node that is not compiled yet.
type Use struct {
	Variable *Variable
	Kind     AccessKind
}

// NoteUse notes an access of the latest node, unless its variable is shared. The Uses of a root only declare the tree's variables.
func (k *Builder) NoteUse(id NodeID, u Use) {
	if u.Variable == nil || u.Kind == Uses && id == RootID {
		return
	}
	if s := k.Nodes[id].Scope.Find(u.Variable); s != nil && s.IsOwn {
		k.Accesses = append(k.Accesses, Access{id, u.Kind, s})
	}
}

// A listening is a node that declares an event.
type listening struct {
	node NodeID
	*Listener
}

// noteEventWrites counts the nodes that wait for an event as writers of the variables that it sets.
func (k *Builder) noteEventWrites() {
	before := len(k.Accesses)
	for _, l := range k.listening {
		kind, n := WritesAtEnd, &k.Nodes[l.node]
		if n.IsMachine() { // any of whose states may follow the event
			kind = Writes
		}
		for _, s := range l.Into {
			if s.IsOwn && (len(n.Children) == 0 || n.IsMachine() || k.Nodes[n.Parent].IsMachine()) {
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

// AccessesOf returns those of one node.
func (t *Tree) AccessesOf(id NodeID) []Access {
	place := func(id NodeID) int {
		i, _ := slices.BinarySearchFunc(t.Accesses, id, func(a Access, id NodeID) int { return cmp.Compare(a.Node, id) })
		return i
	}
	return t.Accesses[place(id):place(id+1)]
}

// FromAnyState follows a state's name in the name of a test that all the states of a machine share.
const FromAnyState = " from any state"
