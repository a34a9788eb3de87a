// Package plugin adds behavior trees to a donburi game in one call.
//
// It repeats the few names that a game needs from the packages components and
// systems, since most games have packages of those names themselves.
package plugin

import (
	"errors"

	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/ecs"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
)

// Config is [systems.Config].
type Config = systems.Config

// BehaviorSystem is [systems.BehaviorSystem].
type BehaviorSystem = systems.BehaviorSystem

// BTAgentData is [components.BTAgentData].
type BTAgentData = components.BTAgentData

// BTAgent is [components.BTAgent].
var BTAgent = components.BTAgent

// From is [systems.From]: the system of a world, or nil if it has none.
func From(world donburi.World) *BehaviorSystem { return systems.From(world) }

// Install makes a system for the game's world, and adds it after the systems
// that the game has so far. It fails if [systems.NewBehaviorSystem] does.
func Install(game *ecs.ECS, config Config) (*BehaviorSystem, error) {
	if game == nil {
		return nil, errors.New("plugin: the ECS is nil")
	}
	bt, err := systems.NewBehaviorSystem(game.World, config)
	if err != nil {
		return nil, err
	}
	game.AddSystem(bt.Update)

	// A paused update runs no frame. It lets the system follow the ECS's Time from now, so that a
	// SetSleep before the first frame is measured exactly too.
	if !game.IsPaused() {
		game.Pause()
		defer game.Resume()
	}
	bt.Update(game)
	return bt, nil
}
