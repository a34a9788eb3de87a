package tree

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

var timeChanger = value.NewChanger[Time]()

// shiftTimes moves every Time that an agent's blocks hold. The agent must not be in the middle of a tick.
func shiftTimes(st *store.Store, a *store.Agent, d time.Duration) {
	shift := func(t *Time) { *t = t.shift(d) }
	for _, e := range st.AppendTimedEvents(make([]store.WaitingEvent, 0, 16), a) {
		timeChanger.Change(value.At(e.Type, e.Payload), shift)
	}
	st.VisitBlocks(a, func(b store.OwnedBlock) {
		if b.Type != nil {
			timeChanger.Change(value.At(b.Type, b.Data), shift)
		}
	})
}
