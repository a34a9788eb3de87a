package nodes

import (
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/tree"
)

func advance(e harness.Engine) error {
	run, err := harness.Start(e, workload.Empty(), 20)
	if err != nil {
		return err
	}
	return run.Advance(8)
}

func TestEverySampleRunsAsItsRowSays(t *testing.T) {
	named := map[string]bool{}
	for _, e := range enginesOf(rows()) {
		if err := advance(e); err != nil {
			t.Error(err)
		}
		if named[e.Name] {
			t.Errorf("two samples are named %s", e.Name)
		}
		named[e.Name] = true
	}
}

func TestWrongSamplesAreRefused(t *testing.T) {
	for want, s := range map[string]*sample{
		"0 leaves ran, want 20":        counting(1, tree.RunOnce(true, succeeds)),
		"the root's status is Running": counting(1, runs),
		"was not to be reached":        counting(0, unreached),
	} {
		if err := advance(s.engine("wrong", wholeRun)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestTableShowsTimesOverTheBaseline(t *testing.T) {
	r := row{name: "Node X"}
	times := map[string]float64{baseline.engineName(wholeRun): 10, r.engineName(wholeRun): 13}
	var out strings.Builder
	err := writeTable(&out, harness.Plan{}, []row{r}, times)
	if want := "| Node X |  | +3.0 |\n"; err != nil || !strings.HasSuffix(out.String(), want) {
		t.Errorf("got error %v, want the row %q in\n%s", err, want, &out)
	}
}

func TestOnlyChoosesRows(t *testing.T) {
	var out strings.Builder
	err := Run(&out, strings.Fields("-agents 8 -rounds 1 -frames 1 -only ^.Cooldown"))
	if got := strings.Count(out.String(), "| `"); err != nil || got != 2 {
		t.Errorf("got error %v, want the two rows of Cooldown in\n%s", err, &out)
	}
	if err := Run(&out, []string{"-only", "Slep"}); err == nil || !strings.Contains(err.Error(), `no row matches "Slep"`) {
		t.Errorf("got error %v, want that no row matches", err)
	}
}
