package btxml

const (
	switchDescription = "Compares a value with each case on every tick, and runs the child of the first that is equal, or else the last child."
	loopDescription   = "Runs its child for each item of a list, one item a tick. It fails as soon as the child does."
)

// descriptions say what each built-in node does. docs/reference.md is made from them.
var descriptions = map[string]string{
	"Sequence":           "Runs its children in order, until one fails. It succeeds if none does.",
	"Fallback":           "Tries its children in order, until one succeeds. It fails if none does.",
	"AsyncSequence":      "A Sequence that waits for the next tick after a child that ends in the tick it began.",
	"AsyncFallback":      "A Fallback that waits for the next tick after a child that ends in the tick it began.",
	"SequenceWithMemory": "An AsyncSequence that, after a failure or an abort, goes on with the child that it had reached.",
	"ReactiveSequence":   "A Sequence that starts from its first child on every tick, so that an earlier one can interrupt a later one.",
	"ReactiveFallback":   "A Fallback that starts from its first child on every tick, so that an earlier one can interrupt a later one.",
	"IfThenElse":         "Runs its first child, and then the second if that succeeded, or else the third. Without a third it fails.",
	"WhileDoElse":        "An IfThenElse that asks its first child again on every tick, and changes branch with the answer.",
	"Switch2":            switchDescription,
	"Switch3":            switchDescription,
	"Switch4":            switchDescription,
	"Switch5":            switchDescription,
	"Switch6":            switchDescription,
	"TryCatch":           "Runs all but its last child as a Sequence. If that fails, it runs the last child, and then fails.",
	"Parallel":           "Runs all its children at once, until enough have succeeded or failed. It then aborts the others.",
	"ParallelAll":        "Runs all its children at once, and lets each finish.",

	"Inverter":                "Turns its child's success into failure, and its failure into success.",
	"ForceSuccess":            "Succeeds once its child has finished, either way.",
	"ForceFailure":            "Fails once its child has finished, either way.",
	"KeepRunningUntilFailure": "Runs its child again and again, and fails when that does.",
	"Repeat":                  "Runs its child until that has succeeded so many times. It fails as soon as the child does.",
	"RetryUntilSuccessful":    "Runs its child again after a failure, up to so many attempts.",
	"RunOnce":                 "Lets its child finish once for each agent, and never runs it again.",
	"Timeout":                 "Gives its child so long to finish. It then aborts the child, and fails.",
	"Delay":                   "Waits, and then runs its child.",
	"Precondition":            "Runs its child if a script is true. It does not test again while the child runs.",
	"LoopInt":                 loopDescription,
	"LoopBool":                loopDescription,
	"LoopDouble":              loopDescription,
	"LoopString":              loopDescription,

	"AlwaysSuccess":   "Succeeds at once.",
	"AlwaysFailure":   "Fails at once.",
	"Script":          "Runs a script, and succeeds.",
	"ScriptCondition": "Succeeds if a script is true, and otherwise fails.",
	"Sleep":           "Waits, and then succeeds.",
	setBlackboard:     "Stores a value in a variable, and succeeds.",

	"Priority":       "Runs the first Case whose test is true, and changes over when the answers do. Its last child may be any node, for when none is true.",
	"Case":           "A branch of a Priority, which runs while its test is true.",
	"Utility":        "Runs the child with the highest score, and changes over when another beats it or it fails.",
	"Scored":         "A branch of a Utility, with its score.",
	"RandomFallback": "A Fallback that tries its children in a random order.",
	"Weighted":       "A branch of a RandomFallback, which is tried first more often the more it weighs.",
	"RandomSequence": "A Sequence that runs its children in a random order.",
	"SimpleParallel": "Runs its second child in the background, again and again, until its first has finished.",
	"StateMachine":   "Runs one State at a time, at first the first. It ends when that state's child does, unless a transition says otherwise.",
	"State":          "A state of a StateMachine, which goes by its name.",

	"Chance":           "Runs its child by chance, and otherwise fails.",
	"Cooldown":         "After its child has run, fails for a time without running it.",
	"Service":          "Runs a script or a function as its child starts, and at intervals while that runs.",
	"StaggeredService": "A Service for crowds: each agent has its own phase, and the rate holds at any frame rate.",
	"Claim":            "Waits its turn for a place in a pool, and holds that while its child runs.",
	"TryClaim":         "A Claim that fails at once if there is no free place.",
	"ClaimAny":         "A TryClaim of the first key in a list that has a free place.",
	"Uninterruptible":  "Lets its child finish before a Priority, a Utility or a StateMachine moves on.",
	"ForEach":          "Runs its child for each item of a list, as a Sequence would. It fails as soon as the child does.",

	"WaitUntil":    "Waits until a script is true, and then succeeds.",
	"RandomSleep":  "Waits for a random time, and then succeeds.",
	"Graft":        "Runs the tree that the game has put in a slot, and fails if there is none.",
	"WaitForEvent": "Waits until an event arrives, and then succeeds.",
	"EventWithin":  "Succeeds if an event has arrived lately, and otherwise fails.",
	"SendEvent":    "Sends an event, and succeeds.",
	"Log":          "Writes a message to the game's log and to the agent's history, and succeeds.",
}
