package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	repository = os.DirFS("..")

	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestSnippetsComeFromExamples(t *testing.T) {
	examples := readExamples(t)
	for _, page := range pages(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(read(t, page), -1) {
			language, code := block[1], block[2]
			shows := func(example string) bool { return strings.Contains(example, unindent(code)) }
			if (language == "go" || language == "xml" || language == "scenario") && !slices.ContainsFunc(examples, shows) {
				t.Errorf("%s: neither an example*_test.go nor the guards game has these lines:\n%s", page, code)
			}
		}
	}
}

func TestRelativeLinksResolve(t *testing.T) {
	for _, page := range append(pages(t), "README.md") {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
			if !strings.Contains(match[1], ":") {
				checkLink(t, page, match[1])
			}
		}
	}
}

func checkLink(t *testing.T, page, target string) {
	t.Helper()
	file, anchor, _ := strings.Cut(target, "#")
	if file == "" {
		file = path.Base(page)
	}
	file = path.Join(path.Dir(page), file)
	if _, err := fs.Stat(repository, file); err != nil {
		t.Errorf("%s: the link to %s is broken: %v", page, target, err)
	} else if anchor != "" && path.Ext(file) == ".md" && !slices.Contains(anchors(t, file), anchor) {
		t.Errorf("%s: the link to %s names no heading of %s", page, target, file)
	}
}

// anchors returns the names by which links reach the headings of a page.
func anchors(t *testing.T, page string) (names []string) {
	t.Helper()
	for _, match := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func pages(t *testing.T) []string {
	t.Helper()
	names, err := fs.Glob(repository, "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return names
}

// readExamples returns the text of every example file, unindented. The guards
// game, from which the recipes come, counts as an example.
func readExamples(t *testing.T) (examples []string) {
	t.Helper()
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && strings.HasPrefix(base, "."):
			return fs.SkipDir
		case strings.HasPrefix(base, "example") && strings.HasSuffix(base, "_test.go"),
			path.Dir(name) == "demo/guards/game" && path.Ext(base) == ".go":
			examples = append(examples, unindent(read(t, name)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return examples
}

// unindent also puts a newline first, so that only whole lines match.
func unindent(code string) string { return "\n" + indentation.ReplaceAllString(code, "") }

// prose returns a page without its code blocks.
func prose(t *testing.T, page string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(read(t, page), "")
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
