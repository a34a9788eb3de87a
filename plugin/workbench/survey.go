package workbench

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// A survey counts where the agents are, a part of them between each two frames. It may spend a share
// of the time that frames take, and a far smaller one of real time, so a large crowd is counted less
// often and no frame is held up.
type survey struct {
	allowance time.Duration
	lastCall  time.Time

	began    time.Time
	time     tree.Time // the game's, when the present count began
	next     int       // the place to go on from
	counting map[string]*treeCount
	latest   *treeCount // the one in counting that was last looked up, for the tree latestOf
	latestOf *knownTree

	counted map[string]*treeCount // by the id of the tree
	version int                   // goes up with each finished count
}

const (
	surveyInterval = time.Second / 4 // at least
	frameShare     = 40              // it gets one part in so many
	realTimeShare  = 400
	maxAllowance   = 2 * time.Millisecond
	agentsAtOnce   = 128

	maxListed = 50
)

// A treeCount is where the agents of one tree are. Its lists are by item.
type treeCount struct {
	tree     *knownTree
	agents   int
	some     []agentID
	idle     []agentID // up to maxListed of those that run nothing
	time     tree.Time
	counts   []int
	earliest [][]tree.AgentInNode // up to maxListed, the longest there first
	staying  []tree.AgentInNode   // the longest there of those that wait in the item itself
}

func (sv *survey) earn(frame time.Duration) { sv.allowance += frame / frameShare }

func (sv *survey) goOn(s *system, now time.Time) {
	sv.allowance, sv.lastCall = min(sv.allowance+now.Sub(sv.lastCall)/realTimeShare, maxAllowance), now
	if s.pause.isOn() {
		sv.allowance = maxAllowance
	}
	if sv.counting == nil {
		if now.Sub(sv.began) < surveyInterval {
			return
		}
		sv.began, sv.time, sv.counting, sv.latestOf = now, s.bt.Now(), map[string]*treeCount{}, nil
	}
	visit := func(e donburi.Entity, t *tree.Tree, running []tree.RunningNode) { sv.add(&s.catalog, e, t, running) }
	for sv.allowance > 0 && sv.counting != nil {
		if sv.next = s.probe.Survey(sv.next, agentsAtOnce, visit); sv.next == 0 {
			sv.counted, sv.counting, sv.version = sv.counting, nil, sv.version+1
			s.outcomes.read(s, sv.counted)
			s.catalog.forgetUnused()
		}
		sv.allowance, now = sv.allowance-time.Since(now), time.Now()
	}
}

func (sv *survey) countOf(t *knownTree) *treeCount {
	if sv.latestOf != t {
		if sv.latestOf, sv.latest = t, sv.counting[t.view.ID]; sv.latest == nil {
			sv.latest = &treeCount{tree: t, time: sv.time, counts: make([]int, len(t.Items)), earliest: make([][]tree.AgentInNode, len(t.Items))}
			sv.latest.staying = make([]tree.AgentInNode, len(t.Items))
			sv.counting[t.view.ID] = sv.latest
		}
	}
	return sv.latest
}

func (sv *survey) add(trees *catalog, e donburi.Entity, own *tree.Tree, running []tree.RunningNode) {
	if own == nil || own.Len() == 0 {
		return
	}
	ofOwn := sv.countOf(trees.get(own))
	if ofOwn.addAgent(e); len(running) == 0 && len(ofOwn.idle) < maxListed {
		ofOwn.idle = append(ofOwn.idle, agentIDOf(e))
	}
	for i := range running {
		n := &running[i]
		t := trees.get(n.Node.Tree())
		if i == len(running)-1 || running[i+1].Depth <= n.Depth {
			sv.countOf(t).addStay(t.ItemOf(n.Node), tree.AgentInNode{Entity: e, Since: n.Since})
		}
		if !t.isOuter(n.Node) {
			continue
		}
		count, item := sv.countOf(t), t.ItemOf(n.Node)
		if item == 0 && i > 0 { // the root of a graft
			count.addAgent(e)
		}
		count.counts[item]++
		if list := count.earliest[item]; len(list) < maxListed || n.Since < list[maxListed-1].Since {
			at, _ := slices.BinarySearchFunc(list, n.Since+1, func(a tree.AgentInNode, t tree.Time) int { return cmp.Compare(a.Since, t) })
			count.earliest[item] = slices.Insert(list[:min(len(list), maxListed-1)], at, tree.AgentInNode{Entity: e, Since: n.Since})
		}
	}
}

// waitingParents are the nodes that wait before they start their child. Any other parent runs without
// a child only between two of them, as a loop does, so its age says nothing about being stuck.
var waitingParents = []string{"Claim", "ClaimAny", "Delay"}

// addStay counts an agent that runs an item and nothing under it.
func (c *treeCount) addStay(item int, a tree.AgentInNode) {
	if longest := &c.staying[item]; longest.Entity == donburi.Null || a.Since < longest.Since {
		if it := &c.tree.Items[item]; it.Size == 1 || slices.Contains(waitingParents, it.Node.Name()) {
			*longest = a
		}
	}
}

func (c *treeCount) addAgent(e donburi.Entity) {
	const few = 12
	if c.agents++; len(c.some) < few {
		c.some = append(c.some, agentIDOf(e))
	}
}

// crowdFor returns the latest count, with the trees that have most agents first.
func (sv *survey) crowdFor(v *viewer) []treeCrowd {
	const maxTrees = 200
	counts := slices.SortedFunc(maps.Values(sv.counted), func(a, b *treeCount) int {
		return cmp.Or(b.agents-a.agents, cmp.Compare(a.tree.view.ID, b.tree.view.ID))
	})
	crowd := []treeCrowd{}
	for _, c := range counts[:min(len(counts), maxTrees)] {
		t := treeCrowd{Tree: v.idOf(c.tree), Time: seconds(c.time), Agents: c.agents, Counts: c.counts, Some: c.some, Earliest: make([]agentTime, len(c.counts))}
		for item, list := range c.earliest {
			if t.Staying = append(t.Staying, agentTimeOf(c.staying[item])); len(list) > 0 {
				t.Earliest[item] = agentTimeOf(list[0])
			}
		}
		v.system.outcomes.describe(&t, c)
		if v.wantsCosts {
			t.Costs = v.system.profiler.costsOf(t.Tree)
		}
		crowd = append(crowd, t)
	}
	return crowd
}

// agentsIn returns those that were in a node longest at the latest count, or nil for no node.
func (sv *survey) agentsIn(node nodeKey) *agentList {
	if node == "" {
		return nil
	}
	list := &agentList{Node: node}
	for _, c := range sv.counted {
		if item := slices.Index(c.tree.keys, node); item >= 0 {
			for _, a := range c.earliest[item] {
				list.Agents = append(list.Agents, agentTimeOf(a))
			}
		}
	}
	return list
}

func agentTimeOf(a tree.AgentInNode) agentTime {
	return agentTime{agentIDOf(a.Entity), seconds(a.Since)}
}
