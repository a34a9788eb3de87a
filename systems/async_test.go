package systems_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A synctest bubble fails if a goroutine outlives it, so these also test for leaks.

func (r *room) async(work func(context.Context, string) (string, error)) tree.Node {
	return tree.Async("Path", tree.AsyncHooks[string, string]{
		Prepare: func(c *tree.Context) string { return nameOf.GetValue(c.Entry()) },
		Work:    work,
		Finish:  func(c *tree.Context, out string, _ error) tree.Status { r.note(c, ":"+out); return tree.Success },
	})
}

func TestAsyncDeliversItsResultOnTheTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, release := newRoom(t, systems.Config{}), make(chan struct{})
		a := r.spawn("a", r.async(func(_ context.Context, in string) (string, error) { <-release; return in + "!", nil }))
		b := r.spawn("b", tree.Async("Fail", tree.AsyncHooks[int, int]{
			Work: func(context.Context, int) (int, error) { <-release; return 0, errPlanned },
		}))
		r.play("")
		r.play("")
		close(release)
		synctest.Wait()
		r.expect("")
		r.play("a:a!")
		equal(t, "a", r.Agent(a).Status(), tree.Success)
		equal(t, "b", r.Agent(b).Status(), tree.Failure)
	})
}

func TestAsyncIsCanceledWhateverEndsIt(t *testing.T) {
	for name, end := range map[string]func(*room, *donburi.Entry){
		"abort":    func(r *room, e *donburi.Entry) { r.Agent(e).Abort() },
		"removal":  func(_ *room, a *donburi.Entry) { a.Remove() },
		"close":    func(r *room, _ *donburi.Entry) { r.Close() },
		"timeout":  func(r *room, _ *donburi.Entry) { r.Step(time.Hour) },
		"new tree": func(r *room, a *donburi.Entry) { components.BTAgent.Get(a).Tree = nil; r.Step(frame) },
	} {
		synctest.Test(t, func(t *testing.T) {
			r, canceled := newRoom(t, systems.Config{}), make(chan struct{}, 1)
			a := r.spawn("a", tree.Timeout(time.Hour, r.async(func(ctx context.Context, _ string) (string, error) {
				<-ctx.Done()
				canceled <- struct{}{}
				return "late", nil
			})))
			r.play("")
			end(r, a)
			synctest.Wait()
			equal(t, "cancellations by "+name, len(canceled), 1)
			r.expect("")
		})
	}
}

func TestAsyncPanicIsReportedAndSteersNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRoom(t, systems.Config{})
		a := r.spawn("a", tree.Fallback(r.async(func(context.Context, string) (string, error) { panic(errPlanned) }), r.ticker(nil)))
		r.play("")
		synctest.Wait()
		r.play("")
		equal(t, "is the panic", errors.Is(r.takeError("Path[0]", "in Work", "async_test.go"), errPlanned), true)
		equal(t, "status", r.Agent(a).Status(), tree.Aborted)
	})
}

// slowWork notes the order in which its calls begin. Each ends when it is released.
type slowWork struct {
	began   chan string
	release chan struct{}
}

func newSlowWork() slowWork { return slowWork{make(chan string, 1000), make(chan struct{})} }

func (w slowWork) do(ctx context.Context, name string) (string, error) {
	w.began <- name
	select {
	case <-w.release:
	case <-ctx.Done():
	}
	return name, nil
}

func TestAsyncWorkBeyondTheLimitWaitsInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, work := newRoom(t, systems.Config{}), newSlowWork()
		brain := tree.MustCompile(tree.Sequence(r.async(work.do), tree.Sleep(time.Hour)))
		var agents []*donburi.Entry
		for i := range 70 {
			agents = append(agents, r.spawnOn(strconv.Itoa(i), brain))
		}
		r.Step(frame)
		synctest.Wait()
		equal(t, "calls at once", len(work.began), 64)
		for range 64 {
			<-work.began
		}
		agents[65].Remove() // whose work never starts
		for _, want := range []string{"64", "66", "67"} {
			work.release <- struct{}{}
			synctest.Wait()
			equal(t, "the next call", <-work.began, want)
			equal(t, "further calls", len(work.began), 0)
		}
	})
}

func TestAQueueOfAsyncWorkThatStandsStillIsReportedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, work := newRoom(t, systems.Config{AsyncLimit: 1}), newSlowWork()
		r.spawn("a", r.async(work.do))
		r.spawn("b", r.async(work.do))
		for second := range 20 {
			if r.Step(frame); second == 5 {
				_ = r.takeError("the work of 1 Async nodes is stuck", "Config.AsyncLimit")
			}
			equal(t, "errors", len(r.errs), 0)
			time.Sleep(time.Second)
		}
	})
}

func TestAsyncFramesMakeARunRepeatable(t *testing.T) {
	for _, workers := range []int{0, 1, 3} {
		synctest.Test(t, func(t *testing.T) {
			r := newRoom(t, systems.Config{AsyncFrames: 3, AsyncLimit: 2, Workers: workers})
			var mutex sync.Mutex
			finishes := map[tree.Time]int{}
			brain := tree.MustCompile(tree.Async("Path", tree.AsyncHooks[time.Duration, int]{
				Prepare: func(c *tree.Context) time.Duration { return time.Duration(c.Rand().IntN(3)) * time.Minute },
				Work:    func(_ context.Context, d time.Duration) (int, error) { time.Sleep(d); return 0, nil },
				Finish: func(c *tree.Context, _ int, _ error) tree.Status {
					mutex.Lock()
					defer mutex.Unlock()
					finishes[c.Now()]++
					return tree.Success
				},
			}))
			for range 300 {
				r.spawnOn("a", brain)
			}
			for range 8 {
				r.Step(1)
			}
			equal(t, "finishes by time", fmt.Sprint(finishes), fmt.Sprint(map[tree.Time]int{4: 300, 8: 300}))
		})
	}
}

func TestAFrameWaitsForEndlessWorkOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, work, start := newRoom(t, systems.Config{AsyncFrames: 1, AsyncWait: time.Second}), newSlowWork(), time.Now()
		r.spawn("a", r.async(work.do))
		for range 10 {
			r.play("")
		}
		equal(t, "the wait", time.Since(start), time.Second)
		close(work.release)
		synctest.Wait()
		r.play("a:a")
	})
}
