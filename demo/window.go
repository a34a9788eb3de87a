package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/kaiware-bt/kaiware/demo/sim"
	"github.com/kaiware-bt/kaiware/plugin/inspector"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
	"github.com/kaiware-bt/kaiware/systems"
)

// runWindow shows m until the user quits or opts.frames have passed. bench may be nil.
func runWindow(m *sim.Meadow, opts options, bench *workbench.Workbench) error {
	const advice = "use -headless to run without a window"
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		return errors.New("no display: DISPLAY is not set; " + advice)
	}
	ebiten.SetWindowTitle("kaiware")
	ebiten.SetWindowSize(1280, 720)
	ebiten.SetWindowSizeLimits(800, 480, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowClosingHandled(true) // the screenshot comes first

	g, err := newGame(m, opts)
	if err != nil {
		return err
	}
	g.workbench = bench
	if err = ebiten.RunGame(g); err != nil && g.frame == 0 {
		return fmt.Errorf("cannot use the display: %w; %s", err, advice)
	}
	return err
}

// game is the ebiten.Game that feeds input to a meadow and draws it.
type game struct {
	meadow    *sim.Meadow
	opts      options
	inspector *inspector.Inspector
	workbench *workbench.Workbench // or nil
	camera    camera
	scene     *scene
	hud       *hud

	screen   image.Point
	frame    int
	treeTime time.Duration // averaged over recent frames
	paused   bool          // while the inspector is closed
	selected *sim.Body     // or nil
	tag      int           // of the selected animal, which a load finds again even if it has been eaten
	follow   bool          // whether the camera keeps the selected animal in view
	mouse    mouse
	save     []byte
}

func newGame(m *sim.Meadow, opts options) (*game, error) {
	hud, err := newHUD()
	if err != nil {
		return nil, err
	}
	g := &game{meadow: m, opts: opts, inspector: inspector.New(m.BT), scene: newScene(), hud: hud}
	m.BT.Attach(systems.Extension{BeforeFrame: func() bool { return !g.paused }})

	g.camera = camera{center: m.Size().DivScalar(2), zoom: 1.25}
	wolf, b := g.nearest(g.camera.center, func(b *sim.Body) bool { return b.Species == sim.Wolf })
	if b == nil {
		wolf, b = g.nearest(g.camera.center, anyAnimal)
	}
	if b != nil {
		g.camera.center = b.Position
	}
	if opts.inspect {
		g.inspect(wolf)
	}
	return g, nil
}

// Layout gives the game every pixel of the window, which keeps text crisp.
func (g *game) Layout(width, height int) (int, int) {
	scale := 1.0
	if monitor := ebiten.Monitor(); monitor != nil {
		scale = monitor.DeviceScaleFactor()
	}
	g.screen = image.Pt(int(float64(width)*scale), int(float64(height)*scale))
	g.camera.scale = scale
	return g.screen.X, g.screen.Y
}

func (g *game) Update() error {
	g.frame++
	g.inspector.Update()
	g.handleMouse()
	g.handleKeys()

	before := g.meadow.BT.Now()
	g.hud.report(g.meadow.Step(), strings.Join(g.meadow.TakeLosses(), "\n"))
	if g.meadow.BT.Now() != before {
		g.treeTime += (g.meadow.TreeTime() - g.treeTime) / time.Duration(min(g.frame, 30))
	}
	if g.inspector.IsOpen() {
		g.paused = false // from the next frame the pause is the inspector's, so that its buttons work
	}

	g.trackSelected()
	g.camera.confine(g.meadow.Size())

	if g.frame == g.opts.frames || ebiten.IsWindowBeingClosed() || pressed(ebiten.KeyEscape) {
		return g.quit()
	}
	return nil
}

// trackSelected follows each newly selected animal, whether a click or the
// inspector chose it, until the user pans.
func (g *game) trackSelected() {
	if g.selected = g.meadow.Body(g.inspector.Selected()); g.selected == nil {
		return
	}
	if g.selected.Tag != g.tag {
		g.tag, g.follow = g.selected.Tag, true
	}
	if g.follow {
		g.camera.keepInView(g.selected.Position)
	}
}

func (g *game) Draw(screen *ebiten.Image) {
	// The meadow gets what the inspector leaves, which that knows once it is drawn.
	if g.camera.view.Empty() {
		g.inspector.Draw(screen)
	}
	g.camera.resize(max(g.screen.X-g.inspector.Bounds().Dx(), 1), g.screen.Y)
	view := screen.SubImage(g.camera.view).(*ebiten.Image)

	g.scene.draw(view, g.meadow, &g.camera, g.selected)
	g.drawHUD(view)
	g.inspector.Draw(screen)
}

// quit ends the game, after saving the screenshot if one was asked for.
func (g *game) quit() error {
	if g.opts.screenshot == "" {
		return ebiten.Termination
	}
	frame := ebiten.NewImage(g.screen.X, g.screen.Y)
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
