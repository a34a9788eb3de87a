package btxml

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// suggestOr ends a message with the nearest name, or else with other advice.
func (l *loader) suggestOr(name string, candidates iter.Seq[string], advice string) string {
	if suggestion := document.Suggest(name, l.speller.Candidates(candidates)); suggestion != "" {
		return suggestion
	}
	return "; " + advice
}

// lacking are the nodes of BehaviorTree.CPP that kaiware does without.
var lacking = []string{"UnsetBlackboard", "WasEntryUpdated", "SkipUnlessUpdated", "WaitValueUpdate", "ManualSelector"}

// otherEngines says what to write for the nodes of other engines, by their names in lower case.
var otherEngines = func() map[string]string {
	all := map[string]string{}
	for names, advice := range map[string]string{
		"selector select or tryinorder":                 "Fallback",
		"and":                                           "Sequence",
		"priorityselector":                              "Priority, with a Case around each child",
		"activeselector dynamicselector":                "ReactiveFallback",
		"dynamicsequence":                               "ReactiveSequence",
		"randomselector random probabilityselector":     "RandomFallback",
		"utilityselector":                               "Utility",
		"otherwise else default":                        "its child by itself, as the last child of the Priority",
		"wait pause idle":                               `<Sleep msec="1.5s"/>`,
		"randomwait waitrandom":                         `<RandomSleep msec="1.5s" variation_msec="0.5s"/>`,
		"waitfor waitforcondition":                      `<WaitUntil if="..."/>`,
		"timelimit":                                     `<Timeout msec="1.5s">`,
		"tagcooldown":                                   `<Cooldown key="name" msec="1.5s">`,
		"not invert":                                    "Inverter",
		"succeeder returnsuccess suppressfailure":       "ForceSuccess",
		"failer returnfailure":                          "ForceFailure",
		"success succeed":                               "AlwaysSuccess",
		"failure fail":                                  "AlwaysFailure",
		"loop repeater repeatforever":                   `<Repeat num_cycles="-1">, or another number of cycles`,
		"retry untilsuccess repeatuntilsuccess":         `<RetryUntilSuccessful num_attempts="-1">, or another number of attempts`,
		"untilfail untilfailure repeatuntilfailure":     "KeepRunningUntilFailure",
		"if guard conditional blackboard":               `<Precondition if="...">, or a Case in a Priority`,
		"assertcondition checkvar":                      `<ScriptCondition code="..."/>`,
		"set setvar setvariable":                        `<Script code="name := value"/>`,
		"switch":                                        "Switch2, or up to Switch6 for more cases",
		"probability":                                   "Chance",
		"runbehavior runsubgraph behaviortreereference": `<SubTree ID="..."/>`,
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = advice
		}
	}
	return all
}()

func (l *loader) adviseOnNode(name string) string {
	switch foreign := otherEngines[strings.ToLower(name)]; {
	case slices.Contains(lacking, name):
		return "; kaiware lacks this node of BehaviorTree.CPP, so do without it or register your own"
	case l.trees[name] != nil:
		return fmt.Sprintf("; to use that tree, write <SubTree ID=%q/>", name)
	case foreign != "":
		return "; here, write " + foreign
	}
	return l.suggestOr(name, maps.Keys(l.registry.kinds), l.howToAddNode())
}

func (l *loader) howToAddNode() string {
	if l.withoutGame {
		return "declare it in a TreeNodesModel"
	}
	return "register it"
}

var (
	inSeconds      = regexp.MustCompile(`(?i)(^|[^mi])sec(ond)?s?$|(^|_)s$`)
	inMilliseconds = regexp.MustCompile(`(?i)(msec|_ms)$`)
)

func (p port) isDuration() bool { return p.typ != nil && p.typ.Type == durationType.Type }

func (l *loader) adviseOnPort(st *step, attr document.Attr) string {
	if guardIndex("_"+attr.Name) >= 0 {
		return document.Suggest(attr.Name, []string{"_" + attr.Name})
	}
	if len(st.kind.ports) == 0 {
		return "; it has none, so remove this"
	}
	names := l.speller.Candidates(st.kind.portNames())
	nearest := document.Nearest(attr.Name, names)
	for _, p := range st.kind.ports[:len(names)] {
		_, isGiven := st.Attr(p.name)
		isMeant := p.name == nearest && inSeconds.MatchString(attr.Name) || nearest == "" && !isGiven
		switch seconds, isNumber := script.Decimal(attr.Value); {
		case !isMeant || !p.isDuration() && !inMilliseconds.MatchString(p.name):
		case !isNumber:
			return fmt.Sprintf("; %s is in milliseconds", p.name)
		case p.isDuration():
			return fmt.Sprintf("; for %v seconds, write %s=\"%[1]vs\"", seconds, p.name)
		default:
			return fmt.Sprintf("; for %v seconds, write %s=\"%v\"", seconds, p.name, seconds*1000)
		}
	}
	return l.suggestOr(attr.Name, slices.Values(names), "its ports are "+strings.Join(namesOf(st.kind.ports[:min(len(st.kind.ports), 50)]), ", "))
}
