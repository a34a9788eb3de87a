package btxml_test

import (
	"bytes"
	"flag"
	"os"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// This file needs only the first release's API. The saves in testdata/saves were made by copying it
// into a checkout of that release, and running go test -run ReleasedSaves -record there.
var record = flag.Bool("record", false, "write the saves in testdata/saves")

// rereadFiles loaded in the first release, which read them in another way.
var rereadFiles = map[string]string{
	"bare-equals":    `<Script code="text := 'hi'"/><Note text="="/>`,
	"dollar-braces":  `<SetBlackboard output_key="w" value="hi"/><Note text="${w}"/>`,
	"text-in-braces": `<Note text='{"hp": 3}'/>`,
	"check":          `<SetBlackboard output_key="m" value="1"/><BlackboardCheckInt value_A="{m}" value_B="1" return_on_mismatch="FAILURE"><Pause/></BlackboardCheckInt>`,
	"override":       `<SubTree ID="Sight" sight="1" _autoremap="false"/>`,
	"version":        `<RunOnce><SubTree ID="Word" w="hi"/></RunOnce>`,
	"private-key":    `<SetBlackboard output_key="_w" value="hi"/><SubTree ID="Private" __shared_blackboard="true"/>`,
	"stored-numbers": `<SetBlackboard output_key="a" value="9"/><SetBlackboard output_key="b" value="10"/><Script code="less := a &lt; b"/>`,
}

func TestReleasedSavesOfRereadFilesOpen(t *testing.T) {
	done, sight := tree.NewVar("done", 0), tree.NewVar("sight", 10.0)
	r := btxml.NewRegistry()
	btxml.Var(r, done)
	btxml.Var(r, sight)
	r.Action("Look", tree.Script(func(c *tree.Context) { sight.Set(c, sight.Get(c)+1) }).Uses(sight))
	btxml.Action(r, "Note", func(struct{ Text btxml.In[string] }) tree.Node { return tree.AlwaysSuccess() })
	r.Action("Count", tree.Script(func(c *tree.Context) { done.Set(c, done.Get(c)+1) }))
	r.Action("Pause", tree.Sleep(5*bttest.DefaultStep))
	for name, body := range rereadFiles {
		t.Run(name, func(t *testing.T) {
			text := `<root main_tree_to_execute="Main">
<BehaviorTree ID="Main"><Sequence><Count/>` + body + `<Pause/></Sequence></BehaviorTree>
<BehaviorTree ID="Sight"><Sequence><Look/><Pause/></Sequence></BehaviorTree>
<BehaviorTree ID="Word"><Sequence><Note text="{w}"/><Pause/></Sequence></BehaviorTree>
<BehaviorTree ID="Private"><Sequence><Note text="{_w}"/><Pause/></Sequence></BehaviorTree></root>`
			loaded, err := btxml.Load(fstest.MapFS{"t.xml": {Data: []byte(text)}}, "t.xml", r)
			if err != nil {
				t.Fatal(err)
			}
			h, path := bttest.New(t, loaded), "testdata/saves/"+name+".bin"
			if *record {
				var data bytes.Buffer
				h.Tick()
				if err := h.System().SaveAll(&data); err != nil || os.WriteFile(path, data.Bytes(), 0o666) != nil {
					t.Fatal("cannot record", err)
				}
			}
			data, err := os.ReadFile(path)
			if err == nil {
				err = h.System().RestoreAll(bytes.NewReader(data))
			}
			agent := h.System().Agent(h.Entry())
			before, _ := done.Read(agent)
			status := h.Tick()
			if after, _ := done.Read(agent); err != nil || status != tree.Running || before != 1 || after != 1 {
				t.Errorf("got %v after %d and %d starts, and %v; want the saved run to go on", status, before, after, err)
			}
		})
	}
}
