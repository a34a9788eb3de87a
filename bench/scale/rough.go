package scale

import (
	"errors"
	"flag"
	"fmt"
	"runtime"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
)

// rough times kaiware beside the hand-written state machine in settings that are
// less friendly than the table's fresh crowd.
type rough struct{ harness.Plan }

// A setting is a workload, and what a crowd goes through before it is timed.
type setting struct {
	workload, name   string
	kaiware, machine harness.Engine
	prepare          func(*population) error // may be nil
}

// settings has each workload's fresh crowd before its other settings.
func settings() []setting {
	kaiware, machine := engines.Kaiware(), engines.Machine()
	return []setting{
		{"priority", fresh, kaiware, machine, nil},
		{"priority", "churned", kaiware, machine, (*population).churnHeavily},
		{"priority", "16 archetypes", kaiware, machine, (*population).scatter},
		{"priority", "3 components", equippedKaiware, equippedMachine, nil},
		{"sentry", fresh, kaiware, machine, nil},
		{"sentry", "churned", kaiware, machine, (*population).churnHeavily},
		{"sentry", "16 archetypes", kaiware, machine, (*population).scatter},
	}
}

const fresh = "fresh"

func (r *rough) declare(flags *flag.FlagSet) {
	flags.IntVar(&r.Agents, "agents", 10_000, "size of each crowd")
	flags.IntVar(&r.Rounds, "rounds", 15, "turns that each crowd takes; the median is shown")
	flags.IntVar(&r.Frames, "frames", 32, "frames in one turn")
}

func (r *rough) run() (report, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	table := report{
		method: r.Method() + ", GOMAXPROCS 1",
		legend: "Times are nanoseconds per agent and frame. No agent comes, goes or changes its components while it is timed.",
	}
	all := settings()
	nanos, err := r.measure(all)
	if err != nil {
		return table, err
	}
	table.add("workload\tsetting\tkaiware\tmachine\tkaiware/machine\tkaiware/fresh")
	var freshNanos float64
	for i, s := range all {
		kaiware, machine := nanos[2*i], nanos[2*i+1]
		if s.name == fresh {
			freshNanos = kaiware
		}
		table.add("%s\t%s\t%.1f\t%.1f\t%.2f\t%.2f", s.workload, s.name, kaiware, machine, kaiware/machine, kaiware/freshNanos)
	}
	return table, nil
}

// measure returns two times for each setting: kaiware's and the machine's. The two must reach the same checksum.
func (r *rough) measure(all []setting) ([]float64, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	var crowds []*population
	var runs []*harness.Run
	for _, s := range all {
		for _, engine := range []harness.Engine{s.kaiware, s.machine} {
			p, err := s.start(engine, r.Agents)
			if err != nil {
				return nil, err
			}
			crowds, runs = append(crowds, p), append(runs, p.Run)
		}
	}
	nanos, err := harness.TimeInTurns(r.Plan, runs)
	if err != nil {
		return nil, err
	}
	for i, s := range all {
		if got, want := crowds[2*i].checksum(), crowds[2*i+1].checksum(); got != want {
			err = errors.Join(err, fmt.Errorf("%s, %s: kaiware's checksum is %d, and the machine's %d", s.workload, s.name, got, want))
		}
	}
	return nanos, err
}

// start returns an engine's crowd, prepared and warm.
func (s setting) start(engine harness.Engine, agents int) (*population, error) {
	p, err := newPopulation(engine, s.workload, agents)
	if err == nil && s.prepare != nil {
		err = s.prepare(p)
	}
	if err != nil {
		return nil, err
	}
	return p, p.Advance(harness.WarmUp)
}

// churnHeavily replaces five times the crowd: a tenth of it, at random, before each of 50 frames.
func (p *population) churnHeavily() error {
	for range 50 {
		p.replace((len(p.members) + 9) / 10)
		if err := p.Advance(1); err != nil {
			return err
		}
	}
	return nil
}

var tags = []donburi.IComponentType{donburi.NewTag(), donburi.NewTag(), donburi.NewTag(), donburi.NewTag()}

// scatter gives each agent a random set of tags before it joins, and another before each of its next
// frames. The order of donburi's storage then has nothing to do with the order of ticks.
func (p *population) scatter() error {
	for range 4 {
		for _, member := range p.members {
			e := p.Crowd.World.Entry(member)
			for _, tag := range tags {
				switch wanted := p.random.IntN(2) == 0; {
				case wanted && !e.HasComponent(tag):
					e.AddComponent(tag)
				case !wanted && e.HasComponent(tag):
					e.RemoveComponent(tag)
				}
			}
		}
		if err := p.Advance(1); err != nil {
			return err
		}
	}
	return nil
}
