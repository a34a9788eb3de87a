// Bench times kaiware beside a tree of objects per agent and a hand-written
// state machine, and prints a table. Package workload describes the trees and
// the unit, the query. A wrong checksum is an error, and no table is printed.
//
//	go run ./bench
//	go run ./bench -agents 100000 -engines kaiware,machine
//	go run ./bench -workloads guard -engines kaiware -rounds 200 -cpuprofile cpu.prof
//	go run ./bench -chart speed.svg
//
// Three subcommands run kaiware at scale; each lists its flags with -h:
//
//	go run ./bench million   # a million agents in one world
//	go run ./bench rooms     # 1,000 worlds of 20 agents, on all cores
//	go run ./bench churn     # 1,000 agents spawned and removed in every frame
//
// The comparison with other libraries is in bench/peers.
//
// The table's runs are also Go benchmarks, though not interleaved:
//
//	go test -bench . ./bench
package main

import (
	"os"
	"strings"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/scale"
)

func main() {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		scale.Main(os.Args[1], os.Args[2:])
		return
	}
	harness.Main(engines.All())
}
