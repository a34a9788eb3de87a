//go:build race

package race

// IsDetected says whether the program is built with the race detector.
const IsDetected = true
