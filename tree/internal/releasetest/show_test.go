package releasetest

import (
	"flag"
	"fmt"
	"testing"
)

var seedFlag = flag.Int("seed", -1, "the seed whose trees and traces TestShow prints")

// TestShow is for a look at a seed that fails. It prints the same on any commit, so two can be compared.
func TestShow(t *testing.T) {
	if *seedFlag < 0 {
		t.Skip("needs -seed")
	}
	s, tr := newScenario(*seedFlag), new(trace)
	section := func(title string, run func() error) {
		tr.line("==", title)
		if err := catchPanic(run); err != nil {
			tr.line(err.Error())
		}
	}
	section("the whole run", func() error {
		startGame(s, tr).finish()
		return nil
	})
	if s.seed < saveSeeds {
		var c *checkpoint
		section("saving", func() (err error) {
			c, err = newCheckpoint(s)
			return err
		})
		if c != nil {
			recorded := readSaves(t)[s.seed]
			section("from the release's save", func() error { return c.resume(recorded, tr) })
			section("from this engine's save", func() error { return c.resume(c.save, tr) })
		}
	}
	fmt.Printf("%v%s\n", s, tr.text)
}
