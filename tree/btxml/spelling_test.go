package btxml_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/kaiware-bt/kaiware/tree/btxml"
)

const (
	cleanMain = `<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Main">
<include path="sub/part.xml"/>
<BehaviorTree ID="Main">
<Sequence name="見張り">
<RunOnce then_skip="true"><Script code="n := 7;
b := true"/></RunOnce>
<SetBlackboard output_key="n" value="7"/>
<Repeat num_cycles="2"><Act id="表" script="RS" _while="b &amp;&amp; n &gt; 1"/></Repeat>
<SubTree ID="Part" _autoremap="true" on="true" k="7"/>
<Sleep msec="7"/>
</Sequence>
</BehaviorTree>
</root>`
	cleanPart = `<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4"><BehaviorTree ID="Part">
<Switch2 variable="{n}" case_1="2" case_2="7" _while="on">
<AlwaysFailure/><Show id="ソ" value="{k}"/><AlwaysFailure/>
</Switch2>
</BehaviorTree></root>`
)

func replacing(pairs ...string) func(string) (string, error) {
	return func(text string) (string, error) { return strings.NewReplacer(pairs...).Replace(text), nil }
}

func encoded(name string, e encoding.Encoding) func(string) (string, error) {
	return func(text string) (string, error) {
		return e.NewEncoder().String(strings.Replace(text, "UTF-8", name, 1))
	}
}

// portrait returns the listing of the sample, respelt, and what it does.
func portrait(t *testing.T, respell func(string) (string, error)) []string {
	t.Helper()
	files := fstest.MapFS{}
	for name, text := range map[string]string{"t.xml": cleanMain, "sub/part.xml": cleanPart} {
		text, err := respell(text)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var log probes
	loaded, err := btxml.Load(files, "t.xml", log.registry())
	if err != nil {
		t.Fatal(err)
	}
	h := unwatched(t, loaded)
	for range 6 {
		log.logf("%v", h.Tick())
	}
	return append(log.take(), loaded.String())
}

func TestSpellingsGiveTheSameTree(t *testing.T) {
	want := portrait(t, replacing())
	if !slices.Contains(want, "show ソ 7") || !slices.Contains(want, "Success") {
		t.Fatalf("the sample does not run to its end: %q", want)
	}
	for name, respell := range map[string]func(string) (string, error){
		"BOM":           encoded("UTF-8", unicode.UTF8BOM),
		"UTF-16LE":      encoded("UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":      encoded("UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"Shift_JIS":     encoded("Shift_JIS", japanese.ShiftJIS),
		"CRLF":          replacing("\n", "\r\n"),
		"comments":      replacing(">\n", "><!-- <Act/> & -->\n"),
		"single quotes": replacing(`"`, "'"),
		"backslashes":   replacing("sub/", `.\sub\`),
		"True":          replacing(`"true"`, `"True"`),
		"TRUE":          replacing(`"true"`, `" TRUE "`),
		"spaces":        replacing(`"7"`, `" 7 "`, `"2"`, "\"\t2\"", "{n}", " { n } "),
		"zeros":         replacing(`"7"`, `"007"`, `"2"`, `"+02"`),
		"raw operators": replacing("&amp;", "&", "&gt;", ">"),
		"explicit form": replacing("<Act ", `<Action ID="Act" `, "<Repeat ", `<Decorator ID="Repeat" `, "</Repeat>", "</Decorator>"),
	} {
		t.Run(name, func(t *testing.T) {
			if got := portrait(t, respell); !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		})
	}
}
