// Bench times kaiware beside a tree of objects per agent and a hand-written
// state machine, and prints a table. Package workload describes the trees and
// the unit, the query. A wrong checksum is an error, and no table is printed.
//
//	go run ./bench
//	go run ./bench -agents 100000 -engines kaiware,machine
//	go run ./bench -workloads guard -engines kaiware -rounds 200 -cpuprofile cpu.prof
//
// The same runs are Go benchmarks, though not interleaved:
//
//	go test -bench . ./bench
package main

import (
	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
)

func main() { harness.Main(engines.All()) }
