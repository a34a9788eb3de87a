package tree

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/timeline"
)

// A save has only the outline of a grafted tree, so a restore must find the tree itself:
// among those that the game passes, or else among those that the system has saved.

// saveHistory is what a system remembers of its own saves, so as to restore them.
type saveHistory struct {
	grafts    []*layout.Tree
	isGraft   map[*layout.Tree]bool
	byOutline outlineIndex       // of grafts
	shared    []layout.Signature // every shared variable that has been saved

	// recent has what the latest saves with grafts or shared variables refer to. It is all that
	// can tell two of those with the same outline or shape apart.
	recent timeline.Timeline[ownSave]
}

// recentSaves is a minute's worth of saves at one a frame.
const recentSaves = 4096

// An ownSave is what one save refers to, in that save's order.
type ownSave struct {
	checksum uint32
	grafts   []savedGraft // zero for its other trees
	shared   []layout.Signature
}

// A savedGraft is a grafted tree of a save.
type savedGraft struct {
	tree     *layout.Tree
	replaced bool // already, so that it was only waiting to be aborted
}

// An outlineIndex finds trees by their encoded outlines.
type outlineIndex map[string][]*layout.Tree

func (x outlineIndex) add(t *layout.Tree) {
	for _, key := range []string{string(schemaOf(t).encoded), string(schemaOf(t).withoutIDs)} {
		if !slices.Contains(x[key], t) && len(x[key]) < 2 { // a third says no more
			x[key] = append(x[key], t)
		}
	}
}

func (h *saveHistory) addGraft(t *layout.Tree) {
	if h.isGraft == nil {
		h.isGraft, h.byOutline = map[*layout.Tree]bool{}, outlineIndex{}
	}
	if !h.isGraft[t] {
		h.grafts, h.isGraft[t] = append(h.grafts, t), true
		h.byOutline.add(t)
	}
}

// addSave notes what a save refers to. It copies the lists.
func (h *saveHistory) addSave(save ownSave) {
	var last ownSave
	if latest := h.recent.Latest(); len(latest) > 0 {
		last = latest[len(latest)-1]
	}
	if !slices.Equal(last.grafts, save.grafts) || !slices.Equal(last.shared, save.shared) {
		last.grafts, last.shared = slices.Clone(save.grafts), slices.Clone(save.shared)
	}
	last.checksum, h.recent.Limit = save.checksum, recentSaves
	h.recent.Add(last)
}

// ownSave returns what the save refers to if it is a recent one of this system, or else nothing.
func (rd *saveReader) ownSave() *ownSave {
	if rd.search.own == nil {
		rd.search.own = new(ownSave)
		for _, save := range slices.Backward(rd.runner.saves.recent.Latest()) {
			if save.checksum == rd.checksum {
				*rd.search.own = save
				break
			}
		}
	}
	return rd.search.own
}

// graftSearch is what one restore has worked out about the trees that it knows. Each part
// is made on first need.
type graftSearch struct {
	given, saved outlineIndex // by the outlines of their present replacements
	byName       map[string]*layout.Tree
	own          *ownSave
}

// graft returns the tree that an outline means as a graft, or nil after failing.
func (rd *saveReader) graft(s *savedTree) *layout.Tree {
	if !rd.Check(s != nil, "a graft has no tree") {
		return nil
	}
	if s.graft != nil {
		return s.graft
	}
	switch found := rd.findGraft(s); len(found) {
	case 0:
		name := rd.outline(s).Name
		if namesake := rd.search.byName[name]; namesake != nil && rd.fits(s, namesake) {
			s.graft = namesake
			break
		} else if namesake != nil {
			rd.Fail(changeSince(namesake, rd.outline(s)))
		}
		rd.Fail(fmt.Errorf("%w: it had the graft %q; pass that tree with WithGrafts", ErrTreeChanged, name))
	case 1:
		s.graft = found[0]
	default:
		rd.Fail(fmt.Errorf("two grafts named %q look alike; compile each with a Name of its own", found[0].Name))
	}
	return s.graft
}

// findGraft returns the trees that have an outline, from the first source that has any.
func (rd *saveReader) findGraft(s *savedTree) []*layout.Tree {
	r, search := rd.runner, &rd.search
	if search.given == nil {
		search.given = rd.index(rd.grafts)
	}
	given := search.given[string(s.encoded)]
	if len(given) == 1 {
		return given
	}
	saved := r.saves.byOutline[string(s.encoded)]
	if len(saved) > 1 || len(saved) == 1 && r.current(saved[0]) != saved[0] {
		if own := rd.ownSave().grafts; s.index < len(own) && own[s.index].tree != nil {
			switch g := own[s.index]; {
			case s.is(r.current(g.tree)):
				return []*layout.Tree{r.current(g.tree)}
			case g.replaced && s.is(g.tree):
				return []*layout.Tree{g.tree}
			}
		}
	}
	switch {
	case len(given) > 0:
		return given
	case len(saved) == 1 && r.current(saved[0]) == saved[0]:
		return saved
	case search.saved == nil:
		search.saved = rd.index(r.saves.grafts)
	}
	return search.saved[string(s.encoded)]
}

// index returns an index of what has taken the place of some trees, and notes their names.
func (rd *saveReader) index(trees []*layout.Tree) outlineIndex {
	index := outlineIndex{}
	for _, t := range trees {
		if t = rd.runner.current(t); t == nil || t.Len() == 0 {
			continue
		}
		index.add(t)
		if rd.search.byName == nil {
			rd.search.byName = map[string]*layout.Tree{}
		}
		rd.search.byName[t.Name] = cmp.Or(rd.search.byName[t.Name], t)
	}
	return index
}
