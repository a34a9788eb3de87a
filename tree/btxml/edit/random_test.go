package edit_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// A shape is an element with no text to it: what a change should do, worked out in another way.
type shape struct {
	name       string
	attributes map[string]string
	isOff      bool
	parent     *shape
	children   []*shape
}

func shapesOf(f *edit.File) (all []*shape) {
	for i, e := range f.Elements {
		s := &shape{name: e.Name, attributes: map[string]string{}}
		for _, a := range e.Attributes {
			s.attributes[a.Name] = a.Value
		}
		if all = append(all, s); i > 0 {
			above := f.Elements[e.Parent]
			s.isOff = e.IsOff && !above.IsOff
			all[e.Parent].insert(len(all[e.Parent].children), s)
		}
	}
	return all
}

func (s *shape) insert(at int, children ...*shape) {
	s.children = slices.Insert(s.children, at, children...)
	for _, child := range children {
		child.parent = s
	}
}

func (s *shape) replace(with ...*shape) {
	parent, at := s.parent, slices.Index(s.parent.children, s)
	parent.children = slices.Delete(parent.children, at, at+1)
	parent.insert(at, with...)
}

// String leaves out what is inside a branch that is off, where a branch that was off before is not told apart.
func (s *shape) String() string {
	if s.isOff {
		return "off " + s.name
	}
	return fmt.Sprintf("%s%q%v", s.name, s.attributes, s.children)
}

var values = []string{"", "plain", `<&>"'`, "--> ?> ]]> -~- ---", "two\nlines\r\n\t", "é\u2028😀", "&amp;", "\n>>>>>>> x"}

// randomChange returns a change to a node or a tree, and makes it to the shapes.
func randomChange(dice *rand.Rand, f *edit.File, all []*shape) edit.Change {
	pick := func(wanted func(edit.Element) bool) int {
		for _, i := range dice.Perm(len(f.Elements)) {
			if wanted(f.Elements[i]) {
				return i
			}
		}
		return -1
	}
	c := edit.Change{Name: "name", Value: values[dice.IntN(len(values))]}
	c.Parent = pick(func(e edit.Element) bool { return !e.IsOff && (e.Parent > 0 || e.Name == "BehaviorTree") })
	c.Element = pick(func(e edit.Element) bool { return e.Parent > 0 && !f.Elements[e.Parent].IsOff })
	c.Index = dice.IntN(len(all[c.Parent].children) + 1)
	c.Node = edit.Node{Name: "Sequence", Attributes: []edit.Attribute{{Name: "name", Value: c.Value}}}
	fresh := &shape{name: "Sequence", attributes: map[string]string{"name": c.Value}}
	c.Do = []string{"set", "unset", "rename", "insert", "paste", "move", "move", "delete", "wrap", "unwrap", "off", "extract"}[dice.IntN(12)]
	if c.Element < 0 {
		c.Do, c.Element = "insert", 0
	}
	s, parent := all[c.Element], all[c.Parent]
	for above := parent; c.Do == "move" && above != nil; above = above.parent {
		if above == s {
			c.Do = "delete"
		}
	}
	if s.isOff && c.Do != "move" && c.Do != "delete" {
		c.Do = "on"
	}
	switch c.Do {
	case "set":
		s.attributes["name"] = c.Value
	case "unset":
		delete(s.attributes, "name")
	case "rename":
		c.Name, s.name = "Fallback", "Fallback"
	case "insert":
		parent.insert(c.Index, fresh)
	case "paste":
		c.Value = "\r\n <!-- pasted -->\n <Inverter>\n\t<AlwaysFailure/></Inverter>\n"
		inverter := &shape{name: "Inverter"}
		inverter.insert(0, &shape{name: "AlwaysFailure"})
		parent.insert(c.Index, inverter)
	case "move":
		parent.insert(c.Index, fresh)
		s.replace()
		fresh.replace(s)
	case "delete":
		s.replace()
	case "wrap":
		s.replace(fresh)
		fresh.insert(0, s)
	case "unwrap":
		s.replace(s.children...)
	case "off":
		s.isOff = true
	case "extract":
		c.Name = fmt.Sprint("Part", dice.Uint32())
		top := s
		for top.parent.parent != nil {
			top = top.parent
		}
		s.replace(&shape{name: "SubTree", attributes: map[string]string{"ID": c.Name, "_autoremap": "true"}})
		added := &shape{name: "BehaviorTree", attributes: map[string]string{"ID": c.Name}}
		added.insert(0, s)
		all[0].insert(slices.Index(all[0].children, top)+1, added)
	}
	return c
}

