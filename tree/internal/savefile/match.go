package savefile

import (
	"hash/maphash"
	"slices"
	"strings"
)

// Matching says which node is which after an edit.
//
// A rule gives each node a key, and two nodes match if no other node on either side has that key. The rules
// that can be trusted anywhere are tried on the whole trees. The others are tried in one region at a time: the
// nodes under a matched pair, down to the next that are matched. Each new pair is a region of its own, so a
// node is looked for among its neighbors first. Whenever a rule has matched something, the stronger ones are
// tried again on what is left.

// A side is one of the two trees.
type side struct {
	*Structure
	partner []int // by node: its match on the other side, or zero
	isOld   bool

	// These are hashes of each subtree. exact covers all that tells nodes apart; text leaves out ids, labels and
	// spaces in parameters; shape covers only names.
	exact, text, shape []uint64

	// These are by node, for the present region. contents is a hash of the matched pairs under the node. after
	// is the old number of the nearest earlier sibling that is matched.
	contents []uint64
	after    []int

	// tuned has the shapes that occur equally often on both sides of the region, but with different parameters.
	tuned map[uint64]bool
}

type matcher struct{ old, new *side }

// A key is what a rule compares. The zero key matches nothing.
type key struct {
	name, text string
	hash       uint64
	after      int
}

type rule struct {
	key func(s *side, id int) key
	// inOrder also matches several nodes with one key, by position, if each side has as many.
	inOrder bool
	// needsSameLabel keeps it from matching two parents that have different labels.
	needsSameLabel bool
}

func byID(s *side, id int) key { return key{text: s.Node(id).ID} }

func byLabel(s *side, id int) key {
	if n := s.Node(id); n.Label != "" {
		return key{name: n.Title(), text: n.Label}
	}
	return key{}
}

// byOwnName is for users' nodes. A built-in one of the same name elsewhere is another node.
func byOwnName(s *side, id int) key {
	if n := s.Node(id); n.hasOwnName() {
		return key{name: n.Title()}
	}
	return key{}
}

func (n Node) hasOwnName() bool {
	return n.RegisteredAs != "" || !strings.HasPrefix(n.Data, BuiltInData) && !slices.Contains(builtInWithoutData, n.Name)
}

// byTunedShape matches, in order, siblings whose parameters have been tuned. One sibling may now be exactly
// what another was, which must not be taken for a swap.
func byTunedShape(s *side, id int) key {
	if !s.tuned[s.shape[id]] {
		return key{}
	}
	return byShapeAfter(s, id)
}

func byContents(s *side, id int) key {
	if s.contents[id] == 0 {
		return key{}
	}
	return key{name: s.Node(id).Title(), hash: s.contents[id]}
}

func byContentsAndParams(s *side, id int) key {
	k := byContents(s, id)
	if k != (key{}) {
		k.text = s.Node(id).Params
	}
	return k
}

// byExactWithContents is byExact for subtrees that have something matched in them already.
func byExactWithContents(s *side, id int) key {
	if s.contents[id] == 0 {
		return key{}
	}
	return byExact(s, id)
}

func byParentsShape(s *side, id int) key {
	if s.Node(id).Children == 0 {
		return key{}
	}
	return key{hash: s.shape[id]}
}

func byExact(s *side, id int) key      { return key{hash: s.exact[id]} }
func byText(s *side, id int) key       { return key{hash: s.text[id]} }
func byParams(s *side, id int) key     { return key{name: s.Node(id).Title(), text: s.Node(id).Params} }
func byName(s *side, id int) key       { return key{name: s.Node(id).Title()} }
func byExactAfter(s *side, id int) key { return key{hash: s.exact[id], after: s.after[id]} }
func byShapeAfter(s *side, id int) key { return key{hash: s.shape[id], after: s.after[id]} }

// builtInWithoutData are the built-in leaves that an outline shows just as it does users' own.
var builtInWithoutData = []string{"AlwaysSuccess", "AlwaysFailure", "Script", "ScriptCondition", "SetBlackboard", "WaitUntil", "EventWithin", "SendEvent", "Log"}

