package tree

import "reflect"

// VariableTest returns test with the promise that it only reads variables, with Get: it changes nothing,
// and looks at no component, time, event, or slice or map that is changed in place. Such a test
// is not repeated until a variable has been written, so an agent can sleep under a [Case] that
// watches it, in a [WaitUntil], and so on. It is noticed in the very tick that it would be anyway.
//
// A Var[bool], and a script without sensors or calls of the game's functions, count as such a test already.
//
//go:noinline
func VariableTest(test func(*Context) bool) func(*Context) bool {
	if test == nil {
		return nil
	}
	return func(c *Context) bool { return test(c) }
}

// All the results of VariableTest share their code, which is how they are known.
var variableTestCode = reflect.ValueOf(VariableTest(func(*Context) bool { return false })).Pointer()

func isVariableTest(test func(*Context) bool) bool {
	return test != nil && reflect.ValueOf(test).Pointer() == variableTestCode
}
