package workbench

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/kaiware-bt/kaiware/plugin/internal/valuetext"
	"github.com/kaiware-bt/kaiware/tree"
)

// An editableValue is a value as text that parseLike reads back.
type editableValue struct {
	Type string `json:"type,omitempty"`
	Text string `json:"text"`
}

func editable(value any) (editableValue, error) {
	text, err := valuetext.Write(value)
	if err != nil {
		return editableValue{}, err
	}
	if len(text) > maxRequestBytes/2 {
		return editableValue{}, fmt.Errorf("it takes %d bytes as text, which is too long to edit", len(text))
	}
	return editableValue{reflect.TypeOf(value).String(), text}, nil
}

// parseLike returns what a text makes of the value old, with the entities and the literals that an agent knows.
func parseLike(old any, text string, agent tree.Agent, snapshot tree.Snapshot) (any, error) {
	entry, isAlive := agent.Entry()
	if !isAlive {
		return nil, errors.New("the agent is gone")
	}
	return valuetext.Read(old, text, entry.World, treesOf(snapshot))
}

// treesOf returns an agent's tree and its running grafts.
func treesOf(snapshot tree.Snapshot) (trees []*tree.Tree) {
	if snapshot.Tree != nil {
		trees = append(trees, snapshot.Tree)
	}
	for _, n := range snapshot.Running {
		if n.Depth > 0 && n.Node.Index() == 0 {
			trees = append(trees, n.Node.Tree())
		}
	}
	return trees
}
