package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
	"github.com/kaiware-bt/kaiware/tree/internal/layout"
)

// Coverage says which nodes have run, and which answers their tests have given. The zero value is empty. It is
// safe on any goroutine.
type Coverage struct {
	mutex sync.Mutex
	nodes map[place]*coveredNode
	trees map[*tree.Tree][]*coveredNode // by the index of the node; nil for a part that nobody wrote
}

// A place is where a node was written. Its copies, in a subtree that is used twice or a tree that is compiled
// twice, have the same place, and so share a record.
type place struct {
	document.Position
	use string // tells apart the nodes of one line of Go: the node's text, and where it stands in its parent
}

type coveredNode struct {
	title       string
	hasRun      bool
	isTest      bool
	isCondition bool                // whether it answers by succeeding or failing
	answers     map[string]*answers // by the question: see questionOf
}

type answers struct{ wasTrue, wasFalse bool }

func placeOf(n tree.NodeRef) place {
	source := n.Source()
	if source.Element != "" {
		return place{Position: positionOf(source)}
	}
	use := n.String()
	for outer := n; !outer.Parent().IsZero(); outer = outer.Parent() {
		if parent := outer.Parent(); parent.Source().File != "" {
			use += fmt.Sprint(" in ", parent.Source(), " at ", n.Index()-parent.Index())
			break
		}
	}
	return place{positionOf(source), use}
}

// node returns the record of the node at a place, and makes it if there is none.
func (c *Coverage) node(at place, title string) *coveredNode {
	if c.nodes == nil {
		c.nodes, c.trees = map[place]*coveredNode{}, map[*tree.Tree][]*coveredNode{}
	}
	if c.nodes[at] == nil {
		c.nodes[at] = &coveredNode{title: title, answers: map[string]*answers{}}
	}
	return c.nodes[at]
}

// AddTree counts a tree's nodes among those that ought to run.
func (c *Coverage) AddTree(t *tree.Tree) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recordsOf(t, nil)
}

// addLoadedTree is AddTree for the tree of a scenario.
func (c *Coverage) addLoadedTree(l *loadedTree) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.recordsOf(l.stage.Tree(), l.partOf)
}

// recordsOf returns the records of a tree's nodes, by index, and makes them the first time. With parts, a node
// that is registered as a condition is one however the game builds it, and the inside of a replacement is left out.
func (c *Coverage) recordsOf(t *tree.Tree, parts map[tree.NodeRef]*part) []*coveredNode {
	if known := c.trees[t]; known != nil {
		return known
	}
	records := make([]*coveredNode, t.Len())
	for i := 0; i < t.Len(); i++ {
		n := t.Node(i)
		p := parts[n]
		if written := writtenNode(n); written.Source().File != "" && (written == n || isGuard(n)) {
			record := c.node(placeOf(written), titleOf(written))
			record.isCondition = record.isCondition || isCondition(n) || p != nil && p.Kind == document.Condition
			record.isTest = record.isTest || record.isCondition || hasOwnTest(n)
			records[i] = record
		}
		if p != nil && p.hasReplacement {
			i += n.Size() - 1
		}
	}
	if c.trees != nil {
		c.trees[t] = records
	}
	return records
}

// addElements is AddTree for a tree that is not loaded.
func (c *Coverage) addElements(e *document.Element) {
	title := e.Name
	if name, _ := e.Attr("name"); name.Value != "" {
		title = fmt.Sprintf("%s %q", e.Name, name.Value)
	}
	c.node(place{Position: e.Pos}, title)
	for _, child := range e.Children {
		c.addElements(child)
	}
}

// addUnloadedTrees counts the trees of a file that no scenario has loaded.
func (c *Coverage) addUnloadedTrees(doc *document.Document) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, t := range doc.Trees {
		if t.Root != nil && c.nodes[place{Position: t.Root.Pos}] == nil {
			c.addElements(t.Root)
		}
	}
}

// AddJournal counts what an agent has done.
func (c *Coverage) AddJournal(j *Journal) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for h := range j.tallies {
		if h.node.IsZero() {
			continue
		}
		if h.kind == tree.TestAnswered && strings.Contains(h.name, layout.FromAnyState) { // which was written on the machine
			h.node, h.name = h.node.Parent(), strings.Replace(h.name, layout.FromAnyState, "", 1)
		}
		record := c.recordsOf(h.node.Tree(), nil)[h.node.Index()]
		if record == nil {
			continue
		}
		switch isAnswer := h.kind == tree.TestAnswered || h.kind == tree.NodeEnded && record.isCondition && !isGuard(h.node); {
		case h.kind == tree.NodeStarted && !isGuard(h.node):
			record.hasRun = true
		case isAnswer && (h.outcome == tree.Success || h.outcome == tree.Failure):
			record.noteAnswer(questionOf(h.node, h.name), h.outcome == tree.Success)
		}
	}
}

// hasOwnTest reports whether a test that is true or false was written on a node.
func hasOwnTest(n tree.NodeRef) bool {
	if n.Name() == "State" || strings.HasPrefix(n.Name(), "StateMachine") {
		return slices.ContainsFunc(n.Params(), func(p string) bool { return strings.HasPrefix(p, "when ") || strings.HasPrefix(p, "when=") })
	}
	return n.IsTest() && n.Name() != "Scored"
}

// isCondition reports whether a node is a test that gives its answer by ending.
func isCondition(n tree.NodeRef) bool { return n.IsTest() && n.Size() == 1 && n.Name() != "WaitUntil" }

func (n *coveredNode) noteAnswer(question string, answer bool) {
	a := cmp.Or(n.answers[question], new(answers))
	a.wasTrue, a.wasFalse = a.wasTrue || answer, a.wasFalse || !answer
	n.answers[question] = a
}

// A Report is the coverage at one moment.
type Report struct {
	nodes, nodesRun      int
	tests, testsAnswered int // a node with tests counts once, and as answered when all have given both answers

	Gaps document.Errors // by file and line
}

// Report returns the coverage so far.
func (c *Coverage) Report() (r Report) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for at, n := range c.nodes {
		if r.nodes++; n.hasRun {
			r.nodesRun++
		} else {
			r.Gaps.Addf(at.Position, "%s never ran", n.title)
		}
		if !n.isTest {
			continue
		}
		gaps := len(r.Gaps)
		for question, a := range n.answers {
			if !a.wasTrue || !a.wasFalse {
				r.Gaps.Addf(at.Position, "%s%s was never %t", n.title, question, a.wasFalse)
			}
		}
		if len(n.answers) == 0 && n.hasRun {
			r.Gaps.Addf(at.Position, "%s was never tested", n.title)
		}
		if r.tests++; len(n.answers) > 0 && len(r.Gaps) == gaps {
			r.testsAnswered++
		}
	}
	r.Gaps.Sort()
	return r
}

// Percent is the share of the nodes that ran and of the tests that gave both answers, together. It is rounded
// down to a tenth, so 100 means all. With no nodes it is zero.
func (r Report) Percent() float64 {
	return float64(1000*int64(r.nodesRun+r.testsAnswered)/int64(max(r.nodes+r.tests, 1))) / 10
}

// Summary returns the figures in one line.
func (r Report) Summary() string {
	return fmt.Sprintf("coverage: %.1f%% (%d of %d nodes ran, %d of %d tests gave both answers)", r.Percent(), r.nodesRun, r.nodes, r.testsAnswered, r.tests)
}
