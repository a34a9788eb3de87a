package btxml

import (
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Diff says what agents would lose in a migration from one version of a file to another. It is
// [tree.Diff] for files.
//
// It compares the two main trees, whatever their IDs. Each other tree that no tree uses is compared with
// the new tree of the same ID. The result has an entry for each, by its old ID. A tree that is gone has
// one loss, a [tree.LostRun] whose Path is that ID. The error lists the mistakes in both files.
//
// Diff needs no Go code, and [Models] are optional: an undeclared node, port or subtree stands in as it
// is used, so run [Lint] too to find misspellings. It takes each undeclared port for an output as well
// as an input, and so may list more losses. It cannot see what the game builds inside its own nodes. For
// an exact answer, load both files and call [tree.Diff].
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
			losses[id] = append(tree.Diff(p.old, p.patched), p.typeLosses...)
		}
	}
	return losses, nil
}

// A treePair is two versions of a tree. The patched one is nil if it is gone.
type treePair struct {
	old, patched *tree.Tree
	typeLosses   []tree.Loss // for the variables whose type is known in only one of the versions
}

// compilePairs compiles both files twice. The first pass learns what the two say of the game, so that
// the second can give both the same stand-ins.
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
	var gameVariables []tree.Option
	for _, key := range sortedKeys(game.registered) {
		if game.registered[key] {
			gameVariables = append(gameVariables, tree.NewVar(standInPrefix+key, false))
		}
	}
	pairs, oldMain, newMain := map[string]treePair{}, from.defaultTree(), to.defaultTree()
	for _, t := range from.topTrees() {
		successor := to.trees[t.ID]
		if t == oldMain && newMain != nil {
			successor = newMain
		}
		game.isUntyped = map[string]bool{}
		p, wasUntyped := treePair{old: from.compileTree(t, false, gameVariables)}, game.isUntyped
		game.isUntyped = map[string]bool{}
		if successor != nil {
			p.patched = to.compileTree(successor, false, gameVariables)
		}
		for _, name := range sortedKeys(wasUntyped) {
			if is, isKept := game.isUntyped[name]; isKept && is != wasUntyped[name] {
				p.typeLosses = append(p.typeLosses, tree.Loss{Kind: tree.LostVariable, Name: name, Reason: "it may not convert, since only the game knows its type in one of the files"})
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

// An unknownGame is what the two files of a Diff imply about the game that loads them. Both are compiled
// with the same unknownGame, so that an edit to a file does not look like a change to the game.
type unknownGame struct {
	guessVocabulary

	conditions map[string]bool // the leaves that either file declares as conditions
	registered map[string]bool // the variables, sensors and constants that a file uses and never creates
	untyped    map[string]bool // the variables whose type comes from a port that the game alone knows
	isUntyped  map[string]bool // for each of those in the tree last compiled, by full name: whether it is untyped there
	settled    bool            // whether the first pass over both files is done
}

// standInPrefix keeps the stand-in for a variable of the game's apart from any that a file makes.
const standInPrefix = "@"

func newUnknownGame() *unknownGame {
	return &unknownGame{conditions: map[string]bool{}, registered: map[string]bool{}, untyped: map[string]bool{}}
}

func (g *unknownGame) newLoader(file Source, with settings) *loader {
	var l *loader
	l = newLoaderWithoutCode(file, with, forComparing, func(name string, children []tree.Node) tree.Node {
		return newStandIn(name, l.registry.nodes[name].kind == document.Condition, children)
	})
	l.unknown = g
	for name, def := range l.registry.nodes {
		if def.origin == standInNode && def.kind == document.Condition {
			g.conditions[name] = true
		}
	}
	return l
}

// newStandIn returns a node for a Diff, which never runs it. A parent gets data of its own, on the
// assumption that the game's node remembers which child is running.
func newStandIn(name string, isCondition bool, children []tree.Node) tree.Node {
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

func (*unknownGame) hasAnyPort(def *nodeDefinition) bool { return def.origin == standInNode }

// definitionOf makes up a definition for an element that nothing declares.
func (g *unknownGame) definitionOf(l *loader, el *document.Element, registered *nodeDefinition) *nodeDefinition {
	if registered != nil && (!registered.isCommonName || l.fits(registered, el)) {
		return registered
	}
	if el.Kind == document.Condition {
		g.conditions[el.Name] = true
	}
	def := leaf(el.Name, func(x *expandedNode) tree.Node { return newStandIn(el.Name, g.conditions[el.Name], x.childNodes()) }).withChildren(0, unlimited)
	def.origin = standInNode
	return def
}

// standInTree adds a tree of one leaf, under a name that no real node can have.
func (*unknownGame) standInTree(l *loader, id string, pos document.Position) *document.Tree {
	t := &document.Tree{ID: id, Pos: pos, Root: &document.Element{Name: "(" + id + ")", Pos: pos}}
	l.trees[id], l.roots[t] = t, l.resolve(t.Root, nil)
	return t
}

// isUnparsedInDiff reports whether this is a Diff, and p has a type whose literals only the game can
// parse.
func (l *loader) isUnparsedInDiff(p port) bool {
	return l.purpose == forComparing && modelOnlyTypeName(p) != ""
}

// An unparsedLiteral is the value of a port that isUnparsedInDiff. Listings show it as it is written.
type unparsedLiteral struct{}

// declarationOf returns what a Diff compares of a variable. That is nothing for an alias or a variable
// of the game's, since no edit takes those away. If the type is a guess, it is only the name.
func (g *unknownGame) declarationOf(s *scope, key string, b *binding) tree.Declaration {
	if b.outer != nil {
		return nil
	}
	if !g.settled {
		g.registered[key] = g.registered[key] || !b.exists
		g.untyped[key] = g.untyped[key] || b.hasUntypedPort || b.typ == nil
	}
	switch {
	case g.registered[key] && b.initial == nil:
		b.standIn = tree.NewVar(standInPrefix+key, false)
		return nil
	case g.untyped[key]:
		if g.settled {
			g.isUntyped[s.prefix()+key] = b.hasUntypedPort || b.typ == nil
		}
		return tree.NewVar(key, false)
	}
	return b.declaration
}
