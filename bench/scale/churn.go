package scale

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/components"
)

// churn runs guards, of whom some give way to new ones before every frame.
type churn struct{ agents, turnover, frames int }

// stretches is the number of equal parts into which a run is cut.
const stretches = 10

// A stretch is what was measured in one part of a run. Times are the nanoseconds
// of the median frame.
type stretch struct {
	from, to             int // frames
	replace, step, query float64
	bytes                int64 // of live Go heap at its end
}

func (c *churn) declare(flags *flag.FlagSet) {
	flags.IntVar(&c.agents, "agents", 10_000, "size of the crowd")
	flags.IntVar(&c.turnover, "turnover", 1000, "agents removed at random, and agents spawned, in each frame")
	flags.IntVar(&c.frames, "frames", 10_000, "length of the run")
}

func (c *churn) run() (report, error) {
	r := report{
		method: fmt.Sprintf("%d guards, %d removed at random and as many spawned in each of %d frames", c.agents, c.turnover, c.frames),
		legend: "Times are of the median frame, and the query is over the same world. Memory is all live Go heap at the stretch's end.",
	}
	all, err := c.measure(engines.Kaiware())
	if err != nil {
		return r, err
	}
	r.add("frames\tStep ms\tquery ms\tStep in queries\tremove+spawn ms\tKiB")
	for _, s := range []stretch{all[0], all[stretches/2], all[stretches-1]} {
		r.add("%d-%d\t%.3f\t%.3f\t%.2f\t%.3f\t%d", s.from, s.to-1,
			s.step/nanosPerMilli, s.query/nanosPerMilli, s.step/s.query, s.replace/nanosPerMilli, s.bytes/kibibyte)
	}
	return r, nil
}

// measure runs the engine, and then holds its checksum against that of the
// hand-written state machine after the same removals and spawns.
func (c *churn) measure(engine harness.Engine) ([]stretch, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	all, got, err := c.play(engine)
	if err != nil {
		return nil, err
	}
	_, want, err := c.play(engines.Machine())
	if err == nil && got != want {
		err = fmt.Errorf("%s: checksum is %d, want %d", engine.Name, got, want)
	}
	return all, err
}

func (c *churn) validate() error {
	var turnover, frames error
	if c.turnover < 0 || c.turnover > c.agents {
		turnover = fmt.Errorf("turnover must be from 0 to the %d agents, not %d", c.agents, c.turnover)
	}
	if c.frames < stretches {
		frames = fmt.Errorf("frames must be at least %d, not %d", stretches, c.frames)
	}
	return errors.Join(harness.AtLeastOne("agents", c.agents), turnover, frames)
}

// play returns a run's stretches, and the checksum of all who ever lived in it.
func (c *churn) play(engine harness.Engine) ([]stretch, uint32, error) {
	all, before := make([]stretch, stretches), harness.LiveBytes()
	p, err := newPopulation(engine, "guard", c.agents)
	if err != nil {
		return nil, 0, err
	}
	for i := range all {
		s := &all[i]
		s.from, s.to = i*c.frames/stretches, (i+1)*c.frames/stretches
		if err := p.live(s, c.turnover); err != nil {
			return nil, 0, err
		}
		s.bytes = harness.LiveBytes() - before
	}
	return all, p.checksum(), nil
}

// A population is a run whose agents come and go, alike in every run.
type population struct {
	*harness.Run
	members  []donburi.Entity
	layout   []donburi.IComponentType
	agent    components.BTAgentData // for a newcomer, if the engine is kaiware
	random   *rand.Rand
	departed uint32 // the total of the removed agents' Sums
}

func newPopulation(engine harness.Engine, workloadName string, agents int) (*population, error) {
	w, err := workload.Named(workloadName)
	if err != nil {
		return nil, err
	}
	run, err := harness.Start(engine, w, agents)
	if err != nil {
		return nil, err
	}
	p := &population{
		Run:    run,
		layout: append([]donburi.IComponentType{workload.Body}, engine.Components...),
		random: rand.New(rand.NewPCG(1, 2)),
	}
	run.Crowd.Each(func(e *donburi.Entry) {
		p.members = append(p.members, e.Entity())
		if e.HasComponent(components.BTAgent) {
			p.agent = components.BTAgent.GetValue(e)
		}
	})
	return p, nil
}

// checksum covers all who have ever lived in the population.
func (p *population) checksum() uint32 { return p.departed + p.Crowd.Checksum() }

// live runs the frames of s, and fills in its times.
func (p *population) live(s *stretch, turnover int) (err error) {
	var replace, step, query []float64
	for frame := s.from; frame < s.to && err == nil; frame++ {
		replace = append(replace, timed(func() { p.replace(turnover) }))
		step = append(step, timed(func() { err = p.Advance(1) }))
		query = append(query, timed(func() { p.Crowd.Each(harness.QueryWork) }))
	}
	s.replace, s.step, s.query = harness.Median(replace), harness.Median(step), harness.Median(query)
	return err
}

// replace removes n agents at random, and then spawns n.
func (p *population) replace(n int) {
	world := p.Crowd.World
	for range n {
		i, last := p.random.IntN(len(p.members)), len(p.members)-1
		p.departed += workload.Body.Get(world.Entry(p.members[i])).Sum
		world.Remove(p.members[i])
		p.members[i] = p.members[last]
		p.members = p.members[:last]
	}
	for range n {
		e := world.Entry(world.Create(p.layout...))
		workload.Body.Get(e).Phase = p.random.Uint32() >> 16
		if p.agent.Tree != nil {
			components.BTAgent.SetValue(e, p.agent)
		}
		p.members = append(p.members, e.Entity())
	}
}
