// Package tree describes, compiles and runs behavior trees.
//
// Describe a tree with the constructors, which return a [Node], and flatten it
// with [Compile]. The [Tree] never changes and serves any number of agents. A
// node has runtime data only while it runs.
//
// Your own leaves are made with [Action], [Do] and [Condition]. They reach their
// agent and its world through a [Context].
//
// A game does not use the [Runner] itself. It adds a systems.BehaviorSystem to
// its world, and gives entities a components.BTAgent.
package tree
