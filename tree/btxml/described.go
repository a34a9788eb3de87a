package btxml

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A model's Vocabulary describes the game's variables, events, types and so on. This file fills a
// registry with stand-ins for them, so that the loader can work just as it does with the game's code.
// described_values.go lets the resulting tree run.

// modelNames returns the types that a model need not declare, by their names in it.
func modelNames() map[string]*valueType {
	all, r := map[string]*valueType{}, Registry{types: builtInNotations()}
	add := func(t *valueType) { all[cmp.Or(cppNames[t.Type], r.nameOf(t))] = t }
	for _, t := range builtInItemTypes() {
		add(t)
	}
	for _, t := range []*valueType{
		typeOf[struct{}](), typeOf[[]int](), typeOf[[]bool](), typeOf[[]float64](), typeOf[[]string](),
		typeOf[tree.Status](), typeOf[tree.AbortMode](), typeOf[tree.Audience](), typeOf[logLevel](),
	} {
		add(t)
	}
	return all
}

// A describedType is a type of the game's that only a model describes. Reflection cannot make a named
// type, so a describedType wraps the type that stores its values: a basic type, or describedValue. It
// overrides the methods of reflect.Type that the loader calls.
type describedType struct {
	reflect.Type
	name    string
	kind    reflect.Kind
	element reflect.Type
	fields  []reflect.StructField
	byName  map[string]reflect.StructField

	fieldTypes     []*valueType // by index
	hasOwnLiterals bool         // whether only the game can read its literals
}

func (t *describedType) String() string                               { return t.name }
func (t *describedType) PkgPath() string                              { return "game" }
func (t *describedType) Kind() reflect.Kind                           { return t.kind }
func (t *describedType) Elem() reflect.Type                           { return t.element }
func (t *describedType) Field(i int) reflect.StructField              { return t.fields[i] }
func (t *describedType) FieldsByName() map[string]reflect.StructField { return t.byName }

// A describedVariable is a variable of a describedType.
type describedVariable struct {
	variable
	described *valueType
}

func (v describedVariable) typ() *valueType { return v.described }
func (v describedVariable) symbol() script.Symbol {
	return v.variable.symbol().As(v.described.Type, v.field)
}

func (v describedVariable) alias(name string) (variable, tree.Declaration) {
	inner, declaration := v.variable.alias(name)
	return describedVariable{inner, v.described}, declaration
}

func (v describedVariable) constant(value any) variable {
	return describedVariable{v.variable.constant(value), v.described}
}

func (v describedVariable) computed(get func(*tree.Context) any) variable {
	return describedVariable{v.variable.computed(get), v.described}
}

// undescribed returns the variable inside a describedVariable. It returns any other v, even nil, as it
// is.
func undescribed(v variable) variable {
	if described, ok := v.(describedVariable); ok {
		return described.variable
	}
	return v
}

// addVocabulary registers a stand-in for each entry of the models' vocabularies that the registry lacks.
// Of two entries with the same name, the first counts.
func (l *loader) addVocabulary(entries []document.Entry) {
	r := l.registry
	r.modelTypes = modelNames()
	for t, known := range r.knownTypes() {
		if name := r.nameOf(known); r.modelTypes[name] == nil && t.PkgPath()+t.Name() != t.Kind().String() {
			r.modelTypes[name] = known
		}
	}
	var declared []document.Entry
	for _, e := range entries {
		if e.Name == "Type" && r.modelTypes[e.Value("name")] == nil && l.spend(nodeWork+len(e.Children)*bindingWork) {
			r.modelTypes[e.Value("name")], declared = newDescribedType(e), append(declared, e)
		}
	}
	for _, e := range declared {
		l.completeType(r.modelTypes[e.Value("name")], e)
	}
	for _, e := range entries {
		switch name := e.Value("name"); {
		case name == "" || name[0] == '@' && (e.Name == "Variable" || e.Name == "Sensor") || !l.spend(entryWork):
		case e.Name == "Variable" && r.variables[name] == nil:
			typ := l.describedType(e, "type")
			r.variables[name] = typ.newVar(name, l.defaultIn(e, typ))
		case e.Name == "Sensor" && r.variables[name] == nil:
			r.variables[name] = l.describedType(e, "type").newVar(name, nil).constant(nil)
		case e.Name == "Event" && r.events[name] == nil:
			r.events[name] = newDescribedEvent(name, l.describedType(e, "type"))
		case e.Name == "Pool" && r.pools[name] == nil:
			places, _ := strconv.ParseUint(cmp.Or(e.Value("places"), "1"), 10, 31)
			r.pools[name] = newDescribedPool(name, int(places), l.describedType(e, "type"), l.describedType(e, "list"))
		case e.Name == "Cooldown" && r.cooldowns[name].Name() == "":
			r.cooldowns[name] = tree.NewCooldown(name)
		case e.Name == "Function" && (r.funcs[name].plain != nil || r.funcs[name].timed != nil):
		case e.Name == "Function" && e.Value("elapsed") == "true":
			r.funcs[name] = serviceFunc{timed: func(*tree.Context, time.Duration) {}}
		case e.Name == "Function":
			r.funcs[name] = serviceFunc{}
		case e.Name == "ScriptFunction" && r.scriptFuncs[name].result == nil && l.spend(len(e.Children)*bindingWork):
			r.scriptFuncs[name] = l.describedFunc(e)
		}
	}
}

