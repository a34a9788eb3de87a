package edit

import (
	"io/fs"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/loadargs"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// An Origin is how a tree was loaded.
type Origin struct {
	File     string   // the name that [btxml.Load] was given
	Files    []string // that one, its includes, and the siblings that it needed
	Folders  []string // those given to [btxml.Folders]
	Registry *btxml.Registry
	options  []btxml.Option
}

// OriginOf returns how a tree was loaded, or false if it was written in Go.
func OriginOf(t *tree.Tree) (Origin, bool) {
	if t == nil {
		return Origin{}, false
	}
	o, ok := tree.Internal.OriginOf(t).(loadargs.Origin[*btxml.Registry, btxml.Option])
	return Origin{o.File, o.Files, o.Folders, o.Registry, o.Options}, ok
}

// Load loads a file with the same registry and options, but drops the warnings, which [Check] gives.
func (o Origin) Load(fsys fs.FS, name string) (*tree.Tree, error) {
	return btxml.Load(fsys, name, o.Registry, o.options...)
}

// IsSearched reports whether the loader looks for subtrees in a file of that name: any tree file that
// is not hidden, nor a backup copy of the editor's.
func IsSearched(name string) bool { return document.IsSearched(name) }
