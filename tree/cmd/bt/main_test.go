package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func file(body string) string { return `<root BTCPP_format="4">` + "\n" + body + "</root>" }

func treeOf(nodes string) string { return `<BehaviorTree ID="T">` + "\n" + nodes + "</BehaviorTree>" }

// project writes files into a new folder, enters it and returns its path.
func project(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// bt runs the command, checks its exit status and returns what it printed.
func bt(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := run(args, &out, &errs); got != status {
		t.Errorf("bt %q: exit status %d, want %d\n%s", args, got, status, &errs)
	}
	return out.String(), errs.String()
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains("\n"+got, want) {
		t.Errorf("got\n%s\nwant in it\n%s", got, want)
	}
}

func TestShow(t *testing.T) {
	project(t, map[string]string{"a.xml": `<root main_tree_to_execute="T">` +
		treeOf(`<Sequence><Not><Action ID="Go" to="{x}" name="far"/></Not><SubTree ID="Gone"/></Sequence>`) + `</root>`})
	for format, want := range map[string]string{
		"text": `T (main)
└─ Sequence
   ├─ Not
   │  └─ Go "far" to="{x}"
   └─ SubTree Gone
`,
		"mermaid": `flowchart TD
  subgraph t0 ["T (main)"]
    direction TB
    n0["Sequence"]
    n1["Not"]
    n2["Go<br>#34;far#34;<br>to=#34;{x}#34;"]
    n1 --> n2
    n0 --> n1
    n3[["SubTree Gone"]]
    n0 --> n3
  end
`,
		"dot": `digraph trees {
  ordering=out;
  node [shape=box];
  subgraph cluster_0 {
    label="T (main)";
    n0 [label="Sequence"];
    n1 [label="Not"];
    n2 [label="Go\n\"far\"\nto=\"{x}\""];
    n1 -> n2;
    n0 -> n1;
    n3 [label="SubTree Gone", peripheries=2];
    n0 -> n3;
  }
}
`,
	} {
		if got, _ := bt(t, 0, "show", "a.xml", "-format", format); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	project(t, map[string]string{"a.xml": file(treeOf(`<Action ID='"]\N<b>&amp;lt;&#10;&#27;*é* direction LR'/>`))})
	for format, want := range map[string]string{
		"text":    `└─ "]\N<b>&lt;\n\x1b*é* direction LR`,
		"dot":     `[label="\"]\\N<b>&amp;lt;\\n\\x1b*é* direction LR"]`,
		"mermaid": `["#34;#93;#92;N#60;b#62;#38;lt#59;#92;n#92;x1b#42;é#42; direction#32;LR"]`,
	} {
		got, _ := bt(t, 0, "show", "-format", format, "a.xml")
		contains(t, got, want)
	}
}

func TestPathsAreReportedAsTyped(t *testing.T) {
	dir := project(t, map[string]string{
		"game/main.xml":  file(`<include path="../lib/shared.xml"/>` + "\n" + treeOf("<B/>")),
		"lib/shared.xml": file(treeOf("<A/>")),
	})
	try := func(typed, shared string) {
		t.Helper()
		typed, shared = filepath.FromSlash(typed), filepath.FromSlash(shared)
		stdout, stderr := bt(t, 1, "show", typed)
		contains(t, stdout, "T\n└─ A\n")
		contains(t, stderr, "\n"+typed+`:3:1: tree "T" is already defined at `+shared+":2:1")
	}
	try("game/main.xml", "lib/shared.xml")
	try(dir+"/game/main.xml", dir+"/lib/shared.xml")
	t.Chdir("game")
	try("main.xml", "../lib/shared.xml")
	t.Chdir("../lib")
	try("../game/main.xml", "../lib/shared.xml")

	_, stderr := bt(t, 1, "show", "nowhere/a.xml")
	contains(t, stderr, "\nnowhere/a.xml: cannot read the file")
}

func TestCheck(t *testing.T) {
	project(t, map[string]string{
		"walk.xml":  file(treeOf(`<Walk to="{x}"/>`)),
		"typo.xml":  file(treeOf(`<Wakl/>`)),
		"model.xml": file(`<TreeNodesModel><Action ID="Walk"><input_port name="to"/></Action></TreeNodesModel>`),
	})
	if stdout, stderr := bt(t, 0, "check", "-model", "model.xml", "walk.xml"); stdout+stderr != "" {
		t.Errorf("printed %q and %q for a good file", stdout, stderr)
	}
	_, stderr := bt(t, 1, "check", "walk.xml", "typo.xml")
	contains(t, stderr, "\nwalk.xml:3:1: ")
	contains(t, stderr, "\ntypo.xml:3:1: ")
	_, stderr = bt(t, 1, "check", "typo.xml", "-model", "model.xml")
	contains(t, stderr, `did you mean "Walk"?`)
	_, stderr = bt(t, 1, "check", "-model", "gone.xml", "walk.xml")
	contains(t, stderr, "\ngone.xml: cannot read the file")
}

func TestSubtreesInSiblingsAndFurtherFolders(t *testing.T) {
	caller, greet := file(treeOf(`<SubTree ID="Greet"/>`)), func(nodes string) string {
		return file(`<BehaviorTree ID="Greet">` + nodes + `</BehaviorTree>`)
	}
	project(t, map[string]string{
		"new/npcs/a.xml": caller, "new/lib/greet.xml": greet("<AlwaysSuccess/>"),
		"old/npcs/a.xml": caller, "old/lib/greet.xml": greet("<RunOnce><AlwaysSuccess/></RunOnce>"),
		"new/lib/b.xml": caller,
	})
	bt(t, 0, "check", "-strict", "new/lib/b.xml")
	bt(t, 1, "check", "new/npcs/a.xml")
	bt(t, 0, "check", "-strict", "-folder", "new/lib", "new/npcs/a.xml")
	_, stderr := bt(t, 1, "check", "-folder", "new/lib/", "-folder", "old/lib", "new/npcs/a.xml")
	contains(t, stderr, filepath.FromSlash("both at new/lib/greet.xml:2:1 and at old/lib/greet.xml:2:1"))
	stdout, _ := bt(t, 0, "show", "-folder", "new/lib", "new/npcs/a.xml")
	contains(t, stdout, "\nGreet (in greet.xml)\n└─ AlwaysSuccess\n")
	stdout, _ = bt(t, 0, "diff", "-folder", "new/lib", "old/npcs/a.xml", "new/npcs/a.xml")
	contains(t, stdout, "RunOnce[0]: agents forget that this has run")
	_, stderr = bt(t, 2, "edit", "-folder", "new/lib", "new/npcs")
	contains(t, stderr, "-folder new/lib is outside new/npcs")
}

func TestUsage(t *testing.T) {
	for line, want := range map[string]string{
		"":                         "no command",
		"chekc":                    `did you mean "check"?`,
		"check":                    "check needs a file",
		"check -x a.xml":           "not defined: -x",
		"check -folder gone a.xml": "there is no folder gone",
		"edit":                     "edit needs one folder",
		"diff a.xml":               "diff needs two files",
		"dif a.xml b.xml":          `did you mean "diff"?`,
		"show a.xml b.xml":         "show needs one file",
		"show -format png a.xml":   `unknown format "png"`,
	} {
		_, stderr := bt(t, 2, strings.Fields(line)...)
		contains(t, stderr, want)
	}
	stdout, _ := bt(t, 0, "show", "-h")
	contains(t, stdout, usage)
}

func TestCheckOfAWholeFolderCostsInProportion(t *testing.T) {
	allocations := func(n int) float64 {
		files, args := map[string]string{"lib/t.xml": file(treeOf("<AlwaysSuccess/>"))}, []string{"check", "-folder", "lib"}
		for i := range n {
			name := fmt.Sprint(i, ".xml")
			files[name], args = file(`<BehaviorTree ID="`+name+`"><SubTree ID="T"/></BehaviorTree>`), append(args, name)
		}
		project(t, files)
		return testing.AllocsPerRun(1, func() { bt(t, 0, args...) })
	}
	if few, many := allocations(20), allocations(200); many > 12*few {
		t.Errorf("20 files take %v allocations, and 200 take %v", few, many)
	}
}
