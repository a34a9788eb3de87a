package savefile

import (
	"fmt"
	"strconv"
	"strings"
)

// The values of Node.Data other than the signature of a user's runtime data.
const (
	InstantData = "instant" // a leaf that can only succeed or fail
	NoData      = "none"    // a leaf like Do
	BuiltInData = "built-in"
)

// BuiltInAbout returns the Node.Data of a built-in decorator whose data refers to a named subject, such as a
// pool. The data's type depends on the subject, so its signature is included.
func BuiltInAbout(subject, signature string) string {
	return BuiltInData + " " + strconv.Quote(subject) + signature
}

// Subject undoes BuiltInAbout, but leaves the subject quoted. For any other node, both results are empty.
func (n Node) Subject() (subject, signature string) {
	rest, found := strings.CutPrefix(n.Data, BuiltInData+" ")
	if subject, err := strconv.QuotedPrefix(rest); found && err == nil {
		return subject, rest[len(subject):]
	}
	return "", ""
}

// A Layout says what a save holds of one node. With it, a run can be read without its tree.
type Layout struct {
	Role   Role
	Data   string // the signature of its runtime data, if it has any
	Memory string // the signature of what it remembers between runs, if anything
}

// A Role says how a node stands in a saved run.
type Role uint8

// The roles.
const (
	Unknown    Role = iota
	Flow            // only routes results, and so is left out
	Instant         // a leaf that is never running
	Leaf            // a leaf that can be running, other than a Graft
	Graft           // runs another tree
	OneBranch       // a parent with one branch, for whichever child is current
	EachBranch      // a parent with a branch for each child
)

const (
	seriesData = "{child uint16; skipped uint16}"
	tallyData  = "{successes uint16; failures uint16}"
)

// builtInParents and builtInLeaves are the table of nodes in docs/save-format.md. A row must never
// change once it is released.
var (
	builtInParents = map[string]Layout{
		"Sequence": {Role: Flow}, "Fallback": {Role: Flow}, "ReactiveSequence": {Role: Flow}, "ReactiveFallback": {Role: Flow},
		"Inverter": {Role: Flow}, "ForceSuccess": {Role: Flow}, "ForceFailure": {Role: Flow}, "SubTree": {Role: Flow},
		"Case": {Role: Flow}, "Otherwise": {Role: Flow}, "Scored": {Role: Flow}, "Weighted": {Role: Flow}, "State": {Role: Flow},

		"Timeout":                 {OneBranch, "time", ""},
		"Delay":                   {OneBranch, "time", ""},
		"Service":                 {OneBranch, "time", ""},
		"Cooldown":                {OneBranch, "{length int64; started bool}", "time"},
		"Repeat":                  {OneBranch, "int", ""},
		"RetryUntilSuccessful":    {OneBranch, "int", ""},
		"RunOnce":                 {OneBranch, "{}", "uint8"},
		"KeepRunningUntilFailure": {OneBranch, "{}", ""},
		"Precondition":            {OneBranch, "{}", ""},
		"Chance":                  {OneBranch, "{}", ""},
		"Switch":                  {OneBranch, "{}", ""},
		"Guarded":                 {OneBranch, "bool", ""},
		"AsyncSequence":           {OneBranch, seriesData, ""},
		"AsyncFallback":           {OneBranch, seriesData, ""},
		"TryCatch":                {OneBranch, seriesData, ""},
		"SequenceWithMemory":      {OneBranch, seriesData, "uint16"},
		"IfThenElse":              {OneBranch, "uint8", ""},
		"Priority":                {OneBranch, "uint16", ""},
		"StateMachine":            {OneBranch, "{state int32; waiting bool}", ""},
		"StateMachineWithMemory":  {OneBranch, "{state int32; waiting bool}", "uint16"},
		"StaggeredService":        {OneBranch, "time", "{due time; last time}"},
		"ForEach":                 {OneBranch, "{index int; count int}", ""},
		"Uninterruptible":         {OneBranch, "{}", ""},

		"RandomSequence":        {EachBranch, seriesData, ""},
		"RandomFallback":        {EachBranch, seriesData, ""},
		"Parallel":              {EachBranch, tallyData, ""},
		"ParallelAll":           {EachBranch, tallyData, ""},
		"WhileDoElse":           {EachBranch, "{}", ""},
		"SimpleParallel":        {EachBranch, "{}", ""},
		"SimpleParallelDelayed": {EachBranch, "{}", ""},
	}
	builtInLeaves = map[string]Layout{
		"Sleep":        {Leaf, "time", ""},
		"RandomSleep":  {Leaf, "time", ""},
		"WaitForEvent": {Leaf, "bool", ""},
		"Graft":        {Role: Graft},
	}
)

// IsCustom reports whether the node's hooks and runtime data are a user's.
func (n Node) IsCustom() bool {
	return n.Data != InstantData && n.Data != NoData && !strings.HasPrefix(n.Data, BuiltInData)
}

// Layout returns the node's layout.
func (n Node) Layout() Layout {
	switch {
	case n.Data == InstantData:
		return Layout{Role: Instant}
	case n.Data == NoData:
		return Layout{Role: Leaf}
	case n.IsCustom() && n.Children == 0:
		return Layout{Role: Leaf, Data: n.Data}
	case n.IsCustom():
		return Layout{Role: EachBranch, Data: n.Data}
	case n.Data != BuiltInData:
		_, signature := n.Subject()
		return Layout{Role: OneBranch, Data: signature}
	case n.Children > 0 && n.Name == "Utility":
		return Layout{OneBranch, "uint16", fmt.Sprintf("{Next time; Until [%d]time; Failures [%[1]d]uint8}", n.Children)}
	case n.Children > 0:
		return builtInParents[strings.TrimRight(n.Name, "0123456789")] // as in Switch3
	case builtInLeaves[n.Name].Role != Unknown && n.Params != "":
		return builtInLeaves[n.Name]
	}
	return Layout{Role: Leaf, Data: "{}"} // an Async, which has a user's name
}
