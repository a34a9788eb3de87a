package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASmallRunReachesItsChecksumsAndDrawsEachLine(t *testing.T) {
	var out strings.Builder
	chart := filepath.Join(t.TempDir(), "crowds.svg")
	args := append(strings.Fields("-agents 10,2000 -workloads sentry,guard -runs 1 -rounds 1 -ticks 100 -chart"), chart)
	if err := run(&out, args); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| `guard` | 2000 |", "| 2000 | 2 |", "times asleep", "in a Batch", "| Group cooldowns | 1000 |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
	data, err := os.ReadFile(chart)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Lines []struct{} `xml:"polyline"`
	}
	const want = 3 * (1 + 2) // each number of workers, in the legend and in two panels
	if err := xml.Unmarshal(data, &svg); err != nil || len(svg.Lines) != want {
		t.Errorf("got %d lines and the error %v, want %d", len(svg.Lines), err, want)
	}
}
