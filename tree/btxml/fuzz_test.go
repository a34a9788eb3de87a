package btxml_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

var (
	placed = regexp.MustCompile(`^[^\n]+:\d+:\d+: `)
	// ourFault matches the errors that no file may cause.
	ourFault = regexp.MustCompile(`builds it panicked|does not declare|declared twice|runtime error`)
)

// FuzzLoad sees that a file either is refused with places, or runs.
func FuzzLoad(f *testing.F) {
	add := func(text string) { f.Add(file(text)["t.xml"].Data) }
	for _, text := range stories {
		add(text)
	}
	for _, m := range mistakes {
		add(m[0])
	}
	for _, rule := range rules {
		add(rule.xml)
	}
	for _, reading := range readings {
		add(reading.xml)
	}
	for _, w := range warnings {
		add(w[0])
	}
	r := printers(new([]string))
	btxml.Action(r, "Act", func(scripted) tree.Node { return tree.WaitUntil(false) })
	btxml.Action(r, "Show", func(p showPorts) tree.Node { return tree.Script(func(c *tree.Context) { p.Value.Get(c) }) })
	btxml.Action(r, "Put", func(p putPorts) tree.Node {
		return tree.Script(func(c *tree.Context) { p.To.Set(c, p.Value.Get(c)) })
	})
	f.Fuzz(func(t *testing.T, data []byte) {
		inspect := func(err error) {
			if text := fmt.Sprint(err); ourFault.MatchString(text) && !ourFault.Match(data) {
				t.Fatal(text)
			}
		}
		files := fstest.MapFS{"t.xml": {Data: data}}
		inspect(btxml.Check(files, "t.xml"))
		loaded, err := btxml.Load(files, "t.xml", r)
		if inspect(err); (loaded == nil) == (err == nil) {
			t.Fatalf("got %v and %v", loaded, err)
		}
		if err != nil {
			if !placed.MatchString(err.Error()) && !strings.Contains(err.Error(), "t.xml: ") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		h := bttest.NewWith(t, systems.Config{OnError: inspect}, loaded)
		for range 4 {
			h.Tick()
		}
	})
}
