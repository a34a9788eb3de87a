package systems_test

import (
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestOutcomesCountTheWholeCrowd(t *testing.T) {
	hasJob := tree.Condition("HasJob", func(c *tree.Context) bool { return nameOf.GetValue(c.Entry()) == "busy" })
	brain := tree.MustCompile(tree.Sequence(hasJob, tree.Timeout(2*frame, tree.Sleep(time.Hour)), tree.AlwaysSuccess()))
	for _, workers := range []int{0, 1, 3} {
		r := newRoom(t, systems.Config{Workers: workers})
		for i := range 1000 {
			r.spawnOn([]string{"idle", "idle", "idle", "busy"}[i%4], brain)
		}
		stop := r.Probe().CountOutcomes()
		for range 4 {
			r.Step(frame)
		}
		got := r.Probe().Outcomes()[brain]
		equal(t, "an agent without a job", nameOf.GetValue(r.world.Entry(got[1].Failed)), "idle")
		equal(t, "one that ran out of time", nameOf.GetValue(r.world.Entry(got[2].Failed)), "busy")
		for i, want := range []tree.Outcome{
			{Starts: 3500, Failures: 3250}, {Starts: 3500, Successes: 500, Failures: 3000}, {Starts: 500, Failures: 250}, {Starts: 500, Aborts: 250}, {},
		} {
			got[i].Failed = donburi.Null
			equal(t, brain.Node(i).Path(), got[i], want)
		}
		stop()
		equal(t, "trees after stop", len(r.Probe().Outcomes()), 0)
	}
}
