package releasetest

import (
	"slices"

	"github.com/kaiware-bt/kaiware/tree"
)

// maxGraftDepth is how deep grafts nest.
const maxGraftDepth = 2

// A builder makes the nodes at one level of a random tree. It is passed by value,
// so what a parent changes holds for its subtree alone.
type builder struct {
	random
	*declared
	scenario *scenario

	budget     *int // how many more parents the tree may have
	depth      int  // how many more levels
	graftDepth int
	reticked   bool // whether a node here can be ticked twice in one tick
}

// declared is what the hooks of one tree may use, besides what all trees declare.
type declared struct {
	ints   []tree.Var[int]
	events []tree.Event[int]
}

func (s *scenario) newHost(r random) *tree.Tree {
	budget := pick(r, 1, 2, 3, 5, 8, 12, 18)
	b := builder{random: r, scenario: s, budget: &budget, depth: r.between(2, 6), declared: &declared{
		ints:   []tree.Var[int]{xVar, xVar, yVar, groupVar, worldVar},
		events: commonEvents[:r.between(2, 3)],
	}}
	options := []tree.Option{tree.Name(s.newName("host")), wakeVar, tree.QueueLimit(16)} // the release's default
	for _, e := range b.events {
		if r.oneIn(3) {
			options = append(options, e.Into(b.intVar()))
		}
	}
	if r.oneIn(10) {
		options = append(options, tree.QueueLimit(r.between(1, 4)))
	}
	return b.compile(b.parent(b.parentKind()), options)
}

// newGuest returns a tree for a slot at the builder's place.
func (b builder) newGuest() *tree.Tree {
	s, budget := b.scenario, b.between(0, 4)
	b.budget, b.depth = &budget, b.between(1, 3)
	b.graftDepth++
	b.declared = &declared{
		ints:   []tree.Var[int]{xVar, guestVar, guestVar, groupVar},
		events: slices.Clone(commonEvents[b.below(2):]),
	}
	options := []tree.Option{tree.Name(s.newName("guest"))}
	if !b.reticked && b.oneIn(2) {
		own := tree.NewEvent[int](s.newName("event"))
		b.events, s.events = append(b.events, own), append(s.events, own)
		options = append(options, own.Into(guestVar))
	}
	guest := b.compile(b.node(), options)
	s.guests = append(s.guests, guest)
	return guest
}

func (b builder) compile(root tree.Node, options []tree.Option) *tree.Tree {
	options = append(options, flagVar, alarmVar, countVar, durationVar, fractionVar, peerVar, timeVar, listVar)
	for _, v := range b.ints {
		options = append(options, v)
	}
	for _, e := range b.events {
		options = append(options, e)
	}
	return tree.MustCompile(root, options...)
}

func (b builder) intVar() tree.Var[int] { return pick(b.random, b.ints...) }

func (b builder) event() tree.Event[int] { return pick(b.random, b.events...) }

// node returns any node.
func (b builder) node() tree.Node { return b.nodeExcept("") }

// nodeExcept returns any node but a parent of one kind.
func (b builder) nodeExcept(kind string) tree.Node {
	if b.depth > 0 && *b.budget > 0 && !b.oneIn(4) {
		if picked := b.parentKind(); picked != kind {
			return b.decorate(b.parent(picked))
		}
	}
	return b.decorate(b.leaf())
}

func (b builder) nodes(least, most int) []tree.Node {
	nodes := make([]tree.Node, b.between(least, most))
	for i := range nodes {
		nodes[i] = b.node()
	}
	return nodes
}

// decorate sometimes gives n a label, or pre- and post-conditions.
func (b builder) decorate(n tree.Node) tree.Node {
	if b.oneIn(20) {
		n = n.Named(b.scenario.newName("label"))
	}
	if b.oneIn(8) {
		n = b.guarded(n)
	}
	return n
}

// guarded returns n with pre- and post-conditions, some kinds perhaps twice.
func (b builder) guarded(n tree.Node) tree.Node {
	for range pick(b.random, 1, 1, 1, 2, 3, 5, 8) {
		switch b.below(8) {
		case 0:
			n = n.FailureIf(b.test("FailureIf", 20))
		case 1:
			n = n.SuccessIf(b.test("SuccessIf", 20))
		case 2:
			n = n.SkipIf(b.test("SkipIf", 30))
		case 3:
			n = n.While(b.test("While", 80))
		case 4:
			n = n.OnSuccess(b.effect("OnSuccess"))
		case 5:
			n = n.OnFailure(b.effect("OnFailure"))
		case 6:
			n = n.Post(b.effect("Post"))
		default:
			h := b.newHook("OnHalted")
			n = n.OnHalted(func(c *tree.Context) { h.terminate(c) })
		}
	}
	return n
}
