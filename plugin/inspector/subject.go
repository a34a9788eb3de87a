package inspector

import (
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

const historyLength = 256

// The subject is the selected agent, as it was last seen.
type subject struct {
	bt       *systems.BehaviorSystem
	probe    tree.Probe // keeps the history
	items    itemCache
	entity   donburi.Entity
	watching bool
	seen     bool // it has been an agent, so snapshot holds something
	gone     bool
	snapshot tree.Snapshot
	values   []string  // of the snapshot's variables, whose slices and maps may since have changed
	root     *instance // nil if it has no tree
	journal  journal
}

// An instance is an agent's own tree, or one that is grafted into it.
type instance struct {
	tree    *tree.Tree
	running map[tree.NodeRef]tree.RunningNode
	grafts  map[tree.NodeRef]*instance // the last to have run in each slot
}

// instanceOf returns old if that is an instance of t, or else a new one.
func instanceOf(t *tree.Tree, old *instance) *instance {
	switch {
	case t == nil || t.Len() == 0:
		return nil
	case old != nil && old.tree == t:
		return old
	}
	return &instance{t, map[tree.NodeRef]tree.RunningNode{}, map[tree.NodeRef]*instance{}}
}

func (in *instance) stop() {
	clear(in.running)
	for _, graft := range in.grafts {
		graft.stop()
	}
}

func (s *subject) choose(entity donburi.Entity) {
	if entity != s.entity {
		s.stopRecording()
		*s = subject{bt: s.bt, probe: s.probe, items: s.items, entity: entity, watching: s.watching}
		s.refresh()
	}
}

// chooseNext moves so many places along the order of ticks, round at its ends.
func (s *subject) chooseNext(places int) {
	agents := s.probe.Agents()
	if at := slices.Index(agents, s.entity); at >= 0 {
		s.choose(agents[(at+places+len(agents))%len(agents)])
	} else if len(agents) > 0 {
		s.choose(agents[0])
	}
}

// chooseRunning chooses an agent that is running a node, if there is one.
func (s *subject) chooseRunning(node tree.NodeRef) bool {
	for _, entity := range s.probe.Agents() {
		snapshot, err := s.probe.Peek(s.bt.AgentOf(entity))
		if err == nil && slices.ContainsFunc(snapshot.Running, func(n tree.RunningNode) bool { return n.Node == node }) {
			s.choose(entity)
			return true
		}
	}
	return false
}

func (s *subject) watch(on bool) {
	s.stopRecording()
	s.watching = on
	s.record()
}

// record keeps a watch and a trace on the agent, but leaves it alone while the panel
// is closed.
func (s *subject) record() {
	if s.watching {
		agent := s.bt.AgentOf(s.entity)
		_ = s.probe.Watch(agent, historyLength) // it fails only if the agent is gone
		s.journal.follow(agent, s.items)
	}
}

func (s *subject) stopRecording() {
	if s.watching {
		_ = s.probe.Watch(s.bt.AgentOf(s.entity), 0) // likewise
		s.journal.stop()
	}
}

// isAlive is up to date even while the panel is closed, and takes no snapshot.
func (s *subject) isAlive() bool {
	world := s.bt.World()
	return s.seen && world.Valid(s.entity) && world.Entry(s.entity).HasComponent(components.BTAgent)
}

func (s *subject) refresh() {
	if s.bt.Now() < s.snapshot.Time { // a restore has undone the history
		s.stopRecording()
	}
	s.record()
	snapshot, err := s.probe.Peek(s.bt.AgentOf(s.entity))
	if s.gone = err != nil; s.gone {
		s.journal.stop()
		return
	}
	if s.seen && snapshot.Tree != s.snapshot.Tree {
		s.journal.forgetNodesOf(s.snapshot.Tree)
	}
	s.seen, s.snapshot, s.values = true, snapshot, s.values[:0]
	for _, v := range snapshot.Variables {
		s.values = append(s.values, describe(v.Value, snapshot.Time))
	}
	if s.root = instanceOf(snapshot.Tree, s.root); s.root != nil {
		s.placeRunning()
	}
}

// placeRunning sorts the snapshot's running nodes into their instances.
func (s *subject) placeRunning() {
	s.root.stop()
	type placed struct {
		node     tree.NodeRef
		instance *instance
	}
	var above []placed // by depth
	for _, n := range s.snapshot.Running {
		above = above[:n.Depth]
		in := s.root
		if n.Depth > 0 {
			parent := above[n.Depth-1]
			if in = parent.instance; n.Node.Parent().IsZero() { // a root, so parent is its slot
				in = instanceOf(n.Node.Tree(), in.grafts[parent.node])
				parent.instance.grafts[parent.node] = in
			}
		}
		in.running[n.Node] = n
		above = append(above, placed{n.Node, in})
	}
}
