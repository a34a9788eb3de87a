package tree

import (
	"reflect"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/fileonly"
)

func init() {
	fileonly.RetestingPrecondition = retestingPrecondition
	fileonly.Instant = func(name string, succeeds func(*Context) bool) Node { return instantSpec(name, succeeds).node() }
	fileonly.WithOrigin = func(origin any) Option { return optionFunc(func(k *compiler) { k.tree.origin = origin }) }
	fileonly.OriginOf = func(t any) any { return t.(*Tree).origin }
	fileonly.Candidate = func(c any) any { return c.(*Context).candidate }
	fileonly.IsShared = func(v Declaration) bool {
		return v.declared().Variable != nil && v.declared().Variable.Sharing.IsShared()
	}
	fileonly.WritesWait = func(c *Context) bool { return c.pooled != nil }
	fileonly.Blame = func(h Agent, err error) { (&effect{cause: h.entity}).blame(h.runner, err) }
	fileonly.NamedTest = func(name string, test func(*Context) bool) func(*Context) bool {
		return wrap(wrapper[bool]{test: test, reading: name})
	}
	fileonly.SetSource = setSource
	fileonly.WithParser = func(parse func(string, reflect.Value) bool) Option {
		return optionFunc(func(k *compiler) { k.Parse = parse })
	}
	fileonly.RegisteredAs = func(n Node, name string) Node {
		return n.editUnderGuards(func(s *spec) {
			if !s.isElement && s.Name != name { // or else a decorator has only added guards to its child
				s.RegisteredAs = name
			}
		})
	}
	fileonly.WithAccesses = func(n Node, all []fileonly.Access[Declaration], areOfGuards bool) Node {
		note := func(s *spec) {
			s.accesses = slices.Grow(s.accesses, len(all))
			for _, a := range all {
				s.access(a.Variable.declared().Variable, a.Kind)
			}
		}
		if areOfGuards {
			return n.edit(note)
		}
		return n.editUnderGuards(note)
	}
	fileonly.DefaultOf = func(v Declaration) reflect.Value { return v.declared().Variable.ValueAt(v.declared().Variable.Initial) }
	fileonly.AtRoot = Agent.callAtRoot
	fileonly.Declaring = func(n Node, all ...Declaration) Node { return n.declaring(all...) }
}
