package tree

import (
	"reflect"
	"sync"
)

// VariableTest returns test with the promise that it only reads variables, with Get: it changes nothing,
// and looks at no component, time, event, or slice or map that is changed in place. Such a test
// is not repeated until a variable has been written, so an agent can sleep under a [Case] that
// watches it, in a [WaitUntil], and so on. It is noticed in the very tick that it would be anyway.
//
// A Var[bool], and a script without sensors or calls of the game's functions, count as such a test already.
func VariableTest(test func(*Context) bool) func(*Context) bool {
	if test == nil {
		return nil
	}
	return wrap(wrapper{test: test, readsOnlyVariables: true})
}

// A wrapper is a test with something that is said about it. It passes for a plain function, and
// programs that are not traced call the test itself.
type wrapper struct {
	test               func(*Context) bool
	readsOnlyVariables bool
	reading            string // if not empty, the name under which a trace shows its answer
}

// wrap returns a wrapper as a function. All its results share their code, which is how they are known.
//
//go:noinline
func wrap(w wrapper) func(*Context) bool {
	return func(c *Context) bool {
		switch {
		case c.unwrapped != nil:
			*c.unwrapped = w
			return false
		case w.reading != "":
			return Reading(c, w.reading, w.test(c))
		}
		return w.test(c)
	}
}

var wrapperCode = reflect.ValueOf(wrap(wrapper{})).Pointer()

// wrapperOf undoes wrap. For any other function, it returns the zero wrapper.
func wrapperOf(test func(*Context) bool) wrapper {
	if test == nil || reflect.ValueOf(test).Pointer() != wrapperCode {
		return wrapper{}
	}
	c := unwrappers.Get().(*Context)
	defer unwrappers.Put(c)
	test(c)
	return *c.unwrapped
}

var unwrappers = sync.Pool{New: func() any { return &Context{unwrapped: new(wrapper)} }}

func isVariableTest(test func(*Context) bool) bool { return wrapperOf(test).readsOnlyVariables }
