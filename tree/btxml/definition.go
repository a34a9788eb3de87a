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

// A nodeDefinition is what the name of an element means: the node's ports, its number of children, and
// how to build it.
type nodeDefinition struct {
	name      string
	kind      document.Kind
	origin    nodeOrigin
	lacksCode bool // whether it comes from a model, even if its origin is registeredNode

	// isCommonName marks a built-in node whose name a game may have used for a node of its own, before
	// kaiware had the node. Such a node gives way to the game's more readily.
	isCommonName bool

	ports []port

	description string // as a model gave it

	minChildren, maxChildren int
	parent                   string // for a wrapper, the only node that it may stand in
	build                    func(*expandedNode) tree.Node
	resolve                  func(*loader, *resolvedElement)    // optional: parses more of an element, once that has its args
	gatherEvidence           func(*typeInferrer, *expandedNode) // optional: adds evidence for the types of the node's variables
}

// A nodeOrigin says who defined a node.
type nodeOrigin uint8

const (
	registeredNode nodeOrigin = iota // the game, in Go or through a model with a Vocabulary
	standardNode                     // BehaviorTree.CPP
	kaiwareNode                      // kaiware, as an addition to the format
	standInNode                      // a model without a Vocabulary or, in a Diff, the element itself
)

// unlimited is the maxChildren of a node that takes any number.
const unlimited = math.MaxInt

func newDefinition(kind document.Kind, name string, build func(*expandedNode) tree.Node, ports ...port) *nodeDefinition {
	def := &nodeDefinition{name: name, kind: kind, ports: ports, build: build}
	switch kind {
	case document.Decorator:
		def.minChildren, def.maxChildren = 1, 1
	case document.Control:
		def.minChildren, def.maxChildren = 1, unlimited
	}
	return def
}

func leaf(name string, build func(*expandedNode) tree.Node, ports ...port) *nodeDefinition {
	return newDefinition(document.Action, name, build, ports...)
}

func decorator(name string, build func(*expandedNode) tree.Node, ports ...port) *nodeDefinition {
	return newDefinition(document.Decorator, name, build, ports...)
}

func control(name string, build func(*expandedNode) tree.Node, ports ...port) *nodeDefinition {
	return newDefinition(document.Control, name, build, ports...)
}

// composite defines a control with no ports.
func composite(name string, build func(...tree.Node) tree.Node) *nodeDefinition {
	return control(name, func(x *expandedNode) tree.Node { return build(x.childNodes()...) })
}

// wrapper defines an element such as Case, which wraps one child of its parent and says how to treat
// that child. It is no node by itself: the parent reads its ports.
func wrapper(parent, name string, ports ...port) *nodeDefinition {
	def := decorator(name, (*expandedNode).childNode, ports...)
	def.parent = parent
	return def
}

func (def *nodeDefinition) withChildren(minChildren, maxChildren int) *nodeDefinition {
	def.minChildren, def.maxChildren = minChildren, maxChildren
	return def
}

// fits reports whether an element has a number of children that def allows, all of def's required ports,
// and no unknown ones.
func (l *loader) fits(def *nodeDefinition, el *document.Element) bool {
	isUnknown := func(a document.Attr) bool {
		_, isPort := l.portOf(def, a.Name)
		return !isPort && a.Name != "name" && !strings.HasPrefix(a.Name, "_")
	}
	isMissing := func(p port) bool {
		_, given := el.Attr(p.name)
		return p.required && !given
	}
	return len(el.Children) >= def.minChildren && len(el.Children) <= def.maxChildren && l.spend(len(def.ports)*len(el.Attrs)/16) &&
		!slices.ContainsFunc(el.Attrs, isUnknown) && !slices.ContainsFunc(def.ports, isMissing)
}

func (def *nodeDefinition) withEvidence(gather func(*typeInferrer, *expandedNode)) *nodeDefinition {
	def.gatherEvidence = gather
	return def
}

