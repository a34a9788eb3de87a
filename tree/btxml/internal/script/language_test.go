package script_test

import (
	"math"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

type (
	point struct{ x, y float64 }
	mood  uint8
	label string
	flag  bool
)

func sampleBoard() *board {
	b := newBoard()
	with(b, "n", 7)
	with(b, "zero", 0)
	with(b, "half", 0.5)
	with(b, "nan", math.NaN())
	with(b, "health", 100)
	with(b, "small", uint16(9))
	with(b, "tiny", int8(0))
	with(b, "huge", uint64(math.MaxUint64))
	with(b, "id", uint64(1))
	with(b, "single", float32(0))
	with(b, "wait", 1500*time.Microsecond)
	with(b, "pause", time.Duration(0))
	with(b, "mood", mood(0))
	with(b, "label", label("a"))
	with(b, "flag", flag(false))
	with(b, "at", point{1, 2})
	with(b, "goal", point{})
	with(b, "home", point{})
	with(b, "path", []point{})
	with(b, "foe", sampleFoe())
	with(b, "boss", sampleFoe().Leader)
	with(b, "nobody_yet", (*foe)(nil))
	b.symbols["ANGRY"], b.values["ANGRY"] = script.Constant(mood(2)), mood(2)
	return b
}

func ignoring(test func(*tree.Context) bool) func(*tree.Context) {
	return func(c *tree.Context) { test(c) }
}

func TestValues(t *testing.T) {
	for code, want := range map[string]any{
		// Tokens.
		"010": 10, "0x1F": 31, "0X1f": 31, "1e3": 1000.0, "2.5E-1": 0.25, "1e+1": 10.0, "@n": 7,
		"7..'a'": "7a", "1.5..'a'": "1.500000a", "0xA..''": "10", `'a\n"'`: `a\n"`, "\r\n\t1;;": 1,
		// Precedence and grouping.
		"1 + 2 * 3": 7, "10 - 3 - 2": 5, "16 / 4 / 2": 2.0, "6 & 1 + 1": 2, "1 | 6 & 2": 3, "1 | 2 ^ 3": 0,
		"6 & 3 == 2": true, "true || false && false": true, "!false && false": false, "-~1": 2, "n--1": 8,
		"false ? 1 : true ? 2 : 3": 2, "false || true ? 'y' : 'n'": "y", "'a' .. 1 + 'b'": "a1b",
		// Types.
		"7 / 2": 3.5, "6 / 3": 2.0, "n * half": 3.5, "-half": -0.5, "true ? 1 : half": 1.0, "'a' + 'b'": "ab",
		"'n' .. (1 + 2)": "n3", "'' .. 6 / 3": "2.000000", "9007199254740993 + zero": int64(9007199254740993),
		// Comparisons.
		"1 < 3 < 2": false, "3 > 2 >= 2 != half": true, "1 < 2 == 2": true, "'B' < 'a' <= 'a'": true,
		"1 == 1.00000011920928955078125": true, "1 != 1.00000012": true, "1 < 1.00000001": true,
		"nan == nan": false, "nan != nan": true, "9007199254740993 == 9007199254740992": false,
		// Assignments give what they stored.
		"n = 6 / 2": 3, "half := 2": 2.0, "n *= 1 + 2": 21, "n += (n = 1)": 2, "n + (n = 1)": 8,
		"label += 'b'": "ab", "single = 0.1": float64(float32(0.1)),
		// Beyond the static rules.
		"!n": false, "half && 1": true, "zero ? 1 : 2": 2, "true == 1": true, "flag < half": true,
		`"pose_"..n`: "pose_7", `n .. "th"`: "7th", "ANGRY + 1": 3, "wait": 1,
		// Fields.
		"foe.HP": 30, "@foe.hp": 30, "foe.pos.X + foe.Pos.y": 3.5, "foe.name..foe.hp": "orc30", "foe.is_alive": true, "foe.rest": 1,
		"foe.tiny": -3, "foe.small": 65535, "foe.max_speed": 0.25, "foe.mood == ANGRY": true, "foe.leader.hp": 90, "boss.pos.x": 4.0,
		"foe.rank": 2, "foe.armor": 5, "foe.Gear.armor": 5, "foe.id": 1, "foe.Id": 2, "false ? nobody_yet.hp : 1": 1,
		// Functions.
		"min(n, 3)": 3, "max(1, n, 3)": 7, "min(n, 9.5)": 7.0, "abs(-n)": 7, "abs(n)": 7, "abs (-half)": 0.5, "max(wait, 0)": 1,
		"clamp(n, 0, 5)": 5, "clamp(n, 8, 8)": 8, "clamp(half, 0, 1)": 0.5, "max(n = 1, n += 1, 0)": 2, "min := min(4, 5)": 4,
		"max(9007199254740993, zero)": int64(9007199254740993), "ready('roar') && !ready('bite')": true, "false ? clamp(1, 2, 0) : 1": 1,
		// A fault counts only if the script gets there.
		"false ? 1 / 0 : 2": 2.0, "zero != 0 && n / zero > 1": false, "zero == 0 || n / zero > 1": true,
		"n > 0 && zero && nobody_yet.hp": false, "false && nobody_yet.hp || (n = 1)": true,
		// Double quotes.
		`"imp" + "'s"`: "imp's", `label == "a"`: true, `ready("roar")`: true, `""`: "",
		// The game's functions.
		"twice(n)": 14, "twice(6 / 2) + twice(twice(1))": 10, "mix(half, n, 1)": 4.5, "mix(1, n = 2, n += 1)": 5.0, "mix(1, 2, mix(2, 3, 4))": 12.0,
		"describe(ANGRY, label, at, wait, flag)":                           "{2 a {1 2} 1.5ms false}",
		"describe(1, 'b', foe.leader.home, 20, n > 1)":                     "{1 b {5 6} 20ms true}",
		"describe(foe.mood, foe.name, goal = flipped(at), foe.rest, true)": "{2 orc {2 1} 1.5ms true}",
	} {
		if n, ok := want.(int); ok {
			want = int64(n)
		}
		b := sampleBoard()
		if err := b.run(t, "result := "+code); err != nil || b.values["result"] != want {
			t.Errorf("%s gives %#v, %v; want %#v", code, b.values["result"], err, want)
		}
	}
}

func TestEffects(t *testing.T) {
	for _, c := range []struct {
		code, name string
		want       any
	}{
		{"false && (n += 1) > 0; true || (n += 1) > 0", "n", 9},
		{"false && twice(n += 1) > 0 && (zero = 1); true || !(flag = true)", "n", 8},
		{"2 < 1 < (n += 1)", "n", 7},
		{"0 < (n += 1) < 100", "n", 8},
		{"false ? (n = 1) : (zero = 1)", "n", 7},
		{"false ? (n = 1) : (label = 'z')", "label", label("z")},
		{"small = 65535", "small", uint16(65535)},
		{"tiny = -128", "tiny", int8(-128)},
		{"single = 3", "single", float32(3)},
		{"flag = !flag", "flag", flag(true)},
		{"mood = ANGRY", "mood", mood(2)},
		{"pause = wait * 250", "pause", 250 * time.Millisecond},
		{"pause = wait", "pause", 1500 * time.Microsecond},
		{"id = huge", "id", uint64(math.MaxUint64)},
		{"pause = foe.rest", "pause", 1500 * time.Microsecond},
		{"mood = foe.mood", "mood", mood(2)},
		{"label = foe.name", "label", label("orc")},
		{"id = foe.huge", "id", uint64(math.MaxUint64)},
		{"goal = foe.leader.home", "goal", point{5, 6}},
		{"nobody_yet = foe.leader; n = nobody_yet.hp", "n", 90},
		{"max := 3; ready := max(max, 4); n = ready", "n", 4},
		{"home = goal := at", "home", point{1, 2}},
		{"n > 0 ? (goal = at) : (goal = home)", "goal", point{1, 2}},
	} {
		b := sampleBoard()
		if err := b.run(t, c.code); err != nil || b.values[c.name] != c.want {
			t.Errorf("%s leaves %s = %#v, %v; want %#v", c.code, c.name, b.values[c.name], err, c.want)
		}
	}
}

func TestConditions(t *testing.T) {
	for code, want := range map[string]bool{"n > 1": true, "n = 0; n > 1;": false, "n": true, "zero": false, "half": true, "flag = true": true} {
		test, err := mustParse(t, code).Condition(sampleBoard(), place)
		got := !want
		if err == nil {
			err = tick(t, func(c *tree.Context) { got = test(c) })
		}
		if err != nil || got != want {
			t.Errorf("%s gives %v, %v", code, got, err)
		}
	}
	for _, code := range []string{"label", "true; at", "n ? 1 : 'a'", "nobody"} {
		if _, err := mustParse(t, code).Condition(sampleBoard(), place); mistake(err) == nil {
			t.Errorf("%s is taken as a condition", code)
		}
	}
}

func TestAConditionThatCannotAssignIsToldToCompare(t *testing.T) {
	for marked, want := range map[string]string{
		"n §= 2 && flag": "write ==", "flag && (n §= true)": "write ==", "ANGRY §= n": "write ==", "foe.hp §= 1": "write ==",
		"label §= 'a'": "write ==", "nobody §= 1": "write ==",
		"n = §helth": "did you mean", "n §= true; flag": "keeps its type", "n §:= true": "keeps its type",
	} {
		before, after, _ := strings.Cut(marked, "§")
		_, err := mustParse(t, before+after).Condition(sampleBoard(), place)
		if m := mistake(err); m == nil || m.Offset != len(before) || !strings.Contains(m.Message, want) {
			t.Errorf("%s gives %#v; want %q", marked, m, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	// The § marks the place of the mistake.
	for marked, want := range map[string]string{
		"§ ": "empty", "§; n": "expected a name", "n +§": "the end of the script", "§+1": "expected a name",
		"n §n": `operator or ";"`, "(n§": `expected ")"`, "n§)": "closes nothing", "n ? 1§": `expected ":"`,
		"§1.": "not a number", "§1.e3": "not a number", "§1e": "not a number", "§0x": "not a number",
		"§3abc": "not a number", "§1_0": "not a number", "§.5": "like 0.5", "§1e999": "64 bits",
		"§9223372036854775808": "64 bits", "§'a": "never closed", `label = §"a'`: "never closed",
		"5 §% 2": "no remainder", "§{n}": "without braces", "§é": "unexpected 'é'",
		"n + 1 §= 2": "name on its left", "true §:= 1": "name on its left", "n ? n = 1 : n §= 2": "name on its left",
		"1 + §helth": `did you mean "health"`, "flag = §True": `did you mean "true"`, "§nobody = 1": "create it with :=",
		"§ANGRY = 1": "constant", "n §:= 'a'": "keeps its type", "flag §= 1": "keeps its type", "n §= true": "keeps its type",
		"path §= at": "[]script_test.point", "goal §= n ? at : home": "?:", "at §== goal": "cannot compare",
		"n §== '7'": "both strings", "label §+ 1": "..", "1 §.. 2": "a string", "label §.. true": "a bool",
		"half §& 1": "two ints", "true §| false": "&&", "true §+ 1": "two numbers", "label §-= 'a'": "two numbers",
		"foe.§hq": `foe has no field "hq"; did you mean "hp"`, "1 + foe.pos.§Depth": "are X, Y", "foe.§MaxSped": `"MaxSpeed"`,
		"foe.§secret": "exported", "at.§x": "only the exported fields", "n.§x": "its type is int", "foe.hp.§x": "foe.hp has no", "ANGRY.§x": "no field",
		"§fo.hp": `did you mean "foe"`, "foe§. hp": "a field like", "foe§.1": "a field like", "true§.x": "a field like",
		"§foe.hp = 1": "can only read", "§foe.hp += 1": "can only read", "§boss.hp := 1": "can only read", "n §:= foe.pos": "registers",
		"§sqrt(2)": "no such function", "§foe.hp(2)": "cannot be a function", "§not(flag)": "write !",
		"§twice()": "takes (int16), but has 0", "mix(1, §'a', 2)": "give it (weight float64, a int, b int)", "flipped(§path)": "[]script_test.point",
		"alive(§id)": "give it (Entity)", "twice(§flag)": "a bool", "§min(1)": "two numbers or more", "§abs()": "but has 0",
		"§clamp(1, 2, 3, 4)": "three numbers", "min(1, §label + 'a')": "cannot take a string", "abs(§true)": "a bool", "min(1, 2§": `expected ")"`,
		"min(1, §)": "expected a name", "1§,5": "like 0.5", "§ready()": "one cooldown", "ready(§label)": "in quotes",
		"ready(§'ro' + 'ar')": "in quotes", "ready(§1)": "in quotes", "ready(§'purr')": "no such cooldown",
		"§~half": "takes an int", "§-label": "takes a number", "§!label": "neither true nor false",
		"flag §&& label": "neither", "label §|| flag": "neither", "label §? 1 : 2": "neither",
	} {
		before, after, _ := strings.Cut(marked, "§")
		m := mistake(sampleBoard().run(t, before+after))
		if m == nil || m.Offset != len(before) || !strings.Contains(m.Message, want) {
			t.Errorf("%s gives %#v; want %q", marked, m, want)
		}
	}
}

func TestRunTimeErrors(t *testing.T) {
	for code, want := range map[string]string{
		"n /= 2": "n holds whole numbers and cannot take 3.5", "n = nan": "cannot take NaN", "n = 1e19": "overflows n",
		"half = 1 / zero": "division by zero", "1 / 0": "division by zero",
		"small = 65536": "65536 overflows small, whose type is uint16", "small -= 10": "-1 overflows", "id = -1": "-1 overflows",
		"tiny = 128": "overflows", "single = 1e39": "float32", "pause = 9223372036855": "time.Duration", "n = huge": "18446744073709551615",
		"n += 0x7FFFFFFFFFFFFFFF": "64-bit int", "-2 - 0x7FFFFFFFFFFFFFFF": "64-bit int", "n *= 0x2000000000000000": "64-bit int",
		"-~0x7FFFFFFFFFFFFFFF": "64-bit int", "-1 * ~0x7FFFFFFFFFFFFFFF": "64-bit int", "~0x7FFFFFFFFFFFFFFF * -1": "64-bit int",
		"nobody_yet.hp": "cannot read nobody_yet.hp, because nobody_yet is nil", "goal = boss.leader.home": "boss.leader is nil",
		"boss.armor": "boss.Gear is nil", "n = foe.huge": "foe.huge is 18446744073709551615",
		"abs(~0x7FFFFFFFFFFFFFFF)": "64-bit int", "clamp(1, n, 2)": "7, is above its high limit, 2", "clamp(1, 1.5, 1)": "is above",
		"twice(40000)": "40000 overflows argument 1 of twice", "mix(1, 2, half)": "argument 3 of mix holds whole numbers",
		"flipped(boss.leader.home)": "boss.leader is nil",
		"1e308 * n":                 "64-bit float", strings.Repeat("label += label;", 30): "longer than the limit",
	} {
		b := sampleBoard()
		err := b.run(t, code+"; zero = 1")
		for _, part := range []string{want, place, code} {
			if err == nil || mistake(err) != nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s gives %v; want a run-time error with %q", code, err, part)
			}
		}
		if b.values["zero"] != 0 || b.values["n"] != 7 || b.values["small"] != uint16(9) {
			t.Errorf("%s changes a variable after its error", code)
		}
	}
}

func TestLimits(t *testing.T) {
	for open, closing := range map[string]string{"(": ")", "abs(": ")", "-": "", "n = ": "", "n ? 1 : ": "", "n ? ": " : 1"} {
		nest := func(depth int) error {
			return sampleBoard().run(t, strings.Repeat(open, depth)+"n"+strings.Repeat(closing, depth))
		}
		if err := nest(script.MaxDepth); err != nil {
			t.Errorf("%q at the limit: %v", open, err)
		}
		if m := mistake(nest(script.MaxDepth + 1)); m == nil || !strings.Contains(m.Message, "nests") {
			t.Errorf("%q past the limit: %v", open, m)
		}
	}
	mustParse(t, strings.Repeat("n", script.MaxLength))
	if _, err := script.Parse(strings.Repeat("n", script.MaxLength+1)); mistake(err) == nil {
		t.Error("a script past MaxLength is accepted")
	}
}

func TestLongestChainsNeedLittleStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(8 << 20))
	const links = script.MaxLength/3 - 10
	for link, want := range map[string]any{"+n": int64(7 * (links + 1)), "&n": int64(7), "/1": 7.0, "&&n": true, "==n": true, ";n": int64(7)} {
		b := sampleBoard()
		if err := b.run(t, "result := n"+strings.Repeat(link, links)); err != nil || b.values["result"] != want {
			t.Errorf("a chain of %s gives %v, %v; want %v", link, b.values["result"], err, want)
		}
	}
}

// variable adds a variable of the agent to b.
func variable[T any](b *board, name string, initial T) tree.Var[T] {
	v := tree.NewVar(name, initial)
	b.symbols[name] = script.Variable(v)
	return v
}

func TestOnlyStringOperationsAllocate(t *testing.T) {
	b := newBoard()
	n := variable(b, "n", 1000)
	variables := []tree.Declaration{
		n, variable(b, "f", 0.5), variable(b, "single", float32(1)), variable(b, "small", uint16(300)),
		variable(b, "id", uint64(1000)), variable(b, "wait", time.Second), variable(b, "flag", flag(false)),
		variable(b, "label", label("")), variable(b, "at", point{1, 2}), variable(b, "goal", point{}),
	}
	test, err := mustParse(t, `n += 1; f = -f * 1 + n / 4; single = f; small = n & 0xFFF | ~-2; wait = id * 4 / 2;
		flag = !flag || 0 < n <= f && id; goal = at; flag ? (label = 'x') : (f -= 1);
		label = 'constants are folded, so this long string is joined at load: ' .. 1 + 'a' .. 2.5 * 2;
		label > 'a' && n != 3`).Condition(b, place)
	if err != nil {
		t.Fatal(err)
	}
	err = tick(t, func(c *tree.Context) {
		if allocations := testing.AllocsPerRun(100, func() { test(c) }); allocations != 0 || n.Get(c) != 1101 {
			t.Errorf("%v allocations a run, and n = %d", allocations, n.Get(c))
		}
	}, variables...)
	if err != nil {
		t.Error(err)
	}
}
