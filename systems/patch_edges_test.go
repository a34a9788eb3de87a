package systems_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestAPausedAgentsCooldownIsALossHoweverLongThePause(t *testing.T) {
	eachMigration(t, func(t *testing.T, migrate func(r *room, old, patched *tree.Tree)) {
		var losers []string
		var r *room
		r = newRoom(t, systems.Config{OnLoss: func(l tree.Loss) { losers = append(losers, nameOf.GetValue(r.world.Entry(l.Entity))) }})
		old := tree.MustCompile(tree.Sequence(tree.Cooldown(time.Second, tree.AlwaysSuccess()), idle))
		paused := r.Agent(r.spawnOn("paused", old))
		r.spawnOn("cooled", old)
		r.Step(frame)
		paused.Pause()
		r.Step(time.Minute)
		migrate(r, old, tree.MustCompile(tree.Sequence(idle)))
		equal(t, "agents with a loss", fmt.Sprint(losers), "[paused]")
	})
}

func TestManySharedVariablesThatNoTreeDeclaresAreFoundInProportion(t *testing.T) {
	cost := func(n int) uint64 {
		r, loaded := newRoom(t, systems.Config{}), newRoom(t, systems.Config{})
		var stock tree.Var[int]
		for i := range n {
			stock = tree.NewWorldVar(fmt.Sprint("stock ", i), 0)
			r.ok(stock.Write(r.Everyone(), 5))
		}
		file := r.saveAll()
		spent := allocated(func() { loaded.ok(loaded.RestoreAll(bytes.NewReader(file))) })
		got, _ := stock.Read(loaded.Everyone())
		equal(t, "the last stock", got, 5)
		return spent
	}
	if few, many := cost(30), cost(600); many > 40*few {
		t.Errorf("30 variables allocate %d bytes, and 600 allocate %d", few, many)
	}
}

func TestAGraftThatWaitsInASlotKeepsASharedVariableThatItsHostRetypes(t *testing.T) {
	r := newRoom(t, systems.Config{})
	narrow, wide := tree.NewWorldVar("grain", int32(0)), tree.NewWorldVar("grain", int64(0))
	root := tree.Sequence(idle, tree.Graft("job"))
	old := tree.MustCompile(root, narrow)
	r.ok(r.Agent(r.spawnOn("a", old)).Graft("job", tree.MustCompile(idle, narrow)))
	r.ok(narrow.Write(r.Everyone(), 7))
	r.Step(frame)
	r.ok(r.Migrate(old, tree.MustCompile(root, wide)))
	ofGraft, _ := narrow.Read(r.Everyone())
	ofHost, _ := wide.Read(r.Everyone())
	equal(t, "grain", fmt.Sprint(ofGraft, ofHost), "7 7")
}

func TestATreeWithManyPoolsMigratesInProportion(t *testing.T) {
	cost := func(n int) uint64 {
		spells := func(d time.Duration) *tree.Tree {
			var all []tree.Node
			for i := range n {
				all = append(all, tree.NamedCooldown(tree.NewGroupCooldown(fmt.Sprint("spell ", i)), d, idle))
			}
			return tree.MustCompile(tree.Fallback(all...))
		}
		r, old, patched := newRoom(t, systems.Config{}), spells(time.Second), spells(time.Minute)
		r.spawnOn("a", old)
		r.Step(frame)
		return allocated(func() {
			equal(t, "losses", len(tree.Diff(old, patched)), 0)
			r.ok(r.Migrate(old, patched))
		})
	}
	if few, many := cost(30), cost(300); many > 20*few {
		t.Errorf("30 pools allocate %d bytes, and 300 allocate %d", few, many)
	}
}
