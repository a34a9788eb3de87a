package workbench

import (
	"fmt"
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
	hasRoom bool // whether the page's outbox can take next

	// What it has been sent.
	trees  map[string]*tree.Tree // by id; nil from its replacement until it is next mentioned
	survey int                   // its version
	errors int64                 // their total
}

func newViewer(s *system, p *page) *viewer {
	return &viewer{system: s, page: p, trees: map[string]*tree.Tree{}}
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
			v.next.Select = agentIDOf(*v.selected)
		}
		v.selected = nil
	}
	v.breakpoints.watchFound(v)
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
		v.tellReplaced()
	}
	if figures == nil {
		return
	}
	if total := s.errors.total.Load(); v.errors != total {
		v.errors, v.next.Errors = total, s.errors.listFor(v)
	}
	for _, w := range v.watches {
		w.tellRepeats(v)
	}
}

// tellReplaced says which of the page's trees the game has replaced or migrated.
func (v *viewer) tellReplaced() {
	for id, t := range v.trees {
		if t == nil || v.system.bt.Current(t) == t {
			continue
		}
		v.trees[id] = nil
		if successor := v.idOf(v.system.catalog.get(v.system.bt.Current(t))); successor != id {
			if v.next.Replaced == nil {
				v.next.Replaced = map[string]string{}
			}
			v.next.Replaced[id] = successor
		}
	}
}

// idOf returns the id of a tree, and sees that the page gets the tree.
func (v *viewer) idOf(t *knownTree) string {
	if _, isSent := v.trees[t.view.ID]; !isSent {
		v.next.Trees = append(v.next.Trees, t.view)
	}
	v.trees[t.view.ID] = t.Tree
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

// maxWatches is more than a page asks for. It is for the page to choose which one to stop.
const maxWatches = maxBreakpoints + 4*maxFound

// watch starts to watch an agent, by a trace that is under way if that is not nil.
func (v *viewer) watch(e donburi.Entity, trace *tree.Trace) (err error) {
	if v.watchOf(agentIDOf(e)) != nil {
		if trace != nil {
			trace.Stop()
		}
		return nil
	}
	if len(v.watches) == maxWatches {
		return fmt.Errorf("%d agents are watched, which is the limit", maxWatches)
	}
	if trace == nil {
		if trace, err = v.system.bt.AgentOf(e).Trace(); err != nil {
			return err
		}
	}
	v.watches = append(v.watches, &watch{entity: e, trace: trace})
	return nil
}

func (v *viewer) watchOf(agent agentID) *watch {
	return find(v.watches, func(w *watch) bool { return agentIDOf(w.entity) == agent })
}

func (v *viewer) unwatch(agent agentID) {
	if w := v.watchOf(agent); w != nil {
		w.stop()
		v.watches = slices.DeleteFunc(v.watches, func(other *watch) bool { return other == w })
	}
}
