package tree_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree"
)

// smallZoo returns a world that has moved on since it made a short save.
func smallZoo(t *testing.T, form saveForm) (site, []byte) {
	s := siteWith(t, tree.Service("", ms, countEntries, tree.Graft("order")), diaryGroup, diaryWorld)
	s.ok(s.agents[0].Graft("order", zooOrder))
	s.run(1, ms)
	zooWhistle.Send(s.agents[0], 1)
	data := form.save(s)
	s.run(1, ms)
	return s, data
}

func TestRestoreRefusesASaveCutShortAnywhere(t *testing.T) {
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		s, data := smallZoo(t, form)
		for n := range data {
			s.refuses(form, data[:n], tree.ErrDamagedSave, "cut short")
		}
		payload := slices.Concat(splitSave(data))
		for n := range payload {
			s.refuses(form, sealSave(data, payload[:n]), tree.ErrDamagedSave, "")
		}
		s.refuses(form, sealSave(data, append(payload, 0)), tree.ErrDamagedSave, "")
	})
}

func TestRestoreRefusesDamageToAnyByte(t *testing.T) {
	const versionAt = 4
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		s, data := smallZoo(t, form)
		for i := range data {
			for _, bits := range []byte{0x01, 0x80, 0xff} {
				damaged := slices.Clone(data)
				if damaged[i] ^= bits; damaged[versionAt] > 3 {
					s.refuses(form, damaged, tree.ErrNewerSave, fmt.Sprintf("it has version %d, and this release reads up to 3", damaged[i]))
				} else {
					s.refuses(form, damaged, tree.ErrDamagedSave, "")
				}
			}
		}
	})
}

func TestRestoreRefusesOtherThings(t *testing.T) {
	s, data := smallZoo(t, agentForm)
	s.refuses(systemForm, data, nil, "the save is of one agent; use Restore")
	s.refuses(agentForm, s.saveAll(), nil, "the save is of a whole system; use RestoreAll")
	s.refuses(agentForm, append(data, '\r', '\n'), tree.ErrDamagedSave, "2 bytes follow its end")
	s.refuses(agentForm, []byte("<root/>"), tree.ErrDamagedSave, `does not begin with "KWBT"`)

	failing := saveForm{name: "system", restore: func(s site, data []byte, _ ...tree.RestoreOption) error {
		return s.RestoreAll(io.MultiReader(bytes.NewReader(data), iotest.ErrReader(io.ErrNoProgress)))
	}}
	s.refuses(failing, s.saveAll()[:30], io.ErrNoProgress, "")
	r, w := io.Pipe()
	s.ok(r.Close())
	if err := s.SaveAll(w); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("SaveAll to a closed pipe: %v", err)
	}
}

func TestRestoreAllTrustsNoLength(t *testing.T) {
	s, data := smallZoo(t, systemForm)
	binary.LittleEndian.PutUint64(data[saveHeaderBytes-8:], 1<<30)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.refuses(systemForm, data, tree.ErrDamagedSave, "cut short")
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
		t.Errorf("it allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestRestoreRefusesWhatTheHeapCannotHold(t *testing.T) {
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		big := actWith[[1500]byte]("big", "R")
		shared := tree.MustCompile(tree.Sequence(tree.Sleep(2*ms), tree.Parallel(tree.All, 1, slices.Repeat([]tree.Node{big}, 30)...)))
		old := newSite(t, 0, 0)
		old.spawn(shared, 0)
		old.run(3, ms)
		refused := 0
		for size := alloc.MinBytes; ; size += 4096 {
			s := newSite(t, 0, size)
			s.spawn(shared, 0)
			s.run(1, ms)
			before, err := s.state(), form.restore(s, form.save(old))
			if err == nil {
				break
			}
			refused++
			s.same(s.state(), before)
			s.refuses(form, form.save(old), alloc.ErrHeapFull, "raise Config.HeapBytes")
			s.same(s.run(1, ms), "> R\n")
			s.closeClean()
		}
		if refused == 0 {
			t.Error("even the smallest heap was enough")
		}
	})
}

func TestRestoreAllHasTheRoomOfWhatItReplaces(t *testing.T) {
	wide := func(leaf tree.Node) *tree.Tree {
		return tree.MustCompile(tree.Parallel(tree.All, 1, slices.Repeat([]tree.Node{leaf}, 60)...))
	}
	first, second := wide(actWith[[1500]byte]("a", "R")), wide(actWith[[200]string]("b", "R"))
	s := newSite(t, 0, max(first.HeapFor(1), second.HeapFor(1)))
	s.spawn(first, 0)
	s.run(1, ms)
	data, want := s.saveAll(), s.run(1, ms)
	s.role(0).Tree = second
	s.run(1, ms)
	s.role(0).Tree = first
	s.ok(s.restoreAll(data))
	s.same(s.run(1, ms), want)
	s.ok(errors.Join(s.errors...))
	s.closeClean()
}

