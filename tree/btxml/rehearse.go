package btxml

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/rehearsal"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// Rehearse loads a tree for package scenario, with stand-ins from cast. It is not for games, and may
// change in any release: use bt test or package bttest. With a nil registry it works from models, as
// [Lint] does, and otherwise it is like [Load].
func Rehearse(file Source, r *Registry, cast rehearsal.Cast, options ...Option) (rehearsal.Stage, error) {
	with := settingsOf(append([]Option{OnWarning(dropWarning)}, options...))
	s := &stage{cast: cast, given: map[string]any{}}
	if r == nil {
		s.loader = newLoaderWithoutCode(file, with, forRunning, newIdleStandIn)
	} else {
		if err := r.registrationError(); err != nil {
			return nil, err
		}
		s.loader = newLoaderFor(r.clone(), file, with)
	}
	s.stage = s
	for name, v := range s.registry.variables {
		if v.declaration() == nil {
			s.registry.variables[name] = s.orGiven(name, v)
		}
	}
	for name, f := range s.registry.scriptFuncs {
		s.registry.scriptFuncs[name] = f.orGiven(func() (any, bool) { v, ok := s.given[script.ResultName(name)]; return v, ok })
	}
	s.offerGrafts(r != nil)
	var err error
	if s.compiled, err = s.load(with, nil); err != nil {
		return nil, err
	}
	s.literals = s.registry.clone()
	s.literals.types[reflect.TypeFor[donburi.Entity]()] = notation{name: "Entity", parse: s.parseEntity}
	return s, nil
}

// A stage is a loaded tree whose variables, sensors and events a scenario can set. It implements
// rehearsal.Stage.
type stage struct {
	*loader
	cast     rehearsal.Cast
	compiled *tree.Tree
	literals *Registry      // parses a scenario's values, in which an entity is written as a name
	given    map[string]any // the values that the scenario has set for sensors and the results of functions
}

func (s *stage) Tree() *tree.Tree { return s.compiled }
func (s *stage) Reset()           { clear(s.given) }

// nobody is the name of donburi.Null.
const nobody = "nobody"

func (s *stage) parseEntity(name string) (any, error) {
	switch {
	case name == nobody:
		return donburi.Null, nil
	case !script.IsName(name):
		return nil, errors.New("give it a name, such as wolf, or write nobody")
	case !s.cast.HasEntity(name) && (s.input(name) != nil || s.top.isConstant(name) || name == "true" || name == "false"):
		return nil, errors.New("scripts know that name as something else; give the entity a name of its own, such as wolf")
	}
	return s.cast.Entity(name), nil
}

// orGiven wraps a sensor, so that a value that a scenario has set under name comes before the sensor's own.
func (s *stage) orGiven(name string, sensor variable) variable {
	return sensor.computed(func(c *tree.Context) any {
		value, isGiven := s.given[name]
		if !isGiven {
			value = sensor.value(c)
		}
		return tree.Reading(c, name, value)
	})
}

// offerGrafts lets the cast stand in for each Graft, since it is the game that says what runs there.
func (s *stage) offerGrafts(hasGame bool) {
	builtIn := s.registry.builtIn["Graft"]
	if s.registry.nodes["Graft"] != builtIn {
		return // the game has a node of that name
	}
	graft := *builtIn
	graft.build = func(x *expandedNode) tree.Node {
		part := s.partAt(x)
		part.HasCode, part.IsGraft = hasGame, true
		return cmp.Or(s.cast.StandIn(part), builtIn.build(x))
	}
	s.registry.nodes["Graft"] = &graft
}

// standIn returns what the cast has for a node of the game's, or the zero Node.
func (s *stage) standIn(x *expandedNode) tree.Node { return s.cast.StandIn(s.partAt(x)) }

