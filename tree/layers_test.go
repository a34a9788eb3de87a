package tree_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayUse lists, for each layer, the others whose private names it may use. A file's
// prefix names its layer. Files without one are the vocabulary, which is open to all.
var mayUse = map[string][]string{
	"compile": {},
	"store":   {"compile"},
	"tick":    {"compile", "store"},
	"node":    {"tick"},
	"world":   {"compile", "store", "tick"},
	"save":    {"compile", "store", "tick", "world"},
	"debug":   {"compile", "store", "tick", "world"},
}

func TestEachLayerUsesOnlyWhatItMay(t *testing.T) {
	files, uses := parsePackage(t)
	layerOf := func(pos token.Pos) string {
		layer, _, hasPrefix := strings.Cut(files.Position(pos).Filename, "_")
		if !hasPrefix {
			return ""
		}
		if mayUse[layer] == nil {
			t.Fatalf("%v: there is no layer %q", files.Position(pos), layer)
		}
		return layer
	}
	crossings := 0
	for name, object := range uses {
		if object.Pkg() == nil || object.Pkg().Name() != "tree" || !object.Pos().IsValid() {
			continue
		}
		from, to := layerOf(name.Pos()), layerOf(object.Pos())
		if from == "" || from == to {
			continue
		}
		crossings++
		if rule := brokenRule(from, to, object); rule != "" {
			t.Errorf("%v: uses %s, but %s", files.Position(name.Pos()), object.Name(), rule)
		}
	}
	if crossings < 1000 {
		t.Errorf("found only %d uses of one layer by another, so the check is blind", crossings)
	}
}

// brokenRule says why the layer from must not use an object of the layer to, if so.
func brokenRule(from, to string, object types.Object) string {
	field, isVar := object.(*types.Var)
	switch {
	case strings.HasSuffix(object.Type().String(), "tree.Runner") && from != "world" && !slices.Contains(mayUse[from], "world"):
		return "the " + from + " layer must do without the Runner"
	case to == "" || object.Exported():
		return ""
	case !slices.Contains(mayUse[from], to):
		return "the " + from + " layer may not use the " + to + " layer"
	case from == "node" && isVar && field.IsField():
		return "a node reaches the tick only through the methods of Context"
	}
	return ""
}

// parsePackage returns what each name in the package's own files refers to.
func parsePackage(t *testing.T) (*token.FileSet, map[*ast.Ident]types.Object) {
	t.Helper()
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	files, parsed := token.NewFileSet(), []*ast.File(nil)
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(files, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, file)
	}
	// Imports are left unresolved, which is quick and gives only errors that do not matter here.
	info, lenient := &types.Info{Uses: map[*ast.Ident]types.Object{}}, types.Config{Error: func(error) {}}
	_, _ = lenient.Check("tree", files, parsed, info)
	return files, info.Uses
}
