package plugin

import (
	"github.com/yohamta/donburi"
	"github.com/yohamta/donburi/features/events"

	"github.com/kaiware-bt/kaiware/tree"
)

// Forward sends each of donburi's events of one type on to all agents, when the game processes that type.
//
// donburi's events are not safe to use from worlds on several goroutines. Such worlds should call
// [tree.Event.Send] directly.
func Forward[T any](bt *BehaviorSystem, from *events.EventType[T], to tree.Event[T]) {
	from.Subscribe(bt.World(), func(_ donburi.World, payload T) { to.Send(bt.Everyone(), payload) })
}

// ForwardTo is like [Forward], but sends each event to the one entity that recipient picks. If that entity is
// no agent, the event is dropped.
func ForwardTo[T any](bt *BehaviorSystem, from *events.EventType[T], to tree.Event[T], recipient func(T) donburi.Entity) {
	from.Subscribe(bt.World(), func(_ donburi.World, payload T) {
		to.Send(bt.AgentOf(recipient(payload)), payload)
	})
}
