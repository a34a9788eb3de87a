package persist

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Reading an agent whose trees have the outlines that are in the save.

// errOtherGraft stops the exact reading of an agent, since one of its grafts has changed or is missing.
var errOtherGraft = errors.New("a graft has changed")

// readExactly reads an agent from its variables on. If it reports false, it has read nothing.
func (rd *Reader) readExactly(a *store.Agent) bool {
	start, staged, issued, flags, schema := rd.Buf, rd.batch.Len(), len(rd.issued), a.Flags, schemaOf(a.Tree)
	rd.variables(a.Own(), schema)
	rest := rd.Begin()
	if wake := layout.Time(rd.Int()).Shift(rd.shift); wake != 0 {
		a.SleepUntil(wake)
	}
	rd.run(a, a.Own(), schema, &a.Root, 0)
	var events []store.WaitingEvent
	if !rd.Accept(0) {
		events = rd.events(a.Tree)
	}
	if rd.Err != nil && errors.Is(rd.Err, errOtherGraft) {
		rd.batch.Truncate(staged)
		rd.obsolete = append(rd.obsolete, rd.issued[issued:]...)
		rd.Buf, rd.Err, a.Flags, a.Due, a.Root, a.Marks = start, nil, flags, 0, store.Branch{}, 0
		return false
	}
	if rd.End(rest); events != nil {
		rd.extra().Events = events
	}
	return true
}

// value reads a value, and reports whether that is what first went wrong.
func (rd *Reader) value(c *codec.Codec, p unsafe.Pointer) (failed bool) {
	if rd.Err != nil {
		return false
	}
	c.Read(&rd.Reader, p)
	return rd.Err != nil
}

func (rd *Reader) variables(in store.Instance, schema *schema) {
	if !rd.Bool() || !rd.Check(len(in.Tree.Own) > 0, "a tree without variables has some") {
		return
	}
	block := rd.batch.Add(in.Tree.VariablesClass, in.Key(store.VariablesKey))
	for i, s := range in.Tree.OwnByName {
		p := unsafe.Add(block, s.Offset)
		if !rd.Bool() {
			s.Reset(p)
			continue
		}
		rest := rd.Begin()
		if s.Written.Set(block); rd.value(schema.variables[i], p) {
			rd.Err = fmt.Errorf("variable %q: %w", s.FullName, rd.Err)
		}
		rd.End(rest)
	}
}

// node reads the number of a node, and returns 0 for none.
func (rd *Reader) node(t *layout.Tree) layout.NodeID {
	return layout.NodeID(rd.Below(len(t.Nodes), "the number of a node"))
}

// restoredSerial is the serial of every restored or migrated grafting. No other grafting has it.
const restoredSerial = math.MaxUint64

// maxGraftDepth is how deeply the grafts in a save can nest.
const maxGraftDepth = 64

// exactGraft returns the tree that has an outline, or nil after failing.
func (rd *Reader) exactGraft(s *savedTree) *layout.Tree {
	if rd.Check(s != nil, "a graft has no tree") && rd.isOutlineOf(s, rd.graft(s)) {
		return s.graft
	}
	rd.Fail(errOtherGraft)
	return nil
}

func (rd *Reader) run(a *store.Agent, in store.Instance, schema *schema, root *store.Branch, depth int) {
	t, previous := in.Tree, layout.NodeID(0)
	for !rd.Accept(0) {
		id := rd.node(t)
		memory := &t.Nodes[id].Data.Memory
		if !rd.Check(id > previous && memory.Type != nil, "a node has a memory that it cannot have") {
			return
		}
		previous = id
		if p := rd.batch.Add(memory.Class, in.MemoryKey(id)); t.IsGraft(id) {
			*(*store.Grafting)(p) = rd.world.Store.GraftingWith(rd.exactGraft(rd.tree()), restoredSerial)
		} else {
			rd.value(schema.nodes[id].memory, p)
		}
	}
	rd.branch(a, in, schema, root, 0, 0, depth)
}

// savedNotStarted stands in place of Running before a node that has yet to start.
const savedNotStarted = layout.Aborted + 1

func (rd *Reader) branchStatus() layout.Status {
	return layout.Status(rd.Below(int(savedNotStarted)+1, "a status"))
}

