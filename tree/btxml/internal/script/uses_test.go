package script_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
)

// describe gives name, access and kind; a guess with a ?, and a like after a ~.
func describe(u script.Use) string {
	text := u.Name + [...]string{":", "+=", "=", ":="}[u.Access]
	if u.Kind == script.Unknown {
		text += fmt.Sprint(u.Guess, "?")
	} else {
		text += u.Kind.String()
	}
	return strings.TrimSuffix(text+"~"+u.Like, "~")
}

func TestUses(t *testing.T) {
	for code, want := range map[string]string{
		"state=='PLAY'":            "state:string",
		"!ready":                   "ready:bool",
		"ready":                    "ready:bool",
		"a; 1":                     "a:int?",
		"a == 1 || b":              "a:int b:bool",
		"1.0 != a":                 "a:float",
		"a == b":                   "a:int?~b b:int?~a",
		"a < b":                    "a:float?~b b:float?~a",
		"a == ANGRY":               "a:int~ANGRY ANGRY:int?~a",
		"a & ~b":                   "a:int b:int",
		"x := 1; y := x / 2":       "x:=int x:float? y:=float",
		"x := y := 3":              "y:=int~x x:=int~y",
		"x := a + 1":               "a:int x:=int?",
		"x := n * half":            "n:float half:int x:=float",
		"x := -a":                  "a:float? x:=float?",
		"x := 'p' .. i":            "i:string? x:=string",
		"x := c ? a : 'b'":         "c:bool a:string x:=string",
		"x := at":                  "at:int?~x x:=other~at",
		"half = a":                 "a:float~half half=int?~a",
		"x := foe.pos.x":           "foe.pos.x:int?~x x:=float~foe.pos.x",
		"x := clamp(a, 0, 1.5)":    "a:float x:=float",
		"x := max(n, 1)":           "n:int x:=int",
		"x := abs(a)":              "a:float? x:=float?",
		"x := ready('roar')":       "x:=bool",
		"@g = 3":                   "@g=int",
		"x += 'a'; y -= 1; z /= 2": "x+=string y+=int z+=float?",
	} {
		var got []string
		for _, use := range mustParse(t, code).AppendUses(nil, sampleBoard().kind, true) {
			got = append(got, describe(use))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s uses %s; want %s", code, got, want)
		}
	}
}
