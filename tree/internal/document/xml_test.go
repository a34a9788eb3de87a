package document

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const sample = `
<root BTCPP_format="4" main_tree_to_execute="T">
	<BehaviorTree ID="T"> <!-- a remark -->
		<Say name="表示" text="a &lt; b
&& c"/>
	</BehaviorTree>
</root>`

func declare(name string) string { return `<?xml version="1.0" encoding="` + name + `"?>` }

func encode(tb testing.TB, enc encoding.Encoding, text string) string {
	tb.Helper()
	s, err := enc.NewEncoder().String(text)
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// savings returns sample as it can be saved, with all in the same place.
func savings(tb testing.TB) map[string]string {
	return map[string]string{
		"BOM":                  bom + sample,
		"CRLF":                 strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(sample, "\n", "\r"),
		"DOS end":              sample + dosEndOfFile,
		"single quotes":        strings.ReplaceAll(sample, `"`, "'"),
		"DOCTYPE":              `<!DOCTYPE root [<!-- it's > --><!ENTITY e "]>"><!ELEMENT root ANY>]>` + sample,
		"Latin-1 in a comment": strings.Replace(sample, "remark", "caf\xe9", 1),
		"UTF-16LE":             encode(tb, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), declare("UTF-8")+sample),
		"UTF-16BE":             encode(tb, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), sample),
		"Shift_JIS":            encode(tb, japanese.ShiftJIS, declare("Shift_JIS")+sample),
		"UTF-8 called UTF-16":  declare("utf-16") + sample,
		"UTF-8 called Latin-1": declare("ISO-8859-1") + sample,
		"UTF-8 called runes":   declare("runes") + sample,
		"UTF-8 called EUC-JP":  declare("EUC-JP") + sample,
	}
}

func TestSavingChangesNothing(t *testing.T) {
	want := alone(sample).mustRead(t)
	for name, text := range savings(t) {
		t.Run(name, func(t *testing.T) { equal(t, alone(text).mustRead(t), want) })
	}
}

func TestSingleByteEncoding(t *testing.T) {
	text := encode(t, charmap.Windows1252, declare("ISO-8859-1")+v4(inTree(`<A b="café €"/>`)))
	equal(t, sketch(alone(text).mustRead(t).Tree("T").Root), "A[b=café €]")
}

func TestUTF8ThatIsAlsoValidInItsDeclaredEncodingIsKept(t *testing.T) {
	text := declare("Shift_JIS") + v4(inTree(`<A b="café"/>`))
	equal(t, sketch(alone(text).mustRead(t).Tree("T").Root), "A[b=café]")
}

func TestOtherEncodingsAreRefusedWithTheRemedy(t *testing.T) {
	for name, text := range map[string]string{
		"UTF-32LE":              encode(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), sample),
		"UTF-32BE":              encode(t, utf32.UTF32(utf32.BigEndian, utf32.UseBOM), sample),
		"UTF-16LE, no BOM":      encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), v4("")),
		"UTF-16BE, no BOM":      encode(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), sample),
		"ISO-2022-JP":           encode(t, japanese.ISO2022JP, declare("ISO-2022-JP")+sample),
		"Latin-1 called UTF-16": declare("utf-16") + v4("<A name='caf\xe9'/>"),
		"undeclared Shift_JIS":  encode(t, japanese.ShiftJIS, sample),
		"an unknown name":       encode(t, japanese.ShiftJIS, declare("runes")+sample),
		"Latin-1 in a name":     v4(inTree("<Caf\xe9/>")),
	} {
		if _, err := alone(text).read(); err == nil || !strings.Contains(err.Error(), " as UTF-8") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPositions(t *testing.T) {
	at := func(line, column int) Position { return Position{"main.xml", line, column} }
	say := alone(sample).mustRead(t).Tree("T").Root
	name, text := say.Attrs[0], say.Attrs[1]
	equal(t, say.Pos, at(4, 3))
	equal(t, name.At(len("表")), at(4, 15))
	equal(t, text.Pos, at(4, 18))
	equal(t, text.ValuePos, at(4, 24))
	equal(t, text.At(strings.Index(text.Value, "b")), at(4, 31))
	equal(t, text.At(strings.Index(text.Value, "c")), at(5, 4))
	equal(t, text.At(1000), at(5, 5))
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for name, text := range savings(t) {
		text = strings.TrimSuffix(text, dosEndOfFile)
		for n := range len(text) {
			if _, err := alone(text[:n]).read(); err == nil {
				t.Errorf("%s: no error for the first %d of %d bytes", name, n, len(text))
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range savings(f) {
		f.Add(text)
	}
	f.Add(v3(include("other.xml") + include("main.xml") + inTree(`<Parallel threshold="1"><SubTree ID="O" a="b" __autoremap="1"><remap internal="c" external="d"/></SubTree><BlackboardCheckInt value_A="{a}" value_B="1"/></Parallel>`)))
	f.Add(v4(`<TreeNodesModel><Action ID="A"><input_port name="p">&#x41;<![CDATA[x]]></input_port></Action></TreeNodesModel>`))
	f.Add(v3(inTree(`<BlackboardCheckInt/>`)))
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := files{"main.xml": text, "other.xml": v4(`<BehaviorTree ID="O"><A/></BehaviorTree>`)}.read()
		var list Errors
		if err != nil && !errors.As(err, &list) {
			t.Fatalf("got a %T", err)
		}
		for _, e := range list {
			if e.Pos.Line < 1 || e.Pos.Column < 1 {
				t.Errorf("no position: %v", e)
			}
		}
		for _, tree := range doc.Trees {
			if tree.Root != nil {
				checkNormal(t, tree.Root)
			}
		}
	})
}

// checkNormal checks what [Element] promises.
func checkNormal(t *testing.T, e *Element) {
	id, _ := e.Attr("ID")
	if e.Name == "" || (e.Name == "SubTree") != (e.Kind == SubTree) || e.Kind == SubTree && (id.Value == "" || e.Children != nil) {
		t.Errorf("not normal: %s", sketch(e))
	}
	for i, a := range e.Attrs {
		if e.index(a.Name) != i || !utf8.ValidString(a.Value) || a.At(len(a.Value)).Line < e.Pos.Line {
			t.Errorf("bad attribute %s in %s", a.Name, sketch(e))
		}
	}
	for _, child := range e.Children {
		checkNormal(t, child)
	}
}
