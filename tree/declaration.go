package tree

import "slices"

// A Declaration tells a tree of something that its hooks use. It is a [Var], an
// [Event], or what [Var.Is] or [Event.Into] returns. Each is also an [Option].
type Declaration interface {
	Option
	declared() declaration
}

// A declaration has a variable, an event or both.
type declaration struct {
	variable *variable
	outer    *variable // what variable stands for, in an alias
	isAlias  bool
	event    *event
	isEvent  bool
	into     bool // whether event sets variable
}

func (d declaration) declared() declaration { return d }
func (d declaration) apply(k *compiler)     { k.declare(0, k.top, d) }

func (v Var[T]) declared() declaration { return declaration{variable: v.v} }
func (v Var[T]) apply(k *compiler)     { v.declared().apply(k) }

// Is declares, to a [SubTree], that inside it v is the caller's variable outer.
// It is an alias and not a copy: a write on either side is seen on the other.
func (v Var[T]) Is(outer Var[T]) Declaration {
	return declaration{variable: v.v, outer: outer.v, isAlias: true}
}

// Uses returns n with a note of the variables and events that its hooks use, so
// that any tree it stands in declares them. A variable that no [SubTree] around
// n declares belongs to the whole tree.
func (n Node) Uses(used ...Declaration) Node {
	return n.edit(func(s *spec) { s.uses = slices.Concat(s.uses, s.collect(used)) })
}

func (s *spec) collect(given []Declaration) (all []declaration) {
	for _, d := range given {
		s.require(d != nil, "a declaration is nil")
		if d != nil {
			all = append(all, d.declared())
		}
	}
	return all
}
