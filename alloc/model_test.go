package alloc_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A block is what the model knows of a live block.
type block struct {
	kind
	handle  alloc.Handle
	key     alloc.Key
	address unsafe.Pointer
	paint   byte
}

// bytes returns the block's memory, short of any pointer.
func (b *block) bytes() []byte {
	all := unsafe.Slice((*byte)(b.address), b.Size())
	if b.typed {
		return all[8:]
	}
	return all
}

func (b *block) isAll(paint byte) bool {
	return bytes.Count(b.bytes(), []byte{paint}) == len(b.bytes())
}

// A model is a heap beside the map that it should behave like.
type model struct {
	heap       *alloc.Heap
	index      map[alloc.Key]alloc.Handle
	live       []*block
	keys       []alloc.Key // all that have been used
	used, peak int

	locator alloc.Locator // kept from call to call, as a tick keeps one
}

// setConcurrent switches the heap's locks, and makes the new Locator that this calls for.
func (m *model) setConcurrent(on bool) {
	m.heap.SetConcurrent(on)
	m.locator = m.heap.Locator()
}

// isLocatable reports whether a Locator can reach a key.
func isLocatable(k alloc.Key) bool { return k.Node < alloc.LocatableNodes }

// pickLocatable returns a block in the index that a Locator can reach.
func (m *model) pickLocatable(t *rapid.T) (*block, *alloc.Place) {
	b := m.pick(t)
	if !isLocatable(b.key) || m.index[b.key] != b.handle {
		t.Skip("a Locator cannot reach the block")
	}
	return b, b.place()
}

func (b *block) place() *alloc.Place {
	p := alloc.PlaceOf(b.Class, b.key.Node)
	return &p
}

// take allocates a block in either of the two ways.
func (m *model) take(t *rapid.T, b *block) (handle alloc.Handle, err error) {
	if !isLocatable(b.key) || rapid.Bool().Draw(t, "by key") {
		return m.heap.Alloc(b.Class, b.key)
	}
	handle, data := m.locator.Take(b.key.Instance, b.place())
	switch {
	case handle == 0 && data == nil:
		return 0, alloc.ErrHeapFull
	case handle == 0 || data != m.heap.Pointer(handle):
		t.Fatalf("Take(%v) = %v, %p", b.key, handle, data)
	}
	return handle, nil
}

// Most keys are near each other, and so share chains and free lists.
var (
	instances = rapid.OneOf(rapid.Uint32Range(0, 40), rapid.Uint32Range(0, 40), rapid.Uint32())
	nodes     = rapid.OneOf(rapid.Uint32Range(0, 40), rapid.Uint32Range(0, alloc.LocatableNodes-1), rapid.Uint32())
)

// freshKey returns a key that is not in the index, and often one that has been.
func (m *model) freshKey(t *rapid.T) alloc.Key {
	k := alloc.Key{Instance: instances.Draw(t, "instance"), Node: nodes.Draw(t, "node")}
	for m.index[k] != 0 {
		k.Node++
	}
	m.keys = append(m.keys, k)
	return k
}

func (m *model) pick(t *rapid.T) *block {
	if len(m.live) == 0 {
		t.Skip("no block is live")
	}
	return m.live[rapid.IntRange(0, len(m.live)-1).Draw(t, "block")]
}

func (m *model) alloc(t *rapid.T, k kind) {
	b := &block{kind: k, key: m.freshKey(t), paint: byte(len(m.keys)%255 + 1)}
	var err error
	if b.handle, err = m.take(t, b); err != nil {
		if s := m.heap.Stats(); !errors.Is(err, alloc.ErrHeapFull) || k.Capacity()*k.Size() < alloc.MaxSize/alloc.SpanPages && m.heap.HeldPages() < s.TotalPages {
			t.Fatalf("Alloc of %d bytes: %v, with %+v", k.Size(), err, s)
		}
		return
	}
	b.address = m.heap.Pointer(b.handle)
	if uintptr(b.address)%8 != 0 || !b.isAll(0) {
		t.Fatalf("the new block of %d bytes at %p is misaligned or dirty", k.Size(), b.address)
	}
	copy(b.bytes(), bytes.Repeat([]byte{b.paint}, k.Size()))
	m.live, m.index[b.key] = append(m.live, b), b.handle
	m.used += k.Size() + alloc.EntryBytes
	m.peak = max(m.peak, m.used)
}

