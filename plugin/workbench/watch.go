package workbench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
	"github.com/kaiware-bt/kaiware/tree"
)

// A watch turns what one agent does into moments for one page. It leaves out a frame that changed
// nothing and decided just as the one before.
type watch struct {
	entity donburi.Entity
	trace  *tree.Trace

	last          moment  // that was sent, with all its lists
	hasMissed     bool    // whether steps have been dropped since
	repeatedUntil float64 // if its steps have been repeated, and the page has yet to hear of that
}

func (w *watch) stop() { w.trace.Stop() }

func (w *watch) look(v *viewer, inspect bool) {
	traced := w.trace.Take()
	if len(traced) == 0 && !inspect && w.last.Agent != 0 {
		return
	}
	id := uint32(w.entity.Id())
	hitAt := v.breakpoints.firstHit(v, id, traced)
	if hitAt < 0 && !v.hasRoom { // a hit pauses, and so cannot fill an outbox
		w.hasMissed = w.hasMissed || len(traced) > 0
		return
	}
	m := moment{Agent: id, Version: w.entity.Version(), Time: seconds(v.system.bt.Now()), AfterGap: w.hasMissed || len(traced) == tree.MaxTraceSteps}
	for i, s := range traced {
		if m.Steps = v.appendStep(m.Steps, s); i == hitAt {
			v.system.pausedBy, v.system.steps, v.next.Hit = v, 0, &hit{id, len(m.Steps) - 1}
		}
	}
	if snapshot, err := v.system.bt.AgentOf(w.entity).Peek(); err == nil {
		v.describe(&m, snapshot)
	} else {
		m.IsGone, m.Tree, m.Running, m.Variables, m.Queue = true, w.last.Tree, []runningNode{}, w.last.Variables, []namedText{}
	}
	if sent := w.changesIn(m); hitAt >= 0 || w.isNews(sent) {
		if m.Steps == nil {
			m.Steps = w.last.Steps // a frame without a tick does not make the next one new
		}
		w.tellRepeats(v)
		w.last, w.hasMissed, v.next.Moments = m, false, append(v.next.Moments, sent)
	} else if m.Steps != nil {
		w.repeatedUntil = m.Time
	}
}

func (w *watch) tellRepeats(v *viewer) {
	if w.repeatedUntil != 0 {
		v.next.Repeats, w.repeatedUntil = append(v.next.Repeats, repeat{w.last.Agent, w.repeatedUntil}), 0
	}
}

// changesIn returns a moment without the lists that are as they were.
func (w *watch) changesIn(m moment) *moment {
	m.Running, m.Variables, m.Queue = ifChanged(w.last.Running, m.Running), ifChanged(w.last.Variables, m.Variables), ifChanged(w.last.Queue, m.Queue)
	return &m
}

func ifChanged[T comparable](old, list []T) []T {
	if old != nil && slices.Equal(old, list) {
		return nil
	}
	return list
}

func (w *watch) isNews(m *moment) bool {
	repeats := func(a, b step) bool {
		return a.Node == b.Node && a.Kind == b.Kind && a.Kind != "event" && a.Kind != "log" &&
			a.Status == b.Status && a.By == b.By && a.Name == b.Name && a.Value == b.Value && slices.Equal(a.Reads, b.Reads)
	}
	return m.Running != nil || m.Variables != nil && !m.IsGone || m.Queue != nil || m.AfterGap || m.Time < w.last.Time ||
		m.Tree != w.last.Tree || m.IsGone != w.last.IsGone || m.IsPaused != w.last.IsPaused ||
		m.Steps != nil && !slices.EqualFunc(m.Steps, w.last.Steps, repeats)
}

// appendStep appends a step in the author's words, unless it is the start or end of a node that nobody wrote.
func (v *viewer) appendStep(steps []step, s tree.TraceStep) []step {
	out := step{Kind: s.Kind.String(), Node: v.keyOf(s.Node), By: v.keyOf(s.By), Name: s.Name}
	if s.Reads != nil {
		out.Reads = v.textsOf(s.Reads)
	}
	switch s.Kind {
	case tree.NodeStarted:
		if !v.system.catalog.get(s.Node.Tree()).isOuter(s.Node) {
			return steps
		}
	case tree.NodeEnded:
		return v.appendEnd(steps, out, s)
	case tree.TestAnswered:
		out.Name, out.Value = v.system.catalog.get(s.Node.Tree()).Question(s), tree.Format(s.Value)
	case tree.EventArrived:
		out.Value = v.payloadText(s.Value)
	case tree.MessageLogged:
		out.Value = abridge(fmt.Sprint(s.Value))
	case tree.FaultReported:
		out.Value = abridge(explain.Fault(s))
	}
	return append(steps, out)
}

// appendEnd makes one step of the end of a node and the end of the unwritten one that holds its guards.
func (v *viewer) appendEnd(steps []step, out step, s tree.TraceStep) []step {
	switch last := len(steps) - 1; {
	case v.system.catalog.get(s.Node.Tree()).isOuter(s.Node):
		if last >= 0 && steps[last].Kind == "read" && steps[last].Node == out.Node {
			steps, out.Reads = steps[:last], steps[last].Reads
		}
		out.Status = s.Status.String()
	case isCondition(s.Node) && (s.Status == tree.Success || s.Status == tree.Failure):
		out.Kind, out.Value = "test", strconv.FormatBool(s.Status == tree.Success)
	case out.Reads != nil:
		out.Kind = "read"
	default:
		return steps
	}
	return append(steps, out)
}

// describe fills in how an agent stands.
func (v *viewer) describe(m *moment, snapshot tree.Snapshot) {
	m.IsPaused, m.Variables, m.Queue = snapshot.Paused, v.textsOf(snapshot.Variables), []namedText{}
	if snapshot.Tree != nil && snapshot.Tree.Len() > 0 {
		m.Tree = v.idOf(v.system.catalog.get(snapshot.Tree))
	}
	for _, e := range snapshot.Queue {
		m.Queue = append(m.Queue, namedText{e.Name, v.payloadText(e.Value)})
	}
	m.Running = make([]runningNode, 0, len(snapshot.Running))
	for i, n := range snapshot.Running {
		key := v.keyOf(n.Node)
		if v.system.catalog.get(n.Node.Tree()).isOuter(n.Node) {
			m.Running = append(m.Running, runningNode{Node: key, Since: seconds(n.Since)})
		}
		last := &m.Running[len(m.Running)-1]
		if i > 0 && n.Node.Index() == 0 {
			last.Slot = v.keyOf(snapshot.Running[i-1].Node)
		}
		if n.Detail != "" && last.Node == key {
			last.Detail, last.Until = n.Detail, seconds(n.Until)
		}
	}
}

func (v *viewer) textsOf(values []tree.NamedValue) []namedText {
	texts := make([]namedText, len(values))
	for i, named := range values {
		texts[i] = namedText{named.Name, v.format(named.Value)}
	}
	return texts
}

func (v *viewer) payloadText(payload any) string {
	if _, isEmpty := payload.(struct{}); isEmpty {
		return ""
	}
	return v.format(payload)
}

func (v *viewer) format(value any) string {
	if t := v.system.trial; t != nil {
		return t.format(value)
	}
	return tree.Format(value)
}

// abridge bounds a text of the game's.
func abridge(text string) string {
	const longest = 4000
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}
