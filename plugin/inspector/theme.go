package inspector

import (
	"image/color"

	"github.com/kaiware-bt/kaiware/tree"
)

type rgba = color.NRGBA

// Surfaces from dark to light, then inks.
var (
	deep       = hex(0x0e1015)
	ground     = hex(0x171a21)
	raised     = hex(0x21252f)
	rule       = hex(0x2a2f3b)
	raisedMore = hex(0x2f3543)
	edge       = hex(0x454d60)
	hover      = rgba{R: 0xff, G: 0xff, B: 0xff, A: 0x0e}

	faint  = hex(0x6b7488)
	muted  = hex(0x97a1b5)
	plain  = hex(0xcdd3e0)
	bright = hex(0xf5f7fb)
	accent = hex(0x6cb6ff)
	green  = hex(0x6fd38b)
	amber  = hex(0xffc85c)
	red    = hex(0xff7a7a)
	violet = hex(0xcf9fff)
)

func hex(rgb uint32) rgba {
	return rgba{R: uint8(rgb >> 16), G: uint8(rgb >> 8), B: uint8(rgb), A: 0xff}
}

// tint returns a wash of an ink, to lie behind text.
func tint(ink rgba) rgba {
	ink.A = 0x24
	return ink
}

// A look is a shape as well as a colour.
type look struct {
	icon *icon
	ink  rgba
}

var faultLook = look{alertIcon, red}

// looks has that of each status.
var looks = [...]look{
	tree.Idle:    {dotIcon, faint},
	tree.Running: {playIcon, amber},
	tree.Success: {tickIcon, green},
	tree.Failure: {crossIcon, red},
	tree.Skipped: {dashIcon, muted},
	tree.Aborted: {stopIcon, violet},
}

const iconSize = 12

// An icon is lines through points x, y, x, y... in a square of iconSize, or a circle
// in the middle of it.
type icon struct {
	lines  [][]float32
	radius float32
	filled bool
}

var (
	playIcon    = &icon{lines: [][]float32{{2, 1, 11, 6, 2, 11}}, filled: true}
	pauseIcon   = &icon{lines: [][]float32{{2, 1, 5, 1, 5, 11, 2, 11}, {7, 1, 10, 1, 10, 11, 7, 11}}, filled: true}
	stepIcon    = &icon{lines: [][]float32{{1, 1, 8.5, 6, 1, 11}, {9, 1, 11, 1, 11, 11, 9, 11}}, filled: true}
	stopIcon    = &icon{lines: [][]float32{{2, 2, 10, 2, 10, 10, 2, 10}}, filled: true}
	diamondIcon = &icon{lines: [][]float32{{6, 0, 12, 6, 6, 12, 0, 6}}, filled: true}
	tickIcon    = &icon{lines: [][]float32{{1.5, 6.5, 4.5, 9.5, 10.5, 2.5}}}
	crossIcon   = &icon{lines: [][]float32{{2.5, 2.5, 9.5, 9.5}, {9.5, 2.5, 2.5, 9.5}}}
	dashIcon    = &icon{lines: [][]float32{{2, 6, 10, 6}}}
	leftIcon    = &icon{lines: [][]float32{{7.5, 3, 4.5, 6, 7.5, 9}}}
	rightIcon   = &icon{lines: [][]float32{{4.5, 3, 7.5, 6, 4.5, 9}}}
	downIcon    = &icon{lines: [][]float32{{3, 4.5, 6, 7.5, 9, 4.5}}}
	alertIcon   = &icon{lines: [][]float32{{6, 1.5, 6, 6.5}, {6, 10, 6, 10.5}}}
	dotIcon     = &icon{radius: 1.5, filled: true}
	discIcon    = &icon{radius: 5, filled: true}
	ringIcon    = &icon{radius: 4.2}
)

func foldIcon(folded bool) *icon {
	if folded {
		return rightIcon
	}
	return downIcon
}
