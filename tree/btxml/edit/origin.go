package edit

import (
	"io/fs"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/loadargs"
	"github.com/kaiware-bt/kaiware/tree/internal/fileonly"
)

// An Origin is how a tree was loaded.
type Origin struct {
	File     string // the name that [btxml.Load] was given
	Registry *btxml.Registry
	options  []btxml.Option
}

// OriginOf returns that of a tree, or false if it was written in Go.
func OriginOf(t *tree.Tree) (Origin, bool) {
	if t == nil {
		return Origin{}, false
	}
	o, ok := fileonly.OriginOf(t).(loadargs.Args[*btxml.Registry, btxml.Option])
	return Origin{o.File, o.Registry, o.Options}, ok
}

// Load loads a file with the same registry and options, but drops the warnings, which [Check] gives.
func (o Origin) Load(fsys fs.FS, name string) (*tree.Tree, error) {
	return btxml.Load(fsys, name, o.Registry, o.options...)
}
