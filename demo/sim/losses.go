package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
)

// countLoss only counts, since one edit can cost thousands of animals the same node.
func (m *Meadow) countLoss(l tree.Loss) { m.losses[l.String()]++ }

// TakeLosses returns what edits to the trees have cost the animals since the last
// call: a line for each thing, with how many lost it, the most common first.
func (m *Meadow) TakeLosses() (lines []string) {
	if len(m.losses) == 0 {
		return nil
	}
	byCount := func(a, b string) int { return cmp.Or(m.losses[b]-m.losses[a], cmp.Compare(a, b)) }
	for _, loss := range slices.SortedFunc(maps.Keys(m.losses), byCount) {
		lines = append(lines, fmt.Sprintf("%d lost the %s", m.losses[loss], loss))
	}
	clear(m.losses)
	return lines
}
