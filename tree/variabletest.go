package tree

import (
	"reflect"
	"sync"
)

// VariableTest returns test with the promise that it only reads variables, with Get: it changes nothing,
// and looks at no component, time, event, or slice or map that is changed in place. Such a test
// is not repeated until a variable has been written, so an agent can sleep under a [Case] that
// watches it, in a [WaitUntil], and so on. It is noticed in the very tick that it would be anyway.
// It serves as well for the score of a [Scored], and the key of a [Claim].
//
// A Var, and a script without sensors or calls of the game's functions, count as such a test already.
func VariableTest[T any](test func(*Context) T) func(*Context) T {
	if test == nil {
		return nil
	}
	return wrap(wrapper[T]{test: test, readsOnlyVariables: true})
}

// A wrapper is a test with something that is said about it. It passes for a plain function, and
// programs that are not traced call the test itself.
type wrapper[T any] struct {
	test               func(*Context) T
	readsOnlyVariables bool
	reading            string // if not empty, the name under which a trace shows its answer
}

// wrap returns a wrapper as a function. All its results share their code, which is how they are known.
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

// wrapperCode returns the code of the results of wrap.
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
