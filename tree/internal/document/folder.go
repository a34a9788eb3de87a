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

// IsSearched reports whether a file of that name is searched for subtrees: an .xml or .btproj file that
// is neither hidden nor a backup copy.
func IsSearched(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return (extension == ".xml" || extension == ".btproj") && path.Base(name)[0] != '.' && !backupName.MatchString(name)
}

// A folderIndex lists the trees in one folder's files. It is made by skimming: scanning the text for the
// start tags of trees, without parsing it.
type folderIndex struct {
	// filesByTreeID names the files that seem to define each tree. Only parsing a file tells for sure: the
	// tree may be in a comment.
	filesByTreeID map[string][]string

	cost skimCost
	err  error // why the folder cannot be listed
}

// A skimCost counts what has been skimmed.
type skimCost struct{ files, bytes, parts int }

func (c skimCost) plus(other skimCost) skimCost {
	return skimCost{c.files + other.files, c.bytes + other.bytes, c.parts + other.parts}
}

// limitError returns an error that names the limit which the cost exceeds, or nil.
func (c skimCost) limitError() error {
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

// Unchanging wraps a file system whose files stay as they are. All reads through the wrapper share their
// indexes, so each folder is skimmed only once. The wrapper is not safe for concurrent use.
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

// index returns the index of a folder, and counts the folder toward the limits the first time. The index
// may name the Document's own files.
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
	s.overLimit = cmp.Or(s.overLimit, s.skimmed.limitError())
	return index
}

// A skimmer fills a folderIndex.
type skimmer struct {
	folderIndex
	spent skimCost // on other folders
}

func (k *skimmer) isPastLimit() bool { return k.spent.plus(k.cost).limitError() != nil }

// skim indexes a folder. It passes over the files to skip and any that cannot be read, and stops at a limit.
func skim(fsys fs.FS, folder string, skip map[string]bool, spent skimCost) *folderIndex {
	entries, err := fs.ReadDir(fsys, folder)
	k := skimmer{folderIndex{filesByTreeID: map[string][]string{}, err: err}, spent}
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
	data, err := ReadAtMost(fsys, name, MaxBytes)
	if k.cost.bytes += len(data); err != nil || k.isPastLimit() {
		return ""
	}
	text, _ := toUTF8(data) // empty after an error
	return text
}

// addTrees adds to the index the ID of everything in a file's text that looks like the start tag of a
// tree. That is far faster than parsing.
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
		if files := k.filesByTreeID[id]; len(files) == 0 || files[len(files)-1] != name {
			k.filesByTreeID[id] = append(files, name)
		}
	}
}

// NearbyTrees are the trees that the skimmed siblings seem to have.
type NearbyTrees struct {
	indexes  []*folderIndex
	isAbsent map[string]bool // the IDs that were searched for, and proved not to be there
}

// Has reports whether a skimmed sibling seems to have a tree of that ID.
func (n NearbyTrees) Has(id string) bool {
	return !n.isAbsent[id] && slices.ContainsFunc(n.indexes, func(index *folderIndex) bool { return index.filesByTreeID[id] != nil })
}

// IDs yields the IDs of the nearby trees, in no order and perhaps more than once.
func (n NearbyTrees) IDs(yield func(string) bool) {
	for _, index := range n.indexes {
		for id := range index.filesByTreeID {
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
