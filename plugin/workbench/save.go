package workbench

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

type saveRequest struct {
	Name, Text string
	Version    string // of the file that the text began as, or "" for a new one

	// Keep says which version the file is to have if it has changed on disk: "mine" or "theirs". The other
	// goes into a file beside it.
	Keep string
}

type saveResult struct {
	IsConflict bool   `json:"isConflict,omitempty"` // so nothing was done
	Version    string `json:"version"`
	Copy       string `json:"copy,omitempty"` // the file with the other version

	Migrations []migration `json:"migrations,omitempty"`
}

func (w *Workbench) saveFile(request saveRequest) (result saveResult, err error) {
	w.saving.Lock()
	defer w.saving.Unlock()
	name, text := request.Name, request.Text
	if len(text) > maxFileBytes {
		return result, fmt.Errorf("%s would be larger than the editor's limit of %d MiB", name, maxFileBytes>>20)
	}
	onDisk, version, err := w.currentVersion(name)
	if err != nil {
		return result, err
	}
	isUnchanged := version != "" && text == string(onDisk)
	if _, err := edit.Parse([]byte(text)); err != nil && !isUnchanged {
		return result, fmt.Errorf("%s is not saved: %w", name, err)
	}
	if request.Keep == "theirs" && !w.options.ReadOnly { // which replaces nothing
		result.Version = version
		result.Copy, err = w.saveCopy(name, "mine", text)
		return result, err
	}
	if err := w.checkReplaceable(name, onDisk); err != nil {
		return result, err
	}
	result.Version = versionOf([]byte(text))
	switch {
	case isUnchanged || version == request.Version || version == "":
	case request.Keep == "mine":
		result.Copy, err = w.saveCopy(name, "theirs", string(onDisk))
	default:
		return saveResult{IsConflict: true, Version: version}, nil
	}
	if err != nil {
		return result, err
	}
	w.findLoadedTrees() // while the file still has its old IDs
	files, _ := w.folder.list()
	users := w.loadedTreesUsing(withText(files, name, text), name)
	if !isUnchanged {
		if err := w.replaceVersion(name, version, text); err != nil {
			return result, err
		}
	}
	result.Migrations = w.migrateAgents(users)
	return result, nil
}

// replaceVersion writes a file, unless its version has changed in the meantime.
func (w *Workbench) replaceVersion(name, version, text string) error {
	return w.folder.write(name, text, func() error {
		if _, now, err := w.currentVersion(name); err != nil || now != version {
			return refuse(http.StatusConflict, "%s has changed on disk just now, and is not saved; save again", name)
		}
		return nil
	})
}

// currentVersion returns "" for a file that is not there.
func (w *Workbench) currentVersion(name string) (data []byte, version string, err error) {
	if data, err = w.folder.read(name); errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	}
	return data, versionOf(data), err
}

// checkReplaceable takes the bytes that a file has now.
func (w *Workbench) checkReplaceable(name string, data []byte) error {
	switch file, err := edit.Parse(data); {
	case w.options.ReadOnly:
		return refuse(http.StatusForbidden, "the workbench is read-only")
	case errors.Is(err, edit.ErrNoTreeFile):
		return fmt.Errorf("%s stays as it is, since %w", name, err)
	case !file.IsUTF8:
		return fmt.Errorf("%s is not UTF-8; save it as that in a text editor to change it here", name)
	}
	return w.folder.checkWritable(name)
}

// saveCopy writes wolf.mine.xml beside wolf.xml, or wolf.mine2.xml if that is taken, and so on.
// [edit.IsSearched] knows these names.
func (w *Workbench) saveCopy(name, whose, text string) (string, error) {
	stem := strings.TrimSuffix(name, path.Ext(name)) + "." + whose
	copyName := stem + path.Ext(name)
	for n := 2; ; n++ {
		if _, err := w.folder.root.Lstat(copyName); err != nil {
			return copyName, w.folder.write(copyName, text, func() error { return nil })
		}
		copyName = fmt.Sprint(stem, n, path.Ext(name))
	}
}
