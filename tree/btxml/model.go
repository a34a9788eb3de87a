package btxml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// StandIns registers each node that a file's TreeNodesModel declares and r lacks,
// so that a tree runs before its nodes are written. Their ports are checked, and
// otherwise unused. build makes each from its name and its children, if any.
//
// The model's variables, events, pools, cooldowns and types that r lacks stand in too. Its sensors and
// script functions give zero, and its other functions do nothing. Whatever is registered later replaces its stand-in.
func (r *Registry) StandIns(model Source, build func(name string, children []tree.Node) tree.Node) {
	doc, err := r.read(model)
	if r.require(err == nil, "stand-ins: %w", err) && r.require(build != nil, "stand-ins: the function is nil") {
		if r.addStandIns(doc.Models, build); len(doc.Vocabulary) > 0 {
			r.standIns = append(r.standIns, standInModel{doc, build})
		}
	}
}

// A standInModel is the arguments of a call of StandIns.
type standInModel struct {
	*document.Document
	build func(string, []tree.Node) tree.Node
}

// addStandInVocabulary gives the loader's own registry what it lacks, and then gives the stand-ins' ports their types.
func (l *loader) addStandInVocabulary() {
	r := l.registry
	var vocabulary []document.Entry
	for _, model := range r.standIns {
		vocabulary = append(vocabulary, model.Vocabulary...)
		for _, m := range model.Models {
			if k := r.kinds[m.ID]; k != nil && k.origin == standIn {
				delete(r.kinds, m.ID)
			}
		}
	}
	l.addVocabulary(vocabulary)
	for _, model := range r.standIns {
		r.addStandIns(model.Models, model.build)
	}
}

func (r *Registry) addStandIns(models []*document.Model, build func(string, []tree.Node) tree.Node) {
	for _, m := range models {
		old := r.kinds[m.ID]
		if m.Kind == document.SubTree || old != nil && !old.givesWayTo(m) {
			continue
		}
		k := newKind(m.Kind, m.ID, func(s *site) tree.Node { return build(m.ID, s.nodes()) })
		k.isFromModel = true
		for _, declared := range m.Ports {
			p := portFrom(declared)
			p.declared, p.typ, p.isCustom = declared.Type, cmp.Or(r.modelTypes[declared.Type], modelType(declared.Type)), true
			if p.direction == document.InOut && p.declared == "" {
				p.direction = document.Input // Groot 1 declares any port so, and it may hold a literal
			}
			if r.checkDefault(p) != nil || p.typ == nil && p.direction != document.Input && !strings.HasPrefix(p.fallback, "{") {
				p.fallback = "" // models also hold C++ expressions
			}
			k.ports = append(k.ports, p)
		}
		if k.origin, k.description, r.kinds[m.ID] = standIn, m.Description, k; r.modelTypes != nil {
			k.origin = userNode
		}
	}
}

// givesWayTo reports whether k is a built-in node, and m declares the game's own of that name.
func (k *kind) givesWayTo(m *document.Model) bool {
	if k.origin == standardNode {
		return k.isCommonName || document.IsNewInVersion4(k.name) && !describes(m, k)
	}
	return k.origin == gameNode && !describes(m, k)
}

// describes reports whether m is a game node, as WriteModel gave it to an editor,
// rather than another node of that name.
func describes(m *document.Model, k *kind) bool {
	hasOnly := func(names []string) bool {
		return !slices.ContainsFunc(m.Ports, func(p document.Port) bool { return !slices.Contains(names, p.Name) })
	}
	if len(m.Ports) == len(k.ports) && hasOnly(namesOf(k.ports)) {
		return m.Kind == k.class
	}
	earlier, hasGrown := earlierPorts[k.name]
	if !hasGrown {
		earlier = namesOf(k.ports)
	}
	return m.Kind == k.class && !k.isCommonName && hasOnly(earlier) && (len(m.Ports) > 0 || len(earlier) == 0)
}

// earlierPorts are the ports that older models give the game nodes which have more now.
var earlierPorts = map[string][]string{
	"Cooldown": {"msec"}, "Service": {"interval_msec", "code"}, "State": {"on"}, "StateMachine": nil, "WaitForEvent": {"event", "into"},
}

