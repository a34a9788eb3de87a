package btxml

import (
	"slices"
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

func payloadType(r *Registry, el *document.Element) *valueType {
	name, _ := el.Attr("event")
	if e := r.events[strings.TrimSpace(name.Value)]; e != nil {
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
	leadsTo(state string) tree.Transition
	waitFor(*site) tree.Node
	within(*site) tree.Node
	send(*site) tree.Node
}

type typedEvent[T any] struct{ tree.Event[T] }

func (e typedEvent[T]) payload() *valueType                  { return typeOf[T]() }
func (e typedEvent[T]) leadsTo(state string) tree.Transition { return tree.On(e.Event, state) }
func (e typedEvent[T]) waitFor(s *site) tree.Node            { return e.into(s, tree.WaitForEvent(e.Event)) }

func (e typedEvent[T]) within(s *site) tree.Node {
	return e.into(s, tree.EventWithin(e.Event, s.duration("msec")))
}

func (e typedEvent[T]) into(s *site, n tree.Node) tree.Node {
	if to, ok := s.values["into"].variable.(typed[T]); ok {
		return n.Uses(e.Into(to.v))
	}
	return n
}

func (e typedEvent[T]) send(s *site) tree.Node {
	var payload In[T]
	if s.registry.events[e.Name()] != nil { // or else its type is not known
		payload = in[T](s, "payload")
	}
	if s.values["to"].variable != nil {
		return tree.SendEvent(e.Event, in[donburi.Entity](s, "to").read, payload.Get)
	}
	return tree.SendEvent(e.Event, literal[tree.Audience](s, "to"), payload.Get)
}

// event returns the event that a names.
func (s *site) event(a *arg, name string) event {
	if e := s.registry.events[name]; e != nil {
		return e
	}
	if !s.withoutGame {
		s.reject(a, "there is no event %q%s", name, suggestOr(name, sortedKeys(s.registry.events), "register it with btxml.Event"))
	}
	return typedEvent[struct{}]{tree.NewEvent[struct{}](name)}
}

func eventNode(build func(event, *site) tree.Node) func(*site) tree.Node {
	return func(s *site) tree.Node { return build(s.event(s.arg("event"), s.word("event")), s) }
}

func buildStateMachine(s *site) tree.Node {
	var names []string
	for _, child := range s.children {
		names = append(names, child.label)
	}
	var states []tree.MachineState
	taken := map[string]bool{"": true}
	for _, child := range parts(s.children, "put each child of a StateMachine in a State") {
		if taken[child.label] {
			child.report(child.Pos, "each State needs a name of its own; give it one with name=\"...\"")
		}
		taken[child.label] = true
		states = append(states, tree.State(child.label, child.node, child.transitions(names)...).WithID(child.id))
	}
	if len(taken) != len(s.children)+1 {
		return placeholder
	}
	return tree.StateMachine(states...)
}

// transitions reads the "alarm -> flee; bell -> eat" of a State.
func (s *site) transitions(states []string) (all []tree.Transition) {
	for text := range strings.SplitSeq(s.word("on"), ";") {
		name, to, _ := strings.Cut(text, "->")
		name, to = strings.TrimSpace(name), strings.TrimSpace(to)
		switch {
		case isBlank(text):
		case name == "" || to == "":
			s.reject(s.arg("on"), "%.60q is no transition; write event -> state, with ; between two", strings.TrimSpace(text))
		case !s.spend(len(states) / 8):
		case !slices.Contains(states, to):
			s.reject(s.arg("on"), "the machine has no state %q%s", to, suggestOr(to, states, "add a State of that name"))
		default:
			all = append(all, s.event(s.arg("on"), name).leadsTo(to))
		}
	}
	return all
}
