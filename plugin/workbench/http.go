package workbench

import (
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
)

//go:embed page
var pageFiles embed.FS

// Not package mime, which on Windows asks the registry and can call a script plain text.
var contentTypes = map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

const maxRequestBytes = 64 << 10

// A refusal is an error with its HTTP status. Any other error is a bad request.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

// ServeHTTP serves the page and answers its requests.
func (w *Workbench) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	header := out.Header()
	header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if err := w.serve(out, r); err != nil {
		refused := refusal{status: http.StatusBadRequest}
		errors.As(err, &refused)
		http.Error(out, err.Error(), refused.status)
	}
}

// A route is a path that needs the token.
type route struct {
	method string
	serve  func(*Workbench, http.ResponseWriter, *http.Request) error
}

var routes = map[string]route{
	"": {http.MethodGet, func(_ *Workbench, out http.ResponseWriter, _ *http.Request) error {
		return serveFile(out, "index.html")
	}},
	"events":  {http.MethodGet, (*Workbench).serveEvents},
	"alive":   {http.MethodPost, (*Workbench).serveAlive},
	"command": {http.MethodPost, (*Workbench).serveCommand},

	"files":  editorRoute((*Workbench).listFiles),
	"open":   editorRoute((*Workbench).openFile),
	"change": editorRoute((*Workbench).changeText),
	"check":  editorRoute((*Workbench).checkFile),
	"save":   editorRoute((*Workbench).saveFile),

	"try":      editorRoute((*Workbench).beginTry),
	"take":     editorRoute((*Workbench).takeStep),
	"scenario": editorRoute((*Workbench).saveScenario),
}

func (w *Workbench) serve(out http.ResponseWriter, r *http.Request) error {
	if err := w.checkHostAndOrigin(r); err != nil {
		return err
	}
	name := strings.TrimPrefix(r.URL.Path, "/")
	route, isRoute := routes[name]
	switch {
	case w.isClosed():
		return refuse(http.StatusServiceUnavailable, "the workbench is closed")
	case !isRoute && r.Method == http.MethodGet && name != "index.html":
		return serveFile(out, name) // which is the same for every game
	case subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(w.options.Token)) != 1:
		return refuse(http.StatusUnauthorized, "the token is missing or wrong; open the whole URL that the game has printed")
	case !isRoute:
		return refuse(http.StatusNotFound, "the workbench has no %.80q", name)
	case r.Method != route.method:
		out.Header().Set("Allow", route.method)
		return refuse(http.StatusMethodNotAllowed, "/%s takes only %s", name, route.method)
	}
	w.tokenFile.noteUse()
	return route.serve(w, out, r)
}

func serveFile(out http.ResponseWriter, name string) error {
	data, err := pageFiles.ReadFile("page/" + name)
	if err != nil {
		return refuse(http.StatusNotFound, "the workbench has no %.80q", name)
	}
	out.Header().Set("Content-Type", contentTypes[path.Ext(name)]+"; charset=utf-8")
	_, _ = out.Write(data) // a browser that has gone needs no telling
	return nil
}

// readJSON reads the body of a request, of at most so many bytes.
func readJSON[T any](out http.ResponseWriter, r *http.Request, limit int64) (request T, err error) {
	decoder := json.NewDecoder(http.MaxBytesReader(out, r.Body, limit))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&request); errors.As(err, new(*http.MaxBytesError)) {
		return request, refuse(http.StatusRequestEntityTooLarge, "the request is larger than the limit of %d KiB", limit>>10)
	} else if err != nil {
		return request, fmt.Errorf("cannot read the request: %w", err)
	}
	return request, nil
}

func writeJSON[T any](out http.ResponseWriter, answer T) error {
	out.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(out).Encode(answer)
}
