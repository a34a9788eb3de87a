package tree

import "fmt"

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

// loop runs child until it has given the result again a number of times.
func loop[N IntParam](name string, again Status, times N, child Node) Node {
	var limit param[int]
	s := decorator(name, child, Hooks[int]{Update: func(c *Context, done *int) Status {
		for n := limit.get(c); n == Forever || *done < n; {
			instant := !c.isRunning(0)
			if status := c.TickChild(0); status != again {
				if limit.isConstant() {
					c.WakeAt(Never)
				}
				return status
			}
			*done++
			if again == Failure {
				n = limit.get(c)
			}
			if instant && (n == Forever || *done < n) {
				return Running
			}
		}
		return again
	}})
	limit = newParam(s, times, func(n int) error {
		if n < Forever {
			return fmt.Errorf("the count %d is negative, and only -1 (Forever) may be", n)
		}
		return nil
	})
	return s.node()
}
