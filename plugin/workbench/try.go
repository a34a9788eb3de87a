package workbench

import (
	"net/http"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

// The requests of a try. page/try/protocol.js has the same types.

type tryRequest struct {
	checkRequest
	Tree string // its ID
}

// A tryView says what the steps of a try can name.
type tryView struct {
	System string      `json:"system"`
	Inputs []inputView `json:"inputs,omitempty"`
	Leaves []leafView  `json:"leaves,omitempty"`
}

type inputView struct {
	Name    string   `json:"name"`
	Kind    string   `json:"kind"`
	Type    string   `json:"type"`
	Choices []string `json:"choices,omitempty"`
}

type leafView struct {
	Node        nodeKey  `json:"node"`
	Name        string   `json:"name"`
	Kind        string   `json:"kind"`
	IsCondition bool     `json:"isCondition"`
	Outputs     []string `json:"outputs,omitempty"`
}

// beginTry loads a tree as its file is checked, and starts a trial of it.
func (w *Workbench) beginTry(request tryRequest) (view tryView, err error) {
	if w.options.ReadOnly {
		return view, refuse(http.StatusForbidden, "the workbench is read-only")
	}
	c, err := w.checkerFor(request.checkRequest)
	if err != nil {
		return view, err
	}
	try, err := scenario.NewTry(btxml.Source{FS: c.fsys, Name: c.own}, append(c.optionsFor(c.own), btxml.Main(request.Tree))...)
	if err != nil {
		return view, err
	}
	for _, input := range try.Inputs() {
		view.Inputs = append(view.Inputs, inputView(input))
	}
	known := newKnownTree(try.Tree())
	for _, leaf := range try.Leaves() {
		view.Leaves = append(view.Leaves, leafView{known.keys[known.ItemOf(leaf.Node)], leaf.Name, leaf.Kind, leaf.IsCondition, leaf.Outputs})
	}
	view.System, err = w.startTrial(&trial{Try: try, file: c.own, treeID: request.Tree, folders: c.folders})
	return view, err
}

type stepRequest struct {
	System, Line string
	RunsFrame    bool // whether a try that is paused then runs one
}

// takeStep returns all the steps so far.
func (w *Workbench) takeStep(request stepRequest) (steps []string, err error) {
	err = w.inTrial(request.System, func(s *system) error {
		if err := s.trial.Do(request.Line); err != nil {
			return err
		}
		if steps = s.trial.Steps(); request.RunsFrame && s.pause.isOn() {
			s.pause.steps++
		}
		return nil
	})
	return steps, err
}

// inTrial calls do on the goroutine of a trial.
func (w *Workbench) inTrial(name string, do func(*system) error) error {
	w.mutex.Lock()
	s := w.trialNamed(name)
	w.mutex.Unlock()
	if s == nil {
		return refuse(http.StatusGone, "this try has ended; restart it")
	}
	return s.call(func() error { return do(s) })
}