func (l *loader) describedFunc(e document.Entry) scriptFunc {
	var parameters []script.Parameter
	for _, child := range e.Children {
		if child.Name == "Argument" {
			parameters = append(parameters, script.Parameter{Name: child.Value("name"), Type: l.describedType(child, "type").Type})
		}
	}
	result := l.describedType(e, "type")
	var orGiven func(given func() (any, bool)) scriptFunc
	orGiven = func(given func() (any, bool)) scriptFunc {
		value := result.newVar(e.Value("name"), nil).computed(func(c *tree.Context) any {
			value, _ := given()
			return tree.Reading(c, script.ResultName(e.Value("name")), orZero(value, result))
		})
		return scriptFunc{script.DescribedFunction(parameters, value.symbol()), result, orGiven}
	}
	return orGiven(func() (any, bool) { return nil, false })
}

func orZero(value any, t *valueType) any {
	if value == nil {
		return reflect.Zero(storedType(t.Type)).Interface()
	}
	return value
}

// describedType returns the type that an attribute of an entry names.
func (l *loader) describedType(e document.Entry, attribute string) *valueType {
	t := l.registry.modelTypes[e.Value(attribute)]
	if t == nil && !l.shouldStop() {
		l.errors.Addf(e.Pos, "the Vocabulary has no type %q; have the game write the model again", e.Value(attribute))
	}
	return cmp.Or(t, typeOf[struct{}]())
}

var basicTypes = func() map[string]*valueType {
	all := map[string]*valueType{reflect.Uintptr.String(): typeOf[uintptr]()}
	for t, basic := range builtInItemTypes() {
		if t.PkgPath() == "" {
			all[t.Kind().String()] = basic
		}
	}
	return all
}()

func newDescribedType(e document.Entry) *valueType {
	basic := cmp.Or(basicTypes[e.Value("kind")], typeOf[describedValue]())
	kinds := map[string]reflect.Kind{reflect.Slice.String(): reflect.Slice, reflect.Pointer.String(): reflect.Pointer}
	t := &valueType{Type: &describedType{Type: basic.Type, name: e.Value("name"), kind: cmp.Or(kinds[e.Value("kind")], basic.Kind())}}
	t.newVar = func(name string, initial any) variable { return describedVariable{basic.newVar(name, initial), t} }
	return t
}

// completeType gives a described type its element, its fields, its enum members and its literals. These
// may refer to other types, so all types must have been made first.
func (l *loader) completeType(t *valueType, e document.Entry) {
	r, described := l.registry, t.Type.(*describedType)
	if described.kind == reflect.Slice || described.kind == reflect.Pointer {
		described.element = l.describedType(e, "of").Type
	}
	basic, members := &valueType{Type: described.Type}, map[string]any{}
	described.byName = map[string]reflect.StructField{}
	for _, child := range e.Children {
		switch name := child.Value("name"); {
		case child.Name == "Field" && described.kind == reflect.Struct && l.spend(2*len(name)): // for SnakeCase
			typ := l.describedType(child, "type")
			f := reflect.StructField{Name: name, Type: typ.Type, Index: []int{len(described.fields)}}
			described.fieldTypes = append(described.fieldTypes, typ)
			described.fields, described.byName[name] = append(described.fields, f), f
			if snake := script.SnakeCase(name); described.byName[snake].Type == nil {
				described.byName[snake] = f
			}
		case child.Name == "Value" && t.kind() == script.Int:
			number, _ := strconv.ParseInt(child.Value("number"), 10, 64)
			if unsigned, err := strconv.ParseUint(child.Value("number"), 10, 64); err == nil {
				number = int64(unsigned) // with the same bits
			}
			members[name] = reflect.ValueOf(number).Convert(basic.Type).Interface()
			r.constants[name] = append(slices.Clip(r.constants[name]), constant{t, script.Constant(number).As(t.Type, nil), t.newVar(name, nil).constant(members[name])})
		}
	}
	n := notation{name: described.name}
	switch {
	case len(members) > 0:
		n = enumNotation(described.name, members)
	case e.Value("own_literals") == "true":
		described.hasOwnLiterals = true
		n.parse = func(text string) (any, error) {
			if value, err := r.parseByGoKind(basic, text); err == nil {
				return value, nil
			}
			if basic.Type == reflect.TypeFor[describedValue]() {
				return describedValue{text: text}, nil
			}
			return reflect.Zero(basic.Type).Interface(), nil
		}
	}
	if r.types[t.Type] = n; e.Value("registered") == "true" {
		r.itemTypes[t.Type] = t
	}
}
