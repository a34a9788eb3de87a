package persist

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"weak"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/timeline"
)

// A save has only the outline of a graft, and the shape of a shared variable. A history lets the world that made the
// save find them again, even if two look alike.
type history struct {
	recent timeline.Timeline[uint32] // the checksums of the latest saves that hold anything
	saves  map[uint32]*ownSave       // by those checksums
	latest heldBySave

	grafts  map[string]*knownGraft // by encoded outline
	sweepAt int                    // the number of grafts at which the collected ones are dropped
}

// recentSaves is a minute's worth of saves at one a frame.
const recentSaves = 4096

// heldBySave is what one save refers to, in that save's order.
type heldBySave struct {
	grafts []savedGraft // zero for its other trees
	shared []layout.Signature
}

type ownSave struct {
	heldBySave
	copies int // among the recent saves
}

// A savedGraft is a grafted tree of a save.
type savedGraft struct {
	tree        *layout.Tree
	wasReplaced bool // already, so that it was only waiting to be aborted
}

// A knownGraft is the latest saved graft with some outline. It is not kept alive.
type knownGraft struct {
	tree    weak.Pointer[layout.Tree]
	hasTwin bool // whether another with that outline has been saved
}

// noteSave remembers what a save refers to, and returns an error for each new pair of grafts that look alike.
func (w *World) noteSave(checksum uint32, held heldBySave) (warnings []error) {
	if len(held.grafts)+len(held.shared) == 0 {
		return nil
	}
	h := &w.history
	if h.saves == nil {
		h.saves, h.grafts, h.recent.Limit = map[uint32]*ownSave{}, map[string]*knownGraft{}, recentSaves
	}
	if !slices.Equal(h.latest.grafts, held.grafts) || !slices.Equal(h.latest.shared, held.shared) {
		h.latest = heldBySave{slices.Clone(held.grafts), held.shared}
		for _, g := range held.grafts {
			if g.tree != nil && w.noteGraft(g.tree) {
				warnings = append(warnings, fmt.Errorf("tree: two saved grafts %s look alike, so only this system can tell them apart in its saves; "+
					"compile each graft once, and give each a tree.Name of its own", describeGraft(g.tree)))
			}
		}
	}
	own := new(ownSave)
	if recent := h.recent.Latest(); len(recent) == recentSaves {
		oldest := h.saves[recent[0]]
		if oldest.copies--; oldest.copies == 0 {
			delete(h.saves, recent[0])
			own = oldest
		}
	}
	own = cmp.Or(h.saves[checksum], own)
	own.heldBySave, own.copies, h.saves[checksum] = h.latest, own.copies+1, own
	h.recent.Add(checksum)
	return warnings
}

func describeGraft(t *layout.Tree) string {
	if t.Name == "" {
		return "with the root " + t.Nodes[layout.RootID].String()
	}
	return fmt.Sprintf("named %q", t.Name)
}

// noteGraft remembers a graft, and reports whether it is the first twin of another.
func (w *World) noteGraft(t *layout.Tree) (isFirstTwin bool) {
	h := &w.history
	if len(h.grafts) >= h.sweepAt {
		maps.DeleteFunc(h.grafts, func(_ string, g *knownGraft) bool { return g.tree.Value() == nil })
		h.sweepAt = 2*len(h.grafts) + 64
	}
	known := h.grafts[schemaOf(t).encoded]
	if known == nil {
		h.grafts[schemaOf(t).encoded] = &knownGraft{tree: weak.Make(t)}
		return false
	}
	if earlier := known.tree.Value(); earlier != t {
		isFirstTwin = earlier != nil && !known.hasTwin && w.Current(earlier) != w.Current(t)
		known.tree, known.hasTwin = weak.Make(t), known.hasTwin || isFirstTwin
	}
	return isFirstTwin
}
