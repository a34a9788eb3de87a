package inspector

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/plugin/workbench"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

// A page is a workbench on the rig's system, as a browser would use it. It is tested from
// here because the workbench's own tests must build without Ebitengine.
type page struct {
	rig        *rig
	bench      *workbench.Workbench
	commandURL string

	mutex    sync.Mutex
	received strings.Builder
}

func openPage(t *testing.T, r *rig) *page {
	t.Helper()
	bench, err := workbench.New(workbench.Options{})
	r.ok(err)
	bench.Attach("", r.bt)
	server := httptest.NewServer(bench)
	response, err := server.Client().Get(server.URL + "/events" + bench.URL())
	r.ok(err)
	t.Cleanup(func() { bench.Close(); _ = response.Body.Close(); server.Close() })

	var greeting struct{ Page string }
	lines := bufio.NewScanner(response.Body)
	for greeting.Page == "" && lines.Scan() {
		if data, isData := strings.CutPrefix(lines.Text(), "data: "); isData {
			r.ok(json.Unmarshal([]byte(data), &greeting))
		}
	}
	query := bench.URL() + "&page=" + greeting.Page
	p := &page{rig: r, bench: bench, commandURL: server.URL + "/command" + query}
	go func() {
		for lines.Scan() {
			p.mutex.Lock()
			p.received.Write(lines.Bytes())
			p.mutex.Unlock()
			post(server.URL+"/alive"+query, "")
		}
	}()
	return p
}

// post returns the status of the answer, or zero if there is none.
func post(url, body string) int {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		return 0
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func (p *page) runUntil(what string, isSo func() bool) {
	p.rig.tb.Helper()
	for deadline := time.Now().Add(time.Minute); !isSo(); time.Sleep(time.Millisecond) {
		if p.rig.run(1); time.Now().After(deadline) {
			p.rig.tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (p *page) do(command string) {
	p.rig.tb.Helper()
	status := make(chan int, 1)
	go func() { status <- post(p.commandURL, command) }()
	p.runUntil(command, func() bool { return len(status) > 0 })
	p.rig.want(command+" to succeed", <-status == http.StatusOK)
}

// await runs the game until the page has received a match, and then forgets all that it has received.
func (p *page) await(pattern string) {
	p.rig.tb.Helper()
	wanted := regexp.MustCompile(pattern)
	p.runUntil(pattern, func() bool {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		isFound := wanted.MatchString(p.received.String())
		if isFound {
			p.received.Reset()
		}
		return isFound
	})
}

func TestTheGameTheInspectorAndTheWorkbenchObserveOneAgent(t *testing.T) {
	const gameRecords, fleeStarts = 3, `"kind":"start","node":"\w+:3"`
	for _, workers := range []int{0, 2} {
		t.Run(fmt.Sprint("workers=", workers), func(t *testing.T) {
			r, brain := newRig(t, systems.Config{Workers: workers}), sheep()
			agent, game, flights := r.spawn(brain), r.bt.Probe(), 0
			r.ok(agent.Watch(gameRecords))
			game.Profile(true)
			game.OnStart(func(_ donburi.Entity, node tree.NodeRef) {
				if node.Name() == "Flee" {
					flights++
				}
			})
			gameHasSeen := func(wantFlights int) {
				t.Helper()
				snapshot, err := agent.Inspect()
				r.ok(err)
				history := snapshot.History
				r.want("the game's OnStart", flights == wantFlights)
				r.want("the game's history", len(history) == gameRecords && snapshot.Latest[brain.Node(3)].Status == tree.Running)
				r.want("the game's profile of every frame", game.Costs(brain)[2].Ticks == r.ran)
			}
			scare := func() {
				r.ok(scared.Write(agent, false))
				r.run(1)
				r.ok(scared.Write(agent, true))
			}

			r.Select(agent.Entity())
			r.run(1)
			r.clickGutter("Flee")
			r.click("Crowd")
			r.click("Profile")
			unprofiled := r.ran - r.probe.Costs(brain)[2].Ticks
			p := openPage(t, r)
			p.do(fmt.Sprintf(`{"do":"watch","agent":%d}`, agent.Entity().Id()))
			p.do(`{"do":"costs","on":true}`)
			p.await(`"costs":\[`)
			scare()
			r.want("a break", r.run(3) == 1)
			r.shows("Break at Flee", "Started Flee", "Aborted Graze")
			r.want("a longer history than the game's", len(r.subject.snapshot.History) > gameRecords)
			r.want("the panel's profile of every frame", r.probe.Costs(brain)[2].Ticks == r.ran-unprofiled)
			p.await(fleeStarts)
			gameHasSeen(1)

			r.SetOpen(false)
			scare()
			p.await(fleeStarts)
			gameHasSeen(2)

			r.SetOpen(true)
			p.bench.Close()
			scare()
			r.want("a break without the workbench", r.run(3) == 1)
			gameHasSeen(3)

			r.ok(agent.Watch(0))
			game.Profile(false)
			game.OnStart(nil)
			r.click("Resume")
			scare()
			r.want("a break without the game's probe", r.run(3) == 1)
			r.shows("Break at Flee", "Started Flee")
		})
	}
}
