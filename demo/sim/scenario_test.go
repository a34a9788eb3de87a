package sim

import (
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
)

// bt test runs the same files with no game.
func TestScenariosOnTheRealLeaves(t *testing.T) {
	m, err := New(1, 0)
	check(t, err)
	defer m.Close()
	m.fillGrid()
	var coverage bttest.Coverage
	for species, file := range treeFiles {
		bttest.Scenarios{
			Registry: registry(Species(species)),
			Coverage: &coverage,
			New: func(t *testing.T, brain *tree.Tree) *bttest.Harness {
				return bttest.NewWith(t, systems.Config{Env: m}, brain, body)
			},
			NewEntity: func(h *bttest.Harness, _ string) donburi.Entity {
				sheep := h.World().Entry(h.World().Create(body))
				body.Get(sheep).Position = m.Size() // too far to be caught by chance
				return sheep.Entity()
			},
		}.Run(t, embedded, "trees/"+strings.TrimSuffix(file, ".xml")+".scenario")
	}
	coverage.Require(t, 100)
}
