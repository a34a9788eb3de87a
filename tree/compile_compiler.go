package tree

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// The limits on a tree. A Node that stands in several places counts in each.
const (
	MaxNodes = math.MaxUint16 - 1
	MaxDepth = 512
)

// An Option is a setting for [Compile].
type Option interface{ apply(*compiler) }

type optionFunc func(*compiler)

func (f optionFunc) apply(k *compiler) { f(k) }

// Name gives a tree a name, with which the paths of its nodes begin.
func Name(name string) Option {
	return optionFunc(func(k *compiler) { k.name = name })
}

// Compile checks the description of a tree and flattens it. Its error joins all
// the mistakes that it found, each with the path of its node. A mistake inside a
// subtree that stands in many places is given for the first 16.
func Compile(root Node, options ...Option) (*Tree, error) {
	k := compiler{repeats: map[place]int{}, shadowed: map[identity]bool{}, Tree: &Tree{
		nodes:      make([]node, 1),
		info:       make([]nodeInfo, 1),
		top:        &scope{},
		queueLimit: defaultQueueLimit,
		graftSlots: map[string]nodeID{},
	}}
	for _, option := range options {
		if option == nil {
			k.reject(0, "an option is nil")
			continue
		}
		option.apply(&k)
	}
	k.add(root, place{}, 0, k.top, 1)
	k.layOutVariables()
	if k.hasUrgent && k.queueLimit > math.MaxUint8/2 {
		k.reject(0, fmt.Sprintf("QueueLimit is %d; with an urgent event, give at most %d", k.queueLimit, math.MaxUint8/2))
	}
	if len(k.mistakes) > 0 {
		return nil, errors.Join(k.mistakes...)
	}
	k.nodes, k.info = slices.Clone(k.nodes), slices.Clone(k.info) // sheds spare room
	k.link()
	k.startSlots, _ = k.assignStartSlots(rootID, 0)
	k.serial, k.demands = lastSerial.Add(1), sync.OnceValue(k.sumDemands)
	return k.Tree, nil
}

var lastSerial atomic.Uint64

// MustCompile is like [Compile], but panics on an error.
func MustCompile(root Node, options ...Option) *Tree {
	t, err := Compile(root, options...)
	if err != nil {
		panic(err)
	}
	return t
}

type compiler struct {
	*Tree
	mistakes []error
	repeats  map[place]int     // how many copies of a faulty node there have been
	muted    bool              // whether this is one too many
	shadowed map[identity]bool // the variables to which a SubTree gives another meaning
	tooDeep  bool
	tooLarge bool

	errorBytes int // in the mistakes so far
}

// A place is where a node stands in a description. It is compiled once for each
// use of its parent.
type place struct {
	parent *spec
	index  int
}

// maxRepeats keeps the error in proportion to the description, however often
// that uses a faulty subtree.
const maxRepeats = 16

// maxErrorBytes bounds the error of a large tree with long labels, whose paths it repeats.
const maxErrorBytes = 4 << 20

// reject notes a mistake in the node that is being added, or else in an option.
func (k *compiler) reject(id nodeID, mistake string) {
	if k.muted || k.errorBytes > maxErrorBytes {
		return
	}
	if path := k.path(id); path != "" {
		mistake = path + ": " + mistake
	}
	k.mistakes = append(k.mistakes, errors.New("tree: "+mistake))
	if k.errorBytes += len(mistake); k.errorBytes > maxErrorBytes {
		k.mistakes = append(k.mistakes, errors.New("tree: any further mistakes are left out"))
	}
}

// missing stands in for the zero Node.
var missing = func() *spec {
	s := newSpec(flowKind, "Node")
	s.require(false, "is the zero Node; make nodes with the constructors")
	return s
}()

// add appends n and its subtree to the array.
func (k *compiler) add(n Node, at place, parent nodeID, in *scope, depth int) {
	if !k.hasRoom(parent, depth) {
		return
	}
	s, id := cmp.Or(n.spec, missing), nodeID(len(k.nodes))
	if s.opensScope {
		in = in.open(s.label)
	}
	if n := len(k.nodes); n == cap(k.nodes) { // append would copy a large tree five times over
		k.nodes, k.info = slices.Grow(k.nodes, n), slices.Grow(k.info, n)
	}
	up := &k.info[parent]
	up.children++
	k.nodes[parent].children = append(k.nodes[parent].children, id)
	k.info = append(k.info, nodeInfo{
		traits: s.traits, parent: parent, index: uint16(at.index),
		inFlow: parent != 0 && up.kind == flowKind,
	})
	k.nodes = append(k.nodes, node{
		kind: s.kind, id: id, behavior: s.behavior, scope: in,
		test: s.test, do: s.do, update: s.behavior.update,
	})

	before := len(k.mistakes)
	k.muted = k.repeats[at] == maxRepeats
	k.enroll(id, s, in)
	if k.muted = false; len(k.mistakes) > before {
		k.repeats[at]++
	}
	for i, child := range s.children {
		k.add(child, place{s, i}, id, in, depth+1)
	}
	k.finish(id)
}

// enroll takes in what a node brings to the tree besides itself.
func (k *compiler) enroll(id nodeID, s *spec, in *scope) {
	for _, mistake := range s.mistakes {
		k.reject(id, mistake)
	}
	for _, d := range s.owns {
		k.declare(id, in, d)
	}
	for _, d := range s.uses {
		k.use(id, in, d)
	}
	if s.behavior.memory.typ != nil {
		k.withMemory = append(k.withMemory, id)
	}
	if slot := s.behavior.graftSlot; slot != "" {
		k.grafts = append(k.grafts, id)
		k.graftSlots[slot] = cmp.Or(k.graftSlots[slot], id)
	}
}

// hasRoom reports whether the limits allow parent another child.
func (k *compiler) hasRoom(parent nodeID, depth int) bool {
	switch {
	case k.Len() == MaxNodes:
		if !k.tooLarge {
			k.reject(parent, fmt.Sprintf("takes the tree past the limit of %d nodes", MaxNodes))
		}
		k.tooLarge = true
	case depth > MaxDepth:
		if !k.tooDeep {
			k.reject(parent, fmt.Sprintf("takes the tree past the limit of %d levels", MaxDepth))
		}
		k.tooDeep = true
	default:
		return true
	}
	return false
}

// finish works out what a node takes from its children.
func (k *compiler) finish(id nodeID) {
	n, info := &k.nodes[id], &k.info[id]
	n.end = nodeID(len(k.nodes))
	info.maySkip = n.kind != conditionKind
	info.onlyTestsVariables = n.kind == flowKind || isVariableTest(n.test)
	if n.kind == flowKind && len(n.children) > 0 {
		for _, child := range n.children {
			info.onlyTestsVariables = info.onlyTestsVariables && k.info[child].onlyTestsVariables
			info.maySkip = info.maySkip && k.info[child].maySkip
		}
	}
	if n.behavior.hasBlock() || info.marksSkips() {
		k.withData = append(k.withData, id)
	}
}
