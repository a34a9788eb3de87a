package scenario_test

import (
	"fmt"
	"testing"

	"github.com/kaiware-bt/kaiware/tree/btxml/scenario"
)

// The target is two seconds, with the reading of the files and the loading of the tree.
func BenchmarkAThousandScenariosOfTenSeconds(b *testing.B) {
	const nodes = `<Watch foe="{target}"><Priority>
		<Case if="hp < 3"><Sequence><Find site="{s}"/><Claim pool="sites" key="{s}"><Walk/></Claim></Sequence></Case>
		<Case if="alive(target) && distance(target) < 5"><ReactiveSequence><Sees/><Timeout msec="2s"><Fight/></Timeout></ReactiveSequence></Case>
		<Case if="hunger > 0.5"><Sleep msec="1s"/></Case>
		<Sequence name="patrol"><Walk/><Sleep msec="300"/></Sequence></Priority></Watch>`
	text := "Sees succeeds\nWalk succeeds after 700ms\nFind succeeds with site=2\n"
	for i := range 1000 {
		text += fmt.Sprintf("scenario %d\nwait 3s\nWatch runs with foe=wolf\nwait 4s\nexpect Fight has run\nset hp = %d\nwait 3s\nexpect hp < 9\n", i, i%9)
	}
	for b.Loop() {
		suite := withModel(folder(nodes, text))
		suite.Coverage = new(scenario.Coverage)
		if err := run(suite); err != nil {
			b.Fatal(err)
		}
	}
}
