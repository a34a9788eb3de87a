package workbench

import (
	"maps"
	"time"
)

// reconnectTime is how long a tab may be without a page, as it reloads or changes its system, and keep its pause.
const reconnectTime = 5 * time.Second

// A pause holds a system until someone resumes it, or all the tabs that asked for it are gone.
type pause struct {
	tabs  map[string]time.Time // by id: until when each counts as present
	steps int                  // how many frames may run meanwhile
}

func (p *pause) isOn() bool { return len(p.tabs) > 0 }

func (p *pause) holdFor(page *page) {
	if p.tabs == nil {
		p.tabs = map[string]time.Time{}
	}
	p.tabs[page.tab] = time.Now().Add(page.grace)
}

func (p *pause) end() { *p = pause{} }

// dropAbsentTabs counts a tab as present whichever system it shows.
func (p *pause) dropAbsentTabs(w *Workbench) {
	if !p.isOn() {
		return
	}
	now := time.Now()
	for tab := range p.tabs {
		if page := w.pageOfTab(tab, now); page != nil {
			p.holdFor(page)
		}
	}
	if maps.DeleteFunc(p.tabs, func(_ string, until time.Time) bool { return until.Before(now) }); !p.isOn() {
		p.end()
	}
}
