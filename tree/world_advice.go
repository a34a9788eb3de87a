package tree

import (
	"fmt"

	"github.com/kaiware-bt/kaiware/alloc"
)

// heapAdvice is the heap size to advise. It takes a pass over all agents to work
// out, so it is kept for a frame.
type heapAdvice struct {
	frame uint64
	bytes int
}

// heapFull explains that there was no room for a block.
func (r *Runner) heapFull(class alloc.Class) error {
	if r.advice.frame != r.clock.frame || r.advice.bytes == 0 {
		r.advice = heapAdvice{r.clock.frame, r.heapForAll()}
	}
	remedy := "raise Config.HeapBytes, as systems.HeapFor says"
	if r.advice.bytes > r.config.HeapBytes {
		remedy = fmt.Sprintf("set Config.HeapBytes to %d, which systems.HeapFor gives for these %d agents", r.advice.bytes, r.agents.live())
	}
	return fmt.Errorf("needs a block of %d bytes, but %w at %d bytes; %s", class.Size(), alloc.ErrHeapFull, r.config.HeapBytes, remedy)
}

// heapForAll returns a heap size that is enough for the present agents.
func (r *Runner) heapForAll() (size int) {
	for t, agents := range r.treesInUse() {
		size += t.HeapFor(agents)
	}
	return size
}

// treesInUse returns how many agents have each tree, as their own or in a running graft.
func (r *Runner) treesInUse() map[*Tree]int {
	crowds := map[*Tree]int{}
	for a := range r.agents.all() {
		for in := range r.store.instancesOf(a) {
			crowds[in.tree]++
		}
	}
	return crowds
}
