package btxml_test

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/internal/race"
)

// numbered repeats a format n times, with the count for its %[1]d.
func numbered(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format+"%.0[2]s", i, "")
	}
	return all.String()
}

func repeated(n int, element string) string { return seq(strings.Repeat(element, n)) }
func nested(n int, open, body, end string) string {
	return strings.Repeat(open, n) + body + strings.Repeat(end, n)
}

func withModel(body, model string) string {
	return `<root BTCPP_format="4"><BehaviorTree ID="Main">` + body + `</BehaviorTree><TreeNodesModel>` + model + `</TreeNodesModel></root>`
}

func withVariables(trees, variables int) string {
	return named + ok + numbered(trees, sub("T%[1]d")+ok) + "</BehaviorTree><Vocabulary>" +
		numbered(variables, `<Variable name="v%[1]d" type="bool"/>`) + "</Vocabulary></root>"
}

const (
	ok    = "<AlwaysSuccess/>"
	named = `<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">`
	end   = "</BehaviorTree></root>"
)

// costlyFiles each make much of one kind of work. At a size of 1,000 each is near a limit on what is read.
var costlyFiles = map[string]func(size int) string{
	"leaves":       func(n int) string { return repeated(65*n, ok) },
	"ports":        func(n int) string { return seq(numbered(60*n, `<Move to="1;2" steps="{n%[1]d}"/>`)) },
	"shared ports": func(n int) string { return repeated(65*n, `<Move to="1;2" steps="{n}"/>`) },
	"deep": func(n int) string {
		return nested(490, "<ReactiveSequence>"+check("got > 0"), repeated(60*n, wait), "</ReactiveSequence>")
	},
	"machines": func(n int) string {
		return nested(240, `<StateMachine><State name="a">`, repeated(60*n, wait), "</State></StateMachine>")
	},
	"attributes": func(n int) string { return repeated(n, "<AlwaysSuccess "+numbered(490, `_a%[1]d="1" `)+"/>") },
	"ampersands": func(n int) string { return `<Log message="` + strings.Repeat("&", 16_000*n) + `"/>` },
	"comments":   func(n int) string { return ok + strings.Repeat("<!---->x", 2000*n) },
	"element name": func(n int) string {
		return "<" + strings.Repeat("é", 8000*n) + " " + numbered(400, `a%[1]d="1" `) + "/>"
	},
	"attribute name": func(n int) string { return `<Sleep ` + strings.Repeat("aB", 8000*n) + `="1"/>` },
	"stray text":     func(n int) string { return seq(ok + strings.Repeat("1/>", 5000*n)) },
	"literal on an output": func(n int) string {
		return `<LoopInt queue="1" value="` + strings.Repeat("1+", 8000*n) + `">` + ok + `</LoopInt>`
	},
	"field name": func(n int) string {
		return named + ok + `</BehaviorTree><Vocabulary><Type name="T" kind="struct"><Field type="bool" name="` +
			strings.Repeat("aB", 8000*n) + `"/></Type></Vocabulary></root>`
	},
	"stored list": func(n int) string {
		return `<SubTree ID="A" q="` + strings.Repeat("a;", 1500*n) + `"/>` + sub("A") + `<ForEach items="{q}" into="{s}">` + ok + `</ForEach>`
	},
	"subtree name": func(n int) string {
		return `<SubTree ID="A" name="` + strings.Repeat("x", 200*n) + `"/>` + sub("A") + repeated(150, `<SubTree ID="B"/>`) +
			sub("B") + repeated(150, `<SubTree ID="C"/>`) + sub("C") + ok
	},
	"variables under a name": func(n int) string {
		return `<SubTree ID="A" name="` + strings.Repeat("x", 200*n) + `"/>` + sub("A") + repeated(10_000, `<SubTree ID="B"/>`) + sub("B") + run("b := true")
	},
	"tree ID": func(n int) string {
		id := strings.Repeat("x", 4000*n)
		return doubling(13, `<SubTree ID="`+id+`" name="a"/>`) + sub(id) + ok
	},
	"label over mistakes": func(n int) string {
		return `<Sequence name="` + strings.Repeat("x", 4000*n) + `">` + strings.Repeat(`<Chance probability="2">`+ok+`</Chance>`, 30*n) + `</Sequence>`
	},
	"unused scripts": func(n int) string {
		return named + ok + sub("Unused") + repeated(n, run("a = "+strings.Repeat("a+", 8000)+"1")) + end
	},
	"broken scripts": func(n int) string { return repeated(n, run(strings.Repeat("1+", 8000))) },
	"used scripts":   func(n int) string { return repeated(n/2, run("got = "+strings.Repeat("got+", 4000)+"1")) },
	"shared script": func(n int) string {
		return repeated(n/2, `<SubTree ID="A"/>`) + sub("A") + run("got = "+strings.Repeat("got+", 4000)+"1")
	},
	"small scripts": func(n int) string { return repeated(60*n, run("got += 1")) },
	"fields":        func(n int) string { return repeated(n/2, `<Move to="{p}"/>`+check(strings.Repeat("p.x+", 4000)+"1")) },
	"chain of types": func(n int) string {
		return repeated(n/2, `<SubTree ID="A"/>`) + sub("A") + run("v0 := 1.5;"+numbered(1000, "v%[1]d:=v%[1]d;")+numbered(300, "w%[1]d:=v%[1]d;"))
	},
	"stored literals": func(n int) string {
		return seq(numbered(30*n, `<SetBlackboard output_key="n" value="%[1]d"/><Log message="{n}" _skipIf="n > 1"/>`))
	},
	"list": func(n int) string {
		return `<LoopInt queue="` + strings.Repeat("1;", 4000*n) + `">` + ok + `</LoopInt>`
	},
	"untyped list": func(n int) string {
		return `<ForEach into="{n}" items="` + strings.Repeat("1;", 4000*n) + `">` + ok + `</ForEach>`
	},
	"log values": func(n int) string { return `<Log message="m" values="` + strings.Repeat("got;", 2000*n) + `"/>` },
	"transitions": func(n int) string {
		return machine(`when="`+strings.Repeat("1&amp;1->a;", 1000*n)+`"`, state("a", "", ok))
	},
	"from any state": func(n int) string {
		return machine(`when="`+numbered(10*n, "got==%[1]d->s%[1]d;")+`"`, numbered(10*n, state("s%[1]d", "", ok)))
	},
	"cases": func(n int) string {
		return "<Priority>" + numbered(30*n, `<Case if="got==%[1]d">`+wait+"</Case>") + "</Priority>"
	},
	"reactive flows around a long sequence": func(n int) string {
		return strings.Repeat("<ReactiveSequence>", 20*n) + seq(strings.Repeat(ok, 1000*n)) + strings.Repeat(wait+"</ReactiveSequence>", 20*n)
	},
	"reactive leaves": func(n int) string {
		return "<ReactiveSequence>" + strings.Repeat(check("got")+wait, 30*n) + "</ReactiveSequence>"
	},
	"unknown nodes": func(n int) string {
		return withModel(seq(numbered(n, "<old_behaviour_of_villager_%04[1]d/>")), numbered(100*n, `<Action ID="new_behaviour_of_villager_%04[1]d"/>`))
	},
	"unknown variables": func(n int) string {
		return seq(numbered(30*n, run("long_name_of_a_variable_%[1]d := long_name_of_a_variable_x_%[1]d")))
	},
	"missing trees": func(n int) string {
		return named + seq(numbered(60*n, `<SubTree ID="old_behaviour_of_villager_%04[1]d"/>`)) + numbered(60*n, sub("new_behaviour_of_villager_%04[1]d")+ok) + end
	},
	"trees": func(n int) string { return named + ok + numbered(150*n, sub("T%[1]d")+ok) + end },
	"tree chain": func(n int) string {
		return `<SubTree ID="T0"/>` + numbered(100*n, sub("T%[1]d")+`<SubTree ID="T%[1]d0"/>`)
	},
	"model ports": func(n int) string {
		return withModel(repeated(10, `<N p1="1" x="1"/>`), `<Action ID="N">`+numbered(100*n, `<input_port name="p%[1]d" default="1"/>`)+"</Action>")
	},
	"defaults": func(n int) string {
		return withModel(repeated(10*n, `<N p1="1" x="1"/>`), `<Action ID="N">`+numbered(200, `<input_port name="p%[1]d" default="1"/>`)+"</Action>")
	},
	"long default": func(n int) string {
		return withModel(repeated(60*n, `<N/>`), `<Action ID="N"><input_port name="p" type="double" default="`+strings.Repeat("0", 8000*n)+`"/></Action>`)
	},
	"vocabulary":               func(n int) string { return withVariables(10, 100*n) },
	"trees under a vocabulary": func(n int) string { return withVariables(10*n, 200) },
}

