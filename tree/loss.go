package tree

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
)

// A Loss is something that an agent had before a migration, and that could not go on. See
// Config.OnLoss and [Diff].
type Loss struct {
	Entity donburi.Entity // Null for a shared variable, and in a Diff
	Kind   LossKind

	Name   string // of the node, variable, event or pool; for a graft, of its tree
	Path   string // of the node in the old tree, if there is one to name
	ID     string // the stable id of that node, if it had one
	Reason string

	// Value is the runtime data of your own node, a variable's value, an event's payload or a pool's key. It can
	// be read with [ReadOld] until OnLoss returns.
	Value OldValue
}

// A LossKind says what was lost.
type LossKind uint8

// The kinds of loss.
const (
	LostRun      LossKind = iota // a running node
	LostMemory                   // what a node remembered between runs, such as a cooldown
	LostVariable                 // a written value; the variable has its default, if it still exists
	LostEvent                    // a waiting event
	LostGraft                    // the tree in a slot
	LostField                    // a field that was not zero, of a value that is otherwise kept
	LostPlaces                   // a key's number of places, from Pool.SetPlaces
)

// String returns "run", "memory", "variable", "event", "graft", "field" or "places".
func (k LossKind) String() string { return persist.LossKind(k).String() }

// String returns the loss as a line for a log, without its entity.
func (l Loss) String() string {
	return (&persist.Loss{Kind: persist.LossKind(l.Kind), Name: l.Name, Path: l.Path, Reason: l.Reason}).String()
}

// lossOf converts persist's form of a loss to the exported form.
func lossOf(l *persist.Loss, converter *codec.Converter) Loss {
	loss := Loss{Entity: l.Entity, Kind: LossKind(l.Kind), Name: l.Name, Path: l.Path, ID: l.ID, Reason: l.Reason}
	if l.Value.Form != nil {
		loss.Value = OldValue{value: l.Value, converter: converter}
	}
	return loss
}

// Diff returns all that a migration from old to patched could cost an agent, at whichever node it is. Use it to
// check a patch before it ships. A built-in parent that ends only because a node under it does is left out. A
// nil or zero Tree gives no losses.
func Diff(old, patched *Tree) (losses []Loss) {
	if old == nil || patched == nil || old.Len() == 0 || patched.Len() == 0 {
		return nil
	}
	for _, l := range persist.Diff(&old.shape, &patched.shape, newConverter()) {
		losses = append(losses, lossOf(&l, nil))
	}
	return losses
}
