package tree

// An instance id says which shard of the heap has the instance's blocks: its low bits are the
// shard's number. Agents that join one after another get the same shard, and so lie together
// in the heap, and one worker ticks them. An agent's grafts are in its own shard.

// instanceIDs are the ids of one shard. They are reused, since a busy server would get
// through 32 bits of them in a day.
type instanceIDs struct {
	issued uint32
	free   []uint32
}

func (st *store) shardOf(id uint32) uint32 { return id & uint32(len(st.ids)-1) }

// newInstance returns an id that no block has, in the same shard as another.
func (st *store) newInstance(beside uint32) uint32 {
	shard := st.shardOf(beside)
	ids := &st.ids[shard]
	if last := len(ids.free) - 1; last >= 0 {
		id := ids.free[last]
		ids.free = ids.free[:last]
		return id
	}
	ids.issued++
	return ids.issued*uint32(len(st.ids)) + shard
}

// newAgentInstance returns an id for an agent that comes last in the order of ticks. It moves
// on to the next shard after so many.
func (st *store) newAgentInstance(perShard int) uint32 {
	if st.filled >= perShard {
		st.filling, st.filled = st.filling+1, 0
	}
	st.filled++
	return st.newInstance(st.filling)
}

func (st *store) freeInstance(id uint32) {
	ids := &st.ids[st.shardOf(id)]
	ids.free = append(ids.free, id)
}
