// Package components holds the component that makes an entity an agent.
package components

import (
	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// BTAgentData says which tree an entity runs. It is a plain value with no run
// state in it: a copy on another entity makes an independent agent. A change to
// its fields edits the agent that is there, and is noticed by the next frame. Another
// *BTAgentData, given with Add or Set, makes a new agent, as tree.Agent.Reset does.
type BTAgentData struct {
	// Tree is the agent's behavior. Nil idles. A new Tree aborts the old one's run,
	// and keeps the written variables that both declare.
	Tree *tree.Tree

	// Group is the agent's team, flock or squad. Any number will do. The agents of
	// a group share its variables, and can be sent an event together.
	Group uint32

	// Once stops the agent when its tree succeeds or fails, until it gets another
	// Tree or Once is cleared. Otherwise the tree starts again on the next tick.
	Once bool
}

// BTAgent is the component that a systems.BehaviorSystem looks for.
var BTAgent = donburi.NewComponentType[BTAgentData]().SetName("BTAgent")
