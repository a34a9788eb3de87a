package workbench

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxPages = 16

	// A browser opens six connections to one server. Each of its pages holds one, and their requests need another.
	maxPagesOfBrowser = 5

	// A page is sent what has gathered this often, and asked whether it is there every pingInterval. It
	// is dropped when it has not answered, or a write to it has been stuck, for as long as patience.
	sendInterval = time.Second / 30
	pingInterval = 2 * time.Second
	patience     = 10 * time.Second

	// maxOutbox is the most that may wait for one page, counted in updates and their steps.
	maxOutbox = 20_000
)

// A page is one open stream of events, and so one tab of a browser. It looks at one system.
type page struct {
	id, browser string
	system      *system // nil if the one that it wants is not attached

	// tab stays the same through the pages that one tab opens in turn, and grace is the time between two.
	tab   string
	grace time.Duration

	isGone    atomic.Bool
	lastAlive atomic.Pointer[time.Time]

	mutex  sync.Mutex
	outbox []*update
	weight int // of the outbox
}

func (p *page) hasRoom() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.weight < maxOutbox
}

func (p *page) send(u *update) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.outbox, p.weight = append(p.outbox, u), p.weight+u.weight()
}

func (p *page) takeOutbox() (updates []*update) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	updates, p.outbox, p.weight = p.outbox, nil, 0
	return updates
}

func (p *page) noteAlive() {
	now := time.Now()
	p.lastAlive.Store(&now)
}

// openPage opens one on the named system, or with no name on the first. browser and tab are ids, or empty.
func (w *Workbench) openPage(systemName, browser, tab string) (*page, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.pages) == maxPages {
		return nil, refuse(http.StatusTooManyRequests, "%d pages are open, which is the limit; close one", maxPages)
	}
	tabs := 0
	for _, other := range w.pages {
		if browser != "" && other.browser == browser {
			tabs++
		}
	}
	if tabs == maxPagesOfBrowser {
		return nil, refuse(http.StatusTooManyRequests, "this browser has it open in %d tabs, which is the limit; close one", tabs)
	}
	p := &page{id: rand.Text(), browser: browser, system: cmp.Or(w.systemNamed(systemName), w.trialNamed(systemName))}
	if systemName == "" && len(w.systems) > 0 {
		p.system = w.systems[0]
	}
	if p.tab = cmp.Or(tab, p.id); tab != "" {
		p.grace = reconnectTime
	}
	p.noteAlive()
	w.pages[p.id] = p
	if p.system != nil {
		p.system.hasNewPage.Store(true)
	}
	return p, nil
}

func (w *Workbench) closePage(p *page) {
	p.isGone.Store(true)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.pages, p.id)
}

func (w *Workbench) pagesOf(s *system) (pages []*page) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, p := range w.pages {
		if p.system == s {
			pages = append(pages, p)
		}
	}
	return pages
}

// pageOfTab returns a page of a tab that is present, or nil.
func (w *Workbench) pageOfTab(tab string, now time.Time) *page {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, p := range w.pages {
		if p.tab == tab && p.isPresent(now) {
			return p
		}
	}
	return nil
}

// pageOf returns the page that has made a request.
func (w *Workbench) pageOf(r *http.Request) (*page, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if p := w.pages[r.URL.Query().Get("page")]; p != nil {
		return p, nil
	}
	return nil, refuse(http.StatusGone, "this page is not connected to the game")
}

// process tells this run of the game from the one before a restart.
var process = rand.Text()

func (w *Workbench) greeting(p *page) greeting {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	g := greeting{Page: p.id, Process: process, ReadOnly: w.options.ReadOnly, Systems: []systemView{}}
	if w.folder != nil {
		g.Folder = w.folder.id
	}
	for _, s := range w.systems {
		g.Systems = append(g.Systems, systemView{s.name, s.errors.total.Load(), s.holdsFrame.Load()})
	}
	if slices.Contains(w.systems, p.system) || slices.Contains(w.trials, p.system) {
		g.System, g.Run = p.system.name, p.system.run
	}
	return g
}

// serveEvents is the life of a page. It gets a "hello" at first, and as a ping from then on.
func (w *Workbench) serveEvents(out http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	p, err := w.openPage(query.Get("system"), query.Get("browser"), query.Get("tab"))
	if err != nil {
		return err
	}
	defer w.closePage(p)
	out.Header().Set("Content-Type", "text/event-stream")
	out.Header().Set("X-Accel-Buffering", "no") // for nginx
	if err := http.NewResponseController(out).Flush(); errors.Is(err, http.ErrNotSupported) {
		return refuse(http.StatusNotImplemented, "its server cannot stream, since the ResponseWriter %T has no Flush or Unwrap method; mount the workbench outside that middleware", out)
	}
	sends, pings := time.NewTicker(sendInterval), time.NewTicker(pingInterval)
	defer sends.Stop()
	defer pings.Stop()
	for isOpen := writeEvent(out, "hello", w.greeting(p)); isOpen; {
		select {
		case <-sends.C:
			if updates := p.takeOutbox(); updates != nil {
				isOpen = writeEvent(out, "updates", updates)
			}
		case <-pings.C:
			isOpen = p.isPresent(time.Now()) && writeEvent(out, "hello", w.greeting(p))
		case <-r.Context().Done():
			isOpen = false
		case <-w.closed:
			isOpen = false
		}
	}
	return nil
}

// writeEvent reports whether the page is still there.
func writeEvent[T any](out http.ResponseWriter, name string, data T) bool {
	control := http.NewResponseController(out)
	_ = control.SetWriteDeadline(time.Now().Add(patience)) // not every server can
	text, err := json.Marshal(data)
	if err == nil {
		_, err = fmt.Fprintf(out, "event: %s\ndata: %s\n\n", name, text)
	}
	return err == nil && control.Flush() == nil
}

func (w *Workbench) serveAlive(out http.ResponseWriter, r *http.Request) error {
	p, err := w.pageOf(r)
	if err == nil {
		p.noteAlive()
		out.WriteHeader(http.StatusNoContent)
	}
	return err
}

// isPresent is also asked by its system, since its own goroutine may be stuck in a write. A page that has
// once been silent for too long stays gone.
func (p *page) isPresent(now time.Time) bool {
	if now.Sub(*p.lastAlive.Load()) >= patience {
		p.isGone.Store(true)
	}
	return !p.isGone.Load()
}
