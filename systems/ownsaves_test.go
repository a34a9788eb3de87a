package systems_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestASystemTellsNamesakesInItsOwnSavesApart(t *testing.T) {
	type meters int
	a, b := tree.NewGroupVar("reach", meters(0)), tree.NewGroupVar("reach", 0)
	r := newRoom(t, systems.Config{})
	r.ok(b.Write(r.Group(1), 1))
	r.ok(r.SaveAll(new(bytes.Buffer)))
	r.Group(1).Forget()
	r.ok(a.Write(r.Group(2), 2))
	var file bytes.Buffer
	r.ok(r.SaveAll(&file))
	r.ok(r.RestoreAll(&file))
}

func TestTheNamesakeInAnEarlierGraftDoesNotTakeAValue(t *testing.T) {
	type meters int
	a, b := tree.NewGroupVar("span", meters(0)), tree.NewGroupVar("span", 0)
	r := newRoom(t, systems.Config{})
	guest := tree.MustCompile(waiting, b)
	host := r.Agent(r.spawnOn("a", tree.MustCompile(tree.Graft("use"))))
	r.ok(host.Graft("use", guest))
	r.ok(r.SaveAll(new(bytes.Buffer)))
	r.ok(host.Graft("use", nil))
	r.ok(a.Write(r.Group(0), 2))
	var file bytes.Buffer
	r.ok(r.SaveAll(&file))
	r.ok(r.RestoreAll(&file))
	gotA, _ := a.Read(r.Group(0))
	if gotB, _ := b.Read(r.Group(0)); gotA != 2 || gotB != 0 {
		t.Errorf("got %d and %d, want 2 and 0", gotA, gotB)
	}
}

func TestTheNamesakeInAnUnusedGraftIsNoChangeOfType(t *testing.T) {
	a, b := tree.NewGroupVar("mark", ""), tree.NewGroupVar("mark", 0)
	r, fresh := newRoom(t, systems.Config{}), newRoom(t, systems.Config{})
	r.ok(a.Write(r.Group(0), "x"))
	var file bytes.Buffer
	r.ok(r.SaveAll(&file))
	r.ok(fresh.RestoreAll(&file, tree.WithGrafts(tree.MustCompile(waiting, b))))
}

func TestASaveBetweenReplaceAndTheGraftsNextTickRestores(t *testing.T) {
	r := newRoom(t, systems.Config{})
	old := tree.MustCompile(tree.Sleep(time.Hour))
	a := r.Agent(r.spawn("a", tree.Graft("use")))
	r.ok(a.Graft("use", old))
	r.skip(1)
	r.ok(r.Replace(old, tree.MustCompile(tree.Sleep(time.Minute))))
	var file bytes.Buffer
	r.ok(r.SaveAll(&file))
	r.ok(r.RestoreAll(&file))
	r.skip(1)
	r.Step(time.Minute)
	equal(t, "status after the new graft's minute", a.Status(), tree.Success)
}