func portFrom(p document.Port) port {
	return port{name: p.Name, direction: p.Direction, fallback: p.Default, required: p.Required, doc: p.Description}
}

// subtreePorts returns the defaults and required ports that models give subtrees.
func subtreePorts(models []*document.Model) map[string][]port {
	all := map[string][]port{}
	for _, m := range models {
		for _, declared := range m.Ports {
			if p := portFrom(declared); m.Kind == document.SubTree && !strings.HasPrefix(p.name, "_") {
				p.isExpected = p.direction != document.Output && !declared.HasDefault
				p.direction = document.Input // a subtree may write to a literal
				all[m.ID] = append(all[m.ID], p)
			}
		}
	}
	return all
}

var integerName = regexp.MustCompile(`^(u?int(8|16|32|64)?(_t)?|size_t|((unsigned|signed|short|long|int) ?)+)$`)

// stem strips a C++ type of what varies from one model to the next.
func stem(name string) string {
	name, _, _ = strings.Cut(name, "<")
	return strings.Trim(name[strings.LastIndex(name, ":")+1:], "_ ")
}

// modelType returns the type that a model's port is checked as, or nil.
func modelType(name string) *valueType {
	switch name = stem(name); name {
	case "bool":
		return boolType
	case "double", "float", "float32", "float64":
		return floatType
	case "string", "basic_string":
		return stringType
	case "milliseconds":
		return durationType
	}
	if integerName.MatchString(name) {
		return intType
	}
	return nil
}

// foreignName names a port's type if only a model knows it, and is otherwise "".
func foreignName(p port) string {
	if name := stem(p.declared); p.typ == nil && name != "Any" && name != "AnyTypeAllowed" {
		return name
	}
	return ""
}

// cppNames are the names by which editors know the basic types.
var cppNames = map[reflect.Type]string{
	floatType.Type:             "double",
	reflect.TypeFor[float32](): "float",
	stringType.Type:            "std::string",
	durationType.Type:          "std::chrono::milliseconds",
}

// WriteModel writes a file with a TreeNodesModel of the registered nodes and the game nodes, for the
// palette of Groot2. With it go the registered variables, events and so on, for [Lint].
func (r *Registry) WriteModel(w io.Writer) error {
	if err := r.err(); err != nil {
		return err
	}
	var out bytes.Buffer
	vocabulary := newVocabularyWriter(r)
	out.WriteString(xml.Header + "<root BTCPP_format=\"4\">\n  <TreeNodesModel>\n")
	for _, name := range sortedKeys(r.kinds) {
		switch k, description := r.kinds[name], r.descriptionOf(r.kinds[name]); {
		case k.origin == standardNode:
		case len(k.ports) == 0 && description == "":
			fmt.Fprintf(&out, "    <%v%s/>\n", k.class, attribute("ID", name))
		default:
			fmt.Fprintf(&out, "    <%v%s>\n", k.class, attribute("ID", name))
			for _, p := range k.ports {
				vocabulary.writePort(&out, p)
			}
			if description != "" {
				fmt.Fprintf(&out, "      <MetadataFields><Metadata%s/></MetadataFields>\n", attribute("description", description))
			}
			fmt.Fprintf(&out, "    </%v>\n", k.class)
		}
	}
	out.WriteString("  </TreeNodesModel>\n")
	vocabulary.write(&out)
	out.WriteString("</root>\n")
	_, err := out.WriteTo(w)
	return err
}

func (w *vocabularyWriter) writePort(out *bytes.Buffer, p port) {
	typeName, doc, required := p.declared, p.doc, ""
	if p.typ != nil {
		typeName = cmp.Or(typeName, w.typeName(p.typ.Type))
		if members := w.types[p.typ.Type].members; members != nil {
			doc = strings.TrimSpace(doc + " One of " + strings.Join(members, ", ") + ".")
		}
	}
	if p.required {
		required = "true"
	}
	attributes := attribute("name", p.name) + attribute("type", typeName) + attribute("default", p.fallback) + attribute("required", required)
	fmt.Fprintf(out, "      <%v%s>%s</%[1]v>\n", p.direction, attributes, escape(doc))
}

// attribute returns an attribute with a space before it, or nothing for no value.
func attribute(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + `="` + escape(value) + `"`
}

func escape(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder does not fail
	return out.String()
}
