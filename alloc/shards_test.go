package alloc_test

import (
	"reflect"
	"sync"
	"testing"

	"github.com/kaiware-bt/kaiware/alloc"
)

// Goroutines take turns at holding most of the blocks, in a heap with room for just the most
// that they hold together. So each must get by with pages that the others have opened.
func TestBytesForIsEnoughInAnyShardsAtOnce(t *testing.T) {
	const goroutines, shards = 4, 16
	demand := map[alloc.Class]int{}
	for typ, n := range map[reflect.Type]int{
		reflect.TypeFor[uint64](): 4000, reflect.TypeFor[[40]uint64](): 16, reflect.TypeFor[[600]uint64](): 8,
		reflect.TypeFor[struct {
			owner uint64
			_     *int
		}](): 200,
	} {
		demand[must(alloc.ClassOf(typ))] = n
	}
	h := must(alloc.NewSharded(alloc.BytesFor(demand), shards))
	if h.Shards() != shards {
		t.Fatalf("%d shards, want %d", h.Shards(), shards)
	}
	held := make([]map[alloc.Class][]alloc.Key, goroutines)
	nodes := make([]uint32, goroutines)
	for round := range 40 {
		for _, grow := range []bool{false, true} {
			h.SetConcurrent(round%4 != 3)
			var running sync.WaitGroup
			for g := range goroutines {
				work := func() {
					if held[g] == nil {
						held[g] = map[alloc.Class][]alloc.Key{}
					}
					random, locator := seeded(uint64(round*goroutines+g)), h.Locator()
					h.Preload(uint32(g), 1<<20)
					for class, total := range demand {
						want, keys := total/8, held[g][class]
						if g == round%goroutines {
							want = total * 5 / 8
						}
						for len(keys) > want || grow && len(keys) > 0 && random.IntN(20) > 0 {
							i := random.IntN(len(keys))
							b := h.Find(keys[i])
							if got := *(*uint64)(h.Pointer(b)); got != uint64(keys[i].Node) {
								t.Errorf("%v holds %d", keys[i], got)
							}
							if place := alloc.PlaceOf(class, keys[i].Node); i%2 == 0 {
								locator.Free(keys[i].Instance, &place)
							} else {
								h.Free(b)
							}
							keys[i], keys = keys[len(keys)-1], keys[:len(keys)-1]
						}
						for grow && len(keys) < want {
							nodes[g]++
							key := alloc.Key{Instance: uint32(g + goroutines*random.IntN(100)), Node: nodes[g]}
							b, err := h.Alloc(class, key)
							if err != nil {
								t.Errorf("round %d, %d bytes: %v", round, class.Size(), err)
								break
							}
							*(*uint64)(h.Pointer(b)), keys = uint64(key.Node), append(keys, key)
						}
						held[g][class] = keys
					}
				}
				if round%4 != 3 {
					running.Go(work)
				} else {
					work()
				}
			}
			running.Wait()
			h.SetConcurrent(false)
		}
		if stats := h.Stats(); stats.Blocks != 4224 {
			t.Fatalf("round %d: %+v, want 4224 blocks", round, stats)
		}
	}
}

func TestAShardedHeapIsFullOnlyWhenEveryShardIs(t *testing.T) {
	class := plain(8).Class
	whole, sharded := must(alloc.New(1<<20)), must(alloc.NewSharded(1<<20, 0))
	want, got := len(fill(t, whole, class)), 0
	for random := seeded(1); ; got++ {
		if _, err := sharded.Alloc(class, alloc.Key{Instance: random.Uint32(), Node: uint32(got)}); err != nil {
			break
		}
	}
	if got != want || sharded.Shards() != 8 {
		t.Errorf("%d shards hold %d blocks, want 8 and %d", sharded.Shards(), got, want)
	}
}
