package workbench

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
)

// A command is something that a page asks of its system. Do says which other fields count.
type command struct {
	Do          string       `json:"do"`
	Agent       agentID      `json:"agent"`
	Node        nodeKey      `json:"node"`
	On          bool         `json:"on"`
	Name        string       `json:"name"`
	Text        string       `json:"text"`
	Breakpoints []breakpoint `json:"breakpoints"`

	answer any
}

// A commandKind runs on the system's goroutine.
type commandKind struct {
	changesGame bool
	run         func(*viewer, *command) error
}

var commandKinds = map[string]commandKind{
	"find":    {false, findAgent},
	"watch":   {false, watchAgent},
	"unwatch": {false, func(v *viewer, c *command) error { v.unwatch(c.Agent); return nil }},
	"list":    {false, listAgents},
	"costs":   {false, func(v *viewer, c *command) error { v.wantsCosts = c.On; return nil }},
	"read":    {false, onAgent(readVariable)},
	"payload": {false, onAgent(readPayload)},

	"pause":  {true, func(v *viewer, _ *command) error { v.system.pause.holdFor(v.page); return nil }},
	"resume": {true, func(v *viewer, _ *command) error { v.system.pause.end(); return nil }},
	"step":   {true, func(v *viewer, _ *command) error { v.system.pause.holdFor(v.page); v.system.pause.steps++; return nil }},
	"break":  {true, func(v *viewer, c *command) error { return v.breakpoints.set(v, c.Breakpoints) }},
	"set":    {true, onAgent(setVariable)},
	"send":   {true, onAgent(sendEvent)},
	"abort":  {true, onAgent(func(agent tree.Agent, _ tree.Snapshot, _ *command) error { agent.Abort(); return nil })},
}

func (w *Workbench) serveCommand(out http.ResponseWriter, r *http.Request) error {
	c, err := readJSON[command](out, r, maxRequestBytes)
	if err != nil {
		return err
	}
	kind, isKnown := commandKinds[c.Do]
	p, err := w.pageOf(r)
	switch {
	case !isKnown:
		return fmt.Errorf("there is no command %.40q", c.Do)
	case kind.changesGame && w.options.ReadOnly:
		return refuse(http.StatusForbidden, "the workbench is read-only")
	case err != nil:
		return err
	case p.system == nil:
		return errors.New("this page's system is not attached")
	}
	err = p.system.call(func() error {
		if v := p.system.viewerOf(p); v != nil {
			return kind.run(v, &c)
		}
		return refuse(http.StatusGone, "this page is not connected to the game")
	})
	if fault := (*tree.AgentError)(nil); errors.As(err, &fault) {
		return fmt.Errorf("agent %v: %w", c.Agent, fault.Err)
	} else if err != nil {
		return err
	}
	return writeJSON(out, c.answer)
}

// findAgent answers with the agent that has a number now.
func findAgent(v *viewer, c *command) error {
	e, err := v.system.agentNumbered(c.Agent)
	c.answer = agentIDOf(e)
	return err
}

func watchAgent(v *viewer, c *command) error {
	if v.watchOf(c.Agent) != nil { // the game may have selected one that the system has yet to tick, and does not list
		return nil
	}
	e, err := v.system.agentNumbered(c.Agent)
	if err != nil {
		return err
	}
	if agentIDOf(e) != c.Agent {
		return refuse(http.StatusNotFound, "agent %v is gone, and another has its number now", c.Agent)
	}
	return v.watch(e, nil)
}

func listAgents(v *viewer, c *command) error {
	v.listed, v.next.Listed = c.Node, v.system.survey.agentsIn(c.Node)
	return nil
}

// onAgent makes a command for a watched agent.
func onAgent(do func(tree.Agent, tree.Snapshot, *command) error) func(*viewer, *command) error {
	return func(v *viewer, c *command) error {
		if v.system.trial != nil {
			return errors.New("the agent of a try takes only the steps of a scenario")
		}
		w := v.watchOf(c.Agent)
		if w == nil {
			return fmt.Errorf("agent %v is not watched", c.Agent)
		}
		agent := v.system.bt.AgentOf(w.entity)
		snapshot, err := agent.Inspect()
		if err != nil {
			return err
		}
		return do(agent, snapshot, c)
	}
}

func valueNamed(values []tree.NamedValue, what string, c *command) (any, error) {
	if i := slices.IndexFunc(values, func(v tree.NamedValue) bool { return v.Name == c.Name }); i >= 0 {
		return values[i].Value, nil
	}
	return nil, fmt.Errorf("agent %v has no %s %.80q", c.Agent, what, c.Name)
}

// eventsOf returns those of an agent's tree and its running grafts.
func eventsOf(snapshot tree.Snapshot) (events []tree.NamedValue) {
	for _, t := range treesOf(snapshot) {
		events = append(events, t.Events()...)
	}
	return events
}

func readVariable(_ tree.Agent, snapshot tree.Snapshot, c *command) error {
	value, err := valueNamed(snapshot.Variables, "variable", c)
	if err == nil {
		c.answer, err = editable(value)
	}
	return err
}

func readPayload(_ tree.Agent, snapshot tree.Snapshot, c *command) error {
	zero, err := valueNamed(eventsOf(snapshot), "event", c)
	if err == nil && zero != nil {
		c.answer, err = editable(zero)
	}
	return err
}

func setVariable(agent tree.Agent, snapshot tree.Snapshot, c *command) error {
	value, err := valueNamed(snapshot.Variables, "variable", c)
	if _, isTime := value.(tree.Time); isTime {
		c.Text = strings.TrimPrefix(c.Text, timePrefix)
	}
	if err == nil {
		value, err = parseLike(value, c.Text, agent, snapshot)
	}
	if err != nil {
		return err
	}
	return agent.Set(c.Name, value)
}

func sendEvent(agent tree.Agent, snapshot tree.Snapshot, c *command) error {
	payload, err := valueNamed(eventsOf(snapshot), "event", c)
	if err == nil && c.Text != "" {
		payload, err = parseLike(payload, c.Text, agent, snapshot)
	}
	if err != nil {
		return err
	}
	return agent.Send(c.Name, payload)
}
