package scenario

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// A Suite runs scenarios, one at a time, and loads each of their trees once.
type Suite struct {
	FS       fs.FS
	Registry *btxml.Registry // nil if there is no game

	// Options returns those with which to load a tree file. It may be nil.
	Options func(file string) []btxml.Option

	// Replace has nodes to run in place of the game's leaves, by their registered names.
	Replace map[string]tree.Node

	// Coverage, unless it is nil, counts what the scenarios run.
	Coverage *Coverage

	loaded map[loadKey]loadResult
}

type loadKey struct {
	treeName
	ordered string // loadedTree.ordered, as text
}

type loadResult struct {
	*loadedTree
	err error
}

// Run runs a scenario in the world that newWorld makes for its tree. The error is a document.Errors or a
// *document.Error: the mistakes in the scenario or its tree, or else the step that failed.
func (s *Suite) Run(scenario *Scenario, newWorld func(*tree.Tree) (World, error)) error {
	steps := scenario.allSteps()
	l, err := s.load(scenario, nil) // to learn which nodes the steps name
	if err == nil {
		l, err = s.load(scenario, l.partsNeedingStandIns(steps))
	}
	if err != nil {
		return err
	}
	world, err := newWorld(l.stage.Tree())
	if err != nil {
		return err
	}
	r, err := newRun(l, world)
	if err != nil {
		return err
	}
	err = r.play(steps)
	if s.Coverage != nil {
		s.Coverage.addLoadedTree(l)
		s.Coverage.AddJournal(r.journal)
	}
	return err
}

// load returns a scenario's tree, with stand-ins for the ordered parts and for any that lack code.
func (s *Suite) load(scenario *Scenario, ordered []int) (*loadedTree, error) {
	name := scenario.tree
	key := loadKey{name, fmt.Sprint(ordered)}
	if result, ok := s.loaded[key]; ok {
		return result.loadedTree, result.err
	}
	if _, err := fs.Stat(s.FS, name.file); err != nil {
		return nil, text{pos: scenario.treePos}.errorf("there is no tree file %s; name it in the first line, as in: tree guard.xml", name.file)
	}
	var options []btxml.Option
	if s.Options != nil {
		options = slices.Clip(s.Options(name.file))
	}
	if name.id != "" {
		options = append(options, btxml.Main(name.id))
	}
	l := &loadedTree{ordered: map[int]bool{}, replacements: s.Replace}
	for _, index := range ordered {
		l.ordered[index] = true
	}
	if s.loaded == nil {
		s.loaded = map[loadKey]loadResult{}
	}
	s.loaded[key] = loadResult{l, l.load(btxml.Source{FS: s.FS, Name: name.file}, s.Registry, options)}
	return l, s.loaded[key].err
}

// UnusedReplacements returns the names in Replace that no tree so far has a leaf of.
func (s *Suite) UnusedReplacements() []string {
	unused := maps.Clone(s.Replace)
	for _, l := range s.loaded {
		for _, p := range l.parts {
			if len(p.Children) == 0 {
				delete(unused, p.Name)
			}
		}
	}
	return slices.Sorted(maps.Keys(unused))
}
