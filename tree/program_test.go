package tree_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

func TestInstructions(t *testing.T) {
	yes := func(*tree.Context) bool { return true }
	is := func(name string) tree.Node { return tree.Condition(name, yes) }
	do := func(name string) tree.Node {
		return tree.Do(name, func(*tree.Context) tree.Status { return tree.Success })
	}
	for name, c := range map[string]struct {
		root tree.Node
		want string
	}{
		"flows are only jumps": {tree.Fallback(tree.Sequence(is("A"), tree.Inverter(is("B"))), tree.ForceFailure(is("C"))), `
0 test A#2: true 1, false 2
1 test B#4: true 2, false 3
2 test C#6: true 4, false 4
3 finish with Success
4 finish with Failure
`},
		"a priority is tests and jumps": {tree.Priority(tree.Case(yes, do("A")), tree.Otherwise(do("B"))), `
0 test Priority#0: true 1, false 2
1 abort #1 to #4: 3
2 abort #1 to #4: 4
3 do A#2: Success 5, Failure 6, Skipped 7
    each tick Case#1: false 2
4 do B#4: Success 5, Failure 6, Skipped 7
    each tick Case#1: true 1
5 end Priority#0 with Success: 8
6 end Priority#0 with Failure: 9
7 end Priority#0 with Skipped: 10
8 finish with Success
9 finish with Failure
10 finish with Skipped
`},
		"a reactive flow repeats its earlier leaves": {tree.ReactiveSequence(tree.Inverter(is("A")), do("B"), do("C")), `
0 test A#2: true 1, false 2
1 abort #3 to #4: 3
2 resume B#3, or 4
3 finish with Failure
4 do B#3: Success 5, Failure 6, Skipped 5
    each tick A#2: true 1
5 resume C#4, or 7
6 abort #4 to #4: 3
7 do C#4: Success 8, Failure 3, Skipped 8
    each tick A#2: true 1
    each tick B#3: false 9
8 finish with Success
9 call B#3
`},
		"a timer is polled only when due": {tree.Timeout(time.Second, do("A")), `
0 start Timeout#0: child 1, Success 2, Failure 3, Skipped 4
1 do A#1: Success 5, Failure 6, Skipped 7
    when due Timeout#0: false 8
2 finish with Success
3 finish with Failure
4 finish with Skipped
5 end Timeout#0 with Success: 2
6 end Timeout#0 with Failure: 3
7 end Timeout#0 with Skipped: 4
8 call Timeout#0
`},
		"each child of a parallel is a branch": {tree.Parallel(tree.All, 1, is("A"), do("B")), `
0 action Parallel#0: child 1, child 2, Success 3, Failure 4, Skipped 5
1 test A#1: true 3, false 4
2 do B#2: Success 3, Failure 4, Skipped 5
3 finish with Success
4 finish with Failure
5 finish with Skipped
`},
	} {
		if got := tree.MustCompile(c.root).Instructions(); got != strings.TrimPrefix(c.want, "\n") {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func ExampleTree_Instructions() {
	seesEnemy, chase := tree.Condition("SeesEnemy", exampleBetween(1, 2)), exampleTask("Chase", 2)
	fmt.Print(tree.MustCompile(tree.Fallback(
		tree.Sequence(seesEnemy, chase),
		tree.Sequence(exampleTask("Walk", 2), tree.Sleep(time.Second)),
	)).Instructions())
	// Output:
	// 0 test SeesEnemy#2: true 1, false 2
	// 1 action Chase#3: Success 3, Failure 2, Skipped 3
	// 2 action Walk#5: Success 4, Failure 5, Skipped 6
	// 3 finish with Success
	// 4 action Sleep#6: Success 3, Failure 5, Skipped 3
	// 5 finish with Failure
	// 6 call Sequence#4
}
