package tree

import "github.com/kaiware-bt/kaiware/tree/internal/fileonly"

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
	fileonly.Reread = func(convert fileonly.Converter) Option {
		return optionFunc(func(k *compiler) { k.tree.convertSaved = convert })
	}
}
