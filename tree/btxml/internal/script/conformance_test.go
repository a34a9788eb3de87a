package script_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

const recordedCases = "../../testdata/conformance"

type recorded struct {
	Name, Code string
	Vars       values
	Error      bool
}

func readCases(t testing.TB, dir string) (cases []recorded) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "script.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for decoder.More() {
		var c recorded
		if err := decoder.Decode(&c); err != nil {
			t.Fatal(err)
		}
		for name, value := range c.Vars {
			if number, ok := value.(json.Number); ok {
				c.Vars[name] = typed(t, number)
			}
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		t.Fatalf("%s has no cases", dir)
	}
	return cases
}

func typed(t testing.TB, number json.Number) any {
	if n, err := number.Int64(); err == nil {
		return n
	}
	f, err := number.Float64()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestScriptConformance(t *testing.T) {
	for _, c := range readCases(t, cmp.Or(os.Getenv("KAIWARE_CASES"), recordedCases)) {
		t.Run(c.Name, func(t *testing.T) {
			b := newBoard()
			switch err := b.run(t, c.Code); {
			case c.Error && mistake(err) == nil:
				t.Errorf("%q is not refused at load: %v", c.Code, err)
			case !c.Error && (err != nil || !maps.Equal(b.values, c.Vars)):
				t.Errorf("%q gives %#v, %v; want %#v", c.Code, b.values, err, c.Vars)
			}
		})
	}
}

var scriptAttribute = regexp.MustCompile(
	`\s(code|if|_(?:skip|failure|success)If|_while|_on(?:Success|Failure|Halted)|_post)\s*=\s*"([^"]+)"`)

func TestScriptsOfRealFilesCompile(t *testing.T) {
	dir := os.Getenv("KAIWARE_TREES")
	if dir == "" {
		t.Skip("KAIWARE_TREES is not set")
	}
	count := 0
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".xml" {
			return err
		}
		data, err := os.ReadFile(path)
		count += compileFile(t, path, string(data))
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("found %d scripts: %v", count, err)
	}
	t.Logf("%d scripts", count)
}

// compileFile infers the variables of a file, compiles its scripts and counts them.
func compileFile(t *testing.T, path, text string) int {
	var scripts []*script.Script
	isCondition := map[*script.Script]bool{}
	for _, match := range scriptAttribute.FindAllStringSubmatch(text, -1) {
		s, attribute := mustParse(t, html.UnescapeString(match[2])), match[1]
		scripts = append(scripts, s)
		isCondition[s] = attribute == "if" || attribute == "_while" || strings.HasSuffix(attribute, "If")
	}
	b := newBoard()
	for again := true; again; {
		var uses []script.Use
		for _, s := range scripts {
			uses = s.AppendUses(uses, b.kind, isCondition[s])
		}
		again = slices.ContainsFunc(uses, func(u script.Use) bool { return b.declare(u.Name, u.Kind) }) ||
			slices.ContainsFunc(uses, func(u script.Use) bool { return b.declare(u.Name, u.Guess) })
	}
	for _, s := range scripts {
		_, err := s.Statement(b, path)
		if isCondition[s] {
			_, err = s.Condition(b, path)
		}
		if err != nil {
			t.Errorf("%s: %v: %v", path, s, err)
		}
	}
	return len(scripts)
}

func FuzzScript(f *testing.F) {
	for _, c := range readCases(f, recordedCases) {
		f.Add(c.Code)
	}
	f.Add(`at = at; wait /= n; small -= 1; n ? at : "a"..wait`)
	f.Add(`goal = foe.leader.home; n = foe.pos.X * boss.hp; foe.name..nobody_yet.armor`)
	f.Add(`ready('roar') ? clamp(n, min(half, 1, wait), max(abs(-n), foe.hp)) : 0`)
	f.Add(`goal = flipped(at); describe(mood, "a", flipped(goal), twice(n), n > 1 && mix(half, n, 1) > 0)`)
	f.Fuzz(func(t *testing.T, code string) {
		b := sampleBoard()
		err := b.run(t, code)
		if m := mistake(err); m != nil && (m.Offset < 0 || m.Offset > len(code) || m.Message == "") {
			t.Fatalf("%q gives %#v", code, m)
		}
		s, err := script.Parse(code)
		if err != nil {
			return
		}
		for _, use := range s.AppendUses(nil, b.kind, true) {
			if !strings.HasPrefix(code[use.Offset:], strings.TrimSuffix(use.Name, "()")) || use.Guess == script.Unknown || use.Guess == script.Other {
				t.Fatalf("%q gives %+v", code, use)
			}
		}
		if test, err := s.Condition(b, place); err == nil {
			_ = tick(t, ignoring(test))
		}
	})
}
