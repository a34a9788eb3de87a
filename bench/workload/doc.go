// Package workload defines the benchmarks' work apart from any engine: a crowd
// of agents, a few trees as plain data, and the checksum that every correct
// engine must reach.
//
// # The crowd
//
// Each agent is a donburi entity with a [Body] of two numbers. Phase is fixed
// and scattered, so that neighbours take different branches. Sum starts at zero
// and records, in order, all that the agent's leaves do. Every agent ticks once
// a frame, frames count from zero and last one [Step], and a tree that has
// ended begins anew in the next frame. A crowd's checksum is the total of its
// Sums, wrapped to 32 bits.
//
// # The nodes
//
// To record k is to set Sum to Sum*31 + k.
//
//   - When(k, p) succeeds for 16 frames in every 16*p, and fails in the rest.
//     Phase and k choose which frames.
//   - Do(k) records k and succeeds.
//   - Work(k, n) records k on each of n + Phase%4 ticks, and succeeds on the
//     last. An abort loses its count.
//   - Sleep(d) succeeds once d of game time has passed.
//
// A Sequence or Fallback returns to the child that was running, and passes from
// one child to the next within a tick. Their reactive forms begin every tick at
// the first child, and abort a running child that they no longer reach.
//
// # The trees
//
//	guard   a typical game tree: two reactive interruptions above a routine
//	patrol  long work in a sequence of four legs, 37 nodes
//	big     the same with 128 legs, 1,153 nodes: does a tree's size cost anything?
//	decide  a choice among eight, made from the root in every frame
//	asleep  one step and then an hour's sleep: the cost of only waiting
//
// [All] spells them out.
//
// # The unit
//
// Times are given in queries, so that they carry from one machine to another.
// One query is the time per entity of a donburi Query.Each over a crowd of the
// same size, whose callback fetches the Body and records 1. Tree engines reach
// the Body as a game would, by Body.Get in every call of a leaf.
package workload
