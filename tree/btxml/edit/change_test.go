package edit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

const head, tail = "\uFEFF<root BTCPP_format=\"4\">\n\t<BehaviorTree ID=\"T\">\n", "\t</BehaviorTree>\n</root>"

// Its elements are root 0, T 1, Sequence 2, A 3, B 4, Fallback 5 and C 6.
const body = `		<Sequence>
			<!-- first -->
			<A x='1' odd="a && b"/> <!-- é -->

			<Action ID="B"
			        y="2"/>
			<Fallback>
				<C code="a;
  b"/>
			</Fallback>
		</Sequence>
`

func mustParse(t *testing.T, text string) *edit.File {
	t.Helper()
	f, err := edit.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestEachChangeTouchesOnlyItsOwnText(t *testing.T) {
	const a, c = "\t\t\t<!-- first -->\n\t\t\t<A x='1' odd=\"a && b\"/> <!-- é -->\n", "<C code=\"a;\n  b\"/>"
	timeout := edit.Node{Name: "Timeout", Attributes: []edit.Attribute{{Name: "msec", Value: "5"}}}
	for _, test := range []struct {
		change  edit.Change
		element string   // that it leaves
		pairs   []string // of old and new text
	}{
		{edit.Change{Do: "set", Element: 3, Name: "x", Value: "<'&\">\n"}, "A", []string{"x='1'", `x='&lt;&apos;&amp;">&#10;'`}},
		{edit.Change{Do: "set", Element: 3, Name: "odd", Value: "a && b"}, "A", nil},
		{edit.Change{Do: "set", Element: 4, Name: "z", Value: "3"}, "B", []string{`y="2"`, "y=\"2\"\n\t\t\t        z=\"3\""}},
		{edit.Change{Do: "set", Element: 4, Name: "name", Value: "b"}, "B", []string{`ID="B"`, `ID="B" name="b"`}},
		{edit.Change{Do: "set", Element: 6, Name: "code", Value: "a;\n  c"}, "C", []string{"  b\"/>", "  c\"/>"}},
		{edit.Change{Do: "unset", Element: 3, Name: "x"}, "A", []string{" x='1'", ""}},
		{edit.Change{Do: "unset", Element: 4, Name: "y"}, "B", []string{"\n\t\t\t        y=\"2\"", ""}},
		{edit.Change{Do: "rename", Element: 5, Name: "Utility"}, "Utility", []string{"Fallback", "Utility"}},
		{edit.Change{Do: "rename", Element: 4, Name: "D"}, "D", []string{`Action ID="B"`, "D"}},
		{edit.Change{Do: "insert", Parent: 2, Index: 1, Node: timeout}, "Timeout", []string{a, a + "\t\t\t<Timeout msec=\"5\"/>\n"}},
		{edit.Change{Do: "insert", Parent: 2, Node: timeout}, "Timeout", []string{a, "\t\t\t<Timeout msec=\"5\"/>\n" + a}},
		{edit.Change{Do: "insert", Parent: 6, Node: timeout}, "Timeout", []string{"  b\"/>", "  b\">\n\t\t\t\t\t<Timeout msec=\"5\"/>\n\t\t\t\t</C>"}},
		{edit.Change{Do: "paste", Parent: 2, Index: 3, Value: "  <D>\n    <E/>\n  </D>"}, "D", []string{"</Fallback>\n", "</Fallback>\n\t\t\t<D>\n\t\t\t  <E/>\n\t\t\t</D>\n"}},
		{edit.Change{Do: "move", Element: 3, Parent: 5, Index: 1}, "A", []string{a, "", c + "\n", c + "\n" + strings.ReplaceAll(a, "\t\t\t", "\t\t\t\t")}},
		{edit.Change{Do: "move", Element: 3, Parent: 2, Index: 1}, "A", nil},
		{edit.Change{Do: "delete", Element: 3}, "Sequence", []string{a, ""}},
		{edit.Change{Do: "delete", Element: 6}, "Fallback", []string{"\t\t\t\t" + c + "\n", ""}},
		{edit.Change{Do: "wrap", Element: 6, Node: timeout}, "Timeout", []string{c, "<Timeout msec=\"5\">\n\t\t\t\t\t" + c + "\n\t\t\t\t</Timeout>"}},
		{edit.Change{Do: "unwrap", Element: 5}, "C", []string{"<Fallback>\n\t\t\t\t", "", "\n\t\t\t</Fallback>", ""}},
		{edit.Change{Do: "off", Element: 2}, "Sequence", []string{"<Sequence>", "<!--off <Sequence>", "</Sequence>", "</Sequence> -->", "<!--", "<!-~-", "-->", "-~->"}},
		{edit.Change{Do: "extract", Element: 6, Name: "U"}, "SubTree", []string{
			c, `<SubTree ID="U" _autoremap="true"/>`, "</root>", "\t<BehaviorTree ID=\"U\">\n\t\t" + c + "\n\t</BehaviorTree>\n</root>",
		}},
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			text := head + body + tail
			changed, element, err := mustParse(t, strings.ReplaceAll(text, "\n", lineEnd)).Apply(test.change)
			if err != nil {
				t.Fatalf("%+v: %v", test.change, err)
			}
			want := strings.ReplaceAll(strings.NewReplacer(test.pairs...).Replace(text), "\n", lineEnd)
			if changed.Text != want || changed.Elements[element].Name != test.element {
				t.Errorf("%+v leaves %s and\n%q\nwant\n%q", test.change, changed.Elements[element].Name, changed.Text, want)
			}
		}
	}
}

