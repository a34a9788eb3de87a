package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/bench/engines"
	"github.com/kaiware-bt/kaiware/bench/harness"
	"github.com/kaiware-bt/kaiware/bench/workload"
	"github.com/kaiware-bt/kaiware/plugin/workbench"
	"github.com/kaiware-bt/kaiware/systems"
)

// BenchmarkWorkbench times one crowd of 100,000 in turns: without a workbench, with one, and with a page
// that shows the crowd and watches two agents. It reports how much longer a frame takes, as the median
// over the rounds, each of which is one operation.
func BenchmarkWorkbench(b *testing.B) {
	for _, name := range []string{"guard", "sentry", "priority", "wrapped", "squad", "decide", "asleep"} {
		b.Run(name, func(b *testing.B) {
			w, err := workload.Named(name)
			must(b, err)
			run, err := harness.Start(engines.All()[slices.IndexFunc(engines.All(), func(e harness.Engine) bool { return e.Name == "kaiware" })], w, 100_000)
			must(b, err)
			timed := func() float64 {
				runtime.GC() // of the garbage of attaching and closing
				must(b, run.Advance(2))
				began := time.Now()
				must(b, run.Advance(8))
				return time.Since(began).Seconds() / 8
			}
			var frames, attached, open []float64
			for before := timed(); b.Loop(); {
				bench, err := workbench.Serve(workbench.Options{Addr: ":0"}, systems.From(run.Crowd.World))
				must(b, err)
				withoutPage := timed()
				for opened := openPage(bench.URL(), 1, 2); ; must(b, run.Advance(1)) {
					if len(opened) > 0 {
						must(b, <-opened)
						break
					}
				}
				withPage := timed()
				bench.Close()
				after := timed()
				plain := (before + after) / 2
				frames, attached, open, before = append(frames, plain), append(attached, withoutPage/plain), append(open, withPage/plain), after
			}
			must(b, run.Check())
			b.ReportMetric(1000*middle(frames), "ms/frame")
			b.ReportMetric(100*(middle(attached)-1), "%attached")
			b.ReportMetric(100*(middle(open)-1), "%page")
		})
	}
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// openPage does what a browser does, and says when it is watching the agents.
func openPage(url string, agents ...int) <-chan error {
	opened := make(chan error, 1)
	go func() {
		events, err := http.Get(strings.Replace(url, "?", "events?", 1))
		if err != nil {
			opened <- err
			return
		}
		defer events.Body.Close() //nolint:errcheck // it is only read
		stream := bufio.NewReader(events.Body)
		_, _ = stream.ReadString('{')
		line, _ := stream.ReadString('\n')
		var hello struct{ Page string }
		err = json.Unmarshal([]byte("{"+line), &hello)
		for _, agent := range agents {
			if err == nil {
				err = post(strings.Replace(url, "?", "command?", 1)+"&page="+hello.Page, fmt.Sprintf(`{"do":"watch","agent":%d}`, agent))
			}
		}
		opened <- err
		_, _ = io.Copy(io.Discard, stream)
	}()
	return opened
}

func post(url, body string) error {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		return err
	}
	if err = response.Body.Close(); response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", body, response.Status)
	}
	return err
}
