//go:build !race

// Package goroutine says whether goroutines are watched for races.
package goroutine

// RaceDetector says whether the program is built with the race detector.
const RaceDetector = false
