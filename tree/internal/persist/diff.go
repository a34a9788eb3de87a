package persist

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// Diff returns what a migration between two trees could cost an agent. It leaves out a built-in parent whose run is
// lost only with that of a node under it.
//
// It tries the migration on an agent at each node in turn, who has no variable written. Values are not
// converted, but their types are compared.
func Diff(old, patched *layout.Tree, converter *codec.Converter) []Loss {
	d := differ{migration: newMigration(nil, converter, new(alloc.Batch), 0), patch: livePatch(old, patched), from: old}
	d.runLosses, d.placeLosses = make([]string, len(old.Nodes)), map[string]string{}
	for id := range old.Nodes {
		if id != 0 {
			d.tryRun(layout.NodeID(id))
			d.tryBranches(&old.Nodes[id])
		}
	}
	for id := 1; id < len(old.Nodes); id++ {
		d.compareNode(id)
	}
	d.compareVariables()
	d.compareEventsAndPools()
	return d.found
}

type differ struct {
	*migration
	patch       *patch
	from        *layout.Tree
	runLosses   []string          // by old node: why its run may be lost
	placeLosses map[string]string // by old path: why a parent may lose its place between two children
	found       []Loss
}

// stageTrial migrates an imaginary agent, which fill describes.
func (d *differ) stageTrial(fill func(*oldInstance)) *oldInstance {
	d.batch.Reset()
	d.Starts, d.Losses = d.Starts[:0], d.Losses[:0]
	d.beginAgent(new(store.Agent))
	clear(d.patch.needsAt) // or it would grow with the square of the tree
	old := d.newInstance(d.patch, 1)
	old.isTrial = true
	fill(old)
	d.stageInstance(old)
	return old
}

// addRuns adds the runs of a node and its parents, and returns the node's index or -1.
func (d *differ) addRuns(old *oldInstance, id layout.NodeID, child int, hasChild bool) int {
	if id == 0 {
		return -1
	}
	n := &d.from.Nodes[id]
	parent := d.addRuns(old, n.Parent, int(n.Index), true)
	if n.Kind == layout.FlowKind {
		return parent
	}
	i := old.addRun(int(id), parent)
	if run := &old.runs[i]; n.Data.GraftSlot != "" {
		run.guest = d.newInstance(&patch{tree: new(layout.Tree)}, 2) // whatever is in it goes on
	} else if n.Data.HasBlock() && n.Data.Migrate != nil {
		run.data = codec.Old{Form: old.nodes[id].data, At: reflect.New(n.Data.Type).UnsafePointer()}
		change := layout.ChildChange{Running: child}
		if !hasChild { // so it is about to start that child
			change = layout.ChildChange{Running: -1, HadData: true, NewIndexes: []int{child}, GoOnWith: []int{child}}
		}
		n.Data.Migrate(run.data.At, change)
	}
	return i
}

// tryRun notes what an agent loses that is running an old node, and no child of it.
func (d *differ) tryRun(id layout.NodeID) {
	n := &d.from.Nodes[id]
	if n.Kind < layout.DoKind || len(n.Children) > 0 && !n.Data.RunsWithoutChild && !n.Data.Custom {
		return
	}
	for next := range max(len(n.Children), 1) {
		d.noteTrial(d.stageTrial(func(old *oldInstance) {
			old.last = layout.Running
			d.addRuns(old, id, next, false)
		}))
		if n.Data.Migrate == nil {
			break
		}
	}
}

func (d *differ) noteTrial(old *oldInstance) {
	for i := range old.runs {
		if run := &old.runs[i]; !run.keepsAny && (!run.hasChild || old.nodes[run.node].isCustom) {
			d.runLosses[run.node] = cmp.Or(d.runLosses[run.node], old.reasonFor(run))
		}
	}
	for _, loss := range d.Losses {
		if loss.Kind == LostMemory {
			d.placeLosses[loss.Path] = loss.Reason
		}
	}
	for _, start := range d.Starts {
		if loss, isLoss := start.LossWithoutPlace(); isLoss {
			d.runLosses[start.above] = cmp.Or(d.runLosses[start.above], loss.Reason)
		}
	}
}

