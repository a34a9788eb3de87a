package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/kaiware-bt/kaiware/plugin/internal/reloader"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

type scenarioRequest struct{ System, Name, Title string }

type savedScenario struct {
	Failure string `json:"failure,omitempty"` // why it does not pass with the files on disk
}

// saveScenario writes the steps of a try into a new file, and runs that.
func (w *Workbench) saveScenario(request scenarioRequest) (saved savedScenario, err error) {
	name := request.Name
	if !isInside(name) || path.Ext(name) != scenario.Extension {
		return saved, fmt.Errorf("%.100q is no name for a scenario in the folder; write it as wolf%s or animals/wolf%[2]s", name, scenario.Extension)
	}
	var text string
	var folders []string
	err = w.inTrial(request.System, func(s *system) (err error) {
		folders = s.trial.folders
		text, err = s.trial.Text(reloader.RelativeTo(name, s.trial.file), s.trial.treeID, request.Title)
		return err
	})
	if err != nil {
		return saved, err
	}
	w.saving.Lock()
	defer w.saving.Unlock()
	err = w.folder.write(name, text, func() error {
		_, err := w.folder.root.Lstat(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return cmp.Or(err, fmt.Errorf("there is a file %s already; give another name", name))
	})
	if err != nil {
		return saved, err
	}
	if err := w.runScenario(name, folders); err != nil {
		saved.Failure, _, _ = strings.Cut(abridge(err.Error()), "\n")
	}
	return saved, nil
}

// runScenario runs the first scenario of a file as bt test does: without drafts, and without the game's model.
func (w *Workbench) runScenario(name string, folders []string) error {
	files, err := w.folder.list()
	if err != nil {
		return err
	}
	c := checker{fsys: w.folder.root.FS(), files: files, folders: folders}
	scenarios, err := scenario.Read(c.fsys, name)
	if err != nil {
		return err
	}
	var bt *systems.BehaviorSystem
	suite := scenario.Suite{FS: c.fsys, Options: c.optionsFor}
	err = suite.Run(scenarios[0], func(t *tree.Tree) (world scenario.World, err error) {
		var fault error
		if bt, world.Agent, err = w.worlds.open(t, func(err error) { fault = cmp.Or(fault, err) }); err == nil {
			world.World, world.Frame, world.Step = bt.World(), scenario.Frame, func() error { bt.Step(scenario.Frame); return fault }
		}
		return world, err
	})
	if bt != nil {
		w.worlds.close(bt)
	}
	return err
}
