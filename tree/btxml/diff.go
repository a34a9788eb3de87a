package btxml

import (
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Diff is [tree.Diff] for two versions of a file. Like [Lint] it needs no Go
// code, and it needs no [Models] either: an undeclared node, port or subtree stands
// in as it is used. It cannot see what the game builds inside its own nodes.
//
// It compares the main trees, and each other tree that no tree uses with the one
// that has its ID. The result has an entry for each, by its old ID. A tree that is
// gone has one loss, of a run whose Path is that ID.
func Diff(old, patched Source, options ...Option) (map[string][]tree.Loss, error) {
	with := settingsOf(options)
	pairs, err := compilePairs(old, patched, with.models, with.folders...)
	if err != nil {
		return nil, err
	}
	losses := map[string][]tree.Loss{}
	for id, p := range pairs {
		if p.patched == nil {
			losses[id] = []tree.Loss{{Kind: tree.LostRun, Name: id, Path: id, Reason: "the new file has no such tree"}}
		} else {
			losses[id] = append(tree.Diff(p.old, p.patched), p.ofTypes...)
		}
	}
	return losses, nil
}

// A treePair is two versions of a tree. The patched one is nil if it is gone.
type treePair struct {
	old, patched *tree.Tree
	ofTypes      []tree.Loss // of the variables whose types only one version leaves to the game
}

// compilePairs compiles both files twice: first to learn what they say of the
// game, and then with stand-ins that agree.
func compilePairs(old, patched Source, models []Source, folders ...string) (map[string]treePair, error) {
	game, with := newUnknownGame(), settings{models: models, folders: folders}
	from, to := game.newLoader(old, with), game.newLoader(patched, with)
	mistakes := func() error { return append(from.errors, to.errors...).Err() }
	for _, l := range []*loader{from, to} {
		l.checkTrees()
		l.work = 0
	}
	if err := mistakes(); err != nil {
		return nil, err
	}
	game.settled = true
	var ofGame []tree.Option
	for _, key := range sortedKeys(game.registered) {
		if game.registered[key] {
			ofGame = append(ofGame, tree.NewVar(standInPrefix+key, false))
		}
	}
	pairs, oldMain, newMain := map[string]treePair{}, from.defaultTree(), to.defaultTree()
	for _, t := range from.topTrees() {
		successor := to.trees[t.ID]
		if t == oldMain && newMain != nil {
			successor = newMain
		}
		game.isUntyped = map[string]bool{}
		p, wasUntyped := treePair{old: from.compileTree(t, false, ofGame)}, game.isUntyped
		game.isUntyped = map[string]bool{}
		if successor != nil {
			p.patched = to.compileTree(successor, false, ofGame)
		}
		for _, name := range sortedKeys(wasUntyped) {
			if is, isKept := game.isUntyped[name]; isKept && is != wasUntyped[name] {
				p.ofTypes = append(p.ofTypes, tree.Loss{Kind: tree.LostVariable, Name: name, Reason: "it may not convert, since only the game knows its type in one of the files"})
			}
		}
		pairs[t.ID] = p
	}
	return pairs, mistakes()
}

// defaultTree returns the tree that Load takes without the option Main, or nil.
func (l *loader) defaultTree() *document.Tree {
	if tops := l.topTrees(); l.doc.Main == "" && len(tops) == 1 {
		return tops[0]
	}
	return l.trees[l.doc.Main]
}

// An unknownGame is what the two files of a Diff say of the game that loads them,
// by name. Both go by it, so that an edit does not seem to change the game.
type unknownGame struct {
	guessVocabulary

	conditions map[string]bool // the leaves that either file declares as conditions
	registered map[string]bool // the variables, sensors and constants that a file uses and never creates
	untyped    map[string]bool // the variables whose type comes from a port that the game alone knows
	isUntyped  map[string]bool // by full name: whether the latest tree has a variable that is so there
	settled    bool            // whether both files have had their say
}

// standInPrefix keeps the stand-in for a variable of the game's apart from any that a file makes.
const standInPrefix = "@"

func newUnknownGame() *unknownGame {
	return &unknownGame{conditions: map[string]bool{}, registered: map[string]bool{}, untyped: map[string]bool{}}
}

func (g *unknownGame) newLoader(file Source, with settings) *loader {
	var l *loader
	l = newLoaderWithoutCode(file, with, forComparing, func(name string, children []tree.Node) tree.Node {
		return standInNode(name, l.registry.kinds[name].class == document.Condition, children)
	})
	l.unknown = g
	for name, k := range l.registry.kinds {
		if k.origin == standIn && k.class == document.Condition {
			g.conditions[name] = true
		}
	}
	return l
}

// standInNode returns a node that is never run. A parent has data, as one that keeps
// the index of a child has.
func standInNode(name string, isCondition bool, children []tree.Node) tree.Node {
	switch {
	case len(children) > 0:
		return tree.Composite(name, failing[int](), children...)
	case isCondition:
		return tree.Condition(name, func(*tree.Context) bool { return false })
	}
	return tree.Action(name, failing[struct{}]())
}

func failing[S any]() tree.Hooks[S] {
	return tree.Hooks[S]{Update: func(*tree.Context, *S) tree.Status { return tree.Failure }}
}

func (*unknownGame) hasAnyPort(k *kind) bool { return k.origin == standIn }

// kindOf makes a kind for an element that nothing declares.
func (g *unknownGame) kindOf(l *loader, el *document.Element, registered *kind) *kind {
	if registered != nil && (!registered.isCommonName || l.fits(registered, el)) {
		return registered
	}
	if el.Kind == document.Condition {
		g.conditions[el.Name] = true
	}
	k := leaf(el.Name, func(s *site) tree.Node { return standInNode(el.Name, g.conditions[el.Name], s.nodes()) }).takes(0, many)
	k.origin = standIn
	return k
}

// standInTree adds a tree of one leaf, whose name is that of no real node.
func (*unknownGame) standInTree(l *loader, id string, pos document.Position) *document.Tree {
	t := &document.Tree{ID: id, Pos: pos, Root: &document.Element{Name: "(" + id + ")", Pos: pos}}
	l.trees[id], l.roots[t] = t, l.resolve(t.Root, nil)
	return t
}

// isForeign reports whether a Diff takes a port for one of a type that the game registers.
func (l *loader) isForeign(p port) bool { return l.purpose == forComparing && foreignName(p) != "" }

// A foreignLiteral is the value of such a port. Listings show it as it is written.
type foreignLiteral struct{}

// declarationOf returns what to compare of a variable: nothing if it is an alias or the
// game's, which no edit takes away, and only its name if its type is a guess.
func (g *unknownGame) declarationOf(s *scope, key string, l *link) tree.Declaration {
	if l.outer != nil {
		return nil
	}
	if !g.settled {
		g.registered[key] = g.registered[key] || !l.exists
		g.untyped[key] = g.untyped[key] || l.hasUntypedPort || l.typ == nil
	}
	switch l.mayBeShared = g.registered[key]; {
	case g.registered[key] && l.initial == nil:
		l.standIn = tree.NewVar(standInPrefix+key, false)
		return nil
	case g.untyped[key]:
		if g.settled {
			g.isUntyped[s.prefix()+key] = l.hasUntypedPort || l.typ == nil
		}
		return tree.NewVar(key, false)
	}
	return l.declaration
}
