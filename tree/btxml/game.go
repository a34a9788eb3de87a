package btxml

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// gameKinds returns the nodes that kaiware adds to the format.
func gameKinds() []*kind {
	return append(commonlyNamedKinds(),
		control("Priority", buildPriority),
		part("Priority", "Case",
			untyped(conditionForm, "if", "A script: the child runs while it is true."),
			setting[tree.AbortMode]("aborts", "both", "What to interrupt when the answer changes.")),
		control("Utility", buildUtility, input[float64]("margin", "0", "By how much a score must beat the running child's."),
			setting[time.Duration]("interval_msec", "0", "The time between readings of the scores while a child runs; 0 is every tick."),
			setting[time.Duration]("retry_msec", "0", "How long a child that has failed cannot take over; 0 is a second, doubling.")),
		part("Utility", "Scored", untyped(numberForm, "score", "A number or an expression: the highest runs.")),
		control("RandomFallback", buildRandomFallback),
		part("RandomFallback", "Weighted", untyped(numberForm, "weight", "A number or an expression. A child that is in no Weighted weighs 1.")),
		composite("RandomSequence", tree.RandomSequence),
		control("SimpleParallel", buildSimpleParallel,
			setting[bool]("delayed", "false", "Whether the second child may finish after the first has.")).takes(2, 2),
		stateMachineKind(),
		stateKind(),

		inputDecorator[float64]("Chance", input[float64]("probability", "", "From 0 to 1."), tree.Chance, tree.Chance),
		cooldownKind(),
		serviceKind("Service", buildService),

		leaf("WaitUntil", func(s *site) tree.Node { return tree.WaitUntil(s.values["if"].test) },
			untyped(conditionForm, "if", "A script: the wait ends when it is true.")),
		leaf("RandomSleep", func(s *site) tree.Node { return tree.RandomSleep(s.duration("msec"), s.duration("variation_msec")) },
			msec("msec", "The mean length."), input[time.Duration]("variation_msec", "0", "How much shorter or longer it may be.")),
		leaf("Graft", func(s *site) tree.Node { return tree.Graft(s.word("slot")) },
			setting[string]("slot", "", "The name by which the game puts a tree here.")),
		waitForEventKind(),
		newKind(document.Condition, "EventWithin", eventNode(event.within), eventPort, msec("msec", "How long ago it may have come."), intoPort),
		leaf("SendEvent", eventNode(event.send), eventPort, recipientPort, payloadPort),
	)
}

// commonlyNamedKinds returns the game nodes that give way to a model's unless that is exactly theirs.
func commonlyNamedKinds() []*kind {
	kinds := append(claimKinds(),
		decorator("Uninterruptible", func(s *site) tree.Node { return tree.Uninterruptible(s.child()) }),
		serviceKind("StaggeredService", buildStaggeredService, elapsedPort),
		forEachKind(),
		logKind())
	for _, k := range kinds {
		k.isCommonName = true
	}
	return kinds
}

// isPart reports whether s is a Case, a Scored, a Weighted or a State.
func (s *site) isPart() bool { return s.kind != nil && s.kind.parent != "" }

// described gives a Case, a Scored or a Weighted its id, and the text that listings show.
func described[Part interface {
	Named(string) Part
	WithID(string) Part
	WithParams(...string) Part
}](s *site, part Part) Part {
	return withSource(s, part.Named(s.label).WithID(s.id).WithParams(s.registry.spellAll(s.args)...))
}

// parts returns the children that are sound parts, and reports those that are no
// parts at all.
func parts(children []*site, advice string) (sound []*site) {
	for _, child := range children {
		switch {
		case child.broken:
		case child.isPart():
			sound = append(sound, child)
		default:
			child.report(child.Pos, "%s cannot stand here; %s", child.Name, advice)
		}
	}
	return sound
}

func buildPriority(s *site) tree.Node {
	children, last := s.children, s.children[len(s.children)-1]
	if !last.isPart() {
		children = children[:len(children)-1]
	}
	var cases []tree.PriorityCase
	for _, child := range parts(children, "put it in a Case, which only the last child of a Priority can do without") {
		c := tree.Case(child.values["if"].test, child.node).Aborts(literal[tree.AbortMode](child, "aborts"))
		cases = append(cases, described(child, c))
	}
	if !last.isPart() || last.broken {
		cases = append(cases, tree.Otherwise(last.node))
	}
	return tree.Priority(cases...)
}

func buildUtility(s *site) tree.Node {
	var choices []tree.Choice
	for _, child := range parts(s.children, "put each child of a Utility in a Scored") {
		choices = append(choices, described(child, tree.Scored(in[float64](child, "score").function(), child.node)))
	}
	margin := in[float64](s, "margin")
	options := tree.UtilityOptions{Interval: s.constantDuration("interval_msec"), Retry: s.constantDuration("retry_msec")}
	switch {
	case len(choices) == 0:
		return placeholder
	case margin.read == nil:
		return tree.UtilityWith(options, margin.literal, choices...)
	}
	return tree.UtilityWith(options, margin.function(), choices...)
}

func buildRandomFallback(s *site) tree.Node {
	choices := make([]tree.Choice, len(s.children))
	for i, child := range s.children {
		choices[i] = child.weighted()
	}
	return tree.RandomFallback(choices...)
}

func (s *site) weighted() tree.Choice {
	if s.broken || !s.isPart() {
		return tree.Weighted(1, s.node)
	}
	weight := in[float64](s, "weight")
	if weight.read == nil {
		return described(s, tree.Weighted(weight.literal, s.node))
	}
	return described(s, tree.Weighted(weight.read, s.node))
}

func buildSimpleParallel(s *site) tree.Node {
	if literal[bool](s, "delayed") {
		return tree.SimpleParallelDelayed(s.children[0].node, s.children[1].node)
	}
	return tree.SimpleParallel(s.children[0].node, s.children[1].node)
}
