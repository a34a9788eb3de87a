package btxml

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A Registry says what the names in a file mean: the game's nodes, types, variables, sensors, events,
// pools, cooldowns and functions. The zero Registry is like the result of [NewRegistry].
//
// Fill it in any order. Registering returns no error: a mistake, such as a name used twice, is returned
// by [Load] and [Registry.WriteModel]. Once it is filled, any number of goroutines may load with it.
type Registry struct {
	nodes     map[string]*nodeDefinition
	types     map[reflect.Type]notation
	itemTypes map[reflect.Type]*valueType // the types that a ForEach can make its item: basic and registered ones
	constants map[string][]constant       // the members of enums; more than one if enums share a name
	variables map[string]variable
	events    map[string]event
	cooldowns map[string]tree.CooldownTimer
	pools     map[string]pool
	funcs     map[string]serviceFunc

	scriptFuncs map[string]scriptFunc
	mistakes    []error

	standIns        []standInModel             // the models given to StandIns that have a Vocabulary
	builtIn         map[string]*nodeDefinition // all built-in nodes, even those that the game has replaced
	descriptions    map[string]string
	registeredTypes []reflect.Type        // in the order of their names
	modelTypes      map[string]*valueType // by name in the model; nil unless a Vocabulary has been added
}

// NewRegistry returns a registry that has the built-in nodes: BehaviorTree.CPP's, and those that kaiware
// adds.
//
// A node of your own may take the name of a node that kaiware adds, such as Cooldown, or of one that
// came with version 4 of BehaviorTree.CPP, such as Sleep. Files then get your node. The other built-in
// names are reserved.
func NewRegistry() *Registry {
	r := &Registry{}
	r.prepare()
	return r
}

// prepare lets the zero Registry work as a new one.
func (r *Registry) prepare() {
	if r.nodes != nil {
		return
	}
	r.nodes, r.types, r.itemTypes = map[string]*nodeDefinition{}, builtInNotations(), builtInItemTypes()
	r.constants, r.variables, r.events = map[string][]constant{}, map[string]variable{}, map[string]event{}
	r.cooldowns, r.pools, r.funcs = map[string]tree.CooldownTimer{}, map[string]pool{}, map[string]serviceFunc{}
	r.scriptFuncs = map[string]scriptFunc{}
	for _, def := range standardNodes() {
		def.origin, r.nodes[def.name] = standardNode, def
	}
	for _, def := range kaiwareNodes() {
		def.origin, r.nodes[def.name] = kaiwareNode, def
	}
	r.builtIn, r.descriptions = maps.Clone(r.nodes), map[string]string{}
}

// clone returns a registry to which a loader can add without changing r.
func (r *Registry) clone() *Registry {
	c := *r
	c.nodes, c.types, c.itemTypes, c.constants = maps.Clone(r.nodes), maps.Clone(r.types), maps.Clone(r.itemTypes), maps.Clone(r.constants)
	c.variables, c.events, c.cooldowns, c.pools = maps.Clone(r.variables), maps.Clone(r.events), maps.Clone(r.cooldowns), maps.Clone(r.pools)
	c.funcs, c.scriptFuncs = maps.Clone(r.funcs), maps.Clone(r.scriptFuncs)
	return &c
}

// require records a mistake in registration unless ok is true. It returns ok.
func (r *Registry) require(ok bool, format string, args ...any) bool {
	r.prepare()
	if !ok {
		r.mistakes = append(r.mistakes, fmt.Errorf("btxml: "+format, args...))
	}
	return ok
}

// registrationError returns all the mistakes in registration, or nil. It is the first to parse the
// ports' defaults, since a type may be registered after the nodes that use it.
func (r *Registry) registrationError() error {
	r.prepare()
	mistakes := slices.Clone(r.mistakes)
	for _, name := range sortedKeys(r.nodes) {
		for _, p := range r.nodes[name].ports {
			if err := r.checkDefault(p); err != nil {
				mistakes = append(mistakes, fmt.Errorf("btxml: node %q: the default of port %q: %w", name, p.name, err))
			}
		}
	}
	for _, name := range sortedKeys(r.descriptions) {
		if def := r.nodes[name]; def == nil || def == r.builtIn[name] {
			mistakes = append(mistakes, fmt.Errorf("btxml: node %q has a description, and is not registered", name))
		}
	}
	return errors.Join(mistakes...)
}

