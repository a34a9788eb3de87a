package scale

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"sync"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

// rooms runs each workload in many small worlds that share one tree.
type rooms struct {
	rooms, agents  int
	rounds, frames int
}

// stagger is how many frames apart rooms may be. In step they would all take the
// same branches, which the processor would learn.
const stagger = 256

func (x *rooms) declare(flags *flag.FlagSet) {
	flags.IntVar(&x.rooms, "rooms", 1000, "number of worlds")
	flags.IntVar(&x.agents, "agents", 20, "agents in each")
	flags.IntVar(&x.rounds, "rounds", 15, "turns on one core and on all; the median is shown")
	flags.IntVar(&x.frames, "frames", 32, "frames in one turn")
}

func (x *rooms) run() (report, error) {
	cores := runtime.GOMAXPROCS(0)
	r := report{
		method: fmt.Sprintf("%d rooms of %d agents, median of %d rounds of %d frames", x.rooms, x.agents, x.rounds, x.frames),
		legend: "A frame steps every room once. Memory is all live Go heap: worlds, systems and heaps from HeapFor.",
	}
	if err := errors.Join(harness.AtLeastOne("rooms", x.rooms), harness.AtLeastOne("agents", x.agents),
		harness.AtLeastOne("rounds", x.rounds), harness.AtLeastOne("frames", x.frames)); err != nil {
		return r, err
	}
	r.add("workload\tms/frame on 1 core\ton all %d\tspeed-up\tMiB\tKiB/room", cores)
	for _, w := range workload.All() {
		before := harness.LiveBytes()
		all, err := x.open(w)
		if err != nil {
			return r, err
		}
		bytes := float64(harness.LiveBytes() - before)
		alone, together, err := x.measure(all, cores)
		if err != nil {
			return r, err
		}
		r.add("%s\t%.3f\t%.3f\t%.2f\t%.1f\t%.1f",
			w.Name, alone/nanosPerMilli, together/nanosPerMilli, alone/together, bytes/mebibyte, bytes/kibibyte/float64(x.rooms))
	}
	return r, nil
}

// open returns warm rooms. It makes one at a time, as donburi.NewWorld requires.
func (x *rooms) open(w workload.Workload) ([]*harness.Run, error) {
	engine, err := engines.Shared(w)
	all := make([]*harness.Run, x.rooms)
	for i := 0; i < len(all) && err == nil; i++ {
		if all[i], err = harness.Start(engine, w, x.agents); err == nil {
			err = all[i].Advance(harness.WarmUp + i%stagger)
		}
	}
	return all, err
}

// measure returns the nanoseconds of a frame on one core and on so many, taken
// turn about, and checks every room's checksum.
func (x *rooms) measure(all []*harness.Run, cores int) (alone, together float64, err error) {
	turn := func(cores int) float64 {
		return timed(func() {
			for i := 0; i < x.frames && err == nil; i++ {
				err = stepAll(all, cores)
			}
		}) / float64(x.frames)
	}
	var onOne, onAll []float64
	for range x.rounds {
		onOne, onAll = append(onOne, turn(1)), append(onAll, turn(cores))
	}
	for i := 0; i < len(all) && err == nil; i++ {
		err = all[i].Check()
	}
	return harness.Median(onOne), harness.Median(onAll), err
}

// stepAll runs one frame of every room, with an equal share on each core.
func stepAll(all []*harness.Run, cores int) error {
	errs := make([]error, cores)
	var group sync.WaitGroup
	for core := range cores {
		group.Go(func() {
			for _, room := range all[core*len(all)/cores : (core+1)*len(all)/cores] {
				if err := room.Advance(1); err != nil {
					errs[core] = err
					return
				}
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}
