package main

import (
	"strings"
	"testing"
)

func TestHeadlessTellsARound(t *testing.T) {
	var out strings.Builder
	if err := run(options{headless: true, seed: 2}, &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{": patrol\n", ": notice\n", ": search\n", ": fight\n", "lost after"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
}

func TestHeadlessStopsAfterItsFrames(t *testing.T) {
	var out strings.Builder
	err := run(options{headless: true, frames: 10}, &out)
	if err != nil || !strings.Contains(out.String(), "playing after 10 frames") {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}

func TestAScreenshotNeedsAWindow(t *testing.T) {
	err := run(options{headless: true, screenshot: "guards.png"}, nil)
	if err == nil || !strings.Contains(err.Error(), "-screenshot") {
		t.Errorf("got %v, want an error about -screenshot", err)
	}
}
