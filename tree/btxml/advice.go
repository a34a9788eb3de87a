package btxml

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// suggestOr returns the end of a message: a suggestion of the nearest candidate to name, or else the
// advice.
func (l *loader) suggestOr(name string, candidates iter.Seq[string], advice string) string {
	if suggestion := document.Suggest(name, l.speller.Candidates(candidates)); suggestion != "" {
		return suggestion
	}
	return "; " + advice
}

// unsupportedNodes are the nodes of BehaviorTree.CPP that kaiware lacks.
var unsupportedNodes = []string{"UnsetBlackboard", "WasEntryUpdated", "SkipUnlessUpdated", "WaitValueUpdate", "ManualSelector"}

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
	switch replacement := otherEngines[strings.ToLower(name)]; {
	case slices.Contains(unsupportedNodes, name):
		return "; kaiware lacks this node of BehaviorTree.CPP, so do without it or register your own"
	case l.trees[name] != nil:
		return fmt.Sprintf("; to use that tree, write <SubTree ID=%q/>", name)
	case replacement != "":
		return "; here, write " + replacement
	}
	return l.suggestOr(name, maps.Keys(l.registry.nodes), l.howToAddNode())
}

func (l *loader) howToAddNode() string {
	if l.unknown.mayBeTheGames() {
		return "declare it in a TreeNodesModel"
	}
	return "register it"
}

// timeUnits are the units that the name of a port may state. The first that matches counts.
var timeUnits = []struct {
	inName       *regexp.Regexp
	name, suffix string
	length       time.Duration
}{
	{regexp.MustCompile(`(?i:(msecs?|millis|millisec(ond)?s?|(^|_)ms)$)|[a-z]Ms$`), "milliseconds", "ms", time.Millisecond},
	{regexp.MustCompile(`(?i)(sec(ond)?s?|(^|_)s)$`), "seconds", "s", time.Second},
	{regexp.MustCompile(`(?i)(minutes?|(^|_)mins)$`), "minutes", "m", time.Minute},
}

// The indexes of timeUnits.
const (
	noUnit = iota - 1
	inMilliseconds
	inSeconds
)

func unitIn(name string) int {
	name = name[max(0, len(name)-len("_milliseconds")):] // only the end counts, and a name may be any length
	for i, unit := range timeUnits {
		if unit.inName.MatchString(name) {
			return i
		}
	}
	return noUnit
}

func (p port) isDuration() bool { return p.typ != nil && p.typ.Type == durationType.Type }

// unit returns the unit of a plain number in p.
func (p port) unit() int {
	if p.isDuration() {
		return inMilliseconds
	}
	return unitIn(p.name)
}

func (l *loader) adviseOnPort(elem *resolvedElement, attr document.Attr) string {
	names := l.speller.Candidates(elem.def.portNames())
	nearest := document.Nearest(attr.Name, names)
	if guardIndex("_"+attr.Name) >= 0 && nearest != script.SnakeCase(attr.Name) {
		return document.Suggest(attr.Name, []string{"_" + attr.Name})
	}
	if len(elem.def.ports) == 0 {
		return "; it has none, so remove this"
	}
	unit := unitIn(attr.Name)
	for _, p := range elem.def.ports[:len(names)] {
		_, isGiven := elem.Attr(p.name)
		if (p.name == nearest && unit != noUnit || nearest == "" && !isGiven) && p.unit() != noUnit && (p.name != nearest || p.unit() != unit) {
			return adviseOnTime(p, attr.Value, unit)
		}
	}
	return l.suggestOr(attr.Name, slices.Values(names), "its ports are "+strings.Join(namesOf(elem.def.ports[:min(len(elem.def.ports), 50)]), ", "))
}

// adviseOnTime says how to write a time for the port p, given a value in some unit. With noUnit, the
// value is taken for seconds.
func adviseOnTime(p port, value string, unit int) string {
	if unit == noUnit {
		unit = inSeconds
	}
	from, to := timeUnits[unit], timeUnits[p.unit()]
	number, isNumber := script.Decimal(value)
	_, err := time.ParseDuration(value)
	switch {
	case isNumber && p.isDuration() && from != to:
		return fmt.Sprintf("; for %v %s, write %s=\"%[1]v%[4]s\"", number, from.name, p.name, from.suffix)
	case isNumber:
		return fmt.Sprintf("; for %v %s, write %s=\"%v\"", number, from.name, p.name, number*float64(from.length)/float64(to.length))
	case p.isDuration() && err == nil:
		return fmt.Sprintf("; write %s=%q", p.name, value)
	}
	return fmt.Sprintf("; %s is in %s", p.name, to.name)
}

// otherSpellings maps what people write for a guard, in lower case, to the guard. It has only the
// spellings that are too far off to be found as typos.
var otherSpellings = map[string]string{
	"_failif": "_failureIf", "_skip": "_skipIf", "_if": "_while",
	"_onfail": "_onFailure", "_onfailed": "_onFailure", "_onabort": "_onHalted", "_onaborted": "_onHalted",
}

// withBracesHint extends the error of a bad literal with the advice to add braces, if the literal is the
// name of a variable.
func (l *loader) withBracesHint(err error, text string) error {
	name, _ := keyIn(strings.TrimPrefix(strings.TrimSpace(text), "$"))
	if l.registry.variables[name] == nil && !l.keys().written[name] {
		return err
	}
	return fmt.Errorf("%w; for the variable, write {%.60s}", err, name)
}
