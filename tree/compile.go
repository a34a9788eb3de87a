package tree

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// An Option is a setting for [Compile].
type Option interface{ apply(*compiler) }

type optionFunc func(*compiler)

func (f optionFunc) apply(k *compiler) { f(k) }

// Name gives a tree a name, with which the paths of its nodes begin.
func Name(name string) Option {
	return optionFunc(func(k *compiler) { k.Name = name })
}

// Compile checks the description of a tree and flattens it. Its error joins all
// the mistakes that it found, each with the path of its node. A mistake inside a
// subtree that stands in many places is given for the first 16.
//
// A tree has at most 65,534 nodes and 512 levels. A Node that stands in several places counts in each.
func Compile(root Node, options ...Option) (*Tree, error) {
	t := &Tree{code: []nodeCode{{behavior: noBehavior}}}
	k := compiler{Builder: layout.NewBuilder(&t.shape), tree: t, repeats: map[childPosition]int{}}
	for _, option := range options {
		if option == nil {
			k.Reject(0, "an option is nil")
			continue
		}
		option.apply(&k)
	}
	k.add(root, childPosition{}, 0, k.Top, 1)
	if err := k.Finish(); err != nil {
		return nil, err
	}
	t.code = slices.Clone(t.code) // sheds spare room
	t.usual = assemble(t, usualVariant, k.Builder)
	return t, nil
}

// MustCompile is like [Compile], but panics on an error.
func MustCompile(root Node, options ...Option) *Tree {
	t, err := Compile(root, options...)
	if err != nil {
		panic(err)
	}
	return t
}

// A compiler goes through a description, and hands each node to a builder.
type compiler struct {
	*layout.Builder
	tree    *Tree
	repeats map[childPosition]int // how many times the mistakes at each position have been reported
}

// A childPosition is where a node stands in a description. If its parent is used in several places, the node is
// compiled once for each.
type childPosition struct {
	parent *spec
	index  int
}

// maxRepeats is how many times the mistakes at one position are reported. It keeps the error in proportion to
// the description, however often a faulty subtree is used.
const maxRepeats = 16

// zeroNodeSpec stands in for the zero Node.
var zeroNodeSpec = func() *spec {
	s := newSpec(layout.FlowKind, "Node")
	s.require(false, "is the zero Node; make nodes with the constructors")
	return s
}()

// add appends n and its subtree to the array.
func (k *compiler) add(n Node, at childPosition, parent layout.NodeID, in *layout.Scope, depth int) {
	s := cmp.Or(n.spec, zeroNodeSpec)
	if s.opensScope {
		in = in.Open(s.Label)
	}
	of := s.Traits
	of.Data = &s.behavior.Data
	id := k.Open(of, parent, in, depth)
	if id == 0 {
		return
	}
	k.tree.code = append(k.tree.code, s.nodeCode)

	before := len(k.Mistakes)
	k.IsMuted = k.repeats[at] == maxRepeats
	for _, mistake := range s.mistakes {
		k.Reject(id, mistake)
	}
	for _, d := range s.owns {
		k.Declare(id, in, d)
	}
	for _, d := range s.uses {
		k.Use(id, in, d)
	}
	for _, u := range s.accesses {
		k.NoteUse(id, u)
	}
	if k.IsMuted = false; len(k.Mistakes) > before {
		k.repeats[at]++
	}

	for i, child := range s.children {
		k.add(child, childPosition{s, i}, id, in, depth+1)
	}
	k.Close(id)
}
