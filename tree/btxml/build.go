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

// A site is one place where a step stands, once subtrees are expanded.
type site struct {
	*loader
	*step
	scope    *scope
	inner    *scope // that a SubTree opens
	children []*site
	overlays map[*arg]*scope // see scopeOf

	values map[string]value // by the name of the arg
	broken bool             // whether a mistake keeps it from being built
	node   tree.Node
}

// A value is an arg that is ready to run.
type value struct {
	isSet    bool
	literal  any
	variable variable
	test     func(*tree.Context) bool
	do       func(*tree.Context)
}

// placeholder stands for a node with a mistake, so that the rest is checked too.
var placeholder = tree.AlwaysFailure()

func (l *loader) expand(st *step, in *scope) *site {
	s := &site{loader: l, step: st, scope: in, broken: st.faulty}
	for _, child := range st.steps {
		s.children = append(s.children, l.expand(child, in))
	}
	if st.callee != nil && l.hasRoot(st.callee) {
		s.inner = &scope{loader: l, caller: in, call: st, links: map[string]*link{}}
		s.inner.nameLength = in.nameLength + len(cmp.Or(st.label, st.callee.ID)) + len("#1/")
		s.children = []*site{l.expand(l.roots[st.callee], s.inner)}
	}
	return s
}

func (s *site) child() tree.Node { return s.children[0].node }

func (s *site) nodes() []tree.Node {
	nodes := make([]tree.Node, len(s.children))
	for i, child := range s.children {
		nodes[i] = child.node
	}
	return nodes
}

// reject reports a mistake in one of the site's args.
func (s *site) reject(a *arg, format string, args ...any) tree.Node {
	s.report(a.ValuePos, "%s: %s", a.title(), fmt.Sprintf(format, args...))
	s.broken = true
	return placeholder
}

// build makes the nodes of a branch.
func (s *site) build() {
	var own []tree.Declaration
	if s.inner != nil {
		own = s.inner.declare()
	}
	s.values = map[string]value{}
	for _, a := range s.guards {
		s.connect(a)
	}
	for _, a := range s.args {
		if s.Kind != document.SubTree {
			s.connect(a)
		}
	}
	for _, child := range s.children {
		child.build()
	}
	switch {
	case s.broken || s.hasEnough() || s.kind == nil && s.inner == nil:
		s.node, s.broken = tree.Sequence(append(s.nodes(), placeholder)...), true
	case s.inner != nil:
		s.node = s.guard(withSource(s, s.identify(s.subTree(own))))
	case s.isPart():
		s.node = s.guard(s.withAccesses(s.child(), s.args, false))
	default:
		s.node = s.guard(withSource(s, s.identify(s.withAccesses(s.describe(s.construct()), s.args, false))))
	}
}

// subTree names the scope as the element is named, or else as its tree is.
func (s *site) subTree(own []tree.Declaration) tree.Node {
	var params []string
	if s.label != "" {
		params = append(params, "ID="+squeeze(s.callee.ID))
	}
	if s.autoremap {
		params = append(params, "_autoremap=true")
	}
	params = append(params, s.registry.spellAll(s.args)...)
	return tree.SubTree(cmp.Or(s.label, s.callee.ID), s.child(), own...).WithParams(params...)
}

// construct calls the kind's function. A value from a file must not bring down
// the game that reloads it.
func (s *site) construct() (n tree.Node) {
	defer func() {
		if p := recover(); p != nil {
			s.report(s.Pos, "%s: the function that builds it panicked: %v", s.Name, p)
			n = placeholder
		}
	}()
	if s.stage != nil && (s.kind.origin == userNode || s.kind.origin == standIn) {
		if standIn := s.stage.standIn(s); standIn != (tree.Node{}) {
			return standIn
		}
	}
	return s.kind.build(s)
}

// describe gives n the text that listings show.
func (s *site) describe(n tree.Node) tree.Node {
	if s.kind.origin == userNode {
		n = tree.Internal.RegisteredAs(n, s.kind.name)
	}
	if params := s.registry.spellAll(s.args); len(params) > 0 {
		n = n.WithParams(params...)
	}
	if s.label != "" {
		n = n.Named(s.label)
	}
	return n
}

