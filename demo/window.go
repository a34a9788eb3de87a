package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"runtime"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/kaiware-bt/kaiware/demo/sim"
)

// agentsPerKey is how many agents one key press adds or removes.
const agentsPerKey = 1000

var field = image.Rect(0, 0, sim.Width, sim.Height)

// runWindow shows s until the user quits or opts.frames have passed.
func runWindow(s *sim.Sim, opts options) error {
	const advice = "use -headless to run without a window"
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		return errors.New("no display: DISPLAY is not set; " + advice)
	}
	ebiten.SetWindowTitle("kaiware")
	ebiten.SetWindowSize(sim.Width, sim.Height)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowClosingHandled(true) // the screenshot comes first

	g := &game{sim: s, opts: opts, crowd: newCrowd()}
	err := ebiten.RunGame(g)
	if err != nil && g.frame == 0 {
		return fmt.Errorf("cannot use the display: %w; %s", err, advice)
	}
	return err
}

// game is the ebiten.Game that feeds input to a simulation and draws it.
type game struct {
	sim      *sim.Sim
	opts     options
	crowd    *crowd
	frame    int
	treeTime time.Duration // averaged over recent frames
}

func (g *game) Layout(_, _ int) (width, height int) { return sim.Width, sim.Height }

func (g *game) Update() error {
	g.frame++
	g.handleInput()

	start := time.Now()
	if err := g.sim.Step(); err != nil {
		return err
	}
	g.treeTime += (time.Since(start) - g.treeTime) / time.Duration(min(g.frame, 30))

	if g.frame == g.opts.frames || ebiten.IsWindowBeingClosed() || pressed(ebiten.KeyEscape) {
		return g.quit()
	}
	return nil
}

func (g *game) handleInput() {
	g.sim.Cursor = sim.Nowhere
	// A browser reports (0, 0) until the mouse first moves.
	if p := image.Pt(ebiten.CursorPosition()); p.In(field) && p != field.Min {
		g.sim.Cursor = sim.Vec{X: float64(p.X), Y: float64(p.Y)}
	}
	if pressed(ebiten.KeyUp) {
		g.sim.Add(agentsPerKey)
	}
	if pressed(ebiten.KeyDown) {
		g.sim.Remove(agentsPerKey)
	}
	if pressed(ebiten.KeySpace) {
		g.sim.TogglePause()
	}
}

func pressed(key ebiten.Key) bool { return inpututil.IsKeyJustPressed(key) }

// quit ends the game, after saving the screenshot if one was asked for.
func (g *game) quit() error {
	if g.opts.screenshot == "" {
		return ebiten.Termination
	}
	frame := ebiten.NewImage(sim.Width, sim.Height)
	g.Draw(frame)
	var file bytes.Buffer
	if err := png.Encode(&file, frame); err != nil {
		return fmt.Errorf("-screenshot: %w", err)
	}
	if err := os.WriteFile(g.opts.screenshot, file.Bytes(), 0o666); err != nil {
		return fmt.Errorf("-screenshot: %w", err)
	}
	return ebiten.Termination
}
