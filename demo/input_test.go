package main

import (
	"testing"

	"github.com/kaiware-bt/kaiware/demo/sim"
	"github.com/kaiware-bt/kaiware/plugin/inspector"
)

// inspecting returns a game with no window, in which an animal is selected.
func inspecting(t *testing.T) *game {
	t.Helper()
	m, err := sim.New(1, 10)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	g := &game{meadow: m, inspector: inspector.New(m.BT), hud: &hud{}, camera: camera{zoom: 1, scale: 1}}
	entity, _ := g.nearest(sim.Vec{}, anyAnimal)
	g.inspect(entity)
	g.trackSelected()
	return g
}

func TestLoadSelectsAnAnimalThatHasDied(t *testing.T) {
	g := inspecting(t)
	want := *g.selected
	g.quickSave()
	g.meadow.Remove(g.meadow.Len())
	g.trackSelected()
	g.quickLoad()
	if g.trackSelected(); g.selected == nil || *g.selected != want {
		t.Errorf("selected %+v, want %+v", g.selected, want)
	}

	g.click(sim.Nowhere)
	g.quickLoad()
	if g.trackSelected(); g.selected != nil {
		t.Errorf("after a click on nothing, a load selected %+v", g.selected)
	}
}

func TestCameraFollowsWhomTheInspectorSelects(t *testing.T) {
	g := inspecting(t)
	g.pan(sim.Vec{X: 500})
	panned := g.camera.center
	if g.trackSelected(); g.camera.center != panned {
		t.Error("the camera moved back after a pan")
	}

	other, _ := g.nearest(sim.Vec{}, func(b *sim.Body) bool { return b.Tag != g.tag })
	g.inspector.Select(other)
	if g.trackSelected(); g.camera.center == panned {
		t.Error("the camera does not follow the new animal")
	}
}
