package btxml

import (
	"cmp"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A scope is the blackboard of the main tree, or of one use of a subtree.
//
// It becomes a tree.SubTree that declares every key used inside: as a variable
// of its own, or as an alias of one in the scope around it. So @hp is an alias
// named "@hp", which no local hp can hide.
type scope struct {
	*loader
	caller *scope // nil in the main tree
	call   *step  // the SubTree element
	links  map[string]*link

	isOverlay  bool // whether it only adds its links to the caller's, for one script
	isText     bool // whether that compares text as text, even if it is a number
	nameLength int  // of the part that it gives the full names of its variables
}

// A link is what a key means in one scope.
type link struct {
	*cell
	outer *link // what it is an alias of, if anything

	variable    variable // nil if nothing gives the cell a type
	declaration tree.Declaration
	standIn     tree.Declaration // in a Diff, for a variable that the game declares
	lookups     int
}

// A cell is one variable, under all its names.
type cell struct {
	constraints
	usage
	typ         *valueType
	reason      document.Position // what gave it the type, unless the game did
	game        variable          // if it is the game's
	initial     *arg              // the literal of a SubTree element
	exists      bool              // whether anything but a script's use brings it about
	mayBeShared bool              // in a Diff: whether it is taken for one of the game's
	isFloat     bool              // whether a script creates it as a float

	dotted         *dottedName // if its name may be that of a field
	hasPlainReader bool        // whether something reads it that does not also write it

	hasUntypedPort bool // whether a port has it whose type is not known; in a Diff, also a function's result
	hasEntityPort  bool // whether a model without a Vocabulary calls such a port's type Entity
	typedByPort    bool // whether a port gave it its type

	fields    map[string]*cell   // see hiddenField
	spellings map[float64]string // see asText

	foreign  *arg // the first port to give it a type that only a model knows
	watchers []func()
}

// sensorLink returns the link of a name that only one script knows.
func sensorLink(sensor variable) *link {
	return &link{cell: &cell{typ: sensor.typ(), game: sensor, exists: true}, variable: sensor}
}

// overlay returns s with some more names.
func (s *scope) overlay(links map[string]*link) *scope {
	return &scope{loader: s.loader, caller: s, call: &step{autoremap: true}, links: links, isOverlay: true}
}

// link returns what a key means here.
func (s *scope) link(key string) *link {
	if s.isOverlay && s.links[key] == nil {
		return s.caller.link(key)
	}
	if s.caller == nil {
		key = strings.TrimPrefix(key, "@")
	}
	if s.links[key] == nil {
		s.links[key] = s.newLink(key)
	}
	s.links[key].lookups++
	return s.links[key]
}

func (s *scope) newLink(key string) *link {
	if !s.spend(linkWork + (s.nameLength+len(key))/16) {
		return &link{cell: &cell{}}
	}
	game := s.registry.variables[key]
	if s.caller == nil {
		if game != nil {
			return s.newCell(cell{typ: game.typ(), game: game, exists: true})
		}
		return s.newVariable(key)
	}
	switch a := s.call.arg(key); {
	case a != nil && a.key == "":
		return s.newCell(cell{initial: a, exists: true})
	case a != nil:
		key = a.key
	case s.call.autoremap && s.remapsOwner(key):
		return s.newVariable(key)
	case key[0] == '_' && s.call.autoremap && s.call.SharesAll:
	case key[0] == '@' || s.call.autoremap && key[0] != '_':
	case game != nil:
		key = "@" + key
	default:
		return s.newVariable(key)
	}
	outer := s.caller.link(key)
	return &link{cell: outer.cell, outer: outer}
}

func (s *scope) newCell(c cell) *link {
	s.cells = append(s.cells, &c)
	return &link{cell: &c}
}

// declare makes the variables, once their types are settled and the caller's are made.
func (s *scope) declare() (all []tree.Declaration) {
	for _, key := range sortedKeys(s.links) {
		l := s.links[key]
		if l.typ == nil && l.hasUntypedPort && l.outer == nil && s.stage != nil {
			l.typ = typeForScenarios(l.cell)
		}
		switch {
		case l.typ == nil:
		case l.outer != nil:
			l.variable, l.declaration = l.outer.variable.alias(key)
		case l.isField(): // whose owner sorts before it
			l.variable = newFieldVariable(l.dotted.owner.variable, key, l.dotted.first.ValuePos.String())
		case l.game != nil:
			l.variable, l.declaration = l.game, l.game.declaration()
		default:
			l.variable = l.typ.newVar(key, s.initialValue(l.cell))
			l.declaration = l.variable.declaration()
		}
		if l.declaration = s.unknown.declarationOf(s, key, l); l.declaration != nil {
			all = append(all, l.declaration)
		}
	}
	return all
}

// typeForScenarios returns a type for a variable that only ports of an unknown type use. As text, it takes any value.
func typeForScenarios(c *cell) *valueType {
	if c.hasEntityPort {
		return typeOf[donburi.Entity]()
	}
	return stringType
}

// prefix returns the names of the scopes that s is in, as in patrol/track/.
func (s *scope) prefix() string {
	if s.caller == nil {
		return ""
	}
	return s.caller.prefix() + cmp.Or(s.call.label, s.call.callee.ID) + "/"
}

func (s *scope) initialValue(c *cell) any {
	if c.initial == nil || c.initial.Value == "" {
		return nil
	}
	value, err := s.parse(c.typ, c.initial.Value)
	if err != nil {
		s.report(c.initial.ValuePos, "%s: %w (the type comes from %v)", c.initial.Name, err, c.reason)
	}
	return value
}

// Lookup implements script.Env. A name that nothing brings about is taken for a
// misspelling, unless what would is out of sight.
func (s *scope) Lookup(name string) (script.Symbol, bool) {
	if constants := s.registry.constants[name]; s.isConstant(name) {
		return constants[0].symbol, len(constants) == 1
	}
	if owner := s.ownerOf(name); owner != nil {
		return s.lookUpHiddenField(owner, name)
	}
	if l := s.link(name); l.variable != nil && (l.exists || s.unknown.mayBeTheGames() || s.incomplete) {
		if l.getsNumber && !s.isText {
			return l.variable.symbol().AsStoredNumber(), true
		}
		return l.variable.symbol(), true
	}
	return script.Symbol{}, false
}

func (s *scope) isConstant(name string) bool {
	return (!s.isOverlay || s.links[name] == nil) && len(s.registry.constants[name]) > 0 && s.registry.variables[name] == nil
}

// Names implements script.Env.
func (s *scope) Names() []string {
	return s.speller.Candidates(func(yield func(string) bool) {
		for name := range s.registry.variables {
			if !yield(name) {
				return
			}
		}
		for name, constants := range s.registry.constants {
			if len(constants) == 1 && !yield(name) {
				return
			}
		}
		s.visibleKeys(func(l *link) bool { return l.exists }, yield)
	})
}

// visibleKeys yields the keys in use that s can see and whose links pass a test, and "" for each other.
func (s *scope) visibleKeys(test func(*link) bool, yield func(string) bool) {
	for ; s != nil; s = s.caller {
		for key, l := range s.links {
			if !test(l) {
				key = "" // which still counts as work
			}
			if !yield(key) {
				return
			}
		}
		if s.call != nil && !s.call.autoremap {
			return
		}
	}
}
