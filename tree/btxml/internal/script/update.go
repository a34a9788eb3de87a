package script

import (
	"fmt"
	"sync"

	"github.com/kaiware-bt/kaiware/tree"
)

// With workers, every agent sees a shared variable as it was at the start of the frame, so a plain
// kills = kills + n would lose counts. Such an assignment becomes a tree.Var.Update, in two stages:
//
//  1. In the tick, each part that does not read the variable, here n, is evaluated and captured.
//  2. At the end of the frame, the rest is evaluated with those values and the variable's
//     latest value. This stage has no Context: its closures are passed nil.
//
// update_split.go splits the expression, and this file runs the stages.

// A sharedVariable is what assignments need of a group's or the world's variable.
type sharedVariable struct {
	name       string // the same under all the variable's aliases
	newUpdater func() updater
}

// SharedVariable is like [Variable], for a group's or the world's variable. v may be an alias; name is
// the name of the original variable.
func SharedVariable[T any](v tree.Var[T], name string) Symbol {
	s := Variable(v)
	s.shared = &sharedVariable{name, func() updater { return &updaterOf[T]{variable: v} }}
	return s
}

// sharedAssignment compiles the assignment n to a shared variable. The result runs plain, the ordinary
// assignment, when writes take effect at once, and otherwise queues the two stages.
func (cp compiler) sharedAssignment(n *node, to destination, variable *sharedVariable, plain func(*tree.Context)) func(*tree.Context) {
	u := variable.newUpdater()
	s := splitter{compiler: cp, variable: variable.name, latestValue: u.latest(), captured: new([]capturedValue), readers: map[*node]bool{}}
	op, right := n.tokens[0], n.operands[1]
	if !s.findReaders(right) && op.is(":=", "=") {
		return plain
	}
	operand, capture := s.split(right)
	stored, _ := cp.storedValue(op, readSymbol(to.location, to.name, s.latestValue), operand) // cannot fail: the plain assignment has compiled
	var queue func(*tree.Context)
	if obstacle := s.obstacle; obstacle != "" {
		queue = func(c *tree.Context) {
			to.location.fail(c, fmt.Errorf("with workers, %s is changed at the end of the frame, too late for %s; move that to a statement of its own", to.name, obstacle))
		}
	} else {
		queue = u.compile(to, stored, capture, s.captured)
	}
	return func(c *tree.Context) {
		if tree.Internal.WritesWait(c) {
			queue(c)
		} else {
			plain(c)
		}
	}
}

// An updater is an updaterOf[T] for some T.
type updater interface {
	// latest returns the variable as the second stage reads it.
	latest() Symbol
	// compile returns the first stage. The second evaluates stored, which reads from *captured.
	compile(to destination, stored expr, capture captureFunc, captured *[]capturedValue) func(*tree.Context)
}

// An updaterOf runs the two stages of one assignment in a script, for all agents.
type updaterOf[T any] struct {
	variable tree.Var[T]
	result   func(*tree.Context) T
	requests sync.Pool

	// The second stage reads its inputs from here. Worlds on several goroutines may share the tree.
	mutex    sync.Mutex
	old      T
	captured *[]capturedValue
}

// An updateRequest is one agent's assignment, between the two stages.
type updateRequest[T any] struct {
	agent    tree.Agent
	captured []capturedValue
	change   func(T) T // made once, so that queueing it allocates nothing
}

func (u *updaterOf[T]) latest() Symbol { return Accessor(func(*tree.Context) T { return u.old }, nil) }

func (u *updaterOf[T]) compile(to destination, stored expr, capture captureFunc, captured *[]capturedValue) func(*tree.Context) {
	u.result, u.captured = valueAs[T](to, stored), captured
	count := len(*captured)
	u.requests.New = func() any {
		r := &updateRequest[T]{captured: make([]capturedValue, count)}
		r.change = func(old T) T { return u.finish(r, old) }
		return r
	}
	return func(c *tree.Context) {
		r := u.requests.Get().(*updateRequest[T])
		r.agent = c.Self()
		capture(c, r.captured)
		u.variable.Update(c, r.change)
	}
}

// finish is the second stage. A fault leaves the variable as it is.
func (u *updaterOf[T]) finish(r *updateRequest[T], old T) (result T) {
	u.mutex.Lock()
	defer func() {
		u.mutex.Unlock()
		switch cause := recover().(type) {
		case nil:
		case secondStageFault:
			result = old
			tree.Internal.Blame(r.agent, cause.error)
		default:
			panic(cause)
		}
		r.agent = tree.Agent{}
		u.requests.Put(r)
	}()
	u.old, *u.captured = old, r.captured
	return u.result(nil)
}

// A secondStageFault is the panic of a fault in the second stage, which has no Context to fail.
type secondStageFault struct{ error }
