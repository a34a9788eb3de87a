package workbench

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// checkHostAndOrigin keeps out other sites' scripts, also those whose name has been pointed at this machine.
// Such a script can send any X-Forwarded-Host, so that header counts for nothing.
func (w *Workbench) checkHostAndOrigin(r *http.Request) error {
	host := &url.URL{Host: r.Host}
	if !isOwnHost(r, host.Hostname()) && !w.isListed(func(listed *url.URL) bool { return hasSameName(listed, host) }) {
		return refuse(http.StatusForbidden, "the host %.80q is not allowed; add it to the workbench's Options.Hosts, also if it is a proxy's name for the game", host.Hostname())
	}
	origin := r.Header.Get("Origin")
	if from, err := url.Parse(origin); origin != "" && (err != nil || !strings.EqualFold(from.Host, r.Host) && !w.isBehindProxy(r, from)) {
		return refuse(http.StatusForbidden, "requests from the origin %.80q are not allowed; if that is a proxy for the game, add its host to the workbench's Options.Hosts", origin)
	}
	return nil
}

func isOwnHost(r *http.Request, name string) bool {
	ip, _ := netip.ParseAddr(name)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return strings.EqualFold(name, "localhost") || ip.IsLoopback() || local != nil && ip == local.AddrPort().Addr().Unmap()
}

// isBehindProxy reports whether a request is from the workbench's own page at a listed host, although its
// Host differs from its origin.
func (w *Workbench) isBehindProxy(r *http.Request, from *url.URL) bool {
	port := cmp.Or(from.Port(), defaultPorts[from.Scheme])
	if !w.isListed(func(listed *url.URL) bool { return hasSameName(listed, from) && cmp.Or(listed.Port(), port) == port }) {
		return false
	}
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" { // which browsers leave out over plain HTTP
		return site == "same-origin"
	}
	host := &url.URL{Host: r.Host}
	return host.Port() == "" || !hasSameName(host, from) // or else it is a page on another port
}

func (w *Workbench) isListed(matches func(listed *url.URL) bool) bool {
	return slices.ContainsFunc(w.options.Hosts, func(listed string) bool { return matches(&url.URL{Host: listed}) })
}

func hasSameName(a, b *url.URL) bool { return strings.EqualFold(a.Hostname(), b.Hostname()) }