func (r *Registry) checkDefault(p port) error {
	if _, isKey := keyIn(p.defaultText); isKey || p.defaultText == "" || p.typ == nil {
		return nil
	}
	if p.direction != document.Input {
		return errors.New("an output needs a variable, written as {name}")
	}
	_, err := r.parse(p.typ, p.defaultText)
	return err
}

// Action registers a leaf, which a file writes as <Name/> or <Action ID="Name"/>. The node has that name
// in errors, debuggers and saves, so its name in Go can be empty.
//
// P is a struct whose fields are the node's ports. Each is an exported [In], [Out] or [InOut], with
// these optional tags:
//
//	port:"name"           the attribute; without it, MaxSpeed is max_speed
//	port:"name,required"  a file must give it; the name may be left out
//	default:"1.5"         a literal or a {variable}, for a file that gives none
//	doc:"text"            the description that editors show
//
// A port with no value and no default reads as zero and ignores writes. An empty attribute counts as
// left out, except in an optional string input. No port can be called name or ID.
//
// build is called while loading, at least once for each place where the node stands. A panic in build
// becomes an error of [Load].
func Action[P any](r *Registry, name string, build func(ports P) tree.Node) {
	register(r, document.Action, name, build != nil, func(p P, _ []tree.Node) tree.Node { return build(p) })
}

// Condition is like [Action], for a leaf that editors show as a condition.
func Condition[P any](r *Registry, name string, build func(ports P) tree.Node) {
	register(r, document.Condition, name, build != nil, func(p P, _ []tree.Node) tree.Node { return build(p) })
}

// Decorator is like [Action], for a node with one child.
func Decorator[P any](r *Registry, name string, build func(ports P, child tree.Node) tree.Node) {
	register(r, document.Decorator, name, build != nil, func(p P, children []tree.Node) tree.Node { return build(p, children[0]) })
}

// Control is like [Action], for a node with one child or more.
func Control[P any](r *Registry, name string, build func(ports P, children []tree.Node) tree.Node) {
	register(r, document.Control, name, build != nil, build)
}

// Action registers a finished node, which may be a whole branch, as a leaf with no ports.
func (r *Registry) Action(name string, node tree.Node) { r.addReadyNode(document.Action, name, node) }

// Condition is like [Registry.Action], for a leaf that editors show as a condition.
func (r *Registry) Condition(name string, node tree.Node) {
	r.addReadyNode(document.Condition, name, node)
}

func (r *Registry) addReadyNode(kind document.Kind, name string, node tree.Node) {
	if r.require(node != tree.Node{}, "node %q is the zero Node", name) {
		r.add(newDefinition(kind, name, func(*expandedNode) tree.Node { return node }))
	}
}

func register[P any](r *Registry, kind document.Kind, name string, given bool, build func(P, []tree.Node) tree.Node) {
	ports, err := portsOf(reflect.TypeFor[P]())
	if r.require(err == nil, "node %q: %w", name, err) && r.require(given, "node %q: its function is nil", name) {
		r.add(newDefinition(kind, name, func(x *expandedNode) tree.Node { return build(fillPorts[P](x), x.childNodes()) }, ports...))
	}
}

var (
	nodeName = regexp.MustCompile(`^[\pL_][\pL\pN_.:-]*$`)
	portName = regexp.MustCompile(`^\pL[\pL\pN_.-]*$`)

	reservedNames = []string{"root", "include", "BehaviorTree", "TreeNodesModel", "Action", "Condition", "Control", "Decorator", "SubTree", "SubTreePlus"}
)

func (r *Registry) add(def *nodeDefinition) {
	old := r.nodes[def.name]
	switch {
	case !nodeName.MatchString(def.name):
		r.require(false, "node %q: a name must be an XML tag: letters, digits and _ . - with a letter first", def.name)
	case slices.Contains(reservedNames, def.name) || document.IsOldName(def.name) || old != nil && old.origin == standardNode && !document.IsNewInVersion4(def.name):
		r.require(false, "node %q: the format has that name already; choose another", def.name)
	case old != nil && old.origin == registeredNode:
		r.require(false, "node %q is registered twice", def.name)
	default:
		r.nodes[def.name] = def
	}
}

