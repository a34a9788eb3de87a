package workbench

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"
)

func TestAKeptTokenLastsADayFromItsLastUse(t *testing.T) {
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
	w, err := New(Options{})
	must(t, err)
	defer w.Close()
	first, other := w.options.Token, rand.Text()
	_, w.tokenFile = keptToken("settings", first)
	wait := func(d time.Duration) {
		info, err := os.Stat(w.tokenFile.path)
		must(t, err)
		must(t, os.Chtimes(w.tokenFile.path, time.Time{}, info.ModTime().Add(-d)))
		w.tokenFile.touched = w.tokenFile.touched.Add(-d)
	}
	request := func(query string) {
		w.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://localhost/"+query, nil))
	}
	restart := func() string { token, _ := keptToken("settings", other); return token }

	for range 2 {
		wait(20 * time.Hour)
		same(t, "after a restart", restart(), first)
	}
	for range 2 {
		wait(20 * time.Hour)
		request(w.URL())
	}
	wait(20 * time.Hour)
	same(t, "after days with a page", restart(), first)
	wait(20 * time.Hour)
	request("?token=wrong")
	wait(5 * time.Hour)
	same(t, "after a day without use", restart(), other)
}
