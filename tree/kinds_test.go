package tree_test

import (
	"fmt"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

// A kind says how to draw one kind of node, build it, and interpret it.
type kind struct {
	name     string
	children span
	letters  string // that its script may have
	params   []func(children int) span
	build    func(s *shape, children []tree.Node) tree.Node
	start    func(*model) work
}

type span struct{ min, max int }

func (s span) draw(t *rapid.T, what string) int { return rapid.IntRange(s.min, s.max).Draw(t, what) }

var one, several = span{1, 1}, span{1, 4}

func lengths(int) span             { return span{0, 6} } // in milliseconds
func cycles(int) span              { return span{tree.Forever, 3} }
func thresholds(children int) span { return span{-children - 2, children} }

func params(ranges ...func(int) span) []func(int) span { return ranges }

// A new node takes a row here, and its start function in the interpreter.
var kinds = []*kind{
	leaf("Action", "RSFK", act, startAction),
	leaf("Do", "KRSF", do, startScript),
	leaf("Condition", "SF", cond, startScript),
	leaf("PageAction", "RSFK", actWith[[1500]byte], startAction),
	leaf("TypedSpanAction", "RSFK", actWith[[600]string], startAction),
	{name: "Sleep", params: params(lengths), start: startSleep, build: func(s *shape, _ []tree.Node) tree.Node {
		return withDuration(s.params[0], tree.Sleep, tree.Sleep)
	}},

	composite("Sequence", tree.Sequence, startChain(tree.Success)),
	composite("ReactiveSequence", tree.ReactiveSequence, afresh(startChain(tree.Success))),
	composite("Fallback", tree.Fallback, startChain(tree.Failure)),
	composite("ReactiveFallback", tree.ReactiveFallback, afresh(startChain(tree.Failure))),
	{name: "Parallel", children: several, params: params(thresholds, thresholds), start: startParallel, build: buildParallel},

	decorator("Inverter", tree.Inverter, startMapping(tree.Failure, tree.Success)),
	counted("Repeat", cycles, tree.Repeat, tree.Repeat, startRepeat),
	timed("Timeout", tree.Timeout, tree.Timeout, startTimeout),
}

func leaf(name, letters string, build func(id, script string) tree.Node, start func(*model) work) *kind {
	return &kind{name: name, letters: letters, start: start,
		build: func(s *shape, _ []tree.Node) tree.Node { return build(s.id, s.script) }}
}

func composite(name string, build func(...tree.Node) tree.Node, start func(*model) work) *kind {
	return &kind{name: name, children: several, start: start,
		build: func(_ *shape, children []tree.Node) tree.Node { return build(children...) }}
}

func decorator(name string, build func(tree.Node) tree.Node, start func(*model) work) *kind {
	return &kind{name: name, children: one, start: start,
		build: func(_ *shape, children []tree.Node) tree.Node { return build(children[0]) }}
}

type (
	countFunc    = func(*tree.Context) int
	durationFunc = func(*tree.Context) time.Duration

	// A wrapper is a decorator's constructor, for one form of its parameter.
	wrapper[P any] = func(P, tree.Node) tree.Node
)

func counted(name string, values func(int) span, fixed wrapper[int], read wrapper[countFunc], start func(*model) work) *kind {
	return &kind{name: name, children: one, params: params(values), start: start,
		build: func(s *shape, children []tree.Node) tree.Node {
			return withCount(s.params[0], around(fixed, children[0]), around(read, children[0]))
		}}
}

func timed(name string, fixed wrapper[time.Duration], read wrapper[durationFunc], start func(*model) work) *kind {
	return &kind{name: name, children: one, params: params(lengths), start: start,
		build: func(s *shape, children []tree.Node) tree.Node {
			return withDuration(s.params[0], around(fixed, children[0]), around(read, children[0]))
		}}
}

func around[P any](wrap wrapper[P], child tree.Node) func(P) tree.Node {
	return func(p P) tree.Node { return wrap(p, child) }
}

func buildParallel(s *shape, children []tree.Node) tree.Node {
	return withCount(s.params[0], parallelOn[int](s.params[1], children), parallelOn[countFunc](s.params[1], children))
}

func parallelOn[S tree.IntParam](failures param, children []tree.Node) func(S) tree.Node {
	return func(successes S) tree.Node {
		return withCount(failures,
			func(f int) tree.Node { return tree.Parallel(successes, f, children...) },
			func(f countFunc) tree.Node { return tree.Parallel(successes, f, children...) })
	}
}

// A param is a constant if it has one value, and otherwise a function that
// cycles through them.
type param struct {
	id     string
	values []int
}

func (p param) constant() bool { return len(p.values) == 1 }

func withCount(p param, fixed func(int) tree.Node, read func(countFunc) tree.Node) tree.Node {
	if p.constant() {
		return fixed(p.values[0])
	}
	return read(counts(p.id, p.values...))
}

func withDuration(p param, fixed func(time.Duration) tree.Node, read func(durationFunc) tree.Node) tree.Node {
	if p.constant() {
		return fixed(time.Duration(p.values[0]) * ms)
	}
	return read(millis(p.id, p.values...))
}

// A shape describes a random tree to both the engine and the interpreter.
type shape struct {
	kind     *kind
	id       string
	script   string
	params   []param
	children []*shape
}

// A palette is the few kinds that one tree is made of. Trees that have a little
// of everything seldom reach the states that take much of one thing.
type palette struct {
	leaves, parents []*kind
	favorite        string // letters that scripts have more of
}

func drawPalette(t *rapid.T) palette {
	p := palette{favorite: rapid.SampledFrom([]string{"", "KKR", "S", "F"}).Draw(t, "favorite")}
	for _, k := range rapid.Permutation(kinds).Draw(t, "kinds") {
		if k.children.max == 0 {
			p.leaves = append(p.leaves, k)
		} else {
			p.parents = append(p.parents, k)
		}
	}
	p.leaves = p.leaves[:span{1, len(p.leaves)}.draw(t, "leaves")]
	p.parents = p.parents[:span{2, len(p.parents)}.draw(t, "parents")]
	return p
}

// drawShape draws a tree of up to depth levels below its root, whose ids
// spell the way down from id.
func (p palette) drawShape(t *rapid.T, id string, depth int) *shape {
	from := p.parents
	if depth == 0 || len(id) > 1 && rapid.IntRange(0, 2).Draw(t, "leaf") == 0 {
		from = p.leaves
	}
	s := &shape{kind: rapid.SampledFrom(from).Draw(t, "kind"), id: id}
	if letters := s.kind.letters; letters != "" {
		if strings.Trim(p.favorite, letters) == "" {
			letters = p.favorite + p.favorite + letters
		}
		s.script = rapid.StringOfN(rapid.SampledFrom([]rune(letters)), 1, 5, -1).Draw(t, "script")
	}
	for i := range s.kind.children.draw(t, "children") {
		s.children = append(s.children, p.drawShape(t, fmt.Sprint(id, i), depth-1))
	}
	for i, values := range s.kind.params {
		arg := param{id: fmt.Sprint(id, ".", i)}
		for range rapid.SampledFrom([]int{1, 1, 1, 2, 3}).Draw(t, "values") {
			arg.values = append(arg.values, values(len(s.children)).draw(t, "value"))
		}
		s.params = append(s.params, arg)
	}
	return s
}

func (s *shape) node() tree.Node {
	var children []tree.Node
	for _, child := range s.children {
		children = append(children, child.node())
	}
	return s.kind.build(s, children).Named(s.id)
}

func (s *shape) String() string {
	text := fmt.Sprintf("%s%s %s %s %v\n", strings.Repeat("  ", len(s.id)), s.id, s.kind.name, s.script, s.params)
	for _, child := range s.children {
		text += child.String()
	}
	return text
}
