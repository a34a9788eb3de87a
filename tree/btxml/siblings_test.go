package btxml_test

import (
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// A folder has the text of each file. t.xml is the one that is loaded.
type folder map[string]string

func (f folder) fs() fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range f {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

// with returns a copy that has some more files.
func (f folder) with(more folder) folder {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

// outcome returns the warnings and mistakes of a Load or, if there are none, the tree's name and Sleeps.
func (f folder) outcome(options ...btxml.Option) string {
	var lines []string
	options = append(options, btxml.OnWarning(func(w btxml.Warning) { lines = append(lines, w.String()) }))
	loaded, err := btxml.Load(f.fs(), "t.xml", game(), options...)
	if lines = append(lines, linesOf(err)...); len(lines) > 0 {
		return strings.Join(lines, "\n")
	}
	outcome := loaded.Name()
	for line := range strings.Lines(loaded.String()) {
		if _, length, ok := strings.Cut(line, "Sleep(msec="); ok {
			outcome += " " + strings.TrimSuffix(length, ")\n")
		}
	}
	return outcome
}

func rootOf(parts ...string) string {
	return `<root BTCPP_format="4">` + "\n" + strings.Join(parts, "\n") + "</root>"
}
func defining(id, body string) string {
	return `<BehaviorTree ID="` + id + `">` + body + `</BehaviorTree>`
}
func calling(id string) string     { return `<SubTree ID="` + id + `"/>` }
func including(path string) string { return `<include path="` + path + `"/>` }
func napping(msec int) string      { return fmt.Sprintf(`<Sleep msec="%d"/>`, msec) }

var (
	callsA   = folder{"t.xml": rootOf(defining("Main", calling("A")))}
	findsA   = callsA.with(folder{"a.xml": rootOf(defining("A", napping(1)))})
	anotherA = rootOf(defining("A", napping(9)))
	aCallsB  = defining("A", calling("B"))
	// sparesA has a main tree that needs no other.
	sparesA = folder{"t.xml": named + napping(1) + sub("Spare") + calling("A") + end}
)

func TestSubtreesInSiblings(t *testing.T) {
	for name, c := range map[string]struct {
		files folder
		want  string
	}{
		"one":     {findsA, "Main 1ms"},
		"a chain": {callsA.with(folder{"a.xml": rootOf(aCallsB), "B.XML": rootOf(defining("B", napping(2)))}), "Main 2ms"},
		"as people write it": {callsA.with(folder{
			"a.xml": "\uFEFF<root>\r\n< BehaviorTree\r\n _description='a < b' ID = ' &#65; '>" + napping(1) + end,
		}), "Main 1ms"},
		"with no ID":                 {folder{"t.xml": rootOf(defining("Main", calling("BehaviorTree"))), "a.xml": "<root><BehaviorTree>" + napping(1) + end}, "Main 1ms"},
		"the file's own comes first": {findsA.with(folder{"t.xml": rootOf(defining("Main", calling("A")), defining("A", napping(2)))}), "Main 2ms"},
		"an include settles a clash": {findsA.with(folder{"t.xml": rootOf(including("b.xml"), defining("Main", calling("A"))), "b.xml": anotherA}), "Main 9ms"},
		"a sibling's own comes first": {callsA.with(folder{
			"a.xml": rootOf(aCallsB, defining("B", napping(1))), "b.xml": rootOf(defining("B", napping(2))),
		}), "Main 1ms"},
		"a sibling's includes": {callsA.with(folder{
			"a.xml": rootOf(including("gone.xml"), including("t.xml"), including("a.xml"), including("sub/b.xml"), aCallsB), "sub/b.xml": rootOf(defining("B", napping(2))),
		}), "Main 2ms"},
		"beside an include": {folder{
			"t.xml": rootOf(including("sub/a.xml"), defining("Main", calling("A"))), "sub/a.xml": rootOf(aCallsB), "sub/b.xml": rootOf(defining("B", napping(2))),
		}, "Main 2ms"},
		"a call back": {folder{
			"t.xml": named + calling("A") + sub("B") + calling("C") + end, "a.xml": rootOf(aCallsB), "c.xml": rootOf(defining("C", napping(3))),
		}, "Main 3ms"},
		"version 3's call by a leaf": {callsA.with(folder{
			"a.xml": "<root>" + defining("A", `<Action ID="B"/>`) + defining("B", `<Delay delay_msec="1">`+calling("C")+"</Delay>") + "</root>",
			"c.xml": rootOf(defining("C", napping(3))),
		}), "Main 3ms"},
		"the default in its model": {callsA.with(folder{
			"a.xml": rootOf(defining("A", `<Sleep msec="{n}"/>`), `<TreeNodesModel><SubTree ID="A"><input_port name="n" default="5"/></SubTree></TreeNodesModel>`),
		}), "Main {n}"},
		"its other trees and mistakes": {callsA.with(folder{
			"a.xml": `<root BTCPP_format="4" main_tree_to_execute="Gone"><include ros_pkg="p" path="x"/><BehaviorTrees/>` + defining("A", napping(1)) +
				defining("Main", "text<Typo/><Action/>") + defining("Main", calling("Gone")) + `<TreeNodesModel><Action/></TreeNodesModel></root>`,
		}), "Main 1ms"},
		"files that do not count": {findsA.with(folder{
			"a.mine.xml": anotherA, "a.theirs2.xml": anotherA, ".#a.xml": anotherA, "a.xml~": anotherA, "sub/a.xml": anotherA, "folder.xml/a.xml": anotherA,
			"cut.xml": anotherA[:60], "map.xml": "<map>" + defining("A", ok) + "</map>", "comment.xml": rootOf("<!--" + defining("A", ok) + "-->"),
			"future.xml": strings.Replace(anotherA, "4", "5", 1), "huge.xml": anotherA + strings.Repeat(" ", document.MaxBytes),
		}), "Main 1ms"},
		"a clash that the main tree does not need":   {sparesA.with(folder{"a.xml": anotherA, "b.xml": anotherA}), "Main 1ms"},
		"a mistake that the main tree does not need": {sparesA.with(folder{"a.xml": rootOf(defining("A", seq("<Typo/>"+calling("Main"))))}), "Main 1ms"},

		"nowhere":                 {callsA, `t.xml:2:38: there is no tree "A"; add it to a file of this folder, or include its file`},
		"nowhere, and not needed": {sparesA, `t.xml:1:146: warning: there is no tree "A", though the main tree does not need it; add it to a file of this folder, or include its file`},
		"misspelt": {folder{"t.xml": rootOf(defining("Main", calling("Gret"))), "a.xml": rootOf(defining("Greet", ok))},
			`t.xml:2:38: there is no tree "Gret"; did you mean "Greet"?`},
		"in two files": {findsA.with(folder{"b.xml": anotherA}),
			`t.xml:2:38: tree "A" is defined both at a.xml:2:1 and at b.xml:2:1; give one of them another ID, or include the file that is meant`},
		"twice in one file": {callsA.with(folder{"a.xml": rootOf(defining("A", ok), defining("A", ok))}),
			`t.xml:2:38: tree "A" is defined both at a.xml:2:1 and at a.xml:3:1; give one of them another ID, or include the file that is meant`},
		"a helper with a taken ID": {folder{
			"t.xml": rootOf(defining("Main", seq(calling("A")+calling("B"))), defining("B", ok)), "a.xml": rootOf(aCallsB, defining("B", ok)),
		}, `a.xml:3:1: tree "B" is already defined at t.xml:3:1; give one of them another ID`},
		"in a broken file": {callsA.with(folder{"a.xml": rootOf(defining("A", "<Sequence>"))}),
			`t.xml:2:38: there is no tree "A", except in a file that cannot be read: a.xml:2:32: </BehaviorTree> does not match <Sequence> on line 2; close that with </Sequence> or />`},
		"in a sibling's lost include": {callsA.with(folder{"a.xml": rootOf(including("gone.xml"), aCallsB)}),
			`a.xml:3:35: there is no tree "B", unless it is in an include that cannot be read: gone.xml: file does not exist`},
		"its own mistakes": {callsA.with(folder{"a.xml": rootOf(defining("B", "b"+ok), defining("A", `a<Slep/>`), defining("C", "c"+ok))}),
			`a.xml:3:22: warning: the text "a" is ignored; remove it, or make it a <!-- comment -->` + "\n" + `a.xml:3:23: there is no node "Slep"; did you mean "Sleep"?`},
		"a cycle": {callsA.with(folder{"a.xml": rootOf(defining("A", calling("Main")))}),
			`a.xml:2:22: tree "Main" contains itself: Main -> A -> Main; remove one of these uses, and loop with Repeat`},
		"no say in the main tree": {folder{"t.xml": rootOf(defining("Main", calling("A")), defining("B", ok)), "a.xml": rootOf(aCallsB)},
			`t.xml:1:1: the main tree could be any of "Main", "B"; name one with main_tree_to_execute, or with the option btxml.Main`},
	} {
		if got := c.files.outcome(); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestFurtherFolders(t *testing.T) {
	files := callsA.with(folder{"lib/a.xml": rootOf(aCallsB), "more/b.xml": rootOf(defining("B", napping(2))), "old/a.xml": anotherA})
	for folders, want := range map[string]string{
		`lib more ./lib/ .`: "Main 2ms",
		`lib more old`:      `t.xml:2:38: tree "A" is defined both at lib/a.xml:2:1 and at old/a.xml:2:1`,
		`old lbi`:           "t.xml: cannot look for subtrees in lbi: file does not exist",
		`old ../lib`:        `t.xml: the folder "../lib" is outside the file system`,
	} {
		if got := files.outcome(btxml.Folders(strings.Fields(folders)...)); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\ngot  %s\nwant %s", folders, got, want)
		}
	}
	if got := sparesA.with(folder{"a.xml": anotherA}).outcome(btxml.Main("Spare")); got != "Spare 9ms" {
		t.Errorf("the tree that Main picks: got %s", got)
	}
}

func TestLintAndDiffSeeSiblings(t *testing.T) {
	old := sparesA.with(folder{"a.xml": rootOf(including("sub/nodes.xml"), defining("A", "<RunOnce><Pay/></RunOnce>"), defining("Other", "<Typo/>")),
		"sub/nodes.xml": rootOf(`<TreeNodesModel><Action ID="Pay"/><Action ID="Sleep"><input_port name="hours"/></Action></TreeNodesModel>`)})
	if warnings, err := btxml.Lint(old.fs(), "t.xml"); len(warnings) > 0 || err != nil {
		t.Errorf("Lint gives %v and %v", warnings, err)
	}
	patched := old.with(folder{"a.xml": rootOf(defining("A", "<Pay/>"))})
	losses, err := btxml.Diff(btxml.Source{FS: old.fs(), Name: "t.xml"}, btxml.Source{FS: patched.fs(), Name: "t.xml"})
	if got, want := fmt.Sprint(losses, err), "map[Main:[] Spare:[memory of Spare/A/RunOnce[0]: it is gone]] <nil>"; got != want {
		t.Errorf("Diff gives %s, want %s", got, want)
	}
}

// A countingFS counts the files and folders that are opened.
type countingFS struct {
	files fs.FS
	opens int
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.opens++
	return c.files.Open(name)
}

func TestAFileThatLacksNothingReadsNoSibling(t *testing.T) {
	files := &countingFS{files: findsA.fs()}
	if _, err := btxml.Load(files, "a.xml", nil); err != nil || files.opens != 2 { // once for its size, and once to read it
		t.Errorf("got %v after %d opens", err, files.opens)
	}
}

// manySiblings returns n files with a tree each, of which t.xml calls the first few.
func manySiblings(n, called int) folder {
	files := folder{"t.xml": rootOf(defining("Main", seq(numbered(called, calling("T%[1]d")))))}
	for i := range n {
		files[fmt.Sprint(i, ".xml")] = rootOf(defining(fmt.Sprint("T", i), napping(1)))
	}
	return files
}

func TestSiblingsCostInProportion(t *testing.T) {
	cost := func(n int) (opens int, memory float64) {
		files := &countingFS{files: manySiblings(n, n).fs()}
		memory = megabytes(t, func() {
			if _, err := btxml.Load(files, "t.xml", nil); err != nil {
				t.Error(err)
			}
		})
		return files.opens, memory
	}
	fewOpens, little := cost(90)
	if opens, much := cost(900); opens > 10*fewOpens || much > 15*little {
		t.Errorf("ten times the siblings take %d opens in place of %d, and %.1f MB in place of %.1f", opens, fewOpens, much, little)
	}
}

func TestLimitsOfSiblings(t *testing.T) {
	padding := strings.Repeat(" ", document.MaxBytes-100)
	for _, c := range []struct {
		files folder
		want  string
	}{
		{manySiblings(document.MaxSearchedFiles, 1), "Main 1ms"},
		{manySiblings(document.MaxSearchedFiles+1, 1), "the folders have more than 10000 files to search"},
		{manySiblings(document.MaxFiles-1, document.MaxFiles-1), "Main 1ms 1ms"},
		{manySiblings(document.MaxFiles, document.MaxFiles), "more than 1000 files, 16 MiB"},
		{findsA.with(folder{"1.xml": padding, "2.xml": padding, "3.xml": padding}), "more than 32 MiB to search"},
		{callsA.with(folder{"a.xml": anotherA + padding}), "more than 1000 files, 16 MiB"},
		{findsA.with(folder{"b.xml": strings.Repeat("<BehaviorTree/>", document.MaxParts)}), "more than 500000 trees"},
		{sparesA.with(folder{"b.xml": strings.Repeat("<BehaviorTree/>", document.MaxParts), "a.xml": anotherA}), "Main 1ms"},
	} {
		if got := c.files.outcome(); !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("got  %.300s\nwant %s", got, c.want)
		}
	}
}