// tryBranches notes the runs under an old node that can no longer go on together.
func (d *differ) tryBranches(parent *layout.Node) {
	if parent.Data.Branches < 2 || parent.Data.OneAtATime {
		return
	}
	type place struct {
		old, new  layout.NodeID
		branch    int
		lastOther int // the latest place before it that is of another branch, or -1
	}
	var places []place
	for id := parent.ID + 1; id < parent.End; id++ {
		if n, was := &d.from.Nodes[id], &d.patch.nodes[id]; n.Kind >= layout.DoKind && (len(n.Children) == 0 || n.Data.RunsWithoutChild) && was.obstacle == "" {
			places = append(places, place{id, was.to, d.from.ChildHolding(parent.ID, id), -1})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.new, b.new) })
	t := d.patch.tree
	for i := range places {
		p := &places[i]
		if i > 0 {
			if p.lastOther = i - 1; places[i-1].branch == p.branch {
				p.lastOther = places[i-1].lastOther
			}
		}
		for child := p.new; t.Nodes[child].Parent != 0; child = t.Nodes[child].Parent {
			other, _ := slices.BinarySearchFunc(places, child, func(p place, id layout.NodeID) int { return cmp.Compare(p.new, id) })
			if other--; other >= 0 && places[other].branch == p.branch {
				other = places[other].lastOther
			}
			if up := &t.Nodes[t.Nodes[child].Parent]; other >= 0 && places[other].new >= up.ID && (up.Data.Branches < 2 || up.Data.OneAtATime) {
				d.runLosses[p.old] = cmp.Or(d.runLosses[p.old], hasNoPlaceLeft)
			}
		}
	}
}

func (d *differ) compareNode(id int) {
	p, b := d.patch, d.from.Nodes[id].Data
	n, reason := &p.nodes[id], d.runLosses[id]
	var dropped []string
	if n.obstacle == "" && (b.Custom || b.Claiming != nil) {
		var err error
		if dropped, err = d.converter.Risk(*n.data, p.tree.Nodes[n.to].Data.Type); err != nil {
			reason = cmp.Or(reason, "its runtime data may not convert: "+err.Error())
		}
	}
	if reason != "" {
		d.found = append(d.found, p.lossAt(id, LostRun, reason))
	}
	if dropped != nil {
		d.found = append(d.found, p.lossAt(id, LostField, areGone(dropped)))
	}
	switch {
	case b.Memory.Type != nil && !b.Memory.IsExpendable && n.memoryTo == 0 && b.GraftSlot == "":
		d.found = append(d.found, p.lossAt(id, LostMemory, n.memoryObstacle))
	case b.GraftSlot != "" && n.memoryTo == 0 && d.from.Nodes[id].SlotHolder == layout.NodeID(id):
		d.found = append(d.found, p.lossAt(id, LostGraft, n.memoryObstacle))
	case len(p.missedWrites) > 0:
		reason = d.placeLosses[p.old.Path(id)]
		d.stageTrial(func(old *oldInstance) {
			for remembered := range len(d.from.Nodes[id].Children) + 1 {
				reason = cmp.Or(reason, d.supplyRemembered(old, id, remembered, 0))
			}
		})
		if reason != "" {
			d.found = append(d.found, p.lossAt(id, LostMemory, reason))
		}
	}
}

// compareType notes what a value may lose when its type changes. The new type is nil if the value is gone.
func (d *differ) compareType(kind LossKind, name string, was, is reflect.Type) {
	if is == nil {
		d.found = append(d.found, Loss{Kind: kind, Name: name, Reason: isGone})
		return
	}
	dropped, err := d.converter.Risk(codec.Form{Type: was}, is)
	if err != nil {
		d.found = append(d.found, Loss{Kind: kind, Name: name, Reason: err.Error()})
	}
	if dropped != nil && kind == LostPlaces {
		d.found = append(d.found, Loss{Kind: kind, Name: name, Reason: areGone(dropped)})
	} else if dropped != nil {
		d.found = append(d.found, Loss{Kind: LostField, Name: name, Reason: areGone(dropped)})
	}
}

func (d *differ) compareVariables() {
	for i, s := range d.from.OwnByName {
		if to := d.patch.variables[i].to; to != nil {
			d.compareType(LostVariable, s.FullName, s.Type, to.Type)
		} else if s.Sharing != layout.EventStamp {
			d.compareType(LostVariable, s.FullName, s.Type, nil)
		}
	}
	for _, s := range d.from.Slots {
		if to := retyped(s.Variable, d.from, d.patch.tree); to != nil {
			d.compareType(LostVariable, s.Name, s.Type, to.Type)
		}
	}
}

func (d *differ) compareEventsAndPools() {
	for _, l := range schemaOf(d.from).listeners {
		if to := listenerNamed(d.patch.tree, l.Name); to != nil {
			d.compareType(LostEvent, l.Name, l.Type, to.Type)
		} else {
			d.compareType(LostEvent, l.Name, l.Type, nil)
		}
	}
	for _, was := range poolsOf(d.from) {
		for _, to := range retypedPoolsIn(d.patch.tree, was) {
			d.compareType(LostPlaces, was.Name, was.Type, to.Type)
		}
	}
}
