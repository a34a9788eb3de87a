package tree

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree/internal/codec"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/savefile"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// ErrNoAgent says that a handle reaches nobody: its entity is gone or has no BTAgent, or the system is closed.
var ErrNoAgent = persist.ErrNoAgent

// ErrQueueFull says that an agent missed an event because too many were waiting: see [QueueLimit].
var ErrQueueFull = store.ErrQueueFull

// ErrDeadlock says that a [Claim] has failed, since it would have waited for ever.
var ErrDeadlock = errors.New("deadlock")

// Why a save cannot be restored, besides alloc.ErrHeapFull.
var (
	// ErrDamagedSave says that data is cut short or altered, or is no save.
	ErrDamagedSave = codec.ErrDamaged
	// ErrNewerSave says that a save needs a later release of this module.
	ErrNewerSave = savefile.ErrNewer
	// ErrTreeChanged says that a tree or a data type has changed since the save, so that
	// something would be lost. [Migrate] accepts that.
	ErrTreeChanged = persist.ErrTreeChanged
)

var errZeroTree = errors.New("the Tree is a zero Tree; get one from Compile")

// An AgentError is something that went wrong for one agent, such as a panic in a hook, an invalid status or
// parameter, a full heap or a [Context.Fail]. A fault in a tick is not a Failure, so no node reacts to it: the
// agent is aborted, and starts again on its next tick.
type AgentError struct {
	Entity donburi.Entity
	Path   string  // of the node, if one is to blame
	Node   NodeRef // that node, for a fault in a tick or a deadlock
	Err    error
	Stack  []byte // of a panic, or else nil
}

// Error names the entity, the node and the cause, followed by any stack.
func (e *AgentError) Error() string {
	text := fmt.Sprintf("tree: %v: ", e.Entity)
	if e.Path != "" {
		text += e.Path + ": "
	}
	text += e.Err.Error()
	if e.Stack != nil {
		text += "\n" + string(e.Stack)
	}
	return text
}

// Unwrap returns the cause.
func (e *AgentError) Unwrap() error { return e.Err }

func panicError(value any) error {
	if err, ok := value.(error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %v", value)
}

// withHint explains the commonest panic in a hook, since all that donburi says of
// a missing component is that an index is out of range.
func withHint(err error, stack []byte) error {
	if bytes.Contains(stack, []byte("/donburi.(*Entry).Component(")) || bytes.Contains(stack, []byte("/column.Columns.Get(")) {
		return fmt.Errorf("%w; does the entity have that component?", err)
	}
	return err
}
