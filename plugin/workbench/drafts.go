package workbench

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// withDrafts is a file system in which some files have texts that are not saved yet.
type withDrafts struct {
	saved  fs.FS
	drafts map[string]string
}

func (w withDrafts) Open(name string) (fs.File, error) {
	if text, isDraft := w.drafts[name]; isDraft {
		return draft{strings.NewReader(text), path.Base(name)}, nil
	}
	return w.saved.Open(name)
}

// Stat spares the loader an Open, which on a pipe would never return.
func (w withDrafts) Stat(name string) (fs.FileInfo, error) {
	if text, isDraft := w.drafts[name]; isDraft {
		return draft{strings.NewReader(text), path.Base(name)}, nil
	}
	return fs.Stat(w.saved, name)
}

// ReadDir also lists the drafts that have no file yet, since the loader looks for subtrees in them.
func (w withDrafts) ReadDir(folder string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.saved, folder)
	for name, text := range w.drafts {
		i, isSaved := slices.BinarySearchFunc(entries, path.Base(name), func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		if !isSaved && path.Dir(name) == folder {
			entries = slices.Insert(entries, i, fs.FileInfoToDirEntry(draft{strings.NewReader(text), path.Base(name)}))
		}
	}
	return entries, err
}

// listingWith returns a listing as it will be once some drafts are saved. A file also keeps the trees that it
// has now, so that their callers are still found.
func listingWith(files []fileSummary, drafts map[string]string) []fileSummary {
	files = slices.Clone(files)
	for name, text := range drafts {
		s := summarizeText(name, []byte(text))
		if i, isSaved := placeOf(files, name); isSaved {
			s.Trees = append(s.Trees, files[i].Trees...)
			files[i] = s
		} else {
			files = slices.Insert(files, i, s)
		}
	}
	return files
}

// A draft is an fs.File, and its own fs.FileInfo.
type draft struct {
	*strings.Reader
	name string
}

func (d draft) Stat() (fs.FileInfo, error) { return d, nil }
func (d draft) Close() error               { return nil }
func (d draft) Name() string               { return d.name }
func (d draft) Mode() fs.FileMode          { return 0o444 }
func (d draft) ModTime() time.Time         { return time.Time{} }
func (d draft) IsDir() bool                { return false }
func (d draft) Sys() any                   { return nil }
