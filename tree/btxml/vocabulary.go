package btxml

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"strconv"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// A written model ends with a Vocabulary, which has all that a registry knows besides its nodes. Editors
// and BehaviorTree.CPP ignore it. described.go reads it, and docs/file-format.md has its format.

// A vocabularyWriter writes a Vocabulary. It declares each type that typeName has been asked for, unless
// that is built in.
type vocabularyWriter struct {
	*Registry
	names map[reflect.Type]string
	taken map[string]bool
	todo  []reflect.Type
}

func newVocabularyWriter(r *Registry) *vocabularyWriter {
	w := &vocabularyWriter{Registry: r, names: map[reflect.Type]string{}, taken: map[string]bool{}}
	for name, t := range modelNames() {
		w.names[t.Type], w.taken[name] = name, true
	}
	return w
}

// typeName returns the name of a type in the model, which no other type has.
func (w *vocabularyWriter) typeName(t reflect.Type) string {
	if w.names[t] == "" {
		name := w.nameOf(&valueType{Type: t})
		for w.taken[name] {
			name += "'"
		}
		w.names[t], w.taken[name], w.todo = name, true, append(w.todo, t)
	}
	return w.names[t]
}

func (w *vocabularyWriter) write(out *bytes.Buffer) {
	entry := func(tag, name string, more ...string) {
		fmt.Fprintf(out, "    <%s%s", tag, attribute("name", name))
		for _, text := range more {
			out.WriteString(text)
		}
		out.WriteString("/>\n")
	}
	typeAs := func(name string, t *valueType) string { return attribute(name, w.typeName(t.Type)) }
	out.WriteString("  <Vocabulary>\n")
	for _, name := range sortedKeys(w.variables) {
		if v := w.variables[name]; v.declaration() == nil {
			entry("Sensor", name, typeAs("type", v.typ()))
		} else {
			writeVariable(out, attribute("name", name)+typeAs("type", v.typ()), v)
		}
	}
	for _, name := range sortedKeys(w.events) {
		entry("Event", name, typeAs("type", w.events[name].payload()))
	}
	for _, name := range sortedKeys(w.pools) {
		entry("Pool", name, typeAs("type", w.pools[name].key()), typeAs("list", w.pools[name].keys()), attribute("places", strconv.Itoa(w.pools[name].places())))
	}
	for _, name := range sortedKeys(w.cooldowns) {
		entry("Cooldown", name)
	}
	for _, name := range sortedKeys(w.funcs) {
		entry("Function", name, flagAttribute("elapsed", w.funcs[name].timed != nil))
	}
	for _, name := range sortedKeys(w.scriptFuncs) {
		f := w.scriptFuncs[name]
		fmt.Fprintf(out, "    <ScriptFunction%s%s>\n", attribute("name", name), typeAs("type", f.result))
		for _, p := range f.Parameters {
			fmt.Fprintf(out, "      <Argument%s%s/>\n", attribute("name", p.Name), attribute("type", w.typeName(p.Type)))
		}
		out.WriteString("    </ScriptFunction>\n")
	}
	for _, t := range w.registeredTypes {
		w.typeName(t)
	}
	for ; len(w.todo) > 0; w.todo = w.todo[1:] { // writeType may add more
		w.writeType(out, w.todo[0])
	}
	out.WriteString("  </Vocabulary>\n")
}

func flagAttribute(name string, isSet bool) string {
	if !isSet {
		return ""
	}
	return attribute(name, "true")
}

func (w *vocabularyWriter) writeType(out *bytes.Buffer, t reflect.Type) {
	n, element := w.types[t], ""
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		element = w.typeName(t.Elem())
	}
	_, unmarshals := reflect.New(t).Interface().(encoding.TextUnmarshaler)
	fmt.Fprintf(out, "    <Type%s%s%s%s%s", attribute("name", w.names[t]), attribute("kind", t.Kind().String()), attribute("of", element),
		flagAttribute("registered", w.itemTypes[t] != nil), flagAttribute("own_literals", n.members == nil && (n.parse != nil || unmarshals)))
	var inside bytes.Buffer
	for _, member := range n.members {
		value, _ := n.parse(member)
		number := textOf(reflect.ValueOf(value))
		fmt.Fprintf(&inside, "      <Value%s%s/>\n", attribute("name", member), attribute("number", number))
	}
	if t.Kind() == reflect.Struct {
		fields := script.FieldsOf(t)
		for _, name := range sortedKeys(fields) {
			if f := fields[name]; name == f.Name {
				fmt.Fprintf(&inside, "      <Field%s%s/>\n", attribute("name", name), attribute("type", w.typeName(f.Type)))
			}
		}
	}
	if inside.Len() == 0 {
		out.WriteString("/>\n")
	} else {
		fmt.Fprintf(out, ">\n%s    </Type>\n", &inside)
	}
}
