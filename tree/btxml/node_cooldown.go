package btxml

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// Cooldown registers timer under its name, for <Cooldown key="name"> and a script's ready('name'). Only
// a group's or the world's timer needs registering: any other key is a timer of each agent's own.
func Cooldown(r *Registry, timer tree.CooldownTimer) {
	if _, taken := r.cooldowns[timer.Name()]; r.require(timer.Name() != "", "a cooldown has no name; make it with tree.NewGroupCooldown") &&
		r.require(!taken, "cooldown %q is registered twice", timer.Name()) {
		r.cooldowns[timer.Name()] = timer
	}
}

func defineCooldown() *nodeDefinition {
	def := decorator("Cooldown", buildCooldown,
		durationPort("msec", "How long to fail for after the child has run."),
		optional(setting[string]("key", "", "A name: all Cooldowns with it share one timer, which a script tests with ready('name').")))
	def.resolve = func(l *loader, elem *resolvedElement) {
		if key := elem.settingText("key"); key != "" {
			l.cooldownKeys[key] = true
		}
	}
	return def
}

func buildCooldown(x *expandedNode) tree.Node {
	length := inputOf[time.Duration](x, "msec")
	if x.settingText("key") == "" {
		return withInput(length, tree.Cooldown, tree.Cooldown, x.childNode())
	}
	timer := x.cooldown(x.settingText("key"))
	if length.read == nil {
		return tree.NamedCooldown(timer, length.literal, x.childNode())
	}
	return tree.NamedCooldown(timer, length.read, x.childNode())
}

func (l *loader) cooldown(name string) tree.CooldownTimer {
	if timer, ok := l.registry.cooldowns[name]; ok {
		return timer
	}
	return tree.NewCooldown(name)
}

// Ready implements script.Env.
func (s *scope) Ready(name string) (func(*tree.Context) bool, error) {
	if _, registered := s.registry.cooldowns[name]; !registered && !s.cooldownKeys[name] && !s.unknown.mayBeTheGames() {
		known := slices.Concat(s.speller.Candidates(maps.Keys(s.registry.cooldowns)), s.speller.Candidates(maps.Keys(s.cooldownKeys)))
		return nil, fmt.Errorf("there is no cooldown %.60q%s", name, s.suggestOr(name, slices.Values(known), "give a Cooldown that key, or register it with btxml.Cooldown"))
	}
	timer := s.cooldown(name)
	s.testedCooldowns = append(s.testedCooldowns, timer)
	return timer.IsReady, nil
}
