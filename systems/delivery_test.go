package systems_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestOnlyTheLatestOfAnEventWaits(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawn("a", together(r.listener(), act(func(c *tree.Context) { ping.Send(c.Self(), 7) })).Uses(ping.KeepLatest(), pong)))
	for n := range 100 {
		ping.Send(a, n)
		if n == 50 {
			pong.Send(a, "between")
		}
	}
	snapshot, err := a.Inspect()
	r.ok(err)
	equal(t, "queue", fmt.Sprint(snapshot.Queue), "[{pong between} {ping 99}]")
	r.play("a<99")
	r.play("a<7") // sent during that tick, which keeps what had arrived
}

func TestAnUrgentEventGetsThroughAFullQueueAndAnInterval(t *testing.T) {
	for _, workers := range []int{0, 2} {
		shared := tree.MustCompile(tree.Sequence(tree.WaitForEvent(pong.Urgent()), waiting), ping, tree.QueueLimit(100))
		full := 0
		r := newRoom(t, systems.Config{Workers: workers, HeapBytes: systems.HeapFor(shared, 20), OnError: func(err error) {
			mentions(t, err, "queue is full")
			full++
		}})
		var a tree.Agent
		for range 20 {
			a = r.Agent(r.spawnOn("", shared))
		}
		r.Step(frame)
		r.ok(a.SetInterval(1000))
		for range 101 {
			ping.Send(r.Everyone(), 0)
		}
		for range 100 {
			pong.Send(r.Everyone(), "")
		}
		equal(t, "events that were missed", full, 20)
		r.ok(r.RestoreAll(bytes.NewReader(r.saveAll())))
		r.Step(frame)
		equal(t, "running", strings.Contains(a.Running()[0], "WaitForEvent"), false)
	}
	_, err := tree.Compile(waiting, ping.Urgent(), tree.QueueLimit(30_001))
	mentions(t, err, "1 to 30000")
}

func TestAnUrgentEventGoesFirstUnderABudget(t *testing.T) {
	r := newRoom(t, systems.Config{TickBudget: 1})
	all := r.spawnAll("a b c d", r.ticker(nil).Uses(ping.Urgent()))
	r.play("a")
	ping.Send(r.Agent(all[3]), 0)
	for _, name := range strings.Fields("d b c") {
		r.play(name)
	}
}

func TestStaggeredServicesSpreadOutAndHoldTheirRate(t *testing.T) {
	const agents, interval, seconds = 2000, 100 * time.Millisecond, 3
	for _, rate := range []time.Duration{24, 60, 144} {
		for name, child := range map[string]tree.Node{"long": waiting, "restarting": tree.AlwaysSuccess()} {
			r, calls, total := newRoom(t, systems.Config{}), []int{}, time.Duration(0)
			populate(r.world, agents, tree.MustCompile(tree.StaggeredService("Look", interval, func(_ *tree.Context, elapsed time.Duration) {
				calls[len(calls)-1]++
				total += elapsed
			}, child)))
			sum := 0
			for range seconds * rate {
				calls = append(calls, 0)
				r.Step(time.Second / rate)
				sum += calls[len(calls)-1]
			}
			what, even := fmt.Sprint(name, " at ", int(rate), " Hz: "), agents*10/int(rate)
			equal(t, what+"calls", sum, agents*seconds*10)
			equal(t, fmt.Sprint(what, "at most ", slices.Max(calls), " a frame is near ", even), slices.Max(calls) < even*13/10, true)
			equal(t, fmt.Sprint(what, "elapsed adds up to ", total/agents), (seconds*time.Second-total/agents) < interval && total/agents <= seconds*time.Second, true)
		}
	}
}

