package document

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	bom       = "\uFEFF"
	endOfText = "\x1a" // with which DOS tools end a file
)

var (
	declaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)["']`)
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	// wide recognizes UTF-32 and UTF-16, by a byte order mark or by the zero
	// bytes of a first character in ASCII.
	wide = []struct {
		mark     string
		isASCII  func(b []byte) bool
		encoding encoding.Encoding
	}{
		{"\xff\xfe\x00\x00", zerosAt(1, 2, 3), utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"\x00\x00\xfe\xff", zerosAt(0, 1, 2), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"\xff\xfe", zerosAt(1), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"\xfe\xff", zerosAt(0), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	}

	// windowsNames maps the code page names that the indexes lack.
	windowsNames = map[string]string{
		"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
		"latin-1": "latin1", "utf-32": "utf-8",
	}
)

func zerosAt(offsets ...int) func([]byte) bool {
	return func(b []byte) bool {
		for _, i := range offsets {
			if i >= len(b) || b[i] != 0 {
				return false
			}
		}
		return true
	}
}

// decode returns a file's text as UTF-8 with "\n" for line ends. Bytes that
// make no character stay invalid, for the parser to report where they matter.
func decode(data []byte) (string, error) {
	enc, err := detect(data)
	if err != nil {
		return "", err
	}
	text := string(data)
	if enc != nil {
		if text, err = enc.NewDecoder().String(text); err != nil {
			return "", err
		}
		if strings.ContainsRune(text, utf8.RuneError) && utf8.Valid(data) {
			text = string(data) // saved as UTF-8 under an old declaration
		} else {
			text = strings.ReplaceAll(text, string(utf8.RuneError), "\xff")
		}
	}
	return lineEnds.Replace(strings.TrimSuffix(strings.TrimLeft(text, bom), endOfText)), nil
}

// detect returns the encoding of data, or nil for UTF-8. What the bytes show
// outranks the declaration, which editors leave alone when they convert a file.
func detect(data []byte) (encoding.Encoding, error) {
	for _, w := range wide {
		if bytes.HasPrefix(data, []byte(w.mark)) || w.isASCII(data) {
			return w.encoding, nil
		}
	}
	m := declaration.FindSubmatch(data) // never after UTF-8's byte order mark
	if m == nil {
		return nil, nil
	}
	enc := lookUp(strings.ToLower(string(m[1])))
	if enc == nil {
		return nil, fmt.Errorf("unknown encoding %q; save the file as UTF-8 and declare that", m[1])
	}
	name, _ := htmlindex.Name(enc)
	_, singleByte := enc.(*charmap.Charmap)
	if strings.HasPrefix(name, "utf-") || singleByte && utf8.Valid(data) {
		return nil, nil
	}
	return enc, nil
}

// lookUp returns the encoding with the given lower-case name, or nil.
func lookUp(name string) encoding.Encoding {
	if known, ok := windowsNames[name]; ok {
		name = known
	}
	if enc, err := htmlindex.Get(name); err == nil && enc != encoding.Replacement {
		return enc
	}
	enc, _ := ianaindex.IANA.Encoding(name)
	return enc
}
