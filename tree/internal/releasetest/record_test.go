package releasetest

import (
	"flag"
	"os"
	"testing"
)

// The two tests in this file are the commands behind .ci/record.
var (
	recordFlag = flag.Bool("record", false, "have TestRecord overwrite testdata with what this engine does")
	seedFlag   = flag.Int("seed", 0, "the seed for TestWriteTrace")
	outFlag    = flag.String("out", "", "the file to which TestWriteTrace writes")
)

func TestRecord(t *testing.T) {
	if !*recordFlag {
		t.Skip("run by .ci/record")
	}
	traces, restored, saves := make([]uint32, traceSeeds), make([]uint32, saveSeeds), make([][]byte, saveSeeds)
	forEachSeed(t, traceSeeds, func(s *scenario, tr *trace) error {
		startGame(s, tr).finish()
		traces[s.seed] = tr.hash()
		return nil
	})
	forEachSeed(t, saveSeeds, func(s *scenario, tr *trace) error {
		c, err := newCheckpoint(s)
		if err != nil {
			return err
		}
		err = c.resume(c.save, tr)
		restored[s.seed], saves[s.seed] = tr.hash(), c.save
		return err
	})
	writeHashes(t, tracesFile, traces)
	writeHashes(t, restoredFile, restored)
	writeSaves(t, saves)
}

// TestWriteTrace writes the text of all of one seed's runs to a file, and its trees
// to that file's name plus ".trees".
func TestWriteTrace(t *testing.T) {
	if *outFlag == "" {
		t.Skip("run by .ci/record diff")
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
	if s.seed >= 0 && s.seed < saveSeeds {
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
	must(t, os.WriteFile(*outFlag, append(tr.text, '\n'), 0o644))
	must(t, os.WriteFile(*outFlag+".trees", []byte(s.String()), 0o644))
}