func (l *loader) portOf(def *nodeDefinition, name string) (port, bool) {
	if l.spend(len(def.ports) / 16) {
		for i := range def.ports {
			if def.ports[i].name == name {
				return def.ports[i], true
			}
		}
	}
	return port{}, false
}

func (def *nodeDefinition) portNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range def.ports {
			if !yield(def.ports[i].name) {
				return
			}
		}
	}
}

// A port is an attribute that a node takes.
type port struct {
	name, doc   string
	defaultText string // the default, as a file would write it
	required    bool
	direction   document.Direction
	form        portForm

	isCustom          bool // whether it belongs to a node of the game's or a stand-in, and not to a built-in node
	isExpected        bool // whether it is a subtree's input with no default
	hasLiteralDefault bool // whether a default of "=" is that text, as in a Go tag, rather than {=}

	typ           *valueType // nil if any type will do, or if the type is unknown
	modelTypeName string     // the type as a model wrote it
	// typeFor, if set, returns the port's type for one element, such as the payload type of its event.
	typeFor func(*Registry, *document.Element) *valueType
}

// A portForm says how a port's text is read.
type portForm uint8

const (
	valueForm     portForm = iota // a literal or a {variable}
	literalForm                   // a literal only
	nameForm                      // the name of a variable to write
	readNameForm                  // the name of a variable to read, which must exist
	conditionForm                 // a script that gives a bool
	statementForm                 // a script that is run for its effect
	numberForm                    // a script that gives a number
)

func (f portForm) isScript() bool { return f == conditionForm || f == statementForm || f == numberForm }

// input returns an input port, which is required unless it has a default.
func input[T any](name, defaultText, doc string) port {
	return port{name: name, typ: typeOf[T](), defaultText: defaultText, required: defaultText == "", doc: doc}
}

// setting is like input, for a port that takes only a literal.
func setting[T any](name, defaultText, doc string) port {
	p := input[T](name, defaultText, doc)
	p.form = literalForm
	return p
}

// optional returns p as a port that a file may leave out.
func optional(p port) port {
	p.required = false
	return p
}

// untyped returns a required port with no type of its own.
func untyped(form portForm, name, doc string) port {
	return port{name: name, form: form, required: true, doc: doc}
}

// inputOf returns the named input of x.
func inputOf[T any](x *expandedNode, name string) (p In[T]) {
	p.connect(x.values[name])
	return p
}

// outputOf returns the variable that the named output of x writes, or the zero Var if there is none.
func outputOf[T any](x *expandedNode, name string) tree.Var[T] {
	to, isSet := undescribed(x.values[name].variable).(typedVariable[T])
	if isSet && x.purpose == forComparing {
		return hiddenVariable[T]()
	}
	return to.v
}

// hiddenVariable returns a variable whose name no file can write. It serves an output that is left out,
// or whose variable only the game could declare.
func hiddenVariable[T any]() tree.Var[T] {
	var zero T
	return tree.NewVar(fmt.Sprintf("(%T)", zero), zero)
}

// settingOf returns the literal in the named setting of x.
func settingOf[T any](x *expandedNode, name string) T { return inputOf[T](x, name).literal }

// withInput calls fixed if p is a literal, and otherwise varying. Both are instances of one generic
// constructor. A constant is better where there is one: it is checked while loading, and lets a waiting
// agent sleep.
func withInput[T, C any](p In[T], fixed func(T, C) tree.Node, varying func(func(*tree.Context) T, C) tree.Node, rest C) tree.Node {
	if p.read == nil {
		return fixed(p.literal, rest)
	}
	return varying(p.read, rest)
}

// inputDecorator defines a decorator with one input. For fixed and varying, see withInput.
func inputDecorator[T any](name string, p port, fixed func(T, tree.Node) tree.Node, varying func(func(*tree.Context) T, tree.Node) tree.Node) *nodeDefinition {
	return decorator(name, func(x *expandedNode) tree.Node {
		return withInput(inputOf[T](x, p.name), fixed, varying, x.childNode())
	}, p)
}
