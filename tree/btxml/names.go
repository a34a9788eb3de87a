package btxml

import (
	"maps"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// unknownNames says what a name is that neither the registry nor the file defines. A loader has one of three:
// [refuseUnknown], [guessVocabulary], or the [unknownGame] of a Diff.
type unknownNames interface {
	// mayBeTheGames reports whether such a variable, event, pool, cooldown or function is taken for the game's.
	mayBeTheGames() bool

	// kindOf returns the kind of an element, or nil. The kind that the registry has for it may be nil.
	kindOf(l *loader, el *document.Element, registered *kind) *kind
	// hasAnyPort reports whether a kind takes ports that it does not declare.
	hasAnyPort(*kind) bool
	// standInTree returns a tree for a call of one that no file defines, or nil.
	standInTree(l *loader, id string, pos document.Position) *document.Tree
	// declarationOf returns what declares a variable of a scope, once its type is settled. It may be nil.
	declarationOf(s *scope, key string, l *link) tree.Declaration
}

// refuseUnknown is for a game that is known whole, from its registry or from a model with a Vocabulary.
type refuseUnknown struct{}

func (refuseUnknown) mayBeTheGames() bool { return false }
func (refuseUnknown) kindOf(_ *loader, _ *document.Element, registered *kind) *kind {
	return registered
}
func (refuseUnknown) hasAnyPort(*kind) bool                                         { return false }
func (refuseUnknown) standInTree(*loader, string, document.Position) *document.Tree { return nil }
func (refuseUnknown) declarationOf(_ *scope, _ string, l *link) tree.Declaration {
	return l.declaration
}

// guessVocabulary is for a game whose models have only its nodes.
type guessVocabulary struct{ refuseUnknown }

func (guessVocabulary) mayBeTheGames() bool { return true }

// A nameTable is the events, the pools or the functions of a registry.
type nameTable[T any] struct {
	what, remedy string
	registered   map[string]T
	guess        func(name string) T
}

// findFor returns what the name in one of a site's args stands for. An unknown name gives a guess, and rejects the
// arg unless it may be the game's.
func (t nameTable[T]) findFor(s *site, a *arg, name string) T {
	if found, ok := t.registered[name]; ok {
		return found
	}
	if !s.unknown.mayBeTheGames() {
		s.reject(a, "there is no %s %q%s", t.what, name, s.suggestOr(name, maps.Keys(t.registered), t.remedy))
	}
	return t.guess(name)
}
