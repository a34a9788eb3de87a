package workbench

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"time"
)

// keptToken returns the token that this game had within the last day under the same settings, or else
// keeps the fresh one. The game is known by its working directory. Where the user's cache cannot be
// written, every run has a token of its own.
func keptToken(settings, fresh string) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return fresh
	}
	game, _ := os.Getwd()
	key := sha256.Sum256([]byte(game + "\x00" + settings))
	file := filepath.Join(cache, "kaiware", "token-"+hex.EncodeToString(key[:8]))
	if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		if kept, _ := os.ReadFile(file); len(kept) == len(fresh) {
			return string(kept)
		}
	}
	if os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = os.WriteFile(file, []byte(fresh), 0o600)
	}
	return fresh
}
