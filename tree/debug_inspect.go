package tree

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A Snapshot is what one agent is doing at one moment. Its values are copies,
// slices and maps included, so it can be kept. What a pointer or an interface in
// them refers to is still the agent's.
type Snapshot struct {
	Tree   *Tree
	Time   Time
	Status Status // see Agent.Status
	Paused bool

	// Running lists the running nodes, each before those under it. The nodes of a
	// grafted tree follow their Graft node.
	Running []RunningNode

	// Variables lists those of the agent's tree, then those of its running grafts.
	Variables []NamedValue

	// Queue lists the events that are waiting, with their payloads.
	Queue []NamedValue

	// History and Latest are empty unless the agent is watched. History has its
	// records, oldest first. Latest has the last record of every node that has
	// had one, however long ago, without By.
	History []Record
	Latest  map[NodeRef]Record

	claims map[NodeRef]claimState
}

// A RunningNode is a running node and its runtime data.
type RunningNode struct {
	Node  NodeRef
	Depth int // how many running nodes are above it
	Data  any // nil if it has none to show

	// Since is when its run began. It is zero unless ages are kept: see [Probe.KeepAges].
	Since Time

	// Detail says in words how it stands, if there is anything to say: what a built-in node waits for
	// or has got to, or the Data of your own. If Until is not zero, Detail is what happens then, such
	// as "times out".
	Detail string
	Until  Time
}

// A NamedValue is a variable or an event.
type NamedValue struct {
	// Name has, for a variable of a subtree or graft, that one's name and a slash
	// in front.
	Name  string
	Value any
}

// Inspect returns a snapshot of the agent. It changes nothing. In the agent's own
// hook it lacks the nodes that have yet to return Running for the first time.
func (h Agent) Inspect() (Snapshot, error) { return h.inspect(h.runner.Probe(), value.Copy) }

// Peek is Inspect for a tool that looks in every frame. The slices and maps of its variables and runtime
// data are the agent's own, so their size costs nothing. Only read them, and only until the agent changes.
func (h Agent) Peek() (Snapshot, error) { return h.inspect(h.runner.Probe(), value.Clone) }

// Peek is [Agent.Peek] with the history that [Probe.Watch] has kept.
func (p Probe) Peek(agent Agent) (Snapshot, error) { return agent.inspect(p, value.Clone) }

// A copier is value.Copy or value.Clone.
type copier func(reflect.Value) reflect.Value

// at returns its copy of the value at p. Invariant: p points to a typ.
func (copied copier) at(typ reflect.Type, p unsafe.Pointer) any {
	return copied(value.At(typ, p)).Interface()
}

func (h Agent) inspect(p Probe, copied copier) (Snapshot, error) {
	if err := h.checkOwn(); err != nil {
		return Snapshot{}, err
	}
	role, isAgent := h.role()
	if !isAgent {
		return Snapshot{}, h.fail(ErrNoAgent)
	}
	r, a := h.runner, h.record()
	if a == nil { // it has yet to join, so no block has its instance id
		a = &store.Agent{Tree: role.Tree, Group: role.Group}
	}
	s := Snapshot{Tree: treeOf(a.Tree), Time: r.clock.now, Status: Status(a.Root.Last), Paused: a.Is(store.Paused), Running: r.runningNodes(a, copied), claims: r.claimStates(a)}
	for v := range r.variablesOf(a) {
		s.Variables = append(s.Variables, NamedValue{v.name(), copied.at(v.slot.Type, r.store.Peek(a, v.instance, v.slot))})
	}
	for _, e := range r.store.AppendEvents(nil, a) {
		s.Queue = append(s.Queue, NamedValue{e.Name, copyOf(e.Type, e.Payload)})
	}
	if w := p.watchOf(h.entity); w != nil {
		s.History, s.Latest = slices.Clone(w.records.Latest()), make(map[NodeRef]Record, len(w.nodes))
		for n, t := range w.nodes {
			s.Latest[n] = Record{Time: t.since, Node: n, Status: t.status}
		}
	}
	return s, nil
}

// copyOf returns a copy of the value at p. Invariant: p points to a typ.
func copyOf(typ reflect.Type, p unsafe.Pointer) any { return copier(value.Copy).at(typ, p) }

