package tree

import "github.com/kaiware-bt/kaiware/tree/internal/fileonly"

func init() {
	fileonly.RetestingPrecondition = retestingPrecondition
	fileonly.Instant = func(name string, succeeds func(*Context) bool) Node { return instantSpec(name, succeeds).node() }
	fileonly.WithOrigin = func(origin any) Option { return optionFunc(func(k *compiler) { k.origin = origin }) }
	fileonly.OriginOf = func(t any) any { return t.(*Tree).origin }
	fileonly.Candidate = func(c any) any { return c.(*Context).candidate }
	fileonly.SetSource = setSource
	fileonly.Reread = func(convert fileonly.Converter) Option {
		return optionFunc(func(k *compiler) { k.convertSaved = convert })
	}
}
