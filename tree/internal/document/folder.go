package document

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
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

// A folderIndex names the files of one folder that seem to define each tree. Only parsing such a file
// tells: the tree may be in a comment.
type folderIndex map[string][]string

// index skims the files of a folder, once. It passes over those that cannot be read.
func (s *search) index(folder string) folderIndex {
	if index, isKnown := s.indexes[folder]; isKnown {
		return index
	}
	index := folderIndex{}
	s.indexes[folder] = index
	entries, _ := fs.ReadDir(s.fsys, folder) // givenFolders has reported those that must be there
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if !IsSearched(name) || s.isOwnFile[name] || s.overLimit != nil {
			continue
		}
		for _, id := range s.treeIDs(s.skimmedText(name)) {
			if files := index[id]; len(files) == 0 || files[len(files)-1] != name {
				index[id], s.doc.Nearby[id] = append(files, name), true
			}
		}
	}
	return index
}

// skimmedText returns the text of a file, or "" if it cannot be read.
func (s *search) skimmedText(name string) string {
	if s.skimmedFiles++; s.skimmedFiles > MaxSearchedFiles {
		s.overLimit = fmt.Errorf("more than %d files", MaxSearchedFiles)
		return ""
	}
	if info, err := fs.Stat(s.fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > MaxBytes {
		return ""
	}
	data, err := readAtMost(s.fsys, name, MaxBytes)
	if s.skimmedBytes += len(data); s.skimmedBytes > MaxSearchedBytes {
		s.overLimit = fmt.Errorf("more than %d MiB", MaxSearchedBytes>>20)
	}
	if err != nil || s.overLimit != nil {
		return ""
	}
	text, _ := toUTF8(data) // empty after an error
	return text
}

// treeIDs returns the ID of all that looks like the start tag of a tree, far faster than parsing would.
func (s *search) treeIDs(text string) (ids []string) {
	_, rest, found := cutAtTreeTag(text)
	for found && s.overLimit == nil {
		p, t := parser{parts: &s.skimmedParts}, tag{}
		p.rest, rest, found = cutAtTreeTag(rest)
		for p.skipSpace(); t.value("ID") == "" && !p.at(">") && p.attribute(&t) == nil; {
			p.skipSpace()
		}
		ids = append(ids, cmp.Or(t.value("ID"), DefaultID))
		if s.skimmedParts++; s.skimmedParts > MaxParts {
			s.overLimit = fmt.Errorf("more than %d trees and attributes of trees", MaxParts)
		}
	}
	return ids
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
