package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestShowHasIDs(t *testing.T) {
	project(t, map[string]string{"a.xml": file(treeOf(`<Go _id="walk" _uid="7"/>`))})
	stdout, _ := bt(t, 0, "show", "a.xml")
	contains(t, stdout, "└─ Go _id=\"walk\"\n")
}

func TestDiff(t *testing.T) {
	project(t, map[string]string{
		"old/a.xml": `<root BTCPP_format="4" main_tree_to_execute="T"><include path="b.xml"/>` + treeOf(`<Sequence>
			<Cooldown msec="5" name="rest"><Roar _id="r&#27;"/></Cooldown><RunOnce><Script code="gold := 1"/></RunOnce>
			<Graft slot="orders"/><WaitForEvent event="bell"/><Walk/></Sequence>`) + `</root>`,
		"old/b.xml": file(`<BehaviorTree ID="Spare"><Walk/></BehaviorTree>`),
		"new/a.xml": file(treeOf(`<Walk/>`)),
	})
	const want = `Spare: its agents have no tree to go on with: the new file has no such tree
T/Sequence/rest[0]: agents forget this cooldown: it is gone
T/Sequence/rest[0]/Roar[0] (_id="r\x1b"): an agent that is running this is interrupted: it is gone
T/Sequence/RunOnce[1]: agents forget that this has run: it is gone
T/Sequence/Graft[2]: an agent that is running this is interrupted: it is gone
T/Sequence/Graft[2]: a tree that is grafted here is dropped: the slot is gone
T/Sequence/WaitForEvent[3]: an agent that is running this is interrupted: it is gone
T: {gold} may lose its value: it is gone
T: a waiting "bell" event is dropped: it is gone
`
	if got, stderr := bt(t, 0, "diff", "old/a.xml", "new/a.xml"); got != want || stderr != "" {
		t.Errorf("got\n%s%s\nwant\n%s", got, stderr, want)
	}
	if got, _ := bt(t, 1, "diff", "old/a.xml", "new/a.xml", "-strict"); got != want {
		t.Errorf("with -strict, got\n%s", got)
	}
	if got, _ := bt(t, 0, "diff", "-strict", "new/a.xml", "old/a.xml"); got != "nothing is lost\n" {
		t.Errorf("adding nodes gives %q", got)
	}
}

func TestDiffWithModelsAndMistakes(t *testing.T) {
	project(t, map[string]string{
		"old.xml":   file(treeOf(`<Sequence><IsNear/><Walk/></Sequence>`)),
		"new.xml":   file(treeOf(`<Walk/>`)),
		"bad.xml":   file(treeOf(`<Sleep mesc="1"/>`)),
		"model.xml": file(`<TreeNodesModel><Condition ID="IsNear"/></TreeNodesModel>`),
	})
	bt(t, 1, "diff", "-strict", "old.xml", "new.xml")
	bt(t, 0, "diff", "-strict", "-model", "model.xml", "old.xml", "new.xml")
	stdout, stderr := bt(t, 1, "diff", "gone.xml", "bad.xml")
	contains(t, stderr, "\ngone.xml: cannot read the file")
	contains(t, stderr, "\nbad.xml:3:8: ")
	if stdout != "" {
		t.Errorf("printed %q for files with mistakes", stdout)
	}
}

func TestRealFilesLoseNothingToThemselves(t *testing.T) {
	dir, compared := os.Getenv("KAIWARE_TREES"), 0
	if dir == "" {
		t.Skip("KAIWARE_TREES is not set")
	}
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if run([]string{"show", path}, io.Discard, io.Discard) == 0 {
			compared++
			if stdout, _ := bt(t, 0, "diff", "-strict", path, path); !strings.HasPrefix(stdout, "nothing is lost") {
				t.Errorf("%s: %s", path, stdout)
			}
		}
		return err
	})
	if err != nil || compared == 0 {
		t.Fatalf("compared %d files: %v", compared, err)
	}
}
