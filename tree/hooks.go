package tree

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/store"
)

// MaxDataSize is the most runtime data that one node can have, in bytes.
const MaxDataSize = layout.MaxDataSize

// Hooks are the functions of a node whose runtime data is an S. Each agent has its own data, which is zeroed
// when a run starts and freed when it ends, so a hook must not keep the pointer. One tree serves all agents, so
// keep an agent's state in the data, a component or a [Var], never in a closure.
type Hooks[S any] struct {
	// OnInitialize starts a run, just before its first Update. It may be nil.
	OnInitialize func(c *Context, s *S)

	// Update does one tick's work. Any status but Running ends the run.
	Update func(c *Context, s *S) Status

	// OnTerminate ends a run, exactly once, after the node's children have ended. It is given Update's result,
	// or Aborted, whatever cut the run short. Only a restore drops a run without calling it. It may be nil.
	OnTerminate func(c *Context, s *S, how Status)
}

// A behavior is a node's hooks, with the type of their data erased.
type behavior struct {
	layout.Data

	initialize func(*Context, unsafe.Pointer)
	update     func(*Context, unsafe.Pointer) Status
	terminate  func(*Context, unsafe.Pointer, Status)

	// beforeTerminate, if not nil, is called before the node's children are ended,
	// and may still run nodes. A sweep does not call it.
	beforeTerminate func(*Context, unsafe.Pointer, Status)

	control  *control            // nil unless the node is a control, whose only hook is terminate
	waitsFor func(*Context) bool // a VariableTest whose turning true ends the node's wait; may be nil

	// show, if not nil, returns what snapshots show in place of the data.
	show func(data unsafe.Pointer) any

	// detail, if not nil, gives the Detail and the Until of a RunningNode.
	detail func(data unsafe.Pointer) (string, Time)
}

// migrateData sets the node's layout.Data.Migrate. Invariant: S is the type of its runtime data.
func migrateData[S any](s *spec, migrate func(*S, layout.ChildChange) bool) {
	s.behavior.Migrate = func(data unsafe.Pointer, change layout.ChildChange) bool { return migrate((*S)(data), change) }
}

// setDetail sets the node's behavior.detail, which debuggers show. Invariant: its runtime data begins with an
// S.
func setDetail[S any](s *spec, detail func(*S) (string, Time)) {
	s.behavior.detail = func(data unsafe.Pointer) (string, Time) { return detail((*S)(data)) }
}

// setDeadlineDetail is setDetail for a node whose data is the Time at which something happens.
func setDeadlineDetail(s *spec, what string) {
	setDetail(s, func(at *Time) (string, Time) { return what, notZero(*at) })
}

// stateful describes a node that runs hooks. branches is how many of its children can be running at once.
func stateful[S any](name string, hooks Hooks[S], branches int) *spec {
	// Invariant: the engine passes these only blocks that begin with an S, and
	// a *S is passed just as an unsafe.Pointer is. The cast saves a call a tick.
	s := newSpec(layout.StatefulKind, name)
	s.behavior = &behavior{
		initialize: *(*func(*Context, unsafe.Pointer))(unsafe.Pointer(&hooks.OnInitialize)),
		update:     *(*func(*Context, unsafe.Pointer) Status)(unsafe.Pointer(&hooks.Update)),
		terminate:  eraseTerminate(hooks.OnTerminate),
		Data:       layout.Data{Type: reflect.TypeFor[S](), Branches: branches, OneAtATime: branches == 1},
	}
	s.require(hooks.Update != nil, "its Update hook is nil")
	s.layOut()
	return s
}

// eraseTerminate casts an OnTerminate to take an untyped pointer, as stateful does for the other hooks.
func eraseTerminate[S any](hook func(*Context, *S, Status)) func(*Context, unsafe.Pointer, Status) {
	return *(*func(*Context, unsafe.Pointer, Status))(unsafe.Pointer(&hook))
}

// layOut works out the class of the node's block, and where its branches lie in it.
func (s *spec) layOut() {
	b := s.behavior
	block := b.Type
	if block.Size() > MaxDataSize {
		s.require(false, "its runtime data, a %v, takes %d bytes and the limit is %d; keep the bulk in a slice or a component",
			block, block.Size(), MaxDataSize)
		return
	}
	if b.Branches > 0 {
		block = reflect.StructOf([]reflect.StructField{
			{Name: "Data", Type: b.Type},
			{Name: "Branches", Type: reflect.ArrayOf(b.Branches, reflect.TypeFor[store.Branch]())},
		})
		b.BranchesAt = block.Field(1).Offset
	}
	var err error
	b.Class, err = alloc.ClassOf(block)
	s.require(err == nil, "has %d children, and room to run %d at once; put them in groups",
		b.Branches, (alloc.MaxSize-b.BranchesAt)/unsafe.Sizeof(store.Branch{}))
}

func memoryOf[M any]() layout.Memory {
	class, _ := alloc.ClassOf(reflect.TypeFor[M]()) // they are all small
	return layout.Memory{Type: reflect.TypeFor[M](), Class: class}
}
