package persist

import (
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Reading an agent for a migration. It mirrors read_exact.go, but has only an outline
// where that has the tree.

// savedMigration is the part of a Reader that only migrations use. It is zero until the first.
type savedMigration struct {
	migration *migration
	patches   map[savedPatch]*patch
	forms     map[string]*codec.Form // by signature

	// See hasSharedValue.
	sharedAhead     map[sharedName][]savedShared
	groupsWithValue map[*layout.Variable]map[uint32]bool

	// The latest lookup in patches, since most agents are like the one before.
	latestKey   savedPatch
	latestPatch *patch
}

type savedPatch struct {
	from *savedTree
	to   *layout.Tree
}

// migrating returns the migration, which it begins on first need.
func (rd *Reader) migrating() *migration {
	if rd.migration == nil {
		m := newMigration(rd.world.Store, rd.world.NewConverter(), &rd.batch, rd.Now)
		m.converter.Time, m.converter.Entity, m.hasShared = rd.Time, rd.Entity, rd.hasSharedValue
		rd.savedMigration = savedMigration{migration: m, patches: map[savedPatch]*patch{}, forms: map[string]*codec.Form{}}
	}
	return rd.migration
}

// form parses a signature. It returns nil if that is empty or malformed; a malformed one fails the reader.
func (rd *Reader) form(signature string) *codec.Form {
	if rd.forms[signature] == nil && signature != "" {
		shape, err := codec.ParseShape(signature)
		if err != nil {
			rd.Fail(err)
			return nil
		}
		rd.forms[signature] = &codec.Form{Shape: shape}
	}
	return rd.forms[signature]
}

// take reads a value as it is.
func (rd *Reader) take(form *codec.Form) codec.Old {
	if !rd.Check(form != nil, "a value has no signature") {
		return codec.Old{}
	}
	return codec.Old{Form: form, Bytes: rd.Take(form.Shape)}
}

// patchFor returns the patch from an outline to a tree, which may be nil. It is nil after failing.
func (rd *Reader) patchFor(s *savedTree, t *layout.Tree) *patch {
	if key := (savedPatch{s, t}); rd.latestKey != key {
		rd.latestKey, rd.latestPatch = key, rd.patches[key]
	}
	if rd.latestPatch != nil {
		return rd.latestPatch
	}
	old, err := rd.outline(s).Structure()
	if err != nil {
		rd.Fail(err)
		return nil
	}
	p := newPatch(old, rd.version, t, rd.isOutlineOf(s, t))
	for id := range p.nodes {
		n := &p.nodes[id]
		n.data, n.memory = rd.form(n.layout.Data), rd.form(n.layout.Memory)
	}
	for i, item := range old.Variables {
		p.variables[i].form = rd.form(item.Signature)
	}
	rd.patches[rd.latestKey], rd.latestPatch = p, p
	return p
}

// migrateAgent reads an agent from its variables on. Its new tree may be nil.
func (rd *Reader) migrateAgent(a *store.Agent, saved *savedTree, t *layout.Tree) {
	m, p := rd.migrating(), rd.patchFor(saved, t)
	if rd.Err != nil {
		return
	}
	if m.beginAgent(a); a.Is(store.Paused) {
		m.agentNow = rd.extra().Pace.PausedAt
	}
	old := m.newInstance(p, a.Instance)
	rd.oldVariables(old)
	rest, wake := rd.Begin(), layout.Time(rd.Int()).Shift(rd.shift)
	if rd.oldRun(old, 0); rd.Err != nil {
		return
	}
	a.Root = m.stageInstance(old)
	for _, guest := range m.instances[1:m.inUse] {
		if !guest.staged {
			rd.obsolete = append(rd.obsolete, guest.id)
		}
	}
	if rd.oldEvents(); m.events != nil {
		rd.extra().Events = m.events
	}
	if rd.End(rest); wake != 0 && !m.changed {
		a.SleepUntil(wake)
	}
	rd.checkRoom()
}

func (rd *Reader) oldVariables(old *oldInstance) {
	if old.hasVariables = rd.Bool(); !old.hasVariables {
		return
	}
	for i, v := range old.variables {
		if rd.Bool() {
			rest := rd.Begin()
			old.values = append(old.values, oldVariable{i, rd.take(v.form)})
			rd.End(rest)
		}
	}
}

func (rd *Reader) oldNode(old *oldInstance) int {
	return rd.Below(len(old.nodes), "the number of a node")
}

func (rd *Reader) oldRun(old *oldInstance, depth int) {
	for previous, id := 0, rd.oldNode(old); id != 0; previous, id = id, rd.oldNode(old) {
		n, memory := &old.nodes[id], oldMemory{node: id}
		if !rd.Check(id > previous && (n.memory != nil || n.layout.Role == savefile.Graft), "a node has a memory that it cannot have") {
			return
		}
		if n.memory != nil {
			memory.value = rd.take(n.memory)
		} else if saved := rd.tree(); rd.Check(saved != nil, "a graft has no tree") {
			memory.graft, memory.graftName = rd.graft(saved), rd.outline(saved).Name
			memory.obstacle = saved.graftLoss
		}
		old.memories = append(old.memories, memory)
	}
	old.last = rd.oldBranch(old, 0, -1, -1, depth)
}

// oldBranch reads a branch of the old node owner: that of one child, or of any if child is -1.
// It returns the branch's status.
func (rd *Reader) oldBranch(old *oldInstance, owner, child, parent, depth int) layout.Status {
	status := rd.branchStatus()
	if status != layout.Running && status != savedNotStarted {
		return status
	}
	id, links := rd.oldNode(old), old.old.Links
	top := id
	for old.nodes[links[top].Parent].layout.Role == savefile.Flow {
		top = links[top].Parent
	}
	i := old.addRun(id, parent)
	n, run := &old.nodes[id], &old.runs[i]
	run.notStarted = status == savedNotStarted
	canRun := n.layout.Role >= savefile.Leaf || id != 0 && run.notStarted
	if !rd.Check(canRun && links[top].Parent == owner && (child < 0 || top == child), "a node is running where it cannot be") {
		return layout.Idle
	}
	for below, flow := id, rd.oldNode(old); flow != 0; below, flow = flow, rd.oldNode(old) {
		rd.Check(flow >= top && flow < below && old.old.Holds(flow, below), "a node has skipped children that it cannot have")
		old.marks = append(old.marks, flow)
	}
	if n.data != nil && !run.notStarted {
		run.data = rd.take(n.data)
	}
	switch role := n.layout.Role; {
	case run.notStarted:
	case role == savefile.Graft:
		rd.oldGuest(old, i, depth)
	case role == savefile.OneBranch:
		rd.oldBranch(old, id, -1, i, depth)
	default:
		for child := range old.old.Children(id) {
			if last := rd.oldBranch(old, id, child, i, depth); last != layout.Running && last != layout.Idle {
				old.results = append(old.results, oldResult{child, last})
			}
		}
	}
	return layout.Running
}

func (rd *Reader) oldGuest(host *oldInstance, run, depth int) {
	saved := rd.tree()
	if !rd.Check(saved != nil, "a graft has no tree") || !rd.Check(depth < maxGraftDepth, "its grafts nest too deeply") {
		return
	}
	p := rd.patchFor(saved, rd.graft(saved))
	if rd.Err != nil {
		return
	}
	guest := rd.migration.newInstance(p, rd.issue(rd.ids.NewInstance(host.id)))
	host.runs[run].guest, host.runs[run].slotUnchanged, host.runs[run].reason = guest, rd.Bool(), saved.graftLoss
	rd.oldVariables(guest)
	rd.oldRun(guest, depth+1)
}

func (rd *Reader) oldEvents() {
	for n, saved := 0, rd.tree(); saved != nil; n, saved = n+1, rd.tree() {
		events := rd.outline(saved).Events
		i, isUrgent := rd.eventPlace(len(events))
		if !rd.Check(n < layout.MaxQueueLength, "a queue is too long") {
			return
		}
		if payload := rd.take(rd.form(events[i].Signature)); rd.Err == nil {
			rd.migration.stageEvent(events[i].Name, payload, isUrgent)
		}
	}
}
