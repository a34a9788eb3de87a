package alloc

import "unsafe"

// Preload brings a shard's pages and its part of the index into the processor's cache, unless they
// are more than limit bytes. Reading them in order is many times as fast as missing each line when
// it is needed. It changes nothing, and is for whoever is about to use the shard.
func (h *Heap) Preload(shard uint32, limit int) {
	chains := h.chains[shard<<h.chainBits:][:1<<h.chainBits]
	chainBytes := len(chains) * int(unsafe.Sizeof(chains[0]))
	if chainBytes > limit {
		return
	}
	h.pool.Lock()
	classes := h.classes
	h.pool.Unlock()

	bytes := chainBytes
	for _, c := range classes {
		b := &c.buckets[shard]
		b.Lock()
		bytes += int(b.held) * pageBytes
		b.Unlock()
	}
	if bytes > limit {
		return
	}
	readLines(unsafe.Pointer(&chains[0]), chainBytes)
	for _, c := range classes {
		b := &c.buckets[shard]
		b.Lock()
		for id := b.newest; id != 0; id = h.pages[id].older {
			readLines(h.pages[id].entries, pageBytes)
		}
		b.Unlock()
	}
}
