package document

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A Search says which subtrees [ReadWithSiblings] looks for, and where. The zero value looks for the
// subtrees of the file's main tree, in the file's folder.
type Search struct {
	Game

	// Folders are further folders to look in, relative to the file.
	Folders []string

	// Main is the ID of the tree whose subtrees are needed, in place of the file's main tree.
	Main string

	// IsForAllTrees asks for the subtrees of every tree. That is also the default if no main tree is named.
	IsForAllTrees bool
}

// ReadWithSiblings is like [ReadFor], and also searches siblings for the trees that a SubTree calls and
// the files lack. A sibling is another tree file in the folder of the named file, in the folder of the
// calling file, or in one of wanted.Folders.
//
// From a sibling it takes only the called trees, the trees that they call, and the models of their
// nodes. A tree that is nowhere is left for the caller to report.
func ReadWithSiblings(fsys fs.FS, name string, wanted Search) (*Document, error) {
	r := readIncludes(fsys, name, wanted.Game)
	if !r.incomplete { // or else the tree may be in the file that could not be read
		newSearch(r, wanted.Folders).run(wanted)
	}
	return &r.doc, r.errs.Err()
}

// maxSteps bounds the work of a search, apart from reading files. A step is one look-up in a parsed
// sibling.
const maxSteps = 10_000_000

// A search adds the trees of siblings to the Document of a reader.
type search struct {
	*reader
	extraFolders []string // Search.Folders, as written
	folders      []string // the result of givenFolders, once that has been called
	isOwnFile    map[string]bool

	indexes  map[string]*folderIndex
	siblings map[string]*sibling

	queue   []queuedTree
	visited map[*Tree]bool
	done    map[lookup]bool
	isAdded map[*tag]bool // the trees and declarations that the Document has been given

	skimmed                  skimCost
	steps                    int
	overLimit                error // names the limit of searching that has been passed, if any
	isOutOfFiles, hasStopped bool
}

// A queuedTree is a needed tree whose calls are still to be followed.
type queuedTree struct {
	tree *Tree
	home *sibling // the sibling that has or includes the tree; nil for one of the Document's own trees
}

// A lookup is the name of a node or a subtree, with all else that decides what the name means. A search
// follows each lookup only once.
type lookup struct {
	key  modelKey
	home *sibling
	file string
}

func newSearch(r *reader, further []string) *search {
	s := &search{
		reader: r, extraFolders: further, isOwnFile: map[string]bool{},
		indexes: map[string]*folderIndex{}, siblings: map[string]*sibling{},
		visited: map[*Tree]bool{}, done: map[lookup]bool{}, isAdded: map[*tag]bool{},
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
			s.enqueue(t, nil)
		}
	}
	for len(s.queue) > 0 {
		v := s.queue[0]
		s.queue = s.queue[1:]
		v.tree.Root.walk(func(e *Element) { s.follow(e, v.home) })
	}
	// For the other trees it is enough to know whether their subtrees are nearby.
	for _, t := range slices.DeleteFunc(slices.Clone(own), func(t *Tree) bool { return s.visited[t] }) {
		t.Root.walk(func(e *Element) {
			if id := e.calledID(); id != "" && s.trees[id] == nil {
				for _, folder := range s.foldersFor(e) {
					s.index(folder)
				}
			}
		})
	}
}

// enqueue marks a tree as needed, so that its calls are followed. It does nothing for a tree that is
// marked already.
func (s *search) enqueue(t *Tree, home *sibling) {
	if !s.visited[t] {
		s.visited[t], s.queue = true, append(s.queue, queuedTree{t, home})
	}
}

// follow adds to the Document what an element needs: its model, and the tree that it calls, if any. It
// looks for that tree in the calling sibling and its includes, then among the Document's own trees, and
// only then in the folders.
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
		s.addModel(key, home)
	}
	if home != nil && mayCall {
		found = s.definitions(key.id, home, s.withIncludes(home))
	}
	switch own := s.trees[key.id]; {
	case !mayCall || len(found) > 0:
	case own != nil && !own.IsFromSibling:
		s.enqueue(own, nil)
	case key.subtree:
		found = s.searchFolders(e, home)
	}
	switch id, _ := e.Attr("ID"); {
	case s.stopAtLimit(e.Pos):
	case len(found) == 1:
		s.addTree(found[0])
	case len(found) > 1:
		s.errorf(cmp.Or(id.ValuePos, e.Pos), "tree %q is defined both at %v and at %v; give one of them another ID, or include the file that is meant",
			key.id, found[0].tag.pos, found[1].tag.pos)
	}
}

// A definition is a tree's element in a sibling.
type definition struct {
	tag        *tag
	file, home *sibling // the file that has the tree, and the sibling that is or includes that file
}

// definitions returns the definitions of a tree in some files. It stops at two, which is enough to
// report a clash.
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

// searchFolders returns the siblings' definitions of the tree that a SubTree calls. If there is none, it
// reports any unreadable file that may have the tree.
func (s *search) searchFolders(call *Element, home *sibling) (found []definition) {
	id, _ := call.Attr("ID")
	var broken error
	for _, folder := range s.foldersFor(call) {
		for _, name := range s.index(folder).filesByTreeID[id.Value] {
			if len(found) < 2 && !s.isOwnFile[name] && s.overLimit == nil {
				f := s.parseSibling(name)
				found, broken = append(found, s.definitions(id.Value, f, []*sibling{f})...), cmp.Or(broken, f.readError)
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
		for _, f := range s.withIncludes(home) {
			broken = cmp.Or(broken, f.readError)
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

// givenFolders returns the folder of the first file, and the extra folders. The first call reports each
// extra folder that cannot be searched.
func (s *search) givenFolders() []string {
	if s.folders != nil {
		return s.folders
	}
	first := Position{File: s.doc.Files[0]}
	s.folders = []string{path.Dir(first.File)}
	for _, written := range s.extraFolders {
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

// addTree adds a sibling's tree to the Document, with the tree's mistakes, warnings and model.
func (s *search) addTree(d definition) {
	if s.isAdded[d.tag] {
		return
	}
	s.isAdded[d.tag] = true
	for _, w := range d.file.warnings[d.tag] {
		s.warnf(w.Pos, "%s", w.Msg)
	}
	if t := s.readTree(d.tag, d.file.isVersion3); t != nil {
		t.IsFromSibling = true
		s.enqueue(t, d.home)
		s.addModel(modelKey{t.ID, true}, d.home)
		s.stopAtLimit(t.Pos)
	}
}

// addModel adds to the Document what a sibling and its includes declare of one node or subtree.
func (s *search) addModel(key modelKey, home *sibling) {
	for _, f := range s.withIncludes(home) {
		if !s.spend(1 + len(f.models[key])) {
			return
		}
		for _, decl := range f.models[key] {
			if !s.isAdded[decl] {
				s.isAdded[decl] = true
				s.readDeclaration(decl, f.isVersion3)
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

// stopAtLimit ends the search with an error at pos, if a limit has been passed. It returns whether the
// search is over.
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
