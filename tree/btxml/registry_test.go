package btxml_test

import (
	"encoding/xml"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

// reading returns what a port of type T reads from an attribute, or the error.
func reading[T any](t *testing.T, value string) string {
	t.Helper()
	r, result := game(), ""
	btxml.Action(r, "Read", func(p struct{ V btxml.In[T] }) tree.Node {
		return tree.Script(func(c *tree.Context) { result = fmt.Sprint(p.V.Get(c), " ", p.V.IsSet()) })
	})
	loaded, err := btxml.Load(file(`<Read v="`+value+`"/>`), "t.xml", r)
	if err != nil {
		return err.Error()
	}
	unwatched(t, loaded).Tick()
	return result
}

func TestLiteralsOfEachType(t *testing.T) {
	for _, c := range [][2]string{
		{reading[int](t, " 010 "), "10 true"},
		{reading[int](t, "-0x1F"), "-31 true"},
		{reading[int](t, ""), "0 false"},
		{reading[int](t, "1.5"), "write a whole number"},
		{reading[int8](t, "128"), "out of range"},
		{reading[uint](t, "-1"), "not negative"},
		{reading[float64](t, "1e3"), "1000 true"},
		{reading[float64](t, "1,5"), "such as 1.5"},
		{reading[float64](t, "NaN"), "such as 1.5"},
		{reading[float32](t, "{seven}"), "7 true"},
		{reading[bool](t, "False"), "false true"},
		{reading[bool](t, "yes"), "write true or false"},
		{reading[string](t, " a "), " a  true"},
		{reading[string](t, "{seven}"), "7 true"},
		{reading[string](t, "{mood}"), "Angry true"},
		{reading[bool](t, "{seven}"), "that of {seven} is int (from the game); use another variable"},
		{reading[int](t, "2.0"), "2 true"},
		{reading[uint8](t, "1e2"), "100 true"},
		{reading[int](t, "2.0f"), "2 true"},
		{reading[int](t, "0x1f"), "31 true"},
		{reading[float64](t, "0.5f"), "0.5 true"},
		{reading[float32](t, "-2F"), "-2 true"},
		{reading[float64](t, "0x1f"), "31 true"},
		{reading[time.Duration](t, "0.5f"), "500µs true"},
		{reading[time.Duration](t, "1.5"), "1.5ms true"},
		{reading[time.Duration](t, "1.5s"), "1.5s true"},
		{reading[time.Duration](t, "{seven}"), "7ms true"},
		{reading[mood](t, "Angry"), "1 true"},
		{reading[mood](t, "1"), "1 true"},
		{reading[mood](t, "2"), "write one of Angry, Calm"},
		{reading[point](t, "1;2"), "{1 2} true"},
		{reading[netip.Addr](t, " 192.0.2.1"), "192.0.2.1 true"},
		{reading[[]int](t, "1; 2;"), "[1 2] true"},
		{reading[[]mood](t, "Angry;Calm"), "[1 0] true"},
		{reading[[]int](t, "1;;2"), "write a whole number"},
		{reading[map[int]int](t, "1"), "give a {variable}"},
	} {
		if !strings.HasSuffix(c[0], c[1]) {
			t.Errorf("got %q, want %q at its end", c[0], c[1])
		}
	}
}

func TestPortNamesAndDefaults(t *testing.T) {
	type ports struct {
		HTTPPort btxml.In[int]
		TargetID btxml.In[int]  `default:"20"`
		Renamed  btxml.In[int]  `port:"x" default:"{seven}"`
		Sum      btxml.Out[int] `default:"{got}"`
		Unused   btxml.Out[int]
	}
	r := game()
	btxml.Action(r, "Add", func(p ports) tree.Node {
		return tree.Script(func(c *tree.Context) {
			p.Sum.Set(c, p.HTTPPort.Get(c)+p.TargetID.Get(c)+p.Renamed.Get(c))
			p.Unused.Set(c, 1)
		})
	})
	leaves(t, r, `<Add/>`, got, 27)
	leaves(t, r, `<Add target_id="" sum=""/>`, got, 27)
	leaves(t, r, `<Add http_port="100" target_id="30" x="1"/>`, got, 131)
}

func TestOwnParentsReplaceGameNodes(t *testing.T) {
	r := game()
	btxml.Decorator(r, "Cooldown", func(_ struct{}, child tree.Node) tree.Node { return tree.Inverter(child) })
	btxml.Control(r, "Priority", func(_ struct{}, children []tree.Node) tree.Node { return children[len(children)-1] })
	leaves(t, r, `<Priority>`+set(1)+`<Cooldown _onFailure="got += 2">`+set(5)+`</Cooldown></Priority>`, got, 7)
	_, err := btxml.Load(file(`<Priority><Case if="true">`+wait+`</Case></Priority>`), "t.xml", r)
	if !strings.Contains(fmt.Sprint(err), "another node has replaced") {
		t.Errorf("got %v", err)
	}
}

func withPorts[P any](r *btxml.Registry) {
	btxml.Action(r, "N", func(P) tree.Node { return tree.AlwaysSuccess() })
}

func TestEachRegistrationMistakeIsNamed(t *testing.T) {
	type in = btxml.In[int]
	for want, register := range map[string]func(*btxml.Registry){
		"use a struct":      withPorts[int],
		"is not name or ID": withPorts[struct{ Name in }],
		"make it an In":     withPorts[struct{ N *in }],
		"second port":       withPorts[struct{ UP, Up in }],
		"the only one is": withPorts[struct {
			N in `port:",needed"`
		}],
		"drop one": withPorts[struct {
			N in `port:",required" default:"1"`
		}],
		"an output needs a variable": withPorts[struct {
			N btxml.Out[int] `default:"1"`
		}],
		"its function is nil":         func(r *btxml.Registry) { btxml.Action[struct{}](r, "N", nil) },
		"the zero Node":               func(r *btxml.Registry) { r.Condition("N", tree.Node{}) },
		"has no values":               func(r *btxml.Registry) { btxml.Enum(r, "E", map[string]uint8{}) },
		"is known already":            func(r *btxml.Registry) { btxml.Type[point](r, "Again", nil) },
		`"got" is registered twice`:   func(r *btxml.Registry) { btxml.Var(r, got) },
		`"alarm" is registered twice`: func(r *btxml.Registry) { btxml.Event(r, alarm) },
		`sensor "s": its function`:    func(r *btxml.Registry) { btxml.Sensor[int](r, "s", nil) },
		"is built in":                 func(r *btxml.Registry) { btxml.ScriptFunc(r, "alive", func(*tree.Context, int) int { return 0 }) },
		"no digit first":              func(r *btxml.Registry) { btxml.ScriptFunc(r, "a.b", func(*tree.Context, int) int { return 0 }) },
		`function "f" is nil`:         func(r *btxml.Registry) { btxml.ScriptFunc[int, int](r, "f", nil) },
		"n is not exported": func(r *btxml.Registry) {
			btxml.ScriptFunc(r, "f", func(_ *tree.Context, a struct{ n int }) int { return a.n })
		},
		"the file system is nil": func(r *btxml.Registry) { r.StandIns(btxml.Source{}, nil) },
		"has that name already":  func(r *btxml.Registry) { r.Action("SequenceStar", tree.AlwaysSuccess()) },
	} {
		r := game()
		register(r)
		_, loading := btxml.Load(file(wait), "t.xml", r)
		for _, err := range []error{loading, r.WriteModel(new(strings.Builder))} {
			if lines := linesOf(err); len(lines) != 1 || !strings.Contains(lines[0], want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestModelKeepsTextAsText(t *testing.T) {
	const text = "]]></input_port>\n<!-- \"é\" & 'b'"
	type words string
	r := btxml.NewRegistry()
	btxml.Type[words](r, text, nil)
	withPorts[struct {
		V btxml.In[words] `default:"]]></input_port>\n<!-- \"é\" & 'b'" doc:"]]></input_port>\n<!-- \"é\" & 'b'"`
	}](r)
	var written strings.Builder
	if err := r.WriteModel(&written); err != nil {
		t.Fatal(err)
	}
	type port struct {
		Type    string `xml:"type,attr"`
		Default string `xml:"default,attr"`
		Doc     string `xml:",chardata"`
	}
	var model struct {
		Ports []port `xml:"TreeNodesModel>Action>input_port"`
	}
	if err := xml.Unmarshal([]byte(written.String()), &model); err != nil {
		t.Fatal(err)
	}
	if want := (port{text, text, text}); !slices.Contains(model.Ports, want) {
		t.Errorf("got %q, want %q among them", model.Ports, want)
	}
	if err := btxml.Check(file(`<N v="x"/>`), "t.xml", btxml.Source{FS: file(written.String()), Name: "t.xml"}); err != nil {
		t.Error(err)
	}
}

func TestOnlyVersion4ModelsHaveTypes(t *testing.T) {
	const body = `><BehaviorTree ID="T"><Dig depth="deep" title="a"/></BehaviorTree><TreeNodesModel>
<Action ID="Dig"><input_port name="depth" type="float"/><inout_port name="title"/></Action></TreeNodesModel></root>`
	if err := btxml.Check(file("<root"+body), "t.xml"); err != nil {
		t.Error(err)
	}
	lines := linesOf(btxml.Check(file(`<root BTCPP_format="4"`+body), "t.xml"))
	if len(lines) != 1 || !strings.Contains(lines[0], `"deep" is not a valid float64`) {
		t.Errorf("got %q", lines)
	}
}
