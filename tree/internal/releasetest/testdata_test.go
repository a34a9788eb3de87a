package releasetest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
)

// The recordings, each in the order of seeds from 0.
const (
	tracesFile   = "testdata/traces.txt"   // the hash of each whole run
	restoredFile = "testdata/restored.txt" // the hash of each run from a save
	savesFile    = "testdata/saves.gz"     // each save, after its length as a uvarint
)

// outdated stands for the hash of a run whose meaning has changed since.
const outdated = 0

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readHashes(t *testing.T, file string, want int) (hashes []uint32) {
	text, err := os.ReadFile(file)
	must(t, err)
	for field := range strings.FieldsSeq(string(text)) {
		hash, err := strconv.ParseUint(field, 16, 32)
		must(t, err)
		hashes = append(hashes, uint32(hash))
	}
	if len(hashes) != want {
		t.Fatalf("%s has %d hashes, want %d", file, len(hashes), want)
	}
	return hashes
}

func readSaves(t *testing.T) (saves [][]byte) {
	file, err := os.ReadFile(savesFile)
	must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(file))
	must(t, err)
	data, err := io.ReadAll(r)
	must(t, err)
	for len(data) > 0 {
		size, n := binary.Uvarint(data)
		end := n + int(size)
		saves, data = append(saves, data[n:end:end]), data[end:]
	}
	if len(saves) != saveSeeds {
		t.Fatalf("%s has %d saves, want %d", savesFile, len(saves), saveSeeds)
	}
	return saves
}
