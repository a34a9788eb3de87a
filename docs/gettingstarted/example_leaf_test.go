// The test that docs/getting-started.md gives for its program.

package main

import (
	"testing"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestWalkUsesEnergy(t *testing.T) {
	h := bttest.New(t, walk, Energy)
	Energy.SetValue(h.Entry(), 5)
	if first, second := h.Tick(), h.Tick(); first != tree.Running || second != tree.Success {
		t.Errorf("got %v and %v, want Running and Success", first, second)
	}
	if left := Energy.GetValue(h.Entry()); left != 4 {
		t.Errorf("the energy is %d, want 4", left)
	}
}
