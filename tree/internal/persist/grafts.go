package persist

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// A restore must find the tree for the outline of each graft: among the trees that the game passes, and those that
// the world has saved.

// graftSearch has the trees that a restore knows. Each index is made on first need.
type graftSearch struct {
	given, saved *graftIndex
	outlines     map[string]bool // those in the save
}

// A graftIndex finds trees by a key. Where several have one key, it has nil.
type graftIndex struct {
	byOutline, byName map[string]*layout.Tree
	byLeaf            map[leafKey]*layout.Tree
}

// A leafKey is the names of a tree and of one of its leaves.
type leafKey struct{ tree, leaf string }

func addUnique[K comparable](index map[K]*layout.Tree, key K, t *layout.Tree) {
	if other, isTaken := index[key]; isTaken && other != t {
		t = nil
	}
	index[key] = t
}

// newGraftIndex returns an index of what has replaced some trees.
func (rd *Reader) newGraftIndex(trees []*layout.Tree) *graftIndex {
	x := &graftIndex{map[string]*layout.Tree{}, map[string]*layout.Tree{}, map[leafKey]*layout.Tree{}}
	for _, t := range trees {
		if t = rd.world.Current(t); t == nil || t.Len() == 0 {
			continue
		}
		for _, encoded := range schemaOf(t).encodings(rd.version) {
			addUnique(x.byOutline, encoded, t)
		}
		addUnique(x.byName, t.Name, t)
		if !slices.ContainsFunc(schemaOf(t).encodings(rd.version), rd.hasOutline) { // or else it is that one, and no other's successor
			for leaf := range rd.leavesOf(&schemaOf(t).Outline) {
				addUnique(x.byLeaf, leaf, t)
			}
		}
	}
	return x
}

func (rd *Reader) hasOutline(encoded string) bool {
	if rd.search.outlines == nil {
		rd.search.outlines = map[string]bool{}
		for _, s := range rd.trees {
			rd.search.outlines[string(s.encoded)] = true
		}
	}
	return rd.search.outlines[encoded]
}

func (rd *Reader) leavesOf(o *savefile.Outline) map[leafKey]bool {
	leaves := map[leafKey]bool{}
	for _, n := range o.Nodes {
		if n.Children == 0 && rd.version.HasRegisteredNames() {
			leaves[leafKey{o.Name, n.Title()}] = true
		} else if n.Children == 0 {
			leaves[leafKey{o.Name, n.Name}] = true
		}
	}
	return leaves
}

// ownSave returns what the save refers to if it is a recent one of this world, or else nothing.
func (rd *Reader) ownSave() heldBySave {
	if own := rd.world.history.saves[rd.checksum]; own != nil {
		return own.heldBySave
	}
	return heldBySave{}
}

// graft returns the tree that an outline means as a graft, perhaps after a patch, or nil.
func (rd *Reader) graft(s *savedTree) *layout.Tree {
	if !s.isSought {
		s.isSought = true
		s.graft, s.graftLoss = rd.findGraft(s)
	}
	return s.graft
}

func (rd *Reader) findGraft(s *savedTree) (t *layout.Tree, whyNot string) {
	const hasTwins = "several trees look like it; give each a tree.Name of its own"
	w, search := rd.world, &rd.search
	if search.given == nil {
		search.given = rd.newGraftIndex(rd.Grafts)
	}
	t, isGiven := search.given.byOutline[string(s.encoded)]
	if t != nil {
		return t, ""
	}
	if own := rd.ownSave().grafts; s.index < len(own) && own[s.index].tree != nil && rd.isOutlineOf(s, own[s.index].tree) {
		if g := own[s.index]; g.wasReplaced && !rd.isOutlineOf(s, w.Current(g.tree)) {
			return g.tree, ""
		}
		return w.Current(own[s.index].tree), ""
	}
	known := w.history.grafts[string(s.encoded)]
	if isGiven || known != nil && known.hasTwin {
		return nil, hasTwins
	}
	if known != nil {
		if t = w.Current(known.tree.Value()); t != nil {
			return t, ""
		}
	}
	if t = rd.patchedGraft(s, search.given); t != nil {
		return t, ""
	}
	if search.saved == nil {
		var saved []*layout.Tree
		for _, g := range w.history.grafts {
			if !g.hasTwin {
				saved = append(saved, g.tree.Value())
			}
		}
		search.saved = rd.newGraftIndex(saved)
	}
	if t = cmp.Or(search.saved.byOutline[string(s.encoded)], rd.patchedGraft(s, search.saved)); t != nil {
		return t, ""
	}
	return nil, "its tree is not known; pass that with tree.WithGrafts"
}

// patchedGraft returns the only tree with an outline's name or, if the name says too little, the only one
// that has some of its leaves to itself and shares more than half of them.
func (rd *Reader) patchedGraft(s *savedTree, among *graftIndex) (found *layout.Tree) {
	was := rd.outline(s)
	if t := among.byName[was.Name]; t != nil && was.Name != "" {
		return t
	}
	leaves := rd.leavesOf(was)
	for leaf := range leaves {
		t := among.byLeaf[leaf]
		if t != nil && found != nil && t != found {
			return nil
		}
		found = cmp.Or(found, t)
	}
	if found == nil {
		return nil
	}
	shared := rd.leavesOf(&schemaOf(found).Outline)
	if maps.DeleteFunc(shared, func(leaf leafKey, _ bool) bool { return !leaves[leaf] }); 2*len(shared) <= len(leaves) {
		return nil
	}
	return found
}
