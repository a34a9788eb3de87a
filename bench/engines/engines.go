// Package engines runs the workloads in four ways: on kaiware, written in Go
// and loaded from XML; on the textbook tree of objects for each agent; and as
// hand-written state machines, which mark the practical limit.
package engines

import "github.com/kaiware-bt/kaiware/bench/harness"

// All returns the engines, kaiware first.
func All() []harness.Engine { return []harness.Engine{kaiware, kaiwareXML, objects, machine} }
