package btxml_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const nav2Model = "nav2/nav2_tree_nodes.xml"

func realFiles(t *testing.T) fs.FS {
	t.Helper()
	dir := os.Getenv("KAIWARE_TREES")
	if dir == "" {
		t.Skip("KAIWARE_TREES is not set")
	}
	return os.DirFS(dir)
}

// trueFaults matches what is really wrong with the files under a path.
var trueFaults = map[string]*regexp.Regexp{
	"booster-robocup/":      regexp.MustCompile(`there is no node`),
	"moveit-pro/":           regexp.MustCompile(`there is no (node|tree)`),
	"hunav/BTScaredNav.xml": regexp.MustCompile(`IsRobotVisible has no port "distance"`),
}

func TestRealFilesHaveOnlyTheirTrueFaults(t *testing.T) {
	files, checked := realFiles(t), 0
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if ext := path.Ext(name); ext == ".xml" || ext == ".btproj" {
			checked++
			checkRealFile(t, files, name)
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func checkRealFile(t *testing.T, files fs.FS, name string) {
	t.Helper()
	var models []btxml.Source
	if path.Dir(name) == "nav2" {
		models = append(models, btxml.Source{FS: files, Name: nav2Model})
	}
	expected := regexp.MustCompile(`^$`)
	for prefix, fault := range trueFaults {
		if strings.HasPrefix(name, prefix) {
			expected = fault
		}
	}
	warnings, err := btxml.Lint(files, name, btxml.Models(models...))
	for _, w := range warnings {
		t.Error(w)
	}
	for _, line := range linesOf(err) {
		if !expected.MatchString(line) {
			t.Error(line)
		}
	}
}

func TestNav2TreesRunOnStandIns(t *testing.T) {
	files, ticks := realFiles(t), 0
	r := btxml.NewRegistry()
	r.StandIns(btxml.Source{FS: files, Name: nav2Model}, func(name string, children []tree.Node) tree.Node {
		return tree.Sequence(append(children, tree.Script(func(*tree.Context) { ticks++ }))...).Named(name)
	})
	names, _ := fs.Glob(files, "nav2/*.xml")
	if len(names) < 2 {
		t.Fatalf("found only %q", names)
	}
	for _, name := range names {
		if name == nav2Model {
			continue
		}
		loaded, err := btxml.Load(files, name, r)
		if err != nil {
			t.Fatal(err)
		}
		h, before := unwatched(t, loaded), ticks
		for range 20 {
			h.Tick()
		}
		if ticks == before {
			t.Errorf("%s: no stand-in was ticked", name)
		}
	}
}
