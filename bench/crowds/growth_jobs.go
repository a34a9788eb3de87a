package main

import (
	"bytes"
	"fmt"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/tree"
)

var (
	spots   = tree.NewPool[int]("spots", 1)
	spot    = tree.NewVar("spot", 0)
	forever = tree.Sleep(time.Hour)
	obey    = tree.WaitForEvent(order)
)

var jobs = []job{
	{"`Send` to each agent", 2000, 0, func(w *world, n int) func() {
		w.spawn(n, n, obey)
		return w.each(func(_ int, a tree.Agent) { order.Send(a, 1) })
	}},
	{"`Send` to each squad, in a `Batch`", 2000, 0, func(w *world, n int) func() { return ordering(w, n, func(*donburi.Entry) {}) }},
	{"The same, while regrouping", 2000, 0, func(w *world, n int) func() {
		return ordering(w, n, func(entry *donburi.Entry) {
			components.BTAgent.Get(entry).Group += uint32(n)
			w.check(spot.Write(w.Agent(entry), 1))
		})
	}},
	{"`Send` to everyone", 2000, 0, func(w *world, n int) func() {
		w.spawn(n, n, obey)
		w.step()
		return func() { order.Send(w.Everyone(), 1) }
	}},
	{"`Reset` of each member of a group", 2000, 0, func(w *world, n int) func() {
		w.spawn(n, n, obey)
		order.Send(w.Group(0), 1)
		return w.each(func(_ int, a tree.Agent) { a.Reset() })
	}},
	{"A flood, and `Received`", 400, 0, func(w *world, n int) func() { return flooding(w, n, func() {}) }},
	{"A flood with `KeepLatest` between", 400, 0, func(w *world, n int) func() {
		latest := footstep.KeepLatest()
		return flooding(w, n, func() { latest.Send(w.Agent(w.agents[0]), 1) })
	}},
	{"An event a frame for a paused agent", 400, 0, func(w *world, n int) func() {
		return flooding(w, n, func() { w.Agent(w.agents[0]).Pause(); w.step() })
	}},
	{"`ClaimAny` of as many spots as agents", 1000, 0, func(w *world, n int) func() { return settling(w, n, 1) }},
	{"`ClaimAny`, with workers", 1000, 2, func(w *world, n int) func() { return settling(w, n, 1) }},
	{"`ClaimAny`, from three lists", 1000, 0, func(w *world, n int) func() { return settling(w, n, 3) }},
	{"`SetPlaces` of each entity, and its removal", 1000, 0, func(w *world, n int) func() {
		attackers := tree.NewPool[donburi.Entity]("attackers", 1)
		w.spawn(n, n, forever)
		set := w.each(func(_ int, a tree.Agent) { w.check(attackers.SetPlaces(a, a.Entity(), 3)) })
		remove := w.each(func(_ int, a tree.Agent) { w.entities.Remove(a.Entity()) })
		return func() { set(); remove() }
	}},
	{"`SetPlaces` for one more waiter at a time", 1000, 0, func(w *world, n int) func() {
		w.spawn(n, n, tree.Claim(spots, spot, forever))
		return w.each(func(i int, a tree.Agent) { w.check(spots.SetPlaces(a, 0, 1+i)) })
	}},
	{"`Holders` and `Waiters`", 2000, 0, func(w *world, n int) func() {
		w.spawn(n, n, tree.Claim(spots, spot, forever))
		w.check(spots.SetPlaces(w.Everyone(), 0, n/2))
		w.step()
		return func() { spots.Holders(w.Everyone(), 0); spots.Waiters(w.Everyone(), 0) }
	}},
	{"`Pause` and `Resume` of each waiter", 1000, 0, func(w *world, n int) func() {
		w.spawn(n, n, tree.Claim(spots, spot, forever))
		pause, resume := w.each(func(_ int, a tree.Agent) { a.Pause() }), w.each(func(_ int, a tree.Agent) { a.Resume() })
		return func() { pause(); resume() }
	}},
	{"A deadlock in one ring", 1000, 0, func(w *world, n int) func() { return deadlocking(w, n, n) }},
	{"Deadlocks in pairs", 1000, 0, func(w *world, n int) func() { return deadlocking(w, n, 2) }},
	{"Saving and restoring pools", 300, 0, func(w *world, n int) func() {
		for i := range n {
			w.check(tree.NewPool[int](fmt.Sprint("pool ", i), 1).SetPlaces(w.Everyone(), i, 2))
		}
		return w.saveAndRestore
	}},
	{"Saving and restoring claims", 1000, 0, func(w *world, n int) func() {
		w.spawn(n, n, tree.Claim(spots, spot, forever))
		w.step()
		return w.saveAndRestore
	}},
	{"Reads of a shared slice of that length, with workers", 1000, 2, reading},
	{"Reads of a shared slice, without workers", 1000, 0, reading},
	{"Group cooldowns", 1000, 0, func(w *world, n int) func() {
		w.spawn(n, 2, tree.NamedCooldown(tree.NewGroupCooldown("radio"), time.Millisecond, tree.AlwaysSuccess()))
		return w.frames(10)
	}},
	{"A `Utility`'s choices", 200, 0, func(w *world, n int) func() { return choosing(w, n, tree.AlwaysSuccess()) }},
	{"A `Utility`'s choices, which all fail", 200, 0, func(w *world, n int) func() { return choosing(w, n, tree.AlwaysFailure()) }},
}

