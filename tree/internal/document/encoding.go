package document

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bom          = "\uFEFF"
	dosEndOfFile = "\x1a" // with which DOS tools end a file
)

var (
	encodingDeclaration = regexp.MustCompile(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)["']`)
	lineEnds            = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Decode returns a file's text as UTF-8 with "\n" for line ends.
func Decode(data []byte) (string, error) {
	text, err := toUTF8(data)
	return lineEnds.Replace(strings.TrimSuffix(strings.TrimLeft(text, bom), dosEndOfFile)), err
}

// toUTF8 converts a file to UTF-8. Valid UTF-8 stays as it is whatever the file declares, since editors
// leave the declaration alone when they convert a file. Other data is decoded by its byte order mark, or
// else by its declaration. Bytes that make no character stay invalid, for the parser to report where
// they matter.
func toUTF8(data []byte) (text string, err error) {
	if utf8.Valid(data) {
		return string(data), nil
	}
	declared := encoding.Nop
	if m := encodingDeclaration.FindSubmatch(data); m != nil && !isUTF16(m[1]) { // no UTF-16 file would have matched
		if declared, err = htmlindex.Get(string(m[1])); err != nil {
			return "", fmt.Errorf("unknown encoding %q; save the file as UTF-8", m[1])
		}
	}
	text, _, err = transform.String(unicode.BOMOverride(declared.NewDecoder()), string(data))
	return strings.ReplaceAll(text, string(utf8.RuneError), "\xff"), err
}

func isUTF16(label []byte) bool { return strings.HasPrefix(strings.ToUpper(string(label)), "UTF-16") }
