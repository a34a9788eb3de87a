package btxml_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func TestNodesKnowTheirElementsAndTestsTheirReads(t *testing.T) {
	r := btxml.NewRegistry()
	btxml.Sensor(r, "gap", func(*tree.Context) float64 { return 7 })
	loaded, err := btxml.Load(fstest.MapFS{"wolf.xml": {Data: []byte(`<root BTCPP_format="4"><BehaviorTree ID="Wolf">
<Priority>
  <Case if="gap &lt; reach"><SetBlackboard output_key="reach" value="5" _skipIf="false"/></Case>
  <Sleep msec="9000"/>
</Priority></BehaviorTree></root>`)}}, "wolf.xml", r)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for i := range loaded.Len() {
		n := loaded.Node(i)
		got = append(got, fmt.Sprintf("%s %v:%d %v %v", n.Name(), n.Source(), n.Source().Column, n.Source().Attributes, n.IsTest()))
	}
	want := []string{
		"Priority wolf.xml:2:1 [] false",
		"Case wolf.xml:3:3 [{if gap < reach}] true",
		"Guarded :0 [] true",
		"SetBlackboard wolf.xml:3:29 [{output_key reach} {value 5} {_skipIf false}] false",
		"Otherwise :0 [] false",
		"Sleep wolf.xml:4:3 [{msec 9000}] false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}

	h := bttest.New(t, loaded)
	trace, err := h.Agent().Trace()
	if err != nil {
		t.Fatal(err)
	}
	h.System().Step(time.Second)
	if reads := fmt.Sprint(trace.Take()[1].Reads); reads != "[{gap 7} {reach 0}]" {
		t.Errorf("the Case read %s", reads)
	}
}