// The rules, strongest first.
var (
	treeRules   = []rule{{key: byID}, {key: byLabel}, {key: byOwnName}}
	regionRules = []rule{
		{key: byID}, {key: byLabel},
		{key: byExactWithContents}, {key: byContentsAndParams}, {key: byContents},
		{key: byParentsShape, needsSameLabel: true},
		{key: byTunedShape, needsSameLabel: true}, {key: byExact}, {key: byText},
		{key: byExactAfter, inOrder: true}, {key: byExact, inOrder: true},
		{key: byParams, needsSameLabel: true}, {key: byName, needsSameLabel: true},
		{key: byShapeAfter, inOrder: true, needsSameLabel: true},
	}
	movedRule = rule{key: byExact}
)

// MatchNodes pairs the nodes of a tree with those of its patched form.
func MatchNodes(old, patched *Structure) *Match {
	m := matcher{newSide(old, true), newSide(patched, false)}
	if m.old.exact[1] == m.new.exact[1] {
		m.pair(1, 1)
		m.matchUnder(1, 1)
		return m.result()
	}
	for _, r := range treeRules {
		// A key counts as taken even where its node is matched already.
		for _, p := range m.candidates(r, m.old.all(), m.new.all()) {
			if m.old.partner[p.old] == 0 && m.new.partner[p.new] == 0 {
				m.pair(p.old, p.new)
			}
		}
	}
	for id, partner := range slices.Backward(slices.Clone(m.old.partner)) {
		if id == 0 || partner != 0 {
			m.matchUnder(id, partner)
		}
	}
	m.apply(movedRule, m.old.unmatched(), m.new.unmatched())
	return m.result()
}

var seed = maphash.MakeSeed()

func newSide(s *Structure, isOld bool) *side {
	n := len(s.Links)
	d := &side{
		Structure: s, isOld: isOld, partner: make([]int, n), after: make([]int, n),
		exact: make([]uint64, n), text: make([]uint64, n), shape: make([]uint64, n), contents: make([]uint64, n),
	}
	for id := n - 1; id > 0; id-- {
		node := s.Node(id)
		d.exact[id] = maphash.Comparable(seed, [...]string{node.Title(), node.Params, node.Label, node.ID})
		d.text[id] = maphash.Comparable(seed, [...]string{node.Title(), strings.Join(strings.Fields(node.Params), "")})
		d.shape[id] = maphash.String(seed, node.Title())
		for child := range s.Children(id) {
			for _, hashes := range [][]uint64{d.exact, d.text, d.shape} {
				hashes[id] = maphash.Comparable(seed, [...]uint64{hashes[id], hashes[child]})
			}
		}
	}
	return d
}

func (s *side) all() (ids []int) {
	for id := 1; id < len(s.Links); id++ {
		ids = append(ids, id)
	}
	return ids
}

func (s *side) unmatched() []int {
	return slices.DeleteFunc(s.all(), func(id int) bool { return s.partner[id] != 0 })
}

// oldNumber returns the number that a matched node has in the old tree.
func (s *side) oldNumber(id int) int {
	if s.isOld {
		return id
	}
	return s.partner[id]
}

// region returns the unmatched nodes under top, without going below any matched node, and fills in their
// contents and after. The other side's region is under otherTop.
func (s *side) region(top int, other *side, otherTop int) (ids []int) {
	var visit func(parent int) uint64
	visit = func(parent int) (contents uint64) {
		after := 0
		for child := range s.Children(parent) {
			switch partner := s.partner[child]; {
			case partner == 0:
				ids, s.after[child] = append(ids, child), after
				s.contents[child] = visit(child)
				contents += s.contents[child]
			case other.Holds(otherTop, partner):
				after = s.oldNumber(child)
				contents += maphash.Comparable(seed, after)
			}
		}
		return contents
	}
	visit(top)
	return ids
}

func (m matcher) pair(old, patched int) { m.old.partner[old], m.new.partner[patched] = patched, old }

