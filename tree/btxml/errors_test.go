package btxml_test

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func TestAllMistakesComeAtOnceInOrder(t *testing.T) {
	_, err := btxml.Load(file(`<Sequence>
<Mvoe/>
<Move to="1;2" max_sped="1"/>
<Repeat num_cycles="x"><Move/></Repeat>
<Script code="got = 1;
   got = 'a'"/>
<Chance probability="2"><SubTree ID="Wlak"/></Chance>
<SubTree ID="Walk"/><SubTree ID="Walk"/>
<Utility><Scored score="1 + 'a'"><AlwaysSuccess/></Scored>
<Scored score="'a'"><AlwaysSuccess/></Scored>
<Scored score="1; 2"><AlwaysSuccess/></Scored></Utility>
</Sequence>`+sub("Walk")+`
<Sleep msec="{mood}" _skipIf="'é' &lt; got"/>`), "t.xml", game())
	want := []string{
		`t.xml:3:1: there is no node "Mvoe"; did you mean "Move"?`,
		`t.xml:4:16: Move has no port "max_sped"; did you mean "max_speed"?`,
		`t.xml:5:21: num_cycles: "x" is not a valid int`,
		`t.xml:5:24: Move needs the port "to"`,
		`t.xml:7:8: code: `,
		`t.xml:8:1: Chance: `,
		`t.xml:8:38: there is no tree "Wlak"; did you mean "Walk"?`,
		`t.xml:10:27: score: `,
		`t.xml:11:16: score: `,
		`t.xml:12:19: score: it must be one expression`,
		`t.xml:14:35: _skipIf: `,
	}
	if !slices.EqualFunc(linesOf(err), want, strings.HasPrefix) {
		t.Errorf("got\n%v\nwant\n%s", err, strings.Join(want, "\n"))
	}
}

func TestIncludesStayInsideAndDoNotLoop(t *testing.T) {
	including := func(path string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("<root>\n<include path=\"" + path + "\"/></root>")}
	}
	files := fstest.MapFS{"a.xml": including("b.xml"), "b.xml": including("a.xml"), "up.xml": including("../a.xml"), "lost.xml": including("x.xml")}
	for name, place := range map[string]string{"a.xml": "b.xml:2:", "up.xml": "up.xml:2:", "lost.xml": "lost.xml:2:"} {
		_, err := btxml.Load(files, name, nil)
		if lines := linesOf(err); len(lines) != 1 || !strings.HasPrefix(lines[0], place) {
			t.Errorf("%s: got %v, want one error at %s", name, err, place)
		}
	}
	if _, err := btxml.Load(files, "x.xml", nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a missing file", err)
	}
}

func TestLimitsAreMetInLittleMemory(t *testing.T) {
	var chain strings.Builder
	for i := range 600 {
		fmt.Fprintf(&chain, `<SubTree ID="T%d"/>%s`, i, sub(fmt.Sprint("T", i)))
	}
	for want, text := range map[string]string{
		"65534 nodes":                doubling(200, wait),
		"512 levels":                 chain.String() + wait,
		"bytes of ports and scripts": doubling(13, run(strings.Repeat("x := 1;", 500))),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := btxml.Load(file(text), "t.xml", nil)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !strings.Contains(fmt.Sprint(err), want) || used > 4<<20 {
			t.Errorf("got %v after %d bytes, want %q", err, used, want)
		}
	}
}

func TestALackingNodeIsNotTakenForAMisspelling(t *testing.T) {
	_, err := btxml.Load(file(`<UnsetBlackboard key="x"/>`), "t.xml", nil)
	if err == nil || !strings.Contains(err.Error(), "kaiware lacks this node") {
		t.Errorf("got %v", err)
	}
}

// A save and the inspector both go by the listing, so a part's script must be in it.
func TestPartsListTheirScripts(t *testing.T) {
	loaded, err := btxml.Load(file(`<Priority><Case name="near" if="1 > 2" aborts="self">
		<Utility><Scored name="eat" score="1 + 2"><RandomFallback>
			<Weighted name="rare" weight="2 * 3"><AlwaysSuccess/></Weighted>
		</RandomFallback></Scored></Utility>
	</Case></Priority>`), "t.xml", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`Case(aborts=self, if="1 > 2") "near"`, `Scored(score="1 + 2") "eat"`, `Weighted(weight="2 * 3") "rare"`} {
		if !strings.Contains(loaded.String(), want) {
			t.Errorf("no %s in\n%v", want, loaded)
		}
	}
}
