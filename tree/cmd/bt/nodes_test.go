package main

import (
	"os"
	"strings"
	"testing"
)

func TestReferencePageIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference.md")
	if err != nil {
		t.Fatal(err)
	}
	if want, _ := bt(t, 0, "nodes", "-format", "markdown"); strings.ReplaceAll(string(page), "\r", "") != want {
		t.Error("docs/reference.md is out of date; run go run ./tree/cmd/bt nodes -format markdown > docs/reference.md")
	}
}

func TestNodes(t *testing.T) {
	project(t, map[string]string{"model.xml": file(`<TreeNodesModel><Action ID="Bite">
<input_port name="force" type="int" default="2">How | &lt;hard&gt;.</input_port>
<MetadataFields><Metadata description="Bites the *prey*."/></MetadataFields></Action></TreeNodesModel>`)})
	out, _ := bt(t, 0, "nodes", "-model", "model.xml", "Repeat", "Bite")
	contains(t, out, "\nBite (Action)\n  Bites the *prey*.\n    force (int, default 2) How | <hard>.\n")
	contains(t, out, "\n    num_cycles (int, required)")
	out, _ = bt(t, 0, "nodes", "-model", "model.xml", "-format", "markdown", "Bite")
	contains(t, out, `Bites the \*prey\*.`)
	contains(t, out, `| force | int | 2 | How \| \<hard>. |`)
	out, _ = bt(t, 0, "nodes", "SubTree")
	contains(t, out, "_autoremap (bool, default false)")
	_, errs := bt(t, 1, "nodes", "Repaet")
	contains(t, errs, `did you mean "Repeat"?`)
}

func TestOnlyStrictFailsOnWarnings(t *testing.T) {
	project(t, map[string]string{"a.xml": file(treeOf(`<Script code="n := 1"/>`))})
	for status, args := range [][]string{{"check", "a.xml"}, {"check", "-strict", "a.xml"}} {
		_, errs := bt(t, status, args...)
		contains(t, errs, `a.xml:3:15: warning: "n" is written and never read`)
	}
}