func (s *stage) partAt(x *expandedNode) rehearsal.Part {
	part := rehearsal.Part{Name: x.def.name, Pos: x.Pos, Kind: x.def.kind, Children: x.childNodes(), HasCode: !x.def.lacksCode}
	for _, p := range x.def.ports {
		if p.direction != document.Input || p.modelTypeName == "" && x.def.origin == standInNode {
			part.Outputs = append(part.Outputs, p.name)
		}
	}
	part.Output = func(name, value string) (rehearsal.Change, error) {
		port, field, _ := strings.Cut(name, ".")
		if !slices.Contains(part.Outputs, port) {
			return nil, fmt.Errorf("the %s in line %d has no output %q%s", part.Name, x.Pos.Line, port, adviseAmong(port, part.Outputs, "outputs"))
		}
		to := x.values[port].variable
		if to == nil || to.declaration() == nil {
			return nil, fmt.Errorf("at %v, the port %q has no variable to write", x.Pos, port)
		}
		return s.change(to, port, field, value, to.assign)
	}
	return part
}

// adviseAmong suggests the nearest of some names, or lists them.
func adviseAmong(name string, names []string, plural string) string {
	switch suggestion := document.Suggest(name, names); {
	case suggestion != "":
		return suggestion
	case len(names) == 0:
		return "; there are no " + plural
	}
	return fmt.Sprintf("; the %s are %.300s", plural, strings.Join(names, ", "))
}

// change parses text as a new value for v, or for one field of v. The Change passes the whole new value to store.
func (s *stage) change(v variable, name, field, text string, store func(*tree.Context, any)) (rehearsal.Change, error) {
	edit, err := s.edit(v.typ().Type, name, field, text)
	return func(c *tree.Context) {
		var old any
		if field != "" {
			old = v.value(c)
		}
		store(c, edit(old))
	}, err
}

// edit parses text for one field of a t, or for all of it if field is empty. The function that it returns puts that
// value into a copy of old. Messages call the whole value name.
func (s *stage) edit(t reflect.Type, name, field, text string) (func(old any) any, error) {
	fieldType, words := t, []string(nil)
	if field != "" {
		var err error
		if fieldType, err = script.FieldType(t, name+"."+field); err != nil {
			return nil, errors.New(scriptMessage(err))
		}
		words = strings.Split(field, ".")
	}
	literal, err := s.literals.parse(&valueType{Type: fieldType}, text)
	if described, ok := fieldType.(*describedType); ok && described.hasOwnLiterals && script.KindOf(described) != script.Other {
		if _, err := s.literals.parseByGoKind(&valueType{Type: described.Type}, text); err != nil {
			return nil, fmt.Errorf("only the game can read %.60q as a %s; %w", text, described.name, err)
		}
	}
	if errors.Is(err, errNoLiterals) {
		err = fmt.Errorf("a %s cannot be written as text", s.literals.nameOf(&valueType{Type: fieldType}))
		if fields := script.FieldsOf(fieldType); len(fields) > 0 {
			err = fmt.Errorf("%w; give its fields, such as %s", err, strings.Trim(name+"."+field, ".")+"."+sortedKeys(fields)[0])
		}
	}
	return func(old any) any { return withField(old, t, words, literal) }, err
}

func scriptMessage(err error) string {
	if mistake := (*script.Error)(nil); errors.As(err, &mistake) {
		return mistake.Message
	}
	return err.Error()
}

func (s *stage) Set(name, text string) (rehearsal.Change, error) {
	if pool, key, isPool := strings.Cut(strings.TrimSuffix(name, "]"), "["); isPool {
		return s.setPlaces(pool, key, text)
	}
	name = strings.TrimPrefix(name, "@")
	owner, field := name, ""
	if s.input(name) == nil {
		owner, field, _ = strings.Cut(name, ".")
	}
	v := s.input(owner)
	switch {
	case v == nil:
		return nil, fmt.Errorf("there is no variable, sensor or function %q%s", owner, adviseAmong(owner, s.inputNames(), "names"))
	case v.declaration() != nil && !strings.HasSuffix(owner, "()"):
		return s.change(v, owner, field, text, v.assign)
	}
	return s.change(v, owner, field, text, func(_ *tree.Context, value any) { s.given[owner] = value })
}

// input returns a variable or sensor at the top of the tree, or the result of a function, or nil.
func (s *stage) input(name string) variable {
	if function, isCall := strings.CutSuffix(name, "()"); isCall && s.registry.scriptFuncs[function].result != nil {
		return s.orGiven(name, s.registry.scriptFuncs[function].result.newVar(name, nil).constant(nil))
	}
	b := s.top.bindings[name]
	switch {
	case b == nil || b.variable == nil || b.isField():
		return nil
	case strings.HasSuffix(name, "()"): // of a game that no model describes
		return s.orGiven(name, b.variable.constant(nil))
	}
	return b.variable
}

