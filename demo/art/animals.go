package art

import "math"

// A stance is how an animal holds itself, in units.
type stance struct {
	back   float64 // the height of its body
	head   float64 // of its head, above that
	stride float64 // how far its legs are swung
	leap   bool    // the front legs go together, rather than the diagonal ones
}

var stances = [poses]stance{
	Stand:      {back: 12, head: 6},
	Walk:       {back: 12, head: 3.5, stride: 3},
	Walk + 1:   {back: 12.6, head: 3.5},
	Walk + 2:   {back: 12, head: 3.5, stride: -3},
	Walk + 3:   {back: 12.6, head: 3.5},
	Run:        {back: 14, head: 3, stride: 6, leap: true},
	Run + 1:    {back: 11.5, head: 2, stride: -2.5, leap: true},
	Feed:       {back: 12, head: -7},
	Feed + 1:   {back: 12, head: -5.8},
	Crouch:     {back: 8.5, head: -1, stride: 3},
	Crouch + 1: {back: 8.5, head: -1, stride: -3},
	Lie:        {back: 4.5, head: 0.5},
}

var sides = [...]float64{-1, 1}

func (m *model) legs(s stance, b ball) {
	for _, side := range sides {
		for _, end := range sides {
			swing := s.stride * end
			if !s.leap {
				swing *= side
			}
			m.limb(point{end * b.x, side * b.y, s.back - 3}, point{end*b.x + swing, side * b.y, 1}, b.radius, 1.2, b.color)
		}
	}
}

func sheep(s stance) (m model) {
	wool, skin := rgb(0xfffcf2), rgb(0x4a403e)
	m.legs(s, ball{point{x: 5, y: 3}, 1.4, skin})
	m.limb(point{-3.5, 0, s.back}, point{3, 0, s.back}, 6.5, 6.5, wool)
	for i := range 26 { // curls, in a spiral around the body
		along := float64(i)/12.5 - 1
		sin, cos := math.Sincos(float64(i) * 2.4)
		girth := 5 * math.Sqrt(1-0.8*along*along)
		m.ball(point{along * 7.5, girth * cos, s.back + max(girth*sin, -2)}, 3.3, wool)
	}
	m.ball(point{-11.5, 0, s.back + 2}, 2, wool)

	z := s.back + s.head
	m.limb(point{11.5, 0, z}, point{14.5, 0, z - 2}, 3.8, 2.6, skin)
	m.ball(point{10.8, 0, z + 3.4}, 2.6, wool)
	for _, side := range sides {
		m.limb(point{10.5, side * 3, z + 1.2}, point{9.8, side * 6.2, z}, 1.3, 1.1, skin)
		m.ball(point{13.8, side * 2.4, z + 1}, 0.8, wool)
	}
	return m
}

func wolf(s stance) (m model) {
	fur, dark, pale := rgb(0x8b92a0), rgb(0x5a606e), rgb(0xdfe1e6)
	m.legs(s, ball{point{x: 7, y: 2.6}, 2.1, dark})
	m.limb(point{-8, 0, s.back + 1}, point{6, 0, s.back + 1.5}, 4.2, 5.8, fur)
	m.limb(point{-8, 0, s.back + 3.6}, point{5, 0, s.back + 5}, 2.4, 3.2, dark)
	m.limb(point{-11, 0, s.back + 2}, point{-17, s.stride / 2, s.back}, 1.6, 2.8, dark)
	m.limb(point{-17, s.stride / 2, s.back}, point{-21.5, s.stride, s.back - 1}, 2.6, 0.8, pale)

	z := s.back + s.head + 1.5
	m.ball(point{9.5, 0, s.back + s.head/3}, 3.8, pale)
	m.limb(point{7, 0, s.back + 2}, point{13, 0, z}, 5, 4.3, fur)
	m.limb(point{15.5, 0, z - 1.2}, point{20, 0, z - 2}, 2.5, 1.6, pale)
	m.ball(point{21.3, 0, z - 1.4}, 1.1, rgb(0x16161a))
	for _, side := range sides {
		m.limb(point{12, side * 2.6, z + 3}, point{11.5, side * 3.4, z + 8}, 2, 0.5, dark)
		m.ball(point{15.6, side * 2.6, z + 1.6}, 0.9, rgb(0xffd23c))
	}
	return m
}
