package workbench

import (
	"errors"
	"net/http"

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

type listedFile struct {
	fileSummary
	Includes []string `json:"includes,omitempty"`
	IsModel  bool     `json:"isModel,omitempty"` // whether it is one that a new file can include, and gain no trees
}

func (w *Workbench) listFiles(struct{}) ([]listedFile, error) {
	files, err := w.folder.list()
	listed := []listedFile{}
	for _, file := range files {
		listed = append(listed, listedFile{file, file.includes, isModel(file) && len(file.Trees)+len(file.includes) == 0})
	}
	return listed, err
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
	result.File, result.Element, err = result.Apply(request.Changes...)
	return result, err
}
