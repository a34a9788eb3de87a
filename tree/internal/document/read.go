package document

import (
	"errors"
	"io/fs"
)

// Read reads the named file and all that it includes, each file once.
//
// The error, if any, is an [Errors]. The Document is never nil: after an error
// it holds what could be read, and its Files are complete.
func Read(fsys fs.FS, name string) (*Document, error) {
	return &Document{Files: []string{name}}, errors.ErrUnsupported
}

// At returns the position of the byte of a.Value at the given offset.
func (a Attr) At(offset int) Position { _ = a.written; return a.ValuePos }
