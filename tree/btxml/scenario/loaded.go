package scenario

import (
	"iter"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/rehearsal"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A loadedTree is a tree in which stand-ins play some of the game's nodes. It serves one run at a time, and
// implements rehearsal.Cast for that run.
type loadedTree struct {
	stage  rehearsal.Stage
	parts  []*part // in the order in which they were built
	partOf map[tree.NodeRef]*part
	named  map[string][]tree.NodeRef // the written nodes, in depth-first order, by each of their names

	ordered      map[int]bool         // by index in parts: the ones that get orders, and so a stand-in even if the game has code
	replacements map[string]tree.Node // see Suite.Replace
	current      *run
}

func (l *loadedTree) load(file btxml.Source, r *btxml.Registry, options []btxml.Option) (err error) {
	if l.stage, err = btxml.Rehearse(file, r, l, options...); err != nil {
		return err
	}
	// The copies of an element, in a subtree that is used twice, are built in depth-first order.
	copies := map[document.Position][]*part{}
	for _, p := range l.parts {
		copies[p.Pos] = append(copies[p.Pos], p)
	}
	l.partOf, l.named = map[tree.NodeRef]*part{}, map[string][]tree.NodeRef{}
	for n := range nodesOf(l.stage.Tree()) {
		for _, name := range namesOf(n) {
			l.named[name] = append(l.named[name], n)
		}
		if pos := positionOf(n.Source()); len(copies[pos]) > 0 {
			l.partOf[n], copies[pos] = copies[pos][0], copies[pos][1:]
		}
	}
	return nil
}

// StandIn implements rehearsal.Cast.
func (l *loadedTree) StandIn(described rehearsal.Part) tree.Node {
	p := &part{Part: described}
	isOrdered := l.ordered[len(l.parts)]
	l.parts = append(l.parts, p)
	switch replacement, hasReplacement := l.replacements[p.Name]; {
	case isOrdered:
	case hasReplacement && len(p.Children) == 0:
		p.hasReplacement = true
		return replacement
	case p.HasCode:
		return tree.Node{}
	}
	return p.standIn()
}

// Entity implements rehearsal.Cast.
func (l *loadedTree) Entity(name string) donburi.Entity {
	if !l.HasEntity(name) {
		l.current.entities[name] = l.current.newEntity(name)
	}
	return l.current.entities[name]
}

// HasEntity implements rehearsal.Cast.
func (l *loadedTree) HasEntity(name string) bool {
	_, ok := l.current.entities[name]
	return ok
}

// partsNeedingStandIns returns the indexes of the parts that steps give orders to, and that are no stand-ins in this tree.
func (l *loadedTree) partsNeedingStandIns(steps []step) (indexes []int) {
	ordered := map[*part]bool{}
	for _, s := range steps {
		if leaf, ok := s.(leafStep); ok && !leaf.isAssumed {
			nodes, _ := l.findGameNodes(leaf.node) // preparing the step reports any mistake
			for _, n := range nodes {
				ordered[l.partOf[n]] = true
			}
		}
	}
	for i, p := range l.parts {
		if ordered[p] && !p.isStandIn {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func nodesOf(t *tree.Tree) iter.Seq[tree.NodeRef] {
	return func(yield func(tree.NodeRef) bool) {
		for i := range t.Len() {
			if !yield(t.Node(i)) {
				return
			}
		}
	}
}

func positionOf(s tree.Source) document.Position {
	return document.Position{File: s.File, Line: s.Line, Column: s.Column}
}
