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
	entity   donburi.Entity
	watching bool
	seen     bool // it has been an agent, so snapshot holds something
	gone     bool
	snapshot tree.Snapshot
	root     *instance // nil if it has no tree
}

// An instance is an agent's own tree, or one that is grafted into it.
type instance struct {
	tree    *tree.Tree
	running map[tree.NodeRef]any       // with their runtime data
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
	return &instance{t, map[tree.NodeRef]any{}, map[tree.NodeRef]*instance{}}
}

func (in *instance) stop() {
	clear(in.running)
	for _, graft := range in.grafts {
		graft.stop()
	}
}

func (s *subject) choose(entity donburi.Entity) {
	if entity != s.entity {
		s.keepRecords(0)
		*s = subject{bt: s.bt, entity: entity, watching: s.watching}
		s.refresh()
	}
}

// chooseNext moves so many places along the order of ticks, round at its ends.
func (s *subject) chooseNext(places int) {
	agents := s.bt.Probe().Agents()
	if at := slices.Index(agents, s.entity); at >= 0 {
		s.choose(agents[(at+places+len(agents))%len(agents)])
	} else if len(agents) > 0 {
		s.choose(agents[0])
	}
}

// chooseRunning chooses an agent that is running a node, if there is one.
func (s *subject) chooseRunning(node tree.NodeRef) bool {
	for _, entity := range s.bt.Probe().Agents() {
		snapshot, err := s.bt.AgentOf(entity).Inspect()
		if err == nil && slices.ContainsFunc(snapshot.Running, func(n tree.RunningNode) bool { return n.Node == node }) {
			s.choose(entity)
			return true
		}
	}
	return false
}

func (s *subject) watch(on bool) {
	s.keepRecords(0)
	s.watching = on
	s.keepRecords(historyLength)
}

// keepRecords leaves the agent alone while the panel is closed.
func (s *subject) keepRecords(n int) {
	if s.watching {
		_ = s.bt.AgentOf(s.entity).Watch(n) // it fails only if the agent is gone
	}
}

// isAlive is up to date even while the panel is closed, and takes no snapshot.
func (s *subject) isAlive() bool {
	world := s.bt.World()
	return s.seen && world.Valid(s.entity) && world.Entry(s.entity).HasComponent(components.BTAgent)
}

func (s *subject) refresh() {
	if s.bt.Now() < s.snapshot.Time { // a restore has undone the history
		s.keepRecords(0)
	}
	s.keepRecords(historyLength)
	snapshot, err := s.bt.AgentOf(s.entity).Inspect()
	if s.gone = err != nil; s.gone {
		return
	}
	s.seen, s.snapshot = true, snapshot
	if s.root = instanceOf(snapshot.Tree, s.root); s.root != nil {
		s.placeRunning()
	}
}

// placeRunning sorts the snapshot's running nodes into their instances.
func (s *subject) placeRunning() {
	s.root.stop()
	var above []row // by depth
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
		in.running[n.Node] = n.Data
		above = append(above, row{node: n.Node, instance: in})
	}
}

// statusOf returns whether a row's node is running, or else how it last ended.
func (s *subject) statusOf(r row) tree.Status {
	if r.isRunning() {
		return tree.Running
	}
	if status := s.snapshot.Latest[r.node].Status; status != tree.Running {
		return status
	}
	return tree.Idle // it runs in another graft of the same tree
}

// lastRecord returns the zero Record if the history has none of a node.
func (s *subject) lastRecord(node tree.NodeRef) tree.Record {
	for _, record := range slices.Backward(s.snapshot.History) {
		if record.Node == node {
			return record
		}
	}
	return tree.Record{}
}
