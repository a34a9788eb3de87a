package store

import "math/bits"

// An instance id says which shard of the heap has the instance's blocks: its low bits are the
// shard's number. Agents that join one after another get the same shard, and so lie together
// in the heap, and one worker ticks them. An agent's grafts are in its own shard.

// An InstanceTable issues instance ids.
type InstanceTable struct {
	IDs       []InstanceIDs // by shard
	shardBits uint8
	filling   uint32 // the shard that new agents get
	filled    int    // how many agents in a row have got that shard
}

// ResetIDs empties the table, and sizes it for a number of shards.
func (t *InstanceTable) ResetIDs(shards int) {
	*t = InstanceTable{IDs: make([]InstanceIDs, shards), shardBits: uint8(bits.TrailingZeros(uint(shards)))}
}

// InstanceIDs are the ids of one shard. They are reused, since a busy server would get
// through 32 bits of them in a day.
type InstanceIDs struct {
	Issued uint32
	Free   []uint32
}

// ShardOf returns the shard that has an instance's blocks.
func (t *InstanceTable) ShardOf(id uint32) uint32 { return id & uint32(len(t.IDs)-1) }

func (t *InstanceTable) numberInShard(id uint32) int { return int(id >> (t.shardBits & 31)) }

// NewInstance returns an unused id in the same shard as the id beside.
func (t *InstanceTable) NewInstance(beside uint32) uint32 {
	shard := t.ShardOf(beside)
	ids := &t.IDs[shard]
	if last := len(ids.Free) - 1; last >= 0 {
		id := ids.Free[last]
		ids.Free = ids.Free[:last]
		return id
	}
	ids.Issued++
	return ids.Issued*uint32(len(t.IDs)) + shard
}

// NewAgentInstance returns an id for an agent that comes last in the order of ticks. It moves on to the next
// shard after perShard agents, and cycles through only as many shards as a crowd of that many agents needs.
func (t *InstanceTable) NewAgentInstance(perShard, agents int) uint32 {
	if t.filled >= perShard {
		t.filling, t.filled = (t.filling+1)%uint32(2+2*agents/perShard), 0
	}
	t.filled++
	return t.NewInstance(t.filling)
}

// FreeInstance lets an id be used again. It must have no blocks.
func (t *InstanceTable) FreeInstance(id uint32) {
	ids := &t.IDs[t.ShardOf(id)]
	ids.Free = append(ids.Free, id)
}
