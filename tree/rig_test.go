package tree_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// TestMain seeds the property tests. The command line overrides it.
func TestMain(m *testing.M) {
	err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", quickOrLong("150", "500")), flag.Set("rapid.nofailfile", "true"))
	if err != nil {
		panic(err)
	}
	m.Run()
}

const ms = time.Millisecond

// letters spells the statuses, in the order of their values.
const letters = "IRSFKA"

func letter(s tree.Status) string { return letters[s : s+1] }

// A stage is one agent's place in each script, and the trace of what it has done.
type stage struct {
	cues   map[string]int
	offset int // where it begins its scripts
	events []string
	open   int // how many runs of an act have started and not ended
}

func newStage(offset int) *stage { return &stage{cues: map[string]int{}, offset: offset} }

func (s *stage) log(event string) { s.events = append(s.events, event) }

// flush returns the events since the last call.
func (s *stage) flush() string {
	events := strings.Join(s.events, " ")
	s.events = s.events[:0]
	return events
}

// cue returns id's place in a script of length n, which cycles, and moves it on.
func (s *stage) cue(id string, n int) int {
	s.cues[id]++
	return (s.offset + s.cues[id] - 1) % n
}

// play returns the next status of a script, and logs it as "id:X".
func (s *stage) play(id, script string) tree.Status {
	status := statusOf(script[s.cue(id, len(script))])
	s.log(id + ":" + letter(status))
	return status
}

// read returns the next of a parameter's values, and logs it as "id=7".
func (s *stage) read(id string, values []int) int {
	value := values[s.cue(id, len(values))]
	s.log(fmt.Sprint(id, "=", value))
	return value
}

type stages map[donburi.Entity]*stage

func stageOf(c *tree.Context) *stage { return tree.Env[stages](c)[c.Self().Entity()] }

// act is a scripted Action. It logs "+id" as a run starts and "-id:X" as it ends.
func act(id, script string) tree.Node { return actWith[struct{}](id, script) }

// actWith is act with a Pad in its data. It logs data that is not its own.
func actWith[Pad any](id, script string) tree.Node {
	type data struct {
		_     Pad
		owner donburi.Entity
	}
	check := func(c *tree.Context, d *data, want donburi.Entity) {
		if d.owner != want {
			stageOf(c).log(id + " has the wrong data")
		}
	}
	return tree.Action(id, tree.Hooks[data]{
		OnInitialize: func(c *tree.Context, d *data) {
			check(c, d, 0)
			d.owner = c.Self().Entity()
			stageOf(c).log("+" + id)
			stageOf(c).open++
		},
		Update: func(c *tree.Context, d *data) tree.Status {
			check(c, d, c.Self().Entity())
			return stageOf(c).play(id, script)
		},
		OnTerminate: func(c *tree.Context, d *data, how tree.Status) {
			check(c, d, c.Self().Entity())
			stageOf(c).log("-" + id + ":" + letter(how))
			stageOf(c).open--
		},
	})
}

func do(id, script string) tree.Node {
	return tree.Do(id, func(c *tree.Context) tree.Status { return stageOf(c).play(id, script) })
}

func cond(id, script string) tree.Node {
	return tree.Condition(id, func(c *tree.Context) bool { return stageOf(c).play(id, script) == tree.Success })
}

func counts(id string, values ...int) func(*tree.Context) int {
	return func(c *tree.Context) int { return stageOf(c).read(id, values) }
}

// truths is counts for a test, with 1 for true.
func truths(id string, values ...int) func(*tree.Context) bool {
	return func(c *tree.Context) bool { return stageOf(c).read(id, values) == 1 }
}

func numbers(id string, values ...int) func(*tree.Context) float64 {
	return func(c *tree.Context) float64 { return float64(stageOf(c).read(id, values)) }
}

// note returns a function that logs text.
func note(text string) func(*tree.Context) { return func(c *tree.Context) { stageOf(c).log(text) } }

func millis(id string, values ...int) func(*tree.Context) time.Duration {
	return func(c *tree.Context) time.Duration { return time.Duration(stageOf(c).read(id, values)) * ms }
}

// A rig is a world of agents on one tree, with a heap of exactly HeapFor them.
type rig struct {
	*systems.BehaviorSystem
	agents []tree.Agent
	stages stages
	errors []error
	losses []string
}

func newRig(t *tree.Tree, agents int) *rig {
	r, world := &rig{stages: stages{}}, donburi.NewWorld()
	var err error
	r.BehaviorSystem, err = systems.NewBehaviorSystem(world, systems.Config{
		HeapBytes: systems.HeapFor(t, agents),
		Env:       r.stages,
		OnError:   func(err error) { r.errors = append(r.errors, err) },
	})
	if err != nil {
		panic(err)
	}
	for i := range agents {
		entry := world.Entry(world.Create(components.BTAgent))
		components.BTAgent.SetValue(entry, components.BTAgentData{Tree: t})
		r.agents, r.stages[entry.Entity()] = append(r.agents, r.Agent(entry)), newStage(i)
	}
	return r
}

// trace returns agent i's events since the last call, and then its status.
func (r *rig) trace(i int) string {
	a := r.agents[i]
	return traceOf(r.stages[a.Entity()], a.Status())
}

func traceOf(s *stage, root tree.Status) string {
	s.log("> " + letter(root))
	return s.flush()
}

// quickOrLong returns its second argument if KAIWARE_LONG is set, as it is in CI.
func quickOrLong[T any](quick, long T) T {
	if os.Getenv("KAIWARE_LONG") != "" {
		return long
	}
	return quick
}
