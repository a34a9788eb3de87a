package btxml

import (
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// kaiwareNodes returns the nodes that kaiware adds to the format.
func kaiwareNodes() []*nodeDefinition {
	return append(commonlyNamedNodes(),
		control("Priority", buildPriority),
		wrapper("Priority", "Case",
			untyped(conditionForm, "if", "A script: the child runs while it is true."),
			setting[tree.AbortMode]("aborts", "both", "What to interrupt when the answer changes.")),
		control("Utility", buildUtility, input[float64]("margin", "0", "By how much a score must beat the running child's."),
			setting[time.Duration]("interval_msec", "0", "The time between readings of the scores while a child runs; 0 is every tick."),
			setting[time.Duration]("retry_msec", "0", "How long a child that has failed cannot take over; 0 is a second, doubling.")),
		wrapper("Utility", "Scored", untyped(numberForm, "score", "A number or an expression: the highest runs.")),
		control("RandomFallback", buildRandomFallback),
		wrapper("RandomFallback", "Weighted", untyped(numberForm, "weight", "A number or an expression. A child that is in no Weighted weighs 1.")),
		composite("RandomSequence", tree.RandomSequence),
		control("SimpleParallel", buildSimpleParallel,
			setting[bool]("delayed", "false", "Whether the second child may finish after the first has.")).withChildren(2, 2),
		defineStateMachine(),
		defineState(),

		inputDecorator[float64]("Chance", input[float64]("probability", "", "From 0 to 1."), tree.Chance, tree.Chance),
		defineCooldown(),
		defineService("Service", buildService),

		leaf("WaitUntil", func(x *expandedNode) tree.Node { return tree.WaitUntil(x.values["if"].test) },
			untyped(conditionForm, "if", "A script: the wait ends when it is true.")),
		leaf("RandomSleep", func(x *expandedNode) tree.Node {
			return tree.RandomSleep(x.duration("msec"), x.duration("variation_msec"))
		},
			durationPort("msec", "The mean length."), input[time.Duration]("variation_msec", "0", "How much shorter or longer it may be.")),
		leaf("Graft", func(x *expandedNode) tree.Node { return tree.Graft(x.settingText("slot")) },
			setting[string]("slot", "", "The name by which the game puts a tree here.")),
		defineWaitForEvent(),
		newDefinition(document.Condition, "EventWithin", eventNode(event.within), eventPort, durationPort("msec", "How long ago it may have come."), intoPort),
		leaf("SendEvent", eventNode(event.send), eventPort, recipientPort, payloadPort),
	)
}

// commonlyNamedNodes returns kaiware's nodes that have isCommonName set. A model's node of the same name
// replaces such a node, unless the model declares exactly its kind and ports.
func commonlyNamedNodes() []*nodeDefinition {
	defs := append(defineClaims(),
		decorator("Uninterruptible", func(x *expandedNode) tree.Node { return tree.Uninterruptible(x.childNode()) }),
		defineService("StaggeredService", buildStaggeredService, elapsedPort),
		defineForEach(),
		defineLog())
	for _, def := range defs {
		def.isCommonName = true
	}
	return defs
}

// isWrapper reports whether x is a Case, a Scored, a Weighted or a State.
func (x *expandedNode) isWrapper() bool { return x.def != nil && x.def.parent != "" }

// describeWrapper gives a Case, a Scored or a Weighted its name, its stable id, its source and the text
// that listings show.
func describeWrapper[Part interface {
	Named(string) Part
	WithID(string) Part
	WithParams(...string) Part
}](x *expandedNode, part Part) Part {
	return withSource(x, part.Named(x.label).WithID(x.stableID).WithParams(x.registry.listingParams(x.args)...))
}

// validWrappers returns the children that are wrappers and have no mistake. It reports each child that
// is no wrapper.
func validWrappers(children []*expandedNode, advice string) (valid []*expandedNode) {
	for _, child := range children {
		switch {
		case child.broken:
		case child.isWrapper():
			valid = append(valid, child)
		default:
			child.report(child.Pos, "%s cannot stand here; %s", child.Name, advice)
		}
	}
	return valid
}

func buildPriority(x *expandedNode) tree.Node {
	children, last := x.children, x.children[len(x.children)-1]
	if !last.isWrapper() {
		children = children[:len(children)-1]
	}
	var cases []tree.PriorityCase
	for _, child := range validWrappers(children, "put it in a Case, which only the last child of a Priority can do without") {
		c := tree.Case(child.values["if"].test, child.node).Aborts(settingOf[tree.AbortMode](child, "aborts"))
		cases = append(cases, describeWrapper(child, c))
	}
	if !last.isWrapper() || last.broken {
		cases = append(cases, tree.Otherwise(last.node))
	}
	return tree.Priority(cases...)
}

func buildUtility(x *expandedNode) tree.Node {
	var choices []tree.Choice
	for _, child := range validWrappers(x.children, "put each child of a Utility in a Scored") {
		choices = append(choices, describeWrapper(child, tree.Scored(inputOf[float64](child, "score").function(), child.node)))
	}
	margin := inputOf[float64](x, "margin")
	options := tree.UtilityOptions{Interval: x.constantDuration("interval_msec"), Retry: x.constantDuration("retry_msec")}
	switch {
	case len(choices) == 0:
		return placeholder
	case margin.read == nil:
		return tree.UtilityWith(options, margin.literal, choices...)
	}
	return tree.UtilityWith(options, margin.function(), choices...)
}

func buildRandomFallback(x *expandedNode) tree.Node {
	choices := make([]tree.Choice, len(x.children))
	for i, child := range x.children {
		choices[i] = child.weighted()
	}
	return tree.RandomFallback(choices...)
}

func (x *expandedNode) weighted() tree.Choice {
	if x.broken || !x.isWrapper() {
		return tree.Weighted(1, x.node)
	}
	weight := inputOf[float64](x, "weight")
	if weight.read == nil {
		return describeWrapper(x, tree.Weighted(weight.literal, x.node))
	}
	return describeWrapper(x, tree.Weighted(weight.read, x.node))
}

func buildSimpleParallel(x *expandedNode) tree.Node {
	if settingOf[bool](x, "delayed") {
		return tree.SimpleParallelDelayed(x.children[0].node, x.children[1].node)
	}
	return tree.SimpleParallel(x.children[0].node, x.children[1].node)
}
