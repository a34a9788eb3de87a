package tree

import "github.com/kaiware-bt/kaiware/tree/internal/fileonly"

func init() {
	fileonly.RetestingPrecondition = retestingPrecondition
	fileonly.Instant = func(name string, succeeds func(*Context) bool) Node { return instantSpec(name, succeeds).node() }
	fileonly.SetSource = setSource
	fileonly.Reread = func(convert fileonly.Converter) Option {
		return optionFunc(func(k *compiler) { k.convertSaved = convert })
	}
}
