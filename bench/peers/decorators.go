package main

import (
	"slices"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/bench/workload"
)

// A decorator is the logic of one of sentry's decorators, for either library.
type decorator struct {
	kind   workload.Kind
	frames uint32
}

func isDecorator(n workload.Node) bool {
	return n.Kind == workload.AlertService || n.Kind == workload.Cooldown ||
		n.Kind == workload.Timeout || n.Kind == workload.ForceSuccess
}

// timers holds the decorators' state by entity id. It is not in the agents'
// components, so that the other workloads do not pay for it.
type timers []agentTimers

// agentTimers serves a tree with at most one decorator of each kind.
type agentTimers struct {
	alert                      int
	service, cooldown, timeout timer
}

type timer struct {
	end uint32 // the frame in which it runs out
	due uint32 // the frame in which its node goes on, or 0 if that is not running
}

func (t *timer) resumes(frame uint32) bool { return t.due != 0 && t.due == frame }

func newTimers(crowd *workload.Crowd, root workload.Node) timers {
	if !hasDecorator(root) {
		return nil
	}
	return make(timers, crowd.Agents+1) // ids count from 1
}

func hasDecorator(n workload.Node) bool {
	return isDecorator(n) || slices.ContainsFunc(n.Children, hasDecorator)
}

func (all timers) calm(e *donburi.Entry) bool { return all[e.Id()].alert == 0 }

// before reports whether the child is to be ticked. If not, the decorator fails.
func (d decorator) before(all timers, e *donburi.Entry, frame uint32) bool {
	switch a := &all[e.Id()]; d.kind {
	case workload.AlertService:
		if !a.service.resumes(frame) || frame >= a.service.end {
			a.alert, a.service.end = workload.Body.Get(e).Alert(frame), frame+d.frames
		}
	case workload.Cooldown:
		return a.cooldown.resumes(frame) || frame >= a.cooldown.end
	case workload.Timeout:
		if !a.timeout.resumes(frame) {
			a.timeout.end = frame + d.frames
		}
		return frame < a.timeout.end
	}
	return true
}

// after notes whether the child is still running.
func (d decorator) after(all timers, e *donburi.Entry, frame uint32, running bool) {
	var due uint32
	if running {
		due = frame + 1
	}
	switch a := &all[e.Id()]; d.kind {
	case workload.AlertService:
		a.service.due = due
	case workload.Cooldown:
		// A running child that misses its next frame was aborted in that frame.
		a.cooldown = timer{end: max(frame, due) + d.frames, due: due}
	case workload.Timeout:
		a.timeout.due = due
	}
}
