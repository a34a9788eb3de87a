package script_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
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
		return sample{"ready('" + name + "')", prefixLevel, func(state) float64 { return number(name == "roar") }}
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

func binary(op string, a, b sample) sample {
	level := map[string]int{
		"||": orLevel, "&&": andLevel, "|": bitOrLevel, "^": bitOrLevel, "&": bitAndLevel,
		"+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel,
	}[op]
	return sample{a.at(level) + op + b.at(level+1), level, func(s state) float64 { return operate(op, a.eval(s), b.eval(s)) }}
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