// branch reads a branch of the node owner: that of one child, or of any if child is zero.
func (rd *Reader) branch(a *store.Agent, in store.Instance, schema *schema, b *store.Branch, owner, child layout.NodeID, depth int) {
	t := in.Tree
	for {
		status := layout.Running
		if !rd.Accept(byte(status)) {
			status = rd.branchStatus()
		}
		if status != layout.Running && status != savedNotStarted {
			if b.At == 0 {
				b.Last = status
			}
			rd.Check(b.At == 0 || t.Nodes[b.At].Data.RunsWithoutChild, "a node is running without its child")
			return
		}
		id := rd.node(t)
		n := &schema.nodes[id]
		canRun := n.kind >= layout.DoKind || id != 0 && status == savedNotStarted
		if !rd.Check(canRun && n.owner == owner && (child == 0 || n.top == child), "a node is running where it cannot be") {
			return
		}
		if b.At, b.Last = id, layout.Running; status == savedNotStarted {
			b.Flags = store.NotStarted
			rd.Below(1, "a node that has not started")
			return
		}
		if !rd.Accept(0) {
			rd.marks(a, in, id)
		}
		if n.kind == layout.DoKind || rd.Err != nil {
			return
		}
		block := unsafe.Pointer(&rd.derived)
		if n.class.Size() > 0 {
			block = rd.batch.Add(n.class, in.DataKey(id))
		}
		if n.data == nil {
			rd.guest(a, in, (*store.GraftRun)(block), depth)
			return
		}
		if n.data.Read(&rd.Reader, block); rd.Err != nil {
			rd.Err = fmt.Errorf("%s: %w", t.Path(id), rd.Err)
		}
		if n.kind == layout.StatefulKind {
			if n.hasBranches {
				rd.branches(a, in, schema, &t.Nodes[id], block, depth)
			}
			return
		}
		owner, child = id, 0 // the branch of a control goes on under it
	}
}

// branches reads the branches of a stateful node.
func (rd *Reader) branches(a *store.Agent, in store.Instance, schema *schema, n *layout.Node, block unsafe.Pointer, depth int) {
	rd.checkRoom()
	branches := store.BranchesIn(n.Data, block)
	for i := range branches {
		var child layout.NodeID
		if len(branches) > 1 {
			child = n.Children[i]
		}
		rd.branch(a, in, schema, &branches[i], n.ID, child, depth)
	}
}

// guest reads the tree that a Graft node is running.
func (rd *Reader) guest(a *store.Agent, host store.Instance, g *store.GraftRun, depth int) {
	t := rd.exactGraft(rd.tree())
	if rd.checkRoom(); !rd.Check(depth < maxGraftDepth, "its grafts nest too deeply") {
		return
	}
	g.Instance = store.Instance{Tree: t, ID: rd.issue(rd.ids.NewInstance(host.ID))}
	if g.Serial = restoredSerial; !rd.Bool() {
		g.Serial-- // its slot has changed since its last tick
	}
	rd.variables(g.Instance, schemaOf(t))
	rd.run(a, g.Instance, schemaOf(t), &g.Root, depth+1)
}

// marks reads which flows above a running node have had every child skipped.
func (rd *Reader) marks(a *store.Agent, in store.Instance, below layout.NodeID) {
	t := in.Tree
	for id := rd.node(t); id != 0; below, id = id, rd.node(t) {
		if !rd.Check(id < below && t.Holds(id, below) && t.TopOf(id) == t.TopOf(below) && t.Nodes[id].MarksSkips() && a.Marks < math.MaxUint16,
			"a node has skipped children that it cannot have") {
			return
		}
		rd.batch.Add(layout.MarkClass, in.DataKey(id))
		a.Marks++
	}
}

// events reads the waiting events of an agent whose tree is own.
func (rd *Reader) events(own *layout.Tree) (events []store.WaitingEvent) {
	for saved := rd.tree(); saved != nil; saved = rd.tree() {
		t := own
		if !rd.isOutlineOf(saved, t) {
			t = rd.exactGraft(saved)
		}
		if !rd.Check(len(events) < layout.MaxQueueLength, "a queue is too long") {
			return nil
		}
		listeners := schemaOf(t).listeners
		i, isUrgent := rd.eventPlace(len(listeners))
		if rd.Err != nil {
			return nil
		}
		l := listeners[i]
		e := store.WaitingEvent{Event: l.Event, Payload: reflect.New(l.Type).UnsafePointer(), Urgent: isUrgent || l.Delivery.IsUrgent}
		if events = append(events, e); rd.value(Codecs.For(e.Type), e.Payload) {
			rd.Err = fmt.Errorf("event %q: %w", e.Name, rd.Err)
		}
	}
	return events
}

// eventPlace reads the place of an event among so many, and whether its sender has made it urgent.
func (rd *Reader) eventPlace(events int) (place int, isUrgent bool) {
	if place = rd.Below(2*events, "the number of an event"); place >= events && events > 0 {
		return place - events, true
	}
	return place, false
}
