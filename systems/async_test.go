package systems_test

import (
	"context"
	"errors"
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
