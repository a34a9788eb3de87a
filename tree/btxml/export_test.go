package btxml

import "github.com/kaiware-bt/kaiware/tree"

// StandInTree returns the tree that Diff makes of a file's tree Main.
func StandInTree(file Source, models ...Source) (*tree.Tree, error) {
	pairs, err := compilePairs(file, file, models)
	return pairs["Main"].old, err
}
