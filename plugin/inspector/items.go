package inspector

import (
	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
	"github.com/kaiware-bt/kaiware/tree"
)

// An itemCache has trees as their authors wrote them.
type itemCache map[*tree.Tree]*explain.Outline

// mostOutlines bounds the cache in a game that keeps making trees.
const mostOutlines = 64

func (c itemCache) outlineOf(t *tree.Tree) *explain.Outline {
	if c[t] == nil {
		if len(c) == mostOutlines {
			clear(c)
		}
		c[t] = explain.OutlineOf(t)
	}
	return c[t]
}

// of returns the item that a node belongs to. The node must not be zero.
func (c itemCache) of(n tree.NodeRef) *explain.Item {
	o := c.outlineOf(n.Tree())
	return &o.Items[o.ItemOf(n)]
}
