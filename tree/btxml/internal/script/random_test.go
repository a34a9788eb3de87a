package script_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/components"
	"github.com/kaiware-bt/kaiware/systems"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// A sample is a random expression, with a plain evaluator of it. That holds every
// number and bool as a float64, and panics with a fault.
type sample struct {
	text  string
	level int // of its loosest operator
	eval  func(state) float64
}

type (
	state = map[string]float64
	fault string
)

const (
	assignLevel = iota
	choiceLevel
	orLevel
	andLevel
	compareLevel
	bitOrLevel
	bitAndLevel
	sumLevel
	productLevel
	prefixLevel

	inexact fault = "past the ints that a float64 holds"
)

// at returns the text, in parentheses only if an operand of that level needs them.
func (s sample) at(level int) string {
	if s.level < level {
		return "(" + s.text + ")"
	}
	return s.text
}

func number(b bool) float64 { return map[bool]float64{true: 1}[b] }

func operate(op string, a, b float64) float64 {
	if op == "/" && b == 0 {
		panic(fault("division by zero"))
	}
	equal := math.Abs(a-b) <= 1.0/(1<<23)
	result := map[string]float64{
		"+": a + b, "-": a - b, "*": a * b, "/": a / b,
		"&": float64(int64(a) & int64(b)), "|": float64(int64(a) | int64(b)), "^": float64(int64(a) ^ int64(b)),
		"&&": a * b, "||": max(a, b), "==": number(equal), "!=": number(!equal),
		"<": number(a < b), "<=": number(a <= b), ">": number(a > b), ">=": number(a >= b),
	}[op]
	if math.Abs(result) >= math.MaxInt32 {
		panic(inexact)
	}
	return result
}

// A generator names each type by its variable: b, i or f.
type generator struct{ *rand.Rand }

func (g generator) pick(words string) string {
	fields := strings.Fields(words)
	return fields[g.IntN(len(fields))]
}

func (g generator) sample(kind string, depth int) sample {
	if depth == 0 {
		return g.leaf(kind)
	}
	switch g.IntN(9) {
	case 4:
		return g.call(kind, depth-1)
	case 0:
		return g.leaf(kind)
	case 1:
		return g.assignment(kind, depth-1)
	case 2:
		return choice(g.sample("b", depth-1), g.sample(kind, depth-1), g.sample(kind, depth-1))
	case 3:
		return prefix(g.pick(map[string]string{"b": "!", "i": "- ~", "f": "-"}[kind]), g.sample(kind, depth-1))
	}
	op := g.pick(map[string]string{"b": "&& || < <", "i": "+ - * & | ^", "f": "+ - * /"}[kind])
	switch {
	case op == "<":
		return g.comparison(depth - 1)
	case kind == "f":
		return binary(op, g.sample(g.pick("i f"), depth-1), g.sample("f", depth-1))
	}
	return binary(op, g.sample(kind, depth-1), g.sample(kind, depth-1))
}

func (g generator) leaf(kind string) sample {
	if g.IntN(2) == 0 {
		return sample{kind, prefixLevel, func(s state) float64 { return s[kind] }}
	}
	if g.IntN(4) == 0 {
		fields := map[string]string{"b": "foe.is_alive boss.IsAlive", "i": "foe.hp foe.tiny foe.leader.HP", "f": "foe.pos.x foe.max_speed"}
		name := g.pick(fields[kind])
		return sample{name, prefixLevel, func(state) float64 { return fieldValues[name] }}
	}
	value := float64(g.IntN(10))
	text := fmt.Sprint(value)
	switch kind {
	case "b":
		text, value = fmt.Sprint(value < 5), number(value < 5)
	case "f":
		text, value = fmt.Sprintf("%.2f", value/4), value/4
	}
	return sample{text, prefixLevel, func(state) float64 { return value }}
}

var fieldValues = state{
	"foe.is_alive": 1, "boss.IsAlive": 0, "foe.hp": 30, "foe.tiny": -3, "foe.leader.HP": 90, "foe.pos.x": 1.5, "foe.max_speed": 0.25,
}

