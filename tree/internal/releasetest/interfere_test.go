package releasetest

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// interfere does what a game might before a frame.
func (g *game) interfere() {
	r := newRandom(g.seed, interferenceStream, g.frame)
	for i, e := range g.entities {
		switch agent := g.system.AgentOf(e); {
		case g.roleOf(e) == nil && r.oneIn(4):
			g.spawn(r, i)
		case agent.IsPaused() && r.oneIn(4):
			g.trace.line("resume", g.label(e))
			agent.Resume()
		}
	}
	if g.quiet && !r.oneIn(5) {
		return
	}
	for range pick(r, 0, 0, 1, 1, 1, 2) {
		if e := g.anyEntity(r); g.roleOf(e) != nil {
			g.trace.line("game", g.label(e))
			g.interfereWith(r, e)
		}
	}
}

func (g *game) interfereWith(r random, e donburi.Entity) {
	agent := g.system.AgentOf(e)
	target := pick[tree.Target](r, agent, agent, agent, agent.Group(), g.system.Everyone())
	switch n := r.below(64); {
	case n < 26 && !g.once:
		g.send(r, target)
	case n < 26:
		if !g.roleOf(e).Once || !hasFinished(agent) {
			g.send(r, agent)
		}
	case n < 38:
		g.write(r, target)
	case n < 50:
		g.graft(r, agent)
	case n < 54:
		g.trace.add("abort")
		agent.Abort()
	case n < 56:
		g.trace.add("pause")
		agent.Pause()
	case n < 62:
		g.changeRole(r, e)
	case n < 63:
		g.trace.add("forget")
		pick(r, agent.Group(), g.system.Everyone()).Forget()
	default:
		g.trace.add("remove")
		g.world.Remove(e)
	}
}

func hasFinished(agent tree.Agent) bool {
	return agent.Status() == tree.Success || agent.Status() == tree.Failure
}

func (g *game) changeRole(r random, e donburi.Entity) {
	role := g.roleOf(e)
	switch {
	case g.once && r.oneIn(2):
		// An agent that has finished must not be left with events.
		if snapshot, _ := g.system.AgentOf(e).Inspect(); len(snapshot.Queue) == 0 {
			role.Once = !role.Once
		}
		g.trace.add("once", role.Once)
	case role.Tree != nil && r.oneIn(2):
		role.Group = uint32(r.below(groups))
		g.trace.add("group", int(role.Group))
	case r.oneIn(12):
		role.Tree = nil
		g.trace.add("no tree")
	default:
		role.Tree = pick(r, g.hosts...)
		g.trace.add("tree", role.Tree.Name())
	}
}

// send sends one event, or a burst. Hooks use it too, like write and graft.
func (g *game) send(r random, to tree.Target) {
	for range pick(r, 1, 1, 1, 2, 4) {
		e, payload := pick(r, g.events...), randomInt(r)
		g.trace.add("send", e.Name(), payload)
		e.Send(to, payload)
	}
}

func (g *game) write(r random, to tree.Target) {
	switch r.below(8) {
	case 0, 1:
		write(g, to, pick(r, flagVar, alarmVar), randomBool(r))
	case 2:
		write(g, to, countVar, randomCount(r))
		write(g, to, fractionVar, randomFraction(r))
	case 3:
		write(g, to, durationVar, randomDuration(r))
		write(g, to, peerVar, g.anyEntity(r))
	default:
		write(g, to, pick(r, xVar, xVar, yVar, groupVar, worldVar, guestVar), randomInt(r))
	}
}

func write[T any](g *game, to tree.Target, v tree.Var[T], value T) {
	old, err := v.Read(to)
	g.trace.add("write", v.Name(), old, err == nil, "to", value)
	g.check(v.Write(to, value))
}

// graft fills or empties a slot, which the agent may not have just now.
func (g *game) graft(r random, agent tree.Agent) {
	if len(g.slots) == 0 {
		return
	}
	s := pick(r, g.slots...)
	if r.oneIn(6) {
		g.trace.add("empty", s.name)
		g.check(agent.Graft(s.name, nil))
		return
	}
	guest := pick(r, s.guests...)
	g.trace.add("graft", s.name, guest.Name())
	g.check(agent.Graft(s.name, guest))
}
