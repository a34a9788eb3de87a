// Package tree describes, compiles and runs behavior trees.
//
// Describe a tree with the constructors, which return a [Node], and flatten it
// with [Compile]. The [Tree] never changes and serves any number of agents. A
// node has runtime data only while it runs.
//
// The [Runner] is not for games. A game adds a systems.BehaviorSystem to its
// world, and gives entities a components.BTAgent.
//
// # Build a tree
//
//   - Write a leaf: [Action], [Do], [Condition], [Script]. Its hooks reach their
//     agent and its world through a [Context].
//   - Do things in order: [Sequence], [SequenceWithMemory], [AsyncSequence].
//   - Try alternatives: [Fallback], [AsyncFallback], [TryCatch].
//   - Interrupt for something that matters more: [Priority], [Utility], [UtilityWith],
//     [ReactiveSequence], [ReactiveFallback]. Finish first: [Uninterruptible].
//   - Go from state to state: [StateMachine], [StateMachineWith].
//   - Branch: [IfThenElse], [WhileDoElse], [Switch].
//   - Do things at once: [Parallel], [ParallelAll], [SimpleParallel], [Service],
//     [StaggeredService].
//   - Leave it to chance: [RandomFallback], [RandomSequence], [Chance].
//   - Wait: [Sleep], [RandomSleep], [Delay], [WaitUntil], [WaitForEvent],
//     [WaitForEventIf].
//   - Take turns with other agents: [NewPool], [Claim], [TryClaim], [ClaimAny], [ErrDeadlock].
//   - Set limits: [Timeout], [Cooldown], [NamedCooldown], [RunOnce].
//   - Loop: [Repeat], [RetryUntilSuccessful], [KeepRunningUntilFailure], [ForEach].
//   - Change a result: [Inverter], [ForceSuccess], [ForceFailure].
//   - Guard a node: [Precondition], [Node.SkipIf], [Node.While], [Node.Post].
//   - Work off the frame: [Async].
//   - Write a node with children: [Composite], [Decorator].
//
// # Remember and communicate
//
//   - Keep a value: [NewVar], [NewGroupVar], [NewWorldVar], [SubTree].
//   - Change a shared one: [Var.Update].
//   - Give each agent its own duration or count: [DurationParam], [IntParam].
//   - Send a message: [NewEvent], [Event.Send], [SendEvent].
//   - Get it through a busy queue: [Event.KeepLatest], [Event.Urgent], [QueueLimit].
//   - Act on one: [Event.Received], [Event.Into], [EventWithin], [StateMachine].
//   - Reach the world: [Context.Entry], [Component], [Context.Lookup], [Context.Despawn],
//     [Context.Defer], [Env].
//
// # Steer agents from the game
//
//   - Reach one or many: [Agent], [Crowd], [Var.Read], [Var.Write].
//   - Run another tree for a while: [Graft], [Agent.Graft].
//   - Tick less: [Context.WakeAt], [VariableTest], [Agent.SetInterval], [Agent.Pause].
//   - Reuse an entity from a pool: [Agent.Reset].
//
// # Save and restore
//
//   - One agent: [Agent.AppendSave], [Agent.Restore]. For all of them, use the
//     system's SaveAll and RestoreAll.
//   - Into another world: [MapEntities], [WithGrafts].
//   - Find what cannot be saved, in a test: [Tree.CheckSavable].
//
// # Survive a patch
//
//   - Let a save go on in a changed tree, even if something is lost: [Migrate]. For running
//     agents, use the system's Migrate.
//   - Help it: [Node.WithID], [Upgrader].
//   - Learn what cannot go on: [Loss], [Diff].
//
// # See what is going on
//
//   - In a tree: [Tree.String], [Tree.Node], [Node.Named].
//   - In one agent: [Agent.Running], [Agent.Inspect], [Agent.Watch], [Agent.Trace], [Log].
//   - In all of them: [Probe], [Stats].
//   - When something goes wrong: [AgentError], [Context.Fail].
package tree
