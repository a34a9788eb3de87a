package btxml_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// file returns a file system with one file, t.xml. Text that is no whole file is
// the body of the tree Main, and begins on line 2.
func file(text string) fstest.MapFS {
	if !strings.Contains(text, "<root") {
		text = "<root BTCPP_format=\"4\"><BehaviorTree ID=\"Main\">\n" + text + "</BehaviorTree></root>"
	}
	return fstest.MapFS{"t.xml": {Data: []byte(text)}}
}

// sub ends one tree of a file and begins another.
func sub(id string) string { return `</BehaviorTree><BehaviorTree ID="` + id + `">` }

func load(t testing.TB, text string, r *btxml.Registry, options ...btxml.Option) *tree.Tree {
	t.Helper()
	loaded, err := btxml.Load(file(text), "t.xml", r, options...)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return loaded
}
