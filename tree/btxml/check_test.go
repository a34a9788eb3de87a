package btxml

import "io/fs"

// Check is Lint for the tests that look only at mistakes.
func Check(fsys fs.FS, name string, models ...Source) error {
	_, err := Lint(fsys, name, Models(models...))
	return err
}
