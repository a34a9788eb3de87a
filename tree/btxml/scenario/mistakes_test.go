package scenario_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

const guard = `<Sequence name="all"><WaitForEvent event="hit"/><WaitForEvent event="bell"/><Sees/><Find site="{s}"/><Sleep msec="1"/><Walk/></Sequence>`

func TestSlipsGetTheirPlaceAndARemedy(t *testing.T) {
	for _, c := range []struct{ step, want string }{
		{`exepct Walk is running`, `2:1: this is no step; did you mean "expect"?`},
		{`Expect Walk is running`, `2:1: this is no step; did you mean "expect"?`},
		{`Walk succeedz`, `2:1: this is no step; did you mean "succeeds"?`},
		{`hp = 2`, `2:1: this is no step; to give a value, begin it with "set"`},
		{`dance`, `2:1: this is no step; begin it with set,`},
		{`set hp 2`, `2:1: write it as in: set hunger = 2`},
		{`set hp += 2`, `2:1: write it as in`},
		{`set hp == 2`, `2:1: write it as in`},
		{`set hungr = 2`, `2:5: there is no variable, sensor or function "hungr"; did you mean "hunger"?`},
		{`set hp = lots`, `2:5: "lots" is not a valid int`},
		{`set mood = cros`, `write one of calm, cross`},
		{`set home = 1`, `give its fields, such as home.X`},
		{`set home.Z = 1`, `2:5: home has no field "Z"`},
		{`set target = 12`, `give it a name, such as wolf, or write nobody`},
		{`set site[1] = 1`, `there is no pool "site"; did you mean "sites"?`},
		{`set sites[1] = -1`, `is no number of places`},
		{`send`, `2:1: name the event`},
		{`send hti`, `2:6: the tree listens to no event "hti"; did you mean "hit"?`},
		{`send bell 3`, `2:6: the event "bell" carries nothing`},
		{`send hit with damag=3`, `did you mean "damage"?`},
		{`send hit with 3`, `2:15: after "with", write values as in`},
		{`remove wolf`, `2:8: no earlier step names an entity "wolf"`},
		{`wait 2`, `2:6: "2" is no length of time`},
		{`wait -2s`, `2:6: "-2s" is no length of time`},
		{`wait 0 frames`, `2:6: "0" is no number of frames`},
		{`wait 61m`, `2:6: a scenario can last at most an hour`},
		{`wait 2562047h47m16.85s`, `2:6: a scenario can last at most an hour`},
		{`wait 2147483647 frames`, `2:6: a scenario can last at most an hour`},
		{`  Wlak succeeds`, `2:3: the tree has no node "Wlak"; did you mean "Walk"?`},
		{`Sleep fails`, `2:1: Sleep is a built-in Sleep`},
		{`Sees runs`, `2:1: Sees is a condition, which takes no time`},
		{`Walk succeeds in 2s`, `2:15: "succeeds" can be followed by "after 2s"`},
		{`Walk runs after 2s`, `2:11: only "with" can follow "runs"`},
		{`assume Walk fails now`, `2:1: a step with "now" cannot be assumed`},
		{`Find succeeds with sight=1`, `2:20: the Find in line 2 has no output "sight"`},
		{`Find succeeds with where.X=1`, `the port "where" has no variable to write`},
		{`Find succeeds with site=x`, `2:20: "x" is not a valid int`},
		{`expect`, `2:1: say what to expect`},
		{`expect Walk is runnig`, `2:16: a node "is running", "has run"`},
		{`expect Walk has not run twice`, `2:17: a node "is running"`},
		{`expect hp is 3`, `a script compares with ==`},
		{`expect hp = 3`, `2:8: the script sets a variable`},
		{`expect hp > 1 && hungr > 1`, `2:18: unknown variable "hungr"; did you mean "hunger"?`},
		{`expect name == "é" && > 1`, `2:23: `},
		{`expect Walk`, `of a node, expect as in "Walk is running"`},
		{`expect Sees/Walk has run`, `2:8: there is no "Walk" under "Sees"`},
		{`expect Walk#2 has run`, `2:8: the number after Walk# must be from 1 to 1`},
		{`expect Walk has not run within 1s`, `2:32: waiting cannot make this true`},
		{`expect Walk is running for 2`, `2:28: "2" is no length of time`},
		{`set target = home`, `2:5: "home" is not a valid Entity: scripts know that name as something else`},
		{`send hit with from=calm`, `scripts know that name as something else`},
		{`expect elsewhere == 1`, `2:8: unknown variable "elsewhere"; a scenario sees only the main tree's variables`},
		{`scenario s`, `2:1: line 1 has this title too`},
		{`scenario`, `2:1: the scenario has no title`},
		{`scenario next`, `1:1: the scenario expects nothing`},
		{`tree t.xml`, `2:1: a file tests one tree`},
		{strings.Repeat("x", 5000), `2:1: the line is longer than 4 KiB`},
	} {
		for name, suite := range suites(folder(guard, lines(c.step+" | expect false"))) {
			if got := fmt.Sprint(run(suite)); !strings.HasPrefix(got, "t.scenario:") || !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
				t.Errorf("%.40s, with the %s: got %s, want %s", c.step, name, got, c.want)
			}
		}
	}
}

func TestMistakesInWholeFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "t.scenario:1:1: the file has no scenario",
		"expect true":                       "t.scenario:1:1: the file has no scenario",
		"expect true\n" + lines("wait"):     "t.scenario:2:1: the scenario expects nothing",
		"tree u.xml\n" + lines("expect hp"): "t.scenario:1:6: there is no tree file u.xml",
		"tree t.xml Mian\n" + lines("expect true"): `did you mean "Main"?`,
		strings.Repeat("wait\n", 1<<20):            "t.scenario:1:1: the file is larger than 4 MiB",
	} {
		if err := run(withModel(folder(guard, text))); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFileLoadsAsPeopleSaveIt(t *testing.T) {
	const text = "# café\nscenario: s\n\tset name = é\n\texpect name == 'é'\u00a0\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), string(wide)} {
		if err := run(withModel(folder(guard, saved))); err != nil {
			t.Errorf("%q: %v", saved, err)
		}
	}
}

// Any mix of the words that steps are made of either runs, or gets a message with its place.
func TestNoLineCrashes(t *testing.T) {
	var words []string
	for _, c := range passing {
		words = append(words, strings.Fields(c.steps)...)
	}
	words = append(words, `"`, `'`, `""`, "=", "/", "#", ".", "[", "]", "()", "@", "assume", "é")
	random, files := rand.New(rand.NewPCG(1, 2)), folder(guard, "")
	all, passes := suites(files), 0
	for range 5000 {
		steps := strings.Split(passing[random.IntN(len(passing))].steps, " | ")
		line := strings.Fields(steps[random.IntN(len(steps))])
		at := random.IntN(len(line))
		line = slices.Replace(line, at, at+random.IntN(2), words[random.IntN(len(words))]+line[at][:random.IntN(2)*random.IntN(len(line[at]))])
		files["t.scenario"].Data = []byte(lines(strings.Join(line, " ") + " | expect true"))
		for name, suite := range all {
			if err := run(suite); err == nil {
				passes++
			} else if got := err.Error(); !strings.HasPrefix(got, "t.scenario:") || strings.Contains(got, "panic") {
				t.Fatalf("%s, with the %s: %v", line, name, err)
			}
		}
	}
	if passes == 0 {
		t.Error("no line has run")
	}
}