func TestLogWritesToSlogAndTheHistory(t *testing.T) {
	var out bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&out, nil)))
	for _, workers := range []int{0, 2} {
		out.Reset()
		r := newRoom(t, systems.Config{Workers: workers})
		all := r.spawnAll("a b", tree.Sequence(tree.Log(slog.LevelDebug, "quiet"), tree.Log(slog.LevelWarn, "out of\nreach", ammo.With(3)), waiting))
		r.ok(r.Agent(all[0]).Watch(20))
		r.Step(time.Second)
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")
		equal(t, "lines", len(lines), 2)
		_, rest, _ := strings.Cut(lines[1], " ")
		equal(t, "line", rest, fmt.Sprintf(`level=WARN msg="out of\nreach" entity=%q node=Sequence/Log[1] game_time=1s ammo=3`, all[1].Entity().String()))
		snapshot, err := r.Agent(all[0]).Inspect()
		r.ok(err)
		messages := ""
		for _, record := range snapshot.History {
			messages += record.Message
		}
		equal(t, "history", messages, "quietout of\nreach ammo=3")
	}
}

func TestTheLatestTakesTheEarlierOnesPlaceInAFullQueue(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawnOn("a", tree.MustCompile(r.listener(), ping.KeepLatest(), pong.Urgent(), tree.QueueLimit(1))))
	ping.Send(a, 1)
	pong.Send(a, "")
	ping.Send(a, 2)
	r.play("a<2")
}

func TestAGraftSaysHowAnEventOfItsHostIsDelivered(t *testing.T) {
	r := newRoom(t, systems.Config{})
	a := r.Agent(r.spawnOn("a", tree.MustCompile(tree.Graft("use"), ping, tree.QueueLimit(1))))
	r.ok(a.Graft("use", tree.MustCompile(tree.Repeat(tree.Forever, r.listener()), ping.Urgent().KeepLatest())))
	r.play("")
	r.ok(a.SetInterval(1000))
	for n := range 3 {
		ping.Send(a, 0)
		ping.Send(a, n)
		r.play(fmt.Sprint("a<", n))
	}
}

func TestUrgentEventsStarveNobodyUnderABudget(t *testing.T) {
	for _, workers := range []int{0, 2} {
		for every, want := range map[int]string{1: "a b c a b c a b c a b c", 4: "a b c d a b c e a b c f"} {
			r := newRoom(t, systems.Config{TickBudget: 1, Workers: workers})
			all := r.spawnAll("a b c d e f", act(func(c *tree.Context) { r.later(c, "") }).Uses(ping.Urgent().KeepLatest()))
			for i := range 12 {
				for _, e := range all[:3] {
					if i%every == 0 {
						ping.Send(r.Agent(e), 0)
					}
				}
				r.Step(frame)
			}
			r.expect(want)
		}
	}
}

func TestAServiceThatLosesItsRhythmInAPatchIsToldATrueTime(t *testing.T) {
	const step = 100 * time.Millisecond
	r, longest := newRoom(t, systems.Config{}), time.Duration(0)
	look := func(name string, child tree.Node) tree.Node {
		return tree.StaggeredService(name, time.Second, func(_ *tree.Context, elapsed time.Duration) { longest = max(longest, elapsed) }, child)
	}
	hold := func(id string) tree.Node { return holder[int](nil).WithID(id) }
	current := tree.MustCompile(look("Look", hold("x")))
	r.spawnOn("a", current)
	for _, root := range []tree.Node{look("Look", hold("x")), look("Peek", hold("y")), look("Look", tree.Sleep(time.Hour)), look("", hold("z")), hold("z"), look("Look", hold("z")), waiting} {
		patched := tree.MustCompile(root)
		for range 30 {
			r.Step(step)
		}
		for _, loss := range tree.Diff(current, patched) {
			equal(t, fmt.Sprint(loss, " is of a memory"), loss.Kind == tree.LostMemory, false)
		}
		r.ok(r.Migrate(current, patched))
		current = patched
	}
	equal(t, fmt.Sprint(longest, " is within a step of the interval"), (longest-time.Second).Abs() <= step, true)
}
