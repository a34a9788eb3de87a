package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Coverage says which nodes have run, and which answers their tests have given. The zero value is empty. It is
// safe on any goroutine.
type Coverage struct {
	mutex sync.Mutex
	nodes map[place]*coveredNode
	trees map[*tree.Tree][]*coveredNode // by the index of the node; nil for a part that nobody wrote
}

// A place is where a node was written. A line of Go can have many nodes, and a Node can be used in many places.
type place struct {
	document.Position
	use string // for Go: the node, and where it stands in its parent
}

type coveredNode struct {
	title   string
	hasRun  bool
	isTest  bool
	answers map[string]*answers // by the question: see questionOf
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
	c.nodesOf(t)
}

func (c *Coverage) nodesOf(t *tree.Tree) []*coveredNode {
	if known := c.trees[t]; known != nil {
		return known
	}
	records := make([]*coveredNode, t.Len())
	for n := range nodesOf(t) {
		if written := writtenNode(n); written.Source().File != "" && (written == n || isGuard(n)) {
			record := c.node(placeOf(written), titleOf(written))
			record.isTest = record.isTest || n.IsTest() && n.Name() != "Scored"
			records[n.Index()] = record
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
		record := c.nodesOf(h.node.Tree())[h.node.Index()]
		isAnswer := h.kind == tree.TestAnswered || h.kind == tree.NodeEnded && h.node.IsTest() && isCondition(h.node)
		switch {
		case record == nil:
		case h.kind == tree.NodeStarted && !isGuard(h.node):
			record.hasRun = true
		case isAnswer && (h.outcome == tree.Success || h.outcome == tree.Failure):
			record.noteAnswer(questionOf(h.node, h.name), h.outcome == tree.Success)
		}
	}
}

// isCondition reports whether a test gives its answer by ending.
func isCondition(test tree.NodeRef) bool { return test.Size() == 1 && test.Name() != "WaitUntil" }

func (n *coveredNode) noteAnswer(question string, answer bool) {
	a := cmp.Or(n.answers[question], new(answers))
	a.wasTrue, a.wasFalse = a.wasTrue || answer, a.wasFalse || !answer
	n.answers[question] = a
}

// A Report is the coverage at one moment.
type Report struct {
	Nodes, NodesRun      int
	Tests, TestsAnswered int // a node with tests counts once, and as answered when all have given both answers

	Gaps document.Errors // by file and line
}

// Report returns the coverage so far.
func (c *Coverage) Report() (r Report) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for at, n := range c.nodes {
		if r.Nodes++; n.hasRun {
			r.NodesRun++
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
		if r.Tests++; len(n.answers) > 0 && len(r.Gaps) == gaps {
			r.TestsAnswered++
		}
	}
	slices.SortFunc(r.Gaps, func(a, b *document.Error) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column, cmp.Compare(a.Msg, b.Msg))
	})
	return r
}

// Percent is the share of the nodes that ran and of the tests that gave both answers, together. It is rounded
// down to a tenth, so 100 means all. With no nodes it is zero.
func (r Report) Percent() float64 {
	return float64(1000*int64(r.NodesRun+r.TestsAnswered)/int64(max(r.Nodes+r.Tests, 1))) / 10
}

// Summary returns the figures in one line.
func (r Report) Summary() string {
	return fmt.Sprintf("coverage: %.1f%% (%d of %d nodes ran, %d of %d tests gave both answers)", r.Percent(), r.NodesRun, r.Nodes, r.TestsAnswered, r.Tests)
}
