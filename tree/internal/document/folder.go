package document

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// backupName matches the copies that the editor makes in a conflict, such as wolf.mine2.xml.
var backupName = regexp.MustCompile(`\.(mine|theirs)\d*\.\w+$`)

// IsSearched reports whether a file of that name may give its trees to others. A hidden file and a
// backup copy do not.
func IsSearched(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return (extension == ".xml" || extension == ".btproj") && path.Base(name)[0] != '.' && !backupName.MatchString(name)
}

// A folderIndex is what a skim has found in one folder.
type folderIndex struct {
	// definers names the files that seem to define each tree. Only parsing a file tells: the tree
	// may be in a comment.
	definers map[string][]string

	cost skimCost
	err  error // why the folder cannot be listed
}

// A skimCost counts what has been skimmed.
type skimCost struct{ files, bytes, parts int }

func (c skimCost) plus(other skimCost) skimCost {
	return skimCost{c.files + other.files, c.bytes + other.bytes, c.parts + other.parts}
}

// excess says which limit the cost is past, or is nil.
func (c skimCost) excess() error {
	switch {
	case c.files > MaxSearchedFiles:
		return fmt.Errorf("more than %d files", MaxSearchedFiles)
	case c.bytes > MaxSearchedBytes:
		return fmt.Errorf("more than %d MiB", MaxSearchedBytes>>20)
	case c.parts > MaxParts:
		return fmt.Errorf("more than %d trees and attributes of trees", MaxParts)
	}
	return nil
}

// Unchanging wraps a file system whose files stay as they are. Reads through the result skim each folder
// only once between them. It is not safe for concurrent use.
func Unchanging(fsys fs.FS) fs.FS { return &unchanging{fsys, map[string]*folderIndex{}} }

type unchanging struct {
	fs.FS
	indexes map[string]*folderIndex
}

// Stat keeps [fs.Stat] from opening the file, which may be a pipe.
func (u *unchanging) Stat(name string) (fs.FileInfo, error) { return fs.Stat(u.FS, name) }

func (u *unchanging) index(folder string) *folderIndex {
	if u.indexes[folder] == nil {
		u.indexes[folder] = skim(u.FS, folder, nil, skimCost{})
	}
	return u.indexes[folder]
}

// index returns the index of a folder, and counts it toward the limits once. It may name the Document's own files.
func (s *search) index(folder string) *folderIndex {
	index := s.indexes[folder]
	if index != nil {
		return index
	}
	if fsys, ok := s.fsys.(*unchanging); ok {
		index = fsys.index(folder)
	} else {
		index = skim(s.fsys, folder, s.isOwnFile, s.skimmed)
	}
	s.indexes[folder], s.doc.Nearby.indexes = index, append(s.doc.Nearby.indexes, index)
	s.skimmed = s.skimmed.plus(index.cost)
	s.overLimit = cmp.Or(s.overLimit, s.skimmed.excess())
	return index
}

// A skimmer fills a folderIndex.
type skimmer struct {
	folderIndex
	spent skimCost // on other folders
}

func (k *skimmer) isPastLimit() bool { return k.spent.plus(k.cost).excess() != nil }

// skim indexes a folder. It passes over the files to skip and any that cannot be read, and stops at a limit.
func skim(fsys fs.FS, folder string, skip map[string]bool, spent skimCost) *folderIndex {
	entries, err := fs.ReadDir(fsys, folder)
	k := skimmer{folderIndex{definers: map[string][]string{}, err: err}, spent}
	for _, entry := range entries {
		if name := path.Join(folder, entry.Name()); IsSearched(name) && !skip[name] && !k.isPastLimit() {
			k.addTrees(name, k.read(fsys, name))
		}
	}
	return &k.folderIndex
}

// read returns the text of a file, or "" if it cannot be read.
func (k *skimmer) read(fsys fs.FS, name string) string {
	k.cost.files++
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxBytes {
		return ""
	}
	data, err := readAtMost(fsys, name, MaxBytes)
	if k.cost.bytes += len(data); err != nil || k.isPastLimit() {
		return ""
	}
	text, _ := toUTF8(data) // empty after an error
	return text
}

// addTrees notes the ID in all that looks like the start tag of a tree, far faster than parsing would.
func (k *skimmer) addTrees(name, text string) {
	_, rest, found := cutAtTreeTag(text)
	for found && !k.isPastLimit() {
		p, t := parser{parts: &k.cost.parts}, tag{}
		p.rest, rest, found = cutAtTreeTag(rest)
		for p.skipSpace(); t.value("ID") == "" && !p.at(">") && p.attribute(&t) == nil; {
			p.skipSpace()
		}
		k.cost.parts++
		id := strings.Clone(cmp.Or(t.value("ID"), DefaultID)) // or the index would keep the whole text
		if files := k.definers[id]; len(files) == 0 || files[len(files)-1] != name {
			k.definers[id] = append(files, name)
		}
	}
}

// NearbyTrees are the trees that the skimmed siblings seem to have.
type NearbyTrees struct {
	indexes  []*folderIndex
	isAbsent map[string]bool // sought, and not found after all
}

// Has reports whether a tree of that ID is among them.
func (n NearbyTrees) Has(id string) bool {
	return !n.isAbsent[id] && slices.ContainsFunc(n.indexes, func(index *folderIndex) bool { return index.definers[id] != nil })
}

// IDs yields their IDs, in no order and perhaps more than once.
func (n NearbyTrees) IDs(yield func(string) bool) {
	for _, index := range n.indexes {
		for id := range index.definers {
			if !n.isAbsent[id] && !yield(id) {
				return
			}
		}
	}
}

// cutAtTreeTag is [strings.Cut] around "<BehaviorTree", which may have spaces after its bracket.
func cutAtTreeTag(text string) (before, after string, found bool) {
	for after = text; ; {
		var skipped string
		if skipped, after, found = strings.Cut(after, treeTag); !found {
			return text, "", false
		}
		if strings.HasSuffix(strings.TrimRightFunc(skipped, unicode.IsSpace), "<") {
			return text[:len(text)-len(after)-len(treeTag)], after, true
		}
	}
}