func (s *stage) inputNames() []string {
	names := slices.Collect(maps.Keys(s.top.bindings))
	for function := range s.registry.scriptFuncs {
		names = append(names, script.ResultName(function))
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return s.input(name) == nil })
}

func (s *stage) setPlaces(name, keyText, text string) (rehearsal.Change, error) {
	p := s.registry.pools[name]
	if p == nil {
		return nil, fmt.Errorf("there is no pool %q%s", name, adviseAmong(name, sortedKeys(s.registry.pools), "pools"))
	}
	var key any
	places, err := strconv.Atoi(text)
	switch {
	case err != nil || places < 0:
		return nil, fmt.Errorf("%.60q is no number of places; write 0 or more", text)
	case keyText != "" || p.key().Size() > 0 && p.key().Type != reflect.TypeFor[struct{}]():
		key, err = s.literals.parse(p.key(), keyText)
	}
	return func(c *tree.Context) { p.setPlaces(c, key, places) }, err
}

func (s *stage) Send(name, text string, fields []rehearsal.Field) (rehearsal.Change, error) {
	events := s.compiled.Events()
	if !slices.ContainsFunc(events, func(e tree.NamedValue) bool { return e.Name == name }) {
		var names []string
		for _, e := range events {
			names = append(names, e.Name)
		}
		return nil, fmt.Errorf("the tree listens to no event %q%s", name, adviseAmong(name, names, "events"))
	}
	typ := s.payloadTypeOf(name)
	if typ == nil && (text != "" || fields != nil) {
		return nil, fmt.Errorf("the event %q carries nothing", name)
	}
	if text != "" {
		fields = append([]rehearsal.Field{{Value: text}}, fields...)
	}
	var payload any
	for _, f := range fields {
		edit, err := s.edit(typ.Type, name, f.Name, f.Value)
		if err != nil {
			return nil, err
		}
		payload = edit(payload)
	}
	return func(c *tree.Context) {
		if err := c.Self().Send(name, payload); err != nil {
			c.Fail(err)
		}
	}, nil
}

// payloadTypeOf returns the type of an event's payload, or nil if it has none or that is not known.
func (s *stage) payloadTypeOf(event string) *valueType {
	if typ := s.registry.payloadOf(event); typ != nil && typ.Size() > 0 {
		return typ
	}
	for _, e := range s.compiled.Events() { // a leaf of the game's may have declared it
		if typ := reflect.TypeOf(e.Value); e.Name == event && typ != nil && typ.Size() > 0 {
			return &valueType{Type: typ}
		}
	}
	return nil
}

func (s *stage) Format(v tree.NamedValue) string {
	var typ reflect.Type
	if owner, _, _ := strings.Cut(v.Name, "."); s.input(v.Name) != nil {
		typ = s.input(v.Name).typ().Type
	} else if s.input(owner) != nil {
		typ, _ = script.FieldType(s.input(owner).typ().Type, v.Name) // nil unless there is such a field
	}
	enum := s.registry.types[typ]
	for _, member := range enum.members {
		if value, _ := enum.parse(member); value == v.Value {
			return member
		}
	}
	return tree.Format(v.Value)
}

func (s *stage) Inputs() (inputs []rehearsal.Input) {
	add := func(name, kind string, typ *valueType) {
		input := rehearsal.Input{Name: name, Kind: kind}
		if typ != nil {
			if input.Type, input.Choices = s.registry.nameOf(typ), s.registry.types[typ.Type].members; typ.kind() == script.Bool {
				input.Choices = []string{"true", "false"}
			}
		}
		inputs = append(inputs, input)
	}
	for _, name := range s.inputNames() {
		switch v := s.input(name); {
		case strings.HasSuffix(name, "()"):
			add(name, "function", v.typ())
		case v.declaration() == nil:
			add(name, "sensor", v.typ())
		default:
			add(name, "variable", v.typ())
		}
	}
	for _, e := range s.compiled.Events() {
		add(e.Name, "event", s.payloadTypeOf(e.Name))
	}
	return inputs
}
