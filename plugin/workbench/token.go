package workbench

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	tokenLife          = 24 * time.Hour // from its last use
	tokenTouchInterval = time.Minute
)

// A tokenFile keeps a token from one run of a game to the next. Its modification time is the token's last use.
type tokenFile struct {
	path string

	mutex   sync.Mutex
	touched time.Time
}

// keptToken returns the token that this game has used within the last day under the same settings, or else
// keeps the fresh one. The game is known by its working directory. Where the user's cache cannot be
// written, every run has a token of its own.
func keptToken(settings, fresh string) (string, *tokenFile) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return fresh, nil
	}
	game, _ := os.Getwd()
	key := sha256.Sum256([]byte(game + "\x00" + settings))
	file := &tokenFile{path: filepath.Join(cache, "kaiware", "token-"+hex.EncodeToString(key[:8]))}
	if info, err := os.Stat(file.path); err == nil && time.Since(info.ModTime()) < tokenLife {
		if kept, _ := os.ReadFile(file.path); len(kept) == len(fresh) {
			file.noteUse()
			return string(kept), file
		}
	}
	if os.MkdirAll(filepath.Dir(file.path), 0o700) != nil || os.WriteFile(file.path, []byte(fresh), 0o600) != nil {
		return fresh, nil
	}
	return fresh, file
}

// noteUse starts the token's day again. A nil file notes nothing.
func (f *tokenFile) noteUse() {
	if f == nil {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	// By the wall clock, since the monotonic one may stand still while the machine sleeps.
	if now := time.Now().Round(0); now.Sub(f.touched).Abs() >= tokenTouchInterval {
		f.touched = now
		_ = os.Chtimes(f.path, now, now) // at worst, the next run has a new token
	}
}
