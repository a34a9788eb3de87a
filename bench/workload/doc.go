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
// The other nodes do what kaiware's of the same names do, with times in whole
// frames. An AlertService stores [BodyData.Alert] in the agent's variable alert,
// and Calm holds while that is zero.
//
// # The trees
//
//	guard     a typical game tree: two reactive interruptions above a routine
//	patrol    long work in a sequence of four legs, 37 nodes
//	big       the same with 128 legs, 1,153 nodes: does a tree's size cost anything?
//	decide    a choice among eight, made from the root in every frame
//	asleep    one step and then an hour's sleep: the cost of only waiting
//	priority  the decisions of guard, made by a Priority
//	sentry    a Priority with a Service, a variable, a Cooldown and a Timeout
//	wrapped   patrol under four parents that never step in
//	squad     groups of eight that change state on each other's events
//	courier   waits for an event, and then for a place: most agents are asleep
//
// [All] spells them out, except for two. courier is
//
//	Sequence(Do(1), WaitForEvent(arrived), Claim(docks, Phase % (agents/8), Sleep(3 frames)), Do(2))
//
// with two places for each key. Before frame f, the game sends arrived to each agent i with i%16 == f%16,
// and the time includes that. squad is:
//
//	StateMachine
//	  State patrol, on spotted to fight
//	    SimpleParallel
//	      Graft, filled with Repeat(Forever, Sequence(Do(6), Work(7,20), Work(8,10)))
//	      Sequence
//	        Work(1,4), When(1,32)
//	        Sequence(threat = 24, send spotted), skipped if threat > 0
//	  State fight, on cleared to patrol
//	    KeepRunningUntilFailure(Utility with a margin of 0.1)
//	      scored 1 if When(2,4), else 0: Sequence(Do(4), Work(5,6))
//	      scored 0.5, while not When(3,16): SubTree with its own ammo, a Sequence of
//	        Sequence(Work(2,8), ammo = 3), skipped if ammo > 0
//	        Repeat(2, Work(3,3))
//	        ammo -= 1, threat -= 1
//	        send cleared, skipped if threat > 0
//
// The variable threat belongs to the group, and events go to the whole group.
//
// # The unit
//
// Times are given in queries, so that they carry from one machine to another.
// One query is the time per entity of a donburi Query.Each over a crowd of the
// same size, whose callback fetches the Body and records 1. Tree engines reach
// the Body as a game would, in every call of a leaf: by tree.Component in kaiware, and otherwise by Body.Get.
package workload
