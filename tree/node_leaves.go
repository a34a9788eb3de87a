package tree

import "github.com/kaiware-bt/kaiware/tree/internal/layout"

// Action is a leaf that may take many ticks, and has an S as its runtime data
// while it does. S is any type of up to [MaxDataSize] bytes.
func Action[S any](name string, hooks Hooks[S]) Node {
	s := stateful(name, hooks, 0)
	s.behavior.Custom = true
	return s.node()
}

// Do is a leaf with no runtime data. It returns what do returns, and is not
// told when it is aborted.
func Do(name string, do func(*Context) Status) Node {
	s := newSpec(layout.DoKind, name)
	s.do = do
	s.require(do != nil, "its function is nil")
	return s.node()
}

// Condition is a leaf that succeeds if test is true, and otherwise fails.
func Condition(name string, test func(*Context) bool) Node {
	s := instantSpec(name, test)
	s.isTest = true
	s.require(test != nil, "its function is nil")
	return s.node()
}

// instantSpec describes a leaf that succeeds or fails at once.
func instantSpec(name string, succeeds func(*Context) bool) *spec {
	s := newSpec(layout.ConditionKind, name)
	s.test = succeeds
	return s
}

// AlwaysSuccess is a leaf that succeeds.
func AlwaysSuccess() Node {
	return instantSpec("AlwaysSuccess", func(*Context) bool { return true }).node()
}

// AlwaysFailure is a leaf that fails.
func AlwaysFailure() Node {
	return instantSpec("AlwaysFailure", func(*Context) bool { return false }).node()
}

// Script is a leaf that calls code and succeeds.
func Script(code func(*Context)) Node {
	s := instantSpec("Script", func(c *Context) bool { code(c); return true })
	s.require(code != nil, "its function is nil")
	return s.node()
}

// ScriptCondition is a leaf that succeeds if test is true, and otherwise fails.
func ScriptCondition[B BoolParam](test B) Node {
	s := newSpec(layout.ConditionKind, "ScriptCondition")
	s.test, s.isTest = testOf(boolParam(s, test)), true
	return s.node()
}

// SetBlackboard is a leaf that reads value, stores it in v with slices and maps of its own, and succeeds.
func SetBlackboard[T any, P Param[T]](v Var[T], value P) Node {
	s := newSpec(layout.ConditionKind, "SetBlackboard", v.Name())
	source := newParam[T](s, value, nil)
	s.test = func(c *Context) bool { v.setCopy(c, source.get(c)); return true }
	s.useVariable(v.v, layout.Repeats)
	return s.node()
}

// WaitUntil is a leaf that is running until test is true, and then succeeds. It
// reads test on every tick, unless that is a [VariableTest].
func WaitUntil[B BoolParam](test B) Node {
	s := newSpec(layout.DoKind, "WaitUntil")
	holds := testOf(boolParam(s, test))
	wait := waitUntilTrue(s, holds)
	s.isTest = true
	s.do = func(c *Context) Status {
		if c.askAbout(question{child: ownTest}, holds) {
			return Success
		}
		wait(c)
		return Running
	}
	return s.node()
}
