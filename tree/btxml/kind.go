package btxml

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A kind is what the name of an element means.
type kind struct {
	name        string
	class       document.Kind
	origin      origin
	isFromModel bool // whether it lacks code, whatever its origin

	// isCommonName marks a built-in node whose name and ports a game may have used before kaiware did.
	isCommonName bool

	ports []port

	description string // as a model gave it

	fewest, most int    // children
	parent       string // the only node that it may stand in, which builds it
	build        func(*site) tree.Node
	resolve      func(*loader, *step) // optional: reads more from a step, once it has its args
	hint         func(*typer, *site)  // optional: says more of the types of a site's variables
}

// An origin says who defined a kind.
type origin uint8

const (
	userNode origin = iota
	standardNode
	gameNode
	standIn
)

const many = math.MaxInt

func newKind(class document.Kind, name string, build func(*site) tree.Node, ports ...port) *kind {
	k := &kind{name: name, class: class, ports: ports, build: build}
	switch class {
	case document.Decorator:
		k.fewest, k.most = 1, 1
	case document.Control:
		k.fewest, k.most = 1, many
	}
	return k
}

func leaf(name string, build func(*site) tree.Node, ports ...port) *kind {
	return newKind(document.Action, name, build, ports...)
}

func decorator(name string, build func(*site) tree.Node, ports ...port) *kind {
	return newKind(document.Decorator, name, build, ports...)
}

func control(name string, build func(*site) tree.Node, ports ...port) *kind {
	return newKind(document.Control, name, build, ports...)
}

// composite is a control with no ports.
func composite(name string, build func(...tree.Node) tree.Node) *kind {
	return control(name, func(s *site) tree.Node { return build(s.nodes()...) })
}

// part is a decorator that tells its parent how to treat its child.
func part(parent, name string, ports ...port) *kind {
	k := decorator(name, (*site).child, ports...)
	k.parent = parent
	return k
}

func (k *kind) takes(fewest, most int) *kind {
	k.fewest, k.most = fewest, most
	return k
}

// fits reports whether an element has the children and the ports of k.
func (l *loader) fits(k *kind, el *document.Element) bool {
	isForeign := func(a document.Attr) bool {
		_, isPort := l.portOf(k, a.Name)
		return !isPort && a.Name != "name" && !strings.HasPrefix(a.Name, "_")
	}
	isMissing := func(p port) bool {
		_, given := el.Attr(p.name)
		return p.required && !given
	}
	return len(el.Children) >= k.fewest && len(el.Children) <= k.most && l.spend(len(k.ports)*len(el.Attrs)/16) &&
		!slices.ContainsFunc(el.Attrs, isForeign) && !slices.ContainsFunc(k.ports, isMissing)
}

func (k *kind) hinting(hint func(*typer, *site)) *kind {
	k.hint = hint
	return k
}

func (l *loader) portOf(k *kind, name string) (port, bool) {
	if l.spend(len(k.ports) / 16) {
		for i := range k.ports {
			if k.ports[i].name == name {
				return k.ports[i], true
			}
		}
	}
	return port{}, false
}

func (k *kind) portNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range k.ports {
			if !yield(k.ports[i].name) {
				return
			}
		}
	}
}

// A port is an attribute that a kind takes.
type port struct {
	name, doc string
	fallback  string // the default, as a file would write it
	required  bool
	direction document.Direction
	form      form

	isCustom          bool // whether it belongs to a node of the game's, or a stand-in
	isExpected        bool // whether it is a subtree's input with no default
	hasLiteralDefault bool // whether a default of = is text, as in a Go tag

	typ      *valueType // nil if any will do
	declared string     // the type as a model wrote it
	// typeIn, if set, gives a type that depends on the element.
	typeIn func(*Registry, *document.Element) *valueType
}

// A form says what a port's text is.
type form uint8

const (
	valueForm     form = iota // a literal or a {variable}
	literalForm               // a literal only
	nameForm                  // the name of a variable to write
	readNameForm              // the name of a variable to read, which must exist
	conditionForm             // a script that gives a bool
	statementForm             // a script that is run for its effect
	numberForm                // a script that gives a number
)

func (f form) isScript() bool { return f == conditionForm || f == statementForm || f == numberForm }

// input is a port that is required unless it has a default.
func input[T any](name, fallback, doc string) port {
	return port{name: name, typ: typeOf[T](), fallback: fallback, required: fallback == "", doc: doc}
}

// setting is an input that takes only a literal.
func setting[T any](name, fallback, doc string) port {
	p := input[T](name, fallback, doc)
	p.form = literalForm
	return p
}

// optional returns p as a port that a file may leave out.
func optional(p port) port {
	p.required = false
	return p
}

// untyped is a required port with no type of its own.
func untyped(form form, name, doc string) port {
	return port{name: name, form: form, required: true, doc: doc}
}

// in returns the named input of the node at s.
func in[T any](s *site, name string) (p In[T]) {
	p.connect(s.values[name])
	return p
}

// output returns the variable of the named output of the node at s, or the zero Var.
func output[T any](s *site, name string) tree.Var[T] {
	to, isSet := undescribed(s.values[name].variable).(typed[T])
	if isSet && s.purpose == forComparing {
		return hiddenVariable[T]()
	}
	return to.v
}

// hiddenVariable is one that no file names, for an output that is left out or that only the game could declare.
func hiddenVariable[T any]() tree.Var[T] {
	var zero T
	return tree.NewVar(fmt.Sprintf("(%T)", zero), zero)
}

// literal returns the named setting of the node at s.
func literal[T any](s *site, name string) T { return in[T](s, name).literal }

// withInput builds a node with one of two instances of its constructor: a
// constant is checked while loading, and lets a waiting agent sleep.
func withInput[T, C any](p In[T], fixed func(T, C) tree.Node, varying func(func(*tree.Context) T, C) tree.Node, rest C) tree.Node {
	if p.read == nil {
		return fixed(p.literal, rest)
	}
	return varying(p.read, rest)
}

// inputDecorator is a decorator with one input: see withInput.
func inputDecorator[T any](name string, p port, fixed func(T, tree.Node) tree.Node, varying func(func(*tree.Context) T, tree.Node) tree.Node) *kind {
	return decorator(name, func(s *site) tree.Node { return withInput(in[T](s, p.name), fixed, varying, s.child()) }, p)
}
