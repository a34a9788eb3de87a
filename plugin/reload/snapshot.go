package reload

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"maps"
)

// maxBytes is how much of a file is read. It is more than btxml accepts, so a
// file that is cut short here is refused there.
const maxBytes = 32 << 20

// A snapshot says what some files held at one time, by name.
type snapshot map[string]state

// A state stands for a file's content, or for why it could not be read.
type state struct {
	sum   [sha256.Size]byte
	fault string
}

func (s snapshot) equal(other snapshot) bool { return maps.Equal(s, other) }

// retake returns what the same files hold now.
func (s snapshot) retake(fsys fs.FS) snapshot {
	now := make(snapshot, len(s))
	for name := range s {
		sum := sha256.New()
		_, err := copyFile(sum, fsys, name)
		now[name] = stateOf([sha256.Size]byte(sum.Sum(nil)), err)
	}
	return now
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
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	_, err = io.Copy(to, io.LimitReader(f, maxBytes))
	return info, err
}

// A recorder is a file system that notes each file asked of it, missing ones
// too. It hands out a copy, so that what is noted is exactly what was loaded
// even if a save is under way.
type recorder struct {
	fsys fs.FS
	seen snapshot
}

func (r recorder) Open(name string) (fs.File, error) {
	var content bytes.Buffer
	info, err := copyFile(&content, r.fsys, name)
	r.seen[name] = stateOf(sha256.Sum256(content.Bytes()), err)
	if err != nil {
		return nil, err
	}
	return fileCopy{&content, info}, nil
}

// ReadDir lets an error suggest the file that a misspelt name may mean.
func (r recorder) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(r.fsys, name) }

type fileCopy struct {
	io.Reader
	info fs.FileInfo
}

func (f fileCopy) Stat() (fs.FileInfo, error) { return f.info, nil }
func (fileCopy) Close() error                 { return nil }
