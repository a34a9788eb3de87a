package document

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A Search says which subtrees [ReadWithSiblings] looks for, and where. The zero value looks for those of
// the file's main tree, in its folder.
type Search struct {
	Game

	// Folders are further folders to look in, relative to the file.
	Folders []string

	// Main is the ID of the tree whose subtrees are needed, in place of the file's main tree.
	Main string

	// IsForAllTrees says that every tree's are needed. So they are if no main tree is named.
	IsForAllTrees bool
}

// ReadWithSiblings is like [ReadFor], and adds each needed tree that a SubTree calls and the files lack.
// It looks in the folders of the named file and of the calling file, and in the further ones.
//
// Of a sibling it takes only those trees, the trees that they call, and the models of their nodes.
// A tree that is nowhere is left for the caller to report.
func ReadWithSiblings(fsys fs.FS, name string, wanted Search) (*Document, error) {
	r := readIncludes(fsys, name, wanted.Game)
	if !r.incomplete { // or else the tree may be in the file that could not be read
		newSearch(r, wanted.Folders).run(wanted)
	}
	return &r.doc, r.errs.Err()
}

// maxSteps bounds the work of a search besides reading. A step is one look at a sibling that is parsed.
const maxSteps = 10_000_000

// A search adds the trees of siblings to the Document of a reader.
type search struct {
	*reader
	further   []string // as they were given
	folders   []string // the result of givenFolders, once that has been called
	isOwnFile map[string]bool

	indexes  map[string]*folderIndex
	siblings map[string]*sibling

	queue   []visit
	visited map[*Tree]bool
	done    map[lookup]bool
	taken   map[*tag]bool // the trees and declarations that the Document has been given

	skimmed                  skimCost
	steps                    int
	overLimit                error // what there is too much of to search
	isOutOfFiles, hasStopped bool
}

// A visit is a needed tree whose calls are still to be followed.
type visit struct {
	tree *Tree
	home *sibling // the sibling that has or includes the tree; nil for one of the Document's own trees
}

// A lookup is all that decides what the name of a node or a subtree means.
type lookup struct {
	key  modelKey
	home *sibling
	file string
}

func newSearch(r *reader, further []string) *search {
	s := &search{
		reader: r, further: further, isOwnFile: map[string]bool{},
		indexes: map[string]*folderIndex{}, siblings: map[string]*sibling{},
		visited: map[*Tree]bool{}, done: map[lookup]bool{}, taken: map[*tag]bool{},
	}
	for _, name := range r.doc.Files {
		s.isOwnFile[name] = true
	}
	r.doc.Nearby.isAbsent = map[string]bool{}
	return s
}

func (s *search) run(wanted Search) {
	own, main := s.doc.Trees, cmp.Or(wanted.Main, s.doc.Main)
	for _, t := range own {
		if wanted.IsForAllTrees || main == "" || t.ID == main {
			s.need(t, nil)
		}
	}
	for len(s.queue) > 0 {
		v := s.queue[0]
		s.queue = s.queue[1:]
		v.tree.Root.each(func(e *Element) { s.follow(e, v.home) })
	}
	// For the other trees it is enough to know whether their subtrees are nearby.
	for _, t := range slices.DeleteFunc(slices.Clone(own), func(t *Tree) bool { return s.visited[t] }) {
		t.Root.each(func(e *Element) {
			if id := e.calledID(); id != "" && s.trees[id] == nil {
				for _, folder := range s.foldersFor(e) {
					s.index(folder)
				}
			}
		})
	}
}

func (s *search) need(t *Tree, home *sibling) {
	if !s.visited[t] {
		s.visited[t], s.queue = true, append(s.queue, visit{t, home})
	}
}

// follow gets what an element needs: its model, and the tree that it calls, if any. A tree of the
// caller's own file comes first, then one of the Document's own, and only then one that is sought.
func (s *search) follow(e *Element, home *sibling) {
	key := modelKey{cmp.Or(e.calledID(), e.Name), e.Kind == SubTree}
	mayCall := key.subtree || e.IsVersion3 && len(e.Children) == 0 && !s.isNode(e.Name) // version 3's leaf may name a tree
	this := lookup{key, home, e.Pos.File}
	if home == nil && !mayCall || s.hasStopped || s.done[this] {
		return
	}
	s.done[this] = true
	var found []definition
	if home != nil && !key.subtree {
		s.takeModel(key, home)
	}
	if home != nil && mayCall {
		found = s.definitions(key.id, home, s.scopeOf(home))
	}
	switch own := s.trees[key.id]; {
	case !mayCall || len(found) > 0:
	case own != nil && !own.IsFromSibling:
		s.need(own, nil)
	case key.subtree:
		found = s.seek(e, home)
	}
	switch id, _ := e.Attr("ID"); {
	case s.stopAtLimit(e.Pos):
	case len(found) == 1:
		s.take(found[0])
	case len(found) > 1:
		s.errorf(cmp.Or(id.ValuePos, e.Pos), "tree %q is defined both at %v and at %v; give one of them another ID, or include the file that is meant",
			key.id, found[0].tag.pos, found[1].tag.pos)
	}
}

