package engines

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

// A composite is a sequence or a fallback, reactive or not.
type composite struct {
	children []object
	current  int32  // the running child, or none
	moveOn   status // the result that leads to the next child
	reactive bool
}

const none = -1

func newComposite(n workload.Node, board *blackboard) *composite {
	o := &composite{children: make([]object, len(n.Children)), current: none, moveOn: failure, reactive: n.Reactive()}
	if n.MovesOnSuccess() {
		o.moveOn = success
	}
	for i, child := range n.Children {
		o.children[i] = newObject(child, board)
	}
	return o
}

func (o *composite) tick(e *donburi.Entry, frame uint32) status {
	i := max(o.current, 0)
	if o.reactive {
		i = 0
	}
	result := o.children[i].tick(e, frame)
	for result == o.moveOn && int(i)+1 < len(o.children) {
		i++
		result = o.children[i].tick(e, frame)
	}
	if i < o.current {
		o.abort(frame)
	}
	o.current = none
	if result == running {
		o.current = i
	}
	return result
}

func (o *composite) abort(frame uint32) {
	if o.current != none {
		o.children[o.current].abort(frame)
		o.current = none
	}
}

// A priorityObject runs the child of the first test that succeeds. The last child
// has no test.
type priorityObject struct {
	tests, children []object
	current         int // the running child, or none
}

func newPriority(n workload.Node, board *blackboard) *priorityObject {
	o := &priorityObject{current: none}
	for _, child := range n.Children {
		if child.Kind == workload.Case {
			o.tests = append(o.tests, newObject(child.Children[0], board))
			child = child.Children[1]
		}
		o.children = append(o.children, newObject(child, board))
	}
	return o
}

func (o *priorityObject) tick(e *donburi.Entry, frame uint32) status {
	pick := 0
	for pick < len(o.tests) && o.tests[pick].tick(e, frame) != success {
		pick++
	}
	if pick != o.current {
		o.abort(frame)
	}
	result := o.children[pick].tick(e, frame)
	o.current = none
	if result == running {
		o.current = pick
	}
	return result
}

func (o *priorityObject) abort(frame uint32) {
	if o.current != none {
		o.children[o.current].abort(frame)
		o.current = none
	}
}
