package btxml

import (
	"maps"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// unknownNames is a loader's policy for names that neither the registry nor the file defines. There are
// three: [refuseUnknown], [guessVocabulary], and the [unknownGame] of a Diff.
type unknownNames interface {
	// mayBeTheGames reports whether an unknown variable, event, pool, cooldown or function is assumed to be
	// the game's.
	mayBeTheGames() bool

	// definitionOf returns the definition of an element's node, or nil. registered is the registry's
	// definition, or nil.
	definitionOf(l *loader, el *document.Element, registered *nodeDefinition) *nodeDefinition
	// hasAnyPort reports whether a node accepts ports that it does not declare.
	hasAnyPort(*nodeDefinition) bool
	// standInTree returns a tree for a call of one that no file defines, or nil.
	standInTree(l *loader, id string, pos document.Position) *document.Tree
	// declarationOf returns what declares a variable of a scope, once its type is settled. It may be nil.
	declarationOf(s *scope, key string, b *binding) tree.Declaration
}

// refuseUnknown makes every unknown name an error. It is for a game that is fully known, from its
// registry or from a model with a Vocabulary.
type refuseUnknown struct{}

func (refuseUnknown) mayBeTheGames() bool { return false }
func (refuseUnknown) definitionOf(_ *loader, _ *document.Element, registered *nodeDefinition) *nodeDefinition {
	return registered
}
func (refuseUnknown) hasAnyPort(*nodeDefinition) bool                               { return false }
func (refuseUnknown) standInTree(*loader, string, document.Position) *document.Tree { return nil }
func (refuseUnknown) declarationOf(_ *scope, _ string, b *binding) tree.Declaration {
	return b.declaration
}

// guessVocabulary refuses unknown nodes, and assumes that other unknown names are the game's. It is for
// a game whose models declare only its nodes.
type guessVocabulary struct{ refuseUnknown }

func (guessVocabulary) mayBeTheGames() bool { return true }

// A nameTable is the events, the pools or the functions of a registry.
type nameTable[T any] struct {
	what, remedy string
	registered   map[string]T
	guess        func(name string) T
}

// findFor returns the entry for a name that stands in the arg a of x. For an unknown name it returns a
// guess, and rejects the arg unless the name may be the game's.
func (t nameTable[T]) findFor(x *expandedNode, a *portArgument, name string) T {
	if found, ok := t.registered[name]; ok {
		return found
	}
	if !x.unknown.mayBeTheGames() {
		x.reject(a, "there is no %s %q%s", t.what, name, x.suggestOr(name, maps.Keys(t.registered), t.remedy))
	}
	return t.guess(name)
}