// A definition is a tree in a sibling.
type definition struct {
	tag        *tag
	file, home *sibling
}

// definitions returns the definitions of a tree in some files. Two are as many as it takes to tell a clash.
func (s *search) definitions(id string, home *sibling, files []*sibling) (found []definition) {
	for i := 0; i < len(files) && s.spend(1); i++ {
		for _, t := range files[i].trees[id] {
			if found = append(found, definition{t, files[i], home}); len(found) == 2 {
				return found
			}
		}
	}
	return found
}

// seek returns the definitions, in the folders, of the tree that a SubTree calls.
func (s *search) seek(call *Element, home *sibling) (found []definition) {
	id, _ := call.Attr("ID")
	var broken error
	for _, folder := range s.foldersFor(call) {
		for _, name := range s.index(folder).definers[id.Value] {
			if len(found) < 2 && !s.isOwnFile[name] && s.overLimit == nil {
				f := s.sibling(name)
				found, broken = append(found, s.definitions(id.Value, f, []*sibling{f})...), cmp.Or(broken, f.broken)
			}
		}
	}
	if len(found) > 0 {
		return found
	}
	s.doc.Nearby.isAbsent[id.Value] = true
	switch include := s.brokenInclude(home); {
	case s.isOutOfRoom():
	case broken != nil:
		s.errorf(id.ValuePos, "there is no tree %q, except in a file that cannot be read: %v", id.Value, broken)
	case include != nil:
		s.errorf(id.ValuePos, "there is no tree %q, unless it is in an include that cannot be read: %v", id.Value, include)
	}
	return nil
}

// brokenInclude returns why one of a sibling's includes cannot be read, or nil. The sibling may be nil.
func (s *search) brokenInclude(home *sibling) (broken error) {
	if home != nil {
		for _, f := range s.scopeOf(home) {
			broken = cmp.Or(broken, f.broken)
		}
	}
	return broken
}

// foldersFor returns the folders in which the tree of a SubTree is sought.
func (s *search) foldersFor(call *Element) []string {
	folders := s.givenFolders()
	if own := path.Dir(call.Pos.File); !slices.Contains(folders, own) {
		return append(slices.Clip(folders), own)
	}
	return folders
}

// givenFolders returns the folder of the first file and the further ones. It reports those that are not there.
func (s *search) givenFolders() []string {
	if s.folders != nil {
		return s.folders
	}
	first := Position{File: s.doc.Files[0]}
	s.folders = []string{path.Dir(first.File)}
	for _, written := range s.further {
		slashed := strings.ReplaceAll(written, `\`, "/")
		folder := path.Join(s.folders[0], slashed)
		if isAbsolute(slashed) || !fs.ValidPath(folder) {
			s.errorf(first, "the folder %q is outside the file system that trees are loaded from; give a path inside it, relative to this file", written)
		} else if err := s.index(folder).err; err != nil {
			s.errorf(first, "cannot look for subtrees in %s: %w; a further folder is relative to this file", folder, withoutPath(err))
		} else if !slices.Contains(s.folders, folder) {
			s.folders = append(s.folders, folder)
		}
	}
	return s.folders
}

// take gives the Document a tree, with its mistakes, its warnings and its model.
func (s *search) take(d definition) {
	if s.taken[d.tag] {
		return
	}
	s.taken[d.tag] = true
	for _, w := range d.file.warnings[d.tag] {
		s.warnf(w.Pos, "%s", w.Msg)
	}
	if t := s.tree(d.tag, d.file.isVersion3); t != nil {
		t.IsFromSibling = true
		s.need(t, d.home)
		s.takeModel(modelKey{t.ID, true}, d.home)
		s.stopAtLimit(t.Pos)
	}
}

// takeModel gives the Document what a sibling and its includes declare of one node or subtree.
func (s *search) takeModel(key modelKey, home *sibling) {
	for _, f := range s.scopeOf(home) {
		if !s.spend(1 + len(f.models[key])) {
			return
		}
		for _, decl := range f.models[key] {
			if !s.taken[decl] {
				s.taken[decl] = true
				s.declare(decl, f.isVersion3)
			}
		}
	}
}

// spend counts work, and reports whether the limits of searching allow it.
func (s *search) spend(steps int) bool {
	if s.steps += steps; s.steps > maxSteps && s.overLimit == nil {
		s.overLimit = errors.New("too many includes")
	}
	return s.overLimit == nil
}

// isOutOfRoom reports whether the siblings have taken the Document past a limit.
func (s *search) isOutOfRoom() bool {
	return s.isOutOfFiles || s.bytes > MaxBytes || s.parts > MaxParts
}

// stopAtLimit reports a limit that has been passed, and whether the search is over.
func (s *search) stopAtLimit(pos Position) bool {
	switch {
	case s.hasStopped:
	case s.overLimit != nil:
		s.errorf(pos, "the folders have %v to search for subtrees; include the files that are needed, or move others away", s.overLimit)
	case s.isOutOfRoom():
		s.errorf(pos, "more than %d files, %d MiB or %d elements and attributes in a file and those with its subtrees; load fewer trees at once",
			MaxFiles, MaxBytes>>20, MaxParts)
	default:
		return false
	}
	s.hasStopped = true
	return true
}
