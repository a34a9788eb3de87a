package inspector

import "math"

const gap = 6

// button takes a button from the right of bar. Its label may be empty, and a nil
// click greys it out. On a compact canvas the label is only a hint.
func (c *canvas) button(bar *box, width int, i *icon, label, hint string, click func()) {
	if c.compact {
		width, label, hint = 22, "", label+hint
	}
	b := bar.right(width)
	bar.right(gap)
	face, ink := raisedMore, bright
	if click == nil {
		face, ink = raised, faint
	} else if c.isHovered(b) {
		face = edge
	}
	c.fill(b, face)
	c.spots = append(c.spots, spot{box: b, click: click, hint: hint})
	if label == "" {
		c.icon(b, i, ink)
		return
	}
	b.left((width - iconSize - gap - body.width(label)) / 2)
	c.icon(b.left(iconSize), i, ink)
	b.left(gap)
	c.words(&b, label, body, ink)
}

// chip takes a small button, which may be lit, from the right of a header.
func (c *canvas) chip(bar *box, label string, lit bool, click func()) {
	b := bar.right(small.width(label) + 2*gap)
	bar.right(4)
	c.onClick(b, click)
	face, ink := raisedMore, plain
	if lit {
		face, ink = accent, ground
	} else if c.isHovered(b) {
		face = edge
	}
	c.fill(b.inset(0, c.size(4, 2)), face)
	c.write(b.inset(gap, 0), label, small, ink)
}

// bar fills a share of b, and shows a sliver for any share above zero.
func (c *canvas) bar(b box, share float64, ink rgba) {
	c.fill(b, raisedMore)
	c.fill(b.left(int(math.Ceil(share*float64(b.Dx())))), ink)
}

// note writes a paragraph at the top of area, as far as it has room.
func (c *canvas) note(area box, s string) {
	area = area.inset(padding, 0)
	for _, line := range small.wrap(s, area.Dx()) {
		c.write(area.top(rowHeight), line, small, muted)
	}
}

// switcher takes a title bar from area, with buttons to go back and forth.
func (c *canvas) switcher(area *box, noun string, move func(places int)) (title box) {
	strip := area.top(c.size(36, 24))
	title = strip.inset(padding, c.size(gap, 3))
	c.button(&title, 26, rightIcon, "", "Next "+noun, func() { move(1) })
	c.button(&title, 26, leftIcon, "", "Previous "+noun, func() { move(-1) })
	return title
}

// tooltip shows the hint under the mouse, clear of the thing that it explains.
func (c *canvas) tooltip() {
	s, ok := c.spotAt(c.hover, func(s spot) bool { return s.hint != "" })
	if !ok {
		return
	}
	const lineHeight = 17
	room := c.bounds.inset(gap, gap)
	lines, width := small.wrap(small.spell(s.hint), room.Dx()-2*padding), 0
	for _, line := range lines {
		width = max(width, small.width(line)+2*padding)
	}
	height, y := len(lines)*lineHeight+2*gap, s.box.Max.Y+4
	if y+height > room.Max.Y {
		y = s.box.Min.Y - 4 - height
	}
	room.top(y - room.Min.Y)
	room.left(min(s.box.Min.X-room.Min.X, room.Dx()-width))
	room = room.top(height)
	tip := room.left(width)
	c.fill(tip, deep)
	c.frame(tip, faint)
	tip = tip.inset(padding, gap)
	for _, line := range lines {
		c.write(tip.top(lineHeight), line, small, bright)
	}
}
