package reloader

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// maxBytes is the size of the largest file that is read. It is more than btxml accepts.
const maxBytes = 32 << 20

// A Snapshot says what some files and folders held at one time.
type Snapshot map[subject]state

// A subject is a file's content, or a folder's list of tree files.
type subject struct {
	name     string
	isFolder bool
}

// A state stands for what a subject holds, or for why it could not be read.
type state struct {
	sum   [sha256.Size]byte
	fault string
}

// Equal reports whether both have the same files and folders, with the same contents.
func (s Snapshot) Equal(other Snapshot) bool { return maps.Equal(s, other) }

// PartsOf returns the part of a load's snapshot that its tree is made from. The rest was only searched.
func (s Snapshot) PartsOf(t *tree.Tree) Snapshot {
	origin, _ := edit.OriginOf(t)
	parts := Snapshot{}
	for _, name := range origin.Files {
		parts[subject{name: name}] = s[subject{name: name}]
	}
	return parts
}

// Forgotten returns a snapshot of the same files and folders that is not equal to any that is taken.
func (s Snapshot) Forgotten() Snapshot {
	blank := make(Snapshot, len(s))
	for subject := range s {
		blank[subject] = state{}
	}
	return blank
}

// Retake returns what the same files and folders hold now.
func (s Snapshot) Retake(fsys fs.FS) Snapshot {
	now := make(Snapshot, len(s))
	for subject := range s {
		if subject.isFolder {
			now[subject] = stateOfFolder(fs.ReadDir(fsys, subject.name))
			continue
		}
		sum := sha256.New()
		_, err := copyFile(sum, fsys, subject.name)
		now[subject] = stateOf([sha256.Size]byte(sum.Sum(nil)), err)
	}
	return now
}

// stateOfFolder leaves out the files that the loader would, such as a text editor's temporary ones.
func stateOfFolder(entries []fs.DirEntry, err error) state {
	var names []byte
	for _, entry := range entries {
		if edit.IsSearched(entry.Name()) {
			names = append(names, entry.Name()+"/"...)
		}
	}
	return stateOf(sha256.Sum256(names), err)
}

func stateOf(sum [sha256.Size]byte, err error) state {
	if err != nil {
		return state{fault: err.Error()}
	}
	return state{sum: sum}
}

func copyFile(to io.Writer, fsys fs.FS, name string) (fs.FileInfo, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a named pipe could wait for ever
		return nil, errors.New("it is a folder or a device; name a regular file")
	}
	if info.Size() > maxBytes {
		return nil, fmt.Errorf("it has more than %d MiB; load fewer trees at once", maxBytes>>20)
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	_, err = io.Copy(to, io.LimitReader(f, maxBytes))
	return info, err
}

// A recorder is a file system that notes each file and folder asked of it, missing
// ones too. It hands out a copy, so that what is noted is exactly what was loaded
// even if a save is under way.
type recorder struct {
	fsys fs.FS
	seen Snapshot
}

func (r recorder) Open(name string) (fs.File, error) {
	var content bytes.Buffer
	info, err := copyFile(&content, r.fsys, name)
	r.seen[subject{name: name}] = stateOf(sha256.Sum256(content.Bytes()), err)
	if err != nil {
		return nil, err
	}
	return fileCopy{&content, info}, nil
}

func (r recorder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(r.fsys, name)
	r.seen[subject{name, true}] = stateOfFolder(entries, err)
	return entries, err
}

type fileCopy struct {
	io.Reader
	info fs.FileInfo
}

func (f fileCopy) Stat() (fs.FileInfo, error) { return f.info, nil }
func (fileCopy) Close() error                 { return nil }
