package btxml

import (
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// loopKind returns LoopInt, LoopBool, LoopDouble or LoopString. Each is a ForEach that takes one item a tick.
func loopKind[T any](name string) *kind {
	k := decorator(name, buildLoop[T],
		optional(input[[]T]("queue", "", "A {variable} that holds a slice, or a list such as 1;2;3.")),
		port{name: "value", direction: document.Output, typ: typeOf[T](), doc: "A variable that gets each item in turn."},
		setting[tree.Status]("if_empty", "SUCCESS", "The status after the last item."))
	k.isCommonName = true
	return k
}

func buildLoop[T any](s *site) tree.Node {
	item := output[T](s, "value")
	if s.arg("value") == nil {
		item = hiddenVariable[T]()
	}
	loop := tree.ForEach(in[[]T](s, "queue").peek, item, tree.Sequence(s.child(), nextTick))
	last := literal[tree.Status](s, "if_empty")
	if last == tree.Success {
		return loop
	}
	return tree.IfThenElse(loop, tree.Do("if_empty", func(*tree.Context) tree.Status { return last }))
}

// nextTick is running for one tick.
var nextTick = tree.Action("NextTick", tree.Hooks[bool]{Update: func(_ *tree.Context, hasWaited *bool) tree.Status {
	if *hasWaited {
		return tree.Success
	}
	*hasWaited = true
	return tree.Running
}})
