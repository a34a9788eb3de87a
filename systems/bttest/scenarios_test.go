package bttest_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestCoverageOfATreeInGo(t *testing.T) {
	var coverage bttest.Coverage
	isFed, done := true, tree.AlwaysSuccess()
	brain := tree.IfThenElse(
		tree.Condition("IsFed", func(*tree.Context) bool { return isFed }),
		done,
		tree.Sequence(done.SkipIf(func(*tree.Context) bool { return false })).Named("eat"),
	)
	for _, want := range []string{
		"%[1]s:%[2]d: AlwaysSuccess never ran\n%[1]s:%[3]d: IsFed was never false\n%[1]s:%[4]d: Sequence \"eat\" never ran\n" +
			"coverage: 42.8%% (3 of 5 nodes ran, 0 of 2 tests gave both answers)",
		"%[1]s:%[2]d: AlwaysSuccess: SkipIf was never true\ncoverage: 85.7%% (5 of 5 nodes ran, 1 of 2 tests gave both answers)",
	} {
		h := bttest.New(t, brain) // which compiles it anew
		h.Cover(&coverage)
		h.Tick()
		at := tree.MustCompile(done).Node(0).Source()
		if want = fmt.Sprintf(want, at.File, at.Line, at.Line+2, at.Line+4); coverage.String() != want {
			t.Errorf("got\n%v\nwant\n%s", &coverage, want)
		}
		isFed = false
	}
	if got := failuresOf(func(t testing.TB) { coverage.Require(t, 85); coverage.Require(t, 86) }); !strings.HasPrefix(got, "bttest: the coverage is below 86%") {
		t.Errorf("Require reports %q", got)
	}
}

// A subtest's failure cannot be caught, so each case runs in a process of its own.
func TestScenariosFailTheTest(t *testing.T) {
	rested := map[string]tree.Node{"Flee": tree.Sleep(time.Hour)}
	inLevel := func(level int) func(*testing.T, *tree.Tree) *bttest.Harness {
		return func(t *testing.T, brain *tree.Tree) *bttest.Harness {
			return bttest.NewWith(t, systems.Config{Env: level}, brain)
		}
	}
	cases := map[string]bttest.Scenarios{
		"guard.scenario:10:10: expected post == 2, but post = 8": {New: inLevel(7), Replace: rested},
		"guard.scenario:15:10: the agent had an error":           {New: inLevel(1)},
		`Scenarios.Replace has ["Flea"]`:                         {New: inLevel(1), Replace: map[string]tree.Node{"Flee": rested["Flee"], "Flea": crash}},
	}
	const variable = "BTTEST_CASE"
	if s, isChild := cases[os.Getenv(variable)]; isChild {
		s.Registry = guardNodes()
		s.Run(t, trees, "guard.scenario")
		return
	}
	for want := range cases {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+want)
		if output, err := child.CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("got %v and\n%s\nwant %s", err, output, want)
		}
	}
}

func TestSlowWorkTakesOneFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		search := func(d time.Duration) tree.Node {
			return tree.Timeout(2*time.Second, tree.Async("Search", tree.AsyncHooks[int, int]{Work: func(ctx context.Context, _ int) (int, error) {
				select {
				case <-time.After(d):
				case <-ctx.Done():
				}
				return 0, nil
			}}))
		}
		quick, endless, start := bttest.New(t, search(20*time.Millisecond)), bttest.New(t, search(time.Hour)), time.Now()
		got := fmt.Sprint(quick.Tick(), quick.Tick(), endless.TickFor(5*time.Second), time.Since(start))
		if want := "Running Success Failure 1.02s"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
