package workload

// SquadSize is how many consecutive agents form a group in the squad workload.
const SquadSize = 8

// squadChecksum is the reference for squad. Its agents affect each other, so it
// plays every group, with the tree written out as plain code.
func squadChecksum(agents, frames int) uint32 {
	var total uint32
	for first := 0; first < agents; first += SquadSize {
		s := newSquad(first, min(SquadSize, agents-first))
		s.play(uint32(frames))
		for _, m := range s.members {
			total += m.Sum
		}
	}
	return total
}

type squad struct {
	members []member
	threat  int
	sent    int // events, which are spotted and cleared in turn
}

type member struct {
	BodyData
	seen int // how many of the squad's events have arrived
	ammo int
	activity
}

// An activity is the progress within a state, which a transition drops.
type activity struct {
	step       step
	left, look uint32 // ticks of the step's Work and of the lookout's; 0 before they start
}

type step int

const (
	idle step = iota
	march
	rest
	hide
	reload
	firstShot
	secondShot
)

func newSquad(first, size int) *squad {
	s := &squad{members: make([]member, size)}
	for i := range s.members {
		s.members[i].Phase = phase(first + i)
	}
	return s
}

func (s *squad) play(frames uint32) {
	for frame := range frames {
		for i := range s.members {
			m := &s.members[i]
			if m.seen < s.sent {
				m.seen, m.activity = s.sent, activity{}
			}
			switch {
			case m.seen%2 == 0:
				m.duty()
				s.lookOut(m, frame)
			case m.When(frame, 2, 4):
				m.takeCover()
			default:
				s.shoot(m, frame)
			}
		}
	}
}

// work does a tick of Work(k, n), and reports whether that ended it.
func (m *member) work(k, n uint32, left *uint32) bool {
	if *left == 0 {
		*left = m.WorkTicks(n)
	}
	return m.Work(k, left)
}

// advance does a tick of Work(k, n) if the member is at the step from, and moves
// it to the step next when that ends.
func (m *member) advance(from step, k, n uint32, next step) (moved bool) {
	if m.step != from || !m.work(k, n, &m.left) {
		return false
	}
	m.step = next
	return true
}

func (m *member) duty() {
	if m.step == idle {
		m.Record(6)
		m.step = march
	}
	m.advance(march, 7, 20, rest)
	if m.advance(rest, 8, 10, idle) {
		m.duty() // Repeat begins its next cycle in the same tick
	}
}

func (s *squad) lookOut(m *member, frame uint32) {
	if m.work(1, 4, &m.look) && m.When(frame, 1, 32) && s.threat == 0 {
		s.threat = 24
		s.sent++
	}
}

func (m *member) takeCover() {
	if m.step != hide {
		m.Record(4)
		m.activity = activity{step: hide}
	}
	m.advance(hide, 5, 6, idle)
}

func (s *squad) shoot(m *member, frame uint32) {
	if m.When(frame, 3, 16) { // dazzled
		m.activity = activity{}
		return
	}
	if m.step == idle || m.step == hide {
		m.activity = activity{step: reload}
		if m.ammo > 0 {
			m.step = firstShot
		}
	}
	if m.advance(reload, 2, 8, firstShot) {
		m.ammo = 3
	}
	m.advance(firstShot, 3, 3, secondShot)
	if m.advance(secondShot, 3, 3, idle) {
		m.ammo--
		s.threat--
		if s.threat == 0 {
			s.sent++
		}
	}
}
