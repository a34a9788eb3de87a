package releasetest

import (
	"math/rand/v2"

	"github.com/kaiware-bt/kaiware/tree"
)

// random makes choices from raw 64-bit numbers, so that none depends on how a
// library maps those to a range.
type random struct{ source rand.Source }

// newRandom returns the stream that a seed and some further numbers stand for.
func newRandom(seed int, keys ...int) random {
	state := splitMix(seed)
	for _, key := range keys {
		state = splitMix(state.Uint64()) + splitMix(key)
	}
	return random{&state}
}

// agentRandom returns the current agent's own stream, which saves carry.
func agentRandom(c *tree.Context) random { return random{c.Rand()} }

func (r random) below(n int) int { return int(r.source.Uint64() % uint64(n)) }

// between includes both ends.
func (r random) between(low, high int) int { return low + r.below(high-low+1) }

func (r random) oneIn(n int) bool { return r.below(n) == 0 }

func pick[T any](r random, from ...T) T { return from[r.below(len(from))] }

// splitMix is the SplitMix64 generator.
type splitMix uint64

func (s *splitMix) Uint64() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
