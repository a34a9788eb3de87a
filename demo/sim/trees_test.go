package sim

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// watched runs a test on ten sheep, whose tree edit replaces.
func watched(t *testing.T, test func(t *testing.T, m *Meadow, edit func(root string))) {
	synctest.Test(t, func(t *testing.T) {
		m, dir := meadow(t, 1, 10), t.TempDir()
		check(t, os.CopyFS(dir, embedded))
		check(t, m.Watch(os.DirFS(filepath.Join(dir, "trees"))))
		test(t, m, func(root string) {
			text := `<root BTCPP_format="4"><BehaviorTree ID="T">` + root + `</BehaviorTree></root>`
			check(t, os.WriteFile(filepath.Join(dir, "trees", treeFiles[Sheep]), []byte(text), 0o666))
			time.Sleep(time.Second) // of a fake clock
		})
	})
}

func TestEachSpeciesHasItsOwnVariables(t *testing.T) {
	m := meadow(t, 1, 0)
	for species, want := range map[Species][]string{
		Sheep: {"danger", "fatigue", "home", "hunger"},
		Wolf:  {"gap", "hunger", "prey"},
	} {
		entity, _ := place(t, m, species, 100)
		snapshot, err := m.BT.AgentOf(entity).Inspect()
		check(t, err)
		var got []string
		for _, v := range snapshot.Variables {
			got = append(got, v.Name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s has the variables %v, want %v", treeFiles[species], got, want)
		}
	}
}

func TestWatchedTreesSurviveMistakes(t *testing.T) {
	watched(t, func(t *testing.T, m *Meadow, edit func(string)) {
		edit(`<Poze as="eating"/>`)
		if run(t, m, 1); m.FileError() == nil || m.Census().Doing[Grazing] == 0 {
			t.Errorf("after a bad save: %v, and the error %v", m.Census(), m.FileError())
		}
		edit(`<Sequence><Script code="hunger = -5"/><Sleep msec="{hunger}"/></Sequence>`)
		if err := m.Step(); err == nil || m.FileError() != nil {
			t.Errorf("a negative Sleep gave %v, and the file error %v", err, m.FileError())
		}
		edit(`<Pose as="eating"/>`)
		if run(t, m, 1); m.Census().Doing[Eating] != 10 {
			t.Errorf("after mending it: %v", m.Census())
		}
	})
}

func TestAnimalsGoOnAfterAnEdit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, untouched, dir := meadow(t, 1, 300), meadow(t, 1, 300), t.TempDir()
		check(t, os.CopyFS(dir, embedded))
		check(t, m.Watch(os.DirFS(filepath.Join(dir, "trees"))))
		run(t, m, 5*second)
		for _, name := range treeFiles {
			file := filepath.Join(dir, "trees", name)
			text, err := os.ReadFile(file)
			check(t, err)
			edited := strings.NewReplacer("hunger += 1", "hunger+=1", `<Sequence name="`, `<Sequence name="to `).Replace(string(text))
			check(t, os.WriteFile(file, []byte(edited), 0o666))
		}
		time.Sleep(time.Second)
		before := m.BT.Current(m.trees[Sheep])
		run(t, m, 5*second)
		run(t, untouched, 10*second)
		if m.BT.Current(m.trees[Sheep]) == before {
			t.Fatalf("the edit was not loaded: %v", m.FileError())
		}
		if losses := m.TakeLosses(); m.Checksum() != untouched.Checksum() || losses != nil {
			t.Errorf("the edit changed the run, with the losses %q", losses)
		}
	})
}

func TestLossesAreCounted(t *testing.T) {
	watched(t, func(t *testing.T, m *Meadow, edit func(string)) {
		edit(`<Sleep msec="9000"/>`)
		run(t, m, 1)
		m.TakeLosses()
		edit(`<Pose as="eating"/>`)
		run(t, m, 1)
		if got, want := m.TakeLosses(), []string{"10 lost the run of T/Sleep: it is gone"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if again := m.TakeLosses(); again != nil {
			t.Errorf("got %q a second time", again)
		}
	})
}

func TestLoadAfterAnEditKeepsTheVariables(t *testing.T) {
	watched(t, func(t *testing.T, m *Meadow, edit func(string)) {
		run(t, m, second)
		data, want := save(t, m), m.Checksum()
		edit(`<Pose as="eating"/>`)
		run(t, m, 1)

		if check(t, m.Load(data)); m.Checksum() != want {
			t.Error("the animals are not as they were saved")
		}
		run(t, m, 1)
		for entity, b := range m.Animals() {
			if got, err := home.Read(m.BT.AgentOf(entity)); got != m.pasture(0) || b.Activity != Eating {
				t.Errorf("a sheep is %v, with its home at %v (error %v)", b.Activity, got, err)
			}
		}
	})
}