// Type registers T as a type for ports. name is what models and errors call it. parse reads a literal,
// whose surrounding spaces have been removed.
//
// If parse is nil, literals are read as for an unregistered type: by an UnmarshalText method, or else as
// the bool, number or string that T is, or for a slice as a list such as 1;2;3. Any other type has no
// literals, and passes only through variables.
//
// Each Go type can be registered once. The built-in types, such as int and [time.Duration], cannot be:
// define a type of your own.
func Type[T any](r *Registry, name string, parse func(text string) (T, error)) {
	n := notation{name: name}
	if parse != nil {
		n.parse = func(text string) (any, error) { return parse(text) }
	}
	r.addType(typeOf[T](), n)
}

// Enum is like [Type], for an integer type whose literals are the names in values, or their numbers. The
// names are also constants in scripts, unless two enums or a registered variable share the name.
func Enum[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](r *Registry, name string, values map[string]T) {
	if !r.require(len(values) > 0, "enum %q has no values", name) {
		return
	}
	r.addType(typeOf[T](), enumNotation(name, maps.Clone(values)))
	for member, value := range values {
		r.constants[member] = append(r.constants[member], constantOf(value))
	}
}

func (r *Registry) addType(typ *valueType, n notation) {
	if t := typ.Type; r.require(strings.TrimSpace(n.name) != "", "the type %v needs a name", t) &&
		r.require(r.types[t].name == "", "type %q: %v is known already, as %q; define a type of your own", n.name, t, r.types[t].name) {
		r.types[t], r.itemTypes[t] = n, typ
		at, _ := slices.BinarySearchFunc(r.registeredTypes, n.name, func(t reflect.Type, name string) int { return strings.Compare(r.types[t].name, name) })
		r.registeredTypes = slices.Insert(r.registeredTypes, at, t)
	}
}

// Var registers v under its name, which gives the name a type and a default from Go. The name means v in
// every subtree that does not remap it. v may be an agent's, a group's or the world's variable. Every
// tree that is loaded with r declares v.
//
// A file can also make a variable that is not registered, by naming it in a port or with :=. Such a
// variable starts at zero, and gets its type from its uses.
func Var[T any](r *Registry, v tree.Var[T]) {
	r.addVariable(v.Name(), storedVariable(v))
}

// Sensor registers a name that files can read like a variable, but not write. Each reading calls read.
// It is how a script or a port sees the game's components.
//
// A test that reads a sensor is repeated on every tick, whereas an agent can sleep under a test that
// reads only variables.
func Sensor[T any](r *Registry, name string, read func(*tree.Context) T) {
	if !r.require(read != nil, "sensor %q: its function is nil", name) {
		return
	}
	get := func(c *tree.Context) T { return tree.Reading(c, name, read(c)) }
	if named, isTest := any(tree.Internal.NamedTest).(func(string, func(*tree.Context) T) func(*tree.Context) T); isTest {
		get = named(name, read)
	}
	r.addVariable(name, typedVariable[T]{get: get})
}

func (r *Registry) addVariable(name string, v variable) {
	if r.require(name != "" && name[0] != '@', "variable %q needs a name, and one that does not begin with @", name) &&
		r.require(r.variables[name] == nil, "variable %q is registered twice", name) {
		r.variables[name] = v
	}
}

// Event registers e under its name, for WaitForEvent, EventWithin, SendEvent, the transitions of a
// StateMachine and a tree's into. A loaded tree declares the events that its file listens to. A node of
// your own declares any others with [tree.Node.Uses].
func Event[T any](r *Registry, e tree.Event[T]) {
	if r.require(e.Name() != "", "an event has no name; make it with tree.NewEvent") &&
		r.require(r.events[e.Name()] == nil, "event %q is registered twice", e.Name()) {
		r.events[e.Name()] = typedEvent[T]{e}
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
