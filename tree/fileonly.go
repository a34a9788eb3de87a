package tree

import "github.com/kaiware-bt/kaiware/tree/internal/fileonly"

func init() {
	fileonly.RetestingPrecondition = retestingPrecondition
	fileonly.Reread = func(convert fileonly.Converter) Option {
		return optionFunc(func(k *compiler) { k.convertSaved = convert })
	}
}
