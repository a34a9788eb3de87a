package workbench

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func TestValuesAreTypedAsShownOrAsInTheAgentsFile(t *testing.T) {
	type gait int
	type walk struct {
		Gait  gait
		Speed float64
	}
	current := tree.NewVar("walk", walk{Speed: 0.123456789})
	nodes := btxml.NewRegistry()
	btxml.Enum(nodes, "Gait", map[string]gait{"STROLL": 0, "RUN": 1})
	btxml.Var(nodes, current)
	const file = `<root BTCPP_format="4"><BehaviorTree ID="Main"><WaitUntil if="walk.speed > 9"/></BehaviorTree></root>`
	loaded, err := btxml.Load(fstest.MapFS{"main.xml": {Data: []byte(file)}}, "main.xml", nodes)
	must(t, err)
	agent := newGame(t, Options{}, systems.Config{}, loaded, 1).agents[0]
	snapshot, err := agent.Inspect()
	must(t, err)

	value, err := parseLike(walk{Speed: 0.123456789}, "{Gait: RUN}", agent, snapshot)
	must(t, err)
	shown, err := editable(value)
	must(t, err)
	same(t, "the value", shown, editableValue{"workbench.walk", "{Gait: 1, Speed: 0.123456789}"})
	_, err = editable(strings.Repeat("x", maxRequestBytes))
	has(t, "a long one", err.Error(), "too long to edit")
}
