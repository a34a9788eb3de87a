package inspector

import (
	"bytes"
	"image"
	"log/slog"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
)

func TestTheAgentTab(t *testing.T) {
	r, agent := watching(t, sheep())
	r.shows("[failure] Scared", "[running] Timeout(1h0m0s)", "[running] Graze {bites: 1}", "scared false", "Queued events none")
	r.hides("Started Scared")
	r.click("Pause")
	noise.Send(agent, 7)
	r.ok(scared.Write(agent, true))
	r.run(1)
	r.shows("scared true", "Queued events 1 Noise 7")
	r.click("Step")
	r.shows("[aborted] Graze by Flee in escape", "Aborted Graze by Flee in escape", "Started Flee", "Queued events none")
}

func TestTheHistoryShowsWhatIsLogged(t *testing.T) {
	r, _ := watching(t, tree.MustCompile(tree.Log(slog.LevelDebug, "out of\nreach", scared)))
	r.shows("Log out of reach scared=false")
	r.hides("Idle")
}

func TestAGraftShowsUnderItsSlot(t *testing.T) {
	r, agent := watching(t, sheep())
	r.ok(agent.Graft("errand", tree.MustCompile(tree.Sequence(busy("Drink")), tree.Name("thirst"))))
	r.run(1)
	r.shows("[running] Graft(errand) now \n[running] thirst: Sequence now \n[running] Drink")
	r.ok(scared.Write(agent, true))
	r.click("Fold")
	r.hides("[aborted] Drink")
	for _, record := range r.subject.snapshot.History {
		if record.Node.Name() == "Drink" {
			r.agentView.outline.wanted = record.Node
		}
	}
	r.run(1)
	r.shows("[aborted] Drink")
}

func TestAnAgentThatDiesKeepsItsLastState(t *testing.T) {
	r, agent := watching(t, sheep())
	r.bt.World().Remove(agent.Entity())
	heir := r.spawn(thousand())
	r.run(3)
	r.shows("gone last seen at 0.10 s", "Graze {bites: 1}")
	r.want("nobody selected", r.Selected() == donburi.Null)
	r.clickHinted("Next agent")
	r.want("the heir selected", r.Selected() == heir.Entity())
}

func TestADeadAgentsVariablesStayAsLastSeen(t *testing.T) {
	route := tree.NewVar("route", []int{1, 2})
	var live []int
	r, agent := watching(t, tree.MustCompile(tree.Script(func(c *tree.Context) { live = route.Get(c) }), route))
	r.shows("route [1, 2]")
	r.bt.World().Remove(agent.Entity())
	live[0] = 9
	r.run(1)
	r.shows("gone", "route [1, 2]")
}

func TestNoWatchIsLeftOnAnEntityThatWasNoAgentForAWhile(t *testing.T) {
	r, agent := watching(t, sheep())
	entry := r.bt.World().Entry(agent.Entity())
	entry.AddComponent(donburi.NewTag())
	entry.RemoveComponent(components.BTAgent)
	r.run(1)
	r.shows("gone")
	r.SetOpen(false)
	donburi.Add(entry, components.BTAgent, &components.BTAgentData{Tree: sheep()})
	r.run(1)
	snapshot, err := r.probe.Peek(agent)
	r.ok(err)
	r.want("no watch", snapshot.Latest == nil)
}

func TestSelectingWhatIsNoAgent(t *testing.T) {
	r, _ := watching(t, sheep())
	for _, entity := range []donburi.Entity{donburi.Null, 1 << 50, r.bt.World().Create(donburi.NewTag())} {
		r.Select(entity)
		r.run(1)
		r.hides("Graze")
		r.want("nobody selected", r.Selected() == donburi.Null)
	}
}

func TestANewTreeOrNone(t *testing.T) {
	r, agent := watching(t, sheep())
	data := components.BTAgent.Get(r.bt.World().Entry(agent.Entity()))
	data.Tree = tree.MustCompile(busy("Swim"))
	r.run(1)
	r.shows("[running] Swim", "Aborted Graze")
	data.Tree = nil
	r.run(1)
	r.shows("It has no tree.")
	r.click("Crowd")
	r.shows("No agent has a tree.")
}

