package btxml

import (
	"maps"
	"regexp"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// transitionPorts returns the ports that hold transitions. from is "this state" or "any state", for
// their descriptions.
func transitionPorts(from string) []port {
	text := func(name, doc string) port { return optional(setting[string](name, "", doc)) }
	return []port{
		text("on", "Events that lead out of "+from+", as in: alarm -> flee; noise if payload > 3 -> search."),
		text("when", "Scripts that lead out of "+from+" once they are true, as in: hp < 10 -> flee; !awake -> sleep."),
		text("on_success", "The state to go to when the child of "+from+" succeeds."),
		text("on_failure", "The state to go to when the child of "+from+" fails."),
	}
}

func defineStateMachine() *nodeDefinition {
	def := control("StateMachine", buildStateMachine, append(transitionPorts("any state"),
		optional(setting[bool]("resume", "", "Whether a run begins in the state in which the last one was interrupted.")),
		port{name: "into", direction: document.Output, typ: stringType, doc: "A variable that gets the name of the current state."})...)
	def.resolve = (*loader).resolveTransitions
	return def
}

func defineState() *nodeDefinition {
	def := wrapper("StateMachine", "State", transitionPorts("this state")...)
	def.resolve = (*loader).resolveTransitions
	return def
}

// A transition is one way out of a state. It has an event, a test, both or neither.
type transition struct {
	from   *portArgument // the attribute that it stands in
	event  string
	test   *portArgument
	target string
}

var filterWord = regexp.MustCompile(`\sif\b`)

func (l *loader) resolveTransitions(elem *resolvedElement) {
	on, when, onSuccess, onFailure := elem.arg("on"), elem.arg("when"), elem.arg("on_success"), elem.arg("on_failure")
	condition := port{form: conditionForm}
	if on != nil {
		for _, arrow := range l.arrowsIn(elem, on.Attr, "event -> state") {
			t := transition{from: on, event: arrow.from.Value, target: arrow.to.Value}
			if at := filterWord.FindStringIndex(t.event); at != nil && l.registry.events[t.event] == nil {
				event, filter := arrow.from.Cut(at[0], at[1])
				t.event, t.test = strings.TrimSpace(event.Value), l.addPiece(elem, condition, filter)
				t.test.filteredEvent = t.event
			}
			elem.transitions = append(elem.transitions, t)
		}
	}
	if when != nil {
		for _, arrow := range l.arrowsIn(elem, when.Attr, "test -> state") {
			elem.transitions = append(elem.transitions, transition{from: when, test: l.addPiece(elem, condition, arrow.from), target: arrow.to.Value})
		}
	}
	for _, a := range []*portArgument{onSuccess, onFailure} {
		if a != nil {
			elem.transitions = append(elem.transitions, transition{from: a, target: strings.TrimSpace(a.Value)})
		}
	}
}

// An arrow is a "from -> to", without the spaces around either.
type arrow struct{ from, to document.Attr }

// arrowsIn reads a list of arrows with ; between them, which messages describe as form.
func (l *loader) arrowsIn(elem *resolvedElement, list document.Attr, form string) (arrows []arrow) {
	// Only scripts have strings: the name of an event may hold a lone apostrophe.
	hasScripts := list.Name == "when" || filterWord.MatchString(list.Value)
	for !isBlank(list.Value) && l.spend(3*nodeWork) {
		var item document.Attr
		item, list = cutAt(list, ";", hasScripts)
		from, to := cutAt(item, "->", hasScripts)
		switch {
		case isBlank(item.Value):
		case isBlank(from.Value) || isBlank(to.Value):
			l.reportFault(elem, item.Trimmed().ValuePos, "%s: cannot read %.60q; write %s, with ; between two", list.Name, strings.TrimSpace(item.Value), form)
			return nil
		default:
			arrows = append(arrows, arrow{from.Trimmed(), to.Trimmed()})
		}
	}
	return arrows
}

// cutAt cuts an attribute's value around the first separator. If there is none, after is empty. With
// skipStrings, a separator inside a script's quotes does not count.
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

func buildStateMachine(x *expandedNode) tree.Node {
	names := map[string]bool{}
	for _, child := range x.children {
		names[child.label] = true
	}
	var states []tree.MachineState
	taken := map[string]bool{"": true}
	for _, child := range validWrappers(x.children, "put each child of a StateMachine in a State") {
		if taken[child.label] {
			child.report(child.Pos, "each State needs a name of its own; give it one with name=\"...\"")
		}
		taken[child.label] = true
		states = append(states, child.state(names))
	}
	fromAny := x.buildTransitions(names)
	if len(taken) != len(x.children)+1 || !x.spend(len(fromAny)*len(states)) { // each state gets a copy
		return placeholder
	}
	return tree.StateMachineWith(tree.MachineOptions{FromAny: fromAny, Resume: settingOf[bool](x, "resume"), Into: outputOf[string](x, "into")}, states...)
}

func (x *expandedNode) state(names map[string]bool) tree.MachineState {
	state := withSource(x, tree.State(x.label, x.node, x.buildTransitions(names)...).WithID(x.stableID))
	if len(x.args) == 0 || len(x.args) == 1 && x.arg("on") != nil {
		return state // the State's own listing shows its events, and saves hold that text
	}
	return state.WithParams(x.registry.listingParams(x.args)...)
}

func (x *expandedNode) buildTransitions(states map[string]bool) (all []tree.Transition) {
	for _, t := range x.transitions {
		var test func(*tree.Context) bool
		if t.test != nil {
			test = x.values[t.test.Name].test
		}
		switch {
		case !x.spend(1):
		case !states[t.target]:
			if !x.reported[t.from.ValuePos] {
				x.reject(t.from, "the machine has no state %.60q%s", t.target, x.suggestOr(t.target, maps.Keys(states), "add a State of that name"))
			}
		case t.event != "":
			all = append(all, x.event(t.from, t.event).leadsTo(t.target, test))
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