// ordering sends an order to each squad, after a call for each of its members.
func ordering(w *world, soldiers int, before func(*donburi.Entry)) func() {
	w.spawn(soldiers, squadSize, obey.Uses(spot))
	work := w.each(func(i int, a tree.Agent) {
		if before(w.agents[i]); i%squadSize == squadSize-1 {
			order.Send(a.Group(), 1)
		}
	})
	return func() { w.Batch(work) }
}

var footstep = tree.NewEvent[int]("footstep")

// flooding sends orders to one agent, with a call before each, and lets it read them.
func flooding(w *world, orders int, before func()) func() {
	heard := 0
	w.spawn(1, 1, tree.Script(func(c *tree.Context) {
		for range order.Received(c) {
			heard++
		}
	}).Uses(order, footstep))
	return w.each(func(_ int, a tree.Agent) {
		for range orders {
			before()
			order.Send(a, 1)
		}
		a.Resume()
		if w.step(); heard != orders {
			w.check(fmt.Errorf("%d orders were heard, want %d", heard, orders))
		}
	})
}

// settling has each agent take a spot from one of some lists.
func settling(w *world, agents, lists int) func() {
	var roots []tree.Node
	for list := range lists {
		var keys []int
		for key := list; key < agents; key += lists {
			keys = append(keys, key)
		}
		roots = append(roots, tree.ClaimAny(spots, tree.Const(keys), spot, forever))
	}
	w.spawn(agents, agents, roots...)
	return w.frames(2)
}

// deadlocking has each agent hold a spot, and then wait for that of the next in its ring.
func deadlocking(w *world, agents, ring int) func() {
	next := func(c *tree.Context) int { return spot.Get(c)/ring*ring + (spot.Get(c)+1)%ring }
	w.spawn(agents, agents, tree.Claim(spots, spot, tree.Delay(time.Millisecond, tree.Claim(spots, next, forever))))
	for i, entry := range w.agents {
		w.check(spot.Write(w.Agent(entry), i))
	}
	w.expected = tree.ErrDeadlock
	return w.frames(3)
}

func (w *world) saveAndRestore() {
	var save bytes.Buffer
	w.check(w.SaveAll(&save))
	w.check(w.RestoreAll(&save))
}

// reading has as many agents as a slice has elements read it. Each of their two trees declares it for itself, as files do.
func reading(w *world, length int) func() {
	reader := func() tree.Node {
		grid := tree.NewWorldVar("grid", make([]int, length))
		_, err := grid.Read(w.Everyone())
		w.check(err)
		return tree.Script(func(c *tree.Context) { _ = grid.Get(c)[0] }).Uses(grid)
	}
	w.spawn(length, length, reader(), reader())
	return w.frames(1)
}

func choosing(w *world, choices int, child tree.Node) func() {
	var all []tree.Choice
	for i := range choices {
		all = append(all, tree.Scored(func(*tree.Context) float64 { return float64(i * 7 % 100) }, child))
	}
	w.spawn(4, 1, tree.Utility(0, all...))
	w.step()
	return w.frames(2)
}
