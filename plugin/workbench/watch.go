package workbench

import (
	"cmp"
	"fmt"
	"reflect"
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

	last          moment // that was sent, with all its lists
	lookedAt      float64
	missedSince   float64 // the time of the first steps that have been dropped since, or zero
	repeatedUntil float64 // if its steps have been repeated, and the page has yet to hear of that
}

func (w *watch) stop() { w.trace.Stop() }

func (w *watch) look(v *viewer, inspect bool) {
	traced, now := w.trace.Take(), seconds(v.system.bt.Now())
	if now < w.lookedAt { // after a restore, the page begins a new recording
		w.last, w.missedSince, w.repeatedUntil = moment{}, 0, 0
	}
	if w.lookedAt = now; len(traced) == 0 && !inspect && w.last.Agent != 0 {
		return
	}
	id := agentIDOf(w.entity)
	hits := v.breakpoints.hitsIn(&v.system.catalog, id, traced)
	if hits == nil && !v.hasRoom { // a hit pauses, and so cannot fill an outbox
		w.missedSince = cmp.Or(w.missedSince, now)
		return
	}
	m := moment{Agent: id, Time: now, GapSince: w.missedSince, AfterGap: w.missedSince != 0 || len(traced) == tree.MaxTraceSteps}
	event := "" // whose transition makes the present abort
	for i, s := range traced {
		if s.Status == tree.Aborted {
			if i == 0 || traced[i-1].Status != tree.Aborted || traced[i-1].By != s.By {
				event = v.eventOfAbort(traced, i)
			}
			s.Name = event
		}
		if m.Steps = v.appendStep(m.Steps, s); len(hits) > 0 && hits[0] == i {
			v.addHit(hit{id, len(m.Steps) - 1})
			hits = hits[1:]
		}
	}
	if snapshot, err := v.system.bt.AgentOf(w.entity).Peek(); err == nil {
		v.describe(&m, snapshot)
	} else {
		m.IsGone, m.Tree, m.Running, m.Variables, m.Queue = true, w.last.Tree, []runningNode{}, w.last.Variables, []namedText{}
		if last := len(traced) - 1; m.Tree == "" && last >= 0 && !traced[last].Node.IsZero() { // a breakpoint has found it as it went
			m.Tree = v.idOf(v.system.catalog.get(traced[last].Node.Tree()))
		}
	}
	if sent := w.changesIn(m); hits != nil || w.isNews(sent) {
		if hits != nil { // the page may have just closed its recording
			sent.Running, sent.Variables, sent.Queue = m.Running, m.Variables, m.Queue
		}
		if m.Steps == nil {
			m.Steps = w.last.Steps // a frame without a tick does not make the next one new
		}
		w.tellRepeats(v)
		w.last, w.missedSince, v.next.Moments = m, 0, append(v.next.Moments, sent)
	} else if m.Steps != nil {
		w.repeatedUntil = m.Time
	}
}

func (v *viewer) addHit(h hit) {
	if v.system.breakFor(v); len(v.next.Hits) < maxHits {
		v.next.Hits = append(v.next.Hits, h)
	} else {
		v.next.MoreHits = true
	}
}

// eventOfAbort returns the event whose transition has made the abort that begins at a step, or "". If several
// that arrived in the frame have a transition, it names them all.
func (v *viewer) eventOfAbort(steps []tree.TraceStep, at int) string {
	state := explain.AbortedState(steps[at:])
	if state.IsZero() || at == 0 || steps[at-1].Node == state && steps[at-1].Value == true { // a When has made it
		return ""
	}
	var events []string
	for _, s := range steps[:at] {
		if s.Kind == tree.EventArrived && !slices.Contains(events, s.Name) && v.system.catalog.get(state.Tree()).HasTransition(state, s.Name) {
			events = append(events, s.Name)
		}
	}
	return strings.Join(events, " or ")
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

func ifChanged[T any](old, list []T) []T {
	if old != nil && reflect.DeepEqual(old, list) {
		return nil
	}
	return list
}

func (w *watch) isNews(m *moment) bool {
	repeats := func(a, b step) bool {
		return a.Node == b.Node && a.Kind == b.Kind && a.Kind != "event" && a.Kind != "log" &&
			a.Status == b.Status && a.By == b.By && a.Name == b.Name && a.Value == b.Value && reflect.DeepEqual(a.Reads, b.Reads)
	}
	return m.Running != nil || m.Variables != nil && !m.IsGone || m.Queue != nil || m.AfterGap ||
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
		m.Queue = append(m.Queue, namedText{Name: e.Name, Value: v.payloadText(e.Value)})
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
			last.Detail, last.Until, last.Agents = n.Detail, seconds(n.Until), agentsIn([]any{n.Data, tree.Internal.ClaimOf(snapshot, n.Node)})
		}
	}
}

// timePrefix tells a game time, such as the end of a cooldown, from a duration.
const timePrefix = "at "

func (v *viewer) textsOf(values []tree.NamedValue) []namedText {
	texts := make([]namedText, len(values))
	for i, named := range values {
		texts[i] = namedText{Name: named.Name, Value: v.format(named.Value), Agents: agentsIn(named.Value)}
		if t, isTime := named.Value.(tree.Time); isTime && t != tree.Never {
			texts[i].Value, texts[i].Time = timePrefix+texts[i].Value, seconds(t)
		}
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
