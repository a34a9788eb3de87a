package workbench

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/kaiware-bt/kaiware/tree/btxml"
	"github.com/kaiware-bt/kaiware/tree/btxml/edit"
)

// The editor's requests. The page holds each text that is being edited, and its undo history. So the
// workbench keeps nothing that a restart could lose. page/editor/protocol.js has the same types.

const maxEditorRequestBytes = 4 * maxFileBytes

// editorRoute makes a route of a function from a request to its answer.
func editorRoute[Request, Answer any](answer func(*Workbench, Request) (Answer, error)) route {
	return route{http.MethodPost, func(w *Workbench, out http.ResponseWriter, r *http.Request) error {
		if w.folder == nil {
			return refuse(http.StatusForbidden, "the workbench edits nothing, since it has no Options.Folder")
		}
		request, err := readJSON[Request](out, r, maxEditorRequestBytes)
		if err != nil {
			return err
		}
		result, err := answer(w, request)
		if err != nil {
			return err
		}
		return writeJSON(out, result)
	}}
}

func (w *Workbench) listFiles(struct{}) ([]fileSummary, error) {
	files, err := w.folder.list()
	return append([]fileSummary{}, files...), err
}

// An outline is a text with its elements.
type outline struct {
	*edit.File
	Broken  string `json:"broken,omitempty"` // why it has none
	Element int    `json:"element"`          // that the last change has left
}

func outlineOf(data []byte) outline {
	file, err := edit.Parse(data)
	if err != nil {
		return outline{File: file, Broken: err.Error()}
	}
	return outline{File: file}
}

type openedFile struct {
	outline
	Version  string `json:"version"`
	ReadOnly string `json:"readOnly,omitempty"` // why it is
}

func (w *Workbench) openFile(request struct{ Name string }) (openedFile, error) {
	data, err := w.folder.read(request.Name)
	if err != nil {
		return openedFile{}, err
	}
	if _, err := edit.Parse(data); errors.Is(err, edit.ErrNoTreeFile) {
		return openedFile{}, err
	}
	w.findLoadedTrees()
	opened := openedFile{outline: outlineOf(data), Version: versionOf(data)}
	if err := w.checkReplaceable(request.Name, data); err != nil {
		opened.ReadOnly = err.Error()
	}
	return opened, nil
}

type changeRequest struct {
	Text    string
	Changes []edit.Change // made one after another
}

func (w *Workbench) changeText(request changeRequest) (result outline, err error) {
	const maxChanges = 1000
	if len(request.Changes) > maxChanges || len(request.Changes)*len(request.Text) > 16*maxFileBytes {
		return outline{}, errors.New("that is too many changes at once for a file of this size")
	}
	result = outlineOf([]byte(request.Text))
	for _, change := range request.Changes {
		if result.File, result.Element, err = result.Apply(change); err != nil {
			return outline{}, err
		}
	}
	return result, nil
}

type checkRequest struct {
	Name   string
	Drafts map[string]string // by the name of the file
}

// checkFile checks a file as the game would load it: by way of the file that includes it, and with the
// game's registry. Without a game, the models are those that it includes, or else all in the folder.
func (w *Workbench) checkFile(request checkRequest) (edit.Report, error) {
	files, err := w.folder.list()
	if err = errors.Join(err, checkFileName(request.Name)); err != nil {
		return edit.Report{}, err
	}
	fsys := withDrafts{w.folder.root.FS(), request.Drafts}
	if users := w.loadedTreesUsing(files, request.Name); len(users) > 0 {
		var model strings.Builder
		err := users[0].origin.Registry.WriteModel(&model)
		const name = "the game's model"
		return edit.Check(fsys, users[0].file, btxml.Source{FS: withDrafts{fsys, map[string]string{name: model.String()}}, Name: name}), err
	}
	files = slices.DeleteFunc(files, func(s fileSummary) bool { return s.Name != request.Name && copyPattern.MatchString(s.Name) })
	top := topIncluder(files, request.Name)
	var models []btxml.Source
	if !slices.ContainsFunc(withIncludes(files, top), func(name string) bool { return summaryOf(files, name).hasModel }) {
		for _, file := range files {
			if file.hasModel && (len(file.Trees) == 0 || strings.HasSuffix(file.Name, ".btproj")) {
				models = append(models, btxml.Source{FS: fsys, Name: file.Name})
			}
		}
	}
	return edit.Check(fsys, top, models...), nil
}

// topIncluder returns a file that includes the named one and is not included itself, or else that one.
func topIncluder(files []fileSummary, name string) string {
	for range files { // at most, in case of a cycle
		i := slices.IndexFunc(files, func(s fileSummary) bool { return slices.Contains(s.includes, name) && s.Name != name })
		if i < 0 {
			break
		}
		name = files[i].Name
	}
	return name
}
