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
	outlines     map[string]int // how many trees of the save have each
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
		// A tree that is in the save unchanged is no patch of another.
		if !slices.ContainsFunc(schemaOf(t).encodings(rd.version), func(encoded string) bool { return rd.treesWith(encoded) > 0 }) {
			for leaf := range rd.leavesOf(&schemaOf(t).Outline) {
				addUnique(x.byLeaf, leaf, t)
			}
		}
	}
	return x
}

// treesWith returns how many trees of the save have an outline.
func (rd *Reader) treesWith(encoded string) int {
	if rd.search.outlines == nil {
		rd.search.outlines = map[string]int{}
		for _, s := range rd.trees {
			rd.search.outlines[string(s.encoded)]++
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

// ownGraft returns the graft that this world saved under an outline, or its successor. It is nil unless the save is a recent one.
func (rd *Reader) ownGraft(s *savedTree) *layout.Tree {
	own := rd.ownSave().grafts
	if s.index >= len(own) || !rd.isOutlineOf(s, own[s.index].tree) {
		return nil
	}
	g := own[s.index]
	if g.wasReplaced && !rd.isOutlineOf(s, rd.world.Current(g.tree)) {
		return g.tree
	}
	return rd.world.Current(g.tree)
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

// findGraft looks for a tree with the same outline, and then for a patched one. Each time the given trees come before
// the saved ones. Only the world that made the save can tell twins apart.
func (rd *Reader) findGraft(s *savedTree) (t *layout.Tree, whyNot string) {
	w, search := rd.world, &rd.search
	if search.given == nil {
		search.given = rd.newGraftIndex(rd.Grafts)
	}
	t, isGiven := search.given.byOutline[string(s.encoded)]
	known := w.history.grafts[string(s.encoded)]
	hasKnownTwin := known != nil && known.hasTwin
	if own := rd.ownGraft(s); own != nil && (t == nil || hasKnownTwin) {
		return own, ""
	}
	switch {
	case t != nil && rd.treesWith(string(s.encoded)) == 1:
		return t, ""
	case isGiven || hasKnownTwin || rd.treesWith(string(s.encoded)) > 1:
		return nil, "several trees look like it; give each a tree.Name of its own"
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
