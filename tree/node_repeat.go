package tree

import (
	"fmt"
	"reflect"
)

// Forever is the number of cycles or attempts that means no limit.
const Forever = -1

// Repeat runs child until it has succeeded so many times, and then succeeds: at
// once for 0, and never for [Forever]. It passes on Failure and Skipped.
//
// A child that had been running starts its next cycle in the same tick. One
// that succeeds in the tick it began waits for the next, so a frame always
// ends. The count is read on every tick.
func Repeat[N IntParam](cycles N, child Node) Node {
	return loop("Repeat", Success, cycles, child)
}

// RetryUntilSuccessful is [Repeat] with Success and Failure exchanged: it runs
// child until that succeeds, and fails once it has failed so many times. It also
// reads the count after each failure.
func RetryUntilSuccessful[N IntParam](attempts N, child Node) Node {
	return loop("RetryUntilSuccessful", Failure, attempts, child)
}

// A loopRun is the runtime data of a loop. Saves and snapshots have only its first field.
type loopRun struct {
	done  int
	limit int // as it was last read
}

func (run *loopRun) goesOn() bool { return run.limit == Forever || run.done < run.limit }

// loop runs child until it has returned the status again a number of times.
func loop[N IntParam](name string, again Status, times N, child Node) Node {
	var limit param[int]
	begin := func(c *Context, run *loopRun) move {
		run.limit = limit.get(c)
		if run.goesOn() {
			return toChild(0)
		}
		return returning(again)
	}
	s := decoratorSpec(name, child, control{
		start:  func(c *Context) move { return begin(c, newData[loopRun](c)) },
		resume: func(c *Context) move { return begin(c, dataOf[loopRun](c)) },
		poll:   func(c *Context, _ int) move { return begin(c, dataOf[loopRun](c)) },
		childEnded: func(c *Context, _ int, result Status, instant bool) move {
			if result != again {
				return returning(result)
			}
			run := dataOf[loopRun](c)
			run.done++
			if again == Failure || limit.isConstant() { // a restore leaves the limit at zero
				run.limit = limit.get(c)
			}
			switch {
			case !run.goesOn():
				return returning(again)
			case instant:
				return returning(Running)
			}
			return toChild(0)
		},
	})
	keepData[loopRun](s, nil)
	s.behavior.Type = reflect.TypeFor[int]() // invariant: that is the first field
	setDetail(s, func(run *loopRun) (string, Time) { return fmt.Sprint("round ", run.done+1), 0 })
	limit = newParam(s, times, func(n int) error {
		if n < Forever {
			return fmt.Errorf("the count %d is negative, and only -1 (Forever) may be", n)
		}
		return nil
	})
	s.behavior.IsEndless = limit.isConstant() && limit.constant == Forever
	if !limit.isConstant() {
		s.behavior.control.polling = pollEveryTick
	}
	return s.node()
}
