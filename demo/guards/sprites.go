package main

import (
	"image"
	"image/color"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/kaiware-bt/kaiware/demo/guards/game"
)

// palette has the colors of the letters in a sprite. Any other is transparent.
var palette = map[rune]color.RGBA{
	'k': {0x12, 0x12, 0x1c, 0xff},
	'w': {0xf4, 0xf4, 0xec, 0xff},
	's': {0xf0, 0xbc, 0x94, 0xff},
	'y': {0xff, 0xd4, 0x50, 0xff},
	'r': {0xe8, 0x48, 0x50, 0xff},
	'g': {0x58, 0xd0, 0x78, 0xff},
	'b': {0x50, 0x8c, 0xf0, 0xff},
	'p': {0xb4, 0x70, 0xe8, 0xff},
	'c': {0x70, 0xe8, 0xf0, 0xff},
}

// In a guard's sprites, u is the squad's uniform.
const (
	standing = `
		..uuuu..
		.uuyyuu.
		.kkkkkk.
		.skssks.
		..ssss..
		.uuuuuu.
		uuuuyuuu
		suuuuuus
		.kkyykk.
		.uu..uu.
		.kk..kk.`
	crouching = `
		........
		........
		........
		..uuuu..
		.suyyus.
		skkkkkks
		uskssksu
		uuuuuuuu
		.kk..kk.`
)

var (
	standingGuards  = [...]*ebiten.Image{inUniform(standing, "b"), inUniform(standing, "p")}
	crouchingGuards = [...]*ebiten.Image{inUniform(crouching, "b"), inUniform(crouching, "p")}

	thief = newSprite(`
		..gggg..
		.gggggg.
		.kkkkkk.
		.kwkkwk.
		..ssss..
		.wwwwww.
		gggggggg
		swwwwwws
		.gggggg.
		.gg..gg.
		.kk..kk.`)
	gem = newSprite(`
		..ccccc..
		.cwwcccb.
		cwcccccbb
		.ccccbbb.
		..cccbb..
		...cbb...
		....b....`)
	heart = newSprite(`
		.rr.rr.
		rwrrrrr
		rrrrrrr
		.rrrrr.
		..rrr..
		...r...`)
	firecracker = newSprite(`
		..y
		.w.
		rrr
		rrr
		www
		rrr
		rrr`)

	question = newSprite("yyy ..y .yy ... .y.")
	marks    = map[string]*ebiten.Image{
		game.Notice: question,
		game.Search: question,
		game.Fight:  newSprite("rr rr rr .. rr"),
	}
)

func inUniform(picture, uniform string) *ebiten.Image {
	return newSprite(strings.ReplaceAll(picture, "u", uniform))
}

func newSprite(picture string) *ebiten.Image {
	rows := strings.Fields(picture)
	pixels := image.NewRGBA(image.Rect(0, 0, len(rows[0]), len(rows)))
	for y, row := range rows {
		for x, letter := range row {
			pixels.SetRGBA(x, y, palette[letter])
		}
	}
	return ebiten.NewImageFromImage(pixels)
}
