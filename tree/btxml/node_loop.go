package btxml

import (
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// defineLoop defines LoopInt, LoopBool, LoopDouble or LoopString. Each is a ForEach that takes one item
// a tick.
func defineLoop[T any](name string) *nodeDefinition {
	def := decorator(name, buildLoop[T],
		optional(input[[]T]("queue", "", "A {variable} that holds a slice, or a list such as 1;2;3.")),
		port{name: "value", direction: document.Output, typ: typeOf[T](), doc: "A variable that gets each item in turn."},
		setting[tree.Status]("if_empty", "SUCCESS", "The status after the last item."))
	def.isCommonName = true
	return def
}

func buildLoop[T any](x *expandedNode) tree.Node {
	item := outputOf[T](x, "value")
	if x.arg("value") == nil {
		item = hiddenVariable[T]()
	}
	loop := tree.ForEach(inputOf[[]T](x, "queue").peek, item, tree.Sequence(x.childNode(), nextTick))
	last := settingOf[tree.Status](x, "if_empty")
	if last == tree.Success {
		return loop
	}
	return tree.IfThenElse(loop, tree.Do("if_empty", func(*tree.Context) tree.Status { return last }))
}

// nextTick returns Running on its first tick, and succeeds on the next.
var nextTick = tree.Action("NextTick", tree.Hooks[bool]{Update: func(_ *tree.Context, hasWaited *bool) tree.Status {
	if *hasWaited {
		return tree.Success
	}
	*hasWaited = true
	return tree.Running
}})