// matchUnder matches what it can in the regions under a pair.
func (m matcher) matchUnder(old, patched int) {
	if size := m.old.Links[old].End - old; old != 0 && m.old.exact[old] == m.new.exact[patched] && size == m.new.Links[patched].End-patched {
		for i := 1; i < size; i++ {
			if m.old.partner[old+i] == 0 && m.new.partner[patched+i] == 0 {
				m.pair(old+i, patched+i)
			}
		}
		return
	}
	m.matchChildrenInPlace(old, patched)
	for matched := true; matched; {
		olds, news := m.old.region(old, m.new, patched), m.new.region(patched, m.old, old)
		m.findTuned(olds, news)
		matched = len(olds) > 0 && len(news) > 0 && slices.ContainsFunc(regionRules, func(r rule) bool { return m.apply(r, olds, news) })
	}
}

// matchChildrenInPlace is a shortcut for a pair whose subtrees have the same shape. It matches by position each
// child whose shape no sibling shares, so that a deep tree is not searched again on every level.
func (m matcher) matchChildrenInPlace(old, patched int) {
	if old == 0 || m.old.shape[old] != m.new.shape[patched] || m.old.Links[old].End-old != m.new.Links[patched].End-patched {
		return
	}
	alike := map[uint64]int{}
	for child := range m.old.Children(old) {
		alike[m.old.shape[child]]++
	}
	for child := range m.old.Children(old) {
		other := child - old + patched
		was, is := m.old.Node(child), m.new.Node(other)
		if alike[m.old.shape[child]] == 1 && m.old.partner[child] == 0 && m.new.partner[other] == 0 && was.ID == is.ID && was.Label == is.Label {
			m.pair(child, other)
			m.matchUnder(child, other)
		}
	}
}

// findTuned fills in tuned, on both sides, for one region.
func (m matcher) findTuned(olds, news []int) {
	counts, texts := map[uint64]int{}, map[uint64]uint64{}
	for _, id := range olds {
		counts[m.old.shape[id]]++
		texts[m.old.shape[id]] += m.old.text[id]
	}
	for _, id := range news {
		counts[m.new.shape[id]]--
		texts[m.new.shape[id]] -= m.new.text[id]
	}
	m.old.tuned = map[uint64]bool{}
	m.new.tuned = m.old.tuned
	for shape, surplus := range counts {
		m.old.tuned[shape] = surplus == 0 && texts[shape] != 0
	}
}

// apply matches nodes by a rule, and reports whether it matched any. The nodes under a new pair are matched as
// a region of their own.
func (m matcher) apply(r rule, olds, news []int) bool {
	oldTaken, newTaken := map[int]bool{}, map[int]bool{}
	for _, p := range m.candidates(r, olds, news) {
		if m.old.isFree(p.old, oldTaken) && m.new.isFree(p.new, newTaken) {
			oldTaken[p.old], newTaken[p.new] = true, true
			m.pair(p.old, p.new)
			m.matchUnder(p.old, p.new)
		}
	}
	return len(oldTaken) > 0
}

// isFree reports whether a node is unmatched, and neither it nor any ancestor is in taken.
func (s *side) isFree(id int, taken map[int]bool) bool {
	for above := id; above != 0; above = s.Links[above].Parent {
		if taken[above] {
			return false
		}
	}
	return s.partner[id] == 0
}

type pair struct{ old, new int }

// candidates returns the pairs that a rule allows, in the order of the old nodes.
func (m matcher) candidates(r rule, olds, news []int) (pairs []pair) {
	type group struct{ olds, news []int }
	groups := map[key]*group{}
	for _, id := range news {
		if k := r.key(m.new, id); k != (key{}) {
			if groups[k] == nil {
				groups[k] = new(group)
			}
			groups[k].news = append(groups[k].news, id)
		}
	}
	for _, id := range olds {
		if g := groups[r.key(m.old, id)]; g != nil {
			g.olds = append(g.olds, id)
		}
	}
	for _, g := range groups {
		if len(g.olds) != len(g.news) || len(g.olds) > 1 && !r.inOrder {
			continue
		}
		for i, old := range g.olds {
			was, is := m.old.Node(old), m.new.Node(g.news[i])
			if !conflict(was.ID, is.ID) && (!r.needsSameLabel || was.Children == 0 || !conflict(was.Label, is.Label)) {
				pairs = append(pairs, pair{old, g.news[i]})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return a.old - b.old })
	return pairs
}

// conflict reports whether two names are both given, and not the same.
func conflict(a, b string) bool { return a != "" && b != "" && a != b }
