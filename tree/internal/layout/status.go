package layout

// A Status is a tree.Status. Its numbers are part of the save format.
type Status uint8

// The statuses, as package tree describes them.
const (
	Idle Status = iota
	Running
	Success
	Failure
	Skipped
	Aborted
)

// IsFinished reports whether s is Success or Failure.
func (s Status) IsFinished() bool { return s == Success || s == Failure }
