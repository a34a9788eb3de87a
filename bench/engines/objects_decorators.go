package engines

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

func newDecorator(n workload.Node, board *blackboard) object {
	child := newObject(n.Children[0], board)
	timer := timed{child: child, frames: n.N}
	switch n.Kind {
	case workload.AlertService:
		return &serviceObject{timer, board, storeAlert}
	case workload.IdleService:
		return &serviceObject{timer, board, func(*blackboard, *donburi.Entry, uint32) {}}
	case workload.Cooldown:
		return &cooldownObject{timer}
	case workload.Timeout:
		return &timeoutObject{timer}
	case workload.ForceSuccess:
		return &replaceObject{child, failure, success}
	case workload.KeepRunningUntilFailure:
		return &replaceObject{child, success, running}
	case workload.StateMachine:
		busy := &objectState{child: child}
		busy.transitions = []objectTransition{{"reset", busy}}
		return &machineObject{board: board, first: busy, current: busy}
	}
	panic("engines: unknown kind of node")
}

// timed is what the decorators with a timer have in common.
type timed struct {
	child   object
	frames  uint32
	end     uint32 // the frame in which the timer runs out
	running bool
}

func (o *timed) tickChild(e *donburi.Entry, frame uint32) status {
	result := o.child.tick(e, frame)
	o.running = result == running
	return result
}

func (o *timed) abort(frame uint32) {
	o.child.abort(frame)
	o.running = false
}

type serviceObject struct {
	timed
	board *blackboard
	do    func(board *blackboard, e *donburi.Entry, frame uint32)
}

func storeAlert(board *blackboard, e *donburi.Entry, frame uint32) {
	board.alert = workload.Body.Get(e).Alert(frame)
}

func (o *serviceObject) tick(e *donburi.Entry, frame uint32) status {
	if !o.running || frame >= o.end {
		o.do(o.board, e, frame)
		o.end = frame + o.frames
	}
	return o.tickChild(e, frame)
}

type cooldownObject struct{ timed }

func (o *cooldownObject) tick(e *donburi.Entry, frame uint32) status {
	if frame < o.end {
		return failure
	}
	result := o.tickChild(e, frame)
	if result != running {
		o.end = frame + o.frames
	}
	return result
}

func (o *cooldownObject) abort(frame uint32) {
	o.timed.abort(frame)
	o.end = frame + o.frames
}

type timeoutObject struct{ timed }

func (o *timeoutObject) tick(e *donburi.Entry, frame uint32) status {
	if !o.running {
		o.end = frame + o.frames
	}
	if frame >= o.end {
		o.abort(frame)
		return failure
	}
	return o.tickChild(e, frame)
}

// A replaceObject turns one result of its child into another.
type replaceObject struct {
	child    object
	from, to status
}

func (o *replaceObject) tick(e *donburi.Entry, frame uint32) status {
	if result := o.child.tick(e, frame); result != o.from {
		return result
	}
	return o.to
}

func (o *replaceObject) abort(frame uint32) { o.child.abort(frame) }

// A machineObject is a state machine that follows the blackboard's events.
type machineObject struct {
	board          *blackboard
	first, current *objectState
}

type objectState struct {
	child       object
	transitions []objectTransition
}

type objectTransition struct {
	event string
	to    *objectState
}

func (o *machineObject) tick(e *donburi.Entry, frame uint32) status {
	for len(o.board.events) > 0 {
		o.follow(o.board.events[0], frame)
		o.board.events = o.board.events[1:]
	}
	result := o.current.child.tick(e, frame)
	if result != running {
		o.current = o.first
	}
	return result
}

func (o *machineObject) follow(event string, frame uint32) {
	for _, t := range o.current.transitions {
		if t.event == event {
			o.current.child.abort(frame)
			o.current = t.to
			return
		}
	}
}

func (o *machineObject) abort(frame uint32) {
	o.current.child.abort(frame)
	o.current = o.first
}
