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
// It becomes a tree.SubTree that declares every key used inside it, either as a variable of its own or
// as an alias of a variable in the caller's scope. So @hp is an alias named "@hp", which no local hp can
// hide.
type scope struct {
	*loader
	caller   *scope              // nil in the main tree
	call     *resolvedElement    // the SubTree element
	bindings map[string]*binding // by key

	isOverlay      bool // whether the scope only adds a few names to its caller's, for one script
	comparesAsText bool // whether that script compares strings as text, even if they hold numbers
	nameLength     int  // of the prefix of its variables' full names, for counting work
}

// A binding is what a key means in one scope. The bindings of several scopes share one fileVariable if a
// SubTree remaps it.
type binding struct {
	*fileVariable
	outer *binding // the binding in the caller that this is an alias of, or nil

	variable    variable // set by declare; nil if nothing gives the fileVariable a type
	declaration tree.Declaration
	standIn     tree.Declaration // in a Diff, for a variable that the game declares
	lookups     int              // how often bind has returned it
}

// A fileVariable is what the loader knows of one variable, under all its names in all scopes.
type fileVariable struct {
	constraints
	usage
	typ        *valueType        // nil until it is inferred
	typePos    document.Position // of the evidence that gave it the type, unless it is registered
	registered variable          // the game's variable or sensor, if it is one
	initial    *portArgument     // the literal that a SubTree element gives it, if any
	exists     bool              // whether the game, a port or a := creates it, as a script's other uses do not
	isFloat    bool              // whether a script creates it as a float

	dotted         *dottedName // set if its name may mean a field, as stats.damage does
	hasPlainReader bool        // whether something reads it that does not also write it

	hasUntypedPort bool // whether it is given to a port of unknown type or, in a Diff, gets a function's result
	hasEntityPort  bool // whether a model without a Vocabulary calls such a port's type Entity
	typedByPort    bool // whether a port gave it its type

	hiddenFields map[string]*fileVariable // see hiddenField
	spellings    map[switchOperand]string // see asText

	modelTypedPort *portArgument // the first of its ports whose type only a model knows
	watchers       []func()      // called when it gets its type
}

// sensorBinding returns a binding for a read-only name that only one script knows, such as payload.
func sensorBinding(sensor variable) *binding {
	return &binding{fileVariable: &fileVariable{typ: sensor.typ(), registered: sensor, exists: true}, variable: sensor}
}

// overlay returns a scope that adds some names to s.
func (s *scope) overlay(bindings map[string]*binding) *scope {
	return &scope{loader: s.loader, caller: s, call: &resolvedElement{autoremap: true}, bindings: bindings, isOverlay: true}
}

// bind returns the binding of a key in s, and makes it on first use.
func (s *scope) bind(key string) *binding {
	if s.isOverlay && s.bindings[key] == nil {
		return s.caller.bind(key)
	}
	if s.caller == nil {
		key = strings.TrimPrefix(key, "@")
	}
	if s.bindings[key] == nil {
		s.bindings[key] = s.newBinding(key)
	}
	s.bindings[key].lookups++
	return s.bindings[key]
}

// newBinding decides what a key means in s: a variable of the game's, an alias of a variable in the
// caller, or a new variable.
func (s *scope) newBinding(key string) *binding {
	if !s.spend(bindingWork + (s.nameLength+len(key))/16) {
		return &binding{fileVariable: &fileVariable{}}
	}
	game := s.registry.variables[key]
	if s.caller == nil {
		if game != nil {
			return s.addVariable(fileVariable{typ: game.typ(), registered: game, exists: true})
		}
		return s.newVariable(key)
	}
	switch a := s.call.arg(key); {
	case a != nil && a.key == "":
		return s.addVariable(fileVariable{initial: a, exists: true})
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
	outer := s.caller.bind(key)
	return &binding{fileVariable: outer.fileVariable, outer: outer}
}

func (s *scope) addVariable(fv fileVariable) *binding {
	s.variables = append(s.variables, &fv)
	return &binding{fileVariable: &fv}
}

// declare makes the variables of s, and returns their declarations. The types must be settled, and the
// caller's scope declared.
func (s *scope) declare() (all []tree.Declaration) {
	for _, key := range sortedKeys(s.bindings) {
		b := s.bindings[key]
		if b.typ == nil && b.hasUntypedPort && b.outer == nil && s.stage != nil {
			b.typ = typeForScenarios(b.fileVariable)
		}
		switch {
		case b.typ == nil:
		case b.outer != nil:
			b.variable, b.declaration = b.outer.variable.alias(key)
		case b.isField(): // its owner's key sorts first, so the owner has been made
			b.variable = newFieldVariable(b.dotted.owner.variable, key, b.dotted.first.ValuePos.String())
		case b.registered != nil:
			b.variable, b.declaration = b.registered, b.registered.declaration()
		default:
			b.variable = b.typ.newVar(key, s.initialValue(b.fileVariable))
			b.declaration = b.variable.declaration()
		}
		if b.declaration = s.unknown.declarationOf(s, key, b); b.declaration != nil {
			all = append(all, b.declaration)
		}
	}
	return all
}

// typeForScenarios picks a type for a variable that only ports of unknown type use, so that a scenario
// can set it. Unless it is an entity it is a string, which takes any value.
func typeForScenarios(fv *fileVariable) *valueType {
	if fv.hasEntityPort {
		return typeOf[donburi.Entity]()
	}
	return stringType
}

// prefix returns the path of subtree names that leads to s, as in patrol/track/.
func (s *scope) prefix() string {
	if s.caller == nil {
		return ""
	}
	return s.caller.prefix() + cmp.Or(s.call.label, s.call.callee.ID) + "/"
}

func (s *scope) initialValue(fv *fileVariable) any {
	if fv.initial == nil || fv.initial.Value == "" {
		return nil
	}
	value, err := s.parse(fv.typ, fv.initial.Value)
	if err != nil {
		s.report(fv.initial.ValuePos, "%s: %w (the type comes from %v)", fv.initial.Name, err, fv.typePos)
	}
	return value
}

// Lookup implements script.Env. It refuses a name that nothing creates, as a likely misspelling, unless
// an unknown game or a part of the file that has a mistake may create it.
func (s *scope) Lookup(name string) (script.Symbol, bool) {
	if constants := s.registry.constants[name]; s.isConstant(name) {
		return constants[0].symbol, len(constants) == 1
	}
	if owner := s.ownerOf(name); owner != nil {
		return s.lookUpHiddenField(owner, name)
	}
	if b := s.bind(name); b.variable != nil && (b.exists || s.unknown.mayBeTheGames() || s.incomplete) {
		if b.getsNumber && !s.comparesAsText {
			return b.variable.symbol().AsStoredNumber(), true
		}
		return b.variable.symbol(), true
	}
	return script.Symbol{}, false
}

func (s *scope) isConstant(name string) bool {
	return (!s.isOverlay || s.bindings[name] == nil) && len(s.registry.constants[name]) > 0 && s.registry.variables[name] == nil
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
		s.visibleKeys(func(b *binding) bool { return b.exists }, yield)
	})
}

// visibleKeys yields each key that has been used in s, or in a caller that _autoremap reaches. It yields
// "" in place of a key whose binding fails the test.
func (s *scope) visibleKeys(test func(*binding) bool, yield func(string) bool) {
	for ; s != nil; s = s.caller {
		for key, b := range s.bindings {
			if !test(b) {
				key = "" // yielded all the same, so that the speller counts the work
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
