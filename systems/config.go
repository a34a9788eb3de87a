package systems

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree"
)

// Config sets up a [BehaviorSystem]. The zero Config works.
type Config struct {
	// HeapBytes is the size of the fixed heap, index included. A size that is set is
	// taken from Go at once, and [HeapFor] gives one that cannot run out. Zero means 1 GiB, or 256 MiB
	// on 32 bits and wasm, of which the system takes only what it comes to use.
	HeapBytes int

	// FixedStep is the game time that each Update lets pass, before the ECS's time scale. With it, runs can be
	// repeated. Zero follows real time, except that a stall, such as a breakpoint, counts as one usual frame. A
	// stall is a gap of over a second that is also four times the shorter of the last two. Either way, no time
	// passes while the ECS's Time is paused or asleep.
	FixedStep time.Duration

	// Seed seeds the agents' random streams.
	Seed uint64

	// Env is whatever this world's leaves need, which they get with tree.Env.
	Env any

	// OnError is told of a panic in a hook, a full heap and other faults, most of them a *tree.AgentError. It is
	// never called inside a hook, during the removal of an entity, or inside itself: such errors wait for a safe
	// point. So it may remove or abort the agent at fault. Nil logs them with log/slog, at most five lines a
	// second, and counts the repeats of each instead of listing them.
	OnError func(error)

	// OnFinish, if not nil, is called at the end of each tick in which an agent's
	// root succeeds or fails. It may do what a hook may, and can give the agent a
	// new Tree along with that tree's variables and events.
	OnFinish func(entry *donburi.Entry, result tree.Status)

	// OnLoss is told of each thing that could not go on in a migration, live or from a save, once the migration
	// is over. Agents come in order, and nodes children first. A saved node gets no OnTerminate, so this is
	// where to release what it held. A live node has had its OnTerminate too, so make the release safe to
	// repeat. OnLoss may do what a hook may. Nil logs each kind of loss with slog.
	OnLoss func(tree.Loss)

	// Workers is how many goroutines tick the agents; more than [tree.MaxWorkers] count as that many. Zero ticks
	// one agent after another, and whatever a hook does takes effect at once.
	//
	// From 1 up, a frame has the same result for any number, unless the heap fills or there is a TimeBudget. A
	// hook may then write its own entity's components, and read what no hook writes. All that it does through
	// this module to anyone else takes effect at the end of the frame, in the order of agents.
	//
	// Such a hook must get handles from its Context, find entities with Context.Lookup and remove them with
	// Context.Despawn. For queries, creating entities, adding or removing components, and the system's own
	// methods, it must use Context.Defer. docs/crowds.md has the rules.
	Workers int

	// TickBudget is the most agents that one frame ticks. The rest are put off, and go first in the next frame,
	// after any agents with an urgent event. Nobody starves. An agent that is asleep, paused or between
	// intervals uses none of the budget. Zero is no limit.
	TickBudget int

	// TimeBudget is like TickBudget, for the real time that a frame takes. A tick is never cut short, and a
	// frame makes at least one, so it can overrun. With it, a run cannot be repeated. If both are set, the first
	// to run out counts. Zero is no limit.
	TimeBudget time.Duration

	// AsyncLimit is the most calls of a tree.Async's Work that run at once. The rest wait in order, and OnError
	// is told if none has got its turn for five seconds. Zero means 64.
	AsyncLimit int

	// AsyncFrames makes runs with tree.Async repeatable: each result comes so many frames after the start of its
	// work, and that frame waits for it if need be. With zero, a result comes whenever it is ready.
	AsyncFrames int

	// AsyncWait, with AsyncFrames, is the longest that a frame waits for one result. A later result comes
	// whenever it is ready. Zero is no limit.
	AsyncWait time.Duration
}

func (c Config) check() error {
	var heap, step error
	const most = min(alloc.MaxBytes, math.MaxInt-1)
	if c.HeapBytes != 0 && (c.HeapBytes < alloc.MinBytes || int64(c.HeapBytes) > most) {
		heap = fmt.Errorf("systems: Config.HeapBytes is %d; give %d to %d, or 0 for the default", c.HeapBytes, alloc.MinBytes, most)
	}
	if c.FixedStep < 0 {
		step = fmt.Errorf("systems: Config.FixedStep is %v; give a positive step, or 0 to follow real time", c.FixedStep)
	}
	return errors.Join(heap, step, notNegative("Workers", c.Workers), notNegative("TickBudget", c.TickBudget), notNegative("TimeBudget", c.TimeBudget),
		notNegative("AsyncLimit", c.AsyncLimit), notNegative("AsyncFrames", c.AsyncFrames), notNegative("AsyncWait", c.AsyncWait))
}

func notNegative[N int | time.Duration](field string, n N) error {
	if n < 0 {
		return fmt.Errorf("systems: Config.%s is %v; give 0 or more", field, n)
	}
	return nil
}

// HeapFor returns a Config.HeapBytes with which so many agents on t can never run out, variables and queues
// included, with any number of workers. It assumes the worst case, so real use is often far less: see
// [BehaviorSystem.Stats].
//
// For several trees, add the results up. For agents that come and go, count the most at one time. A grafted
// tree counts as one more agent for each Graft node of its slot that can be running at once. The variables of a
// group that has no members left are extra, until [tree.Crowd.Forget].
//
// A size that no int holds comes back as the greatest int, which is refused as a HeapBytes.
func HeapFor(t *tree.Tree, agents int) int {
	if t == nil {
		return alloc.MinBytes
	}
	return t.HeapFor(agents)
}
