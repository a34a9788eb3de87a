package inspector

import "image"

// Sizes are in the panel's units, which are pixels at a scale of 1.
const (
	widest, narrow, narrowest = 440, 320, 240
	padding                   = 10
)

// A box is room to lay things out in. Cutting a strip from one side makes it
// smaller, and never gives more than it has.
type box struct{ image.Rectangle }

func (b *box) left(width int) box {
	strip := *b
	b.Min.X += max(min(width, b.Dx()), 0)
	strip.Max.X = b.Min.X
	return strip
}

func (b *box) right(width int) box {
	strip := *b
	b.Max.X -= max(min(width, b.Dx()), 0)
	strip.Min.X = b.Max.X
	return strip
}

func (b *box) top(height int) box {
	strip := *b
	b.Min.Y += max(min(height, b.Dy()), 0)
	strip.Max.Y = b.Min.Y
	return strip
}

func (b *box) bottom(height int) box {
	strip := *b
	b.Max.Y -= max(min(height, b.Dy()), 0)
	strip.Min.Y = b.Max.Y
	return strip
}

func (b *box) inset(x, y int) box {
	inner := *b
	inner.left(x)
	inner.right(x)
	inner.top(y)
	inner.bottom(y)
	return inner
}
