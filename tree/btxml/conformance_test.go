package btxml_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

type recording struct {
	Name, XML string
	Ticks     []struct {
		Events []string
		Status string
	}
	Final []string
}

func recordings(t testing.TB, file string) (all []recording) {
	t.Helper()
	f, err := os.Open(filepath.Join(cmp.Or(os.Getenv("KAIWARE_CASES"), "testdata/conformance"), file))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	for lines := json.NewDecoder(f); lines.More(); {
		var r recording
		if err := lines.Decode(&r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	if len(all) == 0 {
		t.Fatalf("%s has no cases", file)
	}
	return all
}

func TestConformanceControl(t *testing.T) { replayAll(t, "control.jsonl") }
func TestConformanceData(t *testing.T)    { replayAll(t, "data.jsonl") }

// replayAll runs each case twice, since a watched agent takes another path
// through the engine.
func replayAll(t *testing.T, file string) {
	for _, r := range recordings(t, file) {
		t.Run(r.Name, func(t *testing.T) {
			r.replay(t, unwatched)
			r.replay(t, watched)
		})
	}
}

func (r recording) replay(t *testing.T, start func(testing.TB, *tree.Tree) *bttest.Harness) {
	t.Helper()
	var log probes
	h := start(t, load(t, r.XML, log.registry(), btxml.OnWarning(func(btxml.Warning) {})))
	for i, want := range r.Ticks {
		status := h.Tick()
		if got := log.take(); status != statuses[want.Status] || !slices.Equal(got, want.Events) {
			t.Fatalf("tick %d: got %v %q, want %s %q\n%s", i, status, got, want.Status, want.Events, r.XML)
		}
	}
	h.Abort()
	if got := log.take(); !slices.Equal(got, r.Final) {
		t.Fatalf("halt: got %q, want %q\n%s", got, r.Final, r.XML)
	}
}

func watched(t testing.TB, loaded *tree.Tree) *bttest.Harness { return bttest.New(t, loaded) }

// unwatched returns a harness whose agent runs as one in a game does.
func unwatched(t testing.TB, loaded *tree.Tree) *bttest.Harness {
	t.Helper()
	h := bttest.New(t, loaded)
	if err := agent(h).Watch(0); err != nil {
		t.Fatal(err)
	}
	return h
}

func agent(h *bttest.Harness) tree.Agent { return h.System().Agent(h.Entry()) }

var statuses = map[string]tree.Status{"S": tree.Success, "F": tree.Failure, "R": tree.Running, "K": tree.Skipped}

// probes are the leaves of the recordings, and what they have logged.
type probes struct {
	events []string
	played map[string]int
}

type scripted struct{ ID, Script btxml.In[string] }

type showPorts struct {
	ID    btxml.In[string]
	Value btxml.In[int]
}

type putPorts struct {
	ID    btxml.In[string]
	Value btxml.In[int]
	To    btxml.Out[int]
}

func (p *probes) logf(format string, args ...any) {
	p.events = append(p.events, fmt.Sprintf(format, args...))
}

func (p *probes) take() (events []string) {
	events, p.events = p.events, nil
	return events
}

func (p *probes) play(c *tree.Context, verb string, ports scripted) tree.Status {
	id, letters := ports.ID.Get(c), cmp.Or(ports.Script.Get(c), "S")
	letter := string(letters[p.played[id]%len(letters)])
	p.played[id]++
	p.logf("%s %s %s", verb, id, letter)
	return statuses[letter]
}

func (p *probes) registry() *btxml.Registry {
	p.played = map[string]int{}
	r := btxml.NewRegistry()
	btxml.Action(r, "Act", p.act)
	btxml.Action(r, "Show", p.show)
	btxml.Action(r, "Put", p.put)
	btxml.Condition(r, "Cond", func(ports scripted) tree.Node {
		return tree.Condition("Cond", func(c *tree.Context) bool { return p.play(c, "check", ports) == tree.Success })
	})
	return r
}

func (p *probes) act(ports scripted) tree.Node {
	return tree.Action("Act", tree.Hooks[struct{}]{
		OnInitialize: func(c *tree.Context, _ *struct{}) { p.logf("start %s", ports.ID.Get(c)) },
		Update:       func(c *tree.Context, _ *struct{}) tree.Status { return p.play(c, "tick", ports) },
		OnTerminate: func(c *tree.Context, _ *struct{}, how tree.Status) {
			if how == tree.Aborted {
				p.logf("halt %s", ports.ID.Get(c))
			}
		},
	})
}

func (p *probes) show(ports showPorts) tree.Node {
	return tree.Do("Show", func(c *tree.Context) tree.Status {
		if !ports.Value.IsSet() {
			p.logf("show %s unset", ports.ID.Get(c))
			return tree.Failure
		}
		p.logf("show %s %d", ports.ID.Get(c), ports.Value.Get(c))
		return tree.Success
	})
}

func (p *probes) put(ports putPorts) tree.Node {
	return tree.Do("Put", func(c *tree.Context) tree.Status {
		p.logf("put %s %d", ports.ID.Get(c), ports.Value.Get(c))
		ports.To.Set(c, ports.Value.Get(c))
		return tree.Success
	})
}
