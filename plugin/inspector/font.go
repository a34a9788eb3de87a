package inspector

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

const ellipsis = "…"

var (
	regularFace, boldFace = lazyTypeface(goregular.TTF), lazyTypeface(gobold.TTF)

	body    = &font{regularFace, 13}
	strong  = &font{boldFace, 13}
	small   = &font{regularFace, 12}
	heading = &font{boldFace, 12}
	large   = &font{boldFace, 15}
)

// A font is a typeface at a size. The Go fonts do not kern, so text is as wide as
// its characters are, and measuring it needs no shaping.
type font struct {
	typeface func() *typeface
	size     float64
}

type typeface struct {
	source   *text.GoTextFaceSource
	advances map[rune]float64 // in ems, of the characters that it can show
}

// lazyTypeface puts off parsing a font until a panel is drawn.
func lazyTypeface(ttf []byte) func() *typeface {
	return sync.OnceValue(func() *typeface {
		face := &typeface{must(text.NewGoTextFaceSource(bytes.NewReader(ttf))), map[rune]float64{}}
		parsed, buffer := must(sfnt.Parse(ttf)), new(sfnt.Buffer)
		em := fixed.I(int(parsed.UnitsPerEm()))
		for r := range rune(0x2700) { // past this the Go fonts have little but ligatures
			if glyph := must(parsed.GlyphIndex(buffer, r)); glyph != 0 && unicode.IsPrint(r) {
				face.advances[r] = float64(must(parsed.GlyphAdvance(buffer, glyph, em, 0))) / float64(em)
			}
		}
		return face
	})
}

// must is for reading the fonts, which are part of the program.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("inspector: a built-in font is damaged: %w", err))
	}
	return value
}

// face returns the font for drawing at a scale. Its size is a whole number of
// pixels, since the shaper spaces any other as if it were the next one up, which
// would make text wider than it measures.
func (f *font) face(scale float64) *text.GoTextFace {
	return &text.GoTextFace{Source: f.typeface().source, Size: math.Floor(f.size * scale)}
}

// spell writes the characters that the font lacks as Go escapes, so that names
// made of them can still be told apart.
func (f *font) spell(s string) string {
	advances := f.typeface().advances
	lacks := func(r rune) bool { return advances[r] == 0 }
	if !strings.ContainsFunc(s, lacks) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if lacks(r) {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// width measures text that has been through spell.
func (f *font) width(s string) int {
	advances, ems := f.typeface().advances, 0.0
	for _, r := range s {
		ems += advances[r]
	}
	return int(math.Ceil(ems * f.size))
}

// prefix returns as much of s as fits a width.
func (f *font) prefix(s string, width int) string {
	advances, ems := f.typeface().advances, 0.0
	for i, r := range s {
		if ems += advances[r]; ems*f.size > float64(width) {
			return s[:i]
		}
	}
	return s
}

// fit cuts s to a width, and marks the cut.
func (f *font) fit(s string, width int) string {
	switch room := width - f.width(ellipsis); {
	case f.prefix(s, width) == s:
		return s
	case room < 0:
		return ""
	default:
		return strings.TrimRight(f.prefix(s, room), " ") + ellipsis
	}
}

// wrap breaks s into lines, after a space or a slash where it can.
func (f *font) wrap(s string, width int) (lines []string) {
	for s != "" {
		line := f.prefix(s, width)
		if gap := strings.LastIndexAny(line, " /"); line != s && gap > 0 {
			line = line[:gap+1]
		} else if line == "" {
			_, size := utf8.DecodeRuneInString(s)
			line = s[:size]
		}
		lines, s = append(lines, line), s[len(line):]
	}
	return lines
}
