package tree_test

import (
	"crypto/sha256"
	"fmt"
	"math/bits"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// fixtureSums pins the saves that every later version must open. No test writes
// them. A new version of the format adds files, and leaves these as they are.
var fixtureSums = map[string]string{
	"v1/agent.save":   "5bb4d50a508088522d5d02f63578151fe7a88dd100ab0cc7008a433eb453a7ae",
	"v1/agent.trace":  "40e185f392419cb49909266f5726f4cc11d671881890abcebb97e79386f97d9d",
	"v1/system.save":  "b7597041ef8b323e2e4f8ac616fa310de5e7fbd1f75fa021b83200f2af3298fc",
	"v1/system.trace": "4b2691b645b863ef7e17b7521159f83cdbc8085e17fcc25f52f276dfc8187351",
	"v2/agent.save":   "c0eeaa421daa3bfe6bf4e3b51b5b0d5b2abb88c8b5beefaa2b09894c440890ce",
	"v2/agent.trace":  "f5554df896c1a275b3488d26fa7fcd4b9fb7486f6968610d2b32924d025c608f",
	"v2/system.save":  "54e7b162bd673c93371f464babe83f7dcbd9327a93f1b49c063d01c1854ab1c0",
	"v2/system.trace": "8d8ffb0938fcbd541f305220ebabd9533467328c40e5f669598f0139a52501fa",
	"v3/agent.save":   "f51c6bb32e7ce068cc0695fef4de39021caa8c4bcd4aff58ddb068722098b41e",
	"v3/agent.trace":  "a3f2165effdcf869d42f1551a869d50a8643cd54f080d77b7fffb9a476e71d0f",
	"v3/system.save":  "c73f34e7c5ff26bd176657463a26cc5983fd2d5975f9066aafe01f3c72c55f1c",
	"v3/system.trace": "6eb62fabb076d40030ec23fec7e7479b3c611e7a218b804d4b5d5fb3f962f0cb",
}

func readFixture(t testing.TB, name string) []byte {
	t.Helper()
	if bits.UintSize < 64 {
		t.Skip("the saves hold an int of more than 32 bits")
	}
	data, err := os.ReadFile("testdata/saves/" + name)
	if err != nil {
		t.Fatal(err)
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(data)); sum != fixtureSums[name] {
		t.Fatalf("%s has changed; put it back, and mend the reader instead", name)
	}
	return data
}

// checkFixtures restores the saves of version 1 onto a form of the zoo.
func checkFixtures(t *testing.T, zoo *tree.Tree, options ...tree.RestoreOption) {
	t.Helper()
	for _, form := range saveForms {
		t.Run(form.name, func(t *testing.T) {
			was, s, entities := emptyZoo(t, form, 0), emptyZoo(t, form, 9), map[donburi.Entity]donburi.Entity{}
			for i, a := range was.agents {
				entities[a.Entity()] = s.agents[i].Entity()
			}
			s.ok(s.Replace(zooTree, zoo))
			s.run(3, 77*ms)
			s.ok(form.restore(s, readFixture(t, "v1/"+form.name+".save"), append(options, zooGrafts,
				tree.MapEntities(func(e donburi.Entity) donburi.Entity { return entities[e] }))...))
			s.same(s.zooFuture(form), string(readFixture(t, "v1/"+form.name+".trace")))
			s.same(fmt.Sprint(s.losses), "[]")
			s.closeClean()
		})
	}
}

func TestSavesOfVersion1GoOnAsTheirOriginalsDid(t *testing.T) { checkFixtures(t, zooTree) }

func TestSavesOfVersion1OpenOnATreeThatHasGainedIDs(t *testing.T) {
	checkFixtures(t, zooWithin(func(n tree.Node) tree.Node { return n.WithID("exhibit") }))
}

func TestSavesOfVersion1Migrate(t *testing.T) {
	checkFixtures(t, zooWithin(func(n tree.Node) tree.Node { return tree.Sequence(tree.Timeout(time.Hour, n)).Named("new") }), tree.Migrate())
}

// The sums change only when what is written does, and then on every platform alike.
func TestSavesAreTheSameBytesOnEveryPlatform(t *testing.T) {
	if bits.UintSize < 64 {
		t.Skip("the saves hold an int of more than 32 bits")
	}
	want := map[string]string{
		"agent":  "2a1ac336ce0606c0a791070b6d663ecee8580eb334d0e78a6babb59c499f6be2",
		"system": "1b20ec8db5dd710555f07537738142a14f206bdb06f1931d5bf84e2740e9afce",
	}
	for _, form := range saveForms {
		s := busyZoo(t, form)
		s.same(fmt.Sprintf("%x", sha256.Sum256(form.save(s))), want[form.name])
		s.closeClean()
	}
}

func TestSaveOfVersion1HasEveryNodeWithDataRunning(t *testing.T) {
	s := emptyZoo(t, agentForm, 0)
	s.ok(s.restore(readFixture(t, "v1/agent.save"), zooGrafts))
	running := strings.Join(s.agents[0].Running(), "\n")
	for _, name := range strings.Fields(`Sleep RandomSleep Timeout Delay Cooldown report Repeat RetryUntilSuccessful
		KeepRunningUntilFailure RunOnce Precondition Guarded AsyncSequence AsyncFallback SequenceWithMemory TryCatch
		IfThenElse WhileDoElse Switch2 Parallel ParallelAll SimpleParallel SimpleParallelDelayed Priority Utility
		RandomFallback RandomSequence Chance StateMachine WaitForEvent WaitUntil Graft Async Turns`) {
		if !strings.Contains(running, "/"+name+"[") {
			t.Errorf("no %s is running", name)
		}
	}
	s.closeClean()
}
