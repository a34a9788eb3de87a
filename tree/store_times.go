package tree

import (
	"time"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

var timeFinder value.Finder[Time]

// shiftTimes moves every Time that lies in the blocks of an agent, which must not
// be in the middle of a tick.
func (st *store) shiftTimes(a *agent, d time.Duration) {
	st.visitBlocks(a, func(b ownedBlock) {
		if b.typ == nil {
			return
		}
		for _, offset := range timeFinder.Offsets(b.typ) {
			t := (*Time)(unsafe.Add(b.data, offset)) // invariant: data points to a typ
			*t = t.shift(d)
		}
	})
}
