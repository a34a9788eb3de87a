package reload_test

import (
	"os"
	"testing"

	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const callPart = `<SubTree ID="Part"/>`

func TestSiblingsAreWatched(t *testing.T) {
	play(t, func(g *game) {
		g.write("first.xml", part("<A/>"))
		g.write("second.xml", file(treeOf("Other", "<A/>")))
		w, _ := g.start(only(callPart))
		g.write("first.xml", part("<B/>"))
		g.expect("-A lost:A +B")

		g.write("second.xml", part("<C/>"))
		g.expect("", "both at first.xml:1:24 and at second.xml:1:24")
		g.ok(os.Remove(g.path("first.xml")))
		g.expect("-B lost:B +C")

		g.write("second.xml", part("<Sequence>"))
		g.expect("", "cannot be read: second.xml:1:")
		g.ok(os.Remove(g.path("second.xml")))
		g.expect("", `there is no tree "Part"`)
		g.write("third.xml", part("<A/>"))
		g.expect("-C lost:C +A")

		g.write("copy.xml", part("<B/>"))
		g.expect("", "both at copy.xml")
		g.write(".copy.xml.swp", "a text editor's")
		g.expect("")
		g.ok(os.Rename(g.path("copy.xml"), g.path("copy.mine.xml")))
		g.expect("")
		g.ok(w.Err())
	})
}

func TestFurtherFoldersAreWatched(t *testing.T) {
	play(t, func(g *game) {
		g.write("main.xml", only(callPart))
		g.write("lib/first.xml", part("<A/>"))
		g.spawn(g.watch(btxml.Folders("lib")).Tree())
		g.expect("+A")
		g.ok(os.RemoveAll(g.path("lib")))
		g.expect("", "cannot look for subtrees in lib")
		g.write("lib/second.xml", part("<B/>"))
		g.expect("-A lost:A +B")
	})
}

func TestAnUnrelatedSiblingMovesNobodyAndRepeatsNoWarning(t *testing.T) {
	play(t, func(g *game) {
		warnings := 0
		g.write("main.xml", only("stray"+callPart))
		g.write("part.xml", part("<A/>"))
		w := g.watch(btxml.OnWarning(func(btxml.Warning) { warnings++ }))
		first := w.Tree()
		for _, text := range []string{only("<B/>"), only("<Typo/>"), "<root"} {
			g.write("other.xml", text)
			g.expect("")
		}
		if w.Tree() != first || warnings != 1 {
			g.t.Errorf("%d warnings, and the tree is kept: %v", warnings, w.Tree() == first)
		}
		g.write("part.xml", part("<B/>"))
		if g.expect(""); warnings != 2 {
			g.t.Errorf("%d warnings after a save of the subtree, want 2", warnings)
		}
	})
}
