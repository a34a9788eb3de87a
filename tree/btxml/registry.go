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

// A Registry says what the names in a file mean. Fill it in any order; mistakes
// are reported by [Load] and [Registry.WriteModel]. Once it is filled, any number
// of goroutines may load with it.
type Registry struct {
	kinds     map[string]*kind
	types     map[reflect.Type]notation
	itemTypes map[reflect.Type]*valueType // those of which a file can make a variable by itself
	constants map[string][]constant       // more than one if enums share a name
	variables map[string]variable
	events    map[string]event
	cooldowns map[string]tree.CooldownTimer
	pools     map[string]pool
	funcs     map[string]serviceFunc

	scriptFuncs map[string]scriptFunc
	mistakes    []error

	standIns        []standInModel   // those with a Vocabulary
	builtIn         map[string]*kind // even those that the game has replaced
	descriptions    map[string]string
	registeredTypes []reflect.Type        // in the order of their names
	modelTypes      map[string]*valueType // nil unless it is filled from a Vocabulary
}

// NewRegistry returns a registry that has the standard nodes and the game nodes.
// A node of your own may take the name of a game node, or of one that version 3 lacks, such as Sleep.
func NewRegistry() *Registry {
	r := &Registry{}
	r.prepare()
	return r
}

// prepare lets the zero Registry work as a new one.
func (r *Registry) prepare() {
	if r.kinds != nil {
		return
	}
	r.kinds, r.types, r.itemTypes = map[string]*kind{}, builtInNotations(), builtInItemTypes()
	r.constants, r.variables, r.events = map[string][]constant{}, map[string]variable{}, map[string]event{}
	r.cooldowns, r.pools, r.funcs = map[string]tree.CooldownTimer{}, map[string]pool{}, map[string]serviceFunc{}
	r.scriptFuncs = map[string]scriptFunc{}
	for _, k := range standardKinds() {
		k.origin, r.kinds[k.name] = standardNode, k
	}
	for _, k := range gameKinds() {
		k.origin, r.kinds[k.name] = gameNode, k
	}
	r.builtIn, r.descriptions = maps.Clone(r.kinds), map[string]string{}
}

// clone returns a registry to which a loader can add without changing r.
func (r *Registry) clone() *Registry {
	c := *r
	c.kinds, c.types, c.itemTypes, c.constants = maps.Clone(r.kinds), maps.Clone(r.types), maps.Clone(r.itemTypes), maps.Clone(r.constants)
	c.variables, c.events, c.cooldowns, c.pools = maps.Clone(r.variables), maps.Clone(r.events), maps.Clone(r.cooldowns), maps.Clone(r.pools)
	c.funcs, c.scriptFuncs = maps.Clone(r.funcs), maps.Clone(r.scriptFuncs)
	return &c
}

// require notes a mistake unless ok, which it returns.
func (r *Registry) require(ok bool, format string, args ...any) bool {
	r.prepare()
	if !ok {
		r.mistakes = append(r.mistakes, fmt.Errorf("btxml: "+format, args...))
	}
	return ok
}

// err returns all the mistakes of registration. Defaults are read only now,
// since a type may be registered after the nodes that use it.
func (r *Registry) err() error {
	r.prepare()
	mistakes := slices.Clone(r.mistakes)
	for _, name := range sortedKeys(r.kinds) {
		for _, p := range r.kinds[name].ports {
			if err := r.checkDefault(p); err != nil {
				mistakes = append(mistakes, fmt.Errorf("btxml: node %q: the default of port %q: %w", name, p.name, err))
			}
		}
	}
	for _, name := range sortedKeys(r.descriptions) {
		if k := r.kinds[name]; k == nil || k == r.builtIn[name] {
			mistakes = append(mistakes, fmt.Errorf("btxml: node %q has a description, and is not registered", name))
		}
	}
	return errors.Join(mistakes...)
}

func (r *Registry) checkDefault(p port) error {
	if _, isKey := keyIn(p.fallback); isKey || p.fallback == "" || p.typ == nil {
		return nil
	}
	if p.direction != document.Input {
		return errors.New("an output needs a variable, written as {name}")
	}
	_, err := r.parse(p.typ, p.fallback)
	return err
}

