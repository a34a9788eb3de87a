package workbench

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

const (
	maxFileBytes = 4 << 20
	maxEntries   = 20_000 // files and folders of any kind that a listing looks at
)

// A folder is the tree files that a workbench may edit. Nothing outside it can be reached, not by a link either.
type folder struct {
	root *folderRoot
	id   string // tells it from others, so that a browser keeps its unsaved work apart

	rename func(root *os.Root, from, to string) error // tests make it fail

	mutex   sync.Mutex
	listing map[string]fileSummary // as of the last call of list
}

// A fileSummary is what a listing knows of a tree file.
type fileSummary struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Trees   []string `json:"trees"`

	includes         []string
	calls            []string // the IDs of the trees that it calls and lacks
	isTree, hasModel bool
	modified         time.Time
	size             int64
}

func openFolder(name string) (*folder, error) {
	root, err := newFolderRoot(name)
	if err != nil {
		return nil, fmt.Errorf("workbench: Options.Folder: %w", err)
	}
	return &folder{root: root, id: versionOf([]byte(root.path)), rename: (*os.Root).Rename}, nil
}

// versionOf returns a short text that differs whenever the bytes do.
func versionOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:10])
}

// isInside reports whether a name is a plain path in the folder, with no hidden part.
func isInside(name string) bool {
	return fs.ValidPath(name) && !strings.ContainsAny(name, `\:`) && !strings.Contains("/"+name, "/.")
}

func checkFileName(name string) error {
	switch extension := strings.ToLower(path.Ext(name)); {
	case !isInside(name):
		return fmt.Errorf("%.100q is no path inside the folder; write it as wolf.xml or animals/wolf.xml", name)
	case extension != ".xml" && extension != ".btproj":
		return fmt.Errorf("%.100q is no tree file; its name must end in .xml", name)
	}
	return nil
}

// list returns the tree files, by name. It reads only those that have changed. A folder that is gone has none.
func (f *folder) list() ([]fileSummary, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	listing, entries := map[string]fileSummary{}, 0
	err := fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case entries > maxEntries:
			return fmt.Errorf("the folder has more than %d files; give the one that holds the trees", maxEntries)
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return fs.SkipAll
		case name == ".":
			return err
		case entry.IsDir() && (err != nil || entry.Name()[0] == '.'):
			return fs.SkipDir
		}
		if info, ok := f.statTreeFile(name); ok {
			if listing[name] = f.listing[name]; !listing[name].modified.Equal(info.ModTime()) || listing[name].size != info.Size() {
				listing[name] = f.summarize(name, info)
			}
		}
		return nil
	})
	f.listing = listing
	files := slices.SortedFunc(maps.Values(listing), func(a, b fileSummary) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(files, func(s fileSummary) bool { return !s.isTree }), err
}

// statTreeFile reports whether there is a regular file with the name of a tree file.
func (f *folder) statTreeFile(name string) (fs.FileInfo, bool) {
	if checkFileName(name) != nil {
		return nil, false
	}
	info, err := f.root.Stat(name)
	return info, err == nil && info.Mode().IsRegular()
}

func (f *folder) summarize(name string, info fs.FileInfo) fileSummary {
	data, _ := f.read(name) // opening it gives the reason
	s := summarizeText(name, data)
	if s.size = info.Size(); time.Since(info.ModTime()) > 2*time.Second { // or else it may change again and keep its time
		s.modified = info.ModTime()
	}
	return s
}

func summarizeText(name string, data []byte) fileSummary {
	file, err := edit.Parse(data)
	s := fileSummary{Name: name, Version: versionOf(data), Trees: []string{}, isTree: !errors.Is(err, edit.ErrNoTreeFile)}
	calls := map[string]bool{}
	for _, e := range file.Elements {
		switch {
		case e.Name == "SubTree" && !e.IsOff:
			calls[strings.TrimSpace(e.Value("ID"))] = true
		case e.Parent != 0:
		case e.Name == "BehaviorTree":
			s.Trees = append(s.Trees, strings.TrimSpace(e.Value("ID")))
		case e.Name == "include":
			s.includes = append(s.includes, path.Join(path.Dir(name), strings.ReplaceAll(strings.TrimSpace(e.Value("path")), `\`, "/")))
		default:
			s.hasModel = true
		}
	}
	for _, id := range s.Trees {
		delete(calls, id)
	}
	s.calls = slices.Sorted(maps.Keys(calls))
	return s
}

func (f *folder) read(name string) ([]byte, error) {
	if err := checkFileName(name); err != nil {
		return nil, err
	}
	if info, err := f.root.Stat(name); err == nil && !info.Mode().IsRegular() { // a pipe would never open
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := f.root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the editor's limit of %d MiB", name, maxFileBytes>>20)
	}
	return data, err
}

// checkWritable refuses to replace a link, or a file that is write-protected.
func (f *folder) checkWritable(name string) error {
	switch info, err := f.root.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a link; edit the file that it leads to", name)
	case info.Mode().Perm()&0o200 == 0:
		return fmt.Errorf("%s is write-protected", name)
	}
	return nil
}

func summaryOf(files []fileSummary, name string) fileSummary {
	if i, found := placeOf(files, name); found {
		return files[i]
	}
	return fileSummary{}
}

func placeOf(files []fileSummary, name string) (place int, found bool) {
	return slices.BinarySearchFunc(files, name, func(s fileSummary, name string) int { return strings.Compare(s.Name, name) })
}

// withText returns a listing in which a file has the trees of a text besides its own. So it tells who
// uses the file before a save or after it.
func withText(files []fileSummary, name, text string) []fileSummary {
	files, s := slices.Clone(files), summarizeText(name, []byte(text))
	i, found := placeOf(files, name)
	if !found {
		return slices.Insert(files, i, s)
	}
	files[i].Trees = append(s.Trees, files[i].Trees...)
	return files
}