func checkRandomChanges(t *testing.T, f *edit.File, seed uint64, count int, each func(*edit.File)) {
	t.Helper()
	const main = "main_tree_to_execute"
	dice := rand.New(rand.NewPCG(seed, 0))
	for range count {
		all := shapesOf(f)
		c := randomChange(dice, f, all)
		changed, _, err := f.Apply(c)
		if err != nil {
			t.Fatalf("seed %d: %+v: %v\n%s", seed, c, err, f.Text)
		}
		if changed.Elements[0].Value(main) != f.Elements[0].Value(main) { // which names_test.go is about
			f = changed
			continue
		}
		got, want := shapesOf(changed)[0].String(), all[0].String()
		switch c.Do {
		case "on": // which must be undone by off
			back, _, err := changed.Apply(edit.Change{Do: "off", Element: c.Element})
			got, want = cmp.Or(back, changed).Text, f.Text+errorText(err)
		case "off":
			back, _, err := changed.Apply(edit.Change{Do: "on", Element: c.Element})
			got, want = got+cmp.Or(back, changed).Text, want+f.Text+errorText(err)
		}
		if version3 := strings.NewReplacer("__autoremap", "_autoremap"); c.Do == "extract" && !strings.Contains(f.Text, `BTCPP_format="4"`) {
			got, want = sorted(version3.Replace(got)), sorted(version3.Replace(want))
		}
		if got != want {
			t.Fatalf("seed %d: %+v\n got %s\nwant %s\nfrom %s\nto %s", seed, c, got, want, f.Text, changed.Text)
		}
		if c.Do == "set" || c.Do == "unset" || c.Do == "rename" || c.Do == "wrap" || c.Do == "delete" || c.Do == "unwrap" || c.Do == "off" {
			e, lines := f.Elements[c.Element], strings.SplitAfter(f.Text, "\n")
			if c.Do == "delete" {
				e.Line, e.EndLine = e.Line-strings.Count(e.Before, "\n"), e.EndLine+strings.Count(e.After, "\n")
			}
			before, after := strings.TrimRight(strings.Join(lines[:e.Line-1], ""), "\r\n"), strings.Join(lines[e.EndLine:], "")
			if !strings.HasPrefix(changed.Text, before) || !strings.HasSuffix(changed.Text, after) {
				t.Fatalf("seed %d: %+v changes other lines\nfrom %s\nto %s", seed, c, f.Text, changed.Text)
			}
		}
		f = changed
		each(f)
	}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func sorted(text string) string { return string(slices.Sorted(slices.Values([]rune(text)))) }

const loadable = `<root BTCPP_format="4" main_tree_to_execute="T">
  <BehaviorTree ID="T">
    <Sequence> <!-- a -->
      <!-- b -->
      <Fallback name="two
        lines"><AlwaysFailure/><Action ID="AlwaysSuccess"></Action>
      </Fallback>

      <Inverter _description="c"><AlwaysSuccess
        /></Inverter>
    </Sequence>
  </BehaviorTree>
</root>
`

func TestRandomChangesLoadAsTheElementsSay(t *testing.T) {
	loads := 0
	for seed := range uint64(600) {
		text := []string{loadable, strings.ReplaceAll(loadable, "\n", "\r\n"), strings.ReplaceAll(loadable, "\n", "")}[seed%3]
		checkRandomChanges(t, mustParse(t, text), seed, 8, func(f *edit.File) {
			loaded, err := btxml.Load(fstest.MapFS{"t.xml": {Data: []byte(f.Text)}}, "t.xml", nil)
			if err != nil {
				return
			}
			loads++
			var got []tree.Source
			for i := range loaded.Len() {
				got = append(got, loaded.Node(i).Source())
			}
			if want := expanded(f, "T"); !slices.EqualFunc(got, want, func(s tree.Source, e edit.Element) bool {
				return s.Element == e.Name && s.Line == e.Line && s.Column == e.Column
			}) {
				t.Fatalf("seed %d: got %v\nwant %v\nfrom %s", seed, got, want, f.Text)
			}
		})
	}
	if loads < 500 {
		t.Errorf("only %d of the files load", loads)
	}
}

// expanded returns the nodes of a tree that are on, each SubTree followed by those of its tree.
func expanded(f *edit.File, id string) (nodes []edit.Element) {
	isInside := false
	for _, e := range f.Elements {
		if e.Parent <= 0 {
			isInside = e.Value("ID") == id
		} else if isInside && !e.IsOff {
			if nodes = append(nodes, e); e.Name == "SubTree" {
				nodes = append(nodes, expanded(f, e.Value("ID"))...)
			}
		}
	}
	return nodes
}

func TestOtherProjectsFilesKeepTheirBytesAndTakeChanges(t *testing.T) {
	folder := os.Getenv("KAIWARE_TREES")
	if folder == "" {
		t.Skip("KAIWARE_TREES names no folder of real files")
	}
	changed := 0
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".xml" && path.Ext(name) != ".btproj" {
			return err
		}
		data, err := fs.ReadFile(os.DirFS(folder), name)
		f, broken := edit.Parse(data)
		if f.IsUTF8 && f.Text != string(data) {
			t.Errorf("%s is not as it was", name)
		}
		if broken == nil && f.IsUTF8 && slices.ContainsFunc(f.Elements, func(e edit.Element) bool { return e.Parent > 0 }) {
			changed++
			t.Run(name, func(t *testing.T) { checkRandomChanges(t, f, uint64(len(data)), 12, func(*edit.File) {}) })
		}
		return err
	})
	if err != nil || changed == 0 {
		t.Errorf("changed %d files: %v", changed, err)
	}
}