// identify gives n the element's stable id. Without one, n keeps any that it has from Go.
func (s *site) identify(n tree.Node) tree.Node {
	if s.id == "" {
		return n
	}
	return n.WithID(s.id)
}

// connect makes an arg's value.
func (s *site) connect(a *arg) {
	v := value{isSet: true, literal: a.literal}
	switch {
	case s.hasEnough() || s.reported[a.ValuePos] && a.script != nil:
		s.broken = true
	case a.script != nil:
		s.compile(a, &v)
	case a.key != "":
		l := s.scope.link(a.key)
		if v.variable = l.variable; l.isField() && ownerKey(a.key) != "" {
			f := l.variable.(fieldVariable)
			v.variable = newFieldVariable(f.root, f.name, a.ValuePos.String())
		}
		if s.checkPort(a, l); !s.broken && a.isTextInput() && l.typ.Type != stringType.Type {
			v.variable = s.asText(l)
		}
	}
	s.values[a.Name] = v
}

func (s *site) compile(a *arg, v *value) {
	var err error
	env := scriptEnv{s.scopeOf(a), a}
	switch place := a.ValuePos.String(); a.port.form {
	case conditionForm:
		v.test, err = a.script.Condition(env, place)
	case numberForm:
		var number typed[float64]
		number.get, err = a.script.Number(env, place)
		v.variable = number
	default:
		v.do, err = a.script.Statement(env, place)
	}
	if err != nil {
		s.report(a.placeOf(err), "%s: %w", a.title(), err)
		s.reported[a.ValuePos], s.broken = true, true
	}
}

// checkPort sees that a port can use the variable that it is given.
func (s *site) checkPort(a *arg, l *link) {
	const clash = "the port's type is %s, but that of {%s} is %s (from %v); use another variable"
	want, foreign := a.port.typ, foreignName(a.port)
	switch {
	case a.writes() && l.game != nil && l.game.declaration() == nil:
		s.reject(a, "{%s} is a sensor, which cannot be written; use another variable", a.key)
	case l.isField() && want != nil && want.Type == l.dotted.fieldType:
	case l.isField() && want != nil && !a.takes(l.typ):
		s.reject(a, "the port's type is %s, but that of the field {%s} is %s; use another field",
			s.registry.nameOf(want), a.key, s.registry.nameOf(l.variable.typ()))
	case want != nil && !a.takes(l.typ):
		var reason any = l.reason
		if l.game != nil {
			reason = "the game"
		}
		s.reject(a, clash, s.registry.nameOf(want), a.key, s.registry.nameOf(l.typ), reason)
	case foreign == "":
	case l.foreign == nil:
		l.foreign = a
	case foreignName(l.foreign.port) != foreign:
		s.reject(a, clash, a.port.declared, a.key, l.foreign.port.declared, l.foreign.ValuePos)
	}
}

// asText returns a sensor that gives a number or a bool to a text port. A value that the file
// stores is given as it is written there, and that of an enum by its name.
func (s *site) asText(l *link) variable {
	if l.spellings == nil {
		l.spellings = map[float64]string{}
		for _, text := range slices.Backward(slices.Concat(l.literals, s.registry.types[l.typ.Type].members)) {
			if value, err := s.parse(l.typ, text); s.spend(1) && err == nil && l.typ.kind() != script.String {
				l.spellings[numberIn(reflect.ValueOf(value))] = text
			}
		}
	}
	spellings, v := l.spellings, l.variable
	if len(spellings) == 0 {
		return typed[string]{get: v.text}
	}
	return typed[string]{get: func(c *tree.Context) string {
		if text, ok := spellings[v.operand(c).number]; ok {
			return text
		}
		return v.text(c)
	}}
}

// maxBlamed is the most elements that blame looks at. For any others, Compile's own errors give a path.
const maxBlamed = 5000

// blame finds the elements that Compile objects to, by compiling each on its own.
func (s *site) blame(seen map[*step]bool) {
	if seen[s.step] || len(seen) >= maxBlamed || s.hasEnough() {
		return
	}
	seen[s.step] = true
	for _, child := range s.children {
		child.blame(seen)
		child.node = placeholder
	}
	if s.broken || s.kind == nil {
		return
	}
	if _, err := tree.Compile(s.construct().Named(s.Name)); err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		s.report(s.Pos, "%s", strings.TrimPrefix(first, "tree: "))
	}
}
