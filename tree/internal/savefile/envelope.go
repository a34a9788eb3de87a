// Package savefile knows the parts of a save that need no engine: the envelope of
// header and checksum, and the outlines of trees. docs/save-format.md has the format.
package savefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
)

// ErrNewer says that a save needs a later release of this module.
var ErrNewer = errors.New("the save is in a newer format")

const (
	magic = "KWBT"

	// The header is the magic, the version, the kind and the payload's length.
	headerBytes   = len(magic) + 2 + 8
	checksumBytes = 4
)

// A Kind says what a save is of.
type Kind byte

// The kinds of save.
const (
	OfAgent  Kind = 'A'
	OfSystem Kind = 'S'
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Version is a version of the save format. Each only adds to the one before, so one reader serves them all.
type Version byte

// Latest is the version that is written.
const Latest Version = 3

// HasRegisteredNames reports whether outlines have the names under which nodes are registered.
func (v Version) HasRegisteredNames() bool { return v >= 3 }

// ListsShared reports whether outlines have the shared variables that their trees declare.
func (v Version) ListsShared() bool { return v >= 3 }

// VersionOf returns the version of a save that has been checked.
func VersionOf(data []byte) Version { return Version(data[len(magic)]) }

// Append appends a whole save to a buffer: the header, a payload of trees and then body, and the checksum.
func Append(to []byte, kind Kind, trees, body []byte) []byte {
	start := len(to)
	if size := headerBytes + len(trees) + len(body) + checksumBytes; cap(to)-start < size {
		to = append(make([]byte, 0, 2*start+size), to...)
	}
	to = append(append(to, magic...), byte(Latest), byte(kind))
	to = binary.LittleEndian.AppendUint64(to, uint64(len(trees)+len(body)))
	to = append(append(to, trees...), body...)
	return binary.LittleEndian.AppendUint32(to, crc32.Checksum(to[start:], castagnoli))
}

// Checksum returns the checksum stored in the last bytes of a save, or zero if data is too short.
func Checksum(data []byte) uint32 {
	if len(data) < checksumBytes {
		return 0
	}
	return binary.LittleEndian.Uint32(data[len(data)-checksumBytes:])
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", codec.ErrDamaged, fmt.Sprintf(format, args...))
}

// saveSize checks the header that data begins with, and returns the save's size.
func saveSize(data []byte, kind Kind) (int64, error) {
	if n := min(len(data), len(magic)); string(data[:n]) != magic[:n] {
		return 0, damaged("it does not begin with %q", magic)
	}
	if len(data) < headerBytes {
		return 0, damaged("it is cut short at %d bytes", len(data))
	}
	version, found := data[len(magic)], Kind(data[len(magic)+1])
	length := binary.LittleEndian.Uint64(data[len(magic)+2:])
	switch {
	case Version(version) > Latest:
		return 0, fmt.Errorf("%w: it has version %d, and this release reads up to %d", ErrNewer, version, Latest)
	case version == 0 || found != OfAgent && found != OfSystem || length > math.MaxInt64/2:
		return 0, damaged("its header makes no sense")
	case found != kind && kind == OfAgent:
		return 0, errors.New("the save is of a whole system; use RestoreAll")
	case found != kind:
		return 0, errors.New("the save is of one agent; use Restore")
	}
	return int64(headerBytes+checksumBytes) + int64(length), nil
}

// Payload checks a whole save, and returns its payload.
func Payload(data []byte, kind Kind) ([]byte, error) {
	size, err := saveSize(data, kind)
	end := len(data) - checksumBytes
	switch {
	case err != nil:
		return nil, err
	case int64(len(data)) < size:
		return nil, damaged("it is cut short at %d bytes of %d", len(data), size)
	case int64(len(data)) > size:
		return nil, damaged("%d bytes follow its end", int64(len(data))-size)
	case crc32.Checksum(data[:end], castagnoli) != binary.LittleEndian.Uint32(data[end:]):
		return nil, damaged("its checksum is wrong")
	}
	return data[headerBytes:end], nil
}

// Read reads one save and no more, and returns its payload. Its buffer grows as
// the bytes come, whatever the header has promised.
func Read(into *bytes.Buffer, from io.Reader, kind Kind) ([]byte, error) {
	into.Reset()
	if _, err := into.ReadFrom(io.LimitReader(from, int64(headerBytes))); err != nil {
		return nil, err
	}
	size, err := saveSize(into.Bytes(), kind)
	if err != nil {
		return nil, err
	}
	if _, err := into.ReadFrom(io.LimitReader(from, size-int64(headerBytes))); err != nil {
		return nil, err
	}
	return Payload(into.Bytes(), kind)
}