func TestARestoreUndoesTheHistory(t *testing.T) {
	r, agent := watching(t, sheep())
	var save bytes.Buffer
	r.ok(r.bt.SaveAll(&save))
	r.ok(scared.Write(agent, true))
	r.run(5)
	r.click("Pause")
	r.ok(r.bt.RestoreAll(&save))
	r.run(1)
	r.shows("[running] Graze {bites: 1}", "scared false")
	r.hides("Started Flee")
	r.ok(scared.Write(agent, true))
	r.click("Step")
	r.shows("Started Flee")
}

func TestAThousandNodesScrollAndFold(t *testing.T) {
	r, _ := watching(t, thousand())
	r.shows("1,000 nodes", "[running] Leaf900")
	r.want("only the rows in view drawn", len(r.canvas.shapes) < 400)
	o, over := &r.agentView.outline, r.find("Leaf900")
	top := o.top
	r.frame(mouseState{at: over, notches: 20})
	r.run(2)
	r.want("the wheel to scroll, and end the following", o.top == top-20*rowsPerNotch)

	bar := image.Pt(widest-3, over.Y)
	r.frame(mouseState{at: bar, down: true, click: true})
	r.frame(mouseState{at: image.Pt(-300, 5000), down: true})
	r.shows("Leaf997")
	r.frame(mouseState{at: image.Pt(-300, -5000), down: true})
	r.frame(mouseState{at: outside})
	r.shows(`Sequence "all"`)

	r.click("Fold")
	r.want("the root and its children", len(o.rows) == 112)
	r.click("Started")
	r.shows("[running] Leaf900")
	r.click("Unfold")
	r.click("Follow")
	r.shows("[running] Leaf900")
	r.want("every row", len(o.rows) == 1000)
}

func TestTheCrowdTab(t *testing.T) {
	r, _ := watching(t, sheep())
	var last tree.Agent
	for range 1200 {
		last = r.spawn(r.subject.snapshot.Tree)
	}
	r.spawn(thousand())
	r.ok(scared.Write(last, true))
	r.click("Crowd")
	r.shows("sheep 1,201 agents 1 of 2", "Graze 1,200", "Flee 1 ")
	r.want("no profile until it is asked for", r.probe.Costs(r.crowdView.shown) == nil)
	r.click("Profile")
	r.shows("Per tick", "% \n")
	r.clickHinted("Next tree")
	r.shows("thousand 1 agent 2 of 2")
	r.clickHinted("Next tree")
	r.clickAt(image.Pt(widest-30, r.find("Flee").Y))
	r.want("the agent that flees", r.Selected() == last.Entity() && r.tab == agentTab)
}

func TestRank(t *testing.T) {
	order, total := rank([]tree.Cost{{}, {Time: 2, Ticks: 1}, {Time: 5, Ticks: 9}})
	if len(order) != 2 || order[0] != 2 || order[1] != 1 || total != 7 {
		t.Errorf("got %v and %v", order, total)
	}
}

func TestTheHeapWarnsOnEveryTabBeforeItFills(t *testing.T) {
	r, flock := newRig(t, systems.Config{HeapBytes: 64 << 10}), sheep() // a full heap fails the test
	var agents []tree.Agent
	for fullness(r.bt.Stats().Heap) < warnFrom {
		r.hides("The heap is")
		agents = append(agents, r.spawn(flock))
		r.run(1)
	}
	for _, name := range tabNames {
		r.click(name)
		r.shows("The heap is 8")
	}
	r.shows("warns at 80%")
	peak := byteSize(r.bt.Stats().Heap.PeakBytes)
	for _, agent := range agents {
		r.bt.World().Remove(agent.Entity())
	}
	r.run(1)
	r.hides("The heap is")
	r.shows("0 B "+peak+" 64.0 KiB 0 0", "8 B 0 0 B 0")
}

func TestTheChartZoomsInOnANearlyEmptyHeap(t *testing.T) {
	r, _ := watching(t, sheep())
	r.click("Heap")
	r.shows("0% full", byteSize(r.bt.Stats().Heap.TotalBytes), "\n2 pages")
	r.hides("warns at")
	for most, want := range map[int]int{0: 1, 5: 8, 8: 16, 99: 128, 100: 1000, 1000: 1000} {
		if got := chartScale([]int{0, most, 0}, 1000); got != want {
			t.Errorf("with up to %d of 1,000 pages, the scale is %d, want %d", most, got, want)
		}
	}
}
