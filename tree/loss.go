package tree

import (
	"fmt"

	"github.com/yohamta/donburi"
)

// A Loss is something that an agent had before a migration, and that could not go on. See
// Config.OnLoss and [Diff].
type Loss struct {
	Entity donburi.Entity // Null for a shared variable, and in a Diff
	Kind   LossKind

	Name   string // of the node, variable or event; for a graft, of its tree
	Path   string // of the node in the old tree, if there is one to name
	ID     string // that node's stable id, if it had one
	Reason string

	// Value is the runtime data of your own node, a variable's value or an event's payload. It can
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
)

// String returns "run", "memory", "variable", "event" or "graft".
func (k LossKind) String() string {
	if k > LostGraft {
		return fmt.Sprintf("LossKind(%d)", k)
	}
	return [...]string{"run", "memory", "variable", "event", "graft"}[k]
}

// String returns the loss as a line for a log, without its entity.
func (l Loss) String() string {
	if l.Path == "" {
		return fmt.Sprintf("%v %q: %s", l.Kind, l.Name, l.Reason)
	}
	return fmt.Sprintf("%v of %s: %s", l.Kind, l.Path, l.Reason)
}
