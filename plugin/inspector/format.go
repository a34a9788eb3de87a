package inspector

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/kaiware-bt/kaiware/tree"
)

// count writes a number that is not negative, as in 12,345.
func count(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", count(n/1000), n%1000)
}

func countOrNone(n int) string {
	if n == 0 {
		return "none"
	}
	return count(n)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

func byteSize(n int) string {
	switch {
	case n < 1<<10:
		return fmt.Sprintf("%d B", n)
	case n < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(n)/(1<<10))
	case n < 1<<30:
		return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", float64(n)/(1<<30))
}

// shareOf returns part/whole, and zero for a part of nothing.
func shareOf[N ~int | ~int64](part, whole N) float64 { return float64(part) / float64(max(whole, 1)) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// clock writes a game time finely enough to tell frames apart.
func clock(t tree.Time) string { return fmt.Sprintf("%.2f s", t.Sub(0).Seconds()) }

// span writes a duration in a few characters.
func span(d time.Duration) string {
	switch {
	case d == 0:
		return "now"
	case d < 100*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.0f h", d.Hours())
}

// describe writes a value, and for a time to come, how far off it is.
func describe(value any, now tree.Time) string {
	if t, ok := value.(tree.Time); ok && t > now && t != tree.Never {
		return fmt.Sprintf("%s, in %s", clock(t), span(t.Sub(now)))
	}
	return tree.Format(value)
}

// progress writes how a running node stands.
func progress(n tree.RunningNode, now tree.Time) string {
	if n.Until > now {
		return n.Detail + " in " + span(n.Until.Sub(now))
	}
	return n.Detail
}

// cost writes real time spent.
func cost(d time.Duration) string {
	switch {
	case d < time.Microsecond:
		return fmt.Sprintf("%d ns", d)
	case d < time.Millisecond:
		return fmt.Sprintf("%.1f µs", d.Seconds()*1e6)
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func treeName(t *tree.Tree) string { return cmp.Or(t.Name(), "unnamed tree") }
