package workbench

import (
	"cmp"
	"crypto/rand"
	"slices"
	"sync/atomic"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// statusInterval is how often pages get a system's figures.
const statusInterval = time.Second / 4

// A system is one that is attached.
type system struct {
	name      string
	run       string // tells it from an earlier one of that name, also before a restart
	workbench *Workbench
	bt        *systems.BehaviorSystem
	probe     tree.Probe // separate from the game's
	trial     *trial     // nil for one of the game's

	// Other goroutines reach it through these.
	tasks      chan *task
	hasNewPage atomic.Bool
	holdsFrame atomic.Bool
	selected   atomic.Pointer[donburi.Entity]
	ties       atomic.Pointer[[]tie] // see findLoadedTrees

	// The rest belongs to the system's goroutine.
	detach, stopAges func()

	viewers []*viewer
	pause   pause

	awaitsFrame bool // whether it has let one run that has not ended
	isHeld      bool // whether the last that it let run was held by something else

	catalog  catalog
	survey   survey
	profiler profiler
	outcomes outcomes
	errors   errorGroups

	frameBegan, statusSent time.Time
	frames                 frameTimes // since statusSent
}

type frameTimes struct {
	count          int
	total, longest time.Duration
}

func newSystem(w *Workbench, bt *systems.BehaviorSystem) *system {
	return &system{run: rand.Text(), workbench: w, bt: bt, probe: bt.Probe().Separate(), tasks: make(chan *task, maxTasks)}
}

func (s *system) attach() {
	s.stopAges = s.probe.KeepAges()
	s.detach = s.bt.Attach(systems.Extension{
		BeforeFrame: s.beforeFrame,
		AfterFrame:  s.afterFrame,
		OnError:     func(err error) { s.errors.add(s, err) },
		OnClose:     s.close,
	})
}

func (s *system) close() {
	s.workbench.remove(s)
	s.dropViewers(func(*viewer) bool { return true })
	s.pause.end()
	s.stopAges()
}

func (s *system) beforeFrame() (run bool) {
	if s.workbench.isClosed() {
		s.detach()
		s.close()
		return true
	}
	s.addViewers()
	hasRunTasks := s.runTasks()
	s.pause.dropAbsentTabs(s.workbench)
	if s.awaitsFrame {
		s.isHeld, s.pause.steps = true, 0
	}
	if len(s.viewers) > 0 {
		now := time.Now()
		if s.dropViewers(func(v *viewer) bool { return !v.page.isPresent(now) }); len(s.viewers) > 0 {
			s.report(now, hasRunTasks, false)
		}
	}
	run = !s.pause.isOn() || s.pause.steps > 0
	s.holdsFrame.Store(!run)
	if s.awaitsFrame = run; run && len(s.viewers) > 0 {
		s.frameBegan = time.Now()
		s.profiler.beforeFrame(s)
	}
	return run
}

// breakFor pauses at a breakpoint.
func (s *system) breakFor(v *viewer) {
	s.pause.holdFor(v.page)
	s.pause.steps = 0
}

func (s *system) afterFrame() {
	s.awaitsFrame, s.isHeld, s.pause.steps = false, false, max(s.pause.steps-1, 0)
	if len(s.viewers) == 0 {
		return
	}
	now := time.Now()
	if took := now.Sub(s.frameBegan); !s.profiler.afterFrame(s) {
		s.frames = frameTimes{s.frames.count + 1, s.frames.total + took, max(s.frames.longest, took)}
		s.survey.earn(took)
	}
	s.report(now, s.pause.isOn(), true)
}

// report sends each page what is new to it. With isUrgent, that includes the figures.
func (s *system) report(now time.Time, isUrgent, hasRun bool) {
	s.survey.goOn(s, now)
	isDue := isUrgent || now.Sub(s.statusSent) >= statusInterval
	selected := s.selected.Swap(nil)
	for _, v := range s.viewers {
		v.selected = cmp.Or(selected, v.selected)
		v.look(hasRun || isDue)
		isDue = isDue || v.next.Hits != nil
	}
	var figures *status
	if isDue {
		figures, s.statusSent, s.frames = s.status(), now, frameTimes{}
	}
	for _, v := range s.viewers {
		v.send(figures)
	}
}

func (s *system) status() *status {
	stats := s.bt.Stats()
	return &status{
		Time: seconds(s.bt.Now()), IsPaused: s.pause.isOn(), IsHeld: s.isHeld,
		MeanFrame: s.frames.total.Seconds() / float64(max(s.frames.count, 1)), LongestFrame: s.frames.longest.Seconds(),
		Agents: stats.Agents, Ticked: stats.Ticked, PutOff: stats.PutOff,
		HeapUsed: stats.Heap.UsedBytes, HeapPeak: stats.Heap.PeakBytes, HeapTotal: stats.Heap.TotalBytes,
	}
}

func (s *system) addViewers() {
	if !s.hasNewPage.Load() {
		return
	}
	s.hasNewPage.Store(false)
	for _, p := range s.workbench.pagesOf(s) {
		if s.viewerOf(p) == nil {
			s.viewers, s.statusSent = append(s.viewers, newViewer(s, p)), time.Time{}
			s.outcomes.start(s)
		}
	}
}

func (s *system) viewerOf(p *page) *viewer {
	return find(s.viewers, func(v *viewer) bool { return v.page == p })
}

// dropViewers undoes all that some pages have asked for, but a pause. After the last, only the errors are kept.
func (s *system) dropViewers(isGone func(*viewer) bool) {
	s.viewers = slices.DeleteFunc(s.viewers, func(v *viewer) bool {
		if !isGone(v) {
			return false
		}
		v.close()
		return true
	})
	if len(s.viewers) == 0 {
		s.profiler.stop(s)
		s.outcomes.stop()
		s.catalog, s.survey = catalog{}, survey{}
	}
}
