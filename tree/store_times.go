package tree

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

var timeChanger = value.NewChanger[Time]()

// shiftTimes moves every Time that an agent's blocks hold. The agent must not be in the middle of a tick.
func (st *store) shiftTimes(a *agent, d time.Duration) {
	st.visitBlocks(a, func(b ownedBlock) {
		if b.typ != nil {
			timeChanger.Change(value.At(b.typ, b.data), func(t *Time) { *t = t.shift(d) })
		}
	})
}
