package workbench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/systems"
)

func TestRequestsAreChecked(t *testing.T) {
	g := newGame(t, Options{Hosts: []string{"game.example"}}, systems.Config{}, brain, 1)
	p, token := g.open(), g.bench.URL()
	for _, test := range []struct {
		method, path, body string
		header             []string
		want               string
	}{
		{"GET", token, "", nil, "200 <!doctype html>"},
		{"GET", "main.js", "", nil, "200 // Puts"},
		{"GET", "", "", nil, "401 the token is missing or wrong"},
		{"GET", "index.html", "", nil, "401"},
		{"GET", "events" + token + "x", "", nil, "401"},
		{"POST", "command", `{"do":"pause"}`, nil, "401"},
		{"GET", "%2e%2e/workbench.go", "", nil, "404"},
		{"GET", "command" + token, "", nil, "405 /command takes only POST"},
		{"GET", token, "", []string{"Host", "other.example"}, `403 the host "other.example" is not allowed`},
		{"GET", "main.js", "", []string{"Host", "localhost.other.example"}, "403"},
		{"GET", token, "", []string{"Host", "GAME.example:8080"}, "200"},
		{"GET", token, "", []string{"Host", "[::1]:80"}, "200"},
		{"GET", token, "", []string{"Origin", "http://other.example"}, "403 requests from the origin"},
		{"GET", token, "", []string{"Origin", "null"}, "403"},
		{"GET", token, "", []string{"Host", "localhost:1", "Origin", "http://localhost:2"}, "403"},
		{"GET", token, "", []string{"Host", "localhost:1", "Origin", "http://localhost:1"}, "200"},
		{"GET", token, "", []string{"Origin", "https://game.example"}, "200"},
		{"POST", "command" + token, `{"do":"pause"}`, nil, "410 this page is not connected"},
		{"POST", "command" + token, `{"do":`, nil, "400 cannot read the request"},
		{"POST", "command" + token, `{"do":"fly"}`, nil, `400 there is no command "fly"`},
		{"POST", "command" + token, `{"text":"` + strings.Repeat("x", maxRequestBytes) + `"}`, nil, "413 the request is larger than the limit of 64 KiB"},
	} {
		has(t, fmt.Sprintf("%s %s %v", test.method, test.path, test.header), fetch(test.method, g.base+test.path, test.body, test.header...), test.want)
	}
	for body, want := range map[string]string{
		`{"do":"watch","agent":99}`:                   "404 there is no agent #99",
		`{"do":"abort","agent":1}`:                    "400 agent #1 is not watched",
		`{"do":"break","breakpoints":[{"on":"tea"}]}`: `400 cannot break on "tea"`,
	} {
		has(t, body, p.post("command", body), want)
	}
	for range maxPages - 1 {
		g.open()
	}
	has(t, "one page more", fetch(http.MethodGet, g.base+"events"+token, ""), "429 16 pages are open")
}

func TestReadOnlyRefusesAllThatChangesTheGame(t *testing.T) {
	p := newGame(t, Options{ReadOnly: true}, systems.Config{}, brain, 1).open()
	p.do(`{"do":"watch","agent":1}`)
	for _, name := range []string{"pause", "resume", "step", "break", "set", "send", "abort"} {
		has(t, name, p.post("command", `{"agent":1,"do":"`+name+`"}`), "403 the workbench is read-only")
	}
}

func TestServeListensOnLoopbackAndKeepsItsTokenOnAFixedPort(t *testing.T) {
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
	urlOf := func(options Options) string {
		w, err := Serve(options)
		must(t, err)
		defer w.Close()
		has(t, "the page", fetch(http.MethodGet, w.URL(), ""), "200 ")
		return w.URL()
	}
	first := urlOf(Options{Addr: ":0"})
	has(t, "the URL", first, "http://127.0.0.1:")
	addr := strings.Split(first, "/")[2]
	fixed := urlOf(Options{Addr: addr})
	same(t, "after a restart", urlOf(Options{Addr: addr}), fixed)
	if fixed == first || urlOf(Options{Addr: addr, ReadOnly: true}) == fixed {
		t.Error("a token was used again under other settings")
	}
	for want, options := range map[string]Options{"write it as :7373": {Addr: "7373"}, "give at least 16": {Token: "short"}} {
		_, err := Serve(options)
		has(t, "the error", fmt.Sprint(err), want)
	}
}

func TestOnlyTheWorkbenchLinksHTTP(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	linked, err := exec.Command("go", "list", "-deps", "..", "../reload", "../../tree/btxml").Output()
	must(t, err)
	has(t, "packages", string(linked), "/kaiware/systems\n")
	same(t, "links net/http", strings.Contains(string(linked), "net/http"), false)
}

func TestAServerThatCannotStreamSaysSo(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		g.bench.ServeHTTP(struct{ http.ResponseWriter }{out}, r)
	}))
	defer server.Close()
	has(t, "the answer", fetch(http.MethodGet, server.URL+"/events"+g.bench.URL(), ""), "501 its server cannot stream")
}

func TestABrowserKeepsAConnectionForItsRequests(t *testing.T) {
	g := newGame(t, Options{}, systems.Config{}, brain, 1)
	for range maxPagesOfBrowser {
		g.open("browser=a")
	}
	has(t, "one more", fetch(http.MethodGet, g.base+"events"+g.bench.URL()+"&browser=a", ""), "429 this browser has it open in 5 tabs")
	same(t, "another browser's system", g.open("browser=b").System, "world")
}
