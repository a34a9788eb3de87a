// Package engines runs the workloads on kaiware, written in Go, loaded from XML
// and with donburi's Get in place of tree.Component; on the textbook tree of objects for each agent; and as
// hand-written state machines, which mark the practical limit.
package engines

import "github.com/kaiware-bt/kaiware/bench/harness"

// All returns the engines, kaiware first.
func All() []harness.Engine {
	return []harness.Engine{kaiware, kaiwareXML, kaiwareGet, objects, machine}
}

// Kaiware returns the engine whose trees are written in Go.
func Kaiware() harness.Engine { return kaiware }

// Machine returns the hand-written state machines.
func Machine() harness.Engine { return machine }
