package column_test

import (
	"math/rand/v2"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/column"
)

func TestGetAgreesWithDonburiAsTheWorldChanges(t *testing.T) {
	base, wanted := donburi.NewTag(), donburi.NewComponentType[int]()
	world := donburi.NewWorld()
	columns, err := column.Of(struct{ donburi.World }{world})
	if err != nil {
		t.Fatal(err)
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
			entry := columns.Entry(e)
			if entry != world.Entry(e) || entry.HasComponent(wanted) && columns.Get(column.LocationOf(entry), int(wanted.Id())) != entry.Component(wanted) {
				t.Fatalf("%v: the columns differ from the world", e)
			}
		}
	}
}

func TestAWorldMayBeWrapped(t *testing.T) {
	type inner = donburi.World
	type game struct {
		menu donburi.World
		inner
	}
	world := &game{donburi.NewWorld(), donburi.NewWorld()}
	columns, err := column.Of(world)
	if e := world.Create(donburi.NewTag()); err != nil || columns.Entry(e) != world.Entry(e) {
		t.Errorf("the columns are not those of the wrapped world; the error is %v", err)
	}
}
