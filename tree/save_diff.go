package tree

import (
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// Diff returns what a migration from old to patched would cost an agent that has it: each node that
// could not go on, and each memory, slot, variable and event that is gone or may not convert. It
// is for a look at a patch before that ships. It leaves out what depends on which nodes are running
// together, as when a Parallel becomes a Sequence. A nil or zero Tree gives none.
func Diff(old, patched *Tree) []Loss {
	if old == nil || patched == nil || old.Len() == 0 || patched.Len() == 0 {
		return nil
	}
	return diff(&old.shape, &patched.shape)
}

func diff(old, patched *layout.Tree) (losses []Loss) {
	p, converter := livePatch(old, patched), newConverter()
	for id := 1; id < len(p.nodes); id++ {
		n, b := &p.nodes[id], old.Nodes[id].Data
		if reason := p.riskToRun(id, converter); reason != "" {
			losses = append(losses, p.lossAt(id, LostRun, reason))
		}
		switch {
		case b.Memory.Type == nil || b.Memory.IsExpendable || n.memoryTo != 0:
		case b.GraftSlot == "":
			losses = append(losses, p.lossAt(id, LostMemory, n.memoryObstacle))
		case old.Nodes[id].SlotHolder == layout.NodeID(id):
			losses = append(losses, p.lossAt(id, LostGraft, n.memoryObstacle))
		}
	}
	check := func(kind LossKind, name string, was layout.Signature, is *layout.Signature) {
		if is == nil {
			losses = append(losses, Loss{Kind: kind, Name: name, Reason: isGone})
		} else if err := converter.Risk(codec.Form{Type: was.Type}, is.Type); err != nil {
			losses = append(losses, Loss{Kind: kind, Name: name, Reason: err.Error()})
		}
	}
	for i, s := range old.OwnByName {
		if to := p.variables[i].to; to != nil {
			check(LostVariable, s.FullName, s.Signature, &to.Signature)
		} else if s.Sharing != layout.EventStamp {
			check(LostVariable, s.FullName, s.Signature, nil)
		}
	}
	for _, s := range old.Slots {
		if to := retyped(s.Variable, old, patched); to != nil {
			check(LostVariable, s.Name, s.Signature, &to.Signature)
		}
	}
	for _, l := range schemaOf(old).listeners {
		if to := listenerNamed(patched, l.Name); to != nil {
			check(LostEvent, l.Name, l.Signature, &to.Signature)
		} else {
			check(LostEvent, l.Name, l.Signature, nil)
		}
	}
	return losses
}

// riskToRun says why the run of an old node may not go on, if so. It says nothing of a built-in
// parent, whose run matters only as that of the nodes under it.
func (p *patch) riskToRun(id int, converter *codec.Converter) string {
	n, was := &p.nodes[id], p.old.Node(id)
	switch {
	case n.layout.Role <= savefile.Instant || was.Children > 0 && !was.IsCustom():
		return ""
	case n.obstacle != "" || !was.IsCustom():
		return n.obstacle
	}
	if err := converter.Risk(*n.data, p.tree.Nodes[n.to].Data.Type); err != nil {
		return "its runtime data may not convert: " + err.Error()
	}
	for child := range p.old.Children(id) {
		if p.hasOtherIndex(child) && n.layout.Data != "{}" && was.Children > 1 {
			return "a child has moved, and its data may hold that child's index"
		}
	}
	return ""
}
