package workbench

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	maxTasks    = 64
	taskTimeout = 2 * time.Second
)

// A task is work that waits for a system to be between frames.
type task struct {
	do      func() error
	isTaken atomic.Bool // by the system, or by the caller who gives up
	done    chan error
}

// call runs do on the system's goroutine, and waits for that. If the system does not get round to it, it
// is never run.
func (s *system) call(do func() error) error {
	t := &task{do: do, done: make(chan error, 1)}
	timeout := time.After(taskTimeout)
	select {
	case s.tasks <- t:
		select {
		case err := <-t.done:
			return err
		case <-timeout:
		case <-s.workbench.closed: // perhaps by the system's goroutine, which then waits for this one
		}
	case <-timeout:
	}
	if t.isTaken.Swap(true) {
		return <-t.done
	}
	return refuse(http.StatusServiceUnavailable, "the game has not called Update or Step for %v, so nothing was done", taskTimeout)
}

// runTasks runs those that are waiting, and reports whether there were any.
func (s *system) runTasks() bool {
	waiting := len(s.tasks)
	for range waiting {
		if t := <-s.tasks; !t.isTaken.Swap(true) {
			s.addViewers() // its page may have opened just now
			t.run()
		}
	}
	return waiting > 0
}

// run keeps a panic, such as one in the game's own UnmarshalText, from ending the game.
func (t *task) run() {
	var err error
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the game panicked: %v", cause)
		}
		t.done <- err
	}()
	err = t.do()
}
