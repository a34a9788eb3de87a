// Package releasetest checks that the engine behaves as the first release did. It holds only tests.
//
// A seed gives a scenario: random trees, a few agents, and a game that interferes
// between frames. Playing it gives a trace of every hook call and of each agent's
// state after each frame. testdata holds the hashes of the release's traces, and
// saves that the release made in mid-run.
// A change to the scenarios would
// make those useless. To find where a seed differs, compare what this prints with what it prints on
// a commit that passes:
//
//	go test ./tree/internal/releasetest -run Show -v -seed SEED
//
// # The rule
//
// The same hooks are called in the same order with the same arguments, apart from
// ticks that a WakeAt had declined. An engine may make or omit those as it likes, so:
//
//   - A hook that has called WakeAt(t) logs, draws and changes nothing before t,
//     unless its event arrives or its child ends.
//   - Tests and parameter functions never call WakeAt.
//   - History and tick counts do show such ticks, so the scenarios that record them
//     wake every agent before every frame.
//
// Hooks decide by c.Rand and by state that a save carries, and the game by the seed
// and the frame number, so that a restored run can be repeated.
//
// # Left out
//
// Async depends on real time, and the use of the heap is the engine's own business.
// In these cases the release is at fault, and later versions may differ:
//
//   - an interval that is set more than once;
//   - a slot name that stands in two places;
//   - Into for one event in both a host and its graft, or in two grafts;
//   - Into in a graft that can be ticked twice in one tick;
//   - events for a Once agent that has finished;
//   - a change of Tree between trees whose defaults differ;
//   - steps between zero and a millisecond;
//   - an OnError that does more than log.
//
// Some runs have no hash, since a Utility's choice fails in them, or a state ends after it has sent
// its agent an event. Both now mean something else. Their saves must still open and play on.
//
// The release also let a function of a built-in parent, such as a Service's, tick that parent's
// child, and let a Case's or a While's test abort it. Those are now reported as faults.
package releasetest
