package workbench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAListedHostWorksBehindAProxy(t *testing.T) {
	w, err := New(Options{Hosts: []string{"game.example", "backend", "exact.example:443"}})
	must(t, err)
	defer w.Close()
	for _, test := range []struct {
		host, origin, site string
		isAllowed          bool
	}{
		{"game.example", "https://game.example:8443", "same-origin", true}, // the proxy drops the port
		{"game.example", "http://game.example:8080", "", true},
		{"game.example:7373", "https://game.example", "same-origin", true}, // it gives the game's port
		{"backend:7373", "https://game.example", "same-origin", true},      // it sends its own name
		{"backend:7373", "http://game.example:8080", "", true},
		{"localhost:7373", "https://game.example", "same-origin", true},
		{"backend", "https://exact.example", "", true},

		{"unlisted:7373", "https://game.example", "same-origin", false},
		{"other.example", "http://other.example", "same-origin", false},
		{"backend", "https://other.example", "same-origin", false},
		{"backend", "https://game.example.other.example", "", false},
		{"backend", "null", "", false},
		{"game.example", "https://game.example:9000", "same-site", false},
		{"localhost:7373", "https://game.example", "cross-site", false},
		{"game.example:8080", "http://game.example:9000", "", false},
		{"exact.example", "http://exact.example:9000", "", false},
	} {
		request, answer := httptest.NewRequest(http.MethodGet, "/"+w.URL(), nil), httptest.NewRecorder()
		request.Host = test.host
		request.Header = http.Header{"Origin": {test.origin}, "Sec-Fetch-Site": {test.site}, "X-Forwarded-Host": {"game.example"}}
		w.ServeHTTP(answer, request)
		same(t, fmt.Sprint(test, " is allowed"), answer.Code == http.StatusOK, test.isAllowed)
	}
}