// forget takes a block out of the map, if it is there.
func (m *model) forget(b *block) {
	if m.index[b.key] == b.handle {
		delete(m.index, b.key)
	}
}

func (m *model) free(b *block) {
	m.heap.Free(b.handle)
	m.noteFreed(b)
}

func (m *model) noteFreed(b *block) {
	m.forget(b)
	m.live = slices.DeleteFunc(m.live, func(other *block) bool { return other == b })
	m.used -= b.Size() + alloc.EntryBytes
}

func (m *model) unlink(b *block) {
	m.heap.Unlink(b.handle)
	m.forget(b)
}

func (m *model) check(t *rapid.T) {
	for _, k := range m.keys {
		if got := m.heap.Find(k); got != m.index[k] {
			t.Fatalf("Find(%v) = %v, want %v", k, got, m.index[k])
		}
		if isLocatable(k) {
			m.checkLookup(t, k)
		}
	}
	m.checkPreload(t)
	if entries, _ := m.heap.Chains(); entries != len(m.index) {
		t.Fatalf("the index has %d entries, want %d", entries, len(m.index))
	}
	for _, b := range m.live {
		if m.heap.Pointer(b.handle) != b.address || !b.isAll(b.paint) {
			t.Fatalf("block %v has moved or been overwritten", b.handle)
		}
	}
	m.checkStats(t)
}

func (m *model) checkLookup(t *rapid.T, k alloc.Key) {
	place, want := alloc.PlaceOf(alloc.Class{}, k.Node), m.index[k]
	got, data := m.locator.Lookup(k.Instance, &place)
	if got != want || want == 0 && data != nil || want != 0 && data != m.heap.Pointer(want) {
		t.Fatalf("Lookup(%v) = %v, %p, want %v", k, got, data, want)
	}
	if want != 0 {
		return
	}
	m.locator.Free(k.Instance, &place) // there is nothing to free
	if got, data := m.locator.Unlink(k.Instance, &place); got != 0 || data != nil {
		t.Fatalf("Unlink(%v) = %v, %p, want nothing", k, got, data)
	}
}

// checkPreload makes sure that the shards together preload each page of small blocks once, and no other memory.
func (m *model) checkPreload(t *rapid.T) {
	if err := m.heap.CheckShardPages(); err != nil {
		t.Fatal(err)
	}
	for shard := range m.heap.Shards() {
		m.heap.Preload(uint32(shard), math.MaxInt)
	}
}

func (m *model) checkStats(t *rapid.T) {
	s := m.heap.Stats()
	if s.Blocks != len(m.live) || s.UsedBytes != m.used || s.PeakBytes < m.peak || s.PeakBytes > s.TotalBytes || s.UsedPages > s.TotalPages {
		t.Fatalf("Stats = %+v, want %d blocks, %d bytes and a peak of %d", s, len(m.live), m.used, m.peak)
	}
	blocks := map[alloc.Class]int{}
	for _, b := range m.live {
		blocks[b.Class]++
	}
	for _, c := range m.heap.Classes() {
		class := plain(c.Size).Class
		if c.Type != nil {
			class = must(alloc.ClassOf(c.Type))
		}
		if c.Blocks != blocks[class] || (c.UsedPages == 0) != (c.Blocks == 0) {
			t.Fatalf("Classes has %+v, want %d blocks", c, blocks[class])
		}
		s.UsedBytes, s.UsedPages = s.UsedBytes-c.UsedBytes, s.UsedPages-c.UsedPages
	}
	if s.UsedBytes != 0 || s.UsedPages != 0 {
		t.Fatalf("Classes leaves out %d bytes and %d pages", s.UsedBytes, s.UsedPages)
	}
}

func TestHeapBehavesLikeAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(alloc.MinBytes, 200<<10).Draw(t, "size")
		newHeap := rapid.SampledFrom([]func(int, int) (*alloc.Heap, error){alloc.NewSharded, alloc.NewLazy}).Draw(t, "kind")
		m := &model{heap: must(newHeap(size, rapid.IntRange(1, 4).Draw(t, "shards"))), index: map[alloc.Key]alloc.Handle{}}
		m.setConcurrent(false)
		t.Repeat(map[string]func(*rapid.T){
			"": m.check,
			"alloc": func(t *rapid.T) {
				k := rapid.SampledFrom(kinds).Draw(t, "kind")
				for range rapid.IntRange(1, k.Capacity()+2).Draw(t, "blocks") {
					m.alloc(t, k)
				}
			},
			"free": func(t *rapid.T) {
				for range min(rapid.IntRange(1, 60).Draw(t, "blocks"), len(m.live)) {
					m.free(m.pick(t))
				}
			},
			"unlink": func(t *rapid.T) { m.unlink(m.pick(t)) },
			"free by place": func(t *rapid.T) {
				b, place := m.pickLocatable(t)
				m.locator.Free(b.key.Instance, place)
				m.noteFreed(b)
			},
			"end as a node does": func(t *rapid.T) {
				b, place := m.pickLocatable(t)
				handle, data := m.locator.Unlink(b.key.Instance, place)
				if handle != b.handle || data != b.address {
					t.Fatalf("Unlink(%v) = %v, %p, want %v, %p", b.key, handle, data, b.handle, b.address)
				}
				if m.forget(b); rapid.Bool().Draw(t, "hook") { // which moves the Locator, and may sweep
					m.alloc(t, rapid.SampledFrom(kinds).Draw(t, "kind"))
					m.check(t)
				}
				m.locator.FreeUnlinked(place, handle, data)
				m.noteFreed(b)
			},
			"concurrent": func(t *rapid.T) { m.setConcurrent(rapid.Bool().Draw(t, "on")) },
			"link": func(t *rapid.T) {
				b := m.pick(t)
				m.unlink(b)
				b.key = m.freshKey(t)
				m.heap.Link(b.handle, b.key)
				m.index[b.key] = b.handle
			},
		})

		m.setConcurrent(false)
		for len(m.live) > 0 {
			m.free(m.live[0])
		}
		m.check(t)
		spans := m.heap.Stats().TotalPages / alloc.SpanPages
		if got := len(fill(t, m.heap, plain(alloc.MaxSize).Class)); got != spans {
			t.Fatalf("the emptied heap holds %d of the largest blocks, want %d", got, spans)
		}
	})
}

// A demand's blocks come and go at random, and are often all there at once.
func TestBytesForIsEnoughAndAddsUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var wanted []alloc.Class
		size := 0
		for range rapid.IntRange(1, 3).Draw(t, "demands") {
			demand := map[alloc.Class]int{}
			for _, k := range rapid.SliceOfN(rapid.SampledFrom(kinds), 0, 6).Draw(t, "kinds") {
				n := rapid.IntRange(0, 5).Draw(t, "pages")*k.Capacity() + rapid.IntRange(0, 1).Draw(t, "over")
				demand[k.Class] += n
				wanted = append(wanted, slices.Repeat([]alloc.Class{k.Class}, n)...)
			}
			size += alloc.BytesFor(demand)
		}
		h, blocks := must(alloc.New(size)), make([]alloc.Handle, len(wanted))
		random := seeded(rapid.Uint64().Draw(t, "seed"))
		for _, share := range []float64{0.5, 1, 0.05, 1, 0.3, 0.7, 0, 1} {
			for _, i := range random.Perm(len(wanted)) {
				var err error
				switch keep := random.Float64() < share; {
				case keep && blocks[i] == 0:
					blocks[i], err = h.Alloc(wanted[i], key(i))
				case !keep && blocks[i] != 0:
					h.Free(blocks[i])
					blocks[i] = 0
				}
				if err != nil {
					t.Fatalf("Alloc of %d bytes: %v, with %+v", wanted[i].Size(), err, h.Stats())
				}
			}
		}
	})
}
