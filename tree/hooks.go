package tree

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
)

// MaxDataSize is the most runtime data that one node can have, in bytes.
const MaxDataSize = 16 << 10

// Hooks are the life of a node whose runtime data is an S. The data is zeroed
// when a run starts and freed when it ends, so a hook must not keep the pointer.
type Hooks[S any] struct {
	// OnInitialize starts a run, just before its first Update. It may be nil.
	OnInitialize func(c *Context, s *S)

	// Update does one tick's work. Any status but Running ends the run.
	Update func(c *Context, s *S) Status

	// OnTerminate ends a run, exactly once, after the node's children have
	// ended. It is given Update's result, or Aborted. It may be nil.
	OnTerminate func(c *Context, s *S, how Status)
}

// A behavior is a node's hooks with the type of their data erased, and the
// shape of the block that holds that data: the data, then the branches.
type behavior struct {
	initialize func(*Context, unsafe.Pointer)
	update     func(*Context, unsafe.Pointer) Status
	terminate  func(*Context, unsafe.Pointer, Status)

	// beforeTerminate, if not nil, is called before the node's children are ended,
	// and may still run nodes. A sweep does not call it.
	beforeTerminate func(*Context, unsafe.Pointer, Status)

	// discard, if not nil, lets go of what runtime data holds outside the heap, when a
	// restore drops it without any hook. Such data is not shown in snapshots.
	discard func(unsafe.Pointer) (later func())

	// control is the steps of a control, which has no hook but terminate. If it has
	// data but no block, derive fills in the data that goes with a running child.
	control *control
	derive  func(child int, to unsafe.Pointer)

	// migrate, if not nil, fits a built-in parent's data to its children in a patched tree, and
	// reports whether it could. The data is zero if the parent is new.
	migrate func(data unsafe.Pointer, change childChange) bool

	inOrder    uint16 // how many of its first children it runs one after another
	oneAtATime bool   // whether only one of its branches may be running
	custom     bool   // whether the hooks and their data are a user's

	isUninterruptible bool
	claiming          *claiming           // of a node that claims a place
	waitsFor          func(*Context) bool // the VariableTest that it is running until, if any

	// subject names what a built-in's data is about, such as a pool. It means nothing for another.
	subject string

	// show, if not nil, returns what snapshots show in place of the data.
	show func(data unsafe.Pointer) any

	// detail, if not nil, gives the Detail and the Until of a RunningNode.
	detail func(data unsafe.Pointer) (string, Time)

	graftSlot  string // of a Graft node
	memory     memory
	data       reflect.Type
	class      alloc.Class
	branches   int // how many children can be running at once
	branchesAt uintptr
}

// A childChange is what a migration has made of a node's children.
type childChange struct {
	running  int              // the child that is, or -1
	goOnWith []int            // for each old child, the new one to go on with, or -1
	places   []int            // for each old child, the new one that it is in, or -1
	hadData  bool             // whether the data is an old node's, and not zero
	results  [Aborted + 1]int // how many branches have each status
}

// current returns the running child or else the one to go on with in place of an old one, or -1.
func (c childChange) current(old int) int {
	if c.running < 0 && old < len(c.goOnWith) {
		return c.goOnWith[old]
	}
	return c.running
}

// placeOf returns the new child that an old one is in, or -1.
func (c childChange) placeOf(old int) int {
	if uint(old) < uint(len(c.places)) {
		return c.places[old]
	}
	return -1
}

// migrateData sets the node's migrate. Invariant: S is the type of its runtime data.
func migrateData[S any](s *spec, migrate func(*S, childChange) bool) {
	s.behavior.migrate = func(data unsafe.Pointer, change childChange) bool { return migrate((*S)(data), change) }
}

// detailData sets the node's detail. Invariant: its runtime data begins with an S.
func detailData[S any](s *spec, detail func(*S) (string, Time)) {
	s.behavior.detail = func(data unsafe.Pointer) (string, Time) { return detail((*S)(data)) }
}

// detailDeadline is detailData for a node whose data is the Time at which something happens.
func detailDeadline(s *spec, what string) {
	detailData(s, func(at *Time) (string, Time) { return what, notZero(*at) })
}

// stateful describes a node that runs hooks, and up to so many children at once.
func stateful[S any](name string, hooks Hooks[S], branches int) *spec {
	// Invariant: the engine passes these only blocks that begin with an S, and
	// a *S is passed just as an unsafe.Pointer is. The cast saves a call a tick.
	s := newSpec(statefulKind, name)
	s.behavior = &behavior{
		initialize: *(*func(*Context, unsafe.Pointer))(unsafe.Pointer(&hooks.OnInitialize)),
		update:     *(*func(*Context, unsafe.Pointer) Status)(unsafe.Pointer(&hooks.Update)),
		terminate:  eraseTerminate(hooks.OnTerminate),
		data:       reflect.TypeFor[S](),
		branches:   branches,
		oneAtATime: branches == 1,
	}
	s.require(hooks.Update != nil, "its Update hook is nil")
	s.layOut()
	return s
}

// eraseTerminate is the cast of stateful for an OnTerminate, with the same invariant.
func eraseTerminate[S any](hook func(*Context, *S, Status)) func(*Context, unsafe.Pointer, Status) {
	return *(*func(*Context, unsafe.Pointer, Status))(unsafe.Pointer(&hook))
}

// hasBlock reports whether the node keeps runtime data in the heap while it runs.
func (b *behavior) hasBlock() bool { return b.class.Size() > 0 }

// layOut works out the node's block.
func (s *spec) layOut() {
	b := s.behavior
	block := b.data
	if block.Size() > MaxDataSize {
		s.require(false, "its runtime data, a %v, takes %d bytes and the limit is %d; keep the bulk in a slice or a component",
			block, block.Size(), MaxDataSize)
		return
	}
	if b.branches > 0 {
		block = reflect.StructOf([]reflect.StructField{
			{Name: "Data", Type: b.data},
			{Name: "Branches", Type: reflect.ArrayOf(b.branches, reflect.TypeFor[branch]())},
		})
		b.branchesAt = block.Field(1).Offset
	}
	var err error
	b.class, err = alloc.ClassOf(block)
	s.require(err == nil, "has %d children, and room to run %d at once; put them in groups",
		b.branches, (alloc.MaxSize-b.branchesAt)/unsafe.Sizeof(branch{}))
}

// A memory is the type of what a node remembers, if it does.
type memory struct {
	typ   reflect.Type
	class alloc.Class

	isExpendable bool // whether losing it in a patch is not worth telling

	migrate func(memory unsafe.Pointer, change childChange) // like that of a behavior; may be nil
}

func memoryOf[M any]() memory {
	class, _ := alloc.ClassOf(reflect.TypeFor[M]()) // they are all small
	return memory{typ: reflect.TypeFor[M](), class: class}
}
