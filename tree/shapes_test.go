package tree_test

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/kaiware-bt/kaiware/tree"
)

// A shape describes a random tree to both the engine and the interpreter.
type shape struct {
	kind     *kind
	id       string
	script   string
	params   []param
	children []*shape
	bare     bool // whether it goes without its id as a label
}

// A palette is the few kinds that one tree is made of. Trees that have a little
// of everything seldom reach the states that take much of one thing.
type palette struct {
	leaves, parents []*kind
	favorite        string // letters that scripts have more of
}

func drawPalette(t *rapid.T, more ...*kind) palette {
	p := palette{favorite: rapid.SampledFrom([]string{"", "KKR", "S", "F"}).Draw(t, "favorite")}
	for _, k := range rapid.Permutation(slices.Concat(more, kinds)).Draw(t, "kinds") {
		if k.children.max == 0 {
			p.leaves = append(p.leaves, k)
		} else {
			p.parents = append(p.parents, k)
		}
	}
	p.leaves = append(p.leaves[:span{0, 5}.draw(t, "leaves")], kinds[0]) // only an Action shows its aborts
	p.parents = p.parents[:span{2, 10}.draw(t, "parents")]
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
	s.drawParams(t)
	return s
}

func (s *shape) drawParams(t *rapid.T) {
	s.params = nil
	ranges := s.kind.params
	if s.kind.perChild != nil {
		ranges = slices.Concat(ranges, slices.Repeat(params(s.kind.perChild), len(s.children)))
	}
	for i, values := range ranges {
		arg := param{id: fmt.Sprint(s.id, ".", i)}
		for range rapid.SampledFrom([]int{1, 1, 1, 2, 3}).Draw(t, "values") {
			arg.values = append(arg.values, values(len(s.children)).draw(t, "value"))
		}
		s.params = append(s.params, arg)
	}
}

func (s *shape) node() tree.Node {
	var children []tree.Node
	for _, child := range s.children {
		children = append(children, child.node())
	}
	if s.bare {
		return s.kind.build(s, children)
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

// letterFor returns the letter of the script, which cycles, for child i.
func (s *shape) letterFor(i int) byte { return s.script[i%len(s.script)] }

func (s *shape) listens() bool {
	return s.kind.listens || slices.ContainsFunc(s.children, (*shape).listens)
}

// drawTree draws a tree from all the kinds, and any more.
func drawTree(t *rapid.T, more ...*kind) *shape {
	s := drawPalette(t, more...).drawShape(t, "n", rapid.IntRange(2, 5).Draw(t, "depth"))
	t.Logf("tree:\n%v", s)
	return s
}

func (s *shape) compile() *tree.Tree {
	if s.listens() {
		return tree.MustCompile(s.node(), cueEvents['x'], cueEvents['y'], tree.QueueLimit(255))
	}
	return tree.MustCompile(s.node())
}
