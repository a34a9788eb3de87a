// Package goroutine tells goroutines apart.
package goroutine

import (
	"runtime"
	"sync"
)

var buffers = sync.Pool{New: func() any { return new([32]byte) }}

// ID returns the number of the calling goroutine, as a stack trace shows it. That takes a few
// microseconds.
func ID() (id uint64) {
	buffer := buffers.Get().(*[32]byte)
	defer buffers.Put(buffer)
	for _, digit := range buffer[len("goroutine "):runtime.Stack(buffer[:], false)] {
		if digit < '0' || digit > '9' {
			break
		}
		id = 10*id + uint64(digit-'0')
	}
	return id
}
