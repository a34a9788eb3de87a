package tree

import (
	"reflect"
	"sync"
)

// VariableTest returns test with the promise that it only reads variables, with [Var.Get]. It must change
// nothing, and look at no component, time or event, nor at a slice or map that is changed in place. The engine
// cannot check that, and a test that breaks the promise misses changes.
//
// Such a test is not repeated until a variable has been written, so an agent can sleep under a [Case] or a
// [When] that watches it, in a [WaitUntil], and so on. A change is noticed in the same tick as it would be
// otherwise. It also serves as the score of a [Scored], and the key of a [Claim].
//
// A Var, and a script without sensors or calls of the game's functions, count as such a test already.
func VariableTest[T any](test func(*Context) T) func(*Context) T {
	if test == nil {
		return nil
	}
	return wrap(wrapper[T]{test: test, readsOnlyVariables: true})
}

// A wrapper attaches facts to a test, in a form that still passes for a plain function. Programs that are not
// traced call the test itself.
type wrapper[T any] struct {
	test               func(*Context) T
	readsOnlyVariables bool
	reading            string // if not empty, the name under which a trace shows its answer
}

// wrap returns a wrapper as a function. All such functions share one code pointer, by which wrapperOf
// recognizes them.
//
//go:noinline
func wrap[T any](w wrapper[T]) func(*Context) T {
	return func(c *Context) (answer T) {
		switch {
		case c.runner == nil: // so wrapperOf is asking
			c.unwrapped = &w
			return answer
		case w.reading != "":
			return Reading(c, w.reading, w.test(c))
		}
		return w.test(c)
	}
}

// wrapperOf undoes wrap. For any other function, it returns the zero wrapper.
func wrapperOf[T any](test func(*Context) T) wrapper[T] {
	if test == nil || reflect.ValueOf(test).Pointer() != wrapperCode[T]() {
		return wrapper[T]{}
	}
	c := unwrappers.Get().(*Context)
	defer unwrappers.Put(c)
	test(c)
	return *c.unwrapped.(*wrapper[T])
}

// wrapperCode returns the code pointer that all results of wrap[T] share.
func wrapperCode[T any]() uintptr {
	code, isKnown := wrapperCodes.Load(reflect.TypeFor[T]())
	if !isKnown {
		code = reflect.ValueOf(wrap(wrapper[T]{})).Pointer()
		wrapperCodes.Store(reflect.TypeFor[T](), code)
	}
	return code.(uintptr)
}

var wrapperCodes sync.Map

var unwrappers = sync.Pool{New: func() any { return new(Context) }}

func isVariableTest[T any](test func(*Context) T) bool { return wrapperOf(test).readsOnlyVariables }
