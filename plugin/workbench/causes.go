package workbench

import (
	"cmp"
	"slices"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
)

// causesOf follows the failures of a root down to the nodes at which they begin, and returns the likeliest first.
// failures is by item.
//
// A false test usually only passes the turn to the next branch. So the nodes that are no tests come first, and
// then the tests from the last, after which nothing was left to try.
func causesOf(tree *explain.Outline, failures []float64) []cause {
	const maxCauses, leastPartOfLargest = 4, 0.25
	causes, largest := appendCauses(nil, tree, failures, 0, failures[0]), 0.0
	for _, c := range causes {
		largest = max(largest, c.Share)
	}
	causes = slices.DeleteFunc(causes, func(c cause) bool { return c.Share < leastPartOfLargest*largest })
	weight := func(c cause) float64 {
		if isOnlyATest(tree.Items[c.Node]) {
			return 0
		}
		return c.Share
	}
	slices.SortFunc(causes, func(a, b cause) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), b.Node-a.Node) })
	return causes[:min(len(causes), maxCauses)]
}

// appendCauses appends the causes in and under an item. At most passedUp of its failures have failed the root.
func appendCauses(causes []cause, tree *explain.Outline, failures []float64, item int, passedUp float64) []cause {
	own := failures[item]
	passedUp = min(passedUp, own)
	if !slices.Contains(failingOnSuccess, tree.Items[item].Name) {
		for child := item + 1; child < item+tree.Items[item].Size; child += tree.Items[child].Size {
			causes, own = appendCauses(causes, tree, failures, child, passedUp), own-failures[child]
		}
	}
	if own = min(own, passedUp); own > 0 {
		causes = append(causes, cause{Node: item, Share: own / failures[0]})
	}
	return causes
}

// failingOnSuccess are the nodes whose failures are not their children's doing.
var failingOnSuccess = []string{"Inverter", "ForceFailure"}

// isOnlyATest reports whether an item's own failures are the answers of a test.
func isOnlyATest(item explain.Item) bool {
	if item.Name == "Inverter" && item.Node.Size() == 2 {
		return item.Node.Tree().Node(item.Node.Index() + 1).IsTest()
	}
	return item.Name == "Priority" || item.Node.IsTest() || item.IsTest && item.Size > 1
}
