package systems_test

import (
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
