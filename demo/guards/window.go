package main

import (
	"errors"
	"image/png"
	"os"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/kaiware-bt/kaiware/demo/guards/game"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
)

const screenWidth, screenHeight = 320, 240

// window is the ebiten.Game that gives the keyboard to a game, and draws it.
type window struct {
	game    *game.Game
	options options
	frame   uint

	workbench *workbench.Workbench // or nil
}

func show(g *game.Game, o options, bench *workbench.Workbench) error {
	ebiten.SetWindowTitle("Guards")
	ebiten.SetWindowSize(3*screenWidth, 3*screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowClosingHandled(true)
	return ebiten.RunGame(&window{game: g, options: o, workbench: bench})
}

func (w *window) Layout(int, int) (int, int) { return screenWidth, screenHeight }

func (w *window) Draw(screen *ebiten.Image) { draw(screen, w.game) }

func (w *window) Update() error {
	if inpututil.IsKeyJustPressed(ebiten.KeyR) {
		w.game.Restart()
	}
	if w.workbench != nil && inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft) {
		w.selectGuardAt(ebiten.CursorPosition())
	}
	input := readKeys()
	if w.options.autopilot {
		input = w.game.Autopilot()
	}
	if err := w.game.Step(input); err != nil {
		return err
	}

	w.frame++
	if w.frame != w.options.frames && !isHeld(ebiten.KeyEscape) && !ebiten.IsWindowBeingClosed() {
		return nil
	}
	if w.options.screenshot != "" {
		if err := w.saveScreenshot(); err != nil {
			return err
		}
	}
	return ebiten.Termination
}

func (w *window) selectGuardAt(x, y int) {
	for _, guard := range w.game.Guards {
		if guard.Position.Distance(game.Vec{X: float64(x), Y: float64(y)}) < game.TileSize {
			w.workbench.Select(w.game.BT(), guard.Agent.Entity())
		}
	}
}

func readKeys() game.Input {
	input := game.Input{Sneak: isHeld(ebiten.KeyShift), Firecracker: inpututil.IsKeyJustPressed(ebiten.KeySpace)}
	if isHeld(ebiten.KeyLeft, ebiten.KeyA) {
		input.Move.X--
	}
	if isHeld(ebiten.KeyRight, ebiten.KeyD) {
		input.Move.X++
	}
	if isHeld(ebiten.KeyUp, ebiten.KeyW) {
		input.Move.Y--
	}
	if isHeld(ebiten.KeyDown, ebiten.KeyS) {
		input.Move.Y++
	}
	return input
}

func isHeld(keys ...ebiten.Key) bool { return slices.ContainsFunc(keys, ebiten.IsKeyPressed) }

func (w *window) saveScreenshot() error {
	picture := ebiten.NewImage(screenWidth, screenHeight)
	w.Draw(picture)
	file, err := os.Create(w.options.screenshot)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, picture), file.Close())
}
