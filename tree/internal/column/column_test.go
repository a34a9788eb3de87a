package column_test

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/column"
)

func TestGetAgreesWithDonburiAsTheWorldChanges(t *testing.T) {
	base, wanted := donburi.NewTag(), donburi.NewComponentType[int]()
	world := donburi.NewWorld()
	col := column.Of(world, wanted)
	if col == nil {
		t.Fatal("this version of donburi is not recognized, so tree.Component is no faster than Get")
	}
	random, entities := rand.New(rand.NewPCG(1, 2)), world.CreateMany(20, base, wanted)
	for range 500 {
		i := random.IntN(len(entities))
		switch entry := world.Entry(entities[i]); random.IntN(4) {
		case 0:
			entry.Remove()
			entities[i] = world.Create(base, wanted)
		case 1:
			entry.RemoveComponent(wanted)
		case 2:
			donburi.Add(entry, wanted, new(int))
		default:
			entry.AddComponent(donburi.NewTag()) // a new archetype
		}
		for _, e := range entities {
			entry, want := world.Entry(e), unsafe.Pointer(nil)
			if entry.HasComponent(wanted) {
				want = entry.Component(wanted)
			}
			if got := col.Get(entry); got != want {
				t.Fatalf("%v: got %p, want %p", e, got, want)
			}
		}
	}
}
