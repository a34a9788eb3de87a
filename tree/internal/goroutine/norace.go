//go:build !race

package goroutine

// RaceDetector says whether the program is built with the race detector.
const RaceDetector = false
