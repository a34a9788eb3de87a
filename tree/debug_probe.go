package tree

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A Probe is a handle for looking at all the agents of a system. Nothing that it
// does changes what they do. Get one from the system: the zero Probe is not usable.
type Probe struct {
	runner   *Runner
	settings *probeSettings
}

// probeSettings are what a Probe and its copies have switched on.
type probeSettings struct {
	onStart *startListener
	profile *profile
}

// Probe returns a handle for looking at the runner's agents.
func (r *Runner) Probe() Probe {
	if r == nil {
		return Probe{}
	}
	return Probe{r, r.observers.game}
}

// Separate returns a probe with an OnStart, a Profile and watches of its own. So any number of
// debuggers can observe one system, and none disturbs another or the game.
func (p Probe) Separate() Probe { return Probe{p.runner, new(probeSettings)} }

// Agents returns the entities of the agents, in the order of their ticks.
func (p Probe) Agents() []donburi.Entity {
	p.runner.requireIdle("Probe.Agents")
	entities := make([]donburi.Entity, 0, p.runner.agents.live())
	for a := range p.runner.agents.all() {
		entities = append(entities, a.Entity)
	}
	return entities
}

// Trees returns how many agents have each tree, as their own or in a running graft.
func (p Probe) Trees() map[*Tree]int {
	p.runner.requireIdle("Probe.Trees")
	crowds := map[*Tree]int{}
	for a := range p.runner.agents.all() {
		for in := range p.runner.store.InstancesOf(a) {
			crowds[treeOf(in.Tree)]++
		}
	}
	return crowds
}

// Census returns how many agents are running each node of t, by its index. An
// agent that runs t in two places counts twice, here and in [Probe.Trees].
func (p Probe) Census(t *Tree) []int {
	p.runner.requireIdle("Probe.Census")
	if t == nil || t.Len() == 0 {
		return nil
	}
	counts := make([]int, t.Len())
	var running []RunningNode
	for a := range p.runner.agents.all() {
		running = p.runner.appendRunningNodes(running[:0], a)
		for _, n := range running {
			if n.Node.tree == t {
				counts[n.Node.Index()]++
			}
		}
	}
	return counts
}

// OnStart has f called just before any agent starts any node, in place of the probe's last
// such function; nil stops that. It slows every agent. f may do what a hook may.
func (p Probe) OnStart(f func(agent donburi.Entity, node NodeRef)) {
	p.runner.requireIdle("Probe.OnStart")
	p.runner.removeObserver(donburi.Null, p.settings.onStart)
	if p.settings.onStart = nil; f != nil {
		p.settings.onStart = &startListener{f, p.settings}
		p.runner.addObserver(donburi.Null, p.settings.onStart)
	}
}

// A startListener is the observer behind an OnStart.
type startListener struct {
	call func(donburi.Entity, NodeRef)
	of   *probeSettings
}

func (l *startListener) wantsDetail() bool { return false }

func (l *startListener) observe(c *Context, step TraceStep) {
	if step.Kind == NodeStarted && l.of.onStart == l {
		c.position = position{node: step.Node.id}
		l.call(c.agent.Entity, step.Node)
		c.stopIfEnded()
	}
}

// HeapClasses returns the use of the heap by size class.
func (p Probe) HeapClasses() []alloc.ClassStats {
	p.runner.requireIdle("Probe.HeapClasses")
	return p.runner.store.Heap.Classes()
}
