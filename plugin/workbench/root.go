package workbench

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
)

// A folderRoot is an [os.Root] that is opened anew for each use. One that stayed open would go on meaning
// a folder that has been deleted and made again, and on Windows would keep it from being deleted.
type folderRoot struct {
	path     string // absolute
	isClosed atomic.Bool
}

// newFolderRoot refuses a folder that cannot be opened now.
func newFolderRoot(name string) (*folderRoot, error) {
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // it is only read
	absolute, err := filepath.Abs(name)
	return &folderRoot{path: absolute}, err
}

func (r *folderRoot) open() (*os.Root, error) {
	if r.isClosed.Load() {
		return nil, fs.ErrClosed
	}
	return os.OpenRoot(r.path)
}

// Close makes all later uses fail.
func (r *folderRoot) Close() error {
	r.isClosed.Store(true)
	return nil
}

func (r *folderRoot) FS() fs.FS { return r }

func (r *folderRoot) Open(name string) (fs.File, error)          { return inRoot(r, fs.FS.Open, name) }
func (r *folderRoot) Stat(name string) (fs.FileInfo, error)      { return inRoot(r, fs.Stat, name) }
func (r *folderRoot) Lstat(name string) (fs.FileInfo, error)     { return inRoot(r, fs.Lstat, name) }
func (r *folderRoot) ReadDir(name string) ([]fs.DirEntry, error) { return inRoot(r, fs.ReadDir, name) }

func inRoot[T any](r *folderRoot, read func(fs.FS, string) (T, error), name string) (none T, err error) {
	root, err := r.open()
	if err != nil {
		return none, err
	}
	defer root.Close() //nolint:errcheck // it is only read
	return read(root.FS(), name)
}
