package tree_test

import (
	"errors"
	"testing"

	"github.com/kaiware-bt/kaiware/alloc"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestCatchOnHaltDoesNotFollowAFaultOrRemoval(t *testing.T) {
	large := tree.MustCompile(actWith[[16000]byte]("large", "R"))
	for name, test := range map[string]struct {
		end    func(*tree.Context)
		errors int
		cause  error
	}{
		"Despawn":    {end: func(c *tree.Context) { c.Despawn(c.Self().Entity()) }},
		"removal":    {end: func(c *tree.Context) { c.Entry().Remove() }},
		"self-abort": {end: func(c *tree.Context) { c.Self().Abort() }},
		"panic":      {func(*tree.Context) { panic(errors.ErrUnsupported) }, 1, errors.ErrUnsupported},
		"full heap":  {func(c *tree.Context) { _ = c.Self().Graft("slot", large) }, 1, alloc.ErrHeapFull},
	} {
		body := tree.Parallel(tree.All, 1, busyA, tree.Delay(ms, tree.Sequence(tree.Script(test.end), tree.Graft("slot"))))
		r := newRig(tree.MustCompile(tree.TryCatch(true, body, do("catch", "S")).OnHalted(note("halted"))), 1)
		r.Step(ms)
		r.Step(ms)
		if got, want := r.stages[r.agents[0].Entity()].flush(), "+a a:R a:R -a:A halted"; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		if len(r.errors) != test.errors || !errors.Is(errors.Join(r.errors...), test.cause) {
			t.Errorf("%s: the errors are %v, want %v", name, r.errors, test.cause)
		}
	}
}

func TestCatchOnHaltDoesNotFollowARemovalBetweenFrames(t *testing.T) {
	var remove func()
	body := tree.Sequence(tree.Script(func(c *tree.Context) { remove = c.Entry().Remove }), busyA)
	r := newRig(tree.MustCompile(tree.TryCatch(true, body, do("catch", "S"))), 1)
	r.Step(ms)
	remove()
	if got, want := r.stages[r.agents[0].Entity()].flush(), "+a a:R -a:A"; got != want || r.Stats().Heap.Blocks != 0 {
		t.Errorf("got %q and %d blocks, want %q and none", got, r.Stats().Heap.Blocks, want)
	}
}