// Action registers a leaf. P is a struct whose fields are its ports, each an
// [In], [Out] or [InOut], with these optional tags:
//
//	port:"name"           the attribute; without it, MaxSpeed is max_speed
//	port:"name,required"  a file must give it; the name may be left out
//	default:"1.5"         a literal or a {variable}, for a file that gives none
//	doc:"text"            the description that editors show
//
// build is called while loading, at least once for each place where the node stands.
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

// Action registers a ready node, which may be a whole branch, as a leaf with no ports.
func (r *Registry) Action(name string, node tree.Node) { r.ready(document.Action, name, node) }

// Condition is like [Registry.Action], for a leaf that editors show as a condition.
func (r *Registry) Condition(name string, node tree.Node) { r.ready(document.Condition, name, node) }

func (r *Registry) ready(class document.Kind, name string, node tree.Node) {
	if r.require(node != tree.Node{}, "node %q is the zero Node", name) {
		r.add(newKind(class, name, func(*site) tree.Node { return node }))
	}
}

func register[P any](r *Registry, class document.Kind, name string, given bool, build func(P, []tree.Node) tree.Node) {
	ports, err := portsOf(reflect.TypeFor[P]())
	if r.require(err == nil, "node %q: %w", name, err) && r.require(given, "node %q: its function is nil", name) {
		r.add(newKind(class, name, func(s *site) tree.Node { return build(fill[P](s), s.nodes()) }, ports...))
	}
}

var (
	nodeName = regexp.MustCompile(`^[\pL_][\pL\pN_.:-]*$`)
	portName = regexp.MustCompile(`^\pL[\pL\pN_.-]*$`)

	reservedNames = []string{"root", "include", "BehaviorTree", "TreeNodesModel", "Action", "Condition", "Control", "Decorator", "SubTree", "SubTreePlus"}
)

func (r *Registry) add(k *kind) {
	old := r.kinds[k.name]
	switch {
	case !nodeName.MatchString(k.name):
		r.require(false, "node %q: a name must be an XML tag: letters, digits and _ . - with a letter first", k.name)
	case slices.Contains(reservedNames, k.name) || document.IsOldName(k.name) || old != nil && old.origin == standardNode && !document.IsNewInVersion4(k.name):
		r.require(false, "node %q: the format has that name already; choose another", k.name)
	case old != nil && old.origin == userNode:
		r.require(false, "node %q is registered twice", k.name)
	default:
		r.kinds[k.name] = k
	}
}

// Type registers a port type: its name in models and errors, and how to read a
// literal. With a nil parse it is read as if it were not registered: by its
// UnmarshalText method, or else as the bool, number or string that it is.
// Any other type passes only through variables.
func Type[T any](r *Registry, name string, parse func(text string) (T, error)) {
	n := notation{name: name}
	if parse != nil {
		n.parse = func(text string) (any, error) { return parse(text) }
	}
	r.addType(typeOf[T](), n)
}

// Enum registers a port type whose literals are the given names, or their
// numbers. The names are also constants in scripts.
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

// Var makes the name of v mean v, in every subtree that does not remap the name.
// It may be an agent's, a group's or a world's. Every tree loaded declares it.
func Var[T any](r *Registry, v tree.Var[T]) {
	r.addVariable(v.Name(), stored(v))
}

// Sensor is like [Var], for a value that files can only read, and that read
// works out each time. It is how a script, a Case or a score asks the game.
func Sensor[T any](r *Registry, name string, read func(*tree.Context) T) {
	if !r.require(read != nil, "sensor %q: its function is nil", name) {
		return
	}
	get := func(c *tree.Context) T { return tree.Reading(c, name, read(c)) }
	if named, isTest := any(tree.Internal.NamedTest).(func(string, func(*tree.Context) T) func(*tree.Context) T); isTest {
		get = named(name, read)
	}
	r.addVariable(name, typed[T]{get: get})
}

func (r *Registry) addVariable(name string, v variable) {
	if r.require(name != "" && name[0] != '@', "variable %q needs a name, and one that does not begin with @", name) &&
		r.require(r.variables[name] == nil, "variable %q is registered twice", name) {
		r.variables[name] = v
	}
}

// Event makes the name of e mean e. A tree declares the events that its file
// listens to; a node of your own declares others with [tree.Node.Uses].
func Event[T any](r *Registry, e tree.Event[T]) {
	if r.require(e.Name() != "", "an event has no name; make it with tree.NewEvent") &&
		r.require(r.events[e.Name()] == nil, "event %q is registered twice", e.Name()) {
		r.events[e.Name()] = typedEvent[T]{e}
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
