// Package loadargs lets package edit see how btxml has loaded a tree.
package loadargs

// Args are those of a Load. The type parameters are btxml's, which imports this package.
type Args[Registry, Option any] struct {
	File     string
	Registry Registry
	Options  []Option
}
