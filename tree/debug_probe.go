package tree

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/alloc"
)

// A Probe is a handle for looking at all the agents of a system. Nothing that it
// does changes what they do. Get one from the system: the zero Probe is not usable.
type Probe struct{ runner *Runner }

// Probe returns a handle for looking at the runner's agents.
func (r *Runner) Probe() Probe { return Probe{r} }

// Agents returns the entities of the agents, in the order of their ticks.
func (p Probe) Agents() []donburi.Entity {
	p.runner.requireIdle("Probe.Agents")
	entities := make([]donburi.Entity, 0, p.runner.agents.live())
	for a := range p.runner.agents.all() {
		entities = append(entities, a.entity)
	}
	return entities
}

// Trees returns how many agents have each tree, as their own or in a running graft.
func (p Probe) Trees() map[*Tree]int {
	p.runner.requireIdle("Probe.Trees")
	crowds := map[*Tree]int{}
	for a := range p.runner.agents.all() {
		for in := range p.runner.store.instancesOf(a) {
			crowds[in.tree]++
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
	counts := make([]int, len(t.nodes))
	count := func(n runningNode) {
		if n.tree == t {
			counts[n.id]++
		}
	}
	for a := range p.runner.agents.all() {
		p.runner.store.visitRunning(a.own(), &a.root, count)
	}
	for id := len(counts) - 1; id > int(rootID); id-- { // a flow runs while one child does
		if t.info[id].inFlow {
			counts[t.info[id].parent] += counts[id]
		}
	}
	return counts[rootID:]
}

// OnStart has f called just before any agent starts any node, in place of the last
// such function; nil stops that. It slows every agent. f may do what a hook may.
func (p Probe) OnStart(f func(agent donburi.Entity, node NodeRef)) {
	p.runner.requireIdle("Probe.OnStart")
	p.runner.observers.onStart = f
	p.runner.observers.changed()
}

// HeapClasses returns the use of the heap by size class.
func (p Probe) HeapClasses() []alloc.ClassStats {
	p.runner.requireIdle("Probe.HeapClasses")
	return p.runner.store.heap.Classes()
}
