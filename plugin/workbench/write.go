package workbench

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"
)

// Windows refuses to replace a file that is open, as it is for a moment whenever a watcher reads it.
const (
	renameTries = 20
	renamePause = 25 * time.Millisecond
)

// write replaces a file in one step, so that no reader sees a part. beforeReplacing is called just before
// each try at that, and its error leaves the file as it was. A folder that is gone is made again.
func (f *folder) write(name, text string, beforeReplacing func() error) error {
	root, err := f.root.open()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(f.root.path, 0o777) == nil {
		root, err = f.root.open()
	}
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // the file has been synced
	temporary := path.Join(path.Dir(name), "."+rand.Text()+".tmp")
	defer root.Remove(temporary) //nolint:errcheck // it is gone if all went well
	if err := createLike(root, temporary, name, text); err != nil {
		return err
	}
	for range renameTries {
		if err := beforeReplacing(); err != nil {
			return err
		}
		if err = f.rename(root, temporary, name); err == nil {
			return nil
		}
		time.Sleep(renamePause)
	}
	return fmt.Errorf("%s is not saved; another program may have it open: %w", name, err)
}

// createLike writes a new file, with the permissions of another if that exists.
func createLike(root *os.Root, name, other, text string) error {
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if info, err := root.Stat(other); err == nil {
		_ = file.Chmod(info.Mode().Perm()) // not every file system has modes
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Sync(), file.Close())
}
