package workbench

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
	"github.com/kaiware-bt/kaiware/tree"
)

// A catalog has the trees that a system's pages have come across.
type catalog struct {
	trees  map[*tree.Tree]*knownTree
	latest *knownTree // that was asked for
}

// A knownTree is a tree as pages see it. Two that were compiled from the same source have one id.
type knownTree struct {
	*explain.Outline
	view   *treeView
	keys   []nodeKey // by item
	isUsed bool      // since the last forgetUnused
}

// get takes a tree that has nodes.
func (c *catalog) get(t *tree.Tree) *knownTree {
	if c.latest != nil && c.latest.Tree == t {
		return c.latest
	}
	if c.latest = c.trees[t]; c.latest == nil {
		if c.latest = newKnownTree(t); c.trees == nil {
			c.trees = map[*tree.Tree]*knownTree{}
		}
		c.trees[t] = c.latest
	}
	c.latest.isUsed = true
	return c.latest
}

// forgetUnused keeps a game that reloads its trees from piling them up here.
func (c *catalog) forgetUnused() {
	maps.DeleteFunc(c.trees, func(_ *tree.Tree, t *knownTree) bool { return !t.isUsed })
	for _, t := range c.trees {
		t.isUsed = false
	}
	c.latest = nil
}

func newKnownTree(t *tree.Tree) *knownTree {
	known := &knownTree{Outline: explain.OutlineOf(t), view: &treeView{Name: t.Name()}}
	for _, item := range known.Items {
		node := nodeView{
			Parent: item.Parent, Name: item.Name, Label: item.Label, IsTest: item.IsTest,
			AnswersByEnding: isCondition(item.Node) && item.Node == item.Outer,
			File:            item.Source.File, Line: item.Source.Line, Column: item.Source.Column,
		}
		for _, p := range item.Params {
			node.Params = append(node.Params, paramView{p.Name, abridge(p.Value), p.IsCondition})
		}
		known.view.Nodes = append(known.view.Nodes, node)
	}
	for _, e := range t.Events() {
		known.view.Events = append(known.view.Events, e.Name)
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(known.view) // neither can fail
	known.view.ID = hex.EncodeToString(hash.Sum(nil)[:5])
	for item := range known.Items {
		known.keys = append(known.keys, keyOf(known.view.ID, item))
	}
	return known
}

func isCondition(n tree.NodeRef) bool { return n.IsTest() && n.Size() == 1 }

// isOuter reports whether n starts and ends an item.
func (t *knownTree) isOuter(n tree.NodeRef) bool { return t.Items[t.ItemOf(n)].Outer == n }