// runningNodes lists an agent's running nodes, flows too.
func (r *Runner) runningNodes(a *store.Agent, copied copier) (nodes []RunningNode) {
	type key struct {
		instance uint32
		node     layout.NodeID
	}
	// The place in the list, plus one, of what is above the root of a graft or the top of any other branch.
	places, columns := map[key]int{}, map[uint32]store.StartColumns{a.Instance: store.OwnColumns(a)}
	if !r.workersAreTicking() {
		r.worker.writeStarts()
	}
	r.store.VisitCursors(a.Own(), &a.Root, func(n store.RunningNode) {
		in, t, id := n.Instance, n.Tree, n.ID
		above := RunningNode{Depth: -1}
		if place := places[key{in.ID, t.Nodes[t.TopOf(id)].Parent}]; place > 0 {
			above = nodes[place-1]
		}
		add := func(id layout.NodeID) {
			above = RunningNode{Node: refTo(t, id), Depth: above.Depth + 1, Since: max(above.Since, Time(r.store.StartOf(a, columns[in.ID], &t.Nodes[id])))}
			nodes = append(nodes, above)
		}
		for _, flow := range slices.Backward(slices.Collect(t.FlowsAbove(id))) {
			add(flow)
		}
		if n.NotStarted {
			return
		}
		add(id)
		last := &nodes[len(nodes)-1]
		last.Data = r.dataOf(n, copied)
		last.Detail, last.Until = r.detailOf(a, n, last.Data)
		places[key{in.ID, id}] = len(nodes)
		if t.IsGraft(id) && n.Block != 0 {
			graft := (*store.GraftRun)(r.store.Heap.Pointer(n.Block)).Instance
			places[key{graft.ID, 0}], columns[graft.ID] = len(nodes), columns[in.ID].ForGraft(graft, t.Nodes[id].StartSlot)
		}
	})
	return nodes
}

// dataOf returns a copy of a node's runtime data, or nil if it has none to show.
func (r *Runner) dataOf(n store.RunningNode, copied copier) any {
	switch b := behaviorOf(n.Tree, n.ID); {
	case b.Derive != nil && n.Child >= 0:
		data := reflect.New(b.Type)
		b.Derive(n.Child, data.UnsafePointer())
		return data.Elem().Interface()
	case n.Block != 0 && b.show != nil:
		return b.show(r.store.Heap.Pointer(n.Block))
	case n.Block == 0 || b.Type.Size() == 0 || b.Discard != nil || n.Tree.IsGraft(n.ID):
		return nil
	default:
		return copied.at(b.Type, r.store.Heap.Pointer(n.Block))
	}
}

// Running returns the paths of the agent's running nodes that have no running
// child, in the order of the tree. A path in a graft follows that of its slot.
func (h Agent) Running() (paths []string) {
	h.requireOwn()
	a := h.record()
	if a == nil {
		return nil
	}
	nodes := h.runner.runningNodes(a, value.Clone)
	var prefixes []string // by depth: the path of the graft that a node there is in
	for i, n := range nodes {
		prefixes = prefixes[:n.Depth]
		prefix := ""
		if n.Depth > 0 {
			prefix = prefixes[n.Depth-1]
		}
		path := prefix + n.Node.Path()
		if n.Node.tree.shape.IsGraft(n.Node.id) {
			prefix = path + "/"
		}
		prefixes = append(prefixes, prefix)
		if i == len(nodes)-1 || nodes[i+1].Depth <= n.Depth {
			paths = append(paths, path)
		}
	}
	return paths
}

// String returns the snapshot as text for a log or a failing test.
func (s Snapshot) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%v at %v\n", s.Status, s.Time)
	for _, n := range s.Running {
		fmt.Fprintf(&out, "%*s%v", 2+2*n.Depth, "", n.Node)
		if n.Data != nil {
			fmt.Fprintf(&out, " = %s", Format(n.Data))
		}
		out.WriteByte('\n')
	}
	for i, values := range [][]NamedValue{s.Variables, s.Queue} {
		if len(values) > 0 {
			out.WriteString([]string{"variables:\n", "queue:\n"}[i])
		}
		for _, v := range values {
			fmt.Fprintf(&out, "  %s = %s\n", v.Name, Format(v.Value))
		}
	}
	if len(s.History) > 0 {
		out.WriteString("history:\n")
	}
	for _, record := range s.History {
		fmt.Fprintln(&out, record)
	}
	return out.String()
}

// Format returns a value from a [Snapshot] as one short line. Unlike fmt, it reads
// times and entities in unexported fields too, abridges what is long or deep, and
// follows no pointer.
func Format(v any) string { return value.Format[Time](reflect.ValueOf(v)) }
