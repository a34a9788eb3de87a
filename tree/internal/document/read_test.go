package document

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

type files map[string]string

// read reads main.xml.
func (f files) read() (*Document, error) {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return Read(fsys, "main.xml")
}

func (f files) mustRead(t *testing.T) *Document {
	t.Helper()
	doc, err := f.read()
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func alone(text string) files { return files{"main.xml": text} }
func v4(body string) string   { return `<root BTCPP_format="4">` + body + `</root>` }
func v3(body string) string   { return `<root>` + body + `</root>` }

// openTrees puts nodes in a tree, starting on the next line.
func inTree(nodes string) string { return "<BehaviorTree ID='T'>\n" + nodes + "</BehaviorTree>" }

func include(name string) string { return `<include path="` + name + `"/>` }

// sketch writes an element as Kind:Name[attr=value](children).
func sketch(e *Element) string {
	s := strings.TrimPrefix(e.Kind.String()+":"+e.Name, ":")
	for _, a := range e.Attrs {
		s += "[" + a.Name + "=" + a.Value + "]"
	}
	for _, child := range e.Children {
		s += "(" + sketch(child) + ")"
	}
	return s
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestNormalForm(t *testing.T) {
	for _, c := range []struct {
		file        func(string) string
		nodes, want string
	}{
		{v4, `<Control ID="Sequence" name="n"><Walk ID="7"/><Action ID=" Run "></Action></Control>`, "Control:Sequence[name=n](Walk[ID=7])(Action:Run)"},
		{v4, `<A _description="d" _collapsed="true" xml:lang="en" _skipif="x"><MetadataFields/></A>`, "A[_skipif=x]"},
		{v4, `<A a="x && y<1 || z>2" b='"' c = "&lt;&#10;&#x41;&amp;lt;" d="a &b; &#0;"/>`, "A[a=x && y<1 || z>2][b=\"][c=<\nA&lt;][d=a &b; &#0;]"},
		{v4, `<A><!-- <B/> -- --><?pi <C/> ?><![CDATA[<D/>]]>note<歩く/></A>`, "A(歩く)"},
		{v4, `<SubTree ID="S" a="key" b=""/>`, "SubTree:SubTree[ID=S][a=key][b=]"},
		{v3, `<SubTree ID="S" name="n" a="key" b="{k}" c="0.5" d="True" e=""/>`, "SubTree:SubTree[ID=S][name=n][a={key}][b={k}][c=0.5][d=True]"},
		{v3, `<SubTree ID="S" a="text" _autoremap="true"/>`, "SubTree:SubTree[ID=S][a=text][_autoremap=true]"},
		{v3, `<SubTree ID="S" __shared_blackboard="true" a="2"/>`, "SubTree:SubTree[ID=S][_autoremap=true]"},
		{v3, `<SubTree ID="S" __shared_blackboard="false"><remap internal="a" external="b"/></SubTree>`, "SubTree:SubTree[ID=S][a={b}]"},
		{v3, `<SubTreePlus ID="S" a="text" __autoremap="1"/>`, "SubTree:SubTree[ID=S][a=text][_autoremap=1]"},
		{v3, `<SequenceStar><Decorator ID="RetryUntilSuccesful"/></SequenceStar>`, "SequenceWithMemory(Decorator:RetryUntilSuccessful)"},
		{v3, `<Parallel success_threshold="2" failure_threshold="1"/>`, "Parallel[success_count=2][failure_count=1]"},
		{v3, `<Parallel threshold="2"/>`, "Parallel[success_count=2][failure_count=-1]"},
		{v3, `<Mine threshold="2"/>`, "Mine[threshold=2]"},
		{v3, `<BlackboardCheckString value_A="{a}" value_B="Go" return_on_mismatch="SUCCESS"/>`, "Precondition[else=SUCCESS][if=a == 'Go']"},
		{v3, `<BlackboardCheckBool value_A="{a}" value_B="True"/>`, "Precondition[if=a == true]"},
	} {
		t.Run(c.nodes, func(t *testing.T) {
			equal(t, sketch(alone(c.file(inTree(c.nodes))).mustRead(t).Tree("T").Root), c.want)
		})
	}
}

func TestAFileOfBothVersionsIsToldWhichItCountsAs(t *testing.T) {
	const old = `<Walk to="${home}"/>`
	equal(t, len(alone(v3(inTree(old))).mustRead(t).Warnings), 0)
	equal(t, alone(v3(inTree(`<RunOnce>`+old+`</RunOnce>`))).mustRead(t).Warnings.Error(),
		`main.xml:2:1: this element makes the file version 4, but it has version 3's spelling too; add BTCPP_format="3" or "4" to <root>`)
}

func TestIncludes(t *testing.T) {
	doc := files{
		"main.xml":  `<root BTCPP_format="4" project_name="P">` + include(`.\sub\a.xml`) + include("b.xml") + inTree(`<SubTree ID="A" k="v"/>`) + `</root>`,
		"sub/a.xml": `<root main_tree_to_execute="A">` + include("../b.xml") + `<BehaviorTree ID="A"><SubTree ID="B" k="v"/></BehaviorTree></root>`,
		"b.xml":     v4(`<BehaviorTree/><Layout zoom="2"/>`),
	}.mustRead(t)
	equal(t, doc.Files, []string{"main.xml", "sub/a.xml", "b.xml"})
	equal(t, doc.Main, "")
	equal(t, len(doc.Trees), 3)
	equal(t, doc.Trees[0], &Tree{ID: DefaultID, Pos: Position{"b.xml", 1, 24}})
	equal(t, sketch(doc.Tree("A").Root), "SubTree:SubTree[ID=B][k={v}]")
	equal(t, sketch(doc.Tree("T").Root), "SubTree:SubTree[ID=A][k=v]")
}

func TestFailedReadListsItsFiles(t *testing.T) {
	doc, err := files{"main.xml": v4(include("gone.xml") + include("cut.xml")), "cut.xml": "<ro"}.read()
	equal(t, doc.Files, []string{"main.xml", "gone.xml", "cut.xml"})
	equal(t, errors.Is(err, fs.ErrNotExist), true)
}

func TestModels(t *testing.T) {
	doc := alone(v4(`<TreeNodesModel>
<Action ID="A">
<input_port name="i" type="int" default="" required="True"> a &amp; <![CDATA[<b>]]> </input_port><Action ID="Stray"/></Action>
<SubTree ID="A"><input_port name="__shared_blackboard"/><MetadataFields/></SubTree>
<Action ID="A"><output_port name="i"/>
<bidirectional_port name="b" description="d"/></Action></TreeNodesModel>`)).mustRead(t)
	line := func(n int) Position { return Position{"main.xml", n, 1} }
	equal(t, doc.Models, []*Model{
		{Kind: Action, ID: "A", Pos: line(2), Ports: []Port{
			{Name: "i", Type: "int", HasDefault: true, Required: true, Description: "a & <b>", Pos: line(3)},
			{Name: "b", Direction: InOut, Description: "d", Pos: line(6)},
		}},
		{Kind: SubTree, ID: "A", Pos: line(4)},
	})
}

func TestMistakes(t *testing.T) {
	nodes := func(s string) files { return alone(v4(inTree(s))) }
	top := func(s string) files { return alone(v4("\n" + s)) }
	for _, c := range []struct {
		files files
		want  string // the start of each line
	}{
		{files{"Main.xml": ""}, `main.xml: cannot read the file: file does not exist; did you mean "Main.xml"?`},
		{files{"main.xml/a": ""}, "main.xml: cannot read the file: it is a folder"},
		{alone(" <!-- -->"), "main.xml:1:10: the file is empty"},
		{alone("{}"), `main.xml:1:1: expected <root>, found "{}"`},
		{alone("<html/>"), "main.xml:1:1: the outermost element is <html>"},
		{alone("<root/><root/>"), "main.xml:1:8: expected nothing more"},
		{alone(`<root BTCPP_format="5"/>`), "main.xml:1:21: unknown BTCPP_format"},
		{alone(declare("runes") + "<root a='\xe9'/>"), `main.xml:1:1: unknown encoding "runes"`},
		{alone(`<!DOCTYPE root [<!ENTITY e "x">]><root a="&e;"/>`), "main.xml:1:43: a DOCTYPE's entities are not expanded"},
		{alone(`<root main_tree_to_execute="t">` + inTree("") + "</root>"), `main.xml:1:29: main_tree_to_execute names the unknown tree "t"; did you mean "T"?`},
		{nodes("<A>"), "main.xml:2:4: </BehaviorTree> does not match <A> on line 2"},
		{nodes(`<A a="1 b="2"/>`), "main.xml:2:4: the value of a ends at the wrong quote"},
		{nodes(`<A a=1/>`), "main.xml:2:6: expected the value of a in straight quotes"},
		{nodes(`<A a="1" a="2"/>`), "main.xml:2:10: <A> has the attribute a twice"},
		{nodes("<A a='caf\xe9'/>"), "main.xml:2:10: bytes that are no character"},
		{nodes("<A>\x00</A>"), "main.xml:2:4: a zero byte"},
		{nodes("<A> B/></A>"), "main.xml:2:5: this text looks like an element"},
		{nodes("<A/><B/>"), `main.xml:2:5: tree "T" has 2 nodes at its top`},
		{nodes(`<Parallel threshold="1" success_count="1"/>`), "main.xml:2:11: threshold is an old name"},
		{nodes("<A><Action/>\n<SubTree id='S'/>\n<SubTree ID='S'><B/></SubTree></A>"),
			"main.xml:2:4: <Action> has no ID\nmain.xml:3:1: <SubTree> has no ID\nmain.xml:4:17: a SubTree has no children"},
		{top("<BehaviorTrees/>"), `main.xml:2:1: unknown element <BehaviorTrees>; did you mean "BehaviorTree"?`},
		{top(inTree("") + inTree("")), `main.xml:3:16: tree "T" is already defined at main.xml:2:1`},
		{top(include("a/../../x.xml")), `main.xml:2:1: the include "a/../../x.xml" leaves the file system`},
		{top(include("/x.xml")), `main.xml:2:1: the include "/x.xml" is absolute`},
		{top(include("C:/x.xml")), `main.xml:2:1: the include "C:/x.xml" is absolute`},
		{top(`<include ros_pkg="p" path="x.xml"/>`), "main.xml:2:1: ros_pkg is not supported"},
		{files{"main.xml": v3(include("a.xml")), "a.xml": v3(include("./main.xml"))}, "a.xml:1:7: include cycle: main.xml includes a.xml includes main.xml"},
	} {
		_, err := c.files.read()
		if !slices.EqualFunc(strings.Split(fmt.Sprint(err), "\n"), strings.Split(c.want, "\n"), strings.HasPrefix) {
			t.Errorf("got  %v\nwant %s", err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	// Each function builds files with n of something.
	for name, c := range map[string]struct {
		limit int
		build func(n int) files
	}{
		"MiB":      {MaxBytes, func(n int) files { return alone("<root/>" + strings.Repeat(" ", n-len("<root/>"))) }},
		"elements": {MaxParts, func(n int) files { return alone(v4(inTree("<A>" + strings.Repeat("<B/>", n-5) + "</A>"))) }},
		"deep":     {MaxDepth, func(n int) files { return alone(v4(inTree(strings.Repeat("<A>", n-2) + strings.Repeat("</A>", n-2)))) }},
		"attributes": {MaxAttrs, func(n int) files {
			text := "<root"
			for i := range n {
				text += fmt.Sprintf(" a%d=''", i)
			}
			return alone(text + "/>")
		}},
		"files": {MaxFiles, func(n int) files {
			f, name := files{}, "main.xml"
			for i := 1; i < n; i++ {
				next := fmt.Sprint(i, ".xml")
				f[name], name = v4(include(next)+include(next)), next
			}
			f[name] = v4("")
			return f
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c.build(c.limit).mustRead(t)
			_, err := c.build(c.limit + 1).read()
			if msg := fmt.Sprint(err); !strings.Contains(msg, "more than") || !strings.Contains(msg, name) {
				t.Errorf("past the limit: got %v", err)
			}
		})
	}
}

func TestMistakesAreCapped(t *testing.T) {
	_, err := alone(v4(inTree(strings.Repeat("<Action/>", 2*MaxErrors)))).read()
	var list Errors
	list.Merge(err)
	equal(t, len(list), MaxErrors+1)
}

func TestNearest(t *testing.T) {
	names := []string{"Sequence", "Fallback", "msec", "to", "go"}
	for typed, want := range map[string]string{
		"Sequnce": "Sequence", "FALLBACK": "Fallback", "mesc": "msec", "do": "go", "Patrol": "",
	} {
		equal(t, Nearest(typed, names), want)
	}
}

func TestErrorsComeInFileOrder(t *testing.T) {
	var list Errors
	equal(t, list.Err(), nil)
	for _, pos := range []Position{{"b", 1, 1}, {"a", 10, 1}, {"a", 9, 2}, {"a", 10, 1}, {File: "a"}} {
		list.Addf(pos, "x")
	}
	equal(t, list.Err().Error(), "a: x\na:9:2: x\na:10:1: x\nb:1:1: x")
}

func TestRealFiles(t *testing.T) {
	dir := os.Getenv("KAIWARE_TREES")
	if dir == "" {
		t.Skip("KAIWARE_TREES names no folder of real tree files")
	}
	fsys, opened := os.DirFS(dir), 0
	err := fs.WalkDir(fsys, ".", func(name string, _ fs.DirEntry, err error) error {
		if ext := path.Ext(name); err != nil || ext != ".xml" && ext != ".btproj" {
			return err
		}
		opened++
		t.Run(name, func(t *testing.T) {
			doc, err := Read(fsys, name)
			if err != nil || len(doc.Trees)+len(doc.Models) == 0 {
				t.Errorf("%d trees, %d models, error: %v", len(doc.Trees), len(doc.Models), err)
			}
		})
		return nil
	})
	if err != nil || opened == 0 {
		t.Fatalf("opened %d files, error: %v", opened, err)
	}
}

// Tree returns the tree with the given ID, or nil.
func (d *Document) Tree(id string) *Tree {
	for _, t := range d.Trees {
		if t.ID == id {
			return t
		}
	}
	return nil
}
