package workbench

import (
	"strconv"

	"github.com/kaiware-bt/kaiware/tree"
)

// What a page is sent, as JSON. page/protocol.js has the same types. Times are seconds of game time,
// and every value of the game's is text. Nothing here changes once it is in an outbox.

type greeting struct {
	Page     string       `json:"page"`
	Process  string       `json:"process"`
	Run      string       `json:"run"`
	ReadOnly bool         `json:"readOnly"`
	Folder   string       `json:"folder,omitempty"` // its id
	System   string       `json:"system"`
	Systems  []systemView `json:"systems"`
}

type systemView struct {
	Name     string `json:"name"`
	Errors   int64  `json:"errors"`
	IsPaused bool   `json:"isPaused"`
}

// An update is what has changed for one page. Each tree comes before its first mention.
type update struct {
	Trees    []*treeView  `json:"trees,omitempty"`
	Repeats  []repeat     `json:"repeats,omitempty"`
	Moments  []*moment    `json:"moments,omitempty"`
	Status   *status      `json:"status,omitempty"`
	Crowd    []treeCrowd  `json:"crowd,omitzero"`
	Listed   *agentList   `json:"listed,omitempty"`
	Errors   []errorGroup `json:"errors,omitzero"`
	Hits     []hit        `json:"hits,omitempty"`
	MoreHits bool         `json:"moreHits,omitempty"` // whether there were too many to list
	Select   agentID      `json:"select,omitempty"`

	Replaced map[string]string `json:"replaced,omitempty"` // by the id of a tree, the one that has taken its place
}

func (u *update) isEmpty() bool {
	return u.Repeats == nil && u.Moments == nil && u.Status == nil && u.Crowd == nil && u.Listed == nil && u.Errors == nil && u.Hits == nil && u.Select == 0
}

// weight is a rough measure of its memory, in steps.
func (u *update) weight() int {
	n := 2 + len(u.Errors)
	for _, m := range u.Moments {
		n += 1 + len(m.Steps) + len(m.Running) + len(m.Variables)
	}
	for _, t := range u.Crowd {
		n += len(t.Counts) / 2
	}
	return n
}

// A nodeKey is the id of a tree, a colon and the place of a node in its treeView.
type nodeKey string

func keyOf(treeID string, item int) nodeKey { return nodeKey(treeID + ":" + strconv.Itoa(item)) }

type treeView struct {
	ID     string     `json:"id"` // a hash of the rest, so it outlasts a restart
	Name   string     `json:"name"`
	Nodes  []nodeView `json:"nodes"`
	Events []string   `json:"events,omitempty"`
}

type nodeView struct {
	Parent          int         `json:"parent"`
	Name            string      `json:"name"`
	Label           string      `json:"label,omitempty"`
	Params          []paramView `json:"params,omitempty"`
	IsTest          bool        `json:"isTest,omitempty"`
	AnswersByEnding bool        `json:"answersByEnding,omitempty"` // a condition, unless it has guards
	File            string      `json:"file,omitempty"`
	Line            int         `json:"line,omitempty"`
	Column          int         `json:"column,omitempty"` // zero for Go
}

type paramView struct {
	Name        string `json:"name,omitempty"`
	Value       string `json:"value"`
	IsCondition bool   `json:"isCondition,omitempty"`
}

// A moment is what a watched agent did in one frame or between two, and how that left it.
type moment struct {
	Agent    agentID `json:"agent"`
	Time     float64 `json:"time"`
	Tree     string  `json:"tree,omitempty"`
	IsGone   bool    `json:"isGone,omitempty"`
	IsPaused bool    `json:"isPaused,omitempty"`
	AfterGap bool    `json:"afterGap,omitempty"` // whether steps before or among these were dropped
	GapSince float64 `json:"gapSince,omitempty"` // the time of the first frame that was dropped whole
	Steps    []step  `json:"steps,omitempty"`

	// These are nil if they are as in the moment before.
	Running   []runningNode `json:"running,omitzero"`
	Variables []namedText   `json:"variables,omitzero"`
	Queue     []namedText   `json:"queue,omitzero"`
}

// A repeat says until when an agent has made its latest steps again and again.
type repeat struct {
	Agent agentID `json:"agent"`
	Until float64 `json:"until"`
}

