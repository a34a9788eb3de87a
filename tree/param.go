package tree

import (
	"fmt"
	"time"
)

// A DurationParam is a duration for a built-in node: a constant, or a function
// that the node calls. (The int is there for an untyped constant such as 0.)
// It must not be negative.
type DurationParam interface {
	time.Duration | int | func(*Context) time.Duration
}

// An IntParam is a count for a built-in node: a constant, or a function that
// the node calls.
type IntParam interface {
	int | func(*Context) int
}

// A param is a built-in node's parameter, in whichever form it was given.
type param[T comparable] struct {
	constant T
	read     func(*Context) T // nil for a constant
	check    func(T) error    // nil if every value will do
}

// newParam turns a constructor's argument into a param of the node s.
func newParam[T comparable, P any](s *spec, arg P, check func(T) error) param[T] {
	p := param[T]{check: check}
	switch arg := any(arg).(type) {
	case T:
		p.constant = arg
		s.params = append(s.params, fmt.Sprint(arg))
		if check != nil {
			err := check(arg)
			s.require(err == nil, "%v", err)
		}
	case func(*Context) T:
		p.read = arg
		s.params = append(s.params, "func")
		s.require(arg != nil, "a function that it was given is nil")
	}
	return p
}

func durationParam[P DurationParam](s *spec, arg P) param[time.Duration] {
	if n, ok := any(arg).(int); ok {
		return durationParam(s, time.Duration(n))
	}
	return newParam(s, arg, func(d time.Duration) error {
		if d < 0 {
			return fmt.Errorf("the duration %v is negative", d)
		}
		return nil
	})
}

func (p *param[T]) isConstant() bool { return p.read == nil }

// get returns the value. A bad one aborts the agent, with an error.
func (p *param[T]) get(c *Context) T {
	if p.read == nil {
		return p.constant
	}
	value := p.read(c)
	c.stopIfEnded()
	if p.check != nil {
		if err := p.check(value); err != nil {
			c.Fail(err)
		}
	}
	return value
}
