package scale

import (
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

func runLine(line string) (string, error) {
	var out strings.Builder
	words := strings.Fields(line)
	err := Run(&out, words[0], words[1:])
	return out.String(), err
}

func TestSmallRunsReachTheirChecksums(t *testing.T) {
	for line, lastRow := range map[string]string{
		"million -agents 500 -rounds 2":             "asleep",
		"rooms -rooms 9 -rounds 2":                  "asleep",
		"rooms -rooms 1 -agents 1 -rounds 1":        "asleep",
		"churn -agents 200 -turnover 20 -frames 95": "85-94",
		"churn -agents 20 -turnover 20 -frames 10":  "9-9",
		"rough -agents 200 -rounds 2":               "3 components",
	} {
		if out, err := runLine(line); err != nil || !strings.Contains(out, lastRow) {
			t.Errorf("%s: got error %v, want a row %s in\n%s", line, err, lastRow, out)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	for line, want := range map[string]string{
		"guard":             `no subcommand is named "guard"`,
		"rooms 5":           `unexpected argument "5"`,
		"rooms -rooms 0":    "rooms must be at least 1, not 0",
		"million -agents 0": "agents must be at least 1, not 0",
		"churn -agents 10":  "turnover must be from 0 to the 10 agents, not 1000",
		"rough -rounds 0":   "rounds must be at least 1, not 0",
		"churn -frames 9":   "frames must be at least 10, not 9",
	} {
		if out, err := runLine(line); err == nil || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("%s: got error %v and report %q, want only the error %q", line, err, out, want)
		}
	}
}

func TestRoughRefusesChecksumsThatDiffer(t *testing.T) {
	r := rough{harness.Plan{Agents: 50, Rounds: 1, Frames: 1}}
	_, err := r.measure([]setting{{"priority", "unlike", equippedKaiware, engines.Machine(), nil}})
	if err == nil || !strings.Contains(err.Error(), "priority, unlike: kaiware's checksum") {
		t.Errorf("got error %v, want one about the checksums", err)
	}
}

func TestScatterFillsEveryArchetype(t *testing.T) {
	p, err := setting{workload: "priority", prepare: (*population).scatter}.start(engines.Kaiware(), 200)
	if err != nil {
		t.Fatal(err)
	}
	used := map[any]bool{}
	p.Crowd.Each(func(e *donburi.Entry) { used[e.Archetype()] = true })
	if len(used) != 16 {
		t.Errorf("the agents are in %d archetypes, want 16", len(used))
	}
}

var smallChurn = churn{agents: 1000, turnover: 100, frames: 2000}

// slack is for the Go runtime's own needs. It is a fifth of a byte for each agent
// that passes through a smallChurn.
const slack = 36 << 10

// growth returns the bytes that a smallChurn gains after its first stretch.
func growth(t *testing.T, engine harness.Engine) int64 {
	t.Helper()
	all, err := smallChurn.measure(engine)
	if err != nil {
		t.Fatal(err)
	}
	return all[stretches-1].bytes - all[0].bytes
}

func TestChurnGrowsNoMemory(t *testing.T) {
	if grown := growth(t, engines.Kaiware()); grown > slack {
		t.Errorf("the Go heap grew by %d bytes", grown)
	}
}

// kaiwareAnd returns kaiware with a fault added to each of its worlds.
func kaiwareAnd(fault func(donburi.World)) harness.Engine {
	e := engines.Kaiware()
	e.Attach = func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		fault(crowd.World)
		return engines.Kaiware().Attach(crowd, w)
	}
	return e
}

func TestChurnShowsALeakOfOneBytePerAgent(t *testing.T) {
	leaky := kaiwareAnd(func(world donburi.World) {
		var kept []byte
		world.OnRemove(func(donburi.World, donburi.Entity) { kept = append(kept, 0) })
	})
	if grown := growth(t, leaky); grown <= slack {
		t.Errorf("the Go heap grew by only %d bytes", grown)
	}
}

func TestChurnRefusesAWrongChecksum(t *testing.T) {
	wrong := kaiwareAnd(func(world donburi.World) {
		world.OnCreate(func(_ donburi.World, e donburi.Entity) { workload.Body.Get(world.Entry(e)).Sum = 1 })
	})
	c := churn{agents: 10, turnover: 1, frames: 10}
	if _, err := c.measure(wrong); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got error %v, want a wrong checksum", err)
	}
}
