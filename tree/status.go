package tree

import "strconv"

// A Status is what became of a node in a tick.
type Status uint8

// A hook returns Running, Success, Failure or Skipped. The other two come only
// from the engine.
const (
	// Idle is the status of what has not been ticked yet.
	Idle Status = iota
	// Running asks for another tick.
	Running
	// Success ends a run that did its job.
	Success
	// Failure ends a run that could not.
	Failure
	// Skipped ends a run that did nothing. Sequences and fallbacks alike move
	// on to their next child.
	Skipped
	// Aborted is the end of a run that was cut short.
	Aborted
)

var statusNames = [...]string{"Idle", "Running", "Success", "Failure", "Skipped", "Aborted"}

// String returns the name of the constant.
func (s Status) String() string {
	if int(s) < len(statusNames) {
		return statusNames[s]
	}
	return "Status(" + strconv.Itoa(int(s)) + ")"
}

// finished reports whether s is Success or Failure.
func (s Status) finished() bool { return s == Success || s == Failure }

func successIf(ok bool) Status {
	if ok {
		return Success
	}
	return Failure
}
