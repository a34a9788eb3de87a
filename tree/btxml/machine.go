package btxml

import (
	"maps"
	"regexp"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// transitionPorts returns the ways out of one state, or of any.
func transitionPorts(from string) []port {
	text := func(name, doc string) port { return optional(setting[string](name, "", doc)) }
	return []port{
		text("on", "Events that lead out of "+from+", as in: alarm -> flee; noise if payload > 3 -> search."),
		text("when", "Scripts that lead out of "+from+" once they are true, as in: hp < 10 -> flee; !awake -> sleep."),
		text("on_success", "The state to go to when the child of "+from+" succeeds."),
		text("on_failure", "The state to go to when the child of "+from+" fails."),
	}
}

func stateMachineKind() *kind {
	k := control("StateMachine", buildStateMachine, append(transitionPorts("any state"),
		optional(setting[bool]("resume", "", "Whether a run begins in the state in which the last one was interrupted.")),
		port{name: "into", direction: document.Output, typ: stringType, doc: "A variable that gets the name of the current state."})...)
	k.resolve = (*loader).resolveTransitions
	return k
}

func stateKind() *kind {
	k := part("StateMachine", "State", transitionPorts("this state")...)
	k.resolve = (*loader).resolveTransitions
	return k
}

// A transition is one way out of a state. It has an event, a test, both or neither.
type transition struct {
	from   *arg // the attribute that it stands in
	event  string
	test   *arg
	target string
}

var filterWord = regexp.MustCompile(`\sif\b`)

func (l *loader) resolveTransitions(st *step) {
	on, when, onSuccess, onFailure := st.arg("on"), st.arg("when"), st.arg("on_success"), st.arg("on_failure")
	condition := port{form: conditionForm}
	if on != nil {
		for _, arrow := range l.arrowsIn(st, on.Attr, "event -> state") {
			t := transition{from: on, event: arrow.from.Value, target: arrow.to.Value}
			if at := filterWord.FindStringIndex(t.event); at != nil && l.registry.events[t.event] == nil {
				event, filter := arrow.from.Cut(at[0], at[1])
				t.event, t.test = strings.TrimSpace(event.Value), l.addPiece(st, condition, filter)
				t.test.event = t.event
			}
			st.transitions = append(st.transitions, t)
		}
	}
	if when != nil {
		for _, arrow := range l.arrowsIn(st, when.Attr, "test -> state") {
			st.transitions = append(st.transitions, transition{from: when, test: l.addPiece(st, condition, arrow.from), target: arrow.to.Value})
		}
	}
	for _, a := range []*arg{onSuccess, onFailure} {
		if a != nil {
			st.transitions = append(st.transitions, transition{from: a, target: strings.TrimSpace(a.Value)})
		}
	}
}

// An arrow is a "from -> to", without the spaces around either.
type arrow struct{ from, to document.Attr }

// arrowsIn reads a list of arrows with ; between them, which messages describe as form.
func (l *loader) arrowsIn(st *step, list document.Attr, form string) (arrows []arrow) {
	// Only scripts have strings: the name of an event may hold a lone apostrophe.
	hasScripts := list.Name == "when" || filterWord.MatchString(list.Value)
	for !isBlank(list.Value) && l.spend(3*nodeWork) {
		var item document.Attr
		item, list = cutAt(list, ";", hasScripts)
		from, to := cutAt(item, "->", hasScripts)
		switch {
		case isBlank(item.Value):
		case isBlank(from.Value) || isBlank(to.Value):
			l.fault(st, item.Trimmed().ValuePos, "%s: cannot read %.60q; write %s, with ; between two", list.Name, strings.TrimSpace(item.Value), form)
			return nil
		default:
			arrows = append(arrows, arrow{from.Trimmed(), to.Trimmed()})
		}
	}
	return arrows
}

// cutAt cuts a value around its first separator, if it has one. It can pass over those in a script's strings.
func cutAt(a document.Attr, separator string, skipStrings bool) (before, after document.Attr) {
	var quote byte // that opened the string, inside one
	for i := range len(a.Value) {
		switch char := a.Value[i]; {
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case skipStrings && (char == '\'' || char == '"'):
			quote = char
		case strings.HasPrefix(a.Value[i:], separator):
			return a.Cut(i, i+len(separator))
		}
	}
	return a.Cut(len(a.Value), len(a.Value))
}

func buildStateMachine(s *site) tree.Node {
	names := map[string]bool{}
	for _, child := range s.children {
		names[child.label] = true
	}
	var states []tree.MachineState
	taken := map[string]bool{"": true}
	for _, child := range parts(s.children, "put each child of a StateMachine in a State") {
		if taken[child.label] {
			child.report(child.Pos, "each State needs a name of its own; give it one with name=\"...\"")
		}
		taken[child.label] = true
		states = append(states, child.state(names))
	}
	fromAny := s.buildTransitions(names)
	if len(taken) != len(s.children)+1 || !s.spend(len(fromAny)*len(states)) { // each state gets a copy
		return placeholder
	}
	return tree.StateMachineWith(tree.MachineOptions{FromAny: fromAny, Resume: literal[bool](s, "resume"), Into: output[string](s, "into")}, states...)
}

func (s *site) state(names map[string]bool) tree.MachineState {
	state := withSource(s, tree.State(s.label, s.node, s.buildTransitions(names)...).WithID(s.id))
	if len(s.args) == 0 || len(s.args) == 1 && s.arg("on") != nil {
		return state // its own text says it all, and saves hold that
	}
	return state.WithParams(s.registry.spellAll(s.args)...)
}

func (s *site) buildTransitions(states map[string]bool) (all []tree.Transition) {
	for _, t := range s.transitions {
		var test func(*tree.Context) bool
		if t.test != nil {
			test = s.values[t.test.Name].test
		}
		switch {
		case !s.spend(1):
		case !states[t.target]:
			if !s.reported[t.from.ValuePos] {
				s.reject(t.from, "the machine has no state %.60q%s", t.target, s.suggestOr(t.target, maps.Keys(states), "add a State of that name"))
			}
		case t.event != "":
			all = append(all, s.event(t.from, t.event).leadsTo(t.target, test))
		case test != nil:
			all = append(all, tree.When(test, t.target))
		case t.from.Name == "on_success":
			all = append(all, tree.OnSuccess(t.target))
		default:
			all = append(all, tree.OnFailure(t.target))
		}
	}
	return all
}
