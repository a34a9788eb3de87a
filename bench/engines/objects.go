package engines

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
)

// objects gives each agent a tree of its own, whose nodes hold their state, and
// ticks it from the root.
var objects = harness.Engine{
	Name:       "objects",
	Components: []donburi.IComponentType{ownTree},
	Attach: func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		crowd.Each(func(e *donburi.Entry) { ownTree.Get(e).root = newObject(w.Root) })
		return harness.EachAgent(crowd, func(e *donburi.Entry) { ownTree.Get(e).root.tick(e, crowd.Frame) }), nil
	},
}

var ownTree = donburi.NewComponentType[struct{ root object }]()

type status uint8

const (
	running status = iota
	success
	failure
)

// An object is one node of one agent's tree.
type object interface {
	tick(e *donburi.Entry, frame uint32) status
	abort()
}

func newObject(n workload.Node) object {
	switch n.Kind {
	case workload.When:
		return &whenObject{n.K, n.N}
	case workload.Do:
		return &doObject{n.K}
	case workload.Work:
		return &workObject{k: n.K, n: n.N}
	case workload.Sleep:
		return &sleepObject{frames: n.N}
	default:
		return newComposite(n)
	}
}

type whenObject struct{ k, p uint32 }

func (o *whenObject) tick(e *donburi.Entry, frame uint32) status {
	if workload.Body.Get(e).When(frame, o.k, o.p) {
		return success
	}
	return failure
}

func (*whenObject) abort() {}

type doObject struct{ k uint32 }

func (o *doObject) tick(e *donburi.Entry, _ uint32) status {
	workload.Body.Get(e).Record(o.k)
	return success
}

func (*doObject) abort() {}

type workObject struct {
	k, n uint32
	left uint32 // zero unless running
}

func (o *workObject) tick(e *donburi.Entry, _ uint32) status {
	body := workload.Body.Get(e)
	if o.left == 0 {
		o.left = body.WorkTicks(o.n)
	}
	if body.Work(o.k, &o.left) {
		return success
	}
	return running
}

func (o *workObject) abort() { o.left = 0 }

type sleepObject struct {
	frames uint32
	wake   uint32 // the frame to end in; zero unless running
}

func (o *sleepObject) tick(_ *donburi.Entry, frame uint32) status {
	if o.wake == 0 {
		o.wake = frame + o.frames
	}
	if frame < o.wake {
		return running
	}
	o.wake = 0
	return success
}

func (o *sleepObject) abort() { o.wake = 0 }

// A composite is a sequence or a fallback, reactive or not.
type composite struct {
	children []object
	current  int32  // the running child, or none
	moveOn   status // the result that leads to the next child
	reactive bool
}

const none = -1

func newComposite(n workload.Node) *composite {
	o := &composite{children: make([]object, len(n.Children)), current: none, moveOn: failure, reactive: n.Reactive()}
	if n.MovesOnSuccess() {
		o.moveOn = success
	}
	for i, child := range n.Children {
		o.children[i] = newObject(child)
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
		o.abort()
	}
	o.current = none
	if result == running {
		o.current = i
	}
	return result
}

func (o *composite) abort() {
	if o.current != none {
		o.children[o.current].abort()
		o.current = none
	}
}
