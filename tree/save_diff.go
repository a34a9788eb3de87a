package tree

import (
	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
)

// Diff returns what a migration from old to patched would cost an agent that has it: each node that
// could not go on, and each memory, slot, variable and event that is gone or may not convert. It
// is for a look at a patch before that ships. It leaves out what depends on which nodes are running
// together, as when a Parallel becomes a Sequence. A nil or zero Tree gives none.
func Diff(old, patched *Tree) (losses []Loss) {
	if old == nil || patched == nil || old.Len() == 0 || patched.Len() == 0 {
		return nil
	}
	p, converter := livePatch(old, patched), newConverter()
	for id := 1; id < len(p.nodes); id++ {
		n, b := &p.nodes[id], old.nodes[id].behavior
		if reason := p.riskToRun(id, converter); reason != "" {
			losses = append(losses, p.lossAt(id, LostRun, reason))
		}
		switch {
		case b.memory.typ == nil || b.memory.isExpendable || n.memoryTo != 0:
		case b.graftSlot == "":
			losses = append(losses, p.lossAt(id, LostMemory, n.memoryObstacle))
		case old.info[id].slotHolder == nodeID(id):
			losses = append(losses, p.lossAt(id, LostGraft, n.memoryObstacle))
		}
	}
	check := func(kind LossKind, name string, was signature, is *signature) {
		if is == nil {
			losses = append(losses, Loss{Kind: kind, Name: name, Reason: isGone})
		} else if err := converter.Risk(codec.Form{Type: was.typ}, is.typ); err != nil {
			losses = append(losses, Loss{Kind: kind, Name: name, Reason: err.Error()})
		}
	}
	for i, s := range old.ownByName {
		if to := p.variables[i].to; to != nil {
			check(LostVariable, s.fullName, s.signature, &to.signature)
		} else if s.sharing != eventStamp {
			check(LostVariable, s.fullName, s.signature, nil)
		}
	}
	for _, s := range old.slots {
		if to := retyped(s.variable, old, patched); to != nil {
			check(LostVariable, s.name, s.signature, &to.signature)
		}
	}
	for _, l := range old.schema().listeners {
		if to := patched.listenerNamed(l.name); to != nil {
			check(LostEvent, l.name, l.signature, &to.signature)
		} else {
			check(LostEvent, l.name, l.signature, nil)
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
	if err := converter.Risk(*n.data, p.tree.nodes[n.to].behavior.data); err != nil {
		return "its runtime data may not convert: " + err.Error()
	}
	for child := range p.old.Children(id) {
		if p.hasOtherIndex(child) && n.layout.Data != "{}" && was.Children > 1 {
			return "a child has moved, and its data may hold that child's index"
		}
	}
	return ""
}
