package store

// An instance id says which shard of the heap has the instance's blocks: its low bits are the
// shard's number. Agents that join one after another get the same shard, and so lie together
// in the heap, and one worker ticks them. An agent's grafts are in its own shard.

// InstanceIDs are the ids of one shard. They are reused, since a busy server would get
// through 32 bits of them in a day.
type InstanceIDs struct {
	Issued uint32
	Free   []uint32
}

// ShardOf returns the shard that has an instance's blocks.
func (st *Store) ShardOf(id uint32) uint32 { return id & uint32(len(st.IDs)-1) }

func (st *Store) numberInShard(id uint32) int { return int(id >> (st.shardBits & 31)) }

// NewInstance returns an id that no block has, in the same shard as another.
func (st *Store) NewInstance(beside uint32) uint32 {
	shard := st.ShardOf(beside)
	ids := &st.IDs[shard]
	if last := len(ids.Free) - 1; last >= 0 {
		id := ids.Free[last]
		ids.Free = ids.Free[:last]
		return id
	}
	ids.Issued++
	return ids.Issued*uint32(len(st.IDs)) + shard
}

// NewAgentInstance returns an id for an agent that comes last in the order of ticks. It moves
// on to the next shard after so many, and goes round no more shards than a crowd of that size has use for.
func (st *Store) NewAgentInstance(perShard, agents int) uint32 {
	if st.filled >= perShard {
		st.filling, st.filled = (st.filling+1)%uint32(2+2*agents/perShard), 0
	}
	st.filled++
	return st.NewInstance(st.filling)
}

// FreeInstance lets an id be used again. It must have no blocks.
func (st *Store) FreeInstance(id uint32) {
	ids := &st.IDs[st.ShardOf(id)]
	ids.Free = append(ids.Free, id)
}
