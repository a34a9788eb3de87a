package harness

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

var served = []Engine{
	wasteful,
	sleeper("kaiware-lazy"),
	fake("kaiware-dying", func(*workload.Crowd) error {
		os.Exit(3)
		return nil
	}),
}

// TestMain lets the test binary stand in for the release's build.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != ServeCommand {
		m.Run()
	} else if err := Serve(os.Stdin, os.Stdout, served); err != nil {
		panic(err)
	}
}

func measureInChild(e Engine) ([][]Result, error) {
	p := small
	p.Release = os.Args[0]
	return Measure(p, unitOnly, Released([]Engine{e}))
}

func TestChildReportsTimeAndMemory(t *testing.T) {
	groups, err := measureInChild(served[0])
	if err != nil {
		t.Fatal(err)
	}
	if got := groups[0][1]; got.Engine != "release-wasteful" || got.Nanos <= 0 || math.Abs(got.Bytes-1000) > 100 || got.Allocs < 10 {
		t.Errorf("got %+v, want a time, about 1000 bytes and at least 10 allocations", got)
	}
}

func TestChildErrorsReachTheParent(t *testing.T) {
	for want, e := range map[string]Engine{
		"the release's build: kaiware-lazy on unit: checksum": served[1],
		"exit status 3":                    served[2],
		`no engine is named "kaiware-new"`: sleeper("kaiware-new"),
	} {
		if _, err := measureInChild(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}