func (g generator) call(kind string, depth int) sample {
	if kind == "b" {
		name := g.pick("roar bite")
		quote := g.pick(`' "`)
		return sample{"ready(" + quote + name + quote + ")", prefixLevel, func(state) float64 { return number(name == "roar") }}
	}
	if kind == "f" && g.IntN(3) == 0 {
		weight, a, b := g.sample(g.pick("i f"), depth), g.sample("i", depth), g.sample("i", depth)
		return sample{fmt.Sprintf("mix(%s, %s, %s)", weight.text, a.text, b.text), prefixLevel, func(s state) float64 {
			x, y, z := weight.eval(s), a.eval(s), b.eval(s)
			return operate("+", operate("*", x, y), z)
		}}
	}
	name := g.pick("min max abs clamp")
	args := []sample{g.sample(kind, depth)}
	for range map[string]int{"min": 1 + g.IntN(3), "max": 1 + g.IntN(3), "clamp": 2}[name] {
		args = append(args, g.sample(g.pick("i "+kind), depth))
	}
	g.Shuffle(len(args), func(i, j int) { args[i], args[j] = args[j], args[i] })
	var texts []string
	for _, arg := range args {
		texts = append(texts, arg.text)
	}
	return sample{name + "(" + strings.Join(texts, ", ") + ")", prefixLevel, func(s state) float64 {
		var numbers []float64
		for _, arg := range args {
			numbers = append(numbers, arg.eval(s))
		}
		if name == "clamp" && numbers[1] > numbers[2] {
			panic(fault("above its high limit"))
		}
		slices.Sort(numbers)
		return map[string]float64{
			"min": numbers[0], "max": numbers[len(numbers)-1], "clamp": numbers[len(numbers)/2], "abs": math.Abs(numbers[0]),
		}[name]
	}}
}

func prefix(op string, a sample) sample {
	return sample{op + a.at(prefixLevel), prefixLevel, func(s state) float64 {
		return map[string]float64{"!": 1, "~": -1}[op] - a.eval(s)
	}}
}

var assignmentSign = regexp.MustCompile(` [-+*/:]?= `)

func binary(op string, a, b sample) sample {
	level := map[string]int{
		"||": orLevel, "&&": andLevel, "|": bitOrLevel, "^": bitOrLevel, "&": bitAndLevel,
		"+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel,
	}[op]
	deciding, isLogic := map[string]float64{"&&": 0, "||": 1}[op]
	isGuard := isLogic && !assignmentSign.MatchString(b.text)
	return sample{a.at(level) + op + b.at(level+1), level, func(s state) float64 {
		left := a.eval(s)
		if isGuard && left == deciding {
			return left
		}
		return operate(op, left, b.eval(s))
	}}
}

func choice(test, yes, no sample) sample {
	return sample{test.at(orLevel) + " ? " + yes.text + " : " + no.at(choiceLevel), choiceLevel, func(s state) float64 {
		return map[float64]sample{1: yes, 0: no}[test.eval(s)].eval(s)
	}}
}

func (g generator) comparison(depth int) sample {
	first := g.sample(g.pick("i f"), depth)
	text, ops, rest := first.at(bitOrLevel), []string{}, []sample{}
	for i := range 1 + g.IntN(3) {
		ops, rest = append(ops, g.pick("== != < <= > >=")), append(rest, g.sample(g.pick("i f"), depth))
		text += ops[i] + rest[i].at(bitOrLevel)
	}
	return sample{text, compareLevel, func(s state) float64 {
		left := first.eval(s)
		for i, op := range ops {
			right := rest[i].eval(s)
			if operate(op, left, right) == 0 {
				return 0
			}
			left = right
		}
		return 1
	}}
}

func (g generator) assignment(name string, depth int) sample {
	op, value := g.pick(":= ="), g.sample(name, depth)
	if name != "b" {
		op, value = g.pick(":= = += -= *= /="), g.sample(g.pick("i f "+name), depth)
	}
	return sample{name + " " + op + " " + value.text, assignLevel, func(s state) float64 {
		v := value.eval(s)
		if op != ":=" && op != "=" {
			v = operate(op[:1], s[name], v)
		}
		if name == "i" && v != math.Floor(v) {
			panic(fault("whole numbers"))
		}
		s[name] = v
		return v
	}}
}

func (s sample) run(in state) (failure fault) {
	defer func() {
		if r := recover(); r != nil {
			failure = r.(fault)
		}
	}()
	s.eval(in)
	return ""
}