type step struct {
	Kind   string      `json:"kind"`
	Node   nodeKey     `json:"node,omitempty"`
	Status string      `json:"status,omitempty"`
	By     nodeKey     `json:"by,omitempty"`
	Name   string      `json:"name,omitempty"` // of an abort: the event whose transition made it
	Value  string      `json:"value,omitempty"`
	Reads  []namedText `json:"reads,omitempty"`
}

type runningNode struct {
	Node   nodeKey   `json:"node"`
	Slot   nodeKey   `json:"slot,omitempty"` // of the root of a graft
	Since  float64   `json:"since"`
	Detail string    `json:"detail,omitempty"`
	Until  float64   `json:"until,omitempty"`
	Agents []agentID `json:"agents,omitempty"` // that Detail names
}

type namedText struct {
	Name   string    `json:"name"`
	Value  string    `json:"value"`
	Agents []agentID `json:"agents,omitempty"` // that Value names
	Time   float64   `json:"time,omitempty"`   // if Value is a game time
}

type status struct {
	Time     float64 `json:"time"`
	IsPaused bool    `json:"isPaused"`
	IsHeld   bool    `json:"isHeld"` // by something else, such as a paused ECS

	// The real time of the frames since the last status, in seconds. It is zero if there were none.
	MeanFrame    float64 `json:"meanFrame"`
	LongestFrame float64 `json:"longestFrame"`

	Agents    int `json:"agents"`
	Ticked    int `json:"ticked"`
	PutOff    int `json:"putOff"`
	HeapUsed  int `json:"heapUsed"`
	HeapPeak  int `json:"heapPeak"`
	HeapTotal int `json:"heapTotal"`
}

// A treeCrowd is where the agents of one tree are. Its lists are by node.
type treeCrowd struct {
	Tree     string      `json:"tree"`
	Time     float64     `json:"time"` // at which the count began
	Agents   int         `json:"agents"`
	Counts   []int       `json:"counts"`
	Earliest []agentTime `json:"earliest"`        // who has been there longest
	Staying  []agentTime `json:"staying"`         // the same, of those that wait in the node itself and in no child
	Costs    []float64   `json:"costs,omitempty"` // in seconds a frame
	Some     []agentID   `json:"some"`            // a few of its agents, running or not

	Outcomes     []outcome `json:"outcomes"`
	CountedSince float64   `json:"countedSince"` // of those
	Causes       []cause   `json:"causes,omitempty"`
}

// An outcome says how the runs of a node have gone.
type outcome struct {
	Starts    int64   `json:"starts,omitempty"`
	Successes int64   `json:"successes,omitempty"`
	Failures  int64   `json:"failures,omitempty"`
	Aborts    int64   `json:"aborts,omitempty"`
	Failed    agentID `json:"failed,omitempty"` // an agent for which it has lately failed
}

// A cause is a node at which the failures of a root begin.
type cause struct {
	Node  int     `json:"node"`
	Share float64 `json:"share"`           // of those failures, at most
	Agent agentID `json:"agent,omitempty"` // one to watch
}

type agentTime struct {
	Agent agentID `json:"agent,omitempty"`
	Since float64 `json:"since,omitempty"`
}

// An agentList has those that have been in a node longest.
type agentList struct {
	Node   nodeKey     `json:"node"`
	Agents []agentTime `json:"agents,omitempty"`
}

type errorGroup struct {
	Count   int     `json:"count"`
	Time    float64 `json:"time"` // of the latest, like the rest
	Message string  `json:"message"`
	IsMixed bool    `json:"isMixed,omitempty"` // whether the numbers in the messages differ
	Agent   agentID `json:"agent,omitempty"`
	Path    string  `json:"path,omitempty"`
	Node    nodeKey `json:"node,omitempty"`
	Stack   string  `json:"stack,omitempty"`
}

type breakpoint struct {
	Node  nodeKey `json:"node"`
	On    string  `json:"on"`              // "start", "end" or "abort"
	Agent agentID `json:"agent,omitempty"` // zero for any
}

// A hit is a breakpoint that has paused the system, at a step of an agent's moment in the same update.
type hit struct {
	Agent agentID `json:"agent"`
	Step  int     `json:"step"`
}

func seconds(t tree.Time) float64 { return t.Sub(0).Seconds() }
