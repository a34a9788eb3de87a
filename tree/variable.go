package tree

import (
	"reflect"
	"unsafe"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
	"github.com/kaiware-bt/kaiware/tree/internal/persist"
	"github.com/kaiware-bt/kaiware/tree/internal/value"
)

// A Var is a typed variable of the blackboard. It holds no value itself: each agent, group or world has its
// own, which starts as the Var's default.
//
// A variable is known by its name and type. So Go code and tree files share the variables that they name alike,
// as do two trees that one agent runs in turn.
//
// A tree must declare the variables that its hooks use: pass them to [Compile], [Node.Uses] or [SubTree]. A
// variable that is given to a built-in node needs no declaring. Using an undeclared variable aborts the agent
// with an error.
//
// When an agent gets another tree or is restored, a written variable keeps its value, and any other takes the
// new default. A variable is written by Set, Update, Write or [Event.Into], even with a value equal to the
// default. A change in place to its slices or maps counts too, for as long as they differ from the default.
type Var[T any] struct{ v *layout.Variable }

// NewVar returns a variable with a separate value for each agent. Each agent also gets its own copy of the
// slices and maps in the default. The value lasts until the agent goes, is reset, or gets a tree that does not
// declare the variable.
func NewVar[T any](name string, initial T) Var[T] { return newVar(name, initial, layout.PerAgent) }

// NewGroupVar returns a variable that agents with the same Group share. A group's value lasts until
// [Crowd.Forget], even with no members left.
func NewGroupVar[T any](name string, initial T) Var[T] { return newVar(name, initial, layout.PerGroup) }

// NewWorldVar returns a variable that all the agents of a world share. Its value lasts until [Crowd.Forget] is
// called on everyone.
func NewWorldVar[T any](name string, initial T) Var[T] { return newVar(name, initial, layout.PerWorld) }

func newVar[T any](name string, initial T, sharing layout.Sharing) Var[T] {
	v := &layout.Variable{Signature: layout.Signature{Name: name, Type: reflect.TypeFor[T](), Sharing: sharing}, Initial: unsafe.Pointer(&initial), Zero: unsafe.Pointer(new(T))}
	v.ID, v.Assign, v.Unshare = v.Identity(), func(to, from unsafe.Pointer) { *(*T)(to) = *(*T)(from) }, value.Unsharer(v.Type)
	if sharing.IsShared() {
		persist.NoteShared(v.Signature)
	}
	v.Change = func(change any, p unsafe.Pointer) { *(*T)(p) = change.(func(T) T)(*(*T)(p)) }
	v.DefaultNeedsCopy = value.Unshare(v.ValueAt(v.Initial))
	v.Class, _ = alloc.ClassOf(v.Type) // check reports one that is too large
	return Var[T]{v}
}

// Name returns the variable's name.
func (v Var[T]) Name() string {
	if v.v == nil {
		return ""
	}
	return v.v.Name
}

// With returns the same variable with another default, to declare it with.
func (v Var[T]) With(initial T) Var[T] {
	if v.v == nil {
		return v
	}
	return newVar(v.v.Name, initial, v.v.Sharing)
}

// Get returns the value that the current node sees.
func (v Var[T]) Get(c *Context) T {
	// Invariant, here and below: a variable's slot has the variable's type.
	return *(*T)(c.variable(v.v))
}

// Set changes the value that the current node sees. Like an assignment, it copies no slice or map.
//
// With Config.Workers, a write to a group's or the world's variable waits for the end of the frame, so even
// this agent's Get gives the old value until then: see [Var.Update]. Hooks must not change such a variable's
// slices or maps in place.
func (v Var[T]) Set(c *Context, value T) {
	*(*T)(c.variableToWrite(v.v)) = value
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

// Read is Get for code outside the tree. It reads an agent's variable as its root sees it, also before its
// first tick, and a shared one through any of the agents that share it or through their [Crowd].
//
// It returns an error if the agent is gone or its tree does not declare an agent's variable, or if the crowd
// has no single value of it. With Config.Workers, a hook cannot read another agent.
func (v Var[T]) Read(from Target) (T, error) {
	p, err := read(from, v.v)
	if err != nil {
		var zero T
		return zero, err
	}
	return *(*T)(p), nil
}

// Write is Set for code outside the tree: see [Var.Read]. Writing an agent's variable to a [Crowd] sets it for
// every member whose tree declares it. Each gets its own copy of the value's slices and maps. With
// Config.Workers, a hook's write to anything but its own agent's variable waits for the end of the frame.
func (v Var[T]) Write(to Target, value T) error {
	return write(to, v.v, func(p unsafe.Pointer) { *(*T)(p) = value })
}

// setCopy is Set for a value that others may hold too. The variable gets slices and maps of its own.
func (v Var[T]) setCopy(c *Context, value T) {
	p := c.variableToWrite(v.v)
	*(*T)(p) = value
	v.v.Unshare(p)
}
