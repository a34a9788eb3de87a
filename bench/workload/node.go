package workload

import "time"

// A Kind says what a Node does.
type Kind int

// The kinds of node, as the package comment describes them.
const (
	When Kind = iota
	Do
	Work
	Sleep
	Sequence
	Fallback
	ReactiveSequence
	ReactiveFallback

	Priority     // has Cases, and last the child that runs when none holds
	Case         // has a test, which is a When or a Calm, and then what it guards
	Calm         // stands only as the test of a Case
	AlertService // a Service that sets the variable alert
	IdleService  // a Service that does nothing
	Cooldown
	Timeout
	ForceSuccess
	KeepRunningUntilFailure
	StateMachine // has one state, with a transition whose event is never sent

	// These stand for the whole tree of a workload, which an engine must write out.
	Squad
	Courier
)

// A Node describes a tree, for an engine to translate into its own terms.
type Node struct {
	Kind     Kind
	K        uint32 // of When, Do and Work
	N        uint32 // When's p, Work's n, or the frames of a timer
	Children []Node
}

// Reactive reports whether a composite begins every tick at its first child.
func (n Node) Reactive() bool { return n.Kind == ReactiveSequence || n.Kind == ReactiveFallback }

// MovesOnSuccess reports whether a composite goes on to its next child after a
// success, as sequences do, and not after a failure.
func (n Node) MovesOnSuccess() bool { return n.Kind == Sequence || n.Kind == ReactiveSequence }

// Duration returns the game time that a node's timer lasts.
func (n Node) Duration() time.Duration { return time.Duration(n.N) * time.Second / frameRate }

func when(k, p uint32) Node { return Node{Kind: When, K: k, N: p} }
func do(k uint32) Node      { return Node{Kind: Do, K: k} }
func work(k, n uint32) Node { return Node{Kind: Work, K: k, N: n} }

// hour is in frames.
const hour = uint32(time.Hour / Step)

func (k Kind) timed(frames uint32, children ...Node) Node {
	return Node{Kind: k, N: frames, Children: children}
}

func (k Kind) of(children ...Node) Node { return Node{Kind: k, Children: children} }
