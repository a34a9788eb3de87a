package sim

import (
	"embed"
	"io/fs"

	"github.com/kaiware-bt/kaiware/plugin/reload"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// wandererFile holds the one tree that all agents share.
const wandererFile = "wanderer.xml"

//go:embed trees
var embedded embed.FS

// nodes returns the leaves that tree files may use.
func nodes() *btxml.Registry {
	r := btxml.NewRegistry()
	r.Condition("Scared", scared)
	r.Action("Flee", flee)
	r.Action("Walk", walk)
	r.Action("Sit", sit)
	return r
}

// Watch runs the trees of a folder instead of the embedded ones, and reloads
// them whenever they are saved, until Close.
func (s *Sim) Watch(trees fs.FS) (err error) {
	if s.watcher, err = reload.Watch(s.bt, trees, wandererFile, nodes()); err != nil {
		return err
	}
	return s.bt.Replace(s.wanderer, s.watcher.Tree())
}

// LoadError returns why the watched trees do not load at present, or nil.
func (s *Sim) LoadError() error {
	if s.watcher == nil {
		return nil
	}
	return s.watcher.Err()
}
