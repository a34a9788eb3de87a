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

// StandIns registers a stand-in for each node that the file's TreeNodesModel declares and r lacks, so
// that a tree runs before its nodes are written. build makes each stand-in from its name and its
// children, if any. The ports of a stand-in are checked, and otherwise unused.
//
// If the model is from [Registry.WriteModel], its variables, events, pools, cooldowns and types that r
// lacks stand in too. Its sensors and script functions give zero, and its other functions do nothing.
//
// Whatever is registered later replaces its stand-in. A model that cannot be read is a mistake in
// registration, which [Load] returns.
func (r *Registry) StandIns(model Source, build func(name string, children []tree.Node) tree.Node) {
	doc, err := r.readModel(model)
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

// addStandInVocabulary adds the vocabularies of the stand-ins' models to the loader's copy of the
// registry. It then defines the stand-in nodes again, so that their ports get the types from those
// vocabularies.
func (l *loader) addStandInVocabulary() {
	r := l.registry
	var vocabulary []document.Entry
	for _, model := range r.standIns {
		vocabulary = append(vocabulary, model.Vocabulary...)
		for _, m := range model.Models {
			if def := r.nodes[m.ID]; def != nil && def.origin == standInNode {
				delete(r.nodes, m.ID)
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
		old := r.nodes[m.ID]
		if m.Kind == document.SubTree || old != nil && !old.givesWayTo(m) {
			continue
		}
		def := newDefinition(m.Kind, m.ID, func(x *expandedNode) tree.Node { return build(m.ID, x.childNodes()) })
		def.lacksCode = true
		for _, declared := range m.Ports {
			p := portFrom(declared)
			p.modelTypeName, p.typ, p.isCustom = declared.Type, cmp.Or(r.modelTypes[declared.Type], modelType(declared.Type)), true
			if p.direction == document.InOut && p.modelTypeName == "" {
				p.direction = document.Input // Groot 1 declares any port so, and it may hold a literal
			}
			if r.checkDefault(p) != nil || p.typ == nil && p.direction != document.Input && !strings.HasPrefix(p.defaultText, "{") {
				p.defaultText = "" // models also hold C++ expressions
			}
			def.ports = append(def.ports, p)
		}
		if def.origin, def.description, r.nodes[m.ID] = standInNode, m.Description, def; r.modelTypes != nil {
			def.origin = registeredNode
		}
	}
}

// givesWayTo reports whether def is a built-in node, and m declares a node of the game's that replaces
// it.
func (def *nodeDefinition) givesWayTo(m *document.Model) bool {
	if def.origin == standardNode {
		return def.isCommonName || document.IsNewInVersion4(def.name) && !declaresBuiltIn(m, def)
	}
	return def.origin == kaiwareNode && !declaresBuiltIn(m, def)
}

// declaresBuiltIn reports whether m describes the built-in node def, as an editor or WriteModel would,
// rather than another node of the same name.
func declaresBuiltIn(m *document.Model, def *nodeDefinition) bool {
	hasOnly := func(names []string) bool {
		return !slices.ContainsFunc(m.Ports, func(p document.Port) bool { return !slices.Contains(names, p.Name) })
	}
	if len(m.Ports) == len(def.ports) && hasOnly(namesOf(def.ports)) {
		return m.Kind == def.kind
	}
	earlier, hasGrown := earlierPorts[def.name]
	if !hasGrown {
		earlier = namesOf(def.ports)
	}
	return m.Kind == def.kind && !def.isCommonName && hasOnly(earlier) && (len(m.Ports) > 0 || len(earlier) == 0)
}

// earlierPorts lists, for each of kaiware's nodes that has gained ports, the ports that older models
// give it.
var earlierPorts = map[string][]string{
	"Cooldown": {"msec"}, "Service": {"interval_msec", "code"}, "State": {"on"}, "StateMachine": nil, "WaitForEvent": {"event", "into"},
}

func portFrom(p document.Port) port {
	return port{name: p.Name, direction: p.Direction, defaultText: p.Default, required: p.Required, doc: p.Description}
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

// cppTypeStem strips a C++ type name of its namespace and template arguments, which vary from one model
// to the next.
func cppTypeStem(name string) string {
	name, _, _ = strings.Cut(name, "<")
	return strings.Trim(name[strings.LastIndex(name, ":")+1:], "_ ")
}

// modelType returns the type that a model's port is checked as, or nil.
func modelType(name string) *valueType {
	switch name = cppTypeStem(name); name {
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

// modelOnlyTypeName returns the name of a port's type if only a model knows that type, and otherwise "".
func modelOnlyTypeName(p port) string {
	if name := cppTypeStem(p.modelTypeName); p.typ == nil && name != "Any" && name != "AnyTypeAllowed" {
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

// WriteModel writes a model: an XML file that lets tools work without the game's code. Its
// TreeNodesModel has the registered nodes and those that kaiware adds, with their ports, defaults and
// descriptions, and can fill the palette of Groot2. Its Vocabulary has the registered variables,
// sensors, events, pools, cooldowns, functions and types, for [Lint] and the bt command.
//
// If r has mistakes in registration, WriteModel returns those and writes nothing.
func (r *Registry) WriteModel(w io.Writer) error {
	if err := r.registrationError(); err != nil {
		return err
	}
	var out bytes.Buffer
	vocabulary := newVocabularyWriter(r)
	out.WriteString(xml.Header + "<root BTCPP_format=\"4\">\n  <TreeNodesModel>\n")
	for _, name := range sortedKeys(r.nodes) {
		switch def, description := r.nodes[name], r.descriptionOf(r.nodes[name]); {
		case def.origin == standardNode:
		case len(def.ports) == 0 && description == "":
			fmt.Fprintf(&out, "    <%v%s/>\n", def.kind, attribute("ID", name))
		default:
			fmt.Fprintf(&out, "    <%v%s>\n", def.kind, attribute("ID", name))
			for _, p := range def.ports {
				vocabulary.writePort(&out, p)
			}
			if description != "" {
				fmt.Fprintf(&out, "      <MetadataFields><Metadata%s/></MetadataFields>\n", attribute("description", description))
			}
			fmt.Fprintf(&out, "    </%v>\n", def.kind)
		}
	}
	out.WriteString("  </TreeNodesModel>\n")
	vocabulary.write(&out)
	out.WriteString("</root>\n")
	_, err := out.WriteTo(w)
	return err
}

func (w *vocabularyWriter) writePort(out *bytes.Buffer, p port) {
	typeName, doc, required := p.modelTypeName, p.doc, ""
	if p.typ != nil {
		typeName = cmp.Or(typeName, w.typeName(p.typ.Type))
		if members := w.types[p.typ.Type].members; members != nil {
			doc = strings.TrimSpace(doc + " One of " + strings.Join(members, ", ") + ".")
		}
	}
	if p.required {
		required = "true"
	}
	attributes := attribute("name", p.name) + attribute("type", typeName) + attribute("default", p.defaultText) + attribute("required", required)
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
