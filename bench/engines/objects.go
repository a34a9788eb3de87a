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
	Omits:      []string{"squad", "courier"},
	Components: []donburi.IComponentType{ownTree},
	Attach: func(crowd *workload.Crowd, w workload.Workload) (harness.Frame, error) {
		crowd.Each(func(e *donburi.Entry) { ownTree.Get(e).root = newObject(w.Root, new(blackboard)) })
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
	abort(frame uint32)
}

// A blackboard is what the nodes of one agent's tree share.
type blackboard struct {
	alert  int
	events []string // not yet handled
}

func newObject(n workload.Node, board *blackboard) object {
	switch n.Kind {
	case workload.When:
		return &whenObject{n.K, n.N}
	case workload.Do:
		return &doObject{n.K}
	case workload.Work:
		return &workObject{k: n.K, n: n.N}
	case workload.Sleep:
		return &sleepObject{frames: n.N}
	case workload.Calm:
		return &calmObject{board}
	case workload.Priority:
		return newPriority(n, board)
	case workload.Sequence, workload.Fallback, workload.ReactiveSequence, workload.ReactiveFallback:
		return newComposite(n, board)
	default:
		return newDecorator(n, board)
	}
}

type whenObject struct{ k, p uint32 }

func (o *whenObject) tick(e *donburi.Entry, frame uint32) status {
	if workload.Body.Get(e).When(frame, o.k, o.p) {
		return success
	}
	return failure
}

func (*whenObject) abort(uint32) {}

type calmObject struct{ board *blackboard }

func (o *calmObject) tick(*donburi.Entry, uint32) status {
	if o.board.alert == 0 {
		return success
	}
	return failure
}

func (*calmObject) abort(uint32) {}

type doObject struct{ k uint32 }

func (o *doObject) tick(e *donburi.Entry, _ uint32) status {
	workload.Body.Get(e).Record(o.k)
	return success
}

func (*doObject) abort(uint32) {}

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

func (o *workObject) abort(uint32) { o.left = 0 }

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

func (o *sleepObject) abort(uint32) { o.wake = 0 }
