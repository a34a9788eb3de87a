package tree_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

func eachSaveForm(t *testing.T, test func(*testing.T, saveForm)) {
	for _, form := range saveForms {
		t.Run(form.name, func(t *testing.T) { test(t, form) })
	}
}

func TestSaveBeforeTheFirstTick(t *testing.T) {
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		old, s := emptyZoo(t, form, 0), emptyZoo(t, form, 16) // another seed, the same entities
		s.ok(form.restore(s, form.save(old)))
		s.same(s.zooFuture(form), old.zooFuture(form))
		s.closeClean()
	})
}

func TestSaveAndRestoreRunNoHook(t *testing.T) {
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		s := siteWith(t, tree.Sequence(act("a", "RS"), act("b", "R")))
		s.run(1, ms)
		data := form.save(s)
		s.same(s.run(1, ms), "a:S -a:S +b b:R > R\n")
		s.ok(form.restore(s, data))
		s.same(s.run(1, ms), "a:R > R\n")
		s.closeClean()
		s.same(s.trace(0), "-a:A > I")
	})
}

func TestRestoreCancelsAsyncWorkAndStartsItAgain(t *testing.T) {
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		started := make(chan context.Context, 2)
		s := siteWith(t, tree.Async("Think", tree.AsyncHooks[int, int]{Work: func(ctx context.Context, _ int) (int, error) {
			started <- ctx
			<-ctx.Done()
			return 0, nil
		}}))
		s.Step(ms)
		first, data := <-started, form.save(s)
		s.refuses(form, data[1:], tree.ErrDamagedSave, "")
		s.ok(first.Err())
		if s.ok(form.restore(s, data)); first.Err() == nil {
			t.Error("the work that was replaced goes on")
		}
		s.Step(ms)
		s.ok((<-started).Err())
		s.closeClean()
	})
}

func TestRestoreAgainAndAgainLeaksNothing(t *testing.T) {
	eachSaveForm(t, func(t *testing.T, form saveForm) {
		s := busyZoo(t, form)
		data := form.save(s)
		for frames := range 20 {
			s.run(frames, zooStep)
			s.ok(form.restore(s, data))
		}
		s.closeClean()
	})
}

func TestSavingIsForBetweenFrames(t *testing.T) {
	var s site
	var data []byte
	var errs []error
	attempt := func(*tree.Context) {
		_, err := s.agents[0].AppendSave(nil)
		errs = []error{err, s.SaveAll(io.Discard), s.restore(data), s.restoreAll(data)}
	}
	s = siteWith(t, tree.Script(attempt))
	data = s.save()
	s.Step(ms)
	for _, err := range errs[:4] {
		if !strings.Contains(fmt.Sprint(err), "between frames") {
			t.Errorf("in a hook: %v", err)
		}
	}
	s.Close()
	attempt(nil)
	for _, err := range errs {
		if !errors.Is(err, tree.ErrNoAgent) {
			t.Errorf("after Close: %v", err)
		}
	}
}

func TestRestoreAllReadsOneSaveAndNoMore(t *testing.T) {
	s := siteWith(t, tree.Sleep(time.Second))
	file := bytes.NewBuffer(append(s.saveAll(), "the game's own"...))
	s.ok(s.RestoreAll(file))
	s.same(file.String(), "the game's own")
}

func TestRestoreAllMatchesEntitiesToAgents(t *testing.T) {
	shared := tree.MustCompile(act("a", "R"), zooLaps)
	old, s := newSite(t, 0, 0), newSite(t, 5, 0)
	for range 2 {
		old.ok(zooLaps.Write(old.spawn(shared, 0), 1))
		s.spawn(shared, 0)
	}
	old.run(1, ms)
	s.run(1, ms)
	data := old.saveAll()
	s.refuses(systemForm, data, tree.ErrNoAgent, "map it to donburi.Null")
	s.refuses(systemForm, data, nil, "another saved agent becomes",
		tree.MapEntities(func(donburi.Entity) donburi.Entity { return s.agents[0].Entity() }))
	survivors := map[donburi.Entity]donburi.Entity{old.agents[1].Entity(): s.agents[0].Entity()}
	s.ok(s.restoreAll(data, tree.MapEntities(func(e donburi.Entity) donburi.Entity { return survivors[e] })))
	s.same(s.run(1, ms), "a:R > R\n+a a:R > R\n")
	s.closeClean()
}

func TestSaveAllKeepsADespawnThatIsStillToCome(t *testing.T) {
	var pet donburi.Entity
	root := tree.WaitUntil(false).OnHalted(func(c *tree.Context) { c.Despawn(pet) })
	old, s := siteWith(t, root), siteWith(t, root)
	pet = old.World().Create(siteScenery)
	s.World().Create(siteScenery)
	old.Step(ms)
	old.agents[0].Abort()
	s.ok(s.restoreAll(old.saveAll()))
	if s.Step(ms); s.World().Valid(pet) {
		t.Error("the entity has outlived its Despawn")
	}
}

func TestSaveAllKeepsTheStepThatTimersAllowFor(t *testing.T) {
	root := tree.Cooldown(time.Hour, tree.WaitUntil(false))
	old, s := siteWith(t, root), siteWith(t, root)
	old.Step(time.Second / 60)
	s.ok(s.restoreAll(old.saveAll()))
	old.agents[0].Abort()
	s.agents[0].Abort()
	s.same(fmt.Sprintf("%x", s.save()), fmt.Sprintf("%x", old.save()))
}

func TestSaveRefusesGraftsTooDeepToRestore(t *testing.T) {
	s := siteWith(t, tree.Graft("0"))
	for depth := range 65 {
		s.ok(s.restore(s.save()))
		next := fmt.Sprint(depth + 1)
		s.ok(s.agents[0].Graft(fmt.Sprint(depth), tree.MustCompile(tree.ReactiveFallback(tree.Graft(next), tree.WaitUntil(false)))))
		s.Step(ms)
	}
	if _, err := s.agents[0].AppendSave(nil); !strings.Contains(fmt.Sprint(err), "grafts nest more than 64 deep") {
		t.Errorf("got %v", err)
	}
}

func TestRestoreAllForgetsTheIntervalsThatItReplaces(t *testing.T) {
	s := siteWith(t, do("a", "R"))
	data := s.saveAll()
	paced := func() string {
		s.ok(s.agents[0].SetInterval(3))
		return s.run(3, ms)
	}
	want := paced()
	s.ok(s.restoreAll(data))
	s.same(paced(), want)
}
