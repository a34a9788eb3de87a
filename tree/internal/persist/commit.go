package persist

import (
	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// The commit is a restore's point of no return. After an error nothing has changed.

// CommitAgent puts the blocks that have been read in place of an agent's, which may be nil.
func (rd *Reader) CommitAgent(old *store.Agent) error {
	st := rd.world.Store
	var discards []func()
	if old != nil {
		st.EvictEvents(old) // so that the batch need not know of them
		st.VisitBlocks(old, func(b store.OwnedBlock) { rd.batch.Drop(b.Handle) })
		discards, rd.obsolete = rd.appendDiscards(nil, old), append(rd.obsolete, old.Instance)
		for in := range st.InstancesOf(old) {
			if in.ID != old.Instance {
				rd.obsolete = append(rd.obsolete, in.ID)
			}
		}
	}
	if st.Heap.Commit(&rd.batch) != nil {
		return rd.tooSmall()
	}
	if old != nil {
		st.DropAllEvents(old)
	}
	rd.noteCommit(discards)
	return nil
}

// CommitAll puts the blocks and shared variables that have been read in place of all that the store has.
func (rd *Reader) CommitAll() error {
	st := rd.world.Store
	var another *alloc.Heap // for a batch that fits only if no room is wasted
	if !st.Heap.IsSureToHold(&rd.batch) {
		if another = rd.world.NewHeap(); another.Commit(&rd.batch) != nil {
			return rd.tooSmall()
		}
	}
	var discards []func()
	for a := range rd.world.Agents() {
		discards = rd.appendDiscards(discards, a)
		st.DropAllEvents(a)
	}
	if another != nil {
		st.Heap = another
	} else {
		st.Heap.Refill(&rd.batch)
	}
	st.InstanceTable, st.Shared, rd.ids = rd.ownIDs, rd.shared, &st.InstanceTable
	st.RefreshSharedAddresses()
	rd.noteCommit(discards)
	return nil
}

// appendDiscards appends the functions that let go of what an agent's nodes hold outside the heap.
func (rd *Reader) appendDiscards(discards []func(), a *store.Agent) []func() {
	if st := rd.world.Store; a.Tree != nil && a.Tree.MayDiscard {
		st.VisitRunning(a.Own(), &a.Root, func(n store.RunningNode) {
			if discard := n.Tree.Nodes[n.ID].Data.Discard; discard != nil {
				discards = append(discards, discard(st.Heap.Pointer(n.Block)))
			}
		})
	}
	return discards
}

func (rd *Reader) noteCommit(discards []func()) {
	rd.committed = true
	for _, discard := range discards {
		discard()
	}
}
