// Package btxml loads trees from the XML files of BehaviorTree.CPP and its
// editor, Groot2.
//
// Tell a [Registry] of the game's nodes, and [Load] a file. The result is the
// same flat [tree.Tree] that Go code compiles to. Names, literals and the types
// of variables are settled while loading, and all of a file's mistakes are
// reported at once, each as "file:line:column: message".
//
//   - Add nodes: [Action], [Condition], [Decorator], [Control],
//     [Registry.Action], [Registry.Condition], [Registry.Describe], [Registry.StandIns].
//   - Give them ports: [In], [Out], [InOut], [Type], [Enum].
//   - Share the game's data: [Var], [Sensor], [Event], [Pool], [Cooldown], [Func], [ScriptFunc].
//   - Use a node with ports in a tree that is written in Go: [MustBuild].
//   - Choose the tree, and find its subtrees in other folders: [Main], [Folders].
//   - Serve editors and tools: [Registry.WriteModel], [Registry.Nodes], [Lint], [Diff].
//   - Take the warnings, which are otherwise logged: [OnWarning].
//
// docs/tree-files.md is the guide, and docs/reference.md lists the built-in nodes and their ports.
package btxml
