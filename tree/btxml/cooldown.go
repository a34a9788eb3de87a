package btxml

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// Cooldown makes the name of timer mean timer, in <Cooldown key="name"> and in a
// script's ready('name'). Register a group's or the world's: any other key is a
// cooldown of each agent's own.
func Cooldown(r *Registry, timer tree.CooldownTimer) {
	if _, taken := r.cooldowns[timer.Name()]; r.require(timer.Name() != "", "a cooldown has no name; make it with tree.NewGroupCooldown") &&
		r.require(!taken, "cooldown %q is registered twice", timer.Name()) {
		r.cooldowns[timer.Name()] = timer
	}
}

func cooldownKind() *kind {
	k := decorator("Cooldown", buildCooldown,
		msec("msec", "How long to fail for after the child has run."),
		optional(setting[string]("key", "", "A name: all Cooldowns with it share one timer, which a script tests with ready('name').")))
	k.resolve = func(l *loader, st *step) {
		if key := st.word("key"); key != "" {
			l.cooldownKeys[key] = true
		}
	}
	return k
}

func buildCooldown(s *site) tree.Node {
	length := in[time.Duration](s, "msec")
	if s.word("key") == "" {
		return withInput(length, tree.Cooldown, tree.Cooldown, s.child())
	}
	timer := s.cooldown(s.word("key"))
	if length.read == nil {
		return tree.NamedCooldown(timer, length.literal, s.child())
	}
	return tree.NamedCooldown(timer, length.read, s.child())
}

func (l *loader) cooldown(name string) tree.CooldownTimer {
	if timer, ok := l.registry.cooldowns[name]; ok {
		return timer
	}
	return tree.NewCooldown(name)
}

// Ready returns the test that a script writes as ready('name').
func (s *scope) Ready(name string) (func(*tree.Context) bool, error) {
	if _, registered := s.registry.cooldowns[name]; !registered && !s.cooldownKeys[name] && !s.unknown.mayBeTheGames() {
		known := slices.Concat(s.speller.Candidates(maps.Keys(s.registry.cooldowns)), s.speller.Candidates(maps.Keys(s.cooldownKeys)))
		return nil, fmt.Errorf("there is no cooldown %.60q%s", name, s.suggestOr(name, slices.Values(known), "give a Cooldown that key, or register it with btxml.Cooldown"))
	}
	timer := s.cooldown(name)
	s.testedCooldowns = append(s.testedCooldowns, timer)
	return timer.IsReady, nil
}