var loaders = map[string]func(fstest.MapFS) error{
	"Load": func(files fstest.MapFS) error {
		_, err := btxml.Load(files, "t.xml", game(), btxml.OnWarning(func(btxml.Warning) {}))
		return err
	},
	"Check": func(files fstest.MapFS) error { return btxml.Check(files, "t.xml") },
}

// megabytes returns how much f allocates, which bounds the memory that it needs.
func megabytes(t *testing.T, f func()) float64 {
	if race.IsDetected {
		t.Skip("the race detector empties sync.Pool at random, so regexp allocates twenty times what the loader does")
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc-before.TotalAlloc) / 1e6
}

func TestCostlyFilesCostInProportion(t *testing.T) {
	for name, text := range costlyFiles {
		small, large := file(text(2)), file(text(20))
		for _, verb := range quickOrLong([]string{"Load"}, []string{"Load", "Check"}) {
			load := loaders[verb]
			few, many := megabytes(t, func() { _ = load(small) }), megabytes(t, func() { _ = load(large) })
			if many > 15*few+10 || many > 512 {
				t.Errorf("%s, %s: ten times the file takes %.0f MB in place of %.0f", name, verb, many, few)
			}
		}
	}
}

// watchMemory raises peak to the megabytes that the process holds, every millisecond until it is stopped.
func watchMemory(peak *float64) (stop func()) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	ticker, done := time.NewTicker(time.Millisecond), make(chan bool)
	go func() {
		for {
			metrics.Read(samples)
			*peak = max(*peak, float64(samples[0].Value.Uint64()-samples[1].Value.Uint64())/1e6)
			select {
			case <-ticker.C:
			case <-done:
				return
			}
		}
	}()
	return func() {
		done <- true
		ticker.Stop()
	}
}

// BenchmarkCostlyFiles shows that any file loads or is refused within 2 seconds and 512 MB.
func BenchmarkCostlyFiles(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(costlyFiles)) {
		for _, size := range []int{10, 30, 100, 300, 1000} {
			for _, verb := range []string{"Load", "Check"} {
				b.Run(fmt.Sprintf("%s/%d/%s", name, size, verb), func(b *testing.B) {
					files, refused, peak := file(costlyFiles[name](size)), 0.0, 0.0
					for b.Loop() {
						b.StopTimer()
						debug.FreeOSMemory()
						stop := watchMemory(&peak)
						b.StartTimer()
						if loaders[verb](files) != nil {
							refused = 1
						}
						stop()
					}
					b.ReportMetric(peak, "peak-MB")
					b.ReportMetric(float64(len(files["t.xml"].Data))/1e6, "file-MB")
					b.ReportMetric(refused, "refused")
				})
			}
		}
	}
}
