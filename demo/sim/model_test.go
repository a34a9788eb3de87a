package sim

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var update = flag.Bool("update", false, "rewrite the models in the trees folder")

// The models let Groot2 and bt check know the leaves without the game.
func TestModelsAreCurrent(t *testing.T) {
	for species, file := range treeFiles {
		var want bytes.Buffer
		check(t, registry(Species(species)).WriteModel(&want))
		name := "trees/" + strings.TrimSuffix(file, ".xml") + "_nodes.xml"
		if *update {
			check(t, os.WriteFile(name, want.Bytes(), 0o666))
		}
		got, err := os.ReadFile(name)
		check(t, err)
		if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r"), nil), want.Bytes()) {
			t.Errorf("%s is out of date; run go test ./demo/sim -run Models -update", name)
		}
		warnings, err := btxml.Lint(os.DirFS("trees"), file)
		check(t, err)
		_, err = btxml.Load(os.DirFS("trees"), file, registry(Species(species)), btxml.OnWarning(func(w btxml.Warning) { warnings = append(warnings, w) }))
		if check(t, err); len(warnings) > 0 {
			t.Error(warnings)
		}
	}
}
