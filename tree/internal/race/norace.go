//go:build !race

// Package race says whether the race detector is on.
package race

// IsDetected says whether the program is built with the race detector.
const IsDetected = false
