package tree

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A Declaration tells a tree of something that its hooks use. It is a [Var], an [Event], a [CooldownTimer], or
// what [Var.Is] or [Event.Into] returns. Each is also an [Option].
type Declaration interface {
	Option
	declared() layout.Declaration
}

// A pairDeclaration is a Declaration of two things: an alias and its variable, or an event and the variable that it sets.
type pairDeclaration struct{ both layout.Declaration }

func (d pairDeclaration) declared() layout.Declaration { return d.both }
func (d pairDeclaration) apply(k *compiler)            { k.Declare(0, k.Top, d.both) }

func (v Var[T]) declared() layout.Declaration { return layout.Declaration{Variable: v.v} }
func (v Var[T]) apply(k *compiler)            { k.Declare(0, k.Top, v.declared()) }

// Is declares, to a [SubTree], that inside it v is the caller's variable outer.
// It is an alias and not a copy: a write on either side is seen on the other.
func (v Var[T]) Is(outer Var[T]) Declaration {
	return pairDeclaration{layout.Declaration{Variable: v.v, Outer: outer.v, IsAlias: true}}
}

// Uses returns n with a note of the variables and events that its hooks use, so that any tree it stands in
// declares them. A variable that no [SubTree] around n declares belongs to the whole tree.
//
// A migration counts each variable as read by n, and as written too if n or the variable is new and the default
// is zero.
func (n Node) Uses(used ...Declaration) Node {
	return n.declaring(used...).editUnderGuards(func(s *spec) {
		kind := layout.Uses
		if s.isTest && len(s.children) == 0 {
			kind = layout.Reads
		}
		for _, d := range used {
			if d != nil && !d.declared().IsEvent {
				s.access(d.declared().Variable, kind)
			}
		}
	})
}

// declaring is Uses without a record of accesses, so migrations do not count the node as a reader or writer.
func (n Node) declaring(used ...Declaration) Node {
	return n.edit(func(s *spec) { s.uses = slices.Concat(s.uses, s.collect(used)) })
}

func (s *spec) collect(given []Declaration) (all []layout.Declaration) {
	for _, d := range given {
		s.require(d != nil, "a declaration is nil")
		if d != nil {
			all = append(all, d.declared())
		}
	}
	return all
}
