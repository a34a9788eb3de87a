package tree

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// Reading an agent for a migration. It mirrors the rest of the saveReader, but has only an outline
// where that has the tree.

// Migrate accepts a save whose trees or data types have changed. Whatever still has its match goes
// on, what has none restarts as little as it can, and Config.OnLoss is told of each such thing.
// docs/patches.md has the rules. It takes the place of [KeepVariables].
//
// No hook is called but the functions that give durations to new parents, which start at once.
func Migrate() RestoreOption { return func(o *restoreOptions) { o.migrate = true } }

// savedMigration is what a saveReader needs besides, to migrate.
type savedMigration struct {
	migration *migration
	patches   map[savedPatch]*patch
	forms     map[string]*codec.Form      // by signature
	guests    map[*savedTree]*layout.Tree // nil for one that is not known
}

type savedPatch struct {
	from *savedTree
	to   *layout.Tree
}

func (rd *saveReader) beginMigration(now Time) {
	if rd.migrate {
		m := newMigration(rd.runner, &rd.batch)
		m.now, m.converter.Time, m.converter.Entity = now, rd.Time, rd.Entity
		rd.savedMigration = savedMigration{m, map[savedPatch]*patch{}, map[string]*codec.Form{}, map[*savedTree]*layout.Tree{}}
	}
}

func (rd *saveReader) finishMigration() {
	if rd.migrate {
		rd.migration.finish()
	}
}

// form returns that of a signature, or nil for none or after failing.
func (rd *saveReader) form(signature string) *codec.Form {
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
func (rd *saveReader) take(form *codec.Form) codec.Old {
	if !rd.Check(form != nil, "a value has no signature") {
		return codec.Old{}
	}
	return codec.Old{Form: form, Bytes: rd.Take(form.Shape)}
}

// patchFor returns the patch from an outline to a tree, which may be nil. It is nil after failing.
func (rd *saveReader) patchFor(s *savedTree, t *layout.Tree) *patch {
	if p := rd.patches[savedPatch{s, t}]; p != nil {
		return p
	}
	old, err := rd.outline(s).Structure()
	if err != nil {
		rd.Fail(err)
		return nil
	}
	p := newPatch(old, t)
	p.unchanged = t != nil && s.is(t)
	for id := range p.nodes {
		n := &p.nodes[id]
		n.data, n.memory = rd.form(n.layout.Data), rd.form(n.layout.Memory)
	}
	for i, item := range old.Variables {
		p.variables[i].form = rd.form(item.Signature)
	}
	rd.patches[savedPatch{s, t}] = p
	return p
}

// migrateAgent reads an agent from its variables on. Its new tree may be nil.
func (rd *saveReader) migrateAgent(a *savedAgent, saved *savedTree, t *layout.Tree) {
	m, p := rd.migration, rd.patchFor(saved, t)
	if rd.Err != nil {
		return
	}
	m.beginAgent(&a.Agent)
	old := m.newInstance(p, a.Instance)
	rd.oldVariables(old)
	rest, wake := rd.Begin(), Time(rd.Time(rd.Int()))
	if rd.oldRun(old, 0); rd.Err != nil {
		return
	}
	a.Root = m.stageInstance(old)
	for _, guest := range m.instances[1:m.inUse] {
		if !guest.staged {
			rd.obsolete = append(rd.obsolete, guest.id)
		}
	}
	rd.oldEvents()
	a.events = m.events
	if rd.End(rest); wake != 0 && !m.changed {
		a.SleepUntil(layout.Time(wake))
	}
	rd.checkRoom()
}

func (rd *saveReader) oldVariables(old *oldInstance) {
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

func (rd *saveReader) oldNode(old *oldInstance) int {
	return rd.Below(len(old.nodes), "the number of a node")
}

func (rd *saveReader) oldRun(old *oldInstance, depth int) {
	for previous, id := 0, rd.oldNode(old); id != 0; previous, id = id, rd.oldNode(old) {
		n, memory := &old.nodes[id], oldMemory{node: id}
		if !rd.Check(id > previous && (n.memory != nil || n.layout.Role == savefile.Graft), "a node has a memory that it cannot have") {
			return
		}
		if n.memory != nil {
			memory.value = rd.take(n.memory)
		} else if saved := rd.tree(); rd.Check(saved != nil, "a graft has no tree") {
			memory.graft, memory.graftName = rd.guest(saved), rd.outline(saved).Name
		}
		old.memories = append(old.memories, memory)
	}
	old.last = rd.oldBranch(old, 0, -1, -1, depth)
}

// oldBranch reads a branch of the old node owner: that of one child, or of any if child is -1.
// It returns the branch's status.
func (rd *saveReader) oldBranch(old *oldInstance, owner, child, parent, depth int) layout.Status {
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

func (rd *saveReader) oldGuest(host *oldInstance, run, depth int) {
	saved := rd.tree()
	if !rd.Check(saved != nil, "a graft has no tree") || !rd.Check(depth < maxGraftDepth, "its grafts nest too deeply") {
		return
	}
	p := rd.patchFor(saved, rd.guest(saved))
	if rd.Err != nil {
		return
	}
	guest := rd.migration.newInstance(p, rd.issue(rd.runner.store.NewInstance(host.id)))
	host.runs[run].guest, host.runs[run].slotUnchanged = guest, rd.Bool()
	rd.oldVariables(guest)
	rd.oldRun(guest, depth+1)
}

func (rd *saveReader) oldEvents() {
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

// guest returns the tree that an outline now means as a graft, or nil.
func (rd *saveReader) guest(s *savedTree) *layout.Tree {
	if _, known := rd.guests[s]; !known {
		if len(rd.findGraft(s)) > 0 {
			rd.graft(s)
		} else {
			s.graft = rd.patchedGraft(s)
		}
		rd.guests[s] = s.graft
	}
	return rd.guests[s]
}

// patchedGraft looks for a graft that has changed: among the successors of those that this system
// has saved with that outline, and then by name.
func (rd *saveReader) patchedGraft(s *savedTree) *layout.Tree {
	r, name := rd.runner, rd.outline(s).Name
	if own := rd.ownSave().grafts; s.index < len(own) && own[s.index].tree != nil {
		return r.current(own[s.index].tree)
	}
	if saved := r.saves.byOutline[string(s.encoded)]; len(saved) == 1 {
		return r.current(saved[0])
	}
	for _, known := range [][]*layout.Tree{rd.grafts, r.saves.grafts} {
		var found []*layout.Tree
		for _, t := range known {
			if t = r.current(t); t != nil && t.Len() > 0 && t.Name == name && !slices.Contains(found, t) {
				found = append(found, t)
			}
		}
		if name == "" || len(found) > 1 { // so the name says too little
			found = slices.DeleteFunc(found, func(t *layout.Tree) bool { return !rd.patchFor(s, t).keepsALeaf() })
		}
		if len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// keepsALeaf reports whether any leaf has a match. The patch may be nil.
func (p *patch) keepsALeaf() bool {
	return p != nil && slices.ContainsFunc(p.nodes, func(n patchedNode) bool { return n.to != 0 && len(p.tree.Nodes[n.to].Children) == 0 })
}
