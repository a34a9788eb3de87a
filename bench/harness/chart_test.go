package harness

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var measured = [][]Result{
	{{"guard", "query", 5, 1, 0, 0}, {"guard", "ours", 20, 4, 0, 0}, {"guard", "<b&c>", 500, 100, 0, 0}},
	{{"big", "query", 5, 1, 0, 0}, {"big", "ours", 10, 2, 0, 0}, {"big", "<b&c>", 5, 1, 0, 0}},
}

func TestChartHasOneLinearScaleAndItsLabels(t *testing.T) {
	var svg struct {
		Texts []string `xml:"text"`
		Rects []struct {
			Width float64 `xml:"width,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal(drawChart(small, "Z80 & co", measured), &svg); err != nil {
		t.Fatal(err)
	}
	var percents []float64
	for _, bar := range svg.Rects[1:] {
		percents = append(percents, float64(float32(100*bar.Width/plotWidth)))
	}
	if want := []float64{4, 100, 2, 1}; !slices.Equal(percents, want) {
		t.Errorf("the bars fill %v percent of the plot, want %v", percents, want)
	}
	texts := strings.Join(svg.Texts, "\n")
	for _, want := range []string{"<b&c>", "Z80 & co", "1000 agents", "in queries", "100.0 (25.0×)", "1.0 (0.5×)"} {
		if !strings.Contains(texts, want) {
			t.Errorf("the chart lacks %q among:\n%s", want, texts)
		}
	}
}

func TestTableHoldsEnginesAgainstTheFirst(t *testing.T) {
	var out strings.Builder
	if err := writeTable(&out, small, measured, true); err != nil {
		t.Fatal(err)
	}
	var column []string
	for _, cells := range tableCells(out.String()) {
		column = append(column, cells[4])
	}
	if got, want := strings.Join(column, " "), "time/ours 0.25 1.00 25.00 0.50 1.00 0.50"; got != want {
		t.Errorf("the column is %s, want %s", got, want)
	}
}

// uneven has an engine that is missing from a group.
var uneven = [][]Result{
	{{"guard", "query", 5, 1, 0, 0}, {"guard", "kaiware", 20, 4, 0, 0}, {"guard", "machine", 40, 8, 0, 0}},
	{{"priority", "query", 5, 1, 0, 0}, {"priority", "machine", 60, 12, 0, 0}},
}

func TestTableComparesWithTheFirstEngineAndTheBaseWorkload(t *testing.T) {
	var out strings.Builder
	if err := writeTable(&out, small, uneven, true); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, cells := range tableCells(out.String()) {
		got = append(got, strings.Join(cells[4:6], " "))
	}
	want := []string{"time/kaiware time/workload", "0.25 -", "1.00 -", "2.00 -", "- -", "- 1.50/guard"}
	if !slices.Equal(got, want) {
		t.Errorf("the ratios are %q, want %q", got, want)
	}
}

func TestChartPlacesGroupsOfDifferentSizes(t *testing.T) {
	svg := string(drawChart(small, "", uneven))
	lastBar := fmt.Sprintf(`<rect class="other" x="%d" y="%d"`, plotLeft, plotTop+2*rowHeight+groupGap)
	if !strings.Contains(svg, lastBar) || !strings.Contains(svg, ">12.0<") {
		t.Errorf("want %s, with no multiple, in\n%s", lastBar, svg)
	}
}

func TestChartFlag(t *testing.T) {
	var out strings.Builder
	c := command{Plan: small, workloads: "asleep", chart: filepath.Join(t.TempDir(), "speed.svg")}
	if err := c.run(&out, []Engine{sleeper("a")}); err != nil {
		t.Fatal(err)
	}
	if svg, err := os.ReadFile(c.chart); err != nil || !strings.Contains(string(svg), ">asleep<") {
		t.Errorf("got error %v and chart %s", err, svg)
	}

	out.Reset()
	c.chart = filepath.Join(c.chart, "nowhere.svg")
	if err := c.run(&out, []Engine{sleeper("a")}); err == nil || !strings.Contains(err.Error(), c.chart) || out.Len() == 0 {
		t.Errorf("got error %v and table %q, want the table and an error that names the file", err, &out)
	}
}
