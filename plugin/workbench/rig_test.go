package workbench

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A game is a system with a workbench on a server of the game's own. The test's goroutine is the game's.
type game struct {
	*systems.BehaviorSystem
	t      *testing.T
	bench  *Workbench
	base   string
	agents []tree.Agent
}

func newGame(t *testing.T, options Options, config systems.Config, brain *tree.Tree, agents int) *game {
	t.Helper()
	config.OnError = func(error) {}
	bt, err := systems.NewBehaviorSystem(donburi.NewWorld(), config)
	must(t, err)
	g := &game{BehaviorSystem: bt, t: t}
	for range agents {
		entry := bt.World().Entry(bt.World().Create(components.BTAgent))
		components.BTAgent.SetValue(entry, components.BTAgentData{Tree: brain})
		g.agents = append(g.agents, bt.Agent(entry))
	}
	g.bench, err = New(options)
	must(t, err)
	g.bench.Attach("", bt)
	server := httptest.NewServer(http.StripPrefix("/bt", g.bench))
	g.base = server.URL + "/bt/"
	t.Cleanup(func() { g.bench.Close(); server.Close(); bt.Close() })
	g.Step(frame)
	return g
}

const frame = time.Second / 8

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func has(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s:\n got %s\nwant it to have %s", what, got, want)
	}
}

// runUntil steps the game until something is so.
func (g *game) runUntil(what string, isSo func() bool) {
	g.t.Helper()
	for deadline := time.Now().Add(time.Minute); !isSo(); time.Sleep(time.Millisecond) {
		if g.Step(frame); time.Now().After(deadline) {
			g.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// fetch returns the status and the body of an answer, as in "404 there is none".
func fetch(method, url, body string, header ...string) string {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	text, _ := io.ReadAll(response.Body)
	return response.Status[:4] + strings.TrimSpace(string(text))
}

// A tab is a page that has no browser.
type tab struct {
	*game
	greeting
	close   func()
	updates chan update

	nodes   map[nodeKey]string // their labels, or else names
	moments []*moment
	latest  update // the latest of each part
}

// open takes more parts of the query.
func (g *game) open(query ...string) *tab {
	g.t.Helper()
	ctx, cancel := context.WithCancel(g.t.Context())
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.base+"events"+g.bench.URL()+"&"+strings.Join(query, "&"), nil)
	must(g.t, err)
	response, err := http.DefaultClient.Do(request)
	must(g.t, err)
	p := &tab{game: g, close: cancel, updates: make(chan update, 1<<14), nodes: map[nodeKey]string{}}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 1<<26)
	nextData := func() []byte {
		for lines.Scan() {
			if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				return []byte(data)
			}
		}
		return nil
	}
	must(g.t, json.Unmarshal(nextData(), &p.greeting))
	go func() {
		for data := nextData(); data != nil; data = nextData() {
			var updates []update
			if json.Unmarshal(data, &updates) != nil {
				fetch(http.MethodPost, p.url("alive"), "")
			}
			for _, u := range updates {
				p.updates <- u
			}
		}
	}()
	return p
}

func (p *tab) url(path string) string { return p.base + path + p.bench.URL() + "&page=" + p.Page }

// post steps the game until a request has been answered.
func (p *tab) post(path, body string) string {
	p.t.Helper()
	answer := make(chan string, 1)
	go func() { answer <- fetch(http.MethodPost, p.url(path), body) }()
	p.runUntil("an answer", func() bool { return len(answer) > 0 })
	return <-answer
}

// do posts a command that must succeed.
func (p *tab) do(body string) {
	p.t.Helper()
	has(p.t, body, p.post("command", body), "200 ")
}

// await steps the game until the tab has received something.
func (p *tab) await(what string, isSo func() bool) {
	p.t.Helper()
	p.runUntil(what, func() bool {
		for len(p.updates) > 0 {
			p.take(<-p.updates)
		}
		return isSo()
	})
}

func (p *tab) take(u update) {
	for _, t := range u.Trees {
		for i, n := range t.Nodes {
			if p.nodes[keyOf(t.ID, i)] = n.Label; n.Label == "" {
				p.nodes[keyOf(t.ID, i)] = n.Name
			}
		}
	}
	p.moments, u.Moments = append(p.moments, u.Moments...), nil
	text, _ := json.Marshal(u)
	must(p.t, json.Unmarshal(text, &p.latest))
}

func (p *tab) keyOf(name string) string {
	p.t.Helper()
	var found nodeKey
	p.await("the node "+name, func() bool {
		for key, other := range p.nodes {
			if other == name {
				found = key
			}
		}
		return found != ""
	})
	return string(found)
}

// story returns all the steps so far.
func (p *tab) story() string {
	var words []string
	for _, m := range p.moments {
		for _, s := range m.Steps {
			words = append(words, strings.Join(strings.Fields(strings.Join([]string{s.Kind, p.nodes[s.Node], s.Name, s.Value, s.Status, p.nodes[s.By]}, " ")), " "))
		}
	}
	return strings.Join(words, "; ")
}
