package workbench

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

const hunterXML = `<root BTCPP_format="4">
  <include path="nodes.xml"/>
  <BehaviorTree ID="Hunter">
    <Sequence>
      <Script code="_tries := 0"/>
      <Fallback>
        <Wander _skipIf="hunger > 1"/>
        <SubTree ID="Rest"/>
      </Fallback>
      <Script code="_tries += 1"/>
    </Sequence>
  </BehaviorTree>
</root>`

// hunterGame returns a registry and a folder for it. The model is older than the node Howl, and than the end of Dig.
func hunterGame(t *testing.T) (r *btxml.Registry, folder string) {
	t.Helper()
	registryWith := func(actions ...string) *btxml.Registry {
		r := gameNodes()
		for _, name := range actions {
			btxml.Action(r, name, func(struct{}) tree.Node { return tree.AlwaysSuccess() })
		}
		return r
	}
	var model strings.Builder
	must(t, registryWith("Wander", "Dig").WriteModel(&model))
	return registryWith("Wander", "Howl"), folderWith(t, map[string]string{"hunter.xml": hunterXML, "rest.xml": restXML, "nodes.xml": model.String()})
}

// randomEdit returns any change that the page can ask for. Many are refused, and many leave a mistake.
func randomEdit(dice *rand.Rand, f *edit.File, nodes []string) edit.Change {
	pick := func(choices ...string) string { return choices[dice.IntN(len(choices))] }
	id := pick("Hunter", "Rest", "A", "B", "a b")
	c := edit.Change{
		Do:      pick("insert", "insert", "move", "delete", "wrap", "unwrap", "off", "off", "on", "extract", "extract", "tree", "name", "unset"),
		Element: dice.IntN(len(f.Elements)), Index: dice.IntN(3), Name: id, Value: id, Node: edit.Node{Name: pick(nodes...)},
	}
	switch c.Do {
	case "insert", "move":
		c.Parent = dice.IntN(len(f.Elements))
		if c.Parent == 0 {
			c.Node = edit.Node{Name: "include", Attributes: []edit.Attribute{{Name: "path", Value: pick("nodes.xml", "rest.xml")}}}
		} else if c.Node.Name == "SubTree" {
			c.Node.Attributes = []edit.Attribute{{Name: "ID", Value: id}}
		}
	case "wrap":
		c.Node.Name = pick("Sequence", "Inverter")
	case "unset":
		c.Element, c.Name = 0, "main_tree_to_execute"
	}
	return c
}

func TestWhatIsCleanPassesCheckAndLoads(t *testing.T) {
	for _, hasGame := range []bool{false, true} {
		t.Run(fmt.Sprint("with a game: ", hasGame), func(t *testing.T) {
			registry, folder := hunterGame(t)
			running, nodes := brain, []string{"Wander", "SubTree", "AlwaysFailure"}
			if hasGame { // without which nothing can tell that the model is old
				var err error
				running, err = btxml.Load(os.DirFS(folder), "hunter.xml", registry)
				must(t, err)
				nodes = append(nodes, "Howl", "Dig")
			}
			p := newGame(t, Options{Folder: folder}, systems.Config{}, running, 1).open()
			p.post("open", `{"name":"hunter.xml"}`)
			checkRandomEdits(t, p.bench, nodes, func(drafts map[string]string) error {
				saved := withDrafts{os.DirFS(folder), drafts}
				_, lintErr := btxml.Lint(saved, "hunter.xml")
				_, loadErr := btxml.Load(saved, "hunter.xml", registry, btxml.OnWarning(func(btxml.Warning) {}))
				return errors.Join(lintErr, loadErr)
			})
		})
	}
}

// checkRandomEdits goes on only from texts that are clean, and holds each of those to verify.
func checkRandomEdits(t *testing.T, w *Workbench, nodes []string, verify func(drafts map[string]string) error) {
	t.Helper()
	clean := 0
	for seed := range uint64(20) {
		dice, f := rand.New(rand.NewPCG(seed, 0)), outlineOf([]byte(hunterXML)).File
		for range 25 {
			change := randomEdit(dice, f, nodes)
			changed, err := w.changeText(changeRequest{f.Text, []edit.Change{change}})
			if err != nil || changed.Text == f.Text {
				continue
			}
			drafts := map[string]string{"hunter.xml": changed.Text}
			report, err := w.checkFile(checkRequest{"hunter.xml", drafts})
			if must(t, err); len(report.Problems) > 0 {
				continue
			}
			if err := verify(drafts); err != nil {
				t.Fatalf("seed %d: %+v is clean, but %v\n%s", seed, change, err, changed.Text)
			}
			f, clean = changed.File, clean+1
		}
	}
	if clean < 80 {
		t.Errorf("only %d of the edits are clean", clean)
	}
}
