package tree

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// A control is the behavior of a built-in parent that runs one child at a time, such
// as Timeout or Priority. It does not tick its children. It is a few steps, each of
// which returns a move, and the engine calls them only when they have something to
// decide. While a child runs, a tick goes straight to the running leaf.
//
// A node needs only some of the steps.
type control struct {
	// start begins a run. If the node has runtime data, this is where it calls
	// newData, once it knows that it will run on. Nil goes to the first child.
	start func(c *Context) move

	// resume is called on each tick after one in which the node itself returned Running, with no child running.
	// A node that can return Running must have it.
	resume func(c *Context) move

	// tests returns the conditions to repeat on every tick while a child runs. When one of them no longer lets
	// the child go on, testChanged is called with its index in whileFalse, or -1 for whileTrue. question
	// describes a test for traces.
	tests       func(child int) childTests
	testChanged func(c *Context, child, test int) move
	question    func(child, test int) question

	// poll is called before the tick of a running child, as often as polling says, and
	// before any tests.
	poll    func(c *Context, child int) move
	polling polling

	// deadline, if not nil, returns a time past which the agent must not sleep while a child runs.
	deadline func(c *Context) Time

	// childEnded is called with the result of a child. instant says that the child ended in the tick it began.
	// Nil passes the result on.
	childEnded func(c *Context, child int, result Status, instant bool) move

	// startAbove takes the place of start when a migration puts the node above a running child.
	// Its runtime data is there already, and zero. Nil leaves it so.
	startAbove func(c *Context)

	// writeAgain repeats the running node's writes to variables, when a migration has left those variables
	// without values. It may be nil.
	writeAgain func(c *Context)

	// compile is for a control that needs no steps, since it is only tests and jumps. It returns its first instruction.
	compile func(parentAssembler) *instruction
}

// A question identifies a test in a trace.
type question struct {
	child int    // the child that the test is about, or ownTest
	name  string // for a node with several tests
}

const ownTest = -1

// childTests are the conditions under which a child goes on, in the order of testing.
type childTests struct {
	whileFalse []func(*Context) bool
	whileTrue  func(*Context) bool // may be nil
}

// polling says when a control's poll is called.
type polling uint8

const (
	noPolling     polling = iota
	pollEveryTick         // which keeps the agent awake
	pollOnWrites          // in every tick and every recheck, but the agent may sleep, as under a VariableTest
	pollOnEvents          // in each tick in which events arrive
	pollWhenWoken         // like pollOnEvents, and also in the tick after the agent has been woken, restored or migrated
	pollWhenDue           // once Now reaches its deadline: its runtime data, which is a Time. See setDeadline.
)

// A move is what a control does next: tick a child, or return a status.
type move struct {
	child  int
	status Status // Idle if the move is to tick child
}

// toChild is the move that ticks child i, after aborting any other.
func toChild(i int) move { return move{child: i} }

// returning is the move that returns a status. Any status but Running ends the node's run, and aborts a running
// child. Return Running only while no child is running.
func returning(status Status) move { return move{status: status} }

// endNextTick is a status that only childEnded returns. The child stays the current one for one more tick, so
// that the control is polled before it ends: see delayChildEnd.
const endNextTick = Aborted

// controlSpec describes a control that needs no runtime data.
func controlSpec(name string, steps control) *spec {
	s := newSpec(layout.ControlKind, name)
	s.behavior = &behavior{control: &steps, Data: layout.Data{Type: reflect.TypeFor[struct{}](), RunsWithoutChild: steps.resume != nil}}
	return s
}

// decoratorSpec is controlSpec for a node with one child.
func decoratorSpec(name string, child Node, steps control) *spec {
	s := controlSpec(name, steps)
	s.children, s.behavior.InOrder = []Node{child}, 1
	return s
}

// keepData gives a control an S as its runtime data: see newData. terminate, if not
// nil, is its OnTerminate, and is called only for a run that has made the data.
func keepData[S any](s *spec, terminate func(*Context, *S, Status)) {
	s.behavior.Type, s.behavior.terminate = reflect.TypeFor[S](), eraseTerminate(terminate)
	s.require(s.behavior.control.polling != pollWhenDue || s.behavior.Type == reflect.TypeFor[Time](), "its deadline is no Time")
	s.layOut()
}

// deriveData is for a control whose whole state is which child is running, but which has data in the save
// format. derive computes that data for saves and snapshots. An S has no pointers.
func deriveData[S any](s *spec, derive func(child int) S) {
	s.behavior.Type = reflect.TypeFor[S]()
	s.require(s.behavior.Type.Size() <= 8, "its derived data takes more than 8 bytes")
	s.behavior.Derive = func(child int, to unsafe.Pointer) { *(*S)(to) = derive(child) }
}
