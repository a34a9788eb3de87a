package tree

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
)

// MarshalJSON writes the snapshot for a log or a tool. Nodes are their paths, and times are seconds. A
// value that is a plain bool, number or string stays one, and any other is the text that [Format]
// gives, so no value can make it fail. It leaves out Latest.
func (s Snapshot) MarshalJSON() ([]byte, error) {
	type running struct {
		Node   string  `json:"node"`
		Source string  `json:"source,omitempty"`
		Depth  int     `json:"depth"`
		Since  float64 `json:"since,omitempty"`
		Detail string  `json:"detail,omitempty"`
		Until  float64 `json:"until,omitempty"`
	}
	type record struct {
		Time    float64 `json:"time"`
		Node    string  `json:"node"`
		Status  string  `json:"status"`
		By      string  `json:"by,omitempty"`
		Message string  `json:"message,omitempty"`
	}
	out := struct {
		Tree      string      `json:"tree"`
		Time      float64     `json:"time"`
		Status    string      `json:"status"`
		Paused    bool        `json:"paused"`
		Running   []running   `json:"running"`
		Variables []jsonValue `json:"variables"`
		Queue     []jsonValue `json:"queue"`
		History   []record    `json:"history,omitempty"`
	}{"", seconds(s.Time), s.Status.String(), s.Paused, []running{}, jsonValues(s.Variables), jsonValues(s.Queue), nil}
	if s.Tree != nil {
		out.Tree = s.Tree.Name()
	}
	for _, n := range s.Running {
		out.Running = append(out.Running, running{n.Node.Path(), n.Node.Source().String(), n.Depth, seconds(n.Since), n.Detail, seconds(n.Until)})
	}
	for _, r := range s.History {
		out.History = append(out.History, record{seconds(r.Time), r.Node.Path(), r.Status.String(), r.By.Path(), r.Message})
	}
	return json.Marshal(out)
}

func seconds(t Time) float64 { return t.Sub(0).Seconds() }

type jsonValue struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

func jsonValues(values []NamedValue) []jsonValue {
	all := make([]jsonValue, len(values))
	for i, v := range values {
		all[i] = jsonValue{v.Name, plainValue(v.Value)}
	}
	return all
}

// plainValue returns a value as a bool, a finite number or a string, of a type without methods.
func plainValue(value any) any {
	if _, hasWords := value.(fmt.Stringer); hasWords {
		return Format(value)
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.Kind() == reflect.String:
		return v.String()
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case !v.CanFloat() || math.IsInf(v.Float(), 0) || math.IsNaN(v.Float()):
		return Format(value)
	case v.Kind() == reflect.Float32:
		return float32(v.Float())
	default:
		return v.Float()
	}
}
