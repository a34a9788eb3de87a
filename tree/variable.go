package tree

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A Var is a typed variable of the blackboard. It holds no value itself: each
// agent, group or world has its own, which starts as the Var's default.
//
// A variable is known by its name and type, so Go code and tree files, or two
// trees that one agent runs in turn, share those that they name alike.
//
// A tree must declare the variables that its hooks use: pass them to [Compile],
// [Node.Uses] or [SubTree]. Those given to built-in nodes declare themselves.
type Var[T any] struct{ v *variable }

// NewVar returns a variable of which each agent has its own. Each also gets its
// own copy of the slices and maps in the default.
func NewVar[T any](name string, initial T) Var[T] { return newVar(name, initial, perAgent) }

// NewGroupVar returns a variable that agents with the same Group share.
func NewGroupVar[T any](name string, initial T) Var[T] { return newVar(name, initial, perGroup) }

// NewWorldVar returns a variable that all the agents of a world share.
func NewWorldVar[T any](name string, initial T) Var[T] { return newVar(name, initial, perWorld) }

// A sharing says who has a value of a variable.
type sharing uint8

const (
	perAgent sharing = iota
	perGroup
	perWorld
	eventStamp // like perAgent, but for when an event last came
)

func (s sharing) isShared() bool { return s == perGroup || s == perWorld }

// A variable is a Var with its type erased.
type variable struct {
	signature
	id      identity
	initial unsafe.Pointer // to the default, of type typ
	zero    unsafe.Pointer // to the zero value
	deep    bool           // whether the default has slices or maps to copy
	class   alloc.Class    // of a block that holds it alone

	assign  func(to, from unsafe.Pointer)
	unshare func(unsafe.Pointer) // gives a value slices and maps of its own

	// update applies the func(T) T of an Update to the value that a crowd shares.
	update func(change any, of Crowd)
}

func newVar[T any](name string, initial T, sharing sharing) Var[T] {
	v := &variable{signature: signature{name, reflect.TypeFor[T](), sharing}, initial: unsafe.Pointer(&initial), zero: unsafe.Pointer(new(T))}
	v.id, v.assign, v.unshare = v.identity(), value.Assigner(v.typ), value.Unsharer(v.typ)
	if sharing.isShared() {
		sharedSignatures.LoadOrStore(v.signature, sharedCount.Add(1))
	}
	v.update = func(change any, of Crowd) {
		old, _ := Var[T]{v}.Read(of) // the caller has made sure of the block
		changed := change.(func(T) T)(old)
		if p, err := of.locateShared(v, true); err == nil {
			*(*T)(p) = changed
		}
	}
	v.deep = value.Unshare(v.valueAt(v.initial))
	v.class, _ = alloc.ClassOf(v.typ) // check reports one that is too large
	return Var[T]{v}
}

var errZeroVar = errors.New("a variable is the zero Var; make it with NewVar")

func (v *variable) check() error {
	switch {
	case v == nil:
		return errZeroVar
	case v.typ.Size() > MaxDataSize:
		return fmt.Errorf("variable %q takes %d bytes and the limit is %d; keep the bulk in a slice", v.name, v.typ.Size(), MaxDataSize)
	}
	return nil
}

// valueAt returns the variable's value at p. Invariant: p points to a typ.
func (v *variable) valueAt(p unsafe.Pointer) reflect.Value { return value.At(v.typ, p) }

// bit is the variable's bit in a set that errs on the side of yes.
func (v *variable) bit() uint32 { return 1 << (v.id.hash % 32) }

// hasChanged reports whether the value at p differs from the default that it was reset to.
func (v *variable) hasChanged(p unsafe.Pointer) bool {
	return !value.Same(v.valueAt(p), v.valueAt(v.initial))
}

// reset gives the variable at p its default.
func (v *variable) reset(p unsafe.Pointer) {
	v.assign(p, v.initial)
	if v.deep {
		value.Unshare(v.valueAt(p))
	}
}

// Name returns the variable's name.
func (v Var[T]) Name() string {
	if v.v == nil {
		return ""
	}
	return v.v.name
}

// With returns the same variable with another default, to declare it with.
func (v Var[T]) With(initial T) Var[T] {
	if v.v == nil {
		return v
	}
	return newVar(v.v.name, initial, v.v.sharing)
}

// Get returns the value that the current node sees.
func (v Var[T]) Get(c *Context) T {
	// Invariant, here and below: a variable's slot has the variable's type.
	return *(*T)(c.variable(v.v, false))
}

// Set changes the value that the current node sees. Like an assignment, it copies no slice or map.
func (v Var[T]) Set(c *Context, value T) {
	*(*T)(c.variable(v.v, true)) = value
}

// Update sets the variable to what change makes of its value. Use it for a shared variable that
// several agents change, such as a count: with Config.Workers they all Get the value from the
// start of the frame, so only the last Set would count.
//
// With Workers, change is called at the end of the frame for a shared variable, and must not use
// the Context.
func (v Var[T]) Update(c *Context, change func(old T) T) {
	if !c.updateLater(v.v, change) {
		v.Set(c, change(v.Get(c)))
	}
}

// Read is Get for code outside the tree. It reads an agent's variable as its
// root sees it, also before its first tick, and a shared one through any of the
// agents that share it or through their [Crowd].
func (v Var[T]) Read(from Target) (T, error) {
	p, err := read(from, v.v)
	if err != nil {
		var zero T
		return zero, err
	}
	return *(*T)(p), nil
}

// Write is Set for code outside the tree: see [Var.Read]. Writing an agent's
// variable to a [Crowd] sets it for every member whose tree declares it. Each gets
// its own copy of the value's slices and maps.
func (v Var[T]) Write(to Target, value T) error {
	return write(to, v.v, func(p unsafe.Pointer) { *(*T)(p) = value })
}

// setCopy is Set for a value that others may hold too. The variable gets slices and maps of its own.
func (v Var[T]) setCopy(c *Context, value T) {
	p := c.variable(v.v, true)
	*(*T)(p) = value
	v.v.unshare(p)
}
