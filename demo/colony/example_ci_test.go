package colony

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	update = flag.Bool("update", false, "write the model")

	current  = os.DirFS("trees/current")
	released = os.DirFS("trees/released")
)

// registry has what trees/current/hunter.xml needs. That file is hunt, written in XML.
func registry() *btxml.Registry {
	nodes := btxml.NewRegistry()
	btxml.Var(nodes, prey)
	btxml.Pool(nodes, hunters)
	nodes.Action("PickPrey", pick(allDeer, prey))
	nodes.Action("Chase", goTo(prey))
	nodes.Action("Kill", kill)
	return nodes
}

func TestModelIsCurrent(t *testing.T) {
	const path = "trees/current/nodes.xml"
	var model bytes.Buffer
	if err := registry().WriteModel(&model); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, model.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, _ := os.ReadFile(path); !bytes.Equal(saved, model.Bytes()) {
		t.Error(path, "is out of date: run go test -update")
	}
}

var withModel = btxml.Models(btxml.Source{FS: current, Name: "nodes.xml"})

// TestCheck does what bt check -strict does.
func TestCheck(t *testing.T) {
	if warnings, err := btxml.Lint(current, "hunter.xml", withModel); err != nil || len(warnings) > 0 {
		t.Error(warnings, err)
	}
}

// TestScenarios does what bt test -min 100 does, on the game's own leaves.
func TestScenarios(t *testing.T) {
	var coverage bttest.Coverage
	bttest.Scenarios{Registry: registry(), Coverage: &coverage}.Run(t, current, ".")
	coverage.Require(t, 100)
}

// TestPatchLosesNothing does what bt diff -strict does.
func TestPatchLosesNothing(t *testing.T) {
	old, patched := btxml.Source{FS: released, Name: "hunter.xml"}, btxml.Source{FS: current, Name: "hunter.xml"}
	byTree, err := btxml.Diff(old, patched, withModel)
	if err != nil {
		t.Fatal(err)
	}
	for _, losses := range byTree {
		for _, loss := range losses {
			t.Error(loss)
		}
	}
}
