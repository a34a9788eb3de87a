package tree_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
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
				if damaged[i] ^= bits; damaged[versionAt] > 1 {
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

func TestRestoreSaysHowATreeHasChanged(t *testing.T) {
	walk := keeping(struct{ steps int }{}, func(struct{ steps int }) {})
	nap, name := tree.Sleep(time.Second), tree.Name("guard")
	compile, root := tree.MustCompile, tree.Sequence(walk, nap)
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		old := siteWith(t, root, name, zooLaps, zooWhistle)
		old.Step(ms)
		for want, patched := range map[string]*tree.Tree{
			"guard/Sequence has 3 children, and had 2":                  compile(tree.Sequence(walk, nap, nap), name, zooLaps, zooWhistle),
			"guard/Fallback is Fallback, and was Sequence":              compile(tree.Fallback(walk, nap), name, zooLaps, zooWhistle),
			"guard/Sequence/Sleep[1] is Sleep(1m0s), and was Sleep(1s)": compile(tree.Sequence(walk, tree.Sleep(time.Minute)), name, zooLaps, zooWhistle),
			"Keep[0] has the runtime data float64, and had {steps int}": compile(tree.Sequence(keeping(0.5, func(float64) {}), nap), name, zooLaps, zooWhistle),
			"Keep[0] has the runtime data none, and had {steps int}":    compile(tree.Sequence(do("Keep", "R"), nap), name, zooLaps, zooWhistle),
			`variable "laps" is gone`:                                   compile(root, name, zooWhistle),
			`variable "cue" is new`:                                     compile(root, name, zooLaps, zooWhistle, diaryCue),
			`variable "laps" has the type string, and had int`:          compile(root, name, tree.NewVar("laps", ""), zooWhistle),
			`event "whistle" is gone`:                                   compile(root, name, zooLaps),
			`event "whistle" has the type bool, and had int`:            compile(root, name, zooLaps, tree.NewEvent[bool]("whistle")),
			`it is named "thief", and was "guard"`:                      compile(root, tree.Name("thief"), zooLaps, zooWhistle),
			"the entity has no tree":                                    nil,
		} {
			s := newSite(t, 0, 1<<16)
			s.spawn(patched, 0)
			s.run(1, ms)
			s.refuses(form, form.save(old), tree.ErrTreeChanged, want)
			s.ok(form.restore(s, form.save(old), tree.KeepVariables()))
			s.closeClean()
		}
	})
}

func TestKeepVariablesStartsFromTheRoot(t *testing.T) {
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		added, retyped := tree.NewVar("added", 4), tree.NewVar("cue", "default")
		show := tree.Script(func(c *tree.Context) {
			stageOf(c).log(fmt.Sprintf("%d %d %s", zooLaps.Get(c), added.Get(c), retyped.Get(c)))
		})
		old, s := siteWith(t, act("a", "R"), diaryCue, zooLaps), siteWith(t, tree.Sequence(show, act("a", "R")), added, retyped, zooLaps)
		old.ok(errors.Join(zooLaps.Write(old.agents[0], 7), diaryCue.Write(old.agents[0], 8)))
		old.run(1, ms)
		s.run(1, ms)
		s.ok(form.restore(s, form.save(old), tree.KeepVariables()))
		s.same(s.run(1, ms), "7 4 default +a a:R > R\n")
		s.closeClean()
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

		s.refuses(form, data, tree.ErrTreeChanged, `it had the graft "inner"; pass that tree with WithGrafts`, known)
		s.refuses(form, data, nil, `two grafts named "inner" look alike`, known, tree.WithGrafts(inner(tree.WaitUntil(false)), inner(tree.WaitUntil(false))))
		patched := tree.WithGrafts(inner(tree.WaitUntil(true)))
		s.refuses(form, data, tree.ErrTreeChanged, "inner/WaitUntil is WaitUntil(true), and was WaitUntil(false)", known, patched)
		s.ok(form.restore(s, data, known, patched, tree.KeepVariables()))
		laps, err := zooLaps.Read(s.agents[0])
		s.same(fmt.Sprint(laps, err, s.agents[0].Status(), s.Stats().Heap.Blocks), "7 <nil> Idle 1")
		s.closeClean()
	})
}

func TestRestoreAllNeedsTheSameSharedVariables(t *testing.T) {
	type points int
	score, kept, idle := tree.NewWorldVar("score", 0), tree.NewGroupVar("kept", 0), tree.AlwaysSuccess()
	old := siteWith(t, idle, score, kept)
	old.ok(errors.Join(score.Write(old.Everyone(), 3), kept.Write(old.Group(9), 4)))

	s := siteWith(t, idle, tree.NewWorldVar("score", ""), kept)
	s.refuses(systemForm, old.saveAll(), tree.ErrTreeChanged, `shared variable "score" has the type string, and had int`)
	s.ok(s.restoreAll(old.saveAll(), tree.KeepVariables()))
	s.same(fmt.Sprint(kept.Read(s.Group(9))), "4 <nil>")

	s.ok(s.restoreAll(old.saveAll(), tree.WithGrafts(tree.MustCompile(idle, score))))
	s.same(fmt.Sprint(score.Read(s.Everyone())), "3 <nil>")

	earlier := old.saveAll()
	old.spawn(tree.MustCompile(idle, tree.NewWorldVar("score", points(0))), 0)
	old.ok(old.restoreAll(old.saveAll())) // which lists both
	old.same(fmt.Sprint(score.Read(old.Everyone())), "3 <nil>")
	old.ok(old.restoreAll(earlier, tree.KeepVariables())) // it knows its own save
	old.same(fmt.Sprint(score.Read(old.Everyone())), "3 <nil>")
	siteWith(t, idle, kept).refuses(systemForm, earlier, nil, `two shared variables named "score" look alike`, tree.KeepVariables())
}
