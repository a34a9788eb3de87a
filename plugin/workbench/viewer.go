package workbench

import (
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// A viewer is a page as its system's goroutine knows it.
type viewer struct {
	system *system
	page   *page

	watches     []*watch
	breakpoints breakpoints
	listed      nodeKey // the node whose agents it wants
	wantsCosts  bool
	selected    *donburi.Entity // by the game, until there is room to say so

	next    update
	hasRoom bool // for that

	// What it has been sent.
	trees          map[string]bool
	survey, errors int // their versions
}

func newViewer(s *system, p *page) *viewer {
	return &viewer{system: s, page: p, trees: map[string]bool{}}
}

func (v *viewer) close() {
	for _, w := range v.watches {
		w.stop()
	}
	v.breakpoints.stop()
}

// look gathers what the watched agents have done. With inspectAll, it also looks at those that have
// made no step.
func (v *viewer) look(inspectAll bool) {
	v.hasRoom = v.page.hasRoom()
	if v.selected != nil && v.hasRoom {
		if v.watch(*v.selected, nil) == nil {
			v.next.Select = uint32(v.selected.Id())
		}
		v.selected = nil
	}
	if trace := v.breakpoints.takeFound(v); trace != nil {
		_ = v.watch(trace.Entity(), trace) // with a trace, it cannot fail
	}
	for _, w := range v.watches {
		w.look(v, inspectAll)
	}
}

// send completes the next update and sends it. figures may be nil.
func (v *viewer) send(figures *status) {
	if v.hasRoom {
		v.complete(figures)
	}
	if !v.next.isEmpty() {
		next := v.next
		v.next = update{}
		v.page.send(&next)
	}
}

// complete adds a new count to the next update. Errors and repeats go only with figures.
func (v *viewer) complete(figures *status) {
	s := v.system
	if v.next.Status = figures; v.survey != s.survey.version {
		v.survey, v.next.Crowd, v.next.Listed = s.survey.version, s.survey.crowdFor(v), s.survey.agentsIn(v.listed)
	}
	if figures == nil {
		return
	}
	if v.errors != s.errors.version {
		v.errors, v.next.Errors = s.errors.version, s.errors.listFor(v)
	}
	for _, w := range v.watches {
		w.tellRepeats(v)
	}
}

// idOf returns the id of a tree, and sees that the page gets the tree.
func (v *viewer) idOf(t *knownTree) string {
	if !v.trees[t.view.ID] {
		v.trees[t.view.ID], v.next.Trees = true, append(v.next.Trees, t.view)
	}
	return t.view.ID
}

// keyOf is idOf for a node, which may be zero.
func (v *viewer) keyOf(n tree.NodeRef) nodeKey {
	if n.IsZero() {
		return ""
	}
	t := v.system.catalog.get(n.Tree())
	v.idOf(t)
	return t.keys[t.ItemOf(n)]
}

// maxWatches is more than the page shows, since a breakpoint or the game can add one before it drops another.
const maxWatches = 12

// watch starts to watch an agent, by a trace that is under way if that is not nil.
func (v *viewer) watch(e donburi.Entity, trace *tree.Trace) (err error) {
	if slices.ContainsFunc(v.watches, func(w *watch) bool { return w.entity == e && !w.last.IsGone }) {
		if trace != nil {
			trace.Stop()
		}
		return nil
	}
	if trace == nil {
		if trace, err = v.system.bt.AgentOf(e).Trace(); err != nil {
			return err
		}
	}
	if v.unwatch(uint32(e.Id())); len(v.watches) == maxWatches {
		v.unwatch(uint32(v.watches[0].entity.Id()))
	}
	v.watches = append(v.watches, &watch{entity: e, trace: trace})
	return nil
}

func (v *viewer) watchOf(id uint32) *watch {
	return find(v.watches, func(w *watch) bool { return uint32(w.entity.Id()) == id })
}

func (v *viewer) unwatch(id uint32) {
	if w := v.watchOf(id); w != nil {
		w.stop()
		v.watches = slices.DeleteFunc(v.watches, func(other *watch) bool { return other == w })
	}
}