func TestAPlainRestoreRefusesOnlyWhatLosesSomething(t *testing.T) {
	walk := keeping(struct{ steps int }{3}, func(struct{ steps int }) {})
	nap, name := tree.Sleep(time.Second), tree.Name("guard")
	compile, root := tree.MustCompile, tree.Sequence(walk, nap)
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		old := siteWith(t, root, name, zooLaps, zooWhistle)
		old.Step(ms)
		old.ok(zooLaps.Write(old.agents[0], 7))
		zooWhistle.Send(old.agents[0], 1)
		for _, c := range []struct {
			patched *tree.Tree
			refusal string
		}{
			{compile(tree.Sequence(walk, nap, nap), name, zooLaps, zooWhistle), ""},
			{compile(tree.Fallback(walk, nap), name, zooLaps, zooWhistle), ""},
			{compile(tree.Sequence(walk, tree.Sleep(time.Minute)), name, zooLaps, zooWhistle), ""},
			{compile(root, name, zooLaps, zooWhistle, diaryCue), ""},
			{compile(root, name, tree.NewVar("laps", 0.0), zooWhistle), ""},
			{compile(root, tree.Name("thief"), zooLaps, zooWhistle), ""},
			{compile(tree.Sequence(keeping(0.5, func(float64) {}), nap), name, zooLaps, zooWhistle), "run of guard/Sequence/Keep[0]: its runtime data does not convert"},
			{compile(tree.Sequence(keeping(struct{}{}, func(struct{}) {}), nap), name, zooLaps, zooWhistle), "field of guard/Sequence/Keep[0]: steps is gone"},
			{compile(tree.Sequence(do("Keep", "R"), nap), name, zooLaps, zooWhistle), "Keep[0]: it has become another kind of node"},
			{compile(root, name, zooWhistle), `variable "laps": it is gone`},
			{compile(root, name, tree.NewVar("laps", ""), zooWhistle), `variable "laps": the value had the type int, and has string`},
			{compile(root, name, zooLaps), `event "whistle": nothing listens`},
			{compile(root, name, zooLaps, tree.NewEvent[bool]("whistle")), `event "whistle": the value had the type int, and has bool`},
			{nil, "there is no tree to go on with"},
		} {
			s := newSite(t, 0, 1<<16)
			s.spawn(c.patched, 0)
			s.run(1, ms)
			var options []tree.RestoreOption
			if c.refusal != "" {
				s.refuses(form, form.save(old), tree.ErrTreeChanged, c.refusal)
				s.same(strings.Join(s.losses, "\n"), "")
				options = append(options, tree.Migrate())
			}
			if s.ok(form.restore(s, form.save(old), options...)); (c.refusal == "") != (len(s.losses) == 0) {
				t.Errorf("%v has the losses %q, want %q", c.patched, s.losses, c.refusal)
			}
			s.closeClean()
		}
	})
}

func TestRestoreNeedsTheSameGrafts(t *testing.T) {
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		root := tree.Parallel(tree.All, 1, tree.Graft("first"), tree.Graft("second"))
		outer := tree.MustCompile(tree.SimpleParallel(act("outer", "R"), tree.Graft("inner")), tree.Name("outer"))
		inner := func(n tree.Node) *tree.Tree { return tree.MustCompile(n, tree.Name("inner")) }
		old, s := siteWith(t, root, zooLaps), siteWith(t, root, zooLaps)
		old.ok(errors.Join(old.agents[0].Graft("first", zooErrand), old.agents[0].Graft("second", outer), zooLaps.Write(old.agents[0], 7)))
		old.Step(ms)
		old.ok(old.agents[0].Graft("inner", inner(tree.WaitUntil(false))))
		old.Step(ms)
		data, known := form.save(old), tree.WithGrafts(zooErrand, outer)

		s.refuses(form, data, tree.ErrTreeChanged, "its tree is not known; pass that with tree.WithGrafts", known)
		s.refuses(form, data, tree.ErrTreeChanged, "several trees look like it", known, tree.WithGrafts(inner(tree.WaitUntil(false)), inner(tree.WaitUntil(false))))
		patched := tree.WithGrafts(inner(tree.WaitUntil(true)))
		s.ok(form.restore(s, data, known, patched))
		laps, err := zooLaps.Read(s.agents[0])
		s.same(fmt.Sprint(laps, err, s.agents[0].Running(), s.losses), fmt.Sprint(7, nil, old.agents[0].Running(), []string{}))
		s.closeClean()
	})
}

func TestRestoreAllNeedsTheSameSharedVariables(t *testing.T) {
	type points int
	score, kept, idle := tree.NewWorldVar("score", 0), tree.NewGroupVar("kept", 0), tree.AlwaysSuccess()
	old := siteWith(t, idle, score, kept)
	old.ok(errors.Join(score.Write(old.Everyone(), 3), kept.Write(old.Group(9), 4)))

	s := siteWith(t, idle, tree.NewWorldVar("score", ""), kept)
	s.refuses(systemForm, old.saveAll(), tree.ErrTreeChanged, `variable "score": the value had the type int, and has string`)
	s.ok(s.restoreAll(old.saveAll(), tree.Migrate()))
	s.same(fmt.Sprint(kept.Read(s.Group(9))), "4 <nil>")

	s = siteWith(t, idle, kept)
	s.ok(s.restoreAll(old.saveAll(), tree.WithGrafts(tree.MustCompile(idle, score))))
	s.same(fmt.Sprint(score.Read(s.Everyone())), "3 <nil>")

	earlier := old.saveAll()
	old.spawn(tree.MustCompile(idle, tree.NewWorldVar("score", points(0))), 0)
	old.ok(old.restoreAll(old.saveAll())) // which lists both
	old.same(fmt.Sprint(score.Read(old.Everyone())), "3 <nil>")
	old.ok(old.restoreAll(earlier)) // it knows its own save
	old.same(fmt.Sprint(score.Read(old.Everyone())), "3 <nil>")
	siteWith(t, idle, kept).refuses(systemForm, earlier, tree.ErrTreeChanged, `variable "score": two shared variables look like it`)
}
