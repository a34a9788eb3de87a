package tree

import "github.com/kaiware-bt/kaiware/tree/internal/layout"

// chainFlow makes a sequence or fallback. goOn is the result that moves it on to the next child.
func chainFlow(name string, goOn Status, reactive bool, children []Node) Node {
	s := newSpec(layout.FlowKind, name)
	s.Flow = layout.Flow{GoOn: layout.Status(goOn), OnSuccess: layout.Success, OnFailure: layout.Failure, Reactive: reactive}
	s.setChildren(children)
	return s.node()
}

// mapResultSpec describes a flow with one child, which turns the child's Success and Failure into the given
// results.
func mapResultSpec(name string, onSuccess, onFailure Status, child Node) *spec {
	s := newSpec(layout.FlowKind, name)
	s.Flow, s.children = layout.Flow{GoOn: layout.Success, OnSuccess: layout.Status(onSuccess), OnFailure: layout.Status(onFailure), Reactive: false}, []Node{child}
	return s
}

// passThroughSpec describes a node that only passes on the status of its child.
func passThroughSpec(name string, child Node) *spec {
	return mapResultSpec(name, Success, Failure, child)
}

// Sequence runs its children in order, as many in one tick as it can, and
// resumes at the one that is running. It fails as soon as one fails. After the
// last it succeeds, or is skipped if every child was.
func Sequence(children ...Node) Node { return chainFlow("Sequence", Success, false, children) }

// Fallback tries its children in order, as many in one tick as it can, and
// resumes at the one that is running. It succeeds as soon as one succeeds. After
// the last it fails, or is skipped if every child was.
func Fallback(children ...Node) Node { return chainFlow("Fallback", Failure, false, children) }

// ReactiveSequence is a [Sequence] that begins at its first child on every
// tick. If an earlier child fails or is running, the one that had been running
// is aborted, after that earlier child's tick.
func ReactiveSequence(children ...Node) Node {
	n, asyncChildren := chainFlow("ReactiveSequence", Success, true, children), 0
	for _, child := range children {
		if child.spec != nil && child.spec.isAsyncSequence {
			asyncChildren++
		}
	}
	n.spec.require(asyncChildren < 2, "has %d AsyncSequence children, which would keep aborting each other; use a Sequence", asyncChildren)
	return n
}

// ReactiveFallback is a [Fallback] that begins at its first child on every
// tick. If an earlier child succeeds or is running, the one that had been
// running is aborted, after that earlier child's tick. So the loser's clean-up
// can undo the winner's set-up, which [Priority] avoids.
func ReactiveFallback(children ...Node) Node {
	return chainFlow("ReactiveFallback", Failure, true, children)
}

// Inverter exchanges its child's Success and Failure, and passes on the rest.
func Inverter(child Node) Node { return mapResultSpec("Inverter", Failure, Success, child).node() }

// ForceSuccess turns its child's Failure into Success, and passes on the rest.
func ForceSuccess(child Node) Node {
	return mapResultSpec("ForceSuccess", Success, Success, child).node()
}

// ForceFailure turns its child's Success into Failure, and passes on the rest.
func ForceFailure(child Node) Node {
	return mapResultSpec("ForceFailure", Failure, Failure, child).node()
}

// SubTree passes on the status of child, and gives it a scope. The variables
// declared here are its own, separate in each place where the subtree stands,
// and keep their values between runs. Any other variable is the caller's.
func SubTree(name string, child Node, own ...Declaration) Node {
	s := passThroughSpec("SubTree", child)
	s.Label, s.opensScope, s.owns = name, true, s.collect(own)
	return s.node()
}