func TestChangesThatMakeNoSenseAreRefused(t *testing.T) {
	f := mustParse(t, head+body+tail)
	for want, change := range map[string]edit.Change{
		"no such element":         {Do: "delete", Element: 7},
		"cannot delete a <root>":  {Do: "delete"},
		"into its own branch":     {Do: "move", Element: 2, Parent: 5},
		"belongs in a tree":       {Do: "move", Element: 2},
		"cannot be a name":        {Do: "set", Element: 3, Name: `a="" b`},
		"the character U+0000":    {Do: "set", Element: 3, Name: "x", Value: "\x00"},
		"not the XML of nodes":    {Do: "paste", Parent: 2, Value: `</BehaviorTree><BehaviorTree><A/>`},
		`has a tree "T" already`:  {Do: "extract", Element: 3, Name: "T"},
		`there is no change "go"`: {Do: "go"},
	} {
		if _, _, err := f.Apply(change); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v: got %v, want %s", change, err, want)
		}
	}
}

func TestOnlyUTF8CanBeChanged(t *testing.T) {
	const declared = `<?xml version="1.0" encoding="ISO-8859-1"?><root><BehaviorTree><A name="caf%s"/></BehaviorTree></root>`
	set := edit.Change{Do: "set", Element: 2, Name: "name", Value: "café"}
	latin := mustParse(t, fmt.Sprintf(declared, "\xe9"))
	if _, _, err := latin.Apply(set); latin.IsUTF8 || err == nil || latin.Elements[2].Value("name") != "café" {
		t.Errorf("got %+v, %v", latin, err)
	}
	if changed, _, err := mustParse(t, fmt.Sprintf(declared, "e")).Apply(set); err != nil || changed.Text != fmt.Sprintf(declared, "&#233;") {
		t.Errorf("got %+v, %v", changed, err)
	}
}

func TestCheckPlacesProblemsAndKnowsTheGame(t *testing.T) {
	type mood int
	r := btxml.NewRegistry()
	btxml.Enum(r, "Mood", map[string]mood{"calm": 0, "cross": 1})
	btxml.Var(r, tree.NewVar("home", struct{ FarX int }{}))
	btxml.Action(r, "Feel", func(struct{ As btxml.In[mood] }) tree.Node { return tree.AlwaysSuccess() })
	var model strings.Builder
	if err := r.WriteModel(&model); err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{
		"model.xml": {Data: []byte(model.String())},
		"t.xml":     {Data: []byte(strings.ReplaceAll(head+"<Sequence>\n<Feel as='calm'/><Feel name='é' as='glad'/><Fly/></Sequence>"+tail, "\n", "\r\n"))},
	}
	report := edit.Check(files, "t.xml", nil, btxml.Source{FS: files, Name: "model.xml"})
	var places []string
	for _, p := range report.Problems {
		places = append(places, fmt.Sprint(p.Element, p.Attribute))
	}
	feel := report.Nodes[slices.IndexFunc(report.Nodes, func(n btxml.NodeInfo) bool { return n.Name == "Feel" })]
	got := fmt.Sprint(places, feel.Ports[0].Choices, report.Names[:5])
	if want := "[4as 5] [calm cross] [{Tree T t.xml} {Variable home struct { FarX int }} {Field home.far_x int} {Value calm Mood} {Value cross Mood}]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
