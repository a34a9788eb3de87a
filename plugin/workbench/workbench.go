// Package workbench serves a debugger for behavior trees to a browser: the tree as a live diagram, why
// each test gave its answer, a timeline to go back in, the whole crowd, and breakpoints. Given a
// folder, it is also an editor for the tree files there.
//
// [Serve] is the one call that a game needs. [New] gives the same as an [http.Handler], for a game
// that has a server of its own. docs/workbench.md is the manual.
//
// A workbench touches a system only between frames, on the goroutine that calls its Update or Step.
// No frame ever waits for a browser. It observes through a probe of its own, so it disturbs neither the
// game's Watch, OnStart and Profile nor another debugger.
package workbench

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/yohamta/donburi"

	"github.com/kaiware-bt/kaiware/systems"
)

// Options set up a [Workbench]. The zero Options work.
type Options struct {
	// Addr is where [Serve] listens. Without a host, as in ":7400", that is on loopback: to let other
	// machines in, name the host, such as "0.0.0.0:7400". Empty means the first free port from 7373 on.
	Addr string

	// ReadOnly lets pages look, but not pause, break or change anything.
	ReadOnly bool

	// Token is the secret that the URL carries, of at least 16 characters. Empty means a random one.
	// If its port is fixed and on loopback, Serve keeps that for a day from its last use, so that an
	// open page finds a game again after a restart.
	Token string

	// Hosts are the names by which browsers may reach it, besides localhost and its own IP address.
	// List a proxy's name for the game too, if it sends that as the Host.
	Hosts []string

	// Folder, if not empty, lets pages edit the tree files in it. Saving one migrates the agents whose
	// tree was loaded from it, also if that was by way of an embedded copy. See docs/editor.md.
	Folder string

	// SubtreeFolders are paths inside Folder, in which the editor's checks also look for subtrees. A
	// file that the game runs needs none: it is checked with the folders that the game gave the loader.
	SubtreeFolders []string
}

// A Workbench shows any number of systems to up to 16 pages at once. Its methods are safe on any
// goroutine unless they say otherwise.
type Workbench struct {
	options Options
	base    string // of the URL
	server  *http.Server
	closed  chan struct{}
	folder  *folder // or nil
	saving  sync.Mutex
	worlds  spareWorlds // nil unless pages may try trees

	tokenFile *tokenFile // nil unless the token is kept

	mutex   sync.Mutex
	systems []*system // the game's
	trials  []*system
	pages   map[string]*page
}

// New returns a workbench that listens nowhere, to be mounted on a server with [http.StripPrefix],
// under a path that ends in a slash.
//
// With a Folder, New and [Serve] call donburi.NewWorld, which two goroutines must not do at once.
func New(options Options) (*Workbench, error) {
	const shortestToken = 16
	if n := len(options.Token); n > 0 && n < shortestToken {
		return nil, fmt.Errorf("workbench: Options.Token has %d characters; give at least %d, or none for a random one", n, shortestToken)
	}
	options.Token, options.Hosts = cmp.Or(options.Token, rand.Text()), slices.Clone(options.Hosts)
	options.SubtreeFolders = slices.Clone(options.SubtreeFolders)
	for i, folder := range options.SubtreeFolders {
		if !filepath.IsLocal(folder) {
			return nil, fmt.Errorf("workbench: Options.SubtreeFolders has %q; give a path inside Options.Folder, relative to it", folder)
		}
		options.SubtreeFolders[i] = filepath.ToSlash(filepath.Clean(folder))
	}
	w := &Workbench{options: options, closed: make(chan struct{}), pages: map[string]*page{}}
	if options.Folder != "" {
		var err error
		if w.folder, err = openFolder(options.Folder); err != nil {
			return nil, err
		}
		if !options.ReadOnly {
			w.worlds = newSpareWorlds()
		}
	}
	return w, nil
}

