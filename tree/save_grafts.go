package tree

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/timeline"
)

// A save has only the outline of a grafted tree, so a restore must find the tree itself:
// among those that the game passes, or else among those that the system has saved.

// saveHistory is what a system remembers of its own saves, so as to restore them.
type saveHistory struct {
	grafts    []*Tree
	isGraft   map[*Tree]bool
	byOutline outlineIndex // of grafts
	shared    []signature  // every shared variable that has been saved

	// recent has the trees of the latest saves that had grafts. It is all that can tell
	// two grafts with the same outline apart.
	recent timeline.Timeline[savedTrees]
}

// recentSaves is a minute's worth of saves at one a frame.
const recentSaves = 4096

// savedTrees are the trees of one save, by their numbers in it.
type savedTrees struct {
	checksum uint32
	trees    []*Tree
}

// An outlineIndex finds trees by their encoded outlines.
type outlineIndex map[string][]*Tree

func (x outlineIndex) add(t *Tree) {
	if key := string(t.schema().encoded); !slices.Contains(x[key], t) && len(x[key]) < 2 { // a third says no more
		x[key] = append(x[key], t)
	}
}

func (h *saveHistory) addGraft(t *Tree) {
	if h.isGraft == nil {
		h.isGraft, h.byOutline, h.recent.Limit = map[*Tree]bool{}, outlineIndex{}, recentSaves
	}
	if !h.isGraft[t] {
		h.grafts, h.isGraft[t] = append(h.grafts, t), true
		h.byOutline.add(t)
	}
}

// addSave notes which grafts a save has. Its other trees are nil in the list.
func (h *saveHistory) addSave(checksum uint32, trees []*Tree) {
	if latest := h.recent.Latest(); len(latest) > 0 && slices.Equal(latest[len(latest)-1].trees, trees) {
		trees = latest[len(latest)-1].trees
	} else {
		trees = slices.Clone(trees)
	}
	h.recent.Add(savedTrees{checksum, trees})
}

// treesOf returns the grafts of a recent save of this system, or nil if it is none.
func (h *saveHistory) treesOf(checksum uint32) []*Tree {
	for _, save := range slices.Backward(h.recent.Latest()) {
		if save.checksum == checksum {
			return save.trees
		}
	}
	return nil
}

// graftSearch is what one restore has worked out about the trees that it knows. Each part
// is made on first need.
type graftSearch struct {
	given, saved outlineIndex // by the outlines of their present replacements
	byName       map[string]*Tree
	own          []*Tree // see treesOf
}

// graft returns the tree that an outline means as a graft, or nil after failing.
func (rd *saveReader) graft(s *savedTree) *Tree {
	if !rd.Check(s != nil, "a graft has no tree") {
		return nil
	}
	if s.graft != nil {
		return s.graft
	}
	switch found := rd.findGraft(s); len(found) {
	case 0:
		name := rd.outline(s).Name
		if namesake := rd.search.byName[name]; namesake != nil {
			rd.Fail(namesake.changeSince(rd.outline(s)))
		}
		rd.Fail(fmt.Errorf("%w: it had the graft %q; pass that tree with WithGrafts", ErrTreeChanged, name))
	case 1:
		s.graft = found[0]
	default:
		rd.Fail(fmt.Errorf("two grafts named %q look alike; compile each with a Name of its own", found[0].name))
	}
	return s.graft
}

// findGraft returns the trees that have an outline, from the first source that has any.
func (rd *saveReader) findGraft(s *savedTree) []*Tree {
	r, search := rd.runner, &rd.search
	if search.given == nil {
		search.given = rd.index(rd.grafts)
	}
	given := search.given[string(s.encoded)]
	if len(given) == 1 {
		return given
	}
	saved := r.saves.byOutline[string(s.encoded)]
	if len(saved) > 1 {
		if search.own == nil {
			search.own = r.saves.treesOf(rd.checksum)
		}
		if s.index < len(search.own) && search.own[s.index] != nil && s.is(r.Current(search.own[s.index])) {
			return []*Tree{r.Current(search.own[s.index])}
		}
	}
	switch {
	case len(given) > 0:
		return given
	case len(saved) == 1 && r.Current(saved[0]) == saved[0]:
		return saved
	case search.saved == nil:
		search.saved = rd.index(r.saves.grafts)
	}
	return search.saved[string(s.encoded)]
}

// index returns an index of what has taken the place of some trees, and notes their names.
func (rd *saveReader) index(trees []*Tree) outlineIndex {
	index := outlineIndex{}
	for _, t := range trees {
		if t = rd.runner.Current(t); t == nil || t.Len() == 0 {
			continue
		}
		index.add(t)
		if rd.search.byName == nil {
			rd.search.byName = map[string]*Tree{}
		}
		rd.search.byName[t.name] = cmp.Or(rd.search.byName[t.name], t)
	}
	return index
}
