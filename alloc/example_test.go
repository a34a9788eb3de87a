package alloc_test

import (
	"fmt"
	"log"
	"reflect"

	"github.com/kaiware-bt/kaiware/alloc"
)

func Example() {
	type spell struct {
		name  string
		ticks int
	}
	class, err := alloc.ClassOf(reflect.TypeFor[spell]())
	if err != nil {
		log.Fatal(err)
	}
	heap, err := alloc.New(alloc.BytesFor(map[alloc.Class]int{class: 100}))
	if err != nil {
		log.Fatal(err)
	}

	key := alloc.Key{Instance: 7, Node: 2}
	block, err := heap.Alloc(class, key)
	if err != nil {
		log.Fatal(err) // alloc.ErrHeapFull
	}
	*(*spell)(heap.Pointer(block)) = spell{"frost", 3}

	found := (*spell)(heap.Pointer(heap.Find(key)))
	fmt.Println(found.name, found.ticks, "blocks:", heap.Stats().Blocks)

	heap.Free(block)
	fmt.Println("found:", heap.Find(key) != 0, "blocks:", heap.Stats().Blocks)
	// Output:
	// frost 3 blocks: 1
	// found: false blocks: 0
}
