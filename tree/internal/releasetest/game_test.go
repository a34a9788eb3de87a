package releasetest

import (
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

const (
	groups = 2

	// heapBytes is far more than any scenario needs.
	heapBytes = 256 << 10
)

// The keys that keep a seed's random streams apart.
const (
	setUpStream = iota
	interferenceStream
	stepStream
	finishStream
	saveStream
)

// tagComponent holds an agent's place in game.entities.
var tagComponent = donburi.NewComponentType[int]()

// newWorldLock is needed because donburi.NewWorld is not safe to call concurrently.
var newWorldLock sync.Mutex

// A game is one run of a scenario.
type game struct {
	*scenario
	trace  *trace
	world  donburi.World
	system *systems.BehaviorSystem

	entities    []donburi.Entity // one for each of the scenario's agents, alive or not
	labels      map[donburi.Entity]string
	frame       int
	terminating int // how many OnTerminate hooks are on the stack

	// onNode, if not nil, is told of nodes that start or are seen running.
	onNode func(node tree.NodeRef, running bool)
}

func gameOf(c *tree.Context) *game { return tree.Env[*game](c) }

// newGame returns a game with no agents.
func newGame(s *scenario, t *trace) *game {
	newWorldLock.Lock()
	world := donburi.NewWorld()
	newWorldLock.Unlock()
	g := &game{
		scenario: s, trace: t, world: world,
		entities: make([]donburi.Entity, s.agents), labels: map[donburi.Entity]string{},
	}
	system, err := systems.NewBehaviorSystem(world, systems.Config{
		HeapBytes: heapBytes, Seed: uint64(s.seed), Env: g, OnError: g.onError, OnFinish: g.onFinish,
	})
	if err != nil {
		panic(err)
	}
	g.system = system
	if s.watched {
		system.Probe().Profile(true)
		system.Probe().OnStart(g.onStart)
	}
	return g
}

// startGame returns a game that is ready for its first frame.
func startGame(s *scenario, t *trace) *game {
	g, r := newGame(s, t), newRandom(s.seed, setUpStream)
	for i := range g.entities {
		g.spawn(r, i)
	}
	return g
}

// create makes the entity of agent i.
func (g *game) create(i int, role components.BTAgentData) tree.Agent {
	e := g.world.Create(components.BTAgent, tagComponent)
	components.BTAgent.SetValue(g.world.Entry(e), role)
	tagComponent.SetValue(g.world.Entry(e), i)
	g.entities[i], g.labels[e] = e, "agent"+string(rune('0'+i))
	agent := g.system.AgentOf(e)
	if g.watched {
		g.check(agent.Watch([]int{100, 5, 30}[(g.seed+i)%3]))
	}
	return agent
}

// spawn makes agent i with a random role, interval and grafts.
func (g *game) spawn(r random, i int) {
	agent := g.create(i, components.BTAgentData{
		Tree: pick(r, g.hosts...), Group: uint32(r.below(groups)), Once: g.once && r.oneIn(2),
	})
	g.trace.line("spawn", g.label(agent.Entity()))
	if r.oneIn(6) {
		g.check(agent.SetInterval(r.between(1, 4)))
	}
	for range r.below(len(g.slots) + 1) {
		g.graft(r, agent)
	}
}

// playUntil plays whole frames, up to but not including one.
func (g *game) playUntil(frame int) {
	for g.frame < frame {
		g.interfere()
		g.step()
	}
}

// finish plays the remaining frames and closes the system.
func (g *game) finish() {
	g.playUntil(g.frames)
	g.trace.line("close")
	g.system.Close()
}

func (g *game) step() {
	dt := time.Second / 60
	if !g.steady {
		const ms = time.Millisecond
		dt = pick(newRandom(g.seed, stepStream, g.frame), 0, ms, 10*ms, 10*ms, dt, dt, 20*ms, 20*ms, 50*ms, 130*ms)
	}
	if g.watched {
		for _, e := range g.entities {
			_ = wakeVar.Write(g.system.AgentOf(e), 0) // fails only if there is nothing to wake
		}
	}
	before := g.system.Now()
	g.trace.line("frame", g.frame, dt)
	g.system.Step(dt)
	g.frame++
	g.observe(before)
}

func (g *game) label(e donburi.Entity) string {
	if label, ok := g.labels[e]; ok {
		return label
	}
	return "nobody"
}

// anyEntity may return one that is gone.
func (g *game) anyEntity(r random) donburi.Entity { return pick(r, g.entities...) }

// roleOf returns an entity's component, or nil if it is no agent.
func (g *game) roleOf(e donburi.Entity) *components.BTAgentData {
	if entry, ok := g.system.AgentOf(e).Entry(); ok {
		return components.BTAgent.Get(entry)
	}
	return nil
}

// onError logs the first line of the cause, and no stack.
func (g *game) onError(err error) {
	g.trace.line("error")
	if agentError := (*tree.AgentError)(nil); errors.As(err, &agentError) {
		g.trace.add(g.label(agentError.Entity), agentError.Path)
		err = agentError.Err
	}
	cause, _, _ := strings.Cut(err.Error(), "\n")
	g.trace.add(cause)
}

// check logs that a call was refused, which is no fault: the agent may be gone,
// or lack a slot or variable.
func (g *game) check(err error) {
	if err != nil {
		g.trace.add("refused", errors.Is(err, tree.ErrNoAgent))
	}
}

func (g *game) onFinish(entry *donburi.Entry, result tree.Status) {
	g.trace.line(" ", g.label(entry.Entity()), "OnFinish", result)
	r := newRandom(g.seed, finishStream, g.frame, *tagComponent.Get(entry))
	switch role := g.roleOf(entry.Entity()); {
	case role != nil && r.oneIn(12):
		role.Tree = pick(r, g.hosts...)
		g.trace.add("gives it", role.Tree.Name())
		if r.oneIn(2) {
			g.write(r, g.system.Agent(entry))
		}
	case g.faulty && r.oneIn(30):
		panic("scripted")
	}
}

func (g *game) onStart(e donburi.Entity, node tree.NodeRef) {
	g.trace.line(" ", g.label(e), "OnStart", node)
	if g.onNode != nil {
		g.onNode(node, false)
	}
}
