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
	}
	return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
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

// shortName is how one node is mentioned beside another.
func shortName(n tree.NodeRef) string { return cmp.Or(n.Label(), n.Name()) }

// briefly writes a node for a narrow column: with its label, or else its parameters.
func briefly(n tree.NodeRef) string {
	if n.Label() == "" {
		return n.String()
	}
	return fmt.Sprintf("%s %q", n.Name(), n.Label())
}

// cause names the node that pre-empted a record's, if one did. A bare kind says
// little, so it adds the label of that node's branch.
func cause(r tree.Record) string {
	if r.By.IsZero() {
		return ""
	}
	for n := r.By; !n.IsZero() && !holds(n, r.Node); n = n.Parent() {
		if n.Label() != "" && r.By.Label() == "" {
			return fmt.Sprintf("by %s in %s", r.By.Name(), n.Label())
		}
	}
	return "by " + shortName(r.By)
}

func holds(top, n tree.NodeRef) bool {
	return top.Tree() == n.Tree() && top.Index() <= n.Index() && n.Index() < top.Index()+top.Size()
}
