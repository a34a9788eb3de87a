package btxml

import (
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

var (
	eventPort     = setting[string]("event", "", "The name of the event.")
	intoPort      = port{name: "into", direction: document.Output, typeFor: payloadType, doc: "A variable that gets the payload of each arrival."}
	payloadPort   = port{name: "payload", typeFor: payloadType, doc: "What the event carries, if anything."}
	recipientPort = port{name: "to", defaultText: "self", typeFor: recipientType, doc: "One of self, group, everyone, or a variable that holds an entity."}
)

func defineWaitForEvent() *nodeDefinition {
	def := leaf("WaitForEvent", eventNode(event.waitFor), eventPort, intoPort,
		optional(untyped(conditionForm, "if", "A script: an arrival counts only if it is true. The name payload is what the event carries.")))
	def.resolve = func(_ *loader, elem *resolvedElement) {
		if filter := elem.arg("if"); filter != nil {
			filter.filteredEvent = elem.settingText("event")
		}
	}
	return def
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
	waitFor(*expandedNode) tree.Node
	within(*expandedNode) tree.Node
	send(*expandedNode) tree.Node
}

type typedEvent[T any] struct{ tree.Event[T] }

func (e typedEvent[T]) payload() *valueType { return typeOf[T]() }

// candidate returns the sensor that an event's filter reads as payload.
func (e typedEvent[T]) candidate() variable {
	return typedVariable[T]{get: func(c *tree.Context) (payload T) {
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

func (e typedEvent[T]) waitFor(x *expandedNode) tree.Node {
	filter := x.values["if"].test
	if filter == nil {
		return e.into(x, tree.WaitForEvent(e.Event))
	}
	return e.into(x, tree.WaitForEventIf(e.Event, func(c *tree.Context, _ T) bool { return filter(c) }))
}

func (e typedEvent[T]) within(x *expandedNode) tree.Node {
	return e.into(x, tree.EventWithin(e.Event, x.duration("msec")))
}

func (e typedEvent[T]) into(x *expandedNode, n tree.Node) tree.Node {
	return n.Uses(e.storesIn(x.values["into"].variable))
}

// storesIn returns a declaration of the event that stores its payloads in v. If v is nil or of another
// type, it declares only the event.
func (e typedEvent[T]) storesIn(v variable) tree.Declaration {
	if to, ok := undescribed(v).(typedVariable[T]); ok {
		return e.Into(to.v)
	}
	return e.Event
}

func (e typedEvent[T]) send(x *expandedNode) tree.Node {
	var payload In[T]
	if x.registry.events[e.Name()] != nil { // or else its type is not known
		payload = inputOf[T](x, "payload")
	}
	if x.values["to"].variable != nil {
		return tree.SendEvent(e.Event, inputOf[donburi.Entity](x, "to").read, payload.peek)
	}
	return tree.SendEvent(e.Event, settingOf[tree.Audience](x, "to"), payload.peek)
}

// event returns the event of that name. If there is none, it may reject a: see findFor.
func (x *expandedNode) event(a *portArgument, name string) event {
	withoutPayload := func(name string) event { return typedEvent[struct{}]{tree.NewEvent[struct{}](name)} }
	return nameTable[event]{"event", "register it with btxml.Event", x.registry.events, withoutPayload}.findFor(x, a, name)
}

func eventNode(build func(event, *expandedNode) tree.Node) func(*expandedNode) tree.Node {
	return func(x *expandedNode) tree.Node { return build(x.event(x.arg("event"), x.settingText("event")), x) }
}

// payloadName is what a filter calls the payload that it tests.
const payloadName = "payload"

// scopeOf returns the scope in which an arg's script is compiled. An event's filter or a BlackboardCheck
// gets an overlay, with names of its own.
func (x *expandedNode) scopeOf(a *portArgument) *scope {
	if a.filteredEvent == "" && a.check == nil {
		return x.scope
	}
	if x.overlays == nil {
		x.overlays = map[*portArgument]*scope{}
	}
	switch e := x.registry.events[a.filteredEvent]; {
	case x.overlays[a] != nil:
	case a.check != nil:
		x.overlays[a] = x.scope.overlay(a.check.bindings(x.scope))
		x.overlays[a].comparesAsText = a.check.isText
	case e != nil:
		x.overlays[a] = x.scope.overlay(map[string]*binding{payloadName: sensorBinding(e.candidate())})
	default:
		x.overlays[a] = x.scope.overlay(map[string]*binding{payloadName: {fileVariable: &fileVariable{exists: true}}})
	}
	if payload := x.overlays[a].bindings[payloadName]; payload != nil && payload.variable == nil && payload.typ != nil {
		payload.variable = payload.typ.newVar(payloadName, nil).constant(nil) // of an unknown event, so the type is a guess
	}
	return x.overlays[a]
}

// withInto wraps the root of a tree in an element that implements the tree's into="event -> {variable};
// ...". Without that attribute, it returns root.
func (l *loader) withInto(t *document.Tree, root *resolvedElement) *resolvedElement {
	if isBlank(t.Into.Value) {
		return root
	}
	elem := &resolvedElement{Element: &document.Element{Name: "BehaviorTree", Pos: t.Pos}, resolvedChildren: []*resolvedElement{root}}
	var events []string
	var variables []*portArgument
	for _, arrow := range l.arrowsIn(elem, t.Into, "event -> {variable}") {
		p := port{direction: document.Output, typ: l.registry.payloadOf(arrow.from.Value)}
		events, variables = append(events, arrow.from.Value), append(variables, l.addPiece(elem, p, arrow.to))
	}
	elem.sortArgs()
	elem.def = decorator(elem.Name, func(x *expandedNode) tree.Node {
		var all []tree.Declaration
		for i, a := range variables {
			all = append(all, x.event(a, events[i]).storesIn(x.values[a.Name].variable))
		}
		if x.children[0].inner != nil { // a SubTree's own variables would hide those in all
			return tree.Sequence(x.childNode()).Uses(all...)
		}
		return x.childNode().Uses(all...)
	})
	return elem
}
