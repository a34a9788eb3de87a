package inspector

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kaiware-bt/kaiware/plugin/internal/explain"
)

// A caption is the text of an item, as in Case(hp < 20, aborts: self) "flee", in the
// parts that are cut one after another.
type caption struct {
	name, condition, params string
	label                   string // with its space and quotes
}

// implied are the attributes whose names add nothing to that of their element.
var implied = []string{"if", "code", "score"}

func captionOf(item *explain.Item) caption {
	var conditions, params []string
	for _, p := range item.Params {
		switch {
		case !p.IsCondition:
			params = append(params, p.String())
		case slices.Contains(implied, p.Name):
			conditions = append(conditions, p.Value)
		default:
			conditions = append(conditions, p.String())
		}
	}
	if isCondition(item) && conditions == nil {
		conditions, params = params, nil
	}
	c := caption{name: item.Name, condition: strings.Join(conditions, ", "), params: strings.Join(params, ", ")}
	if item.Label != "" {
		c.label = " " + strconv.Quote(item.Label)
	}
	return c
}

// isCondition reports whether an item is a leaf that only answers, such as SeesEnemy.
func isCondition(item *explain.Item) bool { return item.Size == 1 && item.Node.IsTest() }

func (c caption) String() string {
	switch {
	case c.condition != "" && c.params != "":
		return c.name + "(" + c.condition + ", " + c.params + ")" + c.label
	case c.condition != "" || c.params != "":
		return c.name + "(" + c.condition + c.params + ")" + c.label
	}
	return c.name + c.label
}

// fit cuts the parameters, the label and the name, in that order, until the caption fits a
// width. What it returns is too wide only if the condition is, or a name that has none.
func (c caption) fit(f *font, width int) string {
	c = caption{f.spell(c.name), f.spell(c.condition), f.spell(c.params), f.spell(c.label)}
	cut := func(part *string) {
		if excess := f.width(c.String()) - width; excess > 0 {
			*part = f.fit(*part, f.width(*part)-excess-1) // each width is rounded up
		}
	}
	cut(&c.params)
	cut(&c.label)
	if c.condition == "" {
		return c.String()
	}
	if cut(&c.name); c.name == "" {
		return c.condition
	}
	return c.String()
}

// conditionWidth returns the room that an item needs for its name and its condition, or zero
// if it has no condition. Whatever else is on its line gives way to that.
func conditionWidth(item *explain.Item, f *font) int {
	c := captionOf(item)
	if c.condition == "" && !isCondition(item) {
		return 0
	}
	return f.width(f.spell(caption{name: c.name, condition: c.condition}.String()))
}

// item is words for an item's caption.
func (c *canvas) item(line *box, item *explain.Item, f *font, ink rgba) {
	text, room := captionOf(item), *line
	shown := text.fit(f, line.Dx())
	c.words(line, shown, f, ink)
	if whole := f.spell(text.String()); shown != whole {
		c.hint(room, whole)
	}
}

// shortName is how one item is mentioned beside another.
func shortName(item *explain.Item) string {
	switch {
	case item.Label != "":
		return item.Label
	case item.Node.IsTest():
		return caption{name: item.Name, condition: captionOf(item).condition}.String()
	}
	return item.Name
}

// briefly writes an item for a narrow column: with its label, or else its parameters.
func briefly(item *explain.Item) string {
	c := captionOf(item)
	if c.label != "" {
		c.condition, c.params = "", ""
	}
	return c.String()
}
