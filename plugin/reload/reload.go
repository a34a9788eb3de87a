// Package reload moves a running game's agents to a new tree whenever the XML
// files that it came from are saved. [Watch] takes the place of [btxml.Load],
// and lets the agents go on with what they are doing.
//
// A goroutine reads the files ten times a second and compares their contents,
// so it does not matter how an editor saves, and any [fs.FS] will do. Loading
// and moving happen between frames, on the goroutine that runs the system.
package reload

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/kaiware-bt/kaiware/plugin/internal/reloader"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// A Watcher keeps one tree of one system in step with its files. Like the
// system, it belongs to one goroutine at a time.
type Watcher struct {
	bt       *systems.BehaviorSystem
	fsys     fs.FS
	name     string
	registry *btxml.Registry
	options  []btxml.Option

	tree    *tree.Tree
	running reloader.Snapshot // the files that make up tree
	tried   reloader.Snapshot // all that the latest load looked at, whether it worked or not
	err     error

	poller *poller
	detach func()
}

// Watch loads a tree as [btxml.Load] does, and loads it again whenever the file
// changes, or one that it includes or takes subtrees from. The new tree takes the place
// of the old as by [systems.BehaviorSystem.Migrate], so runs go on wherever they can. If it
// does not load, or the heap has no room for it, the old one runs on and the
// system's OnError is told, once for each save.
//
// If the first load fails, Watch returns the error and watches nothing.
// Otherwise it watches until the system or the Watcher is closed, and all that
// while reads fsys from another goroutine too.
func Watch(bt *systems.BehaviorSystem, fsys fs.FS, name string, r *btxml.Registry, options ...btxml.Option) (*Watcher, error) {
	if bt == nil || fsys == nil {
		return nil, errors.New("reload: Watch needs a system and a file system")
	}
	w := &Watcher{bt: bt, fsys: fsys, name: name, registry: r, options: slices.Clone(options)}
	t, files, err := w.load()
	if err != nil {
		return nil, err
	}
	w.tree, w.running, w.tried, w.poller = t, files.PartsOf(t), files, poll(fsys, files)
	w.detach = bt.Attach(systems.Extension{BeforeFrame: w.beforeFrame, OnClose: w.poller.stop})
	return w, nil
}

// Tree returns the latest tree that took effect. It is fine to keep: an agent or a
// graft that is given an earlier one runs the latest.
func (w *Watcher) Tree() *tree.Tree { return w.tree }

// Err returns the error that OnError was given for the latest save, or nil if
// that save took effect. It is for showing on screen until the file is mended.
func (w *Watcher) Err() error { return w.err }

// Close stops watching, and leaves the agents on the tree that they have.
// Closing the system does so too. It may be repeated.
func (w *Watcher) Close() {
	w.detach()
	w.poller.stop()
}

func (w *Watcher) beforeFrame() (run bool) {
	if reloader.WasReloaded(w.bt, w.tree) { // by the editor, whose save may be undone before the poller sees it
		w.tree, w.running, w.tried = w.bt.Current(w.tree), w.running.Forgotten(), w.tried.Forgotten()
		w.poller.expect(w.tried)
	}
	if w.poller.changed.Swap(false) {
		w.reload()
	}
	return true
}

func (w *Watcher) load(extra ...btxml.Option) (*tree.Tree, reloader.Snapshot, error) {
	return reloader.Load(w.fsys, w.name, func(fsys fs.FS, name string) (*tree.Tree, error) {
		return btxml.Load(fsys, name, w.registry, slices.Concat(w.options, extra)...)
	})
}

func (w *Watcher) reload() {
	var quiet btxml.Option
	if w.running.Retake(w.fsys).Equal(w.running) { // another file has changed, so these warnings have been given
		quiet = btxml.OnWarning(func(btxml.Warning) {})
	}
	t, files, err := w.load(quiet)
	if files.Equal(w.tried) {
		return
	}
	w.tried, w.err = files, nil
	w.poller.expect(files)
	if err != nil {
		w.fail("does not load", err)
		return
	}
	parts := files.PartsOf(t)
	if parts.Equal(w.running) {
		return
	}
	if _, err := reloader.Follow(w.bt, w.tree, t); err != nil {
		w.fail("loads, but the agents cannot move to it", err)
		return
	}
	w.tree, w.running = w.bt.Current(w.tree), parts // not t, if the editor has moved the agents already
}

func (w *Watcher) fail(what string, err error) {
	w.err = fmt.Errorf("reload: %s %s, so the old tree runs on:\n%w", w.name, what, err)
	w.bt.Report(w.err)
}