func TestAgreesWithPlainEvaluator(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(4, 23))}
	outcomes := map[fault]int{}
	for range 2000 {
		s, after := g.assignment(g.pick("b i f"), 4), state{"b": 1, "i": 6, "f": 1.5}
		failure := s.run(after)
		if outcomes[failure]++; failure == inexact {
			continue
		}
		b := with(with(with(newBoard(), "b", true), "i", 6), "f", 1.5)
		b.symbols["foe"], b.symbols["boss"] = sensor(sampleFoe()), sensor(sampleFoe().Leader)
		err := b.run(t, s.text)
		want := values{"b": after["b"] == 1, "i": int(after["i"]), "f": after["f"]}
		if (err == nil) != (failure == "") || !strings.Contains(fmt.Sprint(err), string(failure)) || !maps.Equal(b.values, want) {
			t.Fatalf("%s gives %v, %v; want %v, %q", s.text, b.values, err, want, failure)
		}
	}
	if outcomes[""] < 1000 || len(outcomes) < 3 {
		t.Errorf("the samples are too much alike: %v", outcomes)
	}
}

var mayGuard = regexp.MustCompile(`\?|&&|\|\||[<>=].*[<>=]`)

// With workers, agents that assign to a shared variable must leave what they would one after another.
func TestSharedAssignmentsAgreeWithPlainEvaluator(t *testing.T) {
	g, compared := generator{rand.New(rand.NewPCG(7, 21))}, 0
	for range 1500 {
		name := g.pick("b i f")
		s, starts := g.assignment(name, 3), []state{{"b": 1, "i": 6, "f": 1.5}, {"b": 0, "i": 0, "f": 0.25}, {"b": 1, "i": -2, "f": 0}}
		want, faults := starts[0][name], 0
		for _, start := range starts {
			after := maps.Clone(start)
			after[name] = want
			if failure := s.run(after); failure == inexact {
				faults = -len(starts)
			} else if failure != "" {
				faults++
			}
			want = after[name]
		}
		if faults < 0 || len(assignmentSign.FindAllString(s.text, -1)) > 1 {
			continue
		}
		got, errs := runShared(t, s.text, name, starts)
		if len(errs) > 0 && strings.Contains(errs[0].Error(), "too late for the call") {
			continue
		}
		// A test of the shared variable itself guards nothing, so there may be more faults.
		if len(errs) > faults && mayGuard.MatchString(s.text[len("i +="):]) {
			continue
		}
		if compared++; got != want || len(errs) != faults {
			t.Fatalf("%s gives %v, %v; want %v and %d faults", s.text, got, errs, want, faults)
		}
	}
	if compared < 700 {
		t.Errorf("only %d samples were compared", compared)
	}
}

// runShared runs code once for each of some agents, on two workers, and returns the variable that they share.
func runShared(t *testing.T, code, shared string, agents []state) (result float64, errs []error) {
	b := newBoard()
	b.symbols["foe"], b.symbols["boss"] = sensor(sampleFoe()), sensor(sampleFoe().Leader)
	world, states := donburi.NewWorld(), map[donburi.Entity]state{}
	own := func(c *tree.Context, name string) float64 { return states[c.Self().Entity()][name] }
	b.symbols["b"] = script.Accessor(func(c *tree.Context) bool { return own(c, "b") == 1 }, nil)
	b.symbols["i"] = script.Accessor(func(c *tree.Context) int { return int(own(c, "i")) }, nil)
	b.symbols["f"] = script.Accessor(func(c *tree.Context) float64 { return own(c, "f") }, nil)
	truth, whole, fraction := tree.NewWorldVar("b", agents[0]["b"] == 1), tree.NewWorldVar("i", int(agents[0]["i"])), tree.NewWorldVar("f", agents[0]["f"])
	b.symbols[shared] = map[string]script.Symbol{
		"b": script.SharedVariable(truth, "b"), "i": script.SharedVariable(whole, "i"), "f": script.SharedVariable(fraction, "f"),
	}[shared]
	do, err := mustParse(t, code).Statement(b, place)
	if err != nil {
		t.Fatalf("%s: %v", code, err)
	}
	bt, err := systems.NewBehaviorSystem(world, systems.Config{HeapBytes: 256 << 10, Workers: 2, OnError: func(err error) { errs = append(errs, err) }})
	if err != nil {
		t.Fatal(err)
	}
	defer bt.Close()
	compiled := tree.MustCompile(tree.Script(do), truth, whole, fraction)
	for _, start := range agents {
		entry := world.Entry(world.Create(components.BTAgent))
		components.BTAgent.SetValue(entry, components.BTAgentData{Tree: compiled})
		states[entry.Entity()] = start
	}
	bt.Step(1)
	isTrue, _ := truth.Read(bt.Everyone())
	n, _ := whole.Read(bt.Everyone())
	x, _ := fraction.Read(bt.Everyone())
	return state{"b": number(isTrue), "i": float64(n), "f": x}[shared], errs
}
