package btxml

import (
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

var (
	eventPort     = setting[string]("event", "", "The name of the event.")
	intoPort      = port{name: "into", direction: document.Output, typeIn: payloadType, doc: "A variable that gets the payload of each arrival."}
	payloadPort   = port{name: "payload", typeIn: payloadType, doc: "What the event carries, if anything."}
	recipientPort = port{name: "to", fallback: "self", typeIn: recipientType, doc: "One of self, group, everyone, or a variable that holds an entity."}
)

func waitForEventKind() *kind {
	k := leaf("WaitForEvent", eventNode(event.waitFor), eventPort, intoPort,
		optional(untyped(conditionForm, "if", "A script: an arrival counts only if it is true. The name payload is what the event carries.")))
	k.resolve = func(_ *loader, st *step) {
		if filter := st.arg("if"); filter != nil {
			filter.event = st.word("event")
		}
	}
	return k
}

func payloadType(r *Registry, el *document.Element) *valueType {
	name, _ := el.Attr("event")
	return r.payloadOf(strings.TrimSpace(name.Value))
}

func (r *Registry) payloadOf(event string) *valueType {
	if e := r.events[event]; e != nil {
		return e.payload()
	}
	return nil
}

func recipientType(_ *Registry, el *document.Element) *valueType {
	to, _ := el.Attr("to")
	if _, isKey := keyIn(to.Value); isKey {
		return typeOf[donburi.Entity]()
	}
	return typeOf[tree.Audience]()
}

// An event is a typedEvent[T] for some T.
type event interface {
	payload() *valueType
	candidate() variable
	leadsTo(state string, filter func(*tree.Context) bool) tree.Transition
	storesIn(variable) tree.Declaration
	waitFor(*site) tree.Node
	within(*site) tree.Node
	send(*site) tree.Node
}

type typedEvent[T any] struct{ tree.Event[T] }

func (e typedEvent[T]) payload() *valueType { return typeOf[T]() }

// candidate returns the sensor that a filter knows as payload.
func (e typedEvent[T]) candidate() variable {
	return typed[T]{get: func(c *tree.Context) (payload T) {
		if p, ok := tree.Internal.Candidate(c).(*T); ok {
			return *p
		}
		return payload
	}}
}

func (e typedEvent[T]) leadsTo(state string, filter func(*tree.Context) bool) tree.Transition {
	if filter == nil {
		return tree.On(e.Event, state)
	}
	return tree.OnIf(e.Event, func(c *tree.Context, _ T) bool { return filter(c) }, state)
}

func (e typedEvent[T]) waitFor(s *site) tree.Node {
	filter := s.values["if"].test
	if filter == nil {
		return e.into(s, tree.WaitForEvent(e.Event))
	}
	return e.into(s, tree.WaitForEventIf(e.Event, func(c *tree.Context, _ T) bool { return filter(c) }))
}

func (e typedEvent[T]) within(s *site) tree.Node {
	return e.into(s, tree.EventWithin(e.Event, s.duration("msec")))
}

func (e typedEvent[T]) into(s *site, n tree.Node) tree.Node {
	return n.Uses(e.storesIn(s.values["into"].variable))
}

// storesIn declares the event, and that its payloads go to v, if that can hold them.
func (e typedEvent[T]) storesIn(v variable) tree.Declaration {
	if to, ok := undescribed(v).(typed[T]); ok {
		return e.Into(to.v)
	}
	return e.Event
}

func (e typedEvent[T]) send(s *site) tree.Node {
	var payload In[T]
	if s.registry.events[e.Name()] != nil { // or else its type is not known
		payload = in[T](s, "payload")
	}
	if s.values["to"].variable != nil {
		return tree.SendEvent(e.Event, in[donburi.Entity](s, "to").read, payload.peek)
	}
	return tree.SendEvent(e.Event, literal[tree.Audience](s, "to"), payload.peek)
}

// event returns the event that a names.
func (s *site) event(a *arg, name string) event {
	withoutPayload := func(name string) event { return typedEvent[struct{}]{tree.NewEvent[struct{}](name)} }
	return nameTable[event]{"event", "register it with btxml.Event", s.registry.events, withoutPayload}.findFor(s, a, name)
}

func eventNode(build func(event, *site) tree.Node) func(*site) tree.Node {
	return func(s *site) tree.Node { return build(s.event(s.arg("event"), s.word("event")), s) }
}

// payloadName is what a filter calls the payload that it tests.
const payloadName = "payload"

// scopeOf returns the scope of an arg's script. That of a filter or a BlackboardCheck has names of its own.
func (s *site) scopeOf(a *arg) *scope {
	if a.event == "" && a.comparison == nil {
		return s.scope
	}
	if s.overlays == nil {
		s.overlays = map[*arg]*scope{}
	}
	switch e := s.registry.events[a.event]; {
	case s.overlays[a] != nil:
	case a.comparison != nil:
		s.overlays[a] = s.scope.overlay(a.comparison.links(s.scope))
		s.overlays[a].isText = a.comparison.isText
	case e != nil:
		s.overlays[a] = s.scope.overlay(map[string]*link{payloadName: sensorLink(e.candidate())})
	default:
		s.overlays[a] = s.scope.overlay(map[string]*link{payloadName: {cell: &cell{exists: true}}})
	}
	if payload := s.overlays[a].links[payloadName]; payload != nil && payload.variable == nil && payload.typ != nil {
		payload.variable = payload.typ.newVar(payloadName, nil).constant(nil) // of an unknown event, so the type is a guess
	}
	return s.overlays[a]
}

// withInto returns the root of a tree inside a step for the tree's into="event -> {variable}; ...".
func (l *loader) withInto(t *document.Tree, root *step) *step {
	if isBlank(t.Into.Value) {
		return root
	}
	st := &step{Element: &document.Element{Name: "BehaviorTree", Pos: t.Pos}, steps: []*step{root}}
	var events []string
	var variables []*arg
	for _, arrow := range l.arrowsIn(st, t.Into, "event -> {variable}") {
		p := port{direction: document.Output, typ: l.registry.payloadOf(arrow.from.Value)}
		events, variables = append(events, arrow.from.Value), append(variables, l.addPiece(st, p, arrow.to))
	}
	st.sortArgs()
	st.kind = decorator(st.Name, func(s *site) tree.Node {
		var all []tree.Declaration
		for i, a := range variables {
			all = append(all, s.event(a, events[i]).storesIn(s.values[a.Name].variable))
		}
		if s.children[0].inner != nil { // whose own variables would hide these
			return tree.Sequence(s.child()).Uses(all...)
		}
		return s.child().Uses(all...)
	})
	return st
}
