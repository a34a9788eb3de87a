package bttest

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

// Scenarios says how to run scenario files, which docs/testing.md describes, on the game's own nodes. Only a
// node that a scenario tells what to do, without "assume", is played by a stand-in there.
type Scenarios struct {
	// Registry and Options are those with which the game loads its trees.
	Registry *btxml.Registry
	Options  []btxml.Option

	// Replace has nodes to run in place of leaves, by their registered names.
	Replace map[string]tree.Node

	// New makes the harness for one scenario, with the components and the Config that the leaves need.
	// Nil means [New].
	New func(t *testing.T, brain *tree.Tree) *Harness

	// NewEntity makes an entity that a scenario names, as in: set target = wolf. With nil, it has none of
	// the game's components.
	NewEntity func(h *Harness, name string) donburi.Entity

	// Coverage, unless it is nil, gets what the scenarios run. The trees that a folder's scenarios leave out lower it.
	Coverage *Coverage
}

// Run runs each scenario of a file, or of all the files in a folder and under it, as a subtest.
func (s Scenarios) Run(t *testing.T, fsys fs.FS, name string) {
	t.Helper()
	files, err := scenario.Find(fsys, path.Clean(name))
	switch {
	case err != nil:
		t.Fatalf("bttest: %v", err)
	case s.Registry == nil:
		t.Fatalf("bttest: Scenarios.Registry is nil")
	}
	suite := &scenario.Suite{FS: fsys, Registry: s.Registry, Replace: s.Replace, Options: func(string) []btxml.Option { return s.Options }}
	if s.Coverage != nil {
		suite.Coverage = &s.Coverage.counts
		defer files.AddUntestedTrees(suite.Coverage)
	}
	found, passed := 0, 0
	for _, file := range files.Scenarios {
		scenarios, err := scenario.Read(fsys, file)
		if found += len(scenarios); err != nil {
			t.Errorf("\n%v", err)
		}
		for _, one := range scenarios {
			t.Run(strings.TrimSuffix(path.Base(file), scenario.Extension)+"/"+one.Title, func(t *testing.T) {
				if err := suite.Run(one, func(brain *tree.Tree) (scenario.World, error) { return s.newWorld(t, brain), nil }); err != nil {
					t.Fatalf("\n%v", err)
				}
				passed++
			})
		}
	}
	if unused := suite.UnusedReplacements(); len(unused) > 0 && passed == found && !t.Failed() { // -run may have left trees out
		t.Errorf("bttest: Scenarios.Replace has %q, but no tree has such a leaf", unused)
	}
}

func (s Scenarios) newWorld(t *testing.T, brain *tree.Tree) scenario.World {
	var h *Harness
	if s.New != nil {
		h = s.New(t, brain)
	} else {
		h = New(t, brain)
	}
	if h == nil || components.BTAgent.Get(h.Entry()).Tree != brain {
		t.Fatal("bttest: Scenarios.New must return a harness for the tree that it is given")
	}
	h.isForScenario = true
	w := scenario.World{World: h.World(), Agent: h.agent, Frame: h.step, Step: func() error { h.Tick(); return nil }}
	if s.NewEntity != nil {
		w.NewEntity = func(name string) donburi.Entity { return s.NewEntity(h, name) }
	}
	return w
}
