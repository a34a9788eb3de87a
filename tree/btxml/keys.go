package btxml

import (
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/internal/script"
	"github.com/kaiware-bt/kaiware/tree/internal/document"
)

// keyIn returns the name in "{name}", and true. For text without braces it returns the trimmed text, and
// false.
func keyIn(text string) (string, bool) {
	text = strings.TrimSpace(text)
	if len(text) < 2 || text[0] != '{' || text[len(text)-1] != '}' {
		return text, false
	}
	return strings.TrimSpace(text[1 : len(text)-1]), true
}

// keyOf returns the variable that an arg's text names, if it names one.
func (l *loader) keyOf(el *document.Element, a *portArgument) (string, bool) {
	key, isKey := keyIn(a.Value)
	switch {
	case isKey && key == "=":
		return a.Name, true
	case isKey && key != "" && (a.writes() || a.port.form == readNameForm || !l.isTextInBraces(key)):
		return key, true
	case isKey:
		return "", false
	}
	if key, isKey := l.keyWithoutBraces(el, a); isKey {
		return key, true
	}
	return key, a.port.form == nameForm || a.port.form == readNameForm
}

// isTextInBraces reports whether what stands between braces is data, such as JSON, and no name.
func (l *loader) isTextInBraces(key string) bool {
	looksLikeData := strings.ContainsAny(key, "{}\"',;\n") || strings.Contains(key, ": ")
	return looksLikeData && l.registry.variables[strings.TrimPrefix(key, "@")] == nil && !l.keys().written[key]
}

// keyWithoutBraces returns the variable that an arg names in one of the older ways: a bare =, or version
// 3's ${key} or bare key.
func (l *loader) keyWithoutBraces(el *document.Element, a *portArgument) (string, bool) {
	text := strings.TrimSpace(a.Value)
	switch {
	case a.port.form == literalForm || a.isDefault && a.port.hasLiteralDefault:
		return "", false
	case a.Value == "=" && a.port.form == valueForm:
		// Where a port has no type, BehaviorTree.CPP takes = for text.
		isText := el.Kind == document.SubTree && !el.IsVersion3 || el.Name == setBlackboard || strings.HasPrefix(a.Name, "case_") && a.port.typ == nil
		return a.Name, !isText
	case !el.IsVersion3:
		return "", false
	case strings.HasPrefix(text, "${"):
		key, isKey := keyIn(text[1:])
		return key, isKey && key != "" && !l.isTextInBraces(key)
	case a.port.direction != document.Input:
		return text, l.isBareOutput(a.port, text)
	}
	return text, el.HasBareKeys && !a.isDefault && l.keys().mentioned[text]
}

// isBareOutput reports whether version 3's output or in-out port names a variable without braces.
func (l *loader) isBareOutput(p port, text string) bool {
	if naturalType(text) != stringType {
		return false
	}
	if p.direction == document.Output || p.typ == nil || p.typ.kind() == script.String {
		return true
	}
	_, err := l.parse(p.typ, text)
	return err != nil
}

// fileKeys are the names that a file and its includes use for variables, anywhere.
type fileKeys struct{ mentioned, written map[string]bool }

// keys returns the fileKeys, which it collects on the first call.
func (l *loader) keys() *fileKeys {
	if l.fileKeys == nil {
		l.fileKeys = &fileKeys{map[string]bool{}, map[string]bool{}}
		for _, t := range l.doc.Trees {
			if t.Root != nil {
				l.collectKeys(t.Root)
			}
		}
	}
	return l.fileKeys
}

func (l *loader) collectKeys(el *document.Element) {
	def := l.definitionOf(el)
	for _, attr := range el.Attrs {
		var p port
		if def != nil {
			p, _ = l.portOf(def, attr.Name)
		}
		key, isKey := keyIn(strings.TrimPrefix(strings.TrimSpace(attr.Value), "$"))
		isKey = isKey || p.form == nameForm || el.IsVersion3 && p.direction != document.Input && l.isBareOutput(p, key)
		if isKey {
			l.fileKeys.mentioned[key] = true
		}
		if isKey && (p.form == nameForm || p.direction != document.Input) {
			l.fileKeys.written[key] = true
		}
		if el.Kind == document.SubTree && ownerKey(attr.Name) != "" {
			l.fileKeys.written[attr.Name] = true
		}
	}
	for _, child := range el.Children {
		l.collectKeys(child)
	}
}
