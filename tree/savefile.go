package tree

// A save is a header, a payload and a checksum. docs/saving.md has the format.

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

// Why a save cannot be restored, besides alloc.ErrHeapFull.
var (
	// ErrDamagedSave says that data is cut short or altered, or is no save.
	ErrDamagedSave = codec.ErrDamaged
	// ErrNewerSave says that a save needs a later release of this module.
	ErrNewerSave = errors.New("the save is in a newer format")
	// ErrTreeChanged says that a tree or a data type is not as it was when the
	// save was made. See [KeepVariables].
	ErrTreeChanged = errors.New("the tree has changed since the save")
)

const (
	saveMagic   = "KWBT"
	saveVersion = 1

	// The header is the magic, the version, the kind and the payload's length.
	headerBytes   = len(saveMagic) + 2 + 8
	checksumBytes = 4
)

// A saveKind says what a save is of.
type saveKind byte

const (
	agentSave  saveKind = 'A'
	systemSave saveKind = 'S'
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// appendSave appends a save whose payload is two parts.
func appendSave(to []byte, kind saveKind, trees, body []byte) []byte {
	start := len(to)
	if size := headerBytes + len(trees) + len(body) + checksumBytes; cap(to)-start < size {
		to = append(make([]byte, 0, 2*start+size), to...)
	}
	to = append(append(to, saveMagic...), saveVersion, byte(kind))
	to = binary.LittleEndian.AppendUint64(to, uint64(len(trees)+len(body)))
	to = append(append(to, trees...), body...)
	return binary.LittleEndian.AppendUint32(to, crc32.Checksum(to[start:], castagnoli))
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamagedSave, fmt.Sprintf(format, args...))
}

// saveSize checks the header that data begins with, and returns the save's size.
func saveSize(data []byte, kind saveKind) (int64, error) {
	if n := min(len(data), len(saveMagic)); string(data[:n]) != saveMagic[:n] {
		return 0, damaged("it does not begin with %q", saveMagic)
	}
	if len(data) < headerBytes {
		return 0, damaged("it is cut short at %d bytes", len(data))
	}
	version, found := data[len(saveMagic)], saveKind(data[len(saveMagic)+1])
	length := binary.LittleEndian.Uint64(data[len(saveMagic)+2:])
	switch {
	case version > saveVersion:
		return 0, fmt.Errorf("%w: it has version %d, and this release reads up to %d", ErrNewerSave, version, saveVersion)
	case version == 0 || found != agentSave && found != systemSave || length > math.MaxInt64/2:
		return 0, damaged("its header makes no sense")
	case found != kind && kind == agentSave:
		return 0, errors.New("the save is of a whole system; use RestoreAll")
	case found != kind:
		return 0, errors.New("the save is of one agent; use Restore")
	}
	return int64(headerBytes+checksumBytes) + int64(length), nil
}

// payloadOf checks a whole save, and returns its payload.
func payloadOf(data []byte, kind saveKind) ([]byte, error) {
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

// readSave reads one save and no more. Its buffer grows as the bytes come,
// whatever the header has promised.
func readSave(into *bytes.Buffer, from io.Reader, kind saveKind) ([]byte, error) {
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
	return payloadOf(into.Bytes(), kind)
}
