package releasetest

import (
	"hash/crc32"
	"strconv"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/tree"
)

// A trace is the text of one run. A nil trace discards what it is given.
//
// Formatting takes much of the tests' time, so it avoids fmt.
type trace struct{ text []byte }

func (t *trace) hash() uint32 { return crc32.ChecksumIEEE(t.text) }

// line starts a line.
func (t *trace) line(values ...any) {
	if t != nil {
		t.text = append(t.text, '\n')
		t.add(values...)
	}
}

// add continues the current line.
func (t *trace) add(values ...any) {
	if t == nil {
		return
	}
	for _, value := range values {
		t.text = append(appendValue(t.text, value), ' ')
	}
}

func appendValue(text []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return append(text, value...)
	case int:
		return strconv.AppendInt(text, int64(value), 10)
	case bool:
		return strconv.AppendBool(text, value)
	case float64:
		return strconv.AppendFloat(text, value, 'g', -1, 64)
	case time.Duration:
		return append(strconv.AppendInt(text, int64(value), 10), "ns"...)
	case tree.Time:
		return append(strconv.AppendInt(text, int64(value), 10), "ns"...)
	case tree.Status:
		return append(text, value.String()...)
	case tree.NodeRef:
		if value.IsZero() {
			return append(text, '-')
		}
		text = append(append(text, value.Tree().Name()...), ':')
		return strconv.AppendInt(text, int64(value.Index()), 10)
	case donburi.Entity:
		return append(text, tree.Format(value)...)
	case []int:
		text = append(text, '[')
		for _, n := range value {
			text = append(strconv.AppendInt(text, int64(n), 10), ',')
		}
		return append(text, ']')
	default: // passing value on would make every caller allocate
		panic("a trace cannot hold a value of this type")
	}
}
