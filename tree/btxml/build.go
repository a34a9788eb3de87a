package btxml

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// An expandedNode is one use of an element, once subtrees are expanded. An element in a subtree that is
// called twice has two, each with its own scope.
type expandedNode struct {
	*loader
	*resolvedElement
	scope    *scope
	inner    *scope // for a SubTree, the scope that it opens
	children []*expandedNode
	overlays map[*portArgument]*scope // see scopeOf

	values map[string]portValue // by the name of the arg; set by build
	broken bool                 // whether a mistake keeps it from being built
	node   tree.Node            // the result of build
}

// A portValue is a portArgument made ready to run: its variable is looked up, or its script compiled.
type portValue struct {
	isSet    bool
	literal  any
	variable variable
	test     func(*tree.Context) bool
	do       func(*tree.Context)
}

// placeholder stands for a node with a mistake, so that the rest is checked too.
var placeholder = tree.AlwaysFailure()

// expand returns the expandedNode of an element in a scope. The child of a SubTree is the root of the
// tree that it calls.
func (l *loader) expand(elem *resolvedElement, in *scope) *expandedNode {
	x := &expandedNode{loader: l, resolvedElement: elem, scope: in, broken: elem.faulty}
	for _, child := range elem.resolvedChildren {
		x.children = append(x.children, l.expand(child, in))
	}
	if elem.callee != nil && l.hasRoot(elem.callee) {
		x.inner = &scope{loader: l, caller: in, call: elem, bindings: map[string]*binding{}}
		x.inner.nameLength = in.nameLength + len(cmp.Or(elem.label, elem.callee.ID)) + len("#1/")
		x.children = []*expandedNode{l.expand(l.roots[elem.callee], x.inner)}
	}
	return x
}

func (x *expandedNode) childNode() tree.Node { return x.children[0].node }

func (x *expandedNode) childNodes() []tree.Node {
	nodes := make([]tree.Node, len(x.children))
	for i, child := range x.children {
		nodes[i] = child.node
	}
	return nodes
}

// reject reports a mistake in one of x's args, marks x as broken, and returns the placeholder.
func (x *expandedNode) reject(a *portArgument, format string, args ...any) tree.Node {
	x.report(a.ValuePos, "%s: %s", a.attrName(), fmt.Sprintf(format, args...))
	x.broken = true
	return placeholder
}

// build sets the node of x and of all below it.
func (x *expandedNode) build() {
	var own []tree.Declaration
	if x.inner != nil {
		own = x.inner.declare()
	}
	x.values = map[string]portValue{}
	for _, a := range x.guards {
		x.prepareValue(a)
	}
	for _, a := range x.args {
		if x.Kind != document.SubTree {
			x.prepareValue(a)
		}
	}
	for _, child := range x.children {
		child.build()
	}
	switch {
	case x.broken || x.shouldStop() || x.def == nil && x.inner == nil:
		x.node, x.broken = tree.Sequence(append(x.childNodes(), placeholder)...), true
	case x.inner != nil:
		x.node = x.withGuards(withSource(x, x.withStableID(x.subTree(own))))
	case x.isWrapper():
		x.node = x.withGuards(x.withAccesses(x.childNode(), x.args, false))
	default:
		x.node = x.withGuards(withSource(x, x.withStableID(x.withAccesses(x.describe(x.construct()), x.args, false))))
	}
}

// subTree returns the node of a SubTree element, which declares own. It has the element's name, or else
// the ID of its tree.
func (x *expandedNode) subTree(own []tree.Declaration) tree.Node {
	var params []string
	if x.label != "" {
		params = append(params, "ID="+oneLine(x.callee.ID))
	}
	if x.autoremap {
		params = append(params, "_autoremap=true")
	}
	params = append(params, x.registry.listingParams(x.args)...)
	return tree.SubTree(cmp.Or(x.label, x.callee.ID), x.childNode(), own...).WithParams(params...)
}

// construct calls the definition's build function, and reports a panic as a mistake: a value in a file
// must not bring down the game that reloads it. In a rehearsal, the cast may replace a node of the
// game's.
func (x *expandedNode) construct() (n tree.Node) {
	defer func() {
		if p := recover(); p != nil {
			x.report(x.Pos, "%s: the function that builds it panicked: %v", x.Name, p)
			n = placeholder
		}
	}()
	if x.stage != nil && (x.def.origin == registeredNode || x.def.origin == standInNode) {
		if standIn := x.stage.standIn(x); standIn != (tree.Node{}) {
			return standIn
		}
	}
	return x.def.build(x)
}

// describe gives n the text that listings show.
func (x *expandedNode) describe(n tree.Node) tree.Node {
	if x.def.origin == registeredNode {
		n = tree.Internal.RegisteredAs(n, x.def.name)
	}
	if params := x.registry.listingParams(x.args); len(params) > 0 {
		n = n.WithParams(params...)
	}
	if x.label != "" {
		n = n.Named(x.label)
	}
	return n
}

