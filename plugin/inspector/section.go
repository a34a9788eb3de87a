package inspector

const (
	rowHeight      = 19
	scrollbarWidth = 10
	shortestThumb  = 24
	rowsPerNotch   = 3
)

func (c *canvas) headerHeight() int { return c.size(26, 20) }

// A section is a list that scrolls by whole rows, under a header that closes it.
type section struct {
	closed       bool
	top          float64 // the first row in view; a touchpad moves it by fractions
	total, shown int
	scrolled     bool // by the user, since someone last cleared this
}

// rowsFor returns the room, in rows, that a list of that length wants.
func (s *section) rowsFor(length int) int {
	if s.closed {
		return 0
	}
	return length
}

// header takes the header from area, and returns the part of it that is free.
func (s *section) header(c *canvas, area *box, title string) box {
	bar := area.top(c.headerHeight())
	c.fill(bar, raised)
	c.onClick(bar, func() { s.closed = !s.closed })
	bar.right(padding)
	c.icon(bar.left(22), foldIcon(s.closed), muted)
	c.words(&bar, title, heading, plain)
	return bar
}

func (s *section) resize(total int, area box) {
	s.total, s.shown = total, area.Dy()/rowHeight
	s.moveTo(s.top)
}

func (s *section) moveTo(top float64) { s.top = max(min(top, float64(s.total-s.shown)), 0) }

func (s *section) scrollTo(top float64) {
	s.moveTo(top)
	s.scrolled = true
}

// reveal brings a row to the middle, unless it is in view.
func (s *section) reveal(row int) {
	if first := int(s.top); row < first || row >= first+s.shown {
		s.moveTo(float64(row - s.shown/2))
	}
}

// draw calls each for those of so many rows that are in view.
func (s *section) draw(c *canvas, area box, total int, each func(line box, i int)) {
	s.resize(total, area)
	if total > s.shown && s.shown > 0 {
		c.spots = append(c.spots, spot{box: area, wheel: func(notches float64) { s.scrollTo(s.top - notches*rowsPerNotch) }})
		s.scrollbar(c, area.right(scrollbarWidth))
	}
	for i := int(s.top); i < min(int(s.top)+s.shown, total); i++ {
		line := area.top(rowHeight)
		if c.isHovered(line) {
			c.fill(line, hover)
		}
		each(line, i)
	}
}

func (s *section) scrollbar(c *canvas, track box) {
	length := min(max(track.Dy()*s.shown/s.total, shortestThumb), track.Dy()-1)
	perRow := float64(track.Dy()-length) / float64(s.total-s.shown)
	rest := track
	rest.top(int(s.top * perRow))
	thumb := rest.top(length)
	ink := edge
	if c.isHovered(track) {
		ink = muted
	}
	c.fill(thumb.inset(2, 2), ink)
	c.spots = append(c.spots, spot{box: track, grab: func(from int) func(int) {
		grip := from - thumb.Min.Y
		if grip < 0 || grip >= length { // beside the thumb, which jumps there
			grip = length / 2
		}
		return func(y int) { s.scrollTo(float64(y-grip-track.Min.Y) / perRow) }
	}})
}

// cells are a row of a table: a name and three figures.
type cells [4]string

// table is draw for rows of cells, each with a bar for its share, under titles. A
// narrow one leaves out the bar and the middle figure.
func (s *section) table(c *canvas, area box, titles cells, total int, each func(line box, i int) (cells, float64)) {
	write := func(line box, row cells, ink rgba) (bar box) {
		line.left(c.size(22, padding))
		line.right(padding)
		if c.bounds.Dx() < narrow {
			c.figure(line.right(44), row[3], small, ink)
		} else {
			bar = line.right(line.Dx() / 10)
			line.right(gap)
			c.figure(line.right(44), row[3], small, ink)
			c.figure(line.right(66), row[2], small, ink)
		}
		c.figure(line.right(58), row[1], small, ink)
		c.words(&line, row[0], small, ink)
		return bar.inset(0, 5)
	}
	top := area.top(rowHeight)
	if total > area.Dy()/rowHeight {
		top.right(scrollbarWidth)
	}
	write(top, titles, muted)
	s.draw(c, area, total, func(line box, i int) {
		row, share := each(line, i)
		c.bar(write(line, row, plain), share, accent)
	})
}
