package sim

import "testing"

func TestAnyNumberOfWorkersGivesTheSameRun(t *testing.T) {
	const animals = 300
	var want uint64
	for _, workers := range []int{1, 2, 5} {
		m, err := NewWithWorkers(1, animals, workers)
		check(t, err)
		t.Cleanup(m.Close)
		for range 20 * second {
			run(t, m, 1)
			if m.Len() > animals {
				t.Fatalf("%d workers: %d animals where there is room for %d", workers, m.Len(), animals)
			}
		}
		if m.state.Tags == animals { // a lamb takes the place of a sheep that was eaten
			t.Errorf("%d workers: no lamb was born", workers)
		}
		if got := m.Checksum(); workers == 1 {
			want = got
		} else if got != want {
			t.Errorf("%d workers give the checksum %x, and one gives %x", workers, got, want)
		}
	}
}