// Serve returns a workbench that is listening, with some systems attached: see [Workbench.Attach].
// Print its [Workbench.URL].
func Serve(options Options, bts ...*systems.BehaviorSystem) (*Workbench, error) {
	if slices.Contains(bts, nil) {
		return nil, errors.New("workbench: a system is nil")
	}
	w, err := New(options)
	if err != nil {
		return nil, err
	}
	listener, isFixed, err := listen(options.Addr)
	if err != nil {
		w.Close()
		return nil, fmt.Errorf("workbench: cannot listen on %q: %w", options.Addr, err)
	}
	addr := *listener.Addr().(*net.TCPAddr)
	if options.Token == "" && isFixed && addr.IP.IsLoopback() {
		w.options.Token, w.tokenFile = keptToken(fmt.Sprint(addr, options.ReadOnly), w.options.Token)
	}
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	w.base = "http://" + addr.String() + "/"
	w.server = &http.Server{Handler: w, ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	for _, bt := range bts {
		w.Attach("world", bt)
	}
	go w.server.Serve(listener) //nolint:errcheck // it returns only when it is closed
	return w, nil
}

// listen also reports whether the next run will have the same port.
func listen(addr string) (listener net.Listener, isFixed bool, err error) {
	host, port, err := net.SplitHostPort(cmp.Or(addr, ":7373"))
	if err != nil {
		return nil, false, fmt.Errorf("%w; write it as :7373 or 127.0.0.1:7373", err)
	}
	listener, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	for next := 7374; err != nil && addr == "" && next < 7400; next++ {
		listener, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", next))
	}
	return listener, port != "0" && port != "", err
}

// URL returns the address to open, with the token. For a workbench from [New], that is only the
// query, to be put after the path under which it is mounted.
func (w *Workbench) URL() string { return w.base + "?token=" + url.QueryEscape(w.options.Token) }

// Attach adds a system, until that or the workbench is closed. A name that is taken gets a number. Call
// it on the system's goroutine, outside a hook. The ages of running nodes count from now.
func (w *Workbench) Attach(name string, bt *systems.BehaviorSystem) {
	if bt == nil || w.systemOf(bt) != nil {
		return
	}
	name = cmp.Or(name, "world")
	s := newSystem(w, bt)
	w.mutex.Lock()
	s.name = name
	for n := 2; w.systemNamed(s.name) != nil; n++ {
		s.name = fmt.Sprint(name, " ", n)
	}
	w.systems = append(w.systems, s)
	w.mutex.Unlock()
	s.attach()
}

// Select makes the pages show an agent, such as one that has been clicked in the game's window.
func (w *Workbench) Select(bt *systems.BehaviorSystem, agent donburi.Entity) {
	if s := w.systemOf(bt); s != nil {
		s.selected.Store(&agent)
	}
}

// HoldsFrame reports whether a page has paused a system, so that its latest Update or Step ticked nobody.
// A game can then hold its other systems too.
func (w *Workbench) HoldsFrame(bt *systems.BehaviorSystem) bool {
	s := w.systemOf(bt)
	return s != nil && s.holdsFrame.Load()
}

// Close ends all pages and their pauses, and stops listening. Each system is let go of before its next
// frame. It may be repeated.
func (w *Workbench) Close() {
	w.mutex.Lock()
	if !w.isClosed() {
		close(w.closed)
	}
	w.mutex.Unlock()
	if w.server != nil {
		_ = w.server.Close() // nothing is left to do about a listener that fails to close
	}
	if w.folder != nil {
		w.saving.Lock() // a save that is under way is finished
		defer w.saving.Unlock()
		_ = w.folder.root.Close()
	}
}

func (w *Workbench) isClosed() bool {
	select {
	case <-w.closed:
		return true
	default:
		return false
	}
}

func (w *Workbench) systemOf(bt *systems.BehaviorSystem) *system {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return find(w.systems, func(s *system) bool { return s.bt == bt })
}

// systemNamed needs the mutex.
func (w *Workbench) systemNamed(name string) *system {
	return find(w.systems, func(s *system) bool { return s.name == name })
}

// trialNamed needs the mutex.
func (w *Workbench) trialNamed(name string) *system {
	return find(w.trials, func(s *system) bool { return s.name == name })
}

func (w *Workbench) remove(s *system) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	isIt := func(other *system) bool { return other == s }
	w.systems, w.trials = slices.DeleteFunc(w.systems, isIt), slices.DeleteFunc(w.trials, isIt)
}

// find returns the first element that matches, or nil.
func find[T any](list []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i]
	}
	return nil
}
