package inspector_test

import (
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/plugin"
	"github.com/kaiware-bt/kaiware/plugin/inspector"
)

type Game struct {
	ecs       *ecs.ECS
	inspector *inspector.Inspector
}

func (g *Game) Update() error {
	g.inspector.Update()
	if inpututil.IsKeyJustPressed(ebiten.KeyF1) {
		g.inspector.SetOpen(!g.inspector.IsOpen())
	}
	if inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft) && !g.inspector.HasMouse() {
		g.inspector.Select(g.entityAt(ebiten.CursorPosition()))
	}
	if !g.inspector.HoldsFrame() {
		g.ecs.Update()
	}
	return nil
}

func (g *Game) Draw(screen *ebiten.Image) {
	g.ecs.Draw(screen)
	g.inspector.Draw(screen)
}

// Layout asks for every pixel of the display, which keeps the text crisp.
func (g *Game) Layout(width, height int) (int, int) {
	scale := 1.0
	if monitor := ebiten.Monitor(); monitor != nil {
		scale = monitor.DeviceScaleFactor()
	}
	return int(float64(width) * scale), int(float64(height) * scale)
}

// entityAt stands for the game's own way to pick an entity.
func (g *Game) entityAt(_, _ int) donburi.Entity {
	if entry, ok := plugin.BTAgent.First(g.ecs.World); ok {
		return entry.Entity()
	}
	return donburi.Null
}

// A PixelGame has a small screen, so it draws the panel at the window's resolution.
type PixelGame struct{ Game }

func (g *PixelGame) Layout(int, int) (int, int) { return 320, 240 }

func (g *PixelGame) Draw(screen *ebiten.Image) { g.ecs.Draw(screen) }

func (g *PixelGame) DrawFinalScreen(screen ebiten.FinalScreen, offscreen *ebiten.Image, geoM ebiten.GeoM) {
	ebiten.DefaultDrawFinalScreen(screen, offscreen, geoM)
	g.inspector.DrawFinal(screen, offscreen, geoM)
}

func ExampleInspector_DrawFinal() {
	game := &PixelGame{Game{ecs: ecs.NewECS(donburi.NewWorld())}}
	bt, err := plugin.Install(game.ecs, plugin.Config{})
	if err != nil {
		log.Fatal(err)
	}
	game.inspector = inspector.New(bt)

	ebiten.SetWindowSize(1280, 960)
	if err := ebiten.RunGame(game); err != nil {
		log.Fatal(err)
	}
}

func Example() {
	game := &Game{ecs: ecs.NewECS(donburi.NewWorld())}
	bt, err := plugin.Install(game.ecs, plugin.Config{})
	if err != nil {
		log.Fatal(err)
	}
	game.inspector = inspector.New(bt)

	ebiten.SetWindowSize(1280, 720)
	if err := ebiten.RunGame(game); err != nil {
		log.Fatal(err)
	}
}
