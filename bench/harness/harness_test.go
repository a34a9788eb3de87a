package harness

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

var small = Plan{Agents: 1000, Rounds: 3, Frames: 4}

var unitOnly = []workload.Workload{workload.Unit()}

// fake returns an engine that calls frame for each of its frames.
func fake(name string, frame func(*workload.Crowd) error) Engine {
	return Engine{Name: name, Attach: func(crowd *workload.Crowd, _ workload.Workload) (Frame, error) {
		return func() error { return frame(crowd) }, nil
	}}
}

func recordOne(crowd *workload.Crowd) error {
	crowd.Each(func(e *donburi.Entry) { workload.Body.Get(e).Record(1) })
	return nil
}

// sleeper is right for asleep alone.
func sleeper(name string) Engine {
	return fake(name, func(crowd *workload.Crowd) error {
		if crowd.Frame == 0 {
			return recordOne(crowd)
		}
		return nil
	})
}

func TestEnginesTakeTurns(t *testing.T) {
	var order string
	logging := func(name string) Engine {
		return fake(name, func(crowd *workload.Crowd) error {
			if crowd.Frame >= WarmUp {
				order += name
			}
			return recordOne(crowd)
		})
	}
	if _, err := Measure(Plan{Agents: 5, Rounds: 3, Frames: 2}, unitOnly, []Engine{logging("a"), logging("b")}); err != nil {
		t.Fatal(err)
	}
	if want := "aaabbbaaabbbaaabbb"; order != want {
		t.Errorf("the turns, each with its untimed frame, ran as %s, want %s", order, want)
	}
}

func TestWorkloadsTakeTurnsUnlessApart(t *testing.T) {
	for apart, want := range map[bool]int{false: 0, true: WarmUp + 5} {
		var crowds []*workload.Crowd
		lead := 0 // the last frame of a turn that ran before the second workload was started
		e := Engine{Name: "a", Attach: func(crowd *workload.Crowd, _ workload.Workload) (Frame, error) {
			crowds = append(crowds, crowd)
			return func() error {
				if crowd == crowds[0] && len(crowds) == 1 && crowd.Frame >= WarmUp {
					lead = int(crowd.Frame)
				}
				return recordOne(crowd)
			}, nil
		}}
		c := command{Plan: Plan{Agents: 1, Rounds: 3, Frames: 1}, apart: apart}
		if _, err := c.measure(append(unitOnly, unitOnly...), []Engine{e}); err != nil || lead != want {
			t.Errorf("apart %v: got error %v and a lead of %d, want %d", apart, err, lead, want)
		}
	}
}

func TestEngineIsLeftOutOfWhatItOmits(t *testing.T) {
	limited := sleeper("limited")
	limited.Omits = []string{"guard"}
	var out strings.Builder
	c := command{Plan: small, workloads: "guard,asleep"}
	if err := c.run(&out, []Engine{limited}); err != nil || strings.Contains(out.String(), "guard") {
		t.Errorf("got error %v, want no row of guard in\n%s", err, &out)
	}
	c.workloads = "guard"
	if err := c.run(&out, []Engine{limited}); !errors.Is(err, errNothingToRun) {
		t.Errorf("got error %v, want %v", err, errNothingToRun)
	}
}

func TestUntimedRunsOnlyItsFrames(t *testing.T) {
	var out strings.Builder
	c := command{Plan: Plan{Agents: 1, Frames: 2}, workloads: "guard", untimed: true}
	if err := c.run(&out, []Engine{fake("a", recordOne)}); err != nil || !strings.HasSuffix(out.String(), "checksum 32\n") {
		t.Errorf("got error %v and %q, want the checksum of two frames", err, &out)
	}
}

var held [10][]byte

// wasteful holds 1000 bytes for each agent, and replaces them in every frame.
var wasteful = fake("kaiware-wasteful", func(crowd *workload.Crowd) error {
	for i := range held {
		held[i] = make([]byte, 100*crowd.Agents)
	}
	return recordOne(crowd)
})

func TestMeasureSeesMemory(t *testing.T) {
	held = [10][]byte{}
	groups, err := Measure(small, unitOnly, []Engine{wasteful})
	if err != nil {
		t.Fatal(err)
	}
	unit, got := groups[0][0], groups[0][1]
	if unit.Queries != 1 || unit.Bytes != 0 {
		t.Errorf("the query measures %+v, want 1 query and 0 bytes", unit)
	}
	if math.Abs(got.Bytes-1000) > 100 || got.Allocs < 10 {
		t.Errorf("got %+v, want about 1000 bytes and at least 10 allocations", got)
	}
}

// tableCells returns the rows that stand under the method, the heading first.
func tableCells(out string) (rows [][]string) {
	_, table, _ := strings.Cut(out, "\n\n")
	for line := range strings.Lines(table) {
		if cells := strings.Fields(line); len(cells) > 0 {
			rows = append(rows, cells)
		}
	}
	return rows
}

func TestTableHasTheChosenRows(t *testing.T) {
	var out strings.Builder
	c := command{Plan: small, workloads: "asleep", engines: "c, a"}
	if err := c.run(&out, []Engine{sleeper("a"), sleeper("b"), sleeper("c")}); err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, cells := range tableCells(out.String()) {
		rows = append(rows, cells[0]+" "+cells[1])
	}
	if got, want := strings.Join(rows, ", "), "workload engine, asleep query, asleep c, asleep a"; got != want {
		t.Errorf("rows are %s, want %s in\n%s", got, want, &out)
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	engines := []Engine{
		sleeper("lazy"),
		fake("broken", func(*workload.Crowd) error { return errors.New("out of order") }),
	}
	for want, c := range map[string]command{
		"lazy on guard: checksum of 1000 agents after 79 frames is 1000": {Plan: small, workloads: "guard", engines: "lazy"},
		"broken on guard: frame 0: out of order":                         {Plan: small, workloads: "guard", engines: "broken"},
		`no workload is named "sprint"; choose from guard, patrol`:       {Plan: small, workloads: "sprint"},
		`no engine is named "fast"; choose from lazy, broken`:            {Plan: small, engines: "fast"},
		"-untimed needs one engine and one workload":                     {Plan: small, untimed: true},
		"rounds must be at least 1, not 0":                               {Plan: Plan{Agents: 1, Frames: 1}},
	} {
		var out strings.Builder
		if err := c.run(&out, engines); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("got error %v and table %q, want only the error %q", err, &out, want)
		}
	}
}

func TestMedian(t *testing.T) {
	if odd, even := Median([]float64{9, 1, 2}), Median([]float64{9, 1, 4, 2}); odd != 2 || even != 3 {
		t.Errorf("got %v and %v, want 2 and 3", odd, even)
	}
}
