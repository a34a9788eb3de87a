package btxml_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kaiware-bt/kaiware/systems/bttest"
	"github.com/kaiware-bt/kaiware/tree"
	"github.com/kaiware-bt/kaiware/tree/btxml"
)

func TestPortsFromGo(t *testing.T) {
	type ports struct {
		Zero   btxml.In[int] `default:"5"`
		Func   btxml.In[int] `port:",required"`
		Var    btxml.In[int]
		Unset  btxml.In[int]
		Mood   btxml.In[mood]    `default:"Angry"`
		Sensor btxml.In[float64] `default:"{seven}"`
		Report btxml.Out[string]
		Count  btxml.InOut[int]
		Total  btxml.InOut[int] `default:"{=}"`
		Got    btxml.Out[int]   `default:"{@got}"`
	}
	build := func(p ports) tree.Node {
		return tree.Script(func(c *tree.Context) {
			p.Report.Set(c, fmt.Sprint(p.Zero.Get(c), p.Func.Get(c), p.Var.Get(c), p.Unset.IsSet(), p.Mood.Get(c), p.Sensor.Get(c)))
			p.Count.Set(c, p.Count.Get(c)+1)
			p.Total.Set(c, p.Total.Get(c)+2)
			p.Got.Set(c, 8)
		})
	}
	h := bttest.New(t, btxml.MustBuild(game(), build, ports{
		Zero:   btxml.InValue(0),
		Func:   btxml.InFunc(func(*tree.Context) int { return 2 }),
		Var:    btxml.InVar(tree.NewVar("three", 3)),
		Report: btxml.OutVar(tree.NewVar("report", "")),
		Count:  btxml.InOutVar(tree.NewVar("count", 10)),
	}))
	h.Tick()
	wantVariable(t, h, "report", "0 2 3 false 1 7")
	wantVariable(t, h, "count", 11)
	wantVariable(t, h, "total", 2)
	wantVariable(t, h, "got", 8)
}

// panicOf returns the panic of building a node whose ports are all left out.
func panicOf[P any](r *btxml.Registry) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	var ports P
	btxml.MustBuild(r, func(P) tree.Node { return tree.AlwaysSuccess() }, ports)
	return ""
}

func TestMistakesInPortsFromGo(t *testing.T) {
	type (
		enum struct {
			Mood btxml.In[mood] `default:"Angry"`
		}
		toSensor struct {
			To btxml.Out[int] `default:"{seven}"`
		}
		clash struct {
			Text btxml.In[string] `default:"{got}"`
		}
	)
	for want, got := range map[string]string{
		"use a struct":              panicOf[int](nil),
		"field Text is required":    panicOf[sayPorts](nil),
		"the default of field Mood": panicOf[enum](nil),
		"{seven} is a sensor":       panicOf[toSensor](game()),
		"that of {got} is int":      panicOf[clash](game()),
	} {
		if !strings.HasPrefix(got, "btxml: ") || !strings.Contains(got, want) {
			t.Errorf("got %s; want %s", got, want)
		}
	}
}
