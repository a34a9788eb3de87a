package systems

import (
	"errors"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
)

// An Extension is something that lives with a system, such as a file watcher or
// a debugger. Any of its functions may be nil.
type Extension struct {
	// BeforeFrame is called by each Update and Step, also when the ECS is paused.
	// If it returns false the frame is held: nobody ticks, and no time passes.
	BeforeFrame func() (run bool)

	// AfterFrame is called at the end of each frame that has run.
	AfterFrame func()

	// OnError and OnLoss are called just before Config.OnError and Config.OnLoss, and under the same rules.
	OnError func(error)
	OnLoss  func(tree.Loss)

	// OnClose is called once, when the system is closed.
	OnClose func()
}

// Attach adds an extension, and returns a function that takes it away again. If
// the system is closed already, the extension's OnClose is called at once.
func (s *BehaviorSystem) Attach(extension Extension) (detach func()) {
	e := &extension
	s.extensions = append(s.extensions, e)
	if s.closed {
		s.closeExtensions()
	}
	return func() {
		*e = Extension{}
		// A copy, since a frame may be going through the list.
		s.extensions = slices.DeleteFunc(slices.Clone(s.extensions), func(other *Extension) bool { return other == e })
	}
}

// beforeFrame tells every extension, and reports whether none holds the frame.
func (s *BehaviorSystem) beforeFrame() bool {
	if s.inFrame { // a hook is asking for a nested frame, which the runner refuses
		return true
	}
	run := true
	for _, e := range s.extensions {
		if e.BeforeFrame != nil && !e.BeforeFrame() {
			run = false
		}
	}
	return run
}

func (s *BehaviorSystem) afterFrame() {
	for _, e := range s.extensions {
		if e.AfterFrame != nil {
			e.AfterFrame()
		}
	}
}

func (s *BehaviorSystem) tellError(err error) {
	for _, e := range s.extensions {
		if e.OnError != nil {
			e.OnError(err)
		}
	}
	if s.config.OnError == nil {
		s.log.report(kindOfError(err), err)
	} else {
		s.config.OnError(err)
	}
}

func (s *BehaviorSystem) tellLoss(loss tree.Loss) {
	for _, e := range s.extensions {
		if e.OnLoss != nil {
			e.OnLoss(loss)
		}
	}
	if s.config.OnLoss == nil {
		s.lossLog.reportLoss(loss)
	} else {
		s.config.OnLoss(loss)
	}
}

func (s *BehaviorSystem) closeExtensions() {
	extensions := s.extensions
	s.extensions = nil
	for _, e := range extensions {
		*e = Extension{OnClose: e.OnClose} // a frame may be going through the list
		if e.OnClose != nil {
			e.OnClose()
		}
	}
}

// Report passes an extension's error to Config.OnError, at once if that is safe, and otherwise at the next safe
// point.
func (s *BehaviorSystem) Report(err error) { s.runner.Report(err) }

// Replace makes t take the place of old, and of whatever has already replaced it,
// in every BTAgent and graft: now, and whenever the game uses old again. In the
// next frame each of those agents has its run aborted, and starts on t with the
// written variables that both trees declare.
//
// A t that has itself been replaced stands for its successor, so a stale tree does not come
// back. To undo a replacement, pass the tree that is current as old.
func (s *BehaviorSystem) Replace(old, t *tree.Tree) error {
	if old == nil || t == nil || t.Len() == 0 {
		return errors.New("systems: Replace needs two compiled trees")
	}
	s.runner.Replace(old, t)
	return nil
}

// Migrate is [BehaviorSystem.Replace], but runs go on wherever they can, with no hook called: see
// docs/patches.md. Nodes that cannot go on get their OnTerminate from the old tree at once, and Config.OnLoss
// is told of them. If the heap has no room for the result, it returns an error and nothing has changed, unless
// those OnTerminate hooks used up the room: then the aborted branches start again on the old tree. A heap of
// [HeapFor] for the patched tree always has room.
//
// Called in a frame or a hook, it waits for the end of a frame, and any error goes to Config.OnError. With
// Config.Workers, a hook must call it through Context.Defer.
func (s *BehaviorSystem) Migrate(old, patched *tree.Tree) error {
	if old == nil || patched == nil || old.Len() == 0 || patched.Len() == 0 {
		return errors.New("systems: Migrate needs two compiled trees")
	}
	return s.runner.Migrate(old, patched)
}

// Current returns the tree that has taken the place of t, or t itself if none has: see
// [BehaviorSystem.Replace].
func (s *BehaviorSystem) Current(t *tree.Tree) *tree.Tree { return s.runner.Current(t) }
