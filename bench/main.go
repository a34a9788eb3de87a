// Bench times kaiware beside a tree of objects per agent and a hand-written
// state machine, and prints a table. Package workload describes the trees and
// the unit, the query. A wrong checksum is an error, and no table is printed.
//
//	go run ./bench
//	go run ./bench -agents 100000 -engines kaiware,machine
//	go run ./bench -workloads guard -engines kaiware -rounds 200 -cpuprofile cpu.prof
//	go run ./bench -chart speed.svg
//
// The engines are:
//
//	kaiware      trees written in Go, whose leaves call tree.Component
//	kaiware-xml  the same trees loaded from XML, whose leaves also read their ports
//	kaiware-get  the trees in Go, with leaves that call donburi's Get
//	objects      a tree of objects for each agent, with leaves that call Get
//	machine      a hand-written state machine, which calls Get once a frame for each component
//
// All the chosen workloads and engines take a turn in every round, so any two rows
// can be compared.
//
// The subcommand nodes prints the cost of each built-in node, as Markdown:
//
//	go run ./bench nodes
//	go run ./bench nodes -only 'Cooldown|Timeout'
//
// To count instructions, run one engine with -untimed for two numbers of frames,
// and take the difference.
//
//	go build -o /tmp/bench ./bench
//	perf stat -e instructions /tmp/bench -untimed -engines kaiware -workloads guard -frames 100
//
// Under valgrind, also set GODEBUG=asyncpreemptoff=1.
//
// Four subcommands run kaiware at scale; each lists its flags with -h:
//
//	go run ./bench million   # a million agents in one world
//	go run ./bench rooms     # 1,000 worlds of 20 agents, on all cores
//	go run ./bench churn     # 1,000 agents spawned and removed in every frame
//	go run ./bench rough     # beside the machine: after churn, in 16 archetypes, and with three components
//
// The comparison with other libraries is in bench/peers, and that of workers in bench/crowds.
//
// The table's runs are also Go benchmarks, though not interleaved:
//
//	go test -bench . ./bench
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/nodes"
	"github.com/kaiware-bt/kaiware/bench/scale"
)

func main() {
	if len(os.Args) < 2 || strings.HasPrefix(os.Args[1], "-") {
		harness.Main(engines.All(), false)
		return
	}
	if err := subcommand(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func subcommand(name string, args []string) error {
	switch name {
	case "nodes":
		return nodes.Run(os.Stdout, args)
	default:
		return scale.Run(os.Stdout, name, args)
	}
}