// withStableID gives n the element's stable id. Without one, n keeps any that it has from Go.
func (x *expandedNode) withStableID(n tree.Node) tree.Node {
	if x.stableID == "" {
		return n
	}
	return n.WithID(x.stableID)
}

// prepareValue stores the portValue of an arg in x.values. It reports a script that does not compile, or
// a variable that does not suit the port.
func (x *expandedNode) prepareValue(a *portArgument) {
	v := portValue{isSet: true, literal: a.literal}
	switch {
	case x.shouldStop() || x.reported[a.ValuePos] && a.script != nil:
		x.broken = true
	case a.script != nil:
		x.compileScript(a, &v)
	case a.key != "":
		b := x.scope.bind(a.key)
		if v.variable = b.variable; b.isField() && ownerKey(a.key) != "" {
			f := b.variable.(fieldVariable)
			v.variable = newFieldVariable(f.root, f.name, a.ValuePos.String())
		}
		if x.checkPort(a, b); !x.broken && a.isTextInput() && b.typ.Type != stringType.Type {
			v.variable = x.asText(b)
		}
	}
	x.values[a.Name] = v
}

func (x *expandedNode) compileScript(a *portArgument, v *portValue) {
	var err error
	env := scriptEnv{x.scopeOf(a), a}
	switch place := a.ValuePos.String(); a.port.form {
	case conditionForm:
		v.test, err = a.script.Condition(env, place)
	case numberForm:
		var number typedVariable[float64]
		number.get, err = a.script.Number(env, place)
		v.variable = number
	default:
		v.do, err = a.script.Statement(env, place)
	}
	if err != nil {
		x.report(a.placeOf(err), "%s: %w", a.attrName(), err)
		x.reported[a.ValuePos], x.broken = true, true
	}
}

// checkPort rejects an arg whose port cannot use the variable that it is given.
func (x *expandedNode) checkPort(a *portArgument, b *binding) {
	const clash = "the port's type is %s, but that of {%s} is %s (from %v); use another variable"
	want, modelOnly := a.port.typ, modelOnlyTypeName(a.port)
	switch {
	case a.writes() && b.registered != nil && b.registered.declaration() == nil:
		x.reject(a, "{%s} is a sensor, which cannot be written; use another variable", a.key)
	case b.isField() && want != nil && want.Type == b.dotted.fieldType:
	case b.isField() && want != nil && !a.takes(b.typ):
		x.reject(a, "the port's type is %s, but that of the field {%s} is %s; use another field",
			x.registry.nameOf(want), a.key, x.registry.nameOf(b.variable.typ()))
	case want != nil && !a.takes(b.typ):
		var reason any = b.typePos
		if b.registered != nil {
			reason = "the game"
		}
		x.reject(a, clash, x.registry.nameOf(want), a.key, x.registry.nameOf(b.typ), reason)
	case modelOnly == "":
	case b.modelTypedPort == nil:
		b.modelTypedPort = a
	case modelOnlyTypeName(b.modelTypedPort.port) != modelOnly:
		x.reject(a, clash, a.port.modelTypeName, a.key, b.modelTypedPort.port.modelTypeName, b.modelTypedPort.ValuePos)
	}
}

// asText returns a sensor that gives a number or a bool to a string input. A value that the file stores
// as a literal is spelt as it is there, and an enum's value by its name.
func (x *expandedNode) asText(b *binding) variable {
	if b.spellings == nil {
		b.spellings = map[switchOperand]string{}
		for _, text := range slices.Backward(slices.Concat(b.literals, x.registry.types[b.typ.Type].members)) {
			if value, err := x.parse(b.typ, text); x.spend(1) && err == nil && b.typ.kind() != script.String {
				b.spellings[operandOf(reflect.ValueOf(value))] = text
			}
		}
	}
	spellings, v := b.spellings, b.variable
	if len(spellings) == 0 {
		return typedVariable[string]{get: v.text}
	}
	return typedVariable[string]{get: func(c *tree.Context) string {
		if text, ok := spellings[v.operand(c)]; ok {
			return text
		}
		return v.text(c)
	}}
}

// maxLocated is the most elements that locateCompileErrors looks at. For any others, the errors of
// tree.Compile give a path in the tree.
const maxLocated = 5000

// locateCompileErrors finds the elements that tree.Compile objects to, by compiling each on its own, and
// reports the errors at their positions.
func (x *expandedNode) locateCompileErrors(seen map[*resolvedElement]bool) {
	if seen[x.resolvedElement] || len(seen) >= maxLocated || x.shouldStop() {
		return
	}
	seen[x.resolvedElement] = true
	for _, child := range x.children {
		child.locateCompileErrors(seen)
		child.node = placeholder
	}
	if x.broken || x.def == nil {
		return
	}
	if _, err := tree.Compile(x.construct().Named(x.Name)); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		x.report(x.Pos, "%s", strings.TrimPrefix(first, "tree: "))
	}
}
